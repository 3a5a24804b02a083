package baseline

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// leastSamples is the fewest samples on each side on which a set can pass. The
// higher bars need fewer, since their wider bounds already keep a short run from passing.
func (r Rules) leastSamples() int {
	if r.ChoiceOnly && r.Bar != Usual {
		return 12
	}
	return 40
}

// weighChoice compares the share of samples that each side passed in one set.
// A mean over many cases hides the loss of one, so each is also judged alone.
func weighChoice(cases []*tally, proof int, rules Rules) finding {
	e := estimateOf(cases, func(t *tally) moments { return t.choice })
	f := finding{Comparison: Comparison{Unit: "share", Margin: rules.Margins.Choice, Samples: e.samples}}
	if e.samples == 0 {
		f.undecided("no samples yet")
		return f
	}
	b := choiceBounds(e, len(cases), rules)
	f.BaselineValue, f.ThinkyValue = new(e.base), new(e.thinky)
	f.Difference, f.Low, f.High = new(e.thinky-e.base), new(-b.most), new(-b.least)

	won := filter(cases, func(t *tally) bool { return t.deficit() > 0 || t.missesWorse(rules) && t.evidenceOfLoss(rules) > 0 })
	slices.SortStableFunc(won, func(a, b *tally) int { return cmp.Compare(b.deficit(), a.deficit()) })
	proven := filter(won, func(t *tally) bool { return t.evidenceOfLoss(rules) >= t.ownProof(proof, rules) })
	critical := filter(cases, func(t *tally) bool { return t.Critical && t.thinkyPassed < t.rounds })
	doubtful := filter(won, func(t *tally) bool { return t.looksLost(proof, rules) })
	f.Lost = ids(won)

	switch verdict, least := b.verdict(), rules.leastSamples(); {
	case len(critical) > 0:
		f.fail("the assistant failed a sample of a critical case: %s", some(critical))
	case len(proven) > 0 && proven[0].missesWorse(rules):
		t := proven[0]
		f.fail("the baseline reliably wins %s (on %s both miss, but in %d of %d samples the assistant's miss is the graver)",
			some(proven), t.ID, t.graver, t.rounds)
	case len(proven) > 0:
		t := proven[0]
		f.fail("the baseline reliably wins %s (on %s it passed %d of %d samples, and the assistant %d)",
			some(proven), t.ID, t.baselinePassed, t.rounds, t.thinkyPassed)
	case verdict == scoring.Fail:
		f.fail("the assistant is %.1f points worse, which is more than noise; the baseline wins %s", 100*b.loss, some(won))
	case !rules.ChoiceOnly && !slices.ContainsFunc(cases, func(t *tally) bool { return t.thinkyPassed+t.baselinePassed > 0 }):
		f.undecided("neither side passed any sample, so the set shows nothing: check its cases and counts_as")
	case !rules.ChoiceOnly && showsNothing(cases, rules.Margins.Choice):
		f.undecided("the baseline passed no case that needs a call, so beating it shows nothing: check that its tools' names, schemas and counts_as are those that it uses")
	case e.samples < least:
		f.open, f.single = true, doubtful
		f.undecided("a pass takes %d samples a side and there are %d: raise max_samples to %d, or give the set %s",
			least, e.samples, roundsFor(least, len(cases)), words.Counted(roundsFor(least, rules.MaxSamples), "case"))
	case verdict == scoring.Undecided:
		f.open, f.single = true, doubtful
		f.undecided("a loss of %.1f points is not ruled out; %s", 100*b.margin, b.advice(e, "margins.choice"))
	case len(doubtful) > 0:
		f.single = doubtful
		f.undecided("the baseline may reliably win %s; up to %s of each would decide it (max_samples)",
			some(doubtful), words.Counted(proof-1, "more round"))
	default:
		f.Verdict = scoring.Pass
	}
	return f
}

// showsNothing reports whether the baseline has passed none of the cases that need a call, and the assistant misses more of them than the margin.
// The first is more likely a fault in its file than in the baseline, so only an assistant that hardly misses is sure to match it.
func showsNothing(cases []*tally, margin float64) bool {
	calling, missed := filter(cases, func(t *tally) bool { return t.NeedsCall && t.rounds > 0 }), 0.0
	for _, t := range calling {
		if t.baselinePassed > 0 {
			return false
		}
		missed += 1 - float64(t.thinkyPassed)/float64(t.rounds)
	}
	return missed > margin*float64(len(calling))
}

// choiceBounds bounds the loss over a whole set. A case without any round could
// have gone either way.
func choiceBounds(e estimate, cases int, rules Rules) bounds {
	loss, se := e.base-e.thinky, e.errorWith(1)
	unknown := float64(cases-e.cases) / float64(cases)
	b := bounds{
		loss:   loss,
		least:  max((loss-rules.zFail(e)*se)*(1-unknown)-unknown, -1),
		most:   min((loss+rules.zPass(e)*se)*(1-unknown)+unknown, 1),
		margin: rules.Margins.Choice,
	}
	if rules.ChoiceOnly {
		b.trifle = b.margin / 2
	}
	return b
}

// deficit is the share of a case's samples by which the baseline leads.
func (t *tally) deficit() float64 {
	return float64(t.baselinePassed-t.thinkyPassed) / float64(max(t.rounds, 1))
}

// missesWorse reports whether a case is lost by how Thinky misses, more than by passes. Comparisons on choice alone have floors for that.
func (t *tally) missesWorse(rules Rules) bool { return !rules.ChoiceOnly && t.graver > t.lost }

// lostRounds counts the rounds that a case lost, in the way that it lost most.
func (t *tally) lostRounds(rules Rules) int {
	if t.missesWorse(rules) {
		return t.graver
	}
	return t.lost
}

// evidenceOfLoss is a sequential test of one case: a point for each round that
// Thinky lost, less two for each other round.
func (t *tally) evidenceOfLoss(rules Rules) int { return 3*t.lostRounds(rules) - 2*t.rounds }

// ownProof is the evidence that fails this case. Between equal sides one miss is the graver in up to three rounds of eight, so that takes more.
func (t *tally) ownProof(proof int, rules Rules) int {
	if t.missesWorse(rules) {
		return max(min(proof*3/2, rules.MaxSamples), proof)
	}
	return proof
}

// looksLost reports whether a case looks lost, and more rounds could prove it.
func (t *tally) looksLost(proof int, rules Rules) bool {
	evidence := t.evidenceOfLoss(rules)
	return evidence > 0 && (t.lostRounds(rules) == t.rounds || evidence+rules.MaxSamples-t.rounds >= t.ownProof(proof, rules))
}

// proofOfLoss is the evidence that fails a case. Between equal sides a round is
// lost at most one time in four. The proof is the run of lost rounds that one
// gate in a hundred would show if all of its cases were that noisy.
func proofOfLoss(cases int, rules Rules) int {
	rounds := int(math.Ceil(math.Log(100*float64(max(cases, rules.Questions))) / math.Log(4)))
	return max(min(rounds, rules.MaxSamples), 2)
}
