package changes

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// A Cause is what lies behind a difference.
type Cause string

// The causes.
const (
	Edit    Cause = "edit"
	Scene   Cause = "scene"   // nothing of the ask or its kinds was edited, but the model was told something else
	Drift   Cause = "drift"   // the same ask, scene, Versions, conditions and assistant
	Unknown Cause = "unknown" // the runs do not hold enough to tell
)

// Why explains a difference.
type Why struct {
	Cause  Cause    `json:"cause"`
	Edited []string `json:"edited,omitempty"` // what was edited, if the Cause is Edit
}

// ComparisonName identifies a comparison from run to run: BASELINE/METRIC, and /SET if it has one.
func ComparisonName(c baseline.Comparison) string {
	name := c.Baseline + "/" + string(c.Metric)
	if c.Set != nil {
		name += "/" + *c.Set
	}
	return name
}

type pair struct{ before, after *run }

// rechecked reports whether the later run shows that a failing ask holds. A
// pass is not enough if the ask may not have met the kind that took it, or a budget may have left out the scene that failed.
func (p pair) rechecked(k key) bool {
	if is := p.after.asks[k]; is == nil || is.Verdict != scoring.Pass || p.after.spentItsBudget() {
		return false
	}
	return !slices.ContainsFunc(p.before.confusions[k], func(c *result.Confusion) bool { return !p.after.retried(c) })
}

// lacks reports whether an ask that r did not replay was absent from its files, rather than passed over.
func (p pair) lacks(r *run, k key) bool {
	if r.Shard != "" || r.Stopped != "" {
		return false
	}
	kind := r.kinds[k.kind]
	if kind == nil {
		_, exists := r.Versions[k.kind]
		return !exists
	}
	if kind.Verdict == scoring.Skipped || kind.Verdict == scoring.Refused || kind.Narrowed || kind.Spared > 0 {
		return false
	}
	was, is := p.before.kinds[k.kind], p.after.kinds[k.kind]
	return was == nil || is == nil || was.Conditions != is.Conditions || is.Conditions == ""
}

func (p pair) why(k key, takers []string) Why {
	edited, known := p.askEdits(k)
	kinds := append([]string{k.kind}, takers...)
	for i, kind := range kinds {
		version, existed := p.before.Versions[kind]
		now, exists := p.after.Versions[kind]
		was, is := p.before.kinds[kind], p.after.kinds[kind]
		switch {
		case slices.Contains(kinds[:i], kind):
		case exists && !existed:
			edited = append(edited, kind+" added")
		case existed && !exists:
			edited = append(edited, kind+" removed")
		case version != now:
			edited = append(edited, "Version of "+kind)
		case was != nil && is != nil && was.Conditions != is.Conditions && len(edited) == 0:
			// Conditions take in the asks and the assistant, so they are named only when nothing nearer is.
			edited = append(edited, "conditions of "+kind)
		}
	}
	switch {
	case len(edited) > 0:
		return Why{Edit, edited}
	case known && p.sceneChanged(k):
		return Why{Cause: Scene}
	case known:
		return Why{Cause: Drift}
	}
	return Why{Cause: Unknown}
}

func (p pair) askEdits(k key) (edited []string, known bool) {
	was, is := p.before.asks[k], p.after.asks[k]
	switch {
	case was == nil && p.lacks(p.before, k):
		edited = append(edited, "ask added")
	case is == nil && p.lacks(p.after, k):
		edited = append(edited, "ask removed")
	case was != nil && is != nil && was.Digest != is.Digest:
		edited = append(edited, "the ask")
	}
	if p.before.Assistant != p.after.Assistant {
		edited = append(edited, "the assistant")
	}
	return edited, was != nil && is != nil
}

// sceneChanged reports whether an ask that both runs replayed was played in
// different scenes, or failed beside a rival in one run when the other met none.
func (p pair) sceneChanged(k key) bool {
	was, is := p.before.asks[k], p.after.asks[k]
	if was.Trial == "" || is.Trial == "" { // one was stored without its scene
		return false
	}
	elsewhere := func(a *result.Ask) bool {
		return slices.ContainsFunc(a.Failures, func(f result.Failure) bool { return f.Verdict == scoring.Fail && f.Trial != a.Trial })
	}
	// A run that ran out of budget may have started an ask in any of its scenes.
	restaged := was.Trial != is.Trial && p.before.triedAllPairs() && p.after.triedAllPairs()
	return restaged || (p.before.Coverage == nil) != (p.after.Coverage == nil) && (elsewhere(was) || elsewhere(is))
}

func (p pair) comparisonFlips() []Flip {
	before := map[string]scoring.Verdict{}
	for _, c := range p.before.Comparisons {
		before[ComparisonName(c)] = c.Verdict
	}
	flips := []Flip{}
	for _, c := range p.after.Comparisons {
		if was := before[ComparisonName(c)]; cmp.Or(was, scoring.Pass) != c.Verdict {
			flips = append(flips, Flip{Name: ComparisonName(c), Before: was, After: c.Verdict})
		}
	}
	return flips
}
