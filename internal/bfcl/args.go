package bfcl

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// ignored is what the leaderboard strips from two strings before it compares them, whatever their case.
const ignored = " ,./_*^-"

// A matcher is a value in an ask's args that is not a literal.
type matcher struct {
	OneOf    []any  `json:"$one_of,omitempty"`
	Pattern  string `json:"$pattern,omitempty"`
	Optional bool   `json:"$optional,omitempty"`
	Absent   bool   `json:"$absent,omitempty"`
}

// expectedArgs turns the accepted values of each argument into an ask's args.
func expectedArgs(call, schema *document.Node) (workspace.JSON, error) {
	if call.Shape != document.Object {
		return nil, errors.New("its answer does not list arguments by name")
	}
	args, err := json.Marshal(object(call, schema))
	if err == nil {
		_, err = match.Compile(args)
	}
	if err != nil {
		return nil, fmt.Errorf("its answer cannot be written as args: %w", err)
	}
	return args, nil
}

// object expects each field to have an accepted value. A property of the schema that has none must be left out.
func object(fields, schema *document.Node) map[string]any {
	want, schemas := map[string]any{}, map[string]*document.Node{}
	if schema.Has("properties") {
		for _, property := range schema.Field("properties").Items {
			want[property.Key], schemas[property.Key] = matcher{Absent: true}, &property
		}
	}
	for _, field := range fields.Items {
		if schemas[field.Key] == nil {
			schemas[field.Key] = &document.Node{}
		}
		want[field.Key] = anyOf(&field, schemas[field.Key])
	}
	return want
}

// anyOf expects one of the accepted values. An empty string among them lets the
// argument be left out, or be an empty string or list if that is its type.
func anyOf(accepted, schema *document.Node) any {
	if accepted.Shape != document.List {
		return value(accepted, schema)
	}
	var m matcher
	var texts []string
	for _, v := range accepted.Items {
		if v.Shape != document.String {
			m.OneOf = append(m.OneOf, value(&v, schema))
			continue
		}
		m.Optional = m.Optional || v.Text == ""
		switch kind, _ := jsonType(text(schema, "type")); {
		case v.Text != "" || kind == "string" || kind == "":
			texts = append(texts, v.Text)
		case kind == "array" && !slices.ContainsFunc(accepted.Items, isEmptyList):
			m.OneOf = append(m.OneOf, []any{})
		}
	}
	m.OneOf = append(m.OneOf, spellings(texts...)...)
	switch {
	case len(m.OneOf) == 0:
		return matcher{Absent: true}
	case len(m.OneOf) == 1 && !m.Optional:
		return m.OneOf[0]
	}
	return m
}

func isEmptyList(n document.Node) bool { return n.Shape == document.List && len(n.Items) == 0 }

// value expects one accepted value. The leaderboard is lenient with the strings
// of a list, and exact with those of a list inside a list.
func value(v, schema *document.Node) any {
	switch v.Shape {
	case document.String:
		return matcher{OneOf: spellings(v.Text)}
	case document.Object:
		return object(v, schema)
	case document.List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			if item.Shape == document.List {
				items[i] = workspace.JSON(item.AppendJSON(nil))
			} else {
				items[i] = value(&item, schema.Field("items"))
			}
		}
		return items
	}
	return workspace.JSON(v.AppendJSON(nil))
}

// spellings returns texts as they are, for the reader of a failure, and then a pattern for all that count as them.
func spellings(texts ...string) []any {
	if len(texts) == 0 {
		return nil
	}
	var all []any
	var patterns []string
	for _, t := range texts {
		all, patterns = append(all, t), append(patterns, lenient(t))
	}
	slices.Sort(patterns)
	return append(all, matcher{Pattern: "(?i)^" + gap + "(" + strings.Join(slices.Compact(patterns), "|") + ")$"})
}

const gap = "[" + ignored + "]*"

// lenient is the pattern of text with ignored characters anywhere after its first, and with either quote for the other.
func lenient(text string) string {
	var pattern strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case r == '\'' || r == '"':
			pattern.WriteString(`['"]` + gap)
		case !strings.ContainsRune(ignored, r):
			pattern.WriteString(regexp.QuoteMeta(string(r)) + gap)
		}
	}
	return pattern.String()
}
