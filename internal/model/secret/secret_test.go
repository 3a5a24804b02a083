package secret

import "testing"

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
