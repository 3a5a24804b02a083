package main

import (
	"fmt"
	"testing"
)

// shards runs each part on a machine of its own, and returns their results folders.
func (s *site) shards(command string, n int) (folders []string, requests int) {
	for i := 1; i <= n; i++ {
		machine := s.checkout()
		if machine.try(fmt.Sprintf("%s --shard %d/%d", command, i, n)) == 2 { // a shard's verdict covers its part alone
			s.t.Fatalf("shard %d did not run", i)
		}
		requests += len(s.mock.drain())
		machine.run(1, "versions check")
		folders = append(folders, machine.path("results"))
	}
	return folders, requests
}

func TestFourShardsMergedAreOneRun(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"gate", "confusion"} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t, 12)
			s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(20)})
			s.Kind("hopper").Steal(s.Kind("drill"))
			s.on("crane notes", steps())
			whole := s.checkout().run(1, command+" --concurrency 20")
			folders, requests := s.shards(command+" --concurrency 20", 4)
			merged := s.run(1, "merge", folders...).free()
			equal(t, "verdicts", merged.verdicts(), whole.verdicts())
			equal(t, "requests", requests, len(whole.requests))
			s.run(map[string]int{"gate": 0, "confusion": 1}[command], "versions check alarm boiler")
			s.run(1, "versions check hopper")
		})
	}
}

func TestWhatMergeRefuses(t *testing.T) {
	s := newSite(t, 4)
	gate, _ := s.shards("gate", 2)
	again, _ := s.shards("gate", 2)
	night, _ := s.shards("confusion", 2)
	thirds, _ := s.shards("gate", 3)
	s.run(2, "merge", gate[0]).says("2/2")
	s.run(2, "merge", gate[0], gate[1], again[1]).says("2/2")
	s.run(2, "merge", gate[0], night[1])
	s.run(2, "merge", gate[0], thirds[1], thirds[2])

	guide := s.Kind("boiler").Guide
	s.Kind("boiler").Guide += " It is large."
	edited, _ := s.shards("gate", 2)
	s.run(2, "merge", gate...).says("boiler")
	s.run(2, "merge", gate[0], edited[1]).says("boiler")
	s.Kind("boiler").Guide = guide
	s.run(1, "versions check alarm")

	s.run(0, "merge", gate...)
	s.run(0, "gate").free()
	s.run(0, "versions revoke alarm")
	s.run(2, "merge", gate...).says("ledger")
	s.run(1, "versions check alarm")
}

func TestAShardThatWasCutShortMergesToNoPass(t *testing.T) {
	s := newSite(t, 4)
	first, second := s.checkout(), s.checkout()
	first.run(0, "gate --shard 1/2")
	second.run(3, "gate --shard 2/2 --max-calls 3")
	s.run(3, "merge", first.path("results"), second.path("results"))
	s.run(1, "versions check")
}

func TestMergedNightShardsWithdrawAPass(t *testing.T) {
	s := newSite(t, 3)
	s.run(0, "gate")
	s.on("alarm chart", steps())
	shard := s.run(1, "confusion --shard 1/1").Run
	s.run(0, "versions check alarm")
	s.run(1, "merge", shard)
	s.run(1, "versions check alarm")
}
