package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// Version is a hash of the declared texts, as 16 hex digits.
func (c *Contribution) Version() string {
	declared := Contribution{Kind: c.Kind, Guide: c.Guide, Shares: c.Shares, Intents: c.Intents, Tools: slices.Clone(c.Tools)}
	declared.fillDefaults()
	for i := range declared.Tools {
		declared.Tools[i].ReadOnlyHint = nil
	}
	return digest(declared, asTexts)
}

// Digest is a hash of v's JSON, as 16 hex digits. The spelling of numbers does
// not count, nor does the order of keys, except that of a schema's properties.
func Digest[T any](v T) string { return digest(v, asValue) }

func digest[T any](v T, r reading) string {
	text, err := json.Marshal(v)
	if err != nil {
		text = fmt.Appendf(nil, "%#v", v) // may differ between equal values, but never agrees for unequal ones
	} else if tree, err := document.ParseJSON("", text); err == nil {
		text = appendCanonical(text[:0], tree, r)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// A reading says what a value is, and so which of its differences count.
type reading int

const (
	asValue      reading = iota // anything, which may hold schemas
	asTexts                     // the same, and its strings are texts: line ends and the space around them do not count
	asSchema                    // a schema, or a list of them
	asSchemas                   // schemas by name
	asProperties                // the same, in an order that counts
	asLiteral                   // data in a schema, whose keys mean nothing
)

// under returns how the member called key is read.
func (r reading) under(key string) reading {
	switch {
	case r == asLiteral:
		return asLiteral
	case r == asSchemas || r == asProperties:
		return asSchema
	case r == asSchema:
		return keywordReading(key)
	case key == "input_schema" || key == "output_schema":
		return asSchema
	case key == "properties":
		return asProperties
	}
	return r
}

func keywordReading(keyword string) reading {
	switch keyword {
	case "properties":
		return asProperties
	case "$defs", "definitions", "patternProperties", "dependentSchemas", "dependencies":
		return asSchemas
	case "const", "default", "enum", "examples", "dependentRequired":
		return asLiteral
	case "description", "title":
		return asTexts
	}
	return asSchema
}

// appendCanonical writes each value with its shape and length, so that no two trees give the same bytes.
func appendCanonical(dst []byte, n *document.Node, r reading) []byte {
	text := n.Text
	switch {
	case n.Shape == document.Number:
		text = canonicalNumber(text)
	case n.Shape == document.String && r == asTexts:
		text = document.Tidy(text)
	case n.Shape == document.Object && r != asProperties:
		slices.SortFunc(n.Items, func(a, b document.Node) int { return strings.Compare(a.Key, b.Key) })
	}
	dst = appendCounted(append(dst, 'a'+byte(n.Shape)), text)
	for i := range n.Items {
		item, inner := &n.Items[i], r
		if n.Shape == document.Object {
			dst, inner = appendCounted(dst, item.Key), r.under(item.Key)
		}
		dst = appendCanonical(dst, item, inner)
	}
	return append(dst, ';')
}

func appendCounted(dst []byte, text string) []byte {
	return append(append(strconv.AppendInt(dst, int64(len(text)), 10), ':'), text...)
}

// canonicalNumber writes a number as its significant digits and an exponent. It loses nothing, as a float64 would.
func canonicalNumber(text string) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(cmp.Or(power, "0"), 10, 32)
	if err != nil {
		return text
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	sign := mantissa[:len(mantissa)-len(unsigned)]
	return sign + strings.TrimLeft(digits, "0") + "e" + strconv.FormatInt(exponent+int64(len(whole)-len(digits)), 10)
}
