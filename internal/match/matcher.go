package match

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// operators are the keys that make an object a matcher. Any other key is data, even one such as $top.
var operators = []string{"$one_of", "$like", "$contains", "$pattern", "$min", "$max", "$unordered", "$absent", "$optional", "$literal"}

func isMatcher(want map[string]any) bool {
	return slices.ContainsFunc(operators, func(name string) bool { _, ok := want[name]; return ok })
}

// isFlag reports whether a matcher's $optional only says if the value may be missing.
// That is so beside other operators. Alone, {$optional: X} fits a missing value or X.
func isFlag(matcher map[string]any) bool {
	_, isBool := matcher["$optional"].(bool)
	return isBool && len(matcher) > 1
}

// compileMatcher joins the operators of one matcher: all must hold.
func compileMatcher(want map[string]any) (rule, error) {
	var rules []rule
	optional := false
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if name == "$optional" {
			if _, nested := want[name].(map[string]any); len(want) > 1 && !nested && !isFlag(want) {
				return rule{}, fmt.Errorf("$optional: beside other matchers it takes true or false, not %s", show(want[name]))
			}
			if optional = !isFlag(want) || want[name] == true; isFlag(want) {
				continue
			}
		}
		r, err := compileOperator(name, want[name])
		if err != nil {
			return rule{}, fmt.Errorf("%s: %w", name, err)
		}
		rules = append(rules, r)
	}
	return rule{func() string { return joinWants(rules, " and ") }, func(path string, value any) *Difference {
		if optional && value == (absent{}) {
			return nil
		}
		for _, r := range rules {
			if d := r.check(path, value); d != nil {
				return d
			}
		}
		return nil
	}}, nil
}

func compileOperator(name string, operand any) (rule, error) {
	switch name {
	case "$one_of":
		return oneOf(operand)
	case "$like":
		return like(operand)
	case "$contains":
		return contains(operand)
	case "$pattern":
		return pattern(operand)
	case "$min":
		return bound(operand, "at least ", -1)
	case "$max":
		return bound(operand, "at most ", +1)
	case "$unordered":
		return unordered(operand)
	case "$absent":
		return isAbsent(operand)
	case "$optional":
		return compile(operand)
	case "$literal":
		return literal(operand)
	}
	return rule{}, fmt.Errorf("not a matcher, so it cannot stand beside one; the matchers are %s", strings.Join(operators, ", "))
}

// literal fits only the value itself, in which nothing is read as a matcher.
func literal(want any) (rule, error) {
	return test(func() string { return show(want) }, func(value any) bool { return equal(want, value) }), nil
}

// asList lets one value stand for a list of it.
func asList(operand any) []any {
	if list, ok := operand.([]any); ok {
		return list
	}
	return []any{operand}
}

func oneOf(operand any) (rule, error) {
	choices, _ := operand.([]any)
	if len(choices) == 0 {
		return rule{}, errors.New("takes a list of one or more values")
	}
	rules, err := compileEach(choices)
	return test(func() string { return joinWants(rules, " or ") }, func(value any) bool {
		return slices.ContainsFunc(rules, func(r rule) bool { return r.fits(value) })
	}), err
}

func like(operand any) (rule, error) {
	var gists, shown []string
	for _, choice := range asList(operand) {
		text, ok := choice.(string)
		if !ok {
			return rule{}, fmt.Errorf("takes a text or a list of texts; put %s in quotes if it is one", show(choice))
		}
		gists, shown = append(gists, Gist(text)), append(shown, show(text))
	}
	if len(gists) == 0 {
		return rule{}, errors.New("lists no text")
	}
	return test(func() string { return "text like " + strings.Join(shown, " or ") }, func(value any) bool {
		text, ok := value.(string)
		return ok && slices.Contains(gists, Gist(text))
	}), nil
}

// contains fits a text that says each part, or a list that has an item of its own for each.
func contains(operand any) (rule, error) {
	parts := asList(operand)
	blank := func(part any) bool { text, ok := part.(string); return ok && IsBlank(text) }
	if len(parts) == 0 || slices.ContainsFunc(parts, blank) {
		return rule{}, errors.New("takes one or more values that are not empty")
	}
	rules, err := compileEach(parts)
	return test(func() string { return "something that contains " + joinWants(rules, " and ") }, func(value any) bool {
		switch value := value.(type) {
		case []any:
			return eachHasAnItem(rules, value)
		case string:
			text := NewText(value)
			return !slices.ContainsFunc(parts, func(part any) bool { return !text.Says(asPhrase(part)) })
		}
		return false
	}), err
}

// asPhrase returns a text as it is, and any other value as JSON.
func asPhrase(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return show(value)
}

func unordered(operand any) (rule, error) {
	items, ok := operand.([]any)
	if !ok {
		return rule{}, errors.New("takes a list")
	}
	rules, err := compileEach(items)
	return test(func() string { return "[" + joinWants(rules, ", ") + "] in any order" }, func(value any) bool {
		list, ok := value.([]any)
		return ok && len(list) == len(rules) && eachHasAnItem(rules, list)
	}), err
}

func eachHasAnItem(rules []rule, items []any) bool {
	return !slices.Contains(Pair(len(rules), len(items), func(r, item int) bool { return rules[r].fits(items[item]) }), Unpaired)
}

func pattern(operand any) (rule, error) {
	source, ok := operand.(string)
	if !ok || source == "" {
		return rule{}, errors.New("takes a regular expression as text")
	}
	re, err := regexp.Compile(source)
	return test(func() string { return "text that matches " + source }, func(value any) bool {
		text, ok := value.(string)
		return ok && re.MatchString(text)
	}), err
}

// bound fits a number unless comparing it with the limit gives outside.
func bound(operand any, relation string, outside int) (rule, error) {
	limit := number(operand)
	if limit == nil {
		return rule{}, fmt.Errorf("%s is not a number", show(operand))
	}
	return test(func() string { return relation + show(operand) }, func(value any) bool {
		got := number(value)
		return got != nil && got.Cmp(limit) != outside
	}), nil
}

func isAbsent(operand any) (rule, error) {
	want, ok := operand.(bool)
	if !ok {
		return rule{}, errors.New("takes true or false")
	}
	words := "any value"
	if want {
		words = "it to be left out"
	}
	return test(func() string { return words }, func(value any) bool { return (value == absent{}) == want }), nil
}
