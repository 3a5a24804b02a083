package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A confusion is a proven harm to one ask, with the kind that is blamed for it.
type confusion struct {
	owner  *Kind
	ask    *trial.Ask
	harm   *trial.Harm
	rival  string
	blamed *Kind
	waiver *workspace.Waiver
}

// judgeScene turns how one ask did in one scene into failures of the kinds that are to blame.
func (d *Decision) judgeScene(k *Kind, b *trial.Batch, f *trial.Finding) {
	j := d.of(k)
	if f.Ask.Waived {
		if f.Floor == scoring.Fail {
			j.waived = append(j.waived, failureOf(k, f.Ask, nil, b.Staging))
		}
		return
	}
	for _, o := range f.Series.Outcomes {
		for _, name := range o.Called {
			if o.Passed && (slices.Contains(o.Chose, name) || slices.ContainsFunc(f.Ask.MustPick, func(p workspace.Pick) bool { return len(p.Tools) == 1 && p.Has(name) })) {
				j.picked[name] = true
			}
		}
	}
	for _, harm := range f.Harms {
		d.judgeHarm(k, f.Ask, harm)
	}
	if f.Own {
		d.failedAlone[f.Ask] = true
		d.blameTakers(k, b, f)
		if d.blameNeeded(k, b, f.Ask) {
			return
		}
	}
	// In its own scene an ask must hold for its kind to pass, whoever is at fault.
	if f.Own || f.Floor == scoring.Fail && d.isOwn(b) {
		j.failedAsks = append(j.failedAsks, f.Ask.ID)
	}
	if f.Floor == scoring.Fail && d.isOwn(b) && f.Stuck != "" { // the failure is proven, though the run stopped before its cause was
		j.unconfirmed = append(j.unconfirmed, failureOf(k, f.Ask, nil, plan.Staging{}))
	}
	if !f.Own {
		return
	}
	failure := failureOf(k, f.Ask, nil, b.Staging)
	failure.ByEdit = f.Before == scoring.Pass
	j.blame(failure)
	if f.Before == scoring.Fail {
		j.drifted, j.lastPassFails = append(j.drifted, f.Ask.ID), j.lastPassFails || d.wasInLastPass(k, f.Ask)
	}
	if limit := d.rules.MaxSamples; f.Unproven && d.rules.samples == 0 && limit < workspace.DefaultRelease().MaxSamples && f.Series.Tally().Passed > 0 {
		j.notes = append(j.notes, fmt.Sprintf("%s/%s failed only by the majority of %d samples, which may be noise: raise max_samples, or leave it out", k.Name, f.Ask.ID, limit))
	}
	if o := f.Series.CommonestFailure(); !d.blamesRivals && o != nil && o.Taker != "" { // an author is shown what was called, at no further cost
		harm := &trial.Harm{Rivals: []string{o.Taker}, Staging: b.Staging, With: f.Series}
		d.confusions = append(d.confusions, confusion{owner: k, ask: f.Ask, harm: harm, rival: o.Taker})
	}
}

// blameTakers fails a changed kind that took a sample of an unchanged kind's critical ask, or the commonest miss of one with a
// floor of its own. A theft that fails such an ask need not be common enough for a comparison to prove it.
func (d *Decision) blameTakers(owner *Kind, b *trial.Batch, f *trial.Finding) {
	if !d.blamesRivals || !owner.unchanged {
		return
	}
	var misses []*scoring.Outcome
	what := "a sample of the critical ask"
	if f.Ask.Critical {
		misses = f.Series.Outcomes
	} else if o := f.Series.CommonestFailure(); o != nil && f.Ask.MinPassRate > 0 {
		misses, what = append(misses, o), "more than min_pass_rate allows of"
	}
	for _, o := range misses {
		if taker := d.byName[o.Taker]; taker != nil && !taker.unchanged {
			d.of(taker).add(scoring.Fail, "%s took %s %s/%s", o.TakenBy, what, owner.Name, f.Ask.ID)
			d.of(taker).blame(failureOf(owner, f.Ask, []string{o.Taker}, b.Staging))
			return
		}
	}
}

// blameNeeded blames an unchanged kind's failed ask on the changed kinds whose tools it must pick or may have searched for, and reports whether there were any.
func (d *Decision) blameNeeded(owner *Kind, b *trial.Batch, ask *trial.Ask) (blamed bool) {
	names := ask.Needs
	if owner.searched[ask] && len(names) == 0 {
		names = b.Beyond
	}
	for _, name := range names {
		if needed := d.byName[name]; d.blamesRivals && owner.unchanged && !needed.unchanged && !d.isOwn(b) {
			d.of(needed).add(scoring.Fail, "%s/%s needs or searches for one of its tools, and no longer holds", owner.Name, ask.ID)
			d.of(needed).blame(failureOf(owner, ask, []string{name}, b.Staging))
			blamed = true
		}
	}
	return blamed
}

func failureOf(k *Kind, ask *trial.Ask, rivals []string, staging plan.Staging) versions.Failure {
	f := versions.Failure{Kind: k.Name, Ask: ask.ID, Digest: versions.Short(ask.Digest), Rivals: rivals, Harder: staging.Harder}
	if len(rivals) > 0 || f.Harder != "" {
		f.Tests, f.OwnScene = ask.Set, staging.IsOwn()
	}
	return f
}

// waiverOf returns the waiver that accepts a harm to an ask, or nil. None accepts a harm that is left where its taker was forgiven.
func (p *Plan) waiverOf(k *Kind, ask *trial.Ask, harm *trial.Harm) *workspace.Waiver {
	if t := harm.With.Trial; t != nil && len(t.Rubric.Takers) > 0 {
		return nil
	}
	for _, w := range p.waivers(k, ask) {
		if w.TakenBy != "" && w.TakenBy == harm.TakenBy() && !p.offendsOtherwise(k, ask, harm.With) {
			return &w
		}
	}
	return nil
}

// offendsOtherwise reports whether a series has wrong calls that no waiver of the ask names, or flaws that none can excuse: in any
// sample if the ask is critical, and otherwise in more samples than noise would explain.
func (p *Plan) offendsOtherwise(k *Kind, ask *trial.Ask, s *trial.Series) bool {
	const noise, neverWaived = 0.25, scoring.ForbiddenWords | scoring.Unanswered | scoring.UnaskedCall | scoring.StrayProposal | scoring.WrongArguments
	unwaived := func(name string) bool {
		return !slices.ContainsFunc(p.waivers(k, ask), func(w workspace.Waiver) bool { return w.TakenBy == name })
	}
	offences := 0
	for _, o := range s.Outcomes {
		if slices.ContainsFunc(o.Offenders(), unwaived) || o.Flaws&neverWaived != 0 {
			offences++
		}
	}
	return ask.Critical && offences > 0 || float64(offences) > noise*float64(len(s.Outcomes))
}

// judgeHarm blames a harm on the kind that has changed. If both have changed, or neither has, or the rival has lost its pass for it, it blames the rival.
// Of several rivals that do harm only together, it blames one that takes most of the misses.
func (d *Decision) judgeHarm(owner *Kind, ask *trial.Ask, harm *trial.Harm) {
	waiver := d.waiverOf(owner, ask, harm)
	rivals := make([]*Kind, len(harm.Rivals))
	for i, name := range harm.Rivals {
		rivals[i] = d.byName[name]
	}
	if slices.ContainsFunc(rivals, func(r *Kind) bool { return !r.unchanged }) {
		rivals = slices.DeleteFunc(rivals, func(r *Kind) bool { return r.unchanged })
	}
	if taker := d.byName[harm.Taker]; slices.Contains(rivals, taker) {
		rivals = []*Kind{taker}
	}
	for _, rival := range rivals {
		c := confusion{owner: owner, ask: ask, harm: harm, rival: rival.Name, waiver: waiver}
		if waiver == nil {
			if c.blamed = rival; !owner.unchanged && rival.unchanged && !rival.lostItsPassFor(owner, ask) {
				c.blamed = owner
			}
			d.of(c.blamed).blame(failureOf(owner, ask, harm.Rivals, harm.Staging))
		}
		if !harm.Lost() { // this ask did no worse; it is on record only to be played again with the asks that did
			continue
		}
		if d.confusions = append(d.confusions, c); c.blamed != nil {
			d.of(c.blamed).add(scoring.Fail, "%s", c.reason())
		}
		if c.blamed == rival && !rival.unchanged && !harm.ByEdit && d.recordsPasses && owner.needsCoverage && owner.lastPass != nil && owner.reworded() {
			d.of(owner).add(scoring.Undecided, "its ask %s does worse beside %s, and both have changed, so its own edit may be the cause", ask.ID, rival.Name)
		}
	}
}

func (c confusion) reason() string {
	proof := c.proof()
	switch takenBy := c.harm.TakenBy(); {
	case c.blamed == c.owner:
		return fmt.Sprintf("its ask %s is taken by %s, which has not changed: %s", c.ask.ID, cmp.Or(takenBy, c.rival), proof)
	case c.harm.ByEdit:
		return fmt.Sprintf("its edit harms %s/%s: %s", c.owner.Name, c.ask.ID, proof)
	case takenBy == "":
		return fmt.Sprintf("it distracts from %s/%s: %s", c.owner.Name, c.ask.ID, proof)
	default:
		return fmt.Sprintf("%s takes %s/%s: %s", takenBy, c.owner.Name, c.ask.ID, proof)
	}
}

// proof gives the pass rates that prove a confusion.
func (c confusion) proof() string {
	p, asks := c.harm.Proof, "it passes"
	if p.Cases > 1 {
		asks = fmt.Sprintf("it and %s pass", words.Count(p.Cases-1, "ask like it", "asks like it"))
	}
	if c.harm.Worsens {
		asks = "apart from what it gets wrong anyway, " + asks
	}
	control := "without"
	if c.harm.ByEdit {
		control = "before the edit"
	}
	return fmt.Sprintf("%s %.0f%% of %d samples beside %s, and %.0f%% %s", asks, 100**p.ThinkyValue, p.Samples, strings.Join(c.harm.Rivals, " and "), 100**p.BaselineValue, control)
}

// keepUnconfirmed records a miss beside rivals that could not be followed up. The next gate plays it again, so a cap or
// an outage cannot make it go away.
func (d *Decision) keepUnconfirmed(kinds []*Kind, b *trial.Batch, f *trial.Finding) {
	rivals := f.Doubted
	if len(rivals) == 0 && b.Confirm && f.Series.Tally().Failed() > 0 {
		rivals = slices.Concat(b.Meets, b.Beyond)
	}
	if len(rivals) == 0 || !d.recordsPasses {
		return
	}
	rivals = slices.Compact(slices.Sorted(slices.Values(rivals)))
	miss := failureOf(d.byName[b.Kind.Name], f.Ask, rivals, b.Staging)
	miss.Unconfirmed = true
	for _, k := range kinds {
		if k.Name == b.Kind.Name || slices.Contains(rivals, k.Name) {
			d.of(k).unconfirmed = append(d.of(k).unconfirmed, miss)
		}
	}
}

// harmed reports whether a rival harms the ask in this scene, and no waiver accepts that.
func (d *Decision) harmed(k *Kind, f *trial.Finding) bool {
	return slices.ContainsFunc(f.Harms, func(h *trial.Harm) bool { return d.waiverOf(k, f.Ask, h) == nil })
}
