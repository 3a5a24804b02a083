package schema

import (
	"strings"
	"testing"
)

func TestSlips(t *testing.T) {
	for source, want := range map[string]string{
		`{"properties": {"id": {"maximun": 5}}}`:    "properties.id.maximun: Write maximum.",
		`{"reqiured": ["id"]}`:                      "reqiured: Write required.",
		`{"additional_properties": false}`:          "additional_properties: Write additionalProperties.",
		`{"aditionalPropertes": false}`:             "aditionalPropertes: Write additionalProperties.",
		`{"anyOf": [{"items": {"max_length": 2}}]}`: "anyOf.0.items.max_length: Write maxLength.",
		`{"$defs": {"a": {"max": 2}}}`:              "$defs.a.max: Write maximum.",
		`{"$ref": "#/components/A", "components": {"A": {"maximun": 3, "items": {"$ref": "#/components/A"}}}}`: "components.A.maximun: Write maximum.",
		`{"Type": "string"}`: "Type: Write type.",
		`{"ref": "#"}`:       "ref: Write $ref.",
		`{"type": "object", "id": {"type": "integer"}}`:               "id: Move it under properties.",
		`{"properties": {"additionalProperties": false}}`:             "properties.additionalProperties: Move it out",
		`{"properties": {"maximun": {}, "max": {"type": "integer"}}}`: "",
		`{"x-max": 1, "x-ui": {"type": "string", "max_length": 2}}`:   "",
		`{"default": {"type": "string"}, "const": {"reqiured": 1}}`:   "",
		`{"$ref": "#/shared", "shared": {"type": "string"}}`:          "",
		`{"enumNames": [], "propertyOrdering": [], "optional": true, "nullable": true, "note": "", "title": "", "id": "a", "$id": "a", "cost": 1}`: "",
	} {
		var got string
		for _, slip := range Slips([]byte(source)) {
			got += strings.Join(slip.Path, ".") + ": " + slip.Fix
		}
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
