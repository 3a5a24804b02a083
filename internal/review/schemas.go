package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A schemaReport holds the findings on one schema that do not depend on the tool that has it.
type schemaReport struct {
	broken     *schema.CompileError
	texts      []string    // its strings that could hold a tool's name
	hasExample func() bool // reports whether a value that fits the schema can be made up

	// These matter only for an input schema.
	isObject   bool
	vague      [][]string // the paths of the properties called id
	objections []objection
	slips      []schema.Slip
}

func (r *reviewer) checkSchemas(tool *workspace.Tool) {
	in := func(key string, path []string) subject {
		return subject{tool.Name, r.kind.SchemaPosition(tool, key, path)}
	}
	input, output := r.schemaReport(tool.InputSchema), r.schemaReport(tool.OutputSchema)
	r.checkMentions(about(tool), "the input schema", input.texts...)
	r.checkMentions(about(tool), "the output schema", output.texts...)
	const fix = "Make it a valid JSON Schema that refers to no other file."
	if input.broken != nil {
		r.refuse(BadSchema, in("input_schema", input.broken.Path), "the input schema does not compile: "+input.broken.Reason, fix)
	} else if !input.isObject {
		r.refuse(BadSchema, in("input_schema", nil), "the input schema is not of type object, which providers and MCP require",
			"Start it with type: object, and put each argument under properties.")
	}
	for _, slip := range input.slips {
		r.reportSlip(in("input_schema", slip.Path), slip)
	}
	if output.broken != nil {
		r.refuse(BadSchema, in("output_schema", output.broken.Path), "the output schema does not compile: "+output.broken.Reason, fix)
	} else if len(tool.OutputSchema) > 0 && r.kind.Results[tool.Name] == nil && !output.hasExample() {
		r.warn(NoResult, in("output_schema", nil), "no answer can be made up to fit the output schema, so a call without results gets an error",
			"Give the tool a result at the top of an asks file, or examples in its output schema.")
	}
	for _, o := range input.objections {
		r.reportObjections(in("input_schema", o.path), o)
	}
	for _, path := range input.vague {
		r.warn(VagueProperty, in("input_schema", path), fmt.Sprintf("the property %q (%s) does not say what it holds", path[len(path)-1], dotted(path)),
			"Name it for what it identifies, as warmQueryLookup is.")
	}
}

// reportSlip refuses a misspelt or misplaced keyword in a schema that the user can edit. In a schema that a server
// or a registered tool supplies it is only a warning, because that tool's real callers ignore the keyword too.
func (r *reviewer) reportSlip(s subject, slip schema.Slip) {
	reason := "in the input schema, " + slip.Reason
	if r.kind.External || r.platform.Kinds[r.kind.Name].Server != nil {
		r.warn(BadSchema, s, reason, "Tell whoever serves the tool. "+slip.Fix)
	} else if !r.kind.Broken() { // loading has refused one that came from a file or a hook
		r.refuse(BadSchema, s, reason, slip.Fix)
	}
}

func (x *index) schemaReport(source workspace.JSON) *schemaReport {
	if len(source) == 0 {
		return &schemaReport{isObject: true}
	}
	if known, ok := x.schemas.Load(string(source)); ok {
		return known.(*schemaReport)
	}
	compiled := schema.New(source)
	s := &schemaReport{hasExample: sync.OnceValue(func() bool { return compiled.Example([]byte("{}")) != nil })}
	errors.As(compiled.Err(), &s.broken)
	var root map[string]any
	_ = json.Unmarshal(source, &root) // a schema that is not an object is refused by checkSchemas
	s.isObject, s.objections = root["type"] == "object", schemaObjections(root)
	s.slips = schema.Slips(source)
	s.gatherTexts(root)
	schema.Walk(root, func(path []string, _ map[string]any) {
		if n := len(path); n >= 2 && path[n-2] == "properties" && strings.EqualFold(path[n-1], "id") {
			s.vague = append(s.vague, slices.Clone(path))
		}
	})
	x.schemas.Store(string(source), s)
	return s
}

// dotted names a place in an input schema.
func dotted(path []string) string {
	return strings.Join(append([]string{"input_schema"}, path...), ".")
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
