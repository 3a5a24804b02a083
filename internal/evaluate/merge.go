package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// merged is what the shards spent and learnt between them.
type merged struct {
	calls    int
	costUSD  *float64
	stopped  error                     // why some shard ended early, or nil
	reached  map[plan.Shard]int        // how many of its own screens each shard began
	rejected map[string]review.Finding // by kind, a tool that the provider rejected
}

// Merge joins the shards of one gate or confusion run. It plans the whole run
// again and plays it from their samples, so its verdicts are those of one
// machine. It calls no model, and it alone writes to the ledger.
func Merge(ctx context.Context, ws *workspace.Workspace, shards []*runs.Run, opts Options) (*result.Result, error) {
	if err := checkComplete(shards); err != nil {
		return nil, err
	}
	spent, err := sumShards(shards)
	if err != nil {
		return nil, err
	}
	var req Request
	if err := json.Unmarshal(shards[0].Request, &req); err != nil {
		return nil, fmt.Errorf("%s: %w", shards[0].Path, err)
	}
	req.Shard, req.Model = "", cmp.Or(opts.Model, req.Model)
	s, err := open(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.merged = spent
	for _, shard := range shards {
		if err := s.sameInputs(shard); err != nil {
			return nil, fmt.Errorf("cannot merge shard %s: %w", shard.Shard, err)
		}
	}
	if len(spent.rejected) > 0 { // a rejection leaves no sample, so playing the samples again cannot find it
		s.input.Rejected = spent.rejected
		if err := s.replan(); err != nil {
			return nil, err
		}
	}
	return s.execute(ctx, shards)
}

// checkComplete returns an error unless the runs are all the shards of one command, each once.
func checkComplete(all []*runs.Run) error {
	if len(all) == 0 {
		return errors.New("no shards to merge")
	}
	var first plan.Shard
	have := map[int]*runs.Run{}
	for _, run := range all {
		shard, err := plan.ParseShard(run.Shard)
		first = cmp.Or(first, shard)
		switch {
		case err != nil || shard.Count == 0:
			return fmt.Errorf("run %s is not a shard", run.ID)
		case shard.Count != first.Count || run.Command != all[0].Command:
			return fmt.Errorf("%s shard %s and %s shard %s are not parts of one run", all[0].Command, first, run.Command, shard)
		case have[shard.Index] != nil:
			return fmt.Errorf("shard %s is there twice: %s and %s", shard, have[shard.Index].Path, run.Path)
		}
		have[shard.Index] = run
	}
	var missing []string
	for i := 1; i <= first.Count && len(have) < first.Count; i++ {
		if have[i] == nil {
			missing = append(missing, strconv.Itoa(i)+"/"+strconv.Itoa(first.Count))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing shards: %s", words.Some(missing))
	}
	return nil
}

func sumShards(shards []*runs.Run) (*merged, error) {
	m := &merged{costUSD: new(0.0), reached: map[plan.Shard]int{}, rejected: map[string]review.Finding{}}
	for _, shard := range shards {
		res, err := shard.Result()
		if err != nil {
			return nil, err
		}
		part, _ := plan.ParseShard(shard.Shard) // checkComplete has parsed it
		m.calls, m.reached[part] = m.calls+res.Calls, shard.Reached
		maps.Copy(m.rejected, gate.Rejections(res))
		switch {
		case res.Stopped != "":
			m.stopped = errors.New(res.Stopped)
		case m.stopped == nil && res.Coverage != nil && res.Coverage.BudgetSpent:
			m.stopped = runner.ErrReserved
		}
		scoring.AddKnown(&m.costUSD, res.CostUSD)
	}
	return m, nil
}
