package schema

import (
	"errors"
	"regexp"
	"regexp/syntax"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compilePattern reads a schema's pattern. One that uses what JavaScript has
// and Go lacks, such as a lookahead, goes unchecked, so that the rest of its
// schema is still enforced.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	re, err := regexp.Compile(pattern)
	var bad *syntax.Error
	if errors.As(err, &bad) {
		switch bad.Code {
		case syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidRepeatSize:
			return unchecked(pattern), nil
		}
	}
	return re, err
}

type unchecked string

func (u unchecked) MatchString(string) bool { return true }
func (u unchecked) String() string          { return string(u) }
