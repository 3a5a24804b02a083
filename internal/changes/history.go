package changes

import (
	"iter"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// lookBack is the most runs that Since reads.
const lookBack = 7

// Since compares a run with the one before it. Where that one did not check a
// failure, as a night that reaches its cap may not, the failure stands as an
// older run left it. The earlier runs come newest first, and only those that are needed are read.
//
// It returns nil if there is no earlier run, or the two are about different kinds.
func Since(earlier iter.Seq[*result.Result], after *result.Result) *Changes {
	now := index(after)
	var h history
	for r := range earlier {
		if h == nil && !overlap(r, now) {
			break
		}
		if h = append(h, indexWithIDsOf(now, r)); len(h) == lookBack || !h[len(h)-1].leftOpen(now) {
			break
		}
	}
	if h == nil {
		return nil
	}
	return compare(h, now)
}

// overlap reports whether two runs are about any of the same kinds, or both about none.
func overlap(before *result.Result, after *run) bool {
	return len(before.Kinds)+len(after.Kinds) == 0 ||
		slices.ContainsFunc(before.Kinds, func(k result.Kind) bool { return after.kinds[k.Kind] != nil })
}

// A history is the runs before the one in hand, newest first. It is never empty.
type history []*run

// keys lists each ask of any of the runs once: those of the later run in its order, and then the rest.
func (h history) keys(after *run) []key {
	keys, seen := make([]key, 0, len(after.Asks)), map[key]bool{}
	for _, a := range after.Asks {
		keys = append(keys, key{a.Kind, a.ID})
	}
	for _, r := range h {
		for _, a := range r.Asks {
			if k := (key{a.Kind, a.ID}); after.asks[k] == nil && !seen[k] {
				keys, seen[k] = append(keys, k), true
			}
		}
	}
	return keys
}

// standing returns the run that an ask is compared with: the newest in which it failed, if no run has checked it since,
// or else the newest of all.
func (h history) standing(k key) *run {
	at := slices.IndexFunc(h, func(r *run) bool { return failing(r.asks[k]) })
	if at <= 0 || slices.ContainsFunc(h[:at], func(later *run) bool {
		p := pair{h[at], later}
		return p.rechecked(k) || later.asks[k] == nil && (p.lacks(later, k) || later.skipped(k.kind))
	}) {
		return h[0]
	}
	return h[at]
}

// confused returns the newest run that has the confusion, or nil if there is none or a newer one saw it gone.
func (h history) confused(c *result.Confusion) *run {
	for _, r := range h {
		switch {
		case r.has(c):
			return r
		case r.retried(c):
			return nil
		}
	}
	return nil
}

// verdict is a kind's verdict in the newest run, or its failure in an older one if every run since stopped short of deciding it.
func (h history) verdict(kind string) scoring.Verdict {
	for _, r := range h {
		k := r.kinds[kind]
		if k != nil && failed(k.Verdict) {
			return k.Verdict
		}
		if k != nil && k.Verdict != scoring.Undecided && !k.Narrowed && r.triedAllPairs() {
			break
		}
	}
	if k := h[0].kinds[kind]; k != nil {
		return k.Verdict
	}
	return ""
}
