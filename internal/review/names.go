package review

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const maxNameLen = 64

func (r *reviewer) checkName(tool *workspace.Tool) {
	prefix := prefixOf(r.kind.Name)
	rest, ok := cutKind(strings.ToLower(tool.Name), r.kind.Name)
	var faults []string
	if tool.Name != strings.ToLower(tool.Name) {
		faults = append(faults, "is not in lower case")
	}
	switch {
	case !ok:
		faults = append(faults, "does not start with "+prefix)
	case strings.ContainsFunc(rest, func(r rune) bool { return !isNameRune(r) }):
		faults = append(faults, "has characters other than a-z, 0-9 and _")
	case !isVerbNoun(rest):
		faults = append(faults, "does not have a verb and a noun after "+prefix)
	}
	if len(tool.Name) > maxNameLen {
		faults = append(faults, fmt.Sprintf("is %d characters long, over the limit of %d", len(tool.Name), maxNameLen))
	}
	if len(faults) > 0 {
		r.refuse(BadName, about(tool), "the name "+list(faults, "and"),
			fmt.Sprintf("Name it %s<verb>_<noun>, in lower case and at most %d characters.", prefix, maxNameLen))
		return
	}
	r.reportObjections(about(tool), nameObjections(tool.Name)...)
}

// prefixOf is how the names of a kind's tools start: api-keys gives api_keys_, and WarmQuery warmquery_.
func prefixOf(kind string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(kind)) + "_"
}

// cutKind returns what follows the kind in name. A kind may keep its hyphens, which every provider accepts.
func cutKind(name, kind string) (rest string, ok bool) {
	prefix := prefixOf(kind)
	if len(name) < len(prefix) || strings.ContainsFunc(prefix, func(r rune) bool { return !isNameRune(r) }) {
		return "", false
	}
	head := name[:len(prefix)]
	if head == prefix || head == strings.ToLower(kind)+"_" && !strings.ContainsAny(head, ". ") {
		return name[len(prefix):], true
	}
	return "", false
}

func isNameRune(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_' }

// isVerbNoun reports whether s is two or more words joined by "_". A noun may have several.
func isVerbNoun(s string) bool {
	parts := strings.Split(s, "_")
	return len(parts) >= 2 && !slices.Contains(parts, "") && s[0] >= 'a' &&
		!strings.ContainsFunc(s, func(r rune) bool { return !isNameRune(r) })
}

func (r *reviewer) checkUnique(tool *workspace.Tool) {
	const fix = "Rename or remove this tool: a name is unique across every kind."
	if r.core[tool.Name] {
		r.refuse(DuplicateName, about(tool), "the name is that of one of the platform's core tools", fix)
	}
	if c := r.tools[tool.Name]; len(c.kinds) > 1 && c.keeper != r.kind.Name {
		reason := fmt.Sprintf("the name is contributed by %s as well as by %s", c.others(r.kind.Name), r.kind.Name)
		if c.keeper != "" {
			reason += "; " + c.keeper + " keeps it"
		}
		r.refuse(DuplicateName, about(tool), reason, fix)
	}
	if r.seen[tool.Name] {
		r.refuse(DuplicateName, about(tool), r.kind.Name+" declares the name more than once", fix)
	}
	r.seen[tool.Name] = true
}

func (r *reviewer) checkIntents() {
	fix := fmt.Sprintf("Rename or remove this intent; a name that starts with %s is this kind's own.", prefixOf(r.kind.Name))
	seen := map[string]bool{}
	for _, intent := range r.kind.Contribution.Intents {
		name, s := normalize(intent.Name), r.kindAt(intent.At)
		if slices.ContainsFunc(r.platform.Assistant.Intents, func(own workspace.Intent) bool { return normalize(own.Name) == name }) {
			r.refuse(DuplicateIntent, s, fmt.Sprintf("the intent %q is one of the platform's own", intent.Name), fix)
		}
		if c := r.intents[name]; len(c.kinds) > 1 && c.keeper != r.kind.Name {
			r.refuse(DuplicateIntent, s,
				fmt.Sprintf("the intent %q is contributed by %s as well as by %s", intent.Name, c.others(r.kind.Name), r.kind.Name), fix)
		}
		if seen[name] {
			r.refuse(DuplicateIntent, s, fmt.Sprintf("%s declares the intent %q more than once", r.kind.Name, intent.Name), "Keep one of them.")
		}
		seen[name] = true
		r.checkMentions(s, fmt.Sprintf("the intent %q", intent.Name), append([]string{intent.Description}, intent.Examples...)...)
	}
}

// checkMentions refuses texts that name another kind's tool.
func (r *reviewer) checkMentions(s subject, where string, texts ...string) {
	named := map[string]bool{}
	for _, text := range texts {
		for _, name := range r.toolsIn(text) {
			if !named[name] && r.isForeign(name) {
				named[name] = true
				r.refuse(ForeignTool, s, fmt.Sprintf("%s names %s, a tool of %s", where, name, r.owners[name]),
					fmt.Sprintf("Name the kind (%s) or the job, and leave out the tool's name.", r.owners[name]))
			}
		}
	}
}

// isForeign reports whether a protected name is another kind's.
// A name that starts with this kind, and that no kind declares, is taken to be this kind's own.
func (r *reviewer) isForeign(name string) bool {
	_, ownPrefix := cutKind(name, r.kind.Name)
	return !r.own[name] && (!ownPrefix || r.tools[name] != nil)
}

// toolsIn returns the protected names that stand whole in text, in any case.
func (x *index) toolsIn(text string) []string {
	if !strings.Contains(text, "_") {
		return nil
	}
	var names []string
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.Map(visibleLower, text), "__", " "), func(r rune) bool { return !isNameRune(r) && r != '-' }) {
		// A hyphen may be part of a kind's name or mere punctuation, so the longest match is tried first.
		for word != "" {
			word = strings.TrimLeft(word, "_-")
			name, length := x.toolAtStart(word)
			if name != "" {
				names = append(names, name)
			}
			word = word[length:]
		}
	}
	return names
}

// visibleLower puts r in lower case, or drops it if it is invisible or is Markdown's escape, which a model would read past.
func visibleLower(r rune) rune {
	if r == '\\' || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
		return -1
	}
	return unicode.ToLower(r)
}

// toolAtStart returns the longest protected name that word starts with, up to
// a hyphen or its end, and how many bytes of word the caller can skip.
func (x *index) toolAtStart(word string) (name string, length int) {
	for end := min(len(word), 2*maxNameLen); end > 0; end-- {
		if end < len(word) && word[end] != '-' {
			continue
		}
		if name := strings.TrimRight(word[:end], "_"); x.owners[name] != "" {
			return name, end
		}
	}
	first, _, _ := strings.Cut(word, "-")
	return "", len(first)
}
