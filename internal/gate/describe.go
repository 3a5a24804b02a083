package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// maxReasons bounds the reasons listed for one kind. The asks and confusions hold the rest.
const maxReasons = 10

// Describe returns the Result, but for what only the caller knows: the command, the times, the totals and the spend.
// commandLine turns the arguments of a thinkyeval command into a line for a shell.
func (d *Decision) Describe(commandLine func(args ...string) string) *result.Result {
	return newDescriber(d, commandLine).describe()
}

// A describer works out the Result of a Decision.
type describer struct {
	*Decision
	commandLine func(args ...string) string
	vocabulary  func() *words.Vocabulary // of all the tools' descriptions

	prompts *result.Prompts
	scenes  map[promptKey]shownScene
}

func newDescriber(d *Decision, commandLine func(args ...string) string) *describer {
	return &describer{d, commandLine, sync.OnceValue(d.vocabulary), result.NewPrompts(), map[promptKey]shownScene{}}
}

func (d *describer) describe() *result.Result {
	res := &result.Result{
		Format: result.Format, Run: d.run, Subject: d.subject, Prompts: d.prompts,
		Verdict: d.Verdict, Model: d.Model, Builtin: d.Builtin(), Assistant: d.assistantID,
		Versions: map[string]string{}, Shard: d.Shard.String(), Forced: d.force, Waivers: d.Workspace.Release.Waive, Warnings: d.warnings(),
		Kinds: []result.Kind{}, Asks: d.describeAsks(), Comparisons: []baseline.Comparison{},
		Confusions: d.describeConfusions(), Coverage: d.coverage(),
	}
	if d.adHoc != nil && len(d.adHoc.MustPick)+len(d.adHoc.MustNotPick) == 0 {
		res.Answer = "Its choice of tools is not judged without --must-pick or --must-not-pick."
	}
	if d.Stopped != nil {
		res.Stopped = d.Stopped.Error()
	}
	for _, c := range d.Work.Comparisons {
		d.describeComparison(res, c.Name, d.found.Comparisons[c])
	}
	if d.variant != "" {
		res.Answer = d.answerVariant(res.Comparisons)
	}
	if d.night != nil {
		res.Drifts = d.drifts(d.tonight)
	}
	proven, listed := map[string]bool{}, map[string]int{}
	for _, a := range res.Asks {
		listed[a.Kind]++
		proven[a.Kind] = proven[a.Kind] || a.Verdict == scoring.Fail && !a.Unproven && a.Waived == ""
	}
	for _, k := range d.Kinds {
		res.Versions[k.Name] = k.Version
		if !d.reports(k) {
			continue
		}
		res.Kinds = append(res.Kinds, d.describeKind(k, proven[k.Name], listed[k.Name]))
		if x := d.found.Kinds[k.exam]; x != nil {
			for _, c := range x.Changes {
				d.describeComparison(res, result.LastPass+k.Name, c)
			}
		}
	}
	if d.ref != nil {
		d.describeAgainstRef(res)
	}
	return res
}

// describeKind is told whether any of the kind's asks is proven to fail, and how many the result lists.
func (d *describer) describeKind(k *Kind, proven bool, listed int) result.Kind {
	j := d.of(k)
	r := result.Kind{
		Kind: k.Name, Version: k.Version, Conditions: k.key.Conditions, Verdict: d.verdictOf(k), Why: cmp.Or(j.unplayed, k.Why), Reasons: words.Few(j.reasons, maxReasons), Ledger: j.ledger,
		Narrowed: k.narrowed, Edits: k.edits, Accepted: j.accepted, Refusals: k.Review.Refusals, Advice: k.Review.Warnings,
		HeldToBaselines: d.recordsPasses, Unproven: len(j.failedAsks) > 0 && j.failures == 1 && !proven,
	}
	for _, b := range k.baselines {
		r.Baselines = append(r.Baselines, b.Name)
	}
	if x := d.found.Kinds[k.exam]; x != nil && x.Floor != "" {
		r.Floor, r.UnderFloor = &x.Tally, x.Floor == scoring.Fail
	}
	if d.recordsPasses && k.needsCoverage && d.Shard.Count == 0 {
		r.Spared = len(k.asks) - listed
	}
	if k.evaluated {
		r.Tools = k.toolCoverage()
	}
	r.Weakened = k.weakened
	if before := d.demandsBefore(k); before != nil {
		r.Weakened = k.demands().WeakenedSince(before)
	}
	switch {
	case !k.advised:
	case d.Workspace.Platform.Rules().Gated:
		d.advise(k, &r)
	default: // a benchmark's kinds are not on their way to the gate
		r.Refusals, r.Advice, r.Tools = nil, nil, nil
	}
	return r
}

func (d *Decision) demandsBefore(k *Kind) versions.Demands {
	if !k.evaluated {
		return nil
	}
	return d.History.Demands(k.Name)
}

// advise tells an author what still stands between a kind and the gate.
func (d *Decision) advise(k *Kind, r *result.Kind) {
	r.BeforeGate = d.adHoc == nil || len(k.Review.Refusals) > 0 // someone who tries one ask wants only its answer
	platform := &d.Workspace.Platform
	for _, t := range k.Contribution.Tools {
		if _, listed := platform.ReviewList[t.Name]; !listed && !k.External && platform.Rules().RegistrationReview {
			effect := workspace.Read
			if t.Effect == workspace.Propose {
				effect = t.Effect
			}
			r.ReviewList = append(r.ReviewList, fmt.Sprintf("%s: %s", t.Name, effect))
		}
	}
	others := len(slices.DeleteFunc(slices.Clone(k.Review.Refusals), func(f review.Finding) bool { return f.Rule == review.NotReviewed }))
	if others > 0 {
		r.ToGate = append(r.ToGate, fmt.Sprintf("fix %s of the review", words.Count(others, "refusal", "refusals")))
	}
	if len(d.of(k).failedAsks) > 0 {
		r.ToGate = append(r.ToGate, "make every ask hold")
	} else if rate := d.passRate(k); rate < d.rules.MinPassRate && !k.narrowed {
		r.ToGate = append(r.ToGate, fmt.Sprintf("lift its asks together from about %.0f%% to the floor of %.0f%%", 100*rate, 100*d.rules.MinPassRate))
	}
	for _, gap := range d.gaps(k, d.of(k).picked) {
		r.ToGate = append(r.ToGate, gap.reason)
	}
}

// passRate is the mean pass rate of a kind's asks in their own scenes, or NaN if none was played.
func (d *Decision) passRate(k *Kind) float64 {
	sum, asks := 0.0, 0.0
	d.eachFinding(k.exam.Batches, func(_ *Kind, _ *trial.Batch, f *trial.Finding) {
		if f.Floor == scoring.Pass && !f.Ask.Waived {
			sum, asks = sum+f.Series.Tally().Rate(), asks+1
		}
	})
	return sum / asks
}

// coverage counts the pairs of an ask and a rival. It is nil for a run that tests no pairs.
func (d *Decision) coverage() *result.Coverage {
	narrowedGate := d.recordsPasses && !slices.ContainsFunc(d.Kinds, func(k *Kind) bool { return k.selected && !k.narrowed })
	if !d.blamesRivals || narrowedGate {
		return nil
	}
	c := &result.Coverage{AllPairs: d.night != nil, BudgetSpent: d.budgetSpent}
	for _, b := range d.batches() {
		c.Owed += len(b.Asks) * len(b.Meets)
	}
	d.eachFinding(d.batches(), func(_ *Kind, b *trial.Batch, f *trial.Finding) {
		if f.Stuck == "" {
			c.Tested += len(b.Meets)
		}
		if b.Confirm && len(b.Meets) > 0 && !f.Cut {
			c.Scenes++
		}
	})
	for _, k := range d.Kinds {
		if k.entry == nil {
			c.Untested = append(c.Untested, k.Name)
		}
	}
	return c
}
