package review

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An index holds what the review of one kind needs to know about the platform and the other kinds.
type index struct {
	platform *workspace.Platform
	host     host
	core     map[string]bool
	tools    map[string]*claims  // by name
	intents  map[string]*claims  // by normalized name
	owners   map[string]string   // the kind of each tool that others may not name, by name in lower case
	secrets  map[string][]string // the secret fields that the platform declares, by normalized kind
	schemas  sync.Map            // caches a *schemaReport by the schema's text, since many tools have the same schema
}

// claims are the kinds that declare one name.
type claims struct {
	kinds    []string
	keeper   string // the kind with the highest priority, or empty if there is a tie
	priority int
}

func newIndex(ws *workspace.Workspace, h host) *index {
	x := &index{
		platform: &ws.Platform, host: h, core: map[string]bool{workspace.SearchTool: ws.Platform.Rules().RegistrationReview},
		tools: map[string]*claims{}, intents: map[string]*claims{}, owners: map[string]string{}, secrets: map[string][]string{},
	}
	for _, tool := range ws.Platform.Assistant.CoreTools {
		x.core[tool.Name] = true
	}
	for kind, fields := range ws.Platform.SecretFields {
		x.secrets[normalize(kind)] = append(x.secrets[normalize(kind)], fields...)
	}
	// Names on the review list are protected even if their kind is absent or broken,
	// so that the review of one kind does not depend on which others are in the workspace.
	for name := range ws.Platform.ReviewList {
		if kind, rest, _ := strings.Cut(name, "_"); isVerbNoun(rest) {
			x.owners[name] = kind
		}
	}
	for _, kind := range ws.Kinds {
		for _, tool := range kind.Contribution.Tools {
			claim(x.tools, tool.Name, kind.Name, priorityOf(tool.Name, kind))
		}
		for _, intent := range kind.Contribution.Intents {
			claim(x.intents, normalize(intent.Name), kind.Name, priorityOf(intent.Name, kind))
		}
	}
	x.protectNames(ws)
	return x
}

// protectNames records the tool names that other kinds may not mention: those that start with their own kind.
// Any other name could be a plain word such as "query", and would get every kind that uses the word refused.
func (x *index) protectNames(ws *workspace.Workspace) {
	for _, kind := range ws.Kinds {
		for _, tool := range kind.Contribution.Tools {
			rest, _ := cutKind(strings.ToLower(tool.Name), kind.Name)
			if c := x.tools[tool.Name]; strings.Contains(rest, "_") && (c.keeper == kind.Name || len(c.kinds) == 1) {
				x.owners[strings.ToLower(tool.Name)] = kind.Name
			}
		}
	}
	for name := range x.core {
		delete(x.owners, strings.ToLower(name))
	}
}

func claim(all map[string]*claims, name, kind string, priority int) {
	c := all[name]
	if c == nil {
		c = &claims{}
		all[name] = c
	}
	if len(c.kinds) > 0 && c.kinds[len(c.kinds)-1] == kind {
		return
	}
	c.kinds = append(c.kinds, kind)
	if priority > c.priority {
		c.keeper, c.priority = kind, priority
	} else if priority == c.priority {
		c.keeper = ""
	}
}

// others names the kind that keeps the name or, in a tie, the other kinds that declare it.
func (c *claims) others(kind string) string {
	if c.keeper != "" {
		return c.keeper
	}
	others := slices.DeleteFunc(slices.Clone(c.kinds[:min(len(c.kinds), 4)]), func(other string) bool { return other == kind })
	if len(c.kinds) > 4 {
		others = append(others, "others")
	}
	return list(others, "and")
}

// priorityOf ranks a kind's claim to a name. It is 0 unless the name starts with the kind. Then a kind in the workspace
// beats a registered tool, a name that follows the naming rule beats one that does not, and a longer kind beats a shorter.
func priorityOf(name string, kind *workspace.Kind) int {
	rest, ok := cutKind(name, kind.Name)
	if !ok {
		return 0
	}
	priority := len(kind.Name)
	if isVerbNoun(rest) {
		priority += 1 << 16
	}
	if !kind.External {
		priority += 1 << 17
	}
	return priority
}

// normalize makes names equal that differ only in case and punctuation.
func normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
