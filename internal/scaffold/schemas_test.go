package scaffold

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var update = flag.Bool("update", false, "rewrite schemas/ from the Go types")

type object = map[string]any

// The schemas are made from the types that files are decoded into, and from a line of help for each key.
func TestSchemasFollowTheTypes(t *testing.T) {
	source, err := os.ReadFile("testdata/keys.yaml")
	must(t, err)
	tree, err := document.Parse("keys.yaml", source)
	must(t, err)
	g := generator{t: t, used: map[string]bool{}}
	must(t, json.Unmarshal(tree.AppendJSON(nil), &g.keys))
	for name, root := range map[string]reflect.Type{
		"thinkyeval": reflect.TypeFor[workspace.Platform](), "contribution": reflect.TypeFor[workspace.Contribution](),
		"asks": reflect.TypeFor[askFile](), "baseline": reflect.TypeFor[workspace.Baseline](),
		"release": reflect.TypeFor[workspace.Release](), "nightly": reflect.TypeFor[workspace.Nightly](),
	} {
		want, path := g.file(root), "../../schemas/"+name+".json"
		if *update {
			must(t, os.WriteFile(path, want, 0o666))
		}
		if got, _ := os.ReadFile(path); document.Tidy(string(got)) != document.Tidy(string(want)) {
			t.Errorf("schemas/%s.json is stale; run go test ./internal/scaffold -update", name)
		}
	}
	for key := range g.keys {
		if !g.used[key] {
			t.Errorf("testdata/keys.yaml describes %s, which no type has", key)
		}
	}
}

type askFile struct {
	Results workspace.Results `json:"results"`
	Allow   workspace.Names   `json:"allow"`
	Asks    []*workspace.Ask  `json:"asks"`
}

type generator struct {
	t    *testing.T
	keys map[string]any // by Type or Type.key: a line of help, or keywords to add
	used map[string]bool
	defs object
}

func (g *generator) file(root reflect.Type) []byte {
	g.defs = object{}
	schema := g.object(root)
	schema["properties"].(object)["$schema"] = object{"type": "string"}
	if root.Name() == "askFile" {
		schema = object{"anyOf": []object{schema, g.schema(reflect.TypeFor[[]*workspace.Ask]())}}
	}
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	if len(g.defs) > 0 {
		schema["definitions"] = g.defs
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	must(g.t, err)
	return append(text, '\n')
}

// annotate adds what keys.yaml says of name, and reports whether it says anything.
func (g *generator) annotate(schema object, name string) bool {
	g.used[name] = true
	switch entry := g.keys[name].(type) {
	case string:
		schema["description"] = entry
	case object:
		for keyword, value := range entry {
			schema[keyword] = value
		}
	}
	return g.keys[name] != nil
}

func (g *generator) object(t reflect.Type) object {
	properties := object{}
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "-" {
			continue
		}
		property := g.schema(f.Type)
		if properties[key] = property; !g.annotate(property, t.Name()+"."+key) {
			g.t.Errorf("testdata/keys.yaml does not describe %s.%s", t.Name(), key)
		}
		if also := f.Tag.Get("also"); also != "" {
			properties[also] = property
		}
	}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	g.annotate(schema, t.Name())
	return schema
}

func (g *generator) schema(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		return g.schema(t.Elem())
	}
	switch zero := reflect.Zero(t).Interface().(type) {
	case workspace.JSON:
		return object{}
	case document.Enum:
		return object{"enum": zero.Values()}
	case workspace.Effect:
		return object{"enum": []workspace.Effect{workspace.Read, workspace.Propose}}
	case workspace.Pick:
		names := object{"tool": object{"type": "string"}, "any": g.schema(reflect.TypeFor[workspace.Names]()), "args": object{"type": "object"}}
		return object{"type": []string{"string", "object"}, "properties": names, "additionalProperties": false}
	case workspace.Phrase:
		wording := object{"type": []string{"string", "number", "object"}, "properties": object{"$literal": object{"type": "string"}}, "additionalProperties": false}
		return object{"anyOf": []object{{"type": "array", "items": wording}, wording}}
	case workspace.History:
		message := object{"type": "object", "required": []string{"role"}}
		return object{"anyOf": []object{g.schemaOfKind(t), {"type": "array", "items": message}}}
	case workspace.Intent:
		return object{"anyOf": []object{g.schemaOfKind(t), {"type": "string"}}}
	case workspace.Results:
		forms := object{"$error": object{"type": "string"}, "$cases": g.schema(reflect.TypeFor[[]workspace.Result]())}
		return object{"type": "object", "additionalProperties": object{"properties": forms}}
	}
	return g.schemaOfKind(t)
}

func (g *generator) schemaOfKind(t reflect.Type) object {
	switch t.Kind() {
	case reflect.Struct:
		g.defs[t.Name()] = g.object(t)
		return object{"allOf": []object{{"$ref": "#/definitions/" + t.Name()}}}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": g.schema(t.Elem())}
	case reflect.Slice:
		list := object{"type": "array", "items": g.schema(t.Elem())}
		if kind := t.Elem().Kind(); (kind == reflect.Struct || kind == reflect.Pointer) && t.Elem() != reflect.TypeFor[workspace.Pick]() {
			return list
		}
		return object{"anyOf": []object{list, g.schema(t.Elem())}}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer", "minimum": 0}
	case reflect.Float64:
		return object{"type": "number", "minimum": 0}
	}
	return object{"type": []string{"string", "number"}}
}
