package match

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/schema"
)

// A Fitter finds slips in expectations by setting them against their tool's schema. It keeps
// what it has compiled, and is safe for concurrent use. The zero Fitter is ready.
type Fitter struct {
	validators sync.Map // a schema's JSON to its *schema.Schema
}

// Fit says what part of an expectation, which must compile, no call that follows the schema could have:
// an argument that is not declared, or a value that is not allowed. It returns nil if it finds none.
func (f *Fitter) Fit(expectation, inputSchema []byte) error {
	want, err := decode(expectation)
	if err != nil {
		return err
	}
	root, _ := decode(inputSchema) // what is no schema allows anything; the review refuses it
	return place{f, root, "args", alternativesOf(root, root)}.fit(want)
}

// A place is where one value stands in a call's arguments.
type place struct {
	*Fitter
	root         any
	path         string
	alternatives []subschema // a value must follow one of them
}

// at returns the place within p that inner finds in each of p's alternatives that could hold one.
func (p place) at(step string, inner func(subschema) (schema any, possible bool)) place {
	next := place{p.Fitter, p.root, p.path + step, nil}
	for _, s := range p.alternatives {
		if schema, possible := inner(s); possible {
			next.alternatives = append(next.alternatives, alternativesOf(schema, p.root)...)
		}
	}
	if len(next.alternatives) > maxAlternatives {
		next.alternatives = []subschema{{}}
	}
	return next
}

func (p place) fit(want any) error {
	switch want := want.(type) {
	case map[string]any:
		if isMatcher(want) {
			return p.fitMatcher(want)
		}
		if err := p.misspeltMatcher(want); err != nil {
			return err
		}
		return p.fitObject(want, place.fit)
	case []any:
		return p.fitList(want, true, place.fit)
	}
	return p.fitScalar(want)
}

// fitLiteral is fit for a value in which nothing is a matcher.
func (p place) fitLiteral(want any) error {
	switch want := want.(type) {
	case map[string]any:
		return p.fitObject(want, place.fitLiteral)
	case []any:
		return p.fitList(want, true, place.fitLiteral)
	}
	return p.fitScalar(want)
}

func (p place) fitObject(want map[string]any, fit func(place, any) error) error {
	p, err := p.ofType("object")
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		member := p.at("."+key, func(s subschema) (any, bool) { return s.property(key, p.path == "args") })
		if len(member.alternatives) == 0 {
			return fmt.Errorf("%s: %s", p.path, document.Unknown("argument", key, p.declared()))
		}
		optional := slices.ContainsFunc(p.alternatives, func(s subschema) bool { return !slices.Contains(s.list("required"), any(key)) })
		if !optional && equal(want[key], map[string]any{"$absent": true}) {
			return fmt.Errorf("%s: the schema requires it, so it cannot be absent", member.path)
		}
		if err := fit(member, want[key]); err != nil {
			return err
		}
	}
	return nil
}

func (p place) declared() (names []string) {
	for _, s := range p.alternatives {
		names = slices.AppendSeq(names, maps.Keys(s.object("properties")))
	}
	return names
}

// misspeltMatcher finds a key that starts with $ and is neither a matcher nor declared by the schema.
func (p place) misspeltMatcher(want map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if strings.HasPrefix(key, "$") && !slices.Contains(p.declared(), key) {
			return fmt.Errorf("%s: %.100s is not a matcher, and the schema does not declare it; closest is %q (data can go under $literal)",
				p.path, key, document.Nearest(key, slices.Concat(operators, p.declared())))
		}
	}
	return nil
}

// fitList checks each of want against the list's item in the same position, or else against any item.
func (p place) fitList(want []any, ordered bool, fit func(place, any) error) error {
	p, err := p.ofType("array")
	if err == nil && !p.mayHave(func(value any) bool { _, ok := value.([]any); return ok }) {
		return p.notListed(want)
	}
	for i := 0; err == nil && i < len(want); i++ {
		err = fit(p.at("["+strconv.Itoa(i)+"]", func(s subschema) (any, bool) { return s.item(i, ordered), true }), want[i])
	}
	return err
}

func (p place) fitMatcher(want map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if name == "$optional" && isFlag(want) {
			continue
		}
		if err := p.fitOperator(name, want[name]); err != nil {
			return err
		}
	}
	return nil
}

func (p place) fitOperator(name string, operand any) (err error) {
	switch name {
	case "$one_of":
		return each(asList(operand), p.fit)
	case "$optional":
		return p.fit(operand)
	case "$literal":
		return p.fitLiteral(operand)
	case "$like":
		return each(asList(operand), p.fitLike)
	case "$unordered":
		return p.fitList(asList(operand), false, place.fit)
	case "$contains":
		if _, err := p.ofType("string"); err != nil || slices.ContainsFunc(asList(operand), isObject) {
			return p.fitList(asList(operand), false, place.fit)
		}
	case "$pattern":
		_, err = p.ofType("string")
	case "$min", "$max":
		_, err = p.ofType("number")
	}
	return err
}

func isObject(value any) bool { _, ok := value.(map[string]any); return ok }

func each(values []any, check func(any) error) error {
	for _, value := range values {
		if err := check(value); err != nil {
			return err
		}
	}
	return nil
}

// ofType narrows the place to the alternatives that allow a type.
func (p place) ofType(name string) (place, error) {
	all := p.alternatives
	if p.alternatives = slices.DeleteFunc(slices.Clone(all), func(s subschema) bool { return !s.allows(name) }); len(p.alternatives) == 0 {
		return p, fmt.Errorf("%s: the schema gives it the type %s, but the ask expects the type %s", p.path, show(all[0]["type"]), show(name))
	}
	return p, nil
}

func (p place) fitLike(text any) error {
	p, err := p.ofType("string")
	rule, _ := like(text) // it has compiled before
	if err == nil && !p.mayHave(rule.fits) {
		return p.notListed(text)
	}
	return err
}

// mayHave reports whether the schema lists no values for the place, or lists one that is wanted.
func (p place) mayHave(wanted func(any) bool) bool {
	return slices.ContainsFunc(p.alternatives, func(s subschema) bool { return len(s.values()) == 0 || slices.ContainsFunc(s.values(), wanted) })
}

func (p place) fitScalar(want any) error {
	value, _ := json.Marshal(want) // it came from JSON
	var first error
	for _, s := range p.alternatives {
		var err error
		if validator := p.validator(s); validator.Err() == nil { // the review refuses a broken schema
			err = validator.Check(value)
		}
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	if len(p.alternatives[0].values()) > 0 {
		return p.notListed(want)
	}
	return fmt.Errorf("%s: %s does not fit the schema: %w", p.path, show(want), first)
}

func (p place) notListed(want any) error {
	var listed []string
	for _, s := range p.alternatives {
		for _, value := range s.values() {
			listed = append(listed, show(value))
		}
	}
	return fmt.Errorf("%s: %s is not among the values that the schema allows; closest is %s", p.path, show(want), document.Nearest(show(want), listed))
}

// scalarKeywords are those that judge a text, number, boolean or null without the rest of the schema.
var scalarKeywords = strings.Fields("type nullable enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format")

func (f *Fitter) validator(s subschema) *schema.Schema {
	own := maps.Clone(s)
	maps.DeleteFunc(own, func(keyword string, _ any) bool { return !slices.Contains(scalarKeywords, keyword) })
	source, _ := json.Marshal(own) // it came from JSON
	validator, _ := f.validators.LoadOrStore(string(source), schema.WithFormats(source))
	return validator.(*schema.Schema)
}
