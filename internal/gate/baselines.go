package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/plan"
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

// planBaselines plans each baseline once, however many kinds share it.
func (p *Plan) planBaselines() {
	for _, b := range p.baselines {
		b.accountable = slices.DeleteFunc(slices.Clone(b.owners), func(k *Kind) bool { return !k.needsCoverage })
		for _, k := range p.Kinds {
			if k.needsCoverage && k.hasOnRecord(versions.Failure{Baseline: b.Name}) && !slices.Contains(b.owners, k) {
				b.accountable = append(b.accountable, k)
			}
		}
		stands := slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.passed }) || b.earnedAPass()
		if b.ownersWait = len(b.accountable) == 0 && !stands; b.ownersWait && !b.hasPassedBefore() {
			continue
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
		if stands && (outgrown || !p.isRedAnyway() && p.restaged(c, rounds)) {
			p.addAccountable(b, matched != nil || !slices.ContainsFunc(b.owners, func(k *Kind) bool { return !k.passed }))
		}
		if b.ownersWait {
			p.addAccountable(b, false)
		}
		if len(b.accountable) > 0 {
			p.planComparison(b, c, rounds, !outgrown && b.earnedAPass())
		}
	}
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

// growth is how much larger other kinds may make a baseline's turns before it is compared
// again. It is the difference in cost that a comparison always takes for a match.
const growth = 1.02

// outgrown reports whether other kinds have made the assistant's turns larger, or changed the intents, since these
// rounds were taken. Either would change its time and cost.
func (p *Plan) outgrown(b *baselinePlan, rounds versions.Rounds) bool {
	then, now := 0, 0
	for _, cs := range b.cases {
		if kept, ok := rounds.Cases[caseKey(cs)]; ok && cs.Stuck == "" {
			then, now = then+kept.Size, now+p.Work.Side.Size(cs.Scenes[0].Kinds())
		}
	}
	return float64(now) > growth*float64(then) || rounds.Intents != p.intents()
}

// restaged reports whether other kinds have changed the turn of any case since these rounds were taken.
func (p *Plan) restaged(c *trial.Comparison, rounds versions.Rounds) bool {
	return slices.ContainsFunc(c.Cases, func(cs *trial.Case) bool {
		kept, ok := rounds.Cases[caseKey(cs)]
		return ok && cs.Stuck == "" && kept.Trials != p.trialsOf(c, cs, kept)
	})
}

// trialsOf digests all that some rounds of a case would depend on today. A search can reach any kind.
func (p *Plan) trialsOf(c *trial.Comparison, cs *trial.Case, rounds versions.CaseRounds) string {
	if slices.ContainsFunc(rounds.Sides[0], func(m versions.Measured) bool { return m.Searched }) {
		return versions.Short(workspace.Digest([]string{c.Trials(cs), p.allKinds}))
	}
	return versions.Short(c.Trials(cs))
}

// intents digests the intents that kinds add to the step before every turn.
func (p *Plan) intents() string {
	var intents []workspace.Intent
	for _, k := range p.Work.Side.Catalog.Kinds {
		intents = append(intents, k.Contribution.Intents...)
	}
	return workspace.Digest(intents)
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
	if certainly && len(causes)+len(b.accountable) == 0 {
		if causes = changed; len(causes) == 0 {
			b.accountable = slices.DeleteFunc(slices.Clone(b.owners), func(k *Kind) bool { return !k.passed || !k.selected || k.narrowed })
		}
	}
	for _, k := range causes {
		if k.needsCoverage && !slices.Contains(b.accountable, k) {
			b.accountable = append(b.accountable, k)
		}
	}
}

// planComparison starts from the rounds that the ledger has of the same trials, or from those of
// the last match if that stands. After a failure it starts afresh, against a higher bar. If the kinds that
// failed are back as they were at the match, it does so only if a screen of every case gives a reason.
func (p *Plan) planComparison(b *baselinePlan, c *trial.Comparison, matched versions.Rounds, stands bool) {
	c.Rules = p.rules.baseline(c.Sides)
	failed := slices.DeleteFunc(slices.Clone(b.accountable), func(k *Kind) bool { return p.force || !k.hasOnRecord(versions.Failure{Baseline: b.Name}) })
	undone := len(failed) > 0 && stands && !slices.ContainsFunc(failed, func(k *Kind) bool { return k.doubt == "" })
	if undone {
		c.Screen.Bar = baseline.OnRecord
	} else if len(failed) > 0 {
		c.Rules.Bar, matched = baseline.OnRecord, versions.Rounds{}
	}
	var undecided versions.Rounds
	if e := p.History.Record(versions.Compared, "", p.scope(b)); e != nil && p.trustsAll(e, b) && !undone {
		undecided = versions.Read[versions.Rounds](e)
	}
	b.rounds = versions.Rounds{Intents: p.intents(), Cases: map[string]versions.CaseRounds{}}
	for _, cs := range c.Cases {
		if cs.Stuck != "" {
			continue
		}
		key := caseKey(cs)
		kept := versions.CaseRounds{Size: caseSize(c, cs)}
		if earlier, ok := undecided.Cases[key]; ok && earlier.Trials == p.trialsOf(c, cs, earlier) {
			kept = earlier
		} else if earlier, ok := matched.Cases[key]; ok {
			if same := earlier.Trials == p.trialsOf(c, cs, earlier); same || stands {
				cs.Restaged, kept.Size, kept.Sides = undone || !same, earlier.Size, earlier.Sides
			}
		}
		for i, side := range c.Sides {
			for _, m := range kept.Sides[i] {
				cs.Earlier[i] = append(cs.Earlier[i], m.Outcome(side.Endpoint.Config.Price))
			}
		}
		b.rounds.Cases[key] = kept
	}
	b.comparison, p.Work.Comparisons = c, append(p.Work.Comparisons, c)
}

func caseKey(cs *trial.Case) string { return versions.Short(cs.Ask.Name()) }

func caseSize(c *trial.Comparison, cs *trial.Case) int { return c.Sides[0].Size(cs.Scenes[0].Kinds()) }

// keptRounds bounds the rounds of one case that the ledger keeps.
const keptRounds = 200

// roundsAfter returns a baseline's rounds with those of this run, and reports whether it took any or screened a case.
func (p *Plan) roundsAfter(b *baselinePlan, c *trial.Compared) (rounds versions.Rounds, adds bool) {
	rounds = versions.Rounds{Intents: b.rounds.Intents, Cases: map[string]versions.CaseRounds{}}
	for i, cs := range c.Cases {
		kept, n := b.rounds.Cases[caseKey(cs)], len(c.Rounds[i])
		if n == 0 {
			continue
		}
		if cs.Restaged && c.Afresh {
			kept.Size = caseSize(c.Comparison, cs)
		}
		adds, kept.Sides = adds || cs.Restaged || n > len(kept.Sides[0]), [2][]versions.Measured{}
		for side, series := range c.Series[i] {
			for _, o := range series.Outcomes[max(n-keptRounds, 0):n] {
				kept.Sides[side] = append(kept.Sides[side], versions.Measure(o))
			}
		}
		kept.Trials = p.trialsOf(c.Comparison, cs, kept)
		rounds.Cases[caseKey(cs)] = kept
	}
	return rounds, adds
}

// stage gives both sides of a case the same scene and results, and scores them alike: with
// no regard to args, which are in the assistant's terms, or to intents, which a baseline lacks.
func (p *Plan) stage(b *baselinePlan, cs *trial.Case) {
	k, lacking := p.caseKind(b.Baseline, cs.Ask.Ask)
	if lacking != "" {
		cs.Stuck = "it needs " + lacking + ", which the review refuses"
		return
	}
	scene := p.Work.Side.Planner.Scene(k, cs.Ask.Ask, plan.Staging{})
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
