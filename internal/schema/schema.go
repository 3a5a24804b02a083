// Package schema checks values against JSON Schemas that users wrote, and makes up values that fit them.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// ErrUnchecked is wrapped by Check's error if nobody can say whether the value fits:
// the schema does not compile, or the check reached one of its limits.
var ErrUnchecked = errors.New("cannot be checked")

// A Schema is a JSON Schema that is compiled when first needed. It is safe for concurrent use.
type Schema struct {
	source  []byte
	formats bool // format is a rule in every draft
	err     func() error
	// idle holds the compiled copies that no check is using. Each check needs
	// one to itself, because a copy counts the work that is done through it.
	idle chan *validator
}

// New returns the Schema that source describes. It never reads a file or a URL that source refers to.
// It enforces format only if source names a draft in which format is a rule.
func New(source []byte) *Schema { return newSchema(source, false) }

// WithFormats is New with format enforced whatever the draft. It is for judging a model's
// arguments: "tomorrow" is no date, and the tool's own code would refuse it.
func WithFormats(source []byte) *Schema { return newSchema(source, true) }

func newSchema(source []byte, formats bool) *Schema {
	s := &Schema{source: source, formats: formats, idle: make(chan *validator, runtime.GOMAXPROCS(0))}
	s.err = sync.OnceValue(func() error {
		v, err := compile(source, formats)
		if err != nil {
			return explain(err)
		}
		s.idle <- v
		return nil
	})
	return s
}

// Err says why the Schema does not compile, or returns nil. The error is a *CompileError.
func (s *Schema) Err() error { return s.err() }

// Check says why value does not fit, or returns nil. It passes nothing that it could not check.
func (s *Schema) Check(value []byte) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	if err := s.Err(); err != nil {
		return fmt.Errorf("%w, since the schema does not compile: %w", ErrUnchecked, err)
	}
	var v *validator
	select {
	case v = <-s.idle:
	default:
		v, _ = compile(s.source, s.formats) // it has compiled before
	}
	err = v.validate(document, len(value))
	select {
	case s.idle <- v:
	default:
	}
	return err
}

// The library wants an address for each schema. This one names nothing that could be read.
const (
	origin   = "mem:///"
	location = origin + "schema.json"
)

func compile(source []byte, formats bool) (*validator, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err == nil {
		err = checkSize(document, 0)
	}
	if err != nil {
		return nil, err
	}
	v, c := &validator{}, jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.UseRegexpEngine(v.compilePattern)
	if formats || assertsFormats(document) {
		c.AssertFormat()
		for name, fits := range ownFormats {
			c.RegisterFormat(format(name, fits))
		}
	}
	Walk(document, upgrade)
	if err := c.AddResource(location, document); err != nil {
		return nil, err
	}
	if v.root, err = c.Compile(location); err != nil {
		return nil, err
	}
	subschemas := map[*jsonschema.Schema]int{}
	Walk(document, func(path []string, schema map[string]any) {
		if schema["$dynamicAnchor"] != nil { // a check can reach it though nothing refers to it
			anchored, _ := c.Compile(location + fragment(path)) // one that does not compile cannot be reached
			parts(anchored, subschemas)
		}
	})
	if parts(v.root, subschemas) > maxParts {
		return nil, fmt.Errorf("its references stand for more than %d subschemas, which is the limit", maxParts)
	}
	for s := range subschemas {
		v.meter(s)
	}
	return v, nil
}

// fragment spells a path as the end of a $ref.
func fragment(path []string) string {
	pointer := "#"
	for _, key := range path {
		pointer += "/" + url.PathEscape(strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
	}
	return pointer
}
