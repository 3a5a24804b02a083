// Package changes says what differs between two runs, and whether an edit or
// the model is behind each difference. It is a pure function of two results.
package changes

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// Changes are the differences between two runs. An ask is in at most one list.
type Changes struct {
	Before  string `json:"before"` // run ids
	After   string `json:"after"`
	Builtin bool   `json:"builtin,omitempty"` // either run used the built-in model, which is not a language model

	New          []Ask `json:"new"` // fails now, and did not before
	Fixed        []Ask `json:"fixed"`
	StillFailing []Ask `json:"still_failing"`
	Flaky        []Ask `json:"flaky"` // holds now, though some samples failed
	// Unchecked asks failed before, and the later run does not show whether they still do.
	Unchecked []Ask `json:"unchecked"`
	Added     []Ask `json:"added"`
	Removed   []Ask `json:"removed"`

	NewConfusions  []Confusion `json:"new_confusions"`
	GoneConfusions []Confusion `json:"gone_confusions"`

	Kinds       []Flip `json:"kinds"`
	Comparisons []Flip `json:"comparisons"`
}

// An Ask is one ask in the two runs. A nil State means that the run did not replay it.
type Ask struct {
	Kind   string `json:"kind"`
	ID     string `json:"id"`
	Text   string `json:"ask"`
	Before *State `json:"before"`
	After  *State `json:"after"`
	Why
}

// A State is how an ask did in one run.
type State struct {
	Verdict scoring.Verdict `json:"verdict"`
	result.Tally
}

// A Confusion is one that only one of the runs has.
type Confusion struct {
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	TakenBy string `json:"taken_by"`
	Waived  bool   `json:"waived,omitempty"`
	Why
}

// A Flip is a kind or a comparison whose verdict changed.
type Flip struct {
	Name   string          `json:"name"`
	Before scoring.Verdict `json:"before"`
	After  scoring.Verdict `json:"after"`
}

// Between compares two runs.
func Between(before, after *result.Result) *Changes {
	c := &Changes{
		Before: before.Run, After: after.Run, Builtin: before.Builtin || after.Builtin,
		New: []Ask{}, Fixed: []Ask{}, StillFailing: []Ask{}, Flaky: []Ask{},
		Unchecked: []Ask{}, Added: []Ask{}, Removed: []Ask{},
		NewConfusions: []Confusion{}, GoneConfusions: []Confusion{},
	}
	p := pair{index(before), index(after)}
	for i := range after.Asks {
		c.fileAsk(p, &after.Asks[i])
	}
	for i := range before.Asks {
		if a := &before.Asks[i]; p.after.asks[key{a.Kind, a.ID}] == nil {
			c.fileAsk(p, a)
		}
	}
	c.fileConfusions(p)
	c.Kinds, c.Comparisons = p.kindFlips(), p.comparisonFlips()
	return c
}

// Overlap reports whether two runs are about any of the same kinds, or both about none.
func Overlap(before, after *result.Result) bool {
	kinds := map[string]bool{}
	for _, k := range before.Kinds {
		kinds[k.Kind] = true
	}
	return len(before.Kinds)+len(after.Kinds) == 0 || slices.ContainsFunc(after.Kinds, func(k result.Kind) bool { return kinds[k.Kind] })
}

// Worse reports whether anything fails in the later run that did not in the earlier.
func (c *Changes) Worse() bool {
	broke := func(t Flip) bool { return failed(t.After) && !failed(t.Before) }
	return len(c.New) > 0 ||
		slices.ContainsFunc(c.NewConfusions, func(c Confusion) bool { return !c.Waived }) ||
		slices.ContainsFunc(c.Kinds, broke) || slices.ContainsFunc(c.Comparisons, broke)
}

func failed(v scoring.Verdict) bool { return v == scoring.Fail || v == scoring.Refused }

func (c *Changes) fileAsk(p pair, a *result.Ask) {
	k := key{a.Kind, a.ID}
	list := c.listFor(p, k)
	if list == nil {
		return
	}
	*list = append(*list, Ask{
		Kind: a.Kind, ID: a.ID, Text: a.Text,
		Before: stateOf(p.before.asks[k]), After: stateOf(p.after.asks[k]),
		Why: p.why(k, append(p.before.takers(k), p.after.takers(k)...)),
	})
}

func (c *Changes) listFor(p pair, k key) *[]Ask {
	was, is := p.before.asks[k], p.after.asks[k]
	wasFailing := was != nil && was.Verdict == scoring.Fail
	switch {
	case is == nil && p.lacks(p.after, k):
		return &c.Removed
	case is != nil && is.Verdict == scoring.Fail && wasFailing:
		return &c.StillFailing
	case is != nil && is.Verdict == scoring.Fail:
		return &c.New
	case wasFailing && !p.rechecked(k):
		return &c.Unchecked
	case is == nil:
		return nil
	case was == nil && p.lacks(p.before, k):
		return &c.Added
	case is.Flaky && is.Verdict == scoring.Pass:
		return &c.Flaky
	case wasFailing:
		return &c.Fixed
	}
	return nil
}

func stateOf(a *result.Ask) *State {
	if a == nil {
		return nil
	}
	return &State{Verdict: a.Verdict, Tally: a.Tally}
}

func (c *Changes) fileConfusions(p pair) {
	entry := func(x result.Confusion) Confusion {
		return Confusion{x.Kind, x.ID, x.TakenBy, x.Waived != "", p.why(key{x.Kind, x.ID}, []string{x.Taker})}
	}
	for _, x := range p.after.Confusions {
		if !p.before.has(x) {
			c.NewConfusions = append(c.NewConfusions, entry(x))
		}
	}
	for _, x := range p.before.Confusions {
		if !p.after.has(x) && p.after.retried(x) {
			c.GoneConfusions = append(c.GoneConfusions, entry(x))
		}
	}
}

func (p pair) kindFlips() []Flip {
	// A kind is skipped because it has passed, so going from one to the other is no news.
	passed := func(v scoring.Verdict) bool { return v == scoring.Pass || v == scoring.Skipped }
	flips := []Flip{}
	for _, is := range p.after.Kinds {
		was := p.before.kinds[is.Kind]
		if is.Narrowed && passed(is.Verdict) {
			continue // its other asks may fail still
		}
		if was != nil && was.Verdict != is.Verdict && (!passed(was.Verdict) || !passed(is.Verdict)) {
			flips = append(flips, Flip{is.Kind, was.Verdict, is.Verdict})
		}
	}
	return flips
}

func (p pair) comparisonFlips() []Flip {
	before := map[string]scoring.Verdict{}
	for _, c := range p.before.Comparisons {
		before[ComparisonName(c)] = c.Verdict
	}
	flips := []Flip{}
	for _, c := range p.after.Comparisons {
		if was, ok := before[ComparisonName(c)]; ok && was != c.Verdict {
			flips = append(flips, Flip{ComparisonName(c), was, c.Verdict})
		}
	}
	return flips
}
