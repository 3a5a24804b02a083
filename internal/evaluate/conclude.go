package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// conclude turns what was played into verdicts.
func (j *job) conclude(run *runs.Run) (*result.Result, error) {
	res := &result.Result{
		Format: result.Format, Run: run.ID, Command: j.req.Command, Started: run.Started, Seconds: time.Since(run.Started).Seconds(),
		Model: j.thinky.endpoint.name, Builtin: j.thinky.endpoint.builtin(), Assistant: j.assistant.Digest(),
		Versions: map[string]string{}, Shard: j.req.Shard, Forced: j.req.Force, Waivers: j.ws.Release.Waive,
		Totals: j.sampler.totals.result(), Verdict: scoring.Pass,
		Kinds: []result.Kind{}, Asks: j.askResults(), Comparisons: []baseline.Comparison{}, Confusions: j.confusionResults(),
	}
	for _, c := range j.comparisons {
		j.report(c, res)
		res.Builtin = res.Builtin || c.sides[0].endpoint.builtin() || c.sides[1].endpoint.builtin()
	}
	for _, c := range res.Comparisons {
		res.Verdict = scoring.Worst(res.Verdict, c.Verdict)
	}
	j.reportSpend(res)
	j.holdUnfinished(res.Stopped)
	res.Coverage = j.coverage()
	for _, k := range j.kinds {
		res.Versions[k.Name] = k.Version
		if err := j.reportKind(k, res); err != nil {
			return nil, err
		}
	}
	if res.Interrupted {
		res.Verdict = scoring.Worst(res.Verdict, scoring.Undecided)
	}
	if res.Stopped != "" || res.Totals.Unscored > 0 && res.Verdict == scoring.Undecided {
		res.Resume = j.resumeCommand()
	}
	res.Warnings = j.warnings
	return res, nil
}

func (j *job) reportSpend(res *result.Result) {
	if m := j.merged; m != nil {
		res.Calls, res.CostUSD, res.Stopped = m.calls, m.costUSD, m.stopped
		return
	}
	res.Calls, res.CostUSD = j.sampler.runner.Spent()
	if stopped := j.sampler.runner.Stopped(); stopped != nil {
		res.Stopped, res.Interrupted = stopped.Error(), errors.Is(stopped, ErrInterrupted)
	}
	if b := j.budget(); b.MaxCost > 0 && b.MaxCalls == 0 && res.CostUSD == nil && res.Totals.Samples > 0 && !res.Builtin && res.Stopped == "" {
		j.warn("max_cost could not be kept, because some requests' cost is unknown: give the model a price, or set max_calls")
	}
}

func (j *job) resumeCommand() string {
	if j.merged != nil || j.req.Command == candidate {
		return ""
	}
	args := []string{j.req.Command, "--resume"}
	if j.req.Shard != "" {
		args = append(args, "--shard", j.req.Shard)
	}
	return j.commandLine(args)
}

// holdUnfinished leaves undecided each kind that a batch without a verdict could have failed.
func (j *job) holdUnfinished(stopped string) {
	asks, pairs, why := map[*kind]int{}, map[*kind]int{}, map[*kind]string{}
	for _, b := range j.batches {
		left := len(b.Asks) - b.decided
		if left == 0 {
			continue
		}
		involved, counts := []*kind{b.owner}, asks
		if b.Screen && len(b.Meets) > 0 {
			counts = pairs
		}
		for _, name := range b.Meets {
			if j.req.Command != Run {
				involved = append(involved, j.byName[name])
			}
		}
		someChanged := slices.ContainsFunc(involved, func(k *kind) bool { return k.evaluated })
		for i, k := range involved {
			if !k.evaluated && someChanged && (i > 0 || b.Screen) {
				continue
			}
			if i > 0 {
				counts = pairs
			}
			counts[k], why[k] = counts[k]+left, cmp.Or(why[k], b.owner.stuck, stopped)
		}
	}
	for k, reason := range why {
		if asks[k] > 0 {
			k.hold(scoring.Undecided, "%s undecided: %s", count(asks[k], "ask is", "asks are"), reason)
		} else {
			k.hold(scoring.Undecided, "%s with other kinds undecided: %s", count(pairs[k], "scene", "scenes"), reason)
		}
	}
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// some lists the first few of many names.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func (j *job) coverage() *result.Coverage {
	if j.req.Command == Run || j.req.Command == Compare {
		return nil
	}
	c := &result.Coverage{}
	for _, b := range j.batches {
		c.Owed += len(b.Asks) * len(b.Meets)
		c.Tested += b.decided * len(b.Meets)
		if b.Screen && len(b.Meets) > 0 {
			c.Scenes += b.played
		}
	}
	for _, k := range j.kinds {
		if k.entry == nil {
			c.Untested = append(c.Untested, k.Name)
		}
	}
	return c
}

// confusionResults lists each pair of an ask and the tool that took it once, in its smallest scene.
func (j *job) confusionResults() []result.Confusion {
	same := func(a, b result.Confusion) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID), cmp.Compare(a.TakenBy, b.TakenBy))
	}
	all := append([]result.Confusion{}, j.confusions...)
	slices.SortFunc(all, func(a, b result.Confusion) int {
		return cmp.Or(same(a, b), len(a.Scene)-len(b.Scene), cmp.Compare(a.Trial, b.Trial))
	})
	return slices.CompactFunc(all, func(a, b result.Confusion) bool { return same(a, b) == 0 })
}
