package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// OwnName is the tool's name as its kind declares it, which Name differs from if NameTools changed it.
func (t *Tool) OwnName() string { return cmp.Or(t.RenamedFrom, t.Name) }

// NameTools gives each tool the name under which an MCP client offers it to a model. A character
// that providers refuse becomes "_", and a name that several kinds have becomes KIND__NAME in each.
// It changes nothing on a platform whose review keeps names valid and apart.
//
// Load calls it before it reads the asks, in which a kind may go on using its tools' own names.
func (w *Workspace) NameTools() {
	if w.Platform.Rules().RegistrationReview {
		return
	}
	owners := map[string][]*Kind{}
	for _, k := range w.Kinds {
		for _, t := range k.Contribution.Tools {
			if name := sendable(t.OwnName()); !slices.Contains(owners[name], k) {
				owners[name] = append(owners[name], k)
			}
		}
	}
	for _, k := range w.Kinds {
		renamed := false
		for i := range k.Contribution.Tools {
			t := &k.Contribution.Tools[i]
			name := sendable(t.OwnName())
			if len(owners[name]) > 1 {
				name = k.Prefixed(name)
			}
			if name != t.Name {
				t.Name, t.RenamedFrom, renamed = name, t.OwnName(), true
			}
		}
		if renamed {
			k.stamp()
		}
	}
}

// Prefixed returns the name that a tool of the kind is given while another kind has a tool of the same name.
func (k *Kind) Prefixed(tool string) string { return sendable(k.Name) + "__" + sendable(tool) }

func sendable(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, name)
}

// Declared returns a copy of the kind's contribution with its tools under their own names.
func (k *Kind) Declared() Contribution {
	c := k.Contribution
	c.Tools = slices.Clone(c.Tools)
	for i := range c.Tools {
		c.Tools[i].Name, c.Tools[i].RenamedFrom = c.Tools[i].OwnName(), ""
	}
	return c
}

// A Renaming maps the own names of a kind's tools to those that the model is given, where the two differ.
type Renaming map[string]string

// Renaming returns the names that NameTools changed in the kind.
func (k *Kind) Renaming() Renaming {
	r := Renaming{}
	for _, t := range k.Contribution.Tools {
		if t.OwnName() != t.Name {
			r[t.OwnName()] = t.Name
		}
	}
	return r
}

// Aliases is Renaming, and on the plain platform also takes the prefix off a name that no longer needs it.
func (k *Kind) Aliases(plain bool) Renaming {
	r := k.Renaming()
	if !plain {
		return r
	}
	inUse := map[string]bool{}
	for _, t := range k.Contribution.Tools {
		inUse[t.Name] = true
	}
	for _, t := range k.Contribution.Tools {
		if prefixed := k.Prefixed(t.OwnName()); !inUse[prefixed] {
			r[prefixed] = t.Name
		}
	}
	return r
}

// Apply renames the tools that an ask expects, forbids, allows or has called before.
func (r Renaming) Apply(a *Ask) {
	for _, pick := range a.MustPick {
		r.applyToNames(pick.Tools)
	}
	r.applyToNames(a.MustNotPick)
	r.applyToNames(a.Allow)
	for _, exchange := range a.History {
		for i, call := range exchange.Calls {
			exchange.Calls[i].Tool = cmp.Or(r[call.Tool], call.Tool)
		}
	}
}

// Renamed returns a copy of an ask under the new names, with its results.
func (r Renaming) Renamed(ask *Ask) *Ask {
	a := new(*ask)
	a.MustPick, a.MustNotPick, a.Allow, a.History = slices.Clone(a.MustPick), slices.Clone(a.MustNotPick), slices.Clone(a.Allow), slices.Clone(a.History)
	for i := range a.MustPick {
		a.MustPick[i].Tools = slices.Clone(a.MustPick[i].Tools)
	}
	for i := range a.History {
		a.History[i].Calls = slices.Clone(a.History[i].Calls)
	}
	r.Apply(a)
	a.Results = r.RenamedResults(a.Results)
	return a
}

// RenamedResults returns a copy of some results under the new names.
func (r Renaming) RenamedResults(results Results) Results {
	results = maps.Clone(results)
	r.applyToResults(results)
	return results
}

func (r Renaming) applyToNames(names Names) {
	for i, name := range names {
		names[i] = cmp.Or(r[name], name)
	}
}

func (r Renaming) applyToResults(results Results) {
	for own, offered := range r {
		if cases, given := results[own]; given {
			results[offered] = append(results[offered], cases...)
			delete(results, own)
		}
	}
}
