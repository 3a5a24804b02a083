package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// CheckContext returns the reason why a turn must drop the context that a panel of the kind shows, or nil.
// A field is secret if it is in secrets or among the kind's own secret fields. The error names
// an identifier, and never quotes a value.
func CheckContext(kind *workspace.Kind, secrets []string, c workspace.Context) error {
	if len(c) > workspace.MaxIdentifiers {
		return fmt.Errorf("it has %d identifiers, over the limit of %d", len(c), workspace.MaxIdentifiers)
	}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if isSecret(kind, secrets, name) {
			return fmt.Errorf("%q is a secret field", name)
		}
		if !slices.Contains(kind.Contribution.Shares, name) {
			return fmt.Errorf("%q is not named in shares", name)
		}
		if err := checkIdentifier(c[name]); err != nil {
			return fmt.Errorf("%q %w", name, err)
		}
	}
	return nil
}

func checkIdentifier(value workspace.JSON) error {
	value = bytes.TrimSpace(value)
	text := string(value)
	switch {
	case !json.Valid(value) || text == "null":
		return errors.New("has no value")
	case value[0] == '{' || value[0] == '[':
		return errors.New("holds a record or a list, not an identifier")
	case value[0] == '"':
		_ = json.Unmarshal(value, &text) // it is valid, and a string
	}
	if strings.ContainsAny(text, "\n\r\v\f\u0085\u2028\u2029") {
		return errors.New("is more than one line")
	}
	if n := utf8.RuneCountInString(text); n > workspace.MaxIdentifierLen {
		return fmt.Errorf("is %d characters long, over the limit of %d", n, workspace.MaxIdentifierLen)
	}
	return nil
}

// isSecret takes a secret field in every way that it may be meant: as one name, as several with spaces between them, and with * for anything.
func isSecret(kind *workspace.Kind, secrets []string, name string) bool {
	name = normalize(name)
	matches := func(pattern string) bool {
		parts := strings.Split(pattern, "*")
		for i := range parts {
			parts[i] = normalize(parts[i])
		}
		ok, _ := path.Match(strings.Join(parts, "*"), name) // only letters, digits and * are left, so it is well formed
		return ok
	}
	same := func(secret string) bool {
		return matches(secret) || slices.ContainsFunc(strings.Fields(secret), matches)
	}
	return slices.ContainsFunc(secrets, same) || slices.ContainsFunc(kind.Contribution.SecretFields, same)
}
