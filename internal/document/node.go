// Package document reads YAML, JSON, JSON Lines and CSV into one tree that
// remembers its lines, and decodes that tree strictly into structs.
package document

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one document.
const (
	MaxBytes      = 32 << 20
	MaxDepth      = 100
	MaxAliasBytes = 16 << 20 // what all of a YAML file's aliases may stand for
)

// A Shape is the sort of value that a Node holds.
type Shape uint8

// The shapes, which are JSON's.
const (
	Null Shape = iota
	Bool
	Number
	String
	List
	Object
)

// A Node is one value. Nodes may share their Items, so a parsed tree is only read.
type Node struct {
	Shape Shape
	Line  int32  // for a member of an Object, the line of its key
	Key   string // set on the members of an Object
	Text  string // a scalar as it was written
	Items []Node // a List's items or an Object's members, in order

	// The rest say how the value was written, which can show that it was meant otherwise than it is read.

	// Plain is set on a YAML scalar without quotes.
	Plain bool
	// Folded is set if YAML joined several unquoted lines into Text.
	Folded bool
	// Split is set if the value may be the rest of the unquoted one before its comma. Examples are
	// the 200 of YAML's [$1,200], and a CSV cell that starts with a space when no name in the header does.
	Split bool
	// AfterComma is set on a CSV cell if only a comma parts it from the cell before, and neither is quoted.
	AfterComma bool
	// Ragged is set on a CSV table in which a row has fewer cells than the header. There, counting a row's cells cannot show a stray comma.
	Ragged bool
	// Semicolons is set on a CSV table whose cells they part, as a spreadsheet does where the comma marks decimals.
	Semicolons bool
	// cut is set if a YAML comment with no space after its #, such as #3, follows and may have been meant as part of Text.
	cut bool
	// block is set on a YAML text that is written after | or >.
	block *block
}

// Field returns the member whose key is a spelling of key. If there is none it returns
// n itself, which is the nearest place to report a problem at.
func (n *Node) Field(key string) *Node {
	if n.Shape == Object {
		for i := range n.Items {
			if SameKey(n.Items[i].Key, key) {
				return &n.Items[i]
			}
		}
	}
	return n
}

// Has reports whether n gives key a value.
func (n *Node) Has(key string) bool {
	member := n.Field(key)
	return member != n && member.Shape != Null
}

// Member is Field for keys that are data, and so have one spelling.
func (n *Node) Member(key string) *Node {
	for i := range n.Items {
		if n.Items[i].Key == key {
			return &n.Items[i]
		}
	}
	return n
}

// Item returns a List's item i, or else n itself: one value may stand for a list.
func (n *Node) Item(i int) *Node {
	if n.Shape == List && i < len(n.Items) {
		return &n.Items[i]
	}
	return n
}

// Follow goes down from n by data keys and list indexes, as far as they lead.
func (n *Node) Follow(path []string) *Node {
	for _, step := range path {
		next := n.Member(step)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && n.Shape == List {
			next = n.Item(i)
		}
		if next == n {
			break
		}
		n = next
	}
	return n
}

// SameKey reports whether two keys differ only in case, spaces, "_" and "-".
func SameKey(a, b string) bool {
	for a != b {
		a, b = strings.TrimLeft(a, "_- "), strings.TrimLeft(b, "_- ")
		if a == "" || b == "" || lower(a[0]) != lower(b[0]) {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
	return true
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// AppendJSON appends n as compact JSON, in its own key order.
func (n *Node) AppendJSON(dst []byte) []byte {
	switch n.Shape {
	case Null:
		return append(dst, "null"...)
	case Bool:
		return append(dst, strings.ToLower(n.Text)...)
	case Number:
		return append(dst, jsonNumber(n.Text)...)
	case String:
		return appendQuoted(dst, n.Text)
	}
	brackets := "[]"
	if n.Shape == Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range n.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.Shape == Object {
			dst = append(appendQuoted(dst, n.Items[i].Key), ':')
		}
		dst = n.Items[i].AppendJSON(dst)
	}
	return append(dst, brackets[1])
}

func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // fails only on invalid UTF-8, which UTF8 refuses
	return dst
}

// describe names the value for a message.
func (n *Node) describe() string {
	switch n.Shape {
	case Null:
		return "nothing"
	case List:
		return "a list"
	case Object:
		return "keys with values"
	}
	return fmt.Sprintf("%.60q", n.Text)
}

// Parse reads data in the format that the file's name ends in: .json, .jsonl, or else YAML.
// A file that holds no value gives a Null. The error is a Problem.
func Parse(file string, data []byte) (*Node, error) {
	data, err := UTF8(file, data)
	if err != nil {
		return nil, err
	}
	switch name := strings.ToLower(file); {
	case strings.HasSuffix(name, ".json"):
		return ParseJSON(file, data)
	case strings.HasSuffix(name, ".jsonl"):
		values, err := ParseJSONLines(file, data)
		if err == nil && len(values.Items) == 1 && values.Items[0].Shape == List { // one list in place of a value on each line
			return &values.Items[0], nil
		}
		return values, err
	}
	return parseYAML(file, data)
}

// UTF8 returns a file's text without a byte order mark, converted from UTF-16 if the mark says so.
func UTF8(file string, data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, TooLarge(file)
	}
	if count(data, marks) > maxMarks {
		return nil, problemAt(file, 0, "more than the limit of %d million line ends and marks that part values", maxMarks/1_000_000)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return data, nil
	}
	line := 0
	for text := range bytes.Lines(data) {
		if line++; !utf8.Valid(text) {
			break
		} else if bytes.IndexByte(text, 0) >= 0 {
			return nil, problemAt(file, line, "this line holds a NUL byte; save the file as UTF-8 text")
		}
	}
	return nil, problemAt(file, line, "this is not UTF-8 text; save the file as UTF-8")
}

// Counting the marks that part values bounds a file's values before any is parsed. Each takes some hundred
// bytes, and in YAML over a thousand, so a file of the allowed size that is all commas would take gigabytes.
const (
	marks        = "\n,:-?[{"
	maxMarks     = 4_000_000
	yamlMarks    = marks + "&!"
	maxYAMLMarks = 700_000
)

func count(data []byte, marks string) (n int) {
	for _, mark := range []byte(marks) {
		n += bytes.Count(data, []byte{mark})
	}
	return n
}

// TooLarge is the Problem of a file of more than MaxBytes.
func TooLarge(file string) error {
	return problemAt(file, 0, "larger than the limit of %d MiB", MaxBytes>>20)
}

func tooDeep(file string, line int) error {
	return problemAt(file, line, "nested deeper than the limit of %d levels", MaxDepth)
}

// Tidy gives a text Unix line ends and takes away the white space around it.
func Tidy(text string) string { return unixLines(strings.TrimSpace(text)) }

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
