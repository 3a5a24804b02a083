package changes

import (
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
)

// falseAlarms bounds the chance that noise alone makes one run look worse than
// another. Half of it is shared among the asks, and half among the kinds (Bonferroni).
const falseAlarms = 0.05

// noise holds the p-values at or below which a fall is more than noise.
type noise struct{ ask, kind float64 }

func newNoise(after *run) noise {
	kinds := map[string]bool{}
	for _, a := range after.Asks {
		kinds[a.Kind] = true
	}
	// All kinds together are one more test.
	return noise{ask: falseAlarms / 2 / float64(len(after.Asks)), kind: falseAlarms / 2 / float64(len(kinds)+1)}
}

// askFell reports whether an ask passes less often than it did. One with no earlier
// sample is held against passing half of the time, which is the least that any ask must.
func (n noise) askFell(was, is *result.Ask) bool {
	if was == nil || was.Samples == 0 {
		return binomialP(is.Tally) <= n.ask
	}
	return exactP([]stratum{{was.Tally, is.Tally}}) <= n.ask
}

// falls tests each kind's asks together. If no kind fell by itself, it tests all kinds together.
func (n noise) falls(p pair) []Fall {
	byKind := map[string][]key{}
	var kinds []string
	var all []key
	for i := range p.after.Asks {
		is := &p.after.Asks[i]
		k := key{is.Kind, is.ID}
		waived := is.Waived != "" || slices.ContainsFunc(p.after.confusions[k], func(c *result.Confusion) bool { return c.Waived != "" })
		if was := p.before.asks[k]; was == nil || was.Digest != is.Digest || was.Samples == 0 || is.Samples == 0 || waived || !slices.Equal(was.Harder, is.Harder) {
			continue
		}
		if byKind[is.Kind] == nil {
			kinds = append(kinds, is.Kind)
		}
		byKind[is.Kind], all = append(byKind[is.Kind], k), append(all, k)
	}
	falls := []Fall{}
	for _, kind := range kinds {
		falls = append(falls, n.fall(p, kind, byKind[kind])...)
	}
	if len(falls) == 0 && len(kinds) > 1 {
		falls = append(falls, n.fall(p, "", all)...)
	}
	return falls
}

// fall returns the Fall of these asks, if there is one. It is explained by the ask that fell most.
func (n noise) fall(p pair, kind string, asks []key) []Fall {
	f := Fall{Kind: kind}
	strata := make([]stratum, len(asks))
	worst := 0
	for i, k := range asks {
		s := stratum{p.before.asks[k].Tally, p.after.asks[k].Tally}
		if strata[i] = s; s.drop() > strata[worst].drop() {
			worst = i
		}
		f.Before.Samples, f.Before.Passed = f.Before.Samples+s.before.Samples, f.Before.Passed+s.before.Passed
		f.After.Samples, f.After.Passed = f.After.Samples+s.after.Samples, f.After.Passed+s.after.Passed
	}
	if exactP(strata) > n.kind {
		return nil
	}
	f.Why = p.why(asks[worst], p.after.takers(asks[worst]))
	return []Fall{f}
}

// A stratum is one ask's samples in the two runs.
type stratum struct{ before, after result.Tally }

func (s stratum) drop() float64 {
	return float64(s.before.Passed)/float64(s.before.Samples) - float64(s.after.Passed)/float64(s.after.Samples)
}

// exactP is the chance that at least so many of the failed samples would be the
// later run's if each ask's pass rate were the same in both runs. For one ask
// it is Fisher's exact test, and for several the exact form of the Cochran-Mantel-Haenszel
// test. Comparing ask by ask cancels how hard each is, and an exact test stays
// right where failures are rare, which a normal approximation does not.
func exactP(strata []stratum) float64 {
	total, observed := distribution{0, []float64{1}}, 0
	for _, s := range strata {
		failures := s.before.Failed() + s.after.Failed()
		if failures > 0 {
			total = total.plus(hypergeometric(s.before.Samples+s.after.Samples, failures, s.after.Samples))
			observed += s.after.Failed()
		}
	}
	return total.atLeast(observed)
}

// binomialP is the chance of at least so many failed samples if each passes half of the time.
func binomialP(t result.Tally) float64 {
	p := 0.0
	for failures := t.Failed(); failures <= t.Samples; failures++ {
		p += math.Exp(logChoose(t.Samples, failures) - float64(t.Samples)*math.Ln2)
	}
	return p
}

// A distribution gives the chance of each count from least upwards.
type distribution struct {
	least   int
	chances []float64
}

// hypergeometric is the number of marked items among those drawn from a population.
func hypergeometric(population, marked, drawn int) distribution {
	d := distribution{least: max(0, drawn+marked-population)}
	for x := d.least; x <= min(marked, drawn); x++ {
		d.chances = append(d.chances, math.Exp(logChoose(marked, x)+logChoose(population-marked, drawn-x)-logChoose(population, drawn)))
	}
	return d
}

// plus is the distribution of the sum. It drops the ends that are too unlikely to matter, which keeps large runs quick.
func (d distribution) plus(other distribution) distribution {
	const negligible = 1e-18
	sum := make([]float64, len(d.chances)+len(other.chances)-1)
	for i, p := range d.chances {
		for j, q := range other.chances {
			sum[i+j] += p * q
		}
	}
	from, to := 0, len(sum)
	for sum[from] < negligible {
		from++
	}
	for sum[to-1] < negligible {
		to--
	}
	return distribution{d.least + other.least + from, sum[from:to]}
}

func (d distribution) atLeast(count int) float64 {
	p := 0.0
	for _, chance := range d.chances[min(max(count-d.least, 0), len(d.chances)):] {
		p += chance
	}
	return p
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1)) // the sign is always positive here
	return value
}
