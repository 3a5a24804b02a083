package match

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

func isMatcher(want map[string]any) bool {
	for key := range want {
		if strings.HasPrefix(key, "$") {
			return true
		}
	}
	return false
}

// compileMatcher joins the operators of one matcher: all must hold.
//
// Alone, {$optional: X} fits a missing value or X. Beside other operators,
// $optional: true lets the value be missing.
func compileMatcher(want map[string]any) (check, error) {
	var checks []check
	optional := false
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if name == "$optional" {
			flag, isFlag := want[name].(bool)
			isFlag = isFlag && len(want) > 1
			if optional = !isFlag || flag; isFlag {
				continue
			}
		}
		c, err := compileOperator(name, want[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		checks = append(checks, c)
	}
	return func(path string, value any) error {
		if optional && value == (absent{}) {
			return nil
		}
		for _, c := range checks {
			if err := c(path, value); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func compileOperator(name string, operand any) (check, error) {
	switch name {
	case "$one_of":
		return oneOf(operand)
	case "$pattern":
		return pattern(operand)
	case "$min":
		return compareNumber(operand, "at least ", func(order int) bool { return order >= 0 })
	case "$max":
		return compareNumber(operand, "at most ", func(order int) bool { return order <= 0 })
	case "$absent":
		return isAbsent(operand)
	case "$optional":
		return compile(operand)
	}
	return nil, errors.New("not a matcher; those are $one_of, $pattern, $min, $max, $absent and $optional, and plain keys cannot stand beside them")
}

func oneOf(operand any) (check, error) {
	choices, _ := operand.([]any)
	if len(choices) == 0 {
		return nil, errors.New("takes a list of one or more values")
	}
	checks, err := compileEach(choices)
	return func(path string, value any) error {
		if slices.ContainsFunc(checks, func(c check) bool { return c(path, value) == nil }) {
			return nil
		}
		return mismatch(path, value, "one of "+show(choices))
	}, err
}

func pattern(operand any) (check, error) {
	source, ok := operand.(string)
	if !ok {
		return nil, errors.New("takes a regular expression as text")
	}
	re, err := regexp.Compile(source)
	return func(path string, value any) error {
		if text, ok := value.(string); !ok || !re.MatchString(text) {
			return mismatch(path, value, "text that matches "+source)
		}
		return nil
	}, err
}

func isAbsent(operand any) (check, error) {
	want, ok := operand.(bool)
	if !ok {
		return nil, errors.New("takes true or false")
	}
	return func(path string, value any) error {
		switch missing := value == (absent{}); {
		case missing == want:
			return nil
		case want:
			return mismatch(path, value, "it left out")
		}
		return mismatch(path, value, "a value")
	}, nil
}
