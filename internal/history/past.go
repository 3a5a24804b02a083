package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// past holds the ledger's events that concern a Query, decoded.
type past struct {
	Query
	builtin     bool
	knownModels []string

	nights     []*run           // those that have the Query's kind or ask
	allNights  []*run           // on the Query's model, of any kind
	gates      []*run           // those that passed some kind
	decisions  []versions.Event // passes and withdrawals
	spending   []versions.Event // what the gates of each day spent
	paidNights []*run           // every night, even one that was resumed or is on another model
	rosters    map[rosterKey]versions.Roster
}

type rosterKey struct{ kind, digest string }

// A run is a night or a gate, with the kinds that the Query asks about.
type run struct {
	*versions.Event
	versions.Summary
	kinds map[string]*played
}

// played is what one run recorded of one kind.
type played struct {
	versions.KindSummary
	roster versions.Roster // empty if the ledger does not name the asks
	only   int             // the place of the Query's ask, or -1 for all
	sum    sum
}

// eachAsk visits the asks in question that have samples.
func (k *played) eachAsk(do func(place int, t scoring.Tally)) {
	for place := range k.Samples {
		if k.only >= 0 && k.only != place {
			continue
		}
		if t := k.Tally(place); t.Samples > 0 {
			do(place, t)
		}
	}
}

func newPast(events []versions.Event, q Query) *past {
	p := &past{Query: q, rosters: map[rosterKey]versions.Roster{}}
	for i := range events {
		if e := &events[i]; e.Type == versions.Listed {
			p.rosters[rosterKey{e.Kind, e.Conditions}] = versions.Read[versions.Roster](e)
		} else if e.Detail.Model != "" && !slices.Contains(p.knownModels, e.Detail.Model) {
			p.knownModels = append(p.knownModels, e.Detail.Model)
		}
	}
	p.builtin = q.Model == workspace.Builtin || slices.Equal(p.knownModels, []string{workspace.Builtin})
	for i := range events {
		switch e := &events[i]; {
		case e.Type == versions.Spent:
			p.spending = append(p.spending, *e)
		case e.Type == versions.Summed:
			p.addNight(p.newRun(e))
		case !p.onModel(e):
		case e.Type == versions.Gated:
			p.gates = append(p.gates, p.newRun(e))
		case e.Type == versions.Passed, e.Type == versions.Withdrawn:
			p.decisions = append(p.decisions, *e)
		}
	}
	p.nights = slices.DeleteFunc(slices.Clone(p.allNights), func(r *run) bool { return len(r.kinds) == 0 })
	return p
}

// onModel reports whether an event is about the Query's model. Unless it is asked
// for, the built-in model is left out of a ledger that knows a language model.
func (p *past) onModel(e *versions.Event) bool {
	if model := e.Detail.Model; model != "" {
		return model == p.Model || p.Model == "" && (model != workspace.Builtin || p.builtin)
	}
	return true
}

// addNight adds a night in place of any that it resumed, since it holds their samples too.
// Shards that were merged twice, each time into a copy of the ledger, count once.
func (p *past) addNight(r *run) {
	if follows := r.Detail.Follows; len(follows) > 0 {
		sameShards := func(o *run) bool { return len(follows) > 1 && slices.Contains(o.Detail.Follows, follows[0]) }
		p.paidNights = slices.DeleteFunc(p.paidNights, sameShards)
		p.allNights = slices.DeleteFunc(p.allNights, func(o *run) bool { return sameShards(o) || slices.Contains(follows, o.Source) })
	}
	if p.paidNights = append(p.paidNights, r); p.onModel(r.Event) {
		p.allNights = append(p.allNights, r)
	}
}

func (p *past) newRun(e *versions.Event) *run {
	r := &run{Event: e, Summary: versions.Read[versions.Summary](e), kinds: map[string]*played{}}
	for name, summary := range r.Kinds {
		if p.Kind != "" && name != p.Kind {
			continue
		}
		k := &played{KindSummary: summary, only: -1}
		if roster := p.rosters[rosterKey{name, k.Roster}]; len(roster.IDs) == len(k.Samples) && len(roster.Digests) == len(k.Samples) {
			k.roster = roster
		}
		if p.Ask != "" {
			if k.only = slices.Index(k.roster.IDs, p.Ask); k.only < 0 {
				continue
			}
		}
		k.sum, r.kinds[name] = sumOf(k), k
	}
	return r
}

// names returns the run's kinds in order, so that sums come out the same each time.
func (r *run) names() []string { return slices.Sorted(maps.Keys(r.kinds)) }

// lacks reports whether the run shows that a kind no longer exists.
func (r *run) lacks(kind string) bool {
	_, has := r.Kinds[kind]
	return r.Whole && !has
}

// blames reports whether a kind answers for an ask that failed in the run.
func (r *run) blames(kind string) bool {
	for name, k := range r.Kinds {
		if slices.ContainsFunc(k.Failed, func(f versions.AskFailure) bool { return cmp.Or(f.Blamed, name) == kind }) {
			return true
		}
	}
	return false
}

// modelName is the model as its provider knows it, or else as the workspace does.
func (r *run) modelName() string { return cmp.Or(r.Model, r.Detail.Model) }

// kinds names every kind in question that some night has.
func (p *past) kinds() []string {
	names := map[string]bool{}
	for _, r := range p.nights {
		for name := range r.kinds {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (p *past) knownKinds() (names []string) {
	for _, r := range p.allNights {
		names = slices.AppendSeq(names, maps.Keys(r.Kinds))
	}
	for _, e := range p.decisions {
		names = append(names, e.Kind)
	}
	return names
}

func (p *past) knownAsks() (names []string) {
	for key, roster := range p.rosters {
		if key.kind == p.Kind {
			names = append(names, roster.IDs...)
		}
	}
	return names
}
