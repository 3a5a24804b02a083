package changes

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

type key struct{ kind, id string }

// A run is a result, indexed.
type run struct {
	*result.Result
	kinds      map[string]*result.Kind
	asks       map[key]*result.Ask
	confusions map[key][]*result.Confusion
}

func index(r *result.Result) *run {
	x := &run{r, map[string]*result.Kind{}, make(map[key]*result.Ask, len(r.Asks)), map[key][]*result.Confusion{}}
	for i, k := range r.Kinds {
		x.kinds[k.Kind] = &r.Kinds[i]
	}
	for i, a := range r.Asks {
		x.asks[key{a.Kind, a.ID}] = &r.Asks[i]
	}
	for i, c := range r.Confusions {
		k := key{c.Kind, c.ID}
		x.confusions[k] = append(x.confusions[k], &r.Confusions[i])
	}
	return x
}

// indexWithIDsOf indexes an earlier result, in which an ask that a later run has unedited under another id goes by that id.
func indexWithIDsOf(later *run, r *result.Result) *run {
	earlier, newIDs, ids := index(r), map[key]string{}, map[key]string{}
	for _, a := range later.Asks {
		if earlier.asks[key{a.Kind, a.ID}] == nil && a.Digest != "" {
			newIDs[key{a.Kind, a.Digest}] = a.ID
		}
	}
	for _, a := range r.Asks {
		if id := newIDs[key{a.Kind, a.Digest}]; id != "" && later.asks[key{a.Kind, a.ID}] == nil {
			ids[key{a.Kind, a.ID}] = id
			delete(newIDs, key{a.Kind, a.Digest})
		}
	}
	if len(ids) == 0 {
		return earlier
	}
	renamed := *r
	renamed.Asks, renamed.Confusions = slices.Clone(r.Asks), slices.Clone(r.Confusions)
	for i, a := range r.Asks {
		renamed.Asks[i].ID = cmp.Or(ids[key{a.Kind, a.ID}], a.ID)
	}
	for i, c := range r.Confusions {
		renamed.Confusions[i].ID = cmp.Or(ids[key{c.Kind, c.ID}], c.ID)
	}
	return index(&renamed)
}

// has reports whether the same kind confuses the same ask in this run. Which of its
// tools is named, if any, depends on the samples.
func (r *run) has(c *result.Confusion) bool {
	return slices.Contains(r.takers(key{c.Kind, c.ID}), c.Taker)
}

func (r *run) takers(k key) []string {
	var kinds []string
	for _, c := range r.confusions[k] {
		kinds = append(kinds, c.Taker)
	}
	return kinds
}

// skipped reports whether a kind was not played because it needed no test.
func (r *run) skipped(kind string) bool {
	return r.Shard == "" && !r.spentItsBudget() && r.kinds[kind] != nil && r.kinds[kind].Verdict == scoring.Skipped
}

func (r *run) spentItsBudget() bool { return r.Coverage != nil && r.Coverage.BudgetSpent }

func (r *run) triedAllPairs() bool { return r.Coverage == nil || r.Coverage.Tested >= r.Coverage.Owed }

// retried reports whether the run surely gave another run's confusion the chance to show.
func (r *run) retried(c *result.Confusion) bool {
	a := r.asks[key{c.Kind, c.ID}]
	if a == nil || a.Verdict == scoring.Undecided || r.Shard != "" {
		return false
	}
	return r.triedAllPairs() && (r.Coverage == nil || !slices.Contains(r.Coverage.Untested, c.Taker))
}

// leftOpen reports whether the run may have passed over a failure of something that a later run tried.
func (r *run) leftOpen(later *run) bool {
	return !r.triedAllPairs() || slices.ContainsFunc(later.Asks, func(a result.Ask) bool {
		k := key{a.Kind, a.ID}
		if was := r.asks[k]; was != nil {
			return was.Verdict == scoring.Undecided
		}
		return !r.skipped(a.Kind) && !pair{r, later}.lacks(r, k)
	})
}
