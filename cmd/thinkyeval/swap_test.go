package main

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// named has the replies say that they are from a model of that name.
func named(name string, a answer) answer {
	return func(req *request) reply {
		r := a(req)
		r.Model = name
		return r
	}
}

func TestAModelThatIsSwappedDuringAGateEarnsItsOwnPasses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		second func(call int64) bool
		exit   int
	}{
		"swapped":  {func(call int64) bool { return call > 8 }, 1},
		"a router": {func(call int64) bool { return call > 8 && call%3 == 0 }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			s.moveToPlain()
			var calls atomic.Int64
			s.model(func(req *request) reply {
				if c.second(calls.Add(1)) {
					return named("m2", except("alarm chart", steps()))(req)
				}
				return named("m1", testspace.Answer)(req)
			})
			o := s.run(c.exit, "gate --concurrency 1")
			equal(t, "samples were set aside", strings.Contains(o.stdout, "stopped answering as m1"), c.exit == 1)
		})
	}
}

func TestShardsThatMetDifferentModelsDoNotMergeIntoAPass(t *testing.T) {
	s := newSite(t, 2)
	s.moveToPlain()
	for i, name := range []string{"m1", "m2"} {
		s.model(named(name, testspace.Answer))
		s.run(0, fmt.Sprintf("gate --shard %d/2", i+1))
	}
	s.run(3, "merge results/runs").says("stopped answering as")
	s.run(1, "versions check")
}

func TestResumingDoesNotPassANewModelOnTheOldOnesSamples(t *testing.T) {
	s := newSite(t, 1)
	s.model(named("m1", testspace.Answer))
	calls := len(s.checkout().run(0, "gate --concurrency 1").requests)
	s.run(3, "gate --concurrency 1 --max-calls", strconv.Itoa(calls-1))
	s.model(named("m2", except("alarm chart", steps())))
	s.run(1, "gate --resume")
	s.run(1, "versions check")
}
