package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A baselinePlan is one baseline's part in a Plan.
type baselinePlan struct {
	*workspace.Baseline
	endpoint *endpoint.Endpoint
	owners   []*Kind
	cases    []*trial.Case

	side       string // a digest of its prompt, its tools and its model
	conditions string // and of its cases, the margins and both prices

	comparison  *trial.Comparison // nil if it is not compared in this run
	accountable []*Kind           // the kinds that fail if the comparison does
	ownersWait  bool              // its own kinds have changed, and this run does not evaluate them
	rounds      versions.Rounds   // those from the ledger that the comparison starts with
	pending     versions.Rounds   // those that the ledger has since the last match
}

// prepareBaselines works out the conditions that each baseline sets for its kinds.
func (p *Plan) prepareBaselines() error {
	for _, declared := range p.Workspace.Baselines {
		e, err := p.Find(cmp.Or(declared.Model, p.Model))
		if err != nil {
			return err
		}
		b := &baselinePlan{Baseline: declared, endpoint: e}
		var asks []*workspace.Ask
		for _, set := range slices.Sorted(maps.Keys(b.Sets)) {
			for _, ask := range b.Sets[set] {
				asks, b.cases = append(asks, ask), append(b.cases, &trial.Case{Set: set, ID: ask.ID})
			}
		}
		var cases []string
		for i, ask := range trial.NewAsks(asks) {
			b.cases[i].Ask, cases = ask, append(cases, fmt.Sprint(b.cases[i].Set, ask.Name(), ask.Critical))
		}
		slices.Sort(cases)
		rest := *declared
		rest.Sets, rest.Model = nil, ""
		b.side = workspace.Digest([]string{b.Name, workspace.Digest(rest), versions.OfModel(e.Config).Digest()})
		prices := []*workspace.Price{p.Work.Side.Endpoint.Config.Price, e.Config.Price}
		b.conditions = workspace.Digest(append(cases, b.side, workspace.Digest(prices), workspace.Digest(p.rules.Margins)))
		for _, name := range b.Kinds {
			if k := p.byName[name]; k != nil {
				b.owners, k.baselines = append(b.owners, k), append(k.baselines, b)
			}
		}
		p.baselines = append(p.baselines, b)
	}
	return nil
}

// scope is what the ledger keeps a baseline's rounds under.
func (p *Plan) scope(b *baselinePlan) string { return workspace.Digest([]string{p.modelID, b.Name}) }

// basis digests all that a baseline's trials depend on, beside its cases and its kinds' neighbours.
func (b *baselinePlan) basis() string {
	parts := []string{b.side}
	for _, k := range b.owners {
		parts = append(parts, k.basis)
	}
	return workspace.Digest(parts)
}

// planBaseline plans a baseline once, however many kinds share it.
func (p *Plan) planBaseline(b *baselinePlan) {
	b.accountable = slices.DeleteFunc(slices.Clone(b.owners), func(k *Kind) bool { return !k.needsCoverage })
	for _, k := range p.Kinds {
		if k.needsCoverage && k.hasOnRecord(versions.Failure{Baseline: b.Name}) && !slices.Contains(b.owners, k) {
			b.accountable = append(b.accountable, k)
		}
	}
	stands := slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.passed }) || b.earnedAPass()
	if b.ownersWait = len(b.accountable) == 0 && !stands; b.ownersWait && !b.hasPassedBefore() {
		return
	}
	for _, cs := range b.cases {
		p.stage(b, cs)
	}
	other := trial.NewSide(turn.Baseline(b.Baseline, p.Workspace.Platform.Assistant, p.Work.Side.Catalog), b.endpoint)
	c := &trial.Comparison{Name: b.Name, Sides: [2]*trial.Side{p.Work.Side, other}, Cases: b.cases, Screen: p.rules.caseScreen()}
	matched := p.History.Newest(versions.Matched, "", func(e *versions.Event) bool {
		return e.Conditions == p.scope(b) && e.Detail.Basis == b.basis() && p.trustsAll(e, b)
	})
	rounds := versions.Read[versions.Rounds](matched)
	outgrown := matched == nil || p.outgrown(b, rounds)
	if e := p.History.Record(versions.Compared, "", p.scope(b)); e != nil && p.trustsAll(e, b) {
		b.pending = versions.Read[versions.Rounds](e)
	}
	if stands && (outgrown || !p.isRedAnyway() && (b.pending.Lost || p.restaged(c, rounds))) {
		p.addAccountable(b, matched != nil || !slices.ContainsFunc(b.owners, func(k *Kind) bool { return !k.passed }))
	}
	if b.ownersWait {
		p.addAccountable(b, false)
	}
	if len(b.accountable) > 0 {
		p.planComparison(b, c, rounds, !outgrown && b.earnedAPass())
	}
}

// lacksItsKinds reports whether a baseline that has been matched cannot be played, since all its kinds are refused.
// If an edit passed meanwhile, nothing would hold it to those cases later.
func (p *Plan) lacksItsKinds(b *baselinePlan) bool {
	return !slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.entry != nil }) && p.History.Record(versions.Matched, "", p.scope(b)) != nil
}

// hasPassedBefore reports whether some kind of the baseline has ever passed, and none is refused.
func (b *baselinePlan) hasPassedBefore() bool {
	return slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.lastPass != nil }) && !slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.entry == nil })
}

// earnedAPass reports whether some kind of the baseline has passed as it is today. Only then does the baseline's last
// match still count after the other kinds in its scenes have changed.
func (b *baselinePlan) earnedAPass() bool {
	return slices.ContainsFunc(b.owners, func(k *Kind) bool { return !k.isEditedSincePass() })
}

func (p *Plan) trustsAll(e *versions.Event, b *baselinePlan) bool {
	return !slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.entry != nil && !p.trusts(e, k) })
}

// inView returns the kinds that are in the scene of some case.
func (b *baselinePlan) inView() map[string]bool {
	kinds := map[string]bool{}
	for _, cs := range b.cases {
		for _, name := range cs.Scenes[0].Kinds() {
			kinds[name] = true
		}
	}
	return kinds
}

// addAccountable makes the changed kinds in a baseline's scenes accountable for its comparison. If the turns have
// certainly changed and no such kind has, any changed kind is accountable, or else the baseline's own kinds are.
func (p *Plan) addAccountable(b *baselinePlan, certainly bool) {
	inView := b.inView()
	changed := slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool {
		return k.entry == nil || k.passed || !k.isEditedSincePass()
	})
	causes := slices.DeleteFunc(slices.Clone(changed), func(k *Kind) bool { return !inView[k.Name] && len(k.Contribution.Intents) == 0 })
	if certainly && len(causes) == 0 && (len(b.accountable) == 0 || b.pending.Lost && len(changed) == 0) {
		if causes = changed; len(causes) == 0 {
			b.accountable = append(b.accountable, slices.DeleteFunc(slices.Clone(b.owners), func(k *Kind) bool { return !k.passed || !k.selected || k.narrowed })...)
		}
	}
	for _, k := range causes {
		if k.needsCoverage && !slices.Contains(b.accountable, k) {
			b.accountable = append(b.accountable, k)
		}
	}
}

// stage gives both sides of a case the same scene and results, and scores them alike: with
// no regard to args, which are in the assistant's terms, or to intents, which a baseline lacks.
func (p *Plan) stage(b *baselinePlan, cs *trial.Case) {
	k, lacking := p.caseKind(b.Baseline, cs.Ask.Ask)
	if lacking != "" {
		cs.Stuck = "it needs " + lacking + ", which the review refuses"
		return
	}
	if why := p.untested(cs.Ask.Ask); why != "" {
		cs.Stuck = "it " + why
		return
	}
	scene := p.Work.Side.Planner.Offering(k, cs.Ask.Ask, b.Kinds)
	cs.Scenes = [2]turn.Scene{scene, scene}
	cs.Scoring = trial.Scoring{IgnoreArgs: true, IgnoreIntent: true, AnyOwn: b.Kinds, Results: b.Results}
}

// caseKind finds the kind of a case's tool, or the refused tool or kind for lack of which the case would prove nothing.
func (p *Plan) caseKind(b *workspace.Baseline, ask *workspace.Ask) (k *turn.Kind, lacking string) {
	for _, name := range slices.Concat(ask.WantedTools(), []string(ask.MustNotPick)) {
		switch tool := p.Work.Side.Catalog.Tool("", name); {
		case tool != nil:
			k = cmp.Or(k, tool.Kind)
		case name != workspace.AnyOwnTool && !p.Work.Side.IsCore(name):
			return nil, name
		}
	}
	var needed []string
	if k == nil || slices.Contains(ask.MustNotPick, workspace.AnyOwnTool) {
		needed = append(needed, b.Kinds...)
	}
	if ask.Panels != nil {
		needed = append(needed, turn.Scene{Panels: *ask.Panels}.Kinds()...)
	}
	for _, name := range needed {
		if other := p.byName[name]; other != nil {
			if other.entry == nil {
				return nil, name
			}
			k = cmp.Or(k, other.entry)
		}
	}
	return k, ""
}
