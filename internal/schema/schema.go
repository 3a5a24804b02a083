// Package schema checks values against JSON Schemas that users wrote.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Schema is a JSON Schema that is compiled when first needed. It is safe for concurrent use.
type Schema struct {
	compiled func() (*jsonschema.Schema, error)
}

// New returns the Schema that source describes. It never reads a file or a URL that source refers to.
func New(source []byte) *Schema {
	return &Schema{sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(source) })}
}

func compile(source []byte) (*jsonschema.Schema, error) {
	const location = "mem:///schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.UseRegexpEngine(compilePattern)
	if err := c.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := c.Compile(location)
	if parts(compiled, map[*jsonschema.Schema]int{}) > maxParts {
		return nil, fmt.Errorf("its references stand for more than %d subschemas, which is the limit", maxParts)
	}
	return compiled, err
}

// Err says why the Schema does not compile, or returns nil.
func (s *Schema) Err() error {
	_, err := s.compiled()
	var invalid *jsonschema.SchemaValidationError
	if errors.As(err, &invalid) {
		return brief(invalid.Err)
	}
	return err
}

// Check says why value does not fit, or returns nil. A Schema that does not
// compile is no fault of the value's, so it lets all valid JSON through.
func (s *Schema) Check(value []byte) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	if compiled, _ := s.compiled(); compiled != nil {
		return brief(compiled.Validate(document))
	}
	return nil
}

// brief puts the first few leaves of the library's tree of errors on one line, in a stable order.
func brief(err error) error {
	var tree *jsonschema.ValidationError
	if !errors.As(err, &tree) {
		return err
	}
	found := leaves(tree)
	slices.Sort(found)
	found = slices.Compact(found)
	return errors.New(strings.Join(found[:min(len(found), 3)], "; "))
}

func leaves(e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		return []string{strings.TrimPrefix(e.Error(), "at '': ")}
	}
	var all []string
	for _, cause := range e.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}
