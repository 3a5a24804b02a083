// Package changes says what differs between two runs, whether that is more than
// noise, and whether an edit or the model is behind it. Everything in it is a pure function.
package changes

import (
	"cmp"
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
	// Unproven asks fail now and did not before, but on so few samples that noise could explain it.
	Unproven []Ask `json:"unproven"`
	Flaky    []Ask `json:"flaky"` // holds now, though some samples failed
	// Unchecked asks failed before, and the later run does not show whether they still do.
	Unchecked []Ask `json:"unchecked"`
	Added     []Ask `json:"added"`
	Removed   []Ask `json:"removed"`

	NewConfusions  []Confusion `json:"new_confusions"`
	GoneConfusions []Confusion `json:"gone_confusions"`

	Falls       []Fall `json:"falls"`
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
	Taker   string `json:"taker"`
	Waived  bool   `json:"waived,omitempty"`
	Why
}

// A Fall is a drop in pass rate beyond noise, over the asks that both runs replayed unedited.
type Fall struct {
	Kind   string       `json:"kind"` // empty for all kinds together
	Before result.Tally `json:"before"`
	After  result.Tally `json:"after"`
	Why
}

// A Flip is a kind or a comparison whose verdict changed, or that is new and did not pass.
type Flip struct {
	Name   string          `json:"name"`
	Before scoring.Verdict `json:"before"` // empty if the earlier run lacks it
	After  scoring.Verdict `json:"after"`
	// Unproven is set if a kind fails only for asks whose failure noise could explain.
	Unproven bool `json:"unproven,omitempty"`
}

// Between compares two runs.
func Between(before, after *result.Result) *Changes {
	now := index(after)
	return compare(history{indexWithIDsOf(now, before)}, now)
}

func compare(earlier history, after *run) *Changes {
	before := earlier[0]
	c := &Changes{
		Before: before.Run, After: after.Run, Builtin: before.Builtin || after.Builtin,
		New: []Ask{}, Fixed: []Ask{}, StillFailing: []Ask{}, Unproven: []Ask{}, Flaky: []Ask{},
		Unchecked: []Ask{}, Added: []Ask{}, Removed: []Ask{},
		NewConfusions: []Confusion{}, GoneConfusions: []Confusion{},
	}
	last := pair{before, after}
	noise := newNoise(after)
	for _, k := range earlier.keys(after) {
		c.fileAsk(pair{earlier.standing(k), after}, k, noise)
	}
	c.fileConfusions(earlier, after)
	c.Falls, c.Kinds, c.Comparisons = noise.falls(last), c.kindFlips(earlier, after), last.comparisonFlips()
	return c
}

// Worse reports whether anything fails in the later run that did not in the earlier, or a pass rate fell, beyond noise.
func (c *Changes) Worse() bool {
	broke := func(f Flip) bool { return failed(f.After) && !failed(f.Before) && !f.Unproven }
	return len(c.New)+len(c.Falls) > 0 ||
		slices.ContainsFunc(c.NewConfusions, func(c Confusion) bool { return !c.Waived }) ||
		slices.ContainsFunc(c.Kinds, broke) || slices.ContainsFunc(c.Comparisons, broke)
}

// Undecided reports whether the later run left a kind or a comparison undecided that had not failed in the earlier one, so that it may hide something worse.
func (c *Changes) Undecided() bool {
	return slices.ContainsFunc(slices.Concat(c.Kinds, c.Comparisons), func(f Flip) bool { return f.After == scoring.Undecided && !failed(f.Before) })
}

func failed(v scoring.Verdict) bool { return v == scoring.Fail || v == scoring.Refused }

func (c *Changes) fileAsk(p pair, k key, n noise) {
	list := c.listFor(p, k, n)
	if list == nil {
		return
	}
	was, is := p.before.asks[k], p.after.asks[k]
	named := is
	if named == nil {
		named = was
	}
	*list = append(*list, Ask{
		Kind: k.kind, ID: k.id, Text: named.Text, Before: stateOf(was), After: stateOf(is),
		Why: p.why(k, append(p.before.takers(k), p.after.takers(k)...)),
	})
}

func (c *Changes) listFor(p pair, k key, n noise) *[]Ask {
	was, is := p.before.asks[k], p.after.asks[k]
	switch {
	case was == nil && is == nil:
		return nil
	case is == nil && p.lacks(p.after, k):
		if kind := p.before.kinds[k.kind]; kind != nil && kind.Narrowed && p.after.kinds[k.kind] != nil {
			return nil // an ask that was tried with run --ask was never in a file
		}
		return &c.Removed
	case failing(is) && failing(was):
		return &c.StillFailing
	case failing(is) && is.Waived != "":
		return nil
	case failing(is) && is.Unproven && !n.askFell(was, is):
		return &c.Unproven
	case failing(is):
		return &c.New
	case failing(was) && !p.rechecked(k):
		return &c.Unchecked
	case is == nil:
		return nil
	case was == nil && p.lacks(p.before, k):
		return &c.Added
	case is.Flaky && is.Verdict == scoring.Pass:
		return &c.Flaky
	case failing(was):
		return &c.Fixed
	}
	return nil
}

func failing(a *result.Ask) bool { return a != nil && a.Verdict == scoring.Fail }

func stateOf(a *result.Ask) *State {
	if a == nil {
		return nil
	}
	return &State{Verdict: a.Verdict, Tally: a.Tally}
}

// fileConfusions leaves out a confusion without a control, as an author's run
// finds them, if its ask's failure is unproven and is not a new failure.
func (c *Changes) fileConfusions(earlier history, after *run) {
	entry := func(from *run, x *result.Confusion) Confusion {
		return Confusion{x.Kind, x.ID, x.TakenBy, x.Taker, x.Waived != "", pair{from, after}.why(key{x.Kind, x.ID}, []string{x.Taker})}
	}
	fell := keysOf(c.New)
	for i := range after.Confusions {
		x := &after.Confusions[i]
		k := key{x.Kind, x.ID}
		if a := after.asks[k]; earlier.confused(x) == nil && (x.Without != nil || a == nil || !a.Unproven || fell[k]) {
			c.NewConfusions = append(c.NewConfusions, entry(earlier[0], x))
		}
	}
	for _, r := range earlier {
		for i := range r.Confusions {
			if x := &r.Confusions[i]; earlier.confused(x) == r && !after.has(x) && after.retried(x) {
				c.GoneConfusions = append(c.GoneConfusions, entry(r, x))
			}
		}
	}
}

func keysOf(asks []Ask) map[key]bool {
	keys := make(map[key]bool, len(asks))
	for _, a := range asks {
		keys[key{a.Kind, a.ID}] = true
	}
	return keys
}

func (c *Changes) kindFlips(earlier history, after *run) []Flip {
	// A kind is skipped because it has passed, so going from one to the other is no change.
	passed := func(v scoring.Verdict) bool { return v == scoring.Pass || v == scoring.Skipped }
	fell := map[string]bool{}
	for _, a := range c.New {
		fell[a.Kind] = true
	}
	flips := []Flip{}
	for _, is := range after.Kinds {
		was := earlier.verdict(is.Kind)
		if is.Narrowed && passed(is.Verdict) {
			continue // its other asks may fail still
		}
		if was != is.Verdict && (!passed(cmp.Or(was, scoring.Pass)) || !passed(is.Verdict)) {
			flips = append(flips, Flip{is.Kind, was, is.Verdict, is.Unproven && !fell[is.Kind]})
		}
	}
	return flips
}
