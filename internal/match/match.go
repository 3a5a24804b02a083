// Package match compares what a model did with what an ask expects: a call's
// arguments with a Pattern, and an answer's words with a phrase.
//
// In a Pattern, objects match by subset, lists and strings exactly, and numbers
// by value. An object with a key such as $one_of or $like is a matcher.
package match

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Pattern is a compiled expectation. It is safe for concurrent use.
type Pattern struct {
	root rule
}

// A rule is what one value must be.
type rule struct {
	// wants says it in words that can follow "expected".
	wants func() string
	// check returns how the value at path differs, or nil. The value is absent{} if its key is missing.
	check func(path string, value any) *Difference
}

type absent struct{}

// A Difference is the first place where arguments are not as expected.
type Difference struct {
	path  string
	wants func() string
	got   any
	next  *Difference // a further place
}

// and puts the places of another Difference after its own. Either may be nil.
func (d *Difference) and(other *Difference) *Difference {
	if d == nil {
		return other
	}
	d.next = d.next.and(other)
	return d
}

func (d *Difference) Error() string {
	return fmt.Sprintf("%s: expected %.200s, got %s", d.path, d.wants(), show(d.got))
}

// Compile reads an expectation, or says what is wrong with it.
func Compile(source []byte) (*Pattern, error) {
	want, err := decode(source)
	if err != nil {
		return nil, err
	}
	root, err := compile(want)
	if err != nil {
		return nil, err
	}
	return &Pattern{root}, nil
}

// Check says where args first differ from the Pattern, or returns nil.
func (p *Pattern) Check(args []byte) error {
	value, err := decode(args)
	if err != nil {
		return err
	}
	if d := p.root.check("args", value); d != nil {
		return d
	}
	return nil
}

// Differences yields each path within args that differs from the Pattern, such as ".filter.state", and whether it is missing there.
func (p *Pattern) Differences(args []byte) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		value, _ := decode(args) // what cannot be read is nil, which differs as a whole
		for d := p.root.check("", value); d != nil && yield(d.path, d.got == absent{}); {
			d = d.next
		}
	}
}

// String says in words what the Pattern expects.
func (p *Pattern) String() string { return p.root.wants() }

func decode(source []byte) (any, error) {
	if !json.Valid(source) {
		return nil, errors.New("not valid JSON")
	}
	dec := json.NewDecoder(bytes.NewReader(source))
	dec.UseNumber()
	var value any
	return value, dec.Decode(&value)
}

// test makes a rule that judges a value as a whole.
func test(wants func() string, fits func(value any) bool) rule {
	return rule{wants, func(path string, value any) *Difference {
		if fits(value) {
			return nil
		}
		return &Difference{path: path, wants: wants, got: value}
	}}
}

func (r rule) fits(value any) bool { return r.check("", value) == nil }

func compile(want any) (rule, error) {
	switch want := want.(type) {
	case map[string]any:
		if isMatcher(want) {
			return compileMatcher(want)
		}
		return compileObject(want)
	case []any:
		return compileList(want)
	}
	return literal(want)
}

func compileObject(want map[string]any) (rule, error) {
	keys := slices.Sorted(maps.Keys(want))
	rules := make([]rule, len(keys))
	for i, key := range keys {
		var err error
		if rules[i], err = compile(want[key]); err != nil {
			return rule{}, fmt.Errorf("%s: %w", key, err)
		}
	}
	wants := func() string {
		var members []string
		for i, key := range keys {
			if !rules[i].fits(absent{}) {
				members = append(members, key+": "+rules[i].wants())
			}
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return rule{wants, func(path string, value any) *Difference {
		object, ok := value.(map[string]any)
		if !ok {
			return &Difference{path: path, wants: func() string { return "an object" }, got: value}
		}
		var all *Difference
		for i, key := range slices.Backward(keys) {
			member, ok := object[key]
			if !ok {
				member = absent{}
			}
			all = rules[i].check(path+"."+key, member).and(all)
		}
		return all
	}}, nil
}

func compileEach(wants []any) ([]rule, error) {
	rules := make([]rule, len(wants))
	for i, want := range wants {
		var err error
		if rules[i], err = compile(want); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

func compileList(want []any) (rule, error) {
	rules, err := compileEach(want)
	wants := func() string { return "[" + joinWants(rules, ", ") + "]" }
	return rule{wants, func(path string, value any) *Difference {
		list, ok := value.([]any)
		if !ok || len(list) != len(rules) {
			return &Difference{path: path, wants: wants, got: value}
		}
		var all *Difference
		for i, item := range slices.Backward(list) {
			all = rules[i].check(path+"["+strconv.Itoa(i)+"]", item).and(all)
		}
		return all
	}}, err
}

func joinWants(rules []rule, separator string) string {
	parts := make([]string, len(rules))
	for i, r := range rules {
		parts[i] = r.wants()
	}
	return strings.Join(parts, separator)
}

// equal reports whether two decoded values are the same throughout. An accent is the same whether or not it is a character of its own.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case string:
		b, ok := b.(string)
		return ok && norm.NFC.String(a) == norm.NFC.String(b)
	}
	if x, y := number(a), number(b); x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return a == b
}

// number returns nil for anything but a number. Its precision tells apart
// integers of 70 digits, where a float64 would blur ids of 17.
func number(value any) *big.Float {
	text, ok := value.(json.Number)
	if !ok {
		return nil
	}
	f, _, _ := big.ParseFloat(string(text), 10, 256, big.ToNearestEven)
	return f
}

func show(value any) string {
	if value == (absent{}) {
		return "nothing"
	}
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it came from JSON
	return fmt.Sprintf("%.120s", bytes.TrimSpace(text.Bytes()))
}
