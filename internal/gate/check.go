package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/review"
)

// A Standing says whether today's Version of a kind has passed under today's conditions.
type Standing struct {
	Kind       string           `json:"kind"`
	Version    string           `json:"version"`
	Conditions string           `json:"conditions"`
	Passed     bool             `json:"passed"`
	Why        string           `json:"why"`
	Builtin    bool             `json:"builtin,omitempty"`
	Refusals   []review.Finding `json:"refusals,omitempty"`
}

// Standings says of each selected kind whether a gate would skip it with no model call. Two kinds that
// passed apart, as on separate branches, do not stand until they have met.
func (p *Plan) Standings() []Standing {
	owed := p.owed()
	var standings []Standing
	for _, k := range p.Kinds {
		s := Standing{k.Name, k.Version, k.key.Conditions, k.passed && owed[k] == "", cmp.Or(owed[k], k.Why), p.Work.Side.Endpoint.Builtin(), k.Review.Refusals}
		if k.entry == nil {
			s.Why = "refused by the review"
		}
		if k.selected {
			standings = append(standings, s)
		}
	}
	return standings
}

// owed says, for each kind that has a pass, what a gate would still play for it.
func (p *Plan) owed() map[*Kind]string {
	owed := map[*Kind]string{}
	owe := func(k *Kind, why string) {
		if k.passed {
			owed[k] = cmp.Or(owed[k], why)
		}
	}
	for _, b := range p.Work.Screens {
		owner := p.byName[b.Kind.Name]
		for _, name := range b.Meets {
			if rival := p.byName[name]; owner.unchanged && rival.unchanged && !owner.met[p.Work.Asks[b.Asks[0]]].has(rival) {
				why := fmt.Sprintf("the asks of %s have not met %s", owner.Name, rival.Name)
				owe(owner, why)
				owe(rival, why)
			}
		}
	}
	settled := !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.entry != nil && !k.passed }) // otherwise the changed kinds answer for the scenes
	for _, b := range p.Work.Screens {
		if k := p.byName[b.Kind.Name]; settled && b.Staging.IsOwn() && !k.met[p.Work.Asks[b.Asks[0]]].has(k) {
			owe(k, "the kinds in its scenes have changed since its asks were played there")
		}
	}
	for _, b := range p.baselines {
		for _, k := range b.accountable {
			owe(k, "other kinds have changed its turns since it was compared with "+b.Name)
		}
	}
	return owed
}
