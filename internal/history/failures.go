package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// A Failure is an ask, or else a whole kind, that has failed and has not been seen to hold since.
type Failure struct {
	Kind string `json:"kind"`
	Ask  string `json:"ask,omitempty"`
	// Rival is the kind beside which the ask fails, and Blamed the kind that answers for that.
	Rival  string `json:"rival,omitempty"`
	Blamed string `json:"blamed,omitempty"`
	Reason string `json:"reason,omitempty"` // of a whole kind

	Since time.Time `json:"since"`
	Run   string    `json:"run"` // in which it began
	Last  time.Time `json:"last"`
	Times int       `json:"times"`
	// GatedSince is set if the kind that answers for it has passed a gate after it last failed.
	GatedSince bool `json:"gated_since,omitempty"`
}

type askKey struct{ kind, ask string }

// streaks holds the failures that have gone on up to the night that is being read.
type streaks map[askKey]*Failure

// extend adds a night to a failure, which keeps the time at which it began.
func (s streaks) extend(f Failure, e *versions.Event) {
	f.Since, f.Run, f.Last, f.Times = e.At, e.Source, e.At, 1
	if was := s[askKey{f.Kind, f.Ask}]; was != nil {
		f.Since, f.Run, f.Times = was.Since, was.Run, was.Times+1
	}
	s[askKey{f.Kind, f.Ask}] = &f
}

func (p *past) failures() []Failure {
	passed := map[string]time.Time{}
	for _, e := range p.decisions {
		if e.Type == versions.Passed {
			passed[e.Kind] = e.At
		}
	}
	open := p.failedAtNight(passed)
	explained := map[string]bool{}
	for _, f := range open {
		answers := cmp.Or(f.Blamed, f.Kind)
		explained[answers], f.GatedSince = true, passed[answers].After(f.Last)
	}
	for i := range p.decisions {
		e := &p.decisions[i]
		if e.Type == versions.Withdrawn && !explained[e.Kind] && e.At.After(passed[e.Kind]) && !p.clearedAtNight(e) {
			open.extend(Failure{Kind: e.Kind, Reason: e.Detail.Reason}, e)
		}
	}
	failures := []Failure{}
	for _, f := range open {
		if p.Kind == "" || f.Kind == p.Kind && (p.Ask == "" || f.Ask == p.Ask) || p.Ask == "" && f.Blamed == p.Kind {
			failures = append(failures, *f)
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int {
		return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Ask, b.Ask))
	})
	return failures
}

// failedAtNight follows every kind through the nights, as the Query's kind may be to blame for another's ask.
func (p *past) failedAtNight(passed map[string]time.Time) streaks {
	open := streaks{}
	for _, r := range p.allNights {
		for name, k := range r.Kinds {
			for _, f := range k.Failed {
				open.extend(Failure{Kind: name, Ask: f.Ask, Rival: f.Rival, Blamed: f.Blamed}, r.Event)
			}
			if k.Verdict == scoring.Refused {
				open.extend(Failure{Kind: name, Reason: refused}, r.Event)
			} else if k.Verdict == scoring.Fail && !r.blames(name) {
				open.extend(Failure{Kind: name, Reason: p.reason(r, name)}, r.Event)
			}
		}
		maps.DeleteFunc(open, func(_ askKey, f *Failure) bool { return f.Last.Before(r.At) && p.ends(r, f, passed) })
	}
	return open
}

const refused = "refused by the review"

// reason says why a night failed a kind, if not for any one ask.
func (p *past) reason(r *run, kind string) string {
	for i := range p.decisions {
		if e := &p.decisions[i]; e.Source == r.Source && e.Kind == kind {
			return e.Detail.Reason
		}
	}
	return "failed as a whole"
}

// ends reports whether a night that did not find a failure shows that it is over. One that played only
// some scenes may have missed the rival, so then the kind that was blamed must have passed a gate too.
func (p *past) ends(r *run, f *Failure, passed map[string]time.Time) bool {
	k, has := r.Kinds[f.Kind]
	switch {
	case r.lacks(f.Kind), f.Rival != "" && r.lacks(f.Rival):
		return true
	case !has, k.Verdict == scoring.Refused:
		return false
	case f.Reason == refused, !k.Partial:
		return true
	case f.Ask == "":
		return passed[f.Kind].After(f.Last)
	}
	roster, named := p.rosters[rosterKey{f.Kind, k.Roster}]
	place := slices.Index(roster.IDs, f.Ask)
	t := k.Tally(place)
	return named && place < 0 || t.Samples > 0 && t.Failed() == 0 && (f.Rival == "" || passed[f.Blamed].After(f.Last))
}

// clearedAtNight reports whether a night after a withdrawal found the kind sound, or gone.
func (p *past) clearedAtNight(withdrawal *versions.Event) bool {
	return slices.ContainsFunc(p.allNights, func(r *run) bool {
		if !r.At.After(withdrawal.At) {
			return false
		}
		k, has := r.Kinds[withdrawal.Kind]
		return has && passedWhole(k) || r.lacks(withdrawal.Kind)
	})
}

// A Flaky is an ask that both passes and misses, and is not failing now.
type Flaky struct {
	Kind string `json:"kind"`
	Ask  string `json:"ask"`
	// Of its first samples in the last month of nights, as it is worded now.
	Samples      int `json:"samples"`
	Missed       int `json:"missed"`
	Nights       int `json:"nights"`
	NightsMissed int `json:"nights_missed"`
}

const (
	flakyListed = 10
	// flakyNights is on how many nights an ask must have missed. Any ask may miss once.
	flakyNights = 2
)

// flaky ranks asks by the lower bound of their rate of misses, so that a few samples do not outrank many.
// The nights on which an ask failed are left out: one that broke and was mended is not flaky.
func (p *past) flaky(failures []Failure) []Flaky {
	byDigest, latest := map[askKey]*Flaky{}, map[string]*played{}
	for _, r := range p.nights {
		if p.nights[len(p.nights)-1].At.Sub(r.At) >= MonthDays*day {
			continue
		}
		maps.DeleteFunc(latest, func(name string, _ *played) bool { return r.lacks(name) })
		for name, k := range r.kinds {
			if len(k.roster.IDs) == 0 {
				continue
			}
			latest[name] = k
			k.eachAsk(func(place int, t scoring.Tally) {
				if slices.ContainsFunc(k.Failed, func(f versions.AskFailure) bool { return f.Ask == k.roster.IDs[place] }) {
					return
				}
				key := askKey{name, k.roster.Digests[place]}
				f := cmp.Or(byDigest[key], &Flaky{Kind: name})
				f.Ask, f.Samples, f.Missed = k.roster.IDs[place], f.Samples+t.Samples, f.Missed+t.Failed()
				f.Nights, f.NightsMissed = f.Nights+1, f.NightsMissed+min(t.Failed(), 1)
				byDigest[key] = f
			})
		}
	}
	failing := map[askKey]bool{}
	for _, f := range failures {
		failing[askKey{f.Kind, f.Ask}] = true
	}
	flaky := []Flaky{}
	for name, k := range latest {
		for _, digest := range k.roster.Digests {
			if f := byDigest[askKey{name, digest}]; f != nil && f.NightsMissed >= flakyNights && f.Missed < f.Samples && !failing[askKey{name, f.Ask}] {
				flaky = append(flaky, *f)
			}
		}
	}
	slices.SortFunc(flaky, func(a, b Flaky) int {
		return cmp.Or(cmp.Compare(b.leastShare(), a.leastShare()), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Ask, b.Ask))
	})
	return flaky[:min(len(flaky), flakyListed)]
}

func (f Flaky) leastShare() float64 {
	low, _ := wilson(float64(f.Missed)/float64(f.Samples), float64(f.Samples))
	return low
}
