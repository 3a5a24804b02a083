package gate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// Candidate plans the evaluation of kinds that are not part of the workspace's releases yet:
// their asks, and their meetings with every accepted kind. They answer for any confusion. What is active of one stands as its last pass.
func Candidate(in Input) (*Plan, error) {
	p, err := newPlan(in, false)
	if err != nil {
		return nil, err
	}
	p.blamesRivals, p.candidate = true, true
	if err := p.prepare(nil); err != nil {
		return nil, err
	}
	for _, k := range p.Kinds {
		k.passed, k.unchanged, k.evaluated = !k.selected, !k.selected, k.selected && k.entry != nil
		if k.evaluated && k.Active != nil {
			active := versions.Key{Kind: k.Name, Version: k.Active.Version(), Conditions: p.modelID}.Event(versions.Accepted, "", versions.Detail{Assistant: p.assistantID})
			k.lastPass = new(versions.With(active, versions.Texts{Contribution: *k.Active}))
		}
		if k.evaluated && len(k.Asks) == 0 {
			p.warn("%s has no asks, so nothing shows that its tool is picked when it should be", k.Name)
		}
		if k.evaluated {
			p.awaitRefused(k, func(other *Kind) bool { return !other.selected })
		}
	}
	obstacle := "a deployed assistant builds its own turns, so it cannot be given this version"
	if !p.Work.Side.Endpoint.Deployed() {
		p.planKinds()
		obstacle = "no kind has an ask, so nothing shows what it does"
	}
	for _, k := range p.Kinds {
		if k.evaluated && p.Work.Pieces() == 0 {
			k.obstacles = append(k.obstacles, obstacle)
		}
	}
	return p.finish(), nil
}

// judgeCandidate leaves a candidate undecided if all the asks for some other kind's tool fail
// even without it. Such asks cannot show whether it takes them.
func (d *Decision) judgeCandidate(k *Kind) {
	var untested []string
	for _, other := range d.Kinds {
		shows := map[string]bool{} // by Set
		for _, ask := range other.asks {
			if !other.selected && !ask.Waived && !ask.NeedsNoCall() {
				shows[ask.Set] = shows[ask.Set] || !d.failedAlone[ask]
			}
		}
		for set, ok := range shows {
			if !ok {
				untested = append(untested, set)
			}
		}
	}
	if slices.Sort(untested); len(untested) > 0 {
		d.of(k).add(scoring.Undecided, "the asks of %s fail even without it, so nothing shows whether it takes them", words.Some(untested))
	}
}
