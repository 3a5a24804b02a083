package schema

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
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

func TestEveryDraftIsEnforced(t *testing.T) {
	const draft4, draft7 = `"$schema":"http://json-schema.org/draft-04/schema#",`, `"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range []struct{ schema, fits, not string }{
		{`"minimum":0,"exclusiveMinimum":true`, `1`, `0`},
		{`"maximum":5,"exclusiveMaximum":false`, `5`, `6`},
		{`"items":[{"type":"string"}],"additionalItems":false`, `["a"]`, `["a",1]`},
		{`"items":[{"type":"string"},{"$ref":"#/items/0"}]`, `["a","b"]`, `["a",1]`},
		{`"items":[{"minimum":0,"exclusiveMinimum":true},{"const":2}]`, `[1,2]`, `[1,3]`},
		{draft7 + `"prefixItems":[{"type":"string"}]`, `["a"]`, `[1]`},
		{draft7 + `"dependencies":{"a":["b"]}`, `{"a":1,"b":1}`, `{"a":1}`},
		{draft7 + `"format":"date"`, `"2027-01-04"`, `"today"`},
		{`"format":"date","type":"string"`, `"today"`, `1`},
		{draft7 + `"properties":{"a":{"$id":"#/properties/a","type":"string"}}`, `{"a":""}`, `{"a":1}`},
		{draft4 + `"id":"http://a.example/s#","definitions":{"n":{"id":"#n","type":"integer"}},"items":{"$ref":"http://a.example/s#n"}`, `[1]`, `[""]`},
		{`"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,"type":"array","items":{"$recursiveRef":"#"}`, `[[]]`, `[1]`},
		{`"type":"string","enum":["a"],"nullable":true`, `null`, `"b"`},
		{`"$ref":"#/$defs/n","nullable":true,"$defs":{"n":{"type":"integer"}}`, `null`, `"b"`},
		{`"type":"string","nullable":false`, `""`, `null`},
		{`"const":{"nullable":true,"type":"x"}`, `{"nullable":true,"type":"x"}`, `null`},
		{`"properties":{"nullable":true,"items":{"type":"string"},"id":{"type":"string"}},"type":"object"`, `{"items":""}`, `null`},
		{`"pattern":"^(?!.*\\.\\.)[a-z/]+$"`, `"a/b"`, `"../../X"`},
		{`"pattern":"^[a-z]+$"`, `"a"`, `"a\n"`},
		{`"pattern":"^[a-z]+\\-$"`, `"a-"`, `"a-\n"`},
		{`"pattern":"^\\p{L}\\-\\d$"`, `"é-1"`, `"é-٣"`},
		{`"pattern":"(?i)^(a)\\1$"`, `"Aa"`, `"ab"`},
		{`"pattern":"^[\\w-.]+$"`, `"a-b.c"`, `"a b"`},
		{`"pattern":"^[[:alpha:]]+$"`, `"ab"`, `"a1"`},
		{`"pattern":"^(a|b)*$"`, `"` + strings.Repeat("ab", 50_000) + `"`, `"c"`},
	} {
		s := New([]byte("{" + c.schema + "}"))
		if err := s.Check([]byte(c.fits)); err != nil {
			t.Errorf("%s on %.20s: %v", c.schema, c.fits, err)
		}
		if err := s.Check([]byte(c.not)); err == nil || errors.Is(err, ErrUnchecked) {
			t.Errorf("%s on %s: got %v, want a misfit", c.schema, c.not, err)
		}
	}
}

func TestABrokenSchemaPassesNothing(t *testing.T) {
	for source, want := range map[string]string{
		`{"type":"dict"}`:                              "[type] at '/type': value must be one of",
		`{"properties":{"a":{"maximum":"1000"}}}`:      "[properties a maximum] at '/properties/a/maximum': got string, want number",
		`{"properties":{"a":{"required":true}}}`:       "stands beside properties",
		`{"exclusiveMinimum":true}`:                    "[exclusiveMinimum]",
		`{"pattern":"(a"}`:                             "[pattern]",
		`{"$ref":"#/$defs/gone"}`:                      `"#/$defs/gone" not found`,
		`{"$ref":"other.json"}`:                        `it refers to "other.json"`,
		`{"$schema":"https://a.example/dialect.json"}`: `it refers to "https://a.example/dialect.json"`,
		`{"maximum":1e99999999}`:                       "past the limit",
	} {
		s := New([]byte(source))
		var fault *CompileError
		if !errors.As(s.Err(), &fault) || !strings.Contains(fmt.Sprint(fault.Path, " ", fault), want) {
			t.Errorf("%s: got %v, want %s", source, s.Err(), want)
		}
		if err := s.Check([]byte(`{}`)); !errors.Is(err, ErrUnchecked) {
			t.Errorf("%s: Check gave %v", source, err)
		}
	}
}

func TestACheckGivesUpAtItsLimits(t *testing.T) {
	t.Parallel()
	const doubling = `{"anyOf":[{"type":"array","items":{"$ref":"#/$defs/d"}},{"type":"array","items":{"$ref":"#/$defs/d"},"minItems":1}]}`
	nested := func(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }
	for _, c := range []struct{ schema, value, want, fits string }{
		{`{"$ref":"#/$defs/d","$defs":{"d":` + doubling + `}}`, nested(60), "steps", `[[]]`},
		{`{"not":{"$ref":"#/$defs/d"},"$defs":{"d":` + doubling + `}}`, nested(60), "steps", `1`},
		{`{"$id":"http://a.example/r","$ref":"in","$defs":{"d":` + doubling + `,"far":{"$dynamicAnchor":"x","$ref":"#/$defs/d"},
			"in":{"$id":"in","$dynamicRef":"#x","$defs":{"near":{"$dynamicAnchor":"x"}}}}}`, nested(60), "steps", `[[]]`},
		{`{"not":{"pattern":"^(a+)+\\1$"}}`, `"` + strings.Repeat("a", 60) + `!"`, "takes too long", `"b"`},
		{`{"items":{"$ref":"#"}}`, nested(200), "128 levels", nested(100)},
		{`{"minimum":0}`, `1e99999999`, "exponent", `1e308`},
	} {
		s := New([]byte(c.schema))
		if err := s.Check([]byte(c.value)); !errors.Is(err, ErrUnchecked) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.schema, err, c.want)
		}
		if err := s.Check([]byte(c.fits)); err != nil {
			t.Errorf("%s, in the next check: %v", c.schema, err)
		}
	}
}

func TestALongValueIsNotPastTheLimit(t *testing.T) {
	s := New([]byte(`{"items":{"properties":{"n":{"anyOf":[{"type":"null"},{"type":"integer"}]}}}}`))
	value := []byte("[" + strings.Repeat(`{"n":1},`, 25_000) + "{}]")
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if err := s.Check(value); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"items":[{"$ref":"#/items/1"},{"nullable":true,"enum":[{}],"not":{}}],"minimum":1,"exclusiveMinimum":true}`, `[null,1e5]`)
	f.Add(`{"$id":"#a","pattern":"^(?=a)\\-","anyOf":[{"$ref":"#a"}]}`, `"a"`)
	f.Fuzz(func(t *testing.T, source, value string) {
		s := New([]byte(source))
		if s.Check([]byte(value)) == nil && s.Err() != nil {
			t.Errorf("a value fits a schema that does not compile: %v", s.Err())
		}
		s.Example(nil)
	})
}

func BenchmarkCheck(b *testing.B) {
	s := New([]byte(`{"type":"object","required":["id"],"properties":{"id":{"type":"string","pattern":"^P-"},"n":{"type":"integer"}}}`))
	for b.Loop() {
		if err := s.Check([]byte(`{"id":"P-7","n":2}`)); err != nil {
			b.Fatal(err)
		}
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
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), "100000 subschemas") {
		t.Errorf("Err() = %v, want the limit named", err)
	}
	if err := New([]byte(`{"properties":{"left":{"$ref":"#"},"right":{"$ref":"#"}}}`)).Err(); err != nil {
		t.Errorf("a tree: %v", err)
	}
}

func TestFormatsThatTheValidatorLacksAreEnforced(t *testing.T) {
	for format, texts := range map[string][2]string{
		"idn-email": {`"zoë@bücher.example"`, `"not one"`}, "idn-hostname": {`"bücher.example"`, `"not one"`},
		"email": {`"a.b+c@example.com"`, `"@example.com"`}, "uri": {`"urn:a:b"`, `"https://example.com/<order id>"`},
	} {
		s := WithFormats([]byte(`{"format":"` + format + `"}`))
		if s.Check([]byte(texts[0])) != nil || s.Check([]byte(texts[1])) == nil {
			t.Errorf("%s is not enforced as it should be", format)
		}
	}
}
