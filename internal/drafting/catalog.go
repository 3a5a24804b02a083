package drafting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A tool is one that the writer may be shown, in the form that it is shown in.
type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  workspace.JSON `json:"parameters,omitempty"`

	index   int // in the catalog
	ownName string
	own     bool // it is the drafted kind's
	core    bool
}

// name is empty for a nil tool, which stands for no tool at all.
func (t *tool) name() string {
	if t == nil {
		return ""
	}
	return t.Name
}

// A catalog is all the tools of a workspace, and how alike they are.
type catalog struct {
	all, own []*tool
	likeness *words.Likeness
}

func newCatalog(ws *workspace.Workspace, drafted *workspace.Kind) *catalog {
	c := &catalog{}
	for _, k := range ws.Kinds {
		for _, t := range k.Contribution.Tools {
			c.all = append(c.all, &tool{Name: t.Name, Description: t.Description, Parameters: t.InputSchema, ownName: t.OwnName(), own: k == drafted})
		}
	}
	for _, t := range ws.Platform.Assistant.CoreTools {
		c.all = append(c.all, &tool{Name: t.Name, Description: t.Description, Parameters: t.InputSchema, ownName: t.Name, core: true})
	}
	texts := make([]string, len(c.all))
	for i, t := range c.all {
		if t.index, texts[i] = i, t.ownName+" "+t.Description; t.own {
			c.own = append(c.own, t)
		}
	}
	c.likeness = words.NewLikeness(texts)
	return c
}

// alike returns the contributed tools that share a word with t, most alike first.
func (c *catalog) alike(t *tool) []*tool {
	scores := c.likeness.Scores(t.index)
	others := slices.DeleteFunc(slices.Clone(c.all), func(o *tool) bool { return o == t || o.core || scores[o.index] == 0 })
	slices.SortStableFunc(others, func(a, b *tool) int { return cmp.Compare(scores[b.index], scores[a.index]) })
	return others
}

// slot returns the n-th ask for a tool, or the n-th must-not ask if t is nil. The styles take turns.
func (c *catalog) slot(t *tool, n int) slot {
	if t == nil {
		return c.mustNotSlot(n)
	}
	s := slot{style: styles[n%len(styles)], want: t}
	if s.style != nearMiss {
		return s
	}
	const decoys = 3 // the most alike tools take turns too
	if alike := c.alike(t); len(alike) > 0 {
		s.decoy = alike[n/len(styles)%min(decoys, len(alike))]
	} else {
		s.style = vague
	}
	return s
}

// mustNotSlot returns a near miss of one of the kind's tools. Every second one is a job for the most alike tool of another kind.
func (c *catalog) mustNotSlot(n int) slot {
	s := slot{style: nearMiss, decoy: c.own[n%len(c.own)], mustNot: true}
	alike := c.alike(s.decoy)
	if i := slices.IndexFunc(alike, func(t *tool) bool { return !t.own }); i >= 0 && n%2 == 1 {
		s.want = alike[i]
	}
	return s
}

// maxShown is how many tools a request shows, unless its asks name more.
const maxShown = 40

// around returns the tools that the slots name, the core tools, and then the most alike of the rest.
// They are in order of name, so their order gives no label away.
func (c *catalog) around(slots []slot) []*tool {
	const required = 2 // above any likeness
	nearness := make([]float64, len(c.all))
	for _, s := range slots {
		for _, t := range []*tool{s.want, s.decoy} {
			if t == nil || nearness[t.index] == required {
				continue
			}
			for i, score := range c.likeness.Scores(t.index) {
				nearness[i] = max(nearness[i], score)
			}
			nearness[t.index] = required
		}
	}
	var shown []*tool
	nearest := slices.SortedStableFunc(slices.Values(c.all), func(a, b *tool) int { return cmp.Compare(nearness[b.index], nearness[a.index]) })
	for i, t := range nearest {
		if i < maxShown || t.core || nearness[t.index] == required {
			shown = append(shown, t)
		}
	}
	slices.SortStableFunc(shown, func(a, b *tool) int { return strings.Compare(a.Name, b.Name) })
	return shown
}
