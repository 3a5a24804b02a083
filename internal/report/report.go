// Package report writes a run's result in each format. What a report says is
// decided in package view; the files here lay it out and escape it.
package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/report/page"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
)

// Formats are the names that Write takes.
var Formats = []string{"text", "html", "markdown", "junit", "json", "csv"}

// Input is what a report is made from.
type Input struct {
	Result  *result.Result
	Changes *changes.Changes // since the run before; may be nil
	Stored  page.Stored      // the transcripts; may be nil
	Color   bool             // for text alone
}

// Write writes one report.
func Write(w io.Writer, format string, in Input) error {
	write, err := writerFor(format)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffered, in); err != nil {
		return err
	}
	return buffered.Flush()
}

// CheckFormat returns an error unless format is one of Formats.
func CheckFormat(format string) error {
	_, err := writerFor(format)
	return err
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (string, error) {
	format, ok := map[string]string{
		".txt": "text", ".html": "html", ".htm": "html", ".md": "markdown", ".xml": "junit", ".json": "json", ".csv": "csv",
	}[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return "", fmt.Errorf("%s does not say which format: end it in .txt, .html, .md, .xml, .json or .csv, or give --format", path)
	}
	return format, nil
}

// ShowsChanges reports whether a format has any use for Input.Changes.
func ShowsChanges(format string) bool {
	return format == "text" || format == "html" || format == "markdown"
}

// A writer may ignore write errors: a bufio.Writer keeps the first for Flush.
func writerFor(format string) (func(*bufio.Writer, Input) error, error) {
	switch format {
	case "text":
		return writeText, nil
	case "html":
		return writeHTML, nil
	case "markdown":
		return writeMarkdown, nil
	case "junit":
		return writeJUnit, nil
	case "json":
		return writeJSON, nil
	case "csv":
		return writeCSV, nil
	}
	return nil, fmt.Errorf("unknown report format %q; the formats are %s", format, strings.Join(Formats, ", "))
}

// Closing is the run in one line that stands alone in a log.
func Closing(r *result.Result) string { return view.Closing(r) }

// changed is the section on what differs from the run before, if there was one.
func (in Input) changed(limit int) view.Section {
	if in.Changes == nil {
		return view.Section{}
	}
	return view.Since(in.Changes, limit)
}

func writeHTML(w *bufio.Writer, in Input) error {
	return page.Write(w, in.Result, in.Changes, in.Stored)
}

// writeJSON streams what encoding/json would build in memory, with [] for a nil list.
func writeJSON(w *bufio.Writer, in Input) error {
	document := struct {
		Note string `json:"note,omitempty"`
		*result.Result
	}{Result: in.Result}
	if in.Result.Builtin {
		document.Note = view.BuiltinNote
	}
	err := json.MarshalWrite(w, document, jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true),
		jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return w.WriteByte('\n')
}
