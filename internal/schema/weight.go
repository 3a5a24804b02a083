package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxParts is how many subschemas a schema may stand for with its references
// written out. Thirty lines that each refer twice to the next stand for a billion.
const maxParts = 100_000

// parts counts those subschemas, up to just past the limit. A reference back to one being counted adds nothing.
func parts(s *jsonschema.Schema, counted map[*jsonschema.Schema]int) int {
	if n, ok := counted[s]; ok || s == nil {
		return n
	}
	counted[s] = 0
	n := 1
	for _, child := range children(s) {
		n = min(n+parts(child, counted), maxParts+1)
	}
	counted[s] = n
	return n
}

func children(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.Contains, s.Items2020,
		s.PropertyNames, s.UnevaluatedItems, s.UnevaluatedProperties,
	})
	all = slices.AppendSeq(all, maps.Values(s.Properties))
	all = slices.AppendSeq(all, maps.Values(s.PatternProperties))
	all = slices.AppendSeq(all, maps.Values(s.DependentSchemas))
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	for _, loose := range slices.AppendSeq([]any{s.Items, s.AdditionalItems, s.AdditionalProperties}, maps.Values(s.Dependencies)) {
		switch child := loose.(type) {
		case *jsonschema.Schema:
			all = append(all, child)
		case []*jsonschema.Schema:
			all = append(all, child...)
		}
	}
	return all
}
