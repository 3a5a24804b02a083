package gate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// findings are made up for a Plan, with no sample taken. At first every ask has held in every scene.
type findings struct {
	*trial.Findings
	plan *gate.Plan
}

func series(marks string, taker string) *trial.Series {
	s := &trial.Series{Key: "0123456789"}
	for _, mark := range marks {
		o := &scoring.Outcome{Passed: mark == 'p'}
		if !o.Passed && taker != "" {
			o.Taker, o.TakenBy = taker, taker+"_read_chart"
		}
		s.Outcomes = append(s.Outcomes, o)
	}
	return s
}

func allHeld(p *gate.Plan) findings {
	f := findings{&trial.Findings{Scenes: map[*trial.Batch][]*trial.Finding{}, Kinds: map[*trial.Examination]*trial.Examined{}}, p}
	batches := slices.Clone(p.Work.Screens)
	for _, x := range p.Work.Examinations {
		batches, f.Kinds[x] = append(batches, x.Batches...), &trial.Examined{Floor: scoring.Pass}
	}
	for _, b := range batches {
		for _, ask := range b.Asks {
			f.Scenes[b] = append(f.Scenes[b], &trial.Finding{Ask: p.Work.Asks[ask], Series: series("pp", ""), Floor: scoring.Pass})
		}
	}
	return f
}

// beside returns the finding of a kind's first ask in the scene where it meets a rival.
func (f findings) beside(kind, rival string) *trial.Finding {
	for b, found := range f.Scenes {
		if b.Kind.Name == kind && slices.Contains(b.Meets, rival) && found[0].Ask.ID == "chart-0" {
			return found[0]
		}
	}
	panic(kind + " does not meet " + rival)
}

func (f findings) harm(kind, rival string) {
	f.beside(kind, rival).Harms = []*trial.Harm{{Rivals: []string{rival}, With: series("pfpf", rival), Without: series("pppp", ""), Proof: baseline.Comparison{ThinkyValue: new(0.5), BaselineValue: new(1.0)}}}
}

func (f findings) failAlone(kind, rival string) {
	found := f.beside(kind, rival)
	found.Series, found.Floor, found.Own = series("ffffff", ""), scoring.Fail, true
}

func (f findings) examined() *trial.Examined { return f.Kinds[f.plan.Work.Examinations[0]] }

func (f findings) compare(v scoring.Verdict) {
	f.examined().Changes = []*trial.Compared{{
		Comparison: &trial.Comparison{Sides: [2]*trial.Side{f.plan.Work.Side, f.plan.Work.Side}},
		Verdicts:   []baseline.Comparison{{Set: new(trial.AllAsks), Verdict: v, ThinkyValue: new(0.8), BaselineValue: new(0.9)}},
	}}
}

func TestDecide(t *testing.T) {
	t.Parallel()
	passed := newWorld(t, 3, 0) // alarm, boiler and crane
	passed.model.Perfect = true
	passed.gate()
	release := func(force bool, changed ...int) func(*world) (*gate.Plan, error) {
		return func(w *world) (*gate.Plan, error) {
			for _, i := range changed {
				w.describe(i, 0, testspace.Quirk{})
			}
			return gate.Release(w.input(), force)
		}
	}
	night := func(budget runner.Budget) func(*world) (*gate.Plan, error) {
		return func(w *world) (*gate.Plan, error) { return gate.Night(w.input(), gate.Nightly{Budget: budget}) }
	}
	waiving := func(takenBy string) func(*world) (*gate.Plan, error) {
		return func(w *world) (*gate.Plan, error) {
			w.ws.Release.Waive = []workspace.Waiver{{Ask: "alarm/chart-0", TakenBy: takenBy, Reason: "agreed"}}
			return night(runner.Budget{})(w)
		}
	}
	leaveOut := func(f findings) { f.BudgetSpent, f.Scenes[f.plan.Work.Screens[1]] = true, nil }
	for name, c := range map[string]struct {
		plan    func(*world) (*gate.Plan, error)
		find    func(findings)
		stopped error
		verdict scoring.Verdict
		events  string // those that decide, in order
	}{
		"a harmless change":                   {release(false, 1), func(findings) {}, nil, scoring.Pass, "passed boiler"},
		"a changed rival takes":               {release(false, 1), func(f findings) { f.harm("alarm", "boiler") }, nil, scoring.Fail, "failed boiler"},
		"a changed victim is taken from":      {release(false, 1), func(f findings) { f.harm("boiler", "alarm") }, nil, scoring.Fail, "failed boiler"},
		"both have changed":                   {release(false, 0, 1), func(f findings) { f.harm("alarm", "boiler") }, nil, scoring.Fail, "failed boiler"},
		"an unchanged kind fails alone":       {release(false, 1), func(f findings) { f.failAlone("alarm", "boiler") }, nil, scoring.Fail, "passed boiler, withdrawn alarm"},
		"under the kind's floor":              {release(false, 1), func(f findings) { f.examined().Floor = scoring.Fail }, nil, scoring.Fail, "failed boiler"},
		"worse than the last pass":            {release(false, 1), func(f findings) { f.compare(scoring.Fail) }, nil, scoring.Fail, "failed boiler"},
		"not shown to be no worse":            {release(false, 1), func(f findings) { f.compare(scoring.Undecided) }, nil, scoring.Undecided, ""},
		"force accepts a loss":                {release(true, 0), func(f findings) { f.compare(scoring.Fail) }, nil, scoring.Pass, "passed alarm, passed boiler, passed crane"},
		"force does not lift a floor":         {release(true), func(f findings) { f.examined().Floor = scoring.Fail }, nil, scoring.Fail, "passed boiler, passed crane, withdrawn alarm"},
		"a screen met an outage":              {release(false, 1), func(f findings) { f.beside("alarm", "boiler").Stuck = "status 500" }, nil, scoring.Undecided, ""},
		"a screen was never played":           {release(false, 1), leaveOut, errors.New("a cap"), scoring.Undecided, ""},
		"a night finds a theft":               {night(runner.Budget{}), func(f findings) { f.harm("alarm", "crane") }, nil, scoring.Fail, "withdrawn crane"},
		"a waived theft":                      {waiving("crane_read_chart"), func(f findings) { f.harm("alarm", "crane") }, nil, scoring.Pass, ""},
		"a waiver for another tool":           {waiving("crane_read_notes"), func(f findings) { f.harm("alarm", "crane") }, nil, scoring.Fail, "withdrawn crane"},
		"a night spends its suite's budget":   {night(runner.Budget{MaxCalls: 99, Reserve: 0.1}), leaveOut, nil, scoring.Pass, ""},
		"a night is capped by a flag":         {night(runner.Budget{MaxCalls: 99}), leaveOut, &runner.Capped{Reached: true}, scoring.Undecided, ""},
		"a night's budget could not be kept":  {night(runner.Budget{MaxCost: 9, Reserve: 0.1}), leaveOut, &runner.Capped{}, scoring.Undecided, ""},
		"a night's endpoint dies in a budget": {night(runner.Budget{MaxCalls: 99, Reserve: 0.1}), leaveOut, errors.New("refused"), scoring.Undecided, ""},
		"a night leaves a miss unconfirmed": {night(runner.Budget{MaxCalls: 99, Reserve: 0.1}), func(f findings) {
			f.beside("alarm", "crane").Stuck = "the cap"
		}, &runner.Capped{Reached: true}, scoring.Undecided, ""},
	} {
		w := passed
		p, err := c.plan(&w)
		must(t, err)
		found := allHeld(p)
		c.find(found)
		d := p.Decide("run", found.Findings, c.stopped)
		var events []string
		for _, e := range d.Events {
			if slices.Contains([]versions.Type{versions.Passed, versions.Failed, versions.Withdrawn}, e.Type) {
				events = append(events, string(e.Type)+" "+e.Kind)
			}
		}
		if got := strings.Join(events, ", "); d.Verdict != c.verdict || got != c.events {
			t.Errorf("%s: %s with the events [%s], want %s with [%s]", name, d.Verdict, got, c.verdict, c.events)
		}
	}
}

func TestAnEditInMemoryIsNotPassedOnOldEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 0)
	w.model.Perfect = true
	w.gate()
	version := w.ws.Kinds[0].Version
	w.describe(0, 0, testspace.Quirk{Asks: "the alarm chart", Rate: testspace.At(0)})
	w.ws.Kinds[0].Version = version // as an edit of the contribution alone leaves it
	if res := w.gate(); verdictOf(res, "alarm") != scoring.Fail {
		t.Errorf("got %+v", res.Kinds[0])
	}
}
