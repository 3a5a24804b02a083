package schema

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	s := New([]byte(`{"type":"object","required":["id"],"properties":{
		"id":{"type":"string","pattern":"^(?!x)"},"n":{"type":"integer"}}}`))
	for value, want := range map[string]string{
		`{"id":"a","n":2.0}`: "<nil>",
		`{"n":1}`:            "missing property 'id'",
		`{"id":"a","n":1.5}`: "at '/n': got number, want integer",
		`{"id":`:             "not valid JSON: unexpected EOF",
	} {
		if got := fmt.Sprint(s.Check([]byte(value))); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}

func TestABrokenSchemaStillWantsJSON(t *testing.T) {
	s := New([]byte(`{"type":"dict"}`))
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), "/type") {
		t.Errorf("Err() = %v, want the place of the fault", err)
	}
	if s.Check([]byte(`{}`)) != nil || s.Check([]byte(`{`)) == nil {
		t.Error("want valid JSON let through, and nothing else")
	}
}

func TestAReferenceToAFileIsNotFollowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(path, []byte(`{"type":"object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if New(fmt.Appendf(nil, `{"$ref":%q}`, "file://"+filepath.ToSlash(path))).Err() == nil {
		t.Error("the schema compiled, so the file was read")
	}
}

func TestReferencesThatMultiplyAreRefused(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	s := New([]byte(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `,"d60":{}}}`))
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), "100000 subschemas") || s.Check([]byte(`{}`)) != nil {
		t.Errorf("Err() = %v, want the limit named", err)
	}
	if err := New([]byte(`{"properties":{"left":{"$ref":"#"},"right":{"$ref":"#"}}}`)).Err(); err != nil {
		t.Errorf("a tree: %v", err)
	}
}
