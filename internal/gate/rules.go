package gate

import (
	"cmp"
	"math"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The leads that pass a floor. A lead is how far the passed samples are ahead of the floor, as scoring.Walk counts it.
// docs/statistics.md has the error rates that the figures in this file give.
const (
	screenLead   = 2 // the scene is one among many, so a weak ask has many chances to show
	ownLead      = 5 // an ask that passes 30% of the time reaches this lead in 1 test of 70
	onRecordLead = 9 // such an ask reaches this one in 1 test of 2,000
	kindLead     = 8 // a kind's asks together

	criticalOnRecord = 30 // clean samples that clear a critical ask's failure
	cleanScreens     = 10 // and those that spare a baseline's set a new comparison; a loss of 30% gives as many in 1 test of 35
)

// rules holds the tests of one run. They are made stricter with its size, so that
// it has about the same chance of a false alarm however many asks it plays.
type rules struct {
	workspace.Release
	trials  int // asks planned, counting each scene
	pairs   int // of an ask and a rival
	watches int // over the sets of all kinds
	samples int // if not 0, every ask takes exactly so many
}

// deficit is how far the passed samples must fall behind a floor to fail it. An ask that passes 70% of the time reaches
// a deficit of d with a chance of (3/7)^d, so d grows with the logarithm of the trials.
func (r *rules) deficit() float64 {
	return max(6, math.Ceil(math.Log(float64(r.trials))/math.Log(7.0/3)))
}

// own is an ask's floor in its own scene. Most asks pass it with their first samples.
func (r *rules) own(ask *trial.Ask) scoring.Walk {
	floor := cmp.Or(ask.MinPassRate, workspace.AskFloor)
	w := scoring.Walk{Floor: floor, Up: ownLead, Down: r.deficit(), Clean: scoring.SamplesForFloor(r.MinSamples, floor), Critical: ask.Critical, Min: r.MinSamples, Max: r.MaxSamples}
	if r.samples > 0 {
		w.Min, w.Max = r.samples, r.samples
	}
	return w
}

// screen is an ask's floor in a scene with rivals, where one passed sample is enough for the default floor.
func (r *rules) screen(ask *trial.Ask) scoring.Walk {
	w := r.own(ask)
	w.Up, w.Clean, w.Min = screenLead, scoring.SamplesForFloor(1, w.Floor), 1
	return w
}

// alone is the floor of an ask that has just failed beside rivals and is played again without them. A few lucky first
// samples do not pass it.
func (r *rules) alone(ask *trial.Ask) scoring.Walk {
	w := r.own(ask)
	if w.Clean = 0; ask.Critical {
		w.Clean = ownLead
	}
	return w
}

// onRecord is the floor of an ask with a failure on record. Rerunning the gate must not let luck clear it.
func (r *rules) onRecord(ask *trial.Ask) scoring.Walk {
	w := r.own(ask)
	if w.Up, w.Clean = onRecordLead, 0; ask.Critical {
		w.Clean = criticalOnRecord
	}
	w.AtMax = min(w.Up, w.Lead(scoring.Tally{Samples: w.Max, Passed: w.Max})/2)
	return w
}

// kind is the floor of a kind's asks together.
func (r *rules) kind(onRecord bool) *scoring.Walk {
	w := &scoring.Walk{Floor: r.MinPassRate, Up: kindLead, Down: 2 * r.deficit(), Min: r.MinSamples, Max: r.MaxSamples}
	if onRecord {
		w.Up *= 2
	}
	return w
}

// usualWithoutHistory is the pass rate that is expected of an ask until it has a history.
const usualWithoutHistory = 0.95

// usual is the pass rate to expect of an ask. It errs on the high side, which can lead to a needless comparison and
// never to a missed one.
func usual(history scoring.Tally) float64 {
	return (float64(history.Passed) + usualWithoutHistory) / float64(history.Samples+1)
}

// fall returns a sequential test that tells the usual pass rate from one that is lower by loss.
func fall(usual, loss, falsePass, falseFail float64) scoring.Walk {
	good := min(usual, 0.98) // at 100% a single miss would be a proof
	return scoring.Between(good, max(usual-loss, good/4), falsePass, falseFail)
}

// rivalMargin is the fall beside a rival that must be ruled out, once there is a sign of one.
const rivalMargin = 0.15

// diagnosis returns the tests that follow up a miss. Where every ask has just one scene there are few screens, so smaller falls are worth looking for.
func (r *rules) diagnosis(oneScene bool) *trial.Diagnosis {
	loss, falsePass := 2*rivalMargin, 0.4
	if oneScene {
		loss, falsePass = rivalMargin, 0.1
	}
	return &trial.Diagnosis{
		Alone: r.alone,
		// Some calls go astray to any rival that is bound. One that takes over a quarter of them does harm.
		Theft: scoring.Between(0.985, 0.72, falsePass, 0.0001),
		Fall: func(usual float64, closely bool) scoring.Walk {
			if usual = min(usual, usualWithoutHistory); closely {
				return fall(usual, loss, 0.1, 0.002)
			}
			return fall(usual, loss, falsePass, 0.002)
		},
		Rules: baseline.Rules{ChoiceOnly: true, MinSamples: 2, Margins: workspace.Margins{Choice: rivalMargin}, Bar: baseline.Doubted, Questions: r.pairs},
	}
}

// change returns the rules by which a set of asks is compared with an earlier version of itself.
// A kind has the suite's margin. A tool has three times that, since it has fewer asks and there are more tools.
func (r *rules) change(set string) baseline.Rules {
	margin := max(r.Margins.Choice, 0.02) // a narrower one would take tens of thousands of samples
	if set != trial.AllAsks {
		margin *= 3
	}
	return baseline.Rules{ChoiceOnly: true, MinSamples: 2, Margins: workspace.Margins{Choice: margin}, Bar: baseline.Doubted}
}

// questionsPerRefWatch is how many questions one comparison with a ref counts as, when the chance of a false failure is
// shared out. No floor keeps weak asks out of such a comparison. Their noise makes it take many rounds, and each round
// is another chance of a false failure.
const questionsPerRefWatch = 50

// oneAsk returns the rules by which a single ask is compared with an earlier version of itself. It has twice a tool's margin.
// One with a high floor of its own has twice what that lets it miss, down to 10 points.
func (r *rules) oneAsk(ask *trial.Ask) baseline.Rules {
	rules := r.change("")
	rules.Margins.Choice = min(2*rules.Margins.Choice, workspace.AskFloor, max(2*(1-ask.MinPassRate), 0.1))
	rules.Questions = r.watches * questionsPerRefWatch
	return withEnoughRounds(rules, 1)
}

// withEnoughRounds gives a comparison of so many cases the rounds that it needs if they pass only half the time, when their noise is greatest.
func withEnoughRounds(rules baseline.Rules, cases int) baseline.Rules {
	margin := rules.Margins.Choice
	rules.MaxSamples = max(int(20/(margin*margin))/cases, 10)
	return rules
}

// watch returns the Watch over one set of a changed kind. The kind as a whole and each tool whose text was edited get a
// thorough test. Any other tool gets a shorter one, for a larger fall.
func (r *rules) watch(set string, edited, onRecord bool) *trial.Watch {
	w := &trial.Watch{Set: set, Rules: r.change(set)}
	margin := w.Rules.Margins.Choice
	switch {
	case onRecord:
		w.Rules.Bar = baseline.OnRecord
	case set == trial.AllAsks:
		w.Spare = func(usual float64) scoring.Walk { return fall(usual, 2*margin, 0.005, 0.05) }
	case edited:
		w.Spare = func(usual float64) scoring.Walk { return fall(usual, 1.5*margin, 0.01, 0.05) }
	default:
		w.Spare = func(usual float64) scoring.Walk { return fall(usual, 2*margin, 0.02, 0.02) }
	}
	return w
}

// caseScreen returns the tests of a baseline's cases whose scenes have changed since it was matched.
func (r *rules) caseScreen() trial.CaseScreen {
	return trial.CaseScreen{Each: r.screen, Together: func(earlier scoring.Tally) scoring.Walk {
		walk := fall(usual(earlier), rivalMargin, 0.05, 0.02)
		walk.Clean = cleanScreens
		return walk
	}}
}

// baseline returns the rules of a comparison of two assistants on choice, time and cost.
func (r *rules) baseline(sides [2]*trial.Side) baseline.Rules {
	return baseline.Rules{
		MinSamples: r.MinSamples, MaxSamples: r.MaxSamples, Margins: r.Margins,
		SameModel: modelID(sides[0].Endpoint) == modelID(sides[1].Endpoint),
		Untimed:   sides[0].Endpoint.Builtin() && sides[1].Endpoint.Builtin(),
	}
}
