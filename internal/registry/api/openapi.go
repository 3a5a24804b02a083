package api

import (
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An object is a part of the OpenAPI document.
type object = map[string]any

// A describer turns the routes' Go types into the document's schemas.
type describer struct {
	options jsonschema.ForOptions
	schemas map[string]*jsonschema.Schema
	err     error
}

func (s *server) getOpenAPI(*request, none) (object, error) {
	d := describer{options: jsonschema.ForOptions{TypeSchemas: typeSchemas()}, schemas: map[string]*jsonschema.Schema{}}
	paths := map[string]object{}
	for _, rt := range s.routes() {
		method, path, _ := strings.Cut(rt.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = d.operation(rt)
	}
	event := object{"post": object{
		"summary":     "A version has entered or left the unhealthy state; signed in the way of Standard Webhooks",
		"requestBody": object{"content": d.content(reflect.TypeFor[registry.Event]())},
		"responses":   object{"2XX": object{"description": "Received. Anything else is retried."}},
	}}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "thinkyeval tool registry", "version": "1"},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"webhooks": object{"health": event},
		"components": object{
			"schemas":         d.schemas,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, d.err
}

func (d *describer) operation(rt route) object {
	success := object{"description": http.StatusText(rt.status)}
	if rt.status != noContent {
		success["content"] = d.content(rt.out)
	}
	failure := object{
		"description": "The request was refused, or failed.",
		"content":     d.content(reflect.TypeFor[Failure]()),
		"headers":     object{"Retry-After": object{"description": "In seconds, if known.", "schema": object{"type": "integer"}}},
	}
	o := object{
		"operationId": rt.id, "summary": rt.summary, "parameters": parameters(rt),
		"responses": object{strconv.Itoa(rt.status): success, "default": failure},
	}
	if rt.in != reflect.TypeFor[none]() {
		o["requestBody"] = object{"required": rt.in != reflect.TypeFor[registry.EvaluationRequest](), "content": d.content(rt.in)}
	}
	switch rt.access {
	case adminOnly:
		o["description"] = "Needs an admin's token."
	case public:
		o["security"] = []object{}
	}
	return o
}

func parameters(rt route) []object {
	found := []object{}
	add := func(name, in string) {
		sort := "string"
		if name == "version" || name == "limit" {
			sort = "integer"
		}
		found = append(found, object{"name": name, "in": in, "required": in == "path", "schema": object{"type": sort}})
	}
	for part := range strings.SplitSeq(rt.pattern, "/") {
		if strings.HasPrefix(part, "{") {
			add(strings.Trim(part, "{}"), "path")
		}
	}
	for _, name := range rt.query {
		add(name, "query")
	}
	return found
}

func (d *describer) content(t reflect.Type) object {
	name := t.Name()
	if strings.HasPrefix(name, "Page[") {
		name = t.Field(0).Type.Elem().Name() + "Page"
	} else if name == "" {
		name = "Document"
	}
	if d.schemas[name] == nil {
		d.schemas[name] = d.describe(t)
	}
	return object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}
}

func (d *describer) describe(t reflect.Type) *jsonschema.Schema {
	partial := t == reflect.TypeFor[Changes]()
	if partial {
		t = reflect.TypeFor[registry.Registration]()
	}
	s, err := jsonschema.ForType(t, &d.options)
	if d.err = errors.Join(d.err, err); err == nil && partial {
		s.Required, s.Description = nil, "Each field replaces the newest version's whole, and null clears it."
		for name, field := range s.Properties {
			s.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{field, {Type: "null"}}}
		}
	}
	return s
}

// typeSchemas says what the Go types alone do not.
func typeSchemas() map[reflect.Type]*jsonschema.Schema {
	schemas := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[workspace.JSON](): {},
		reflect.TypeFor[result.Result]():  {Type: "object", Description: "What thinkyeval gate --json prints."},
	}
	enum(schemas, registry.TrustLevels()...)
	enum(schemas, registry.Bearer, registry.HMAC, registry.APIKey)
	enum(schemas, registry.Pending, registry.Active, registry.Rejected, registry.Revoked)
	enum(schemas, registry.HealthUnknown, registry.Healthy, registry.Unhealthy)
	enum(schemas, registry.Running, registry.Done, registry.Errored)
	enum(schemas, workspace.Read, workspace.Propose)
	enum(schemas, slices.Sorted(maps.Keys(statuses()))...)
	return schemas
}

func enum[T ~string](schemas map[reflect.Type]*jsonschema.Schema, values ...T) {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	schemas[reflect.TypeFor[T]()] = s
}
