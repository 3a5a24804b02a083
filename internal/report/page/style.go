package page

import (
	"fmt"
	"html/template"
	"strings"
)

// Style returns the report's style sheet with more rules, for a page that has no
// script, and the Content-Security-Policy under which that page loads nothing.
func Style(more string) (css template.CSS, policy string) {
	sheet := strings.ReplaceAll(style+more, "\r", "") // a browser hashes CRLF as LF
	return template.CSS(sheet), fmt.Sprintf("default-src 'none'; style-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(sheet))
}

// Head defines the template "head", with which every page starts. The page
// defines the template "title", and its data has the fields Policy and Style.
const Head = `{{define "head"}}<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{{.Policy}}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{template "title" .}}</title>
<link rel="icon" href="data:,">
<style>{{.Style}}</style>
</head>{{end}}`
