package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A schemaReport is what the review makes of one schema, whichever tool has it.
type schemaReport struct {
	broken   error
	warnings []Finding // as an input schema; without tool and position
	texts    []string  // its strings that could hold a tool's name
}

func (r *reviewer) checkSchemas(tool *workspace.Tool) {
	input, output := r.schemaReport(tool.InputSchema), r.schemaReport(tool.OutputSchema)
	r.checkMentions(about(tool), "the input schema", input.texts...)
	r.checkMentions(about(tool), "the output schema", output.texts...)
	if input.broken != nil {
		r.warn(BadSchema, about(tool), "the input schema does not compile, so arguments go unchecked: "+input.broken.Error(),
			"Make input_schema a valid JSON Schema that refers to no other file.")
	}
	if output.broken != nil {
		r.warn(BadSchema, about(tool), "the output schema does not compile: "+output.broken.Error(),
			"Make output_schema a valid JSON Schema that refers to no other file.")
	}
	for _, w := range input.warnings {
		r.warn(w.Rule, about(tool), w.Reason, w.Fix)
	}
}

func (g *registry) schemaReport(source workspace.JSON) *schemaReport {
	if len(source) == 0 {
		return &schemaReport{}
	}
	if known, ok := g.schemas.Load(string(source)); ok {
		return known.(*schemaReport)
	}
	s := &schemaReport{broken: schema.New(source).Err()}
	var root any
	if json.Unmarshal(source, &root) == nil {
		s.checkRoot(root)
		s.gatherTexts(root)
	}
	g.schemas.Store(string(source), s)
	return s
}

func (s *schemaReport) warn(rule, reason, fix string) {
	s.warnings = append(s.warnings, Finding{Rule: rule, Reason: reason, Fix: fix})
}

func (s *schemaReport) checkRoot(root any) {
	object, _ := root.(map[string]any)
	if object["type"] != "object" {
		s.warn(BadSchema, "the input schema is not of type object, which providers and MCP require",
			"Start it with type: object, and put each argument under properties.")
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if _, ok := object[keyword]; ok {
			s.warn(ProviderSchema, fmt.Sprintf("the input schema has %s at its top level, for which OpenAI rejects the whole request", keyword),
				"Move it into a property, or say the rule in the description.")
		}
	}
	s.checkNode(object, "input_schema")
}

// checkNode looks at one schema and those inside it.
func (s *schemaReport) checkNode(node map[string]any, path string) {
	if hasType(node, "array") && node["items"] == nil {
		s.warn(ProviderSchema, path+" is an array without items, for which OpenAI rejects the whole request", "Add items, with the type of an element.")
	}
	if hasType(node, "object") && node["properties"] == nil && (path == "input_schema" || node["additionalProperties"] == nil) {
		s.warn(ProviderSchema, path+" is an object without properties, for which OpenAI may reject the whole request", "Add properties, even if it is {}.")
	}
	if node["propertyNames"] != nil {
		s.warn(ProviderSchema, path+" has propertyNames, which Gemini has rejected", "Say the rule in the property's description.")
	}
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		children, _ := node[keyword].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(children)) {
			at := path + "." + keyword + "." + name
			if keyword == "properties" && strings.EqualFold(name, "id") {
				s.warn(VagueProperty, fmt.Sprintf("the property %q (%s) does not say what it holds", name, at),
					"Name it for what it identifies, as warmQueryLookup is.")
			}
			s.checkChild(children[name], at)
		}
	}
	for _, keyword := range []string{"items", "prefixItems", "additionalProperties", "oneOf", "anyOf", "allOf"} {
		s.checkChild(node[keyword], path+"."+keyword)
	}
}

func (s *schemaReport) checkChild(child any, path string) {
	switch child := child.(type) {
	case map[string]any:
		s.checkNode(child, path)
	case []any:
		for i, element := range child {
			s.checkChild(element, fmt.Sprintf("%s[%d]", path, i))
		}
	}
}

func hasType(node map[string]any, name string) bool {
	several, _ := node["type"].([]any)
	return node["type"] == name || slices.Contains(several, any(name))
}

func (s *schemaReport) gatherTexts(value any) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "_") {
			s.texts = append(s.texts, value)
		}
	case []any:
		for _, element := range value {
			s.gatherTexts(element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.gatherTexts(value[key])
		}
	}
}
