package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

type patterns struct{ hump, foreign, word *regexp.Regexp }

var pattern = sync.OnceValue(func() patterns {
	return patterns{
		hump:    regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`),
		foreign: regexp.MustCompile(`[^a-z0-9]+`),
		word:    regexp.MustCompile(`\w+([./-]\w+)*`),
	}
})

// WasPrefixed reports whether a kind's earlier tools were imported with --prefix.
func WasPrefixed(kind string, tools []*mcpclient.Tool, earlier []workspace.Tool) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(earlier, func(t workspace.Tool) bool { return t.Name == name })
	}
	listed := func(name string) bool {
		return slices.ContainsFunc(tools, func(t *mcpclient.Tool) bool { return t.Name == name })
	}
	return slices.ContainsFunc(tools, func(t *mcpclient.Tool) bool {
		return !has(t.Name) && has(Prefixed(kind, t.Name)) && !listed(Prefixed(kind, t.Name))
	})
}

// SettleNames renames the tools if asked to, and checks that each name is one tool's. It returns the new names by the listed ones.
func SettleNames(rules workspace.Rules, kind string, tools []*mcpclient.Tool, prefix bool) (map[string]string, error) {
	renamed, listedAs := map[string]string{}, map[string]string{}
	for _, t := range tools {
		listed := t.Name
		if prefix {
			t.Name = Prefixed(kind, listed)
		}
		switch other, taken := listedAs[t.Name]; {
		case other == listed:
			return nil, fmt.Errorf("%.100q is listed more than once", listed)
		case taken:
			return nil, fmt.Errorf("--prefix would give both %.100q and %.100q the name %s; leave one out with --only", other, listed, t.Name)
		case t.Name == workspace.SearchTool && rules.Search:
			return nil, fmt.Errorf("%s is the name of the assistant's own search; rename it with --prefix, or leave it out with --only", t.Name)
		}
		renamed[listed], listedAs[t.Name] = t.Name, listed
	}
	for _, t := range tools {
		t.Description = MentionAs(t.Description, renamed)
	}
	return renamed, nil
}

// Prefixed spells a name by the platform's rule: getSum and get-sum of the kind calc both give calc_get_sum.
func Prefixed(kind, name string) string {
	snake := func(s string) string {
		return strings.Trim(pattern().foreign.ReplaceAllString(strings.ToLower(s), "_"), "_")
	}
	prefix := snake(kind) + "_"
	return prefix + strings.TrimPrefix(snake(pattern().hump.ReplaceAllString(name, "${1}${3}_${2}${4}")), prefix)
}

// MentionAs makes a text name tools as they are called now. A name that is also a plain word, such as echo, is left alone.
func MentionAs(text string, renamed map[string]string) string {
	return pattern().word.ReplaceAllStringFunc(text, func(word string) string {
		if name, ok := renamed[word]; ok && (strings.ContainsAny(word, "_./-") || pattern().hump.MatchString(word)) {
			return name
		}
		return word
	})
}
