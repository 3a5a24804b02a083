package main

import (
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// storedResult reads the Result of the latest run in a workspace.
func storedResult(t *testing.T, dir string) *result.Result {
	t.Helper()
	run, err := runs.At(dir).Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	res, err := run.Result()
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// The shards have unequal shares of the kinds, so each stops at another place in the whole plan.
func TestAMergeReadsEverySampleOfShardsThatWereCapped(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command string
		nightly obj
		exit    int
	}{
		"a gate under a flag":      {"gate --max-calls 600", nil, 3},
		"a night under a flag":     {"confusion --max-calls 300", nil, 3},
		"a night under its budget": {"confusion", obj{"max_calls": 300}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 13)
			if c.nightly != nil {
				s.Files["suites/nightly.json"] = c.nightly
			}
			folders, _ := s.shards(c.command, 3)
			samples, tested := 0, 0
			for _, folder := range folders {
				shard := storedResult(t, folder+"/..")
				samples, tested = samples+shard.Totals.Samples, tested+shard.Coverage.Tested
			}
			s.run(c.exit, "merge", folders...).free()
			merged := storedResult(t, s.dir)
			equal(t, "samples", merged.Totals.Samples, samples)
			equal(t, "pairs tested", merged.Coverage.Tested, tested)
			if tested == 0 || tested >= merged.Coverage.Owed {
				t.Errorf("the cap left %d of %d pairs tested, which shows nothing", tested, merged.Coverage.Owed)
			}
		})
	}
}

func TestAShardThatIsRunAgainUnderALowerCapLosesNoSample(t *testing.T) {
	s := newSite(t, 13)
	s.run(3, "gate --shard 1/1 --max-calls 600")
	first := storedResult(t, s.dir)
	s.run(3, "merge", s.run(3, "gate --shard 1/1 --max-calls 1").Run)
	if merged := storedResult(t, s.dir); merged.Coverage.Tested < first.Coverage.Tested {
		t.Errorf("the merge tested %d pairs, and the first attempt %d", merged.Coverage.Tested, first.Coverage.Tested)
	}
}

func TestAMergeRefusesTheKindThatAShardSawRejected(t *testing.T) {
	for i, command := range []string{"gate", "confusion"} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t, 12)
			s.Files["suites/nightly.json"] = obj{"max_calls": 200}
			s.model(whileBound("boiler_read_notes", always(reply{
				Status: 400, Body: `{"error":{"message":"Invalid schema for function 'boiler_read_notes': array schema missing items.","code":"invalid_function_parameters"}}`,
			}), testspace.Answer))
			folders, _ := s.shards(command, 2+i)
			refusals := s.run(1, "merge", folders...).kind("boiler").Refusals
			equal(t, "rejected tool", refusals[0].Tool, "boiler_read_notes")
		})
	}
}
