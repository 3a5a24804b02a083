package secret

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestHide(t *testing.T) {
	var s Set
	for _, value := range []string{"sk-proj-Ab3dEf6hIj9kLm2nOp5q", "Bearer to/ken+1=", "test-key", "none"} {
		s.Add(value)
	}
	for text, want := range map[string]string{
		"key sk-proj-Ab3dEf6hIj9kLm2nOp5q.":       "key [redacted].",
		"key sk-proj-****************Op5q.":       "key [redacted].",
		"key sk-...5q, ****Op5q or sk-proj-Ab…":   "key [redacted], [redacted] or [redacted]",
		"sk-proj-Ab3dEf6h was cut, j9kLm2nOp5q":   "[redacted] was cut, j9kLm2nOp5q",
		"it ends in Ef6hIj9kLm2nOp5q":             "it ends in [redacted]",
		`?t=to%2Fken%2B1%3D "to/ken+1="`:          `?t=[redacted] "[redacted]"`,
		"none of the test... is ***a key***, sk-": "none of the test... is ***a key***, sk-",
	} {
		if got := s.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHideInJSON(t *testing.T) {
	for _, c := range []struct{ secret, body, want string }{
		{"a/b", `{"key":"Bearer a\/b","n":1.50}`, `{"key":"Bearer [redacted]","n":1.50}`},
		{"hush", `{"\u0068ush":true}`, `{"[redacted]":true}`},
		{"1234", `[1234,5]`, `["[redacted]",5]`},
		{"hush", `{"a":1,"a":"\u0068ush"}`, `{"a":1,"a":"[redacted]"}`},
		{"hush", `{"a": "\u00e9\n"}`, `{"a": "\u00e9\n"}`},
		{"acme-crm-production-17", `"acme-crm-production"`, `"acme-crm-production"`},
		{"", `"a\n"`, `"a\n"`},
		{"hush", `bad key hush`, `bad key [redacted]`},
		{"hush", `{"key": "other"}`, `{"key": "other"}`},
	} {
		if got := Exactly(c.secret).HideInJSON([]byte(c.body)); string(got) != c.want {
			t.Errorf("%s became %s, want %s", c.body, got, c.want)
		}
	}
}

func FuzzHideInJSON(f *testing.F) {
	f.Add(`{"a":["x\u0068ush",1e3,null]}`)
	f.Add(`{"a":"\u0068ush","a":"\ud800"} hush`)
	f.Fuzz(func(t *testing.T, body string) {
		got := Exactly("hush").HideInJSON([]byte(body))
		if strings.Contains(string(got), "hush") || (json.Valid([]byte(body)) && !json.Valid(got)) {
			t.Errorf("%q became %q", body, got)
		}
	})
}
