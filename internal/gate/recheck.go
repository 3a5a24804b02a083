package gate

import (
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// planRecheck has a kind's floor tested if two or more of its screens miss, and together they are less than a lead above that floor.
func (p *Plan) planRecheck(k *Kind, lead float64) *trial.Recheck {
	asks := k.pick(func(ask *trial.Ask) bool { return !ask.Waived && p.missingTool(ask) == "" })
	floor := p.rules.kind(false)
	k.exam = &trial.Examination{Kind: k.entry, Batches: p.ownBatches(k, asks, p.rules.own), Floor: floor}
	p.Work.Rechecks = append(p.Work.Rechecks, trial.Recheck{Examination: k.exam, Needed: func(screens scoring.Tally) bool {
		return screens.Failed() >= 2 && floor.Lead(screens) < lead
	}})
	return &p.Work.Rechecks[len(p.Work.Rechecks)-1]
}

// planNightRechecks plans a recheck of each kind that is selected whole. If the screens would take over half of a
// budget, it cannot pay for the rechecks that noise calls for, so as at a gate only screens that fall under the floor do.
func (p *Plan) planNightRechecks(screens []plan.Batch) {
	turns, lead := 0, float64(kindLead)
	for _, b := range screens {
		turns += len(b.Asks)
	}
	if r := p.Rotation(); r != nil && p.night.Budget.Reserve > 0 && turns > r.Turns {
		lead = 0
	}
	for _, k := range p.Kinds {
		if k.entry != nil && k.selected && !k.narrowed {
			p.planRecheck(k, lead)
		}
	}
}

// planGateRechecks plans a recheck of each kind that has a pass and whose asks are screened. A gate has so few screens that
// they seldom lead the floor by much, so only those that fall under it call for one. A failure on record calls for one too.
func (p *Plan) planGateRechecks() {
	screened, onRecord := map[string]bool{}, map[string]bool{}
	for _, b := range p.Work.Screens {
		screened[b.Kind.Name] = true
	}
	for _, k := range p.Kinds {
		for _, f := range k.onRecord {
			onRecord[f.Kind] = onRecord[f.Kind] || f.Floor && k.needsCoverage
		}
	}
	for _, k := range p.Kinds {
		if k.entry == nil || k.exam != nil || !k.unchanged || !screened[k.Name] && !onRecord[k.Name] {
			continue
		}
		r := p.planRecheck(k, 0)
		if r.Together = p.together(k, p.earlierAssistant(p.assistantID)); onRecord[k.Name] {
			r.Floor, r.Needed = p.rules.kind(true), func(scoring.Tally) bool { return true }
		}
	}
}

// judgeRechecks fails the changed kinds without whose changes another kind is back above its floor. If a recheck is undecided, so are they.
func (d *Decision) judgeRechecks() {
	for _, r := range d.Work.Rechecks {
		x := d.found.Kinds[r.Examination]
		if x == nil || r.Together == nil {
			continue
		}
		for _, name := range r.Together.Kinds {
			switch j := d.of(d.byName[name]); {
			case x.Apart == scoring.Pass:
				j.add(scoring.Fail, "beside its change the asks of %s pass %.0f%% of the time together, and min_pass_rate is %g", r.Kind.Name, 100*x.Tally.Rate(), d.rules.MinPassRate)
				j.blame(versions.Failure{Kind: r.Kind.Name, Floor: true, ByEdit: true})
			case x.Floor == scoring.Undecided || x.Apart == scoring.Undecided:
				j.add(scoring.Undecided, "the asks of %s may be under their floor beside it", r.Kind.Name)
			}
		}
	}
}
