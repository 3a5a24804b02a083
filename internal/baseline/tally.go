package baseline

import (
	"math"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// A tally holds the running sums of one case over the rounds read so far.
type tally struct {
	*Case
	index int

	rounds  int
	earlier int // rounds from earlier attempts
	warm    int // rounds in which neither side was cold
	lost    int // rounds that the baseline passed and Thinky failed
	graver  int // rounds in which Thinky's miss was the graver, whether or not the baseline passed

	thinkyPassed, baselinePassed int

	choice, time, usd, tokens moments
}

func (t *tally) fresh() int      { return t.rounds - t.earlier }
func (t *tally) hasUnread() bool { return t.rounds < len(t.Rounds) }
func (t *tally) exhausted() bool { return t.Stuck != "" && !t.hasUnread() }

func (t *tally) readEarlier() {
	for t.hasUnread() && t.Rounds[t.rounds].Thinky.Earlier && t.Rounds[t.rounds].Baseline.Earlier {
		t.read()
	}
	t.earlier = t.rounds
}

// read adds the next round to the sums.
func (t *tally) read() {
	thinky, base := t.Rounds[t.rounds].Thinky, t.Rounds[t.rounds].Baseline
	t.rounds++
	t.thinkyPassed += score(thinky)
	t.baselinePassed += score(base)
	t.lost += max(score(base)-score(thinky), 0)
	if thinky.Gravity() > base.Gravity() {
		t.graver++
	}
	t.choice.add(float64(score(thinky)), float64(score(base)))
	if thinky.Cold || base.Cold {
		return
	}
	t.warm++
	if thinky.TTFWMs != nil && base.TTFWMs != nil {
		t.time.add(math.Log(*thinky.TTFWMs+matchMs), math.Log(*base.TTFWMs+matchMs))
	}
	if thinky.CostUSD != nil && base.CostUSD != nil {
		t.usd.add(*thinky.CostUSD, *base.CostUSD)
	}
	if thinky.Usage != nil && base.Usage != nil {
		t.tokens.add(float64(thinky.Usage.Input+thinky.Usage.Output), float64(base.Usage.Input+base.Usage.Output))
	}
}

func score(o *scoring.Outcome) int {
	if o.Passed {
		return 1
	}
	return 0
}

// moments are the means of paired values, and their sums of squares and
// products about those means.
type moments struct {
	n            int
	thinky, base float64
	tt, bb, tb   float64
}

// add is Welford's update, which leaves exactly no variance in equal values.
func (m *moments) add(thinky, base float64) {
	m.n++
	dt, db := thinky-m.thinky, base-m.base
	m.thinky += dt / float64(m.n)
	m.base += db / float64(m.n)
	m.tt += dt * (thinky - m.thinky)
	m.bb += db * (base - m.base)
	m.tb += dt * (base - m.base)
}

// milliseconds turns the moments of log(time + matchMs) into those of time, by
// the delta method. A case's time is thus a shifted geometric mean, which one
// stalled turn hardly moves, and which is defined for a time of zero.
func (m moments) milliseconds() moments {
	t, b := math.Exp(m.thinky), math.Exp(m.base)
	return moments{n: m.n, thinky: max(t-matchMs, 0), base: max(b-matchMs, 0), tt: m.tt * t * t, bb: m.bb * b * b, tb: m.tb * t * b}
}

// An estimate is the mean of each side over the cases, each case weighing the same.
type estimate struct {
	thinky, base float64
	variance     float64 // of their difference
	oneSample    float64 // the weight of a typical sample in a mean
	cases        int     // with a value
	samples      int
}

// estimateOf pools cases. The cases are fixed and only the model is random, so
// the variance is that within cases. A case with one round shows none, and is
// given its distance from the mean difference, which errs on the wide side.
func estimateOf(cases []*tally, of func(*tally) moments) estimate {
	var e estimate
	var lone moments // of the differences in cases with one round
	for _, t := range cases {
		m := of(t)
		if m.n == 0 {
			continue
		}
		n := float64(m.n)
		e.cases++
		e.samples += m.n
		e.thinky += m.thinky
		e.base += m.base
		e.oneSample += 1 / n
		if m.n == 1 {
			lone.add(m.thinky-m.base, 0)
		} else {
			e.variance += max(m.tt+m.bb-2*m.tb, 0) / (n - 1) / n
		}
	}
	if e.cases == 0 {
		return e
	}
	n := float64(e.cases)
	e.thinky /= n
	e.base /= n
	e.variance += lone.tt + float64(lone.n)*square(lone.thinky-(e.thinky-e.base))
	e.variance /= n * n
	e.oneSample /= n * n
	return e
}

// errorWith is the standard error of the difference, had one more sample
// differed by unseen. It keeps a run without any noise from looking certain.
func (e estimate) errorWith(unseen float64) float64 {
	return math.Sqrt(e.variance + square(unseen*e.oneSample))
}

func square(x float64) float64 { return x * x }
