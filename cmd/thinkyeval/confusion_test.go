package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// pairs gives each ask and other kind that met on the wire with the tools of both bound.
func (o *outcome) pairs() map[string]bool {
	met := map[string]bool{}
	for _, req := range o.requests {
		words := strings.Fields(strings.TrimSuffix(req.Ask, "."))
		if len(words) == 2 { // a must-not ask, which needs its kind's tools bound too
			words = []string{3: words[1], 4: "chart"}
		}
		if req.Step > 0 || len(words) < 5 || !slices.Contains(req.Tools, words[3]+"_read_"+words[4]) {
			continue
		}
		for _, tool := range req.Tools {
			if rival, ok := strings.CutSuffix(tool, "_read_chart"); ok && rival != words[3] {
				met[req.Ask+" "+rival] = true
			}
		}
	}
	return met
}

func TestFiveThievesAmongSixtyKinds(t *testing.T) {
	const kinds = 60
	s := newSite(t, kinds)
	tools := kinds * 5 / 2 // and as many must-pick asks
	var confusions, thieves []string
	for _, theft := range s.PlantThieves(5) {
		confusions, thieves = append(confusions, theft.Kind+"/"+theft.ID+"="+theft.TakenBy), append(thieves, theft.Taker)
	}
	r := s.run(1, "confusion --concurrency 16").confusions(strings.Join(confusions, " "))
	equal(t, "failed kinds", r.failed(), slices.Sorted(slices.Values(thieves)))
	equal(t, "pairs on the wire, owed and tested", []int{len(r.pairs()), r.Coverage.Owed, r.Coverage.Tested}, slices.Repeat([]int{(tools + kinds) * (kinds - 1)}, 3))

	// A kind of 2 tools leaves room for 9 of the others, and one of 3 for 8. Each ask has its own scene too.
	best := tools + kinds*((tools-2+8)/9) + kinds*3/2*((tools-3+7)/8)
	if turns := r.turns("Show me"); turns > best*12/10 {
		t.Errorf("%d turns, confirmations included; the best packing takes %d", turns, best)
	}
	for _, req := range r.requests {
		if len(req.Tools) > 20 {
			t.Fatalf("%d tools were bound for %q", len(req.Tools), req.Ask)
		}
	}
}

func TestAConfusionComesWithACommandThatShowsIt(t *testing.T) {
	s := newSite(t, 8)
	s.PlantThieves(1)
	command := s.run(1, "confusion").Confusions[0].Reproduce
	s.run(1, strings.TrimPrefix(command, "thinkyeval ")).confusions("alarm/chart=hopper_read_totals")
	s.text(0, "report").says("Reads the alarm chart", "Reads the hopper totals")
}

func TestOneStraySampleFailsNobody(t *testing.T) {
	s := newSite(t, 8)
	var strayed atomic.Bool
	s.on("alarm chart", whileBound("hopper_read_chart", func(req *request) reply {
		if !strayed.Swap(true) {
			return call("hopper_read_chart")
		}
		return testspace.Answer(req)
	}, testspace.Answer))
	s.run(0, "confusion").confusions("")
	equal(t, "it strayed", strayed.Load(), true)
}

func TestTheNightWithdrawsAPassThatNoLongerHolds(t *testing.T) {
	s := newSite(t, 3)
	s.run(0, "gate")
	s.text(0, "versions export -o passes.jsonl")
	equal(t, "pairs of a night after a gate", len(s.run(0, "confusion").pairs()), 10*2)

	s.on("alarm chart", whileBound("crane_read_chart", steps(call("crane_read_chart")), testspace.Answer))
	night := s.checkout() // a machine that has no ledger
	night.run(1, "confusion").kinds("alarm=pass boiler=pass crane=fail")
	night.text(0, "versions export --withdrawals -o night.jsonl")
	s.run(0, "gate").free()
	s.run(0, "versions import", night.path("night.jsonl"), "passes.jsonl")
	s.run(1, "versions check crane")
	s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=fail")

	s.model(testspace.Answer)
	s.run(0, "gate --force")
	s.run(0, "versions import", night.path("night.jsonl"))
	s.run(0, "versions check")
}

func TestAWithdrawnKindIsNotPassedOnItsOldSamples(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.on("Thanks, alarm", inTurn("f"))
	s.run(1, "confusion").kinds("alarm=fail boiler=pass")
	s.run(1, "gate").kinds("alarm=fail boiler=skipped")
}

func TestAnOutageWithdrawsNothing(t *testing.T) {
	s := newSite(t, 2)
	s.Model["limits"] = obj{"attempts": 1}
	s.run(0, "gate")
	s.on("alarm", always(reply{Status: 503}))
	s.run(3, "confusion")
	s.run(0, "versions check")
}

func TestUnderABudgetThePairsRotate(t *testing.T) {
	s := newSite(t, 12)
	const budget, owed = 120, 42 * 11
	s.Files["suites/nightly.json"] = obj{"max_calls": budget}
	met := map[string]bool{}
	for night := 1; len(met) < owed; night++ {
		if night > 10 {
			t.Fatalf("%d of %d pairs have met after 10 nights", len(met), owed)
		}
		r := s.run(0, "confusion")
		if len(r.requests) > budget || len(r.requests) < budget*8/10 || r.Coverage.Owed != owed || r.Coverage.Tested > len(r.pairs()) {
			t.Errorf("night %d: %d requests, coverage %v, and %d pairs on the wire", night, len(r.requests), r.Coverage, len(r.pairs()))
		}
		maps.Copy(met, r.pairs())
	}
}

func TestABudgetReachesEveryAskThoughTurnsCostMoreThanEstimated(t *testing.T) {
	t.Parallel()
	for _, budget := range []int{28, 48, 72} {
		t.Run(fmt.Sprint(budget), func(t *testing.T) {
			s := newSite(t, 4)
			s.moveToPlain()
			all := 0
			for _, k := range s.Kinds {
				k.Asks = append(k.Asks, k.MoreAsks(3)...)
				all += len(k.Asks)
			}
			s.Files["suites/nightly.json"] = obj{"max_calls": budget}
			seen := map[string]bool{}
			for night := 1; len(seen) < all; night++ {
				if night > 12 {
					t.Fatalf("%d of %d asks were played in 12 nights of %d calls", len(seen), all, budget)
				}
				r, played := s.run(0, "confusion"), map[string]bool{}
				for _, a := range r.Asks {
					seen[a.Kind+"/"+a.ID], played[a.Kind] = true, true
				}
				for _, k := range r.Kinds {
					equal(t, "whether "+k.Kind+" passes", k.Verdict == "pass", played[k.Kind])
				}
			}
		})
	}
}

func TestCompareOfTwoRunsCountsANewKindThatIsRefused(t *testing.T) {
	s := newSite(t, 1)
	s.run(0, "gate")
	s.Files["evals/boiler/contribution.yaml"] = "["
	s.run(1, "gate")
	s.text(1, "compare").says("boiler")
}

func TestAWaiverOfATakerSparesNoHarderScene(t *testing.T) {
	s := newSite(t, 3)
	s.Files["suites/nightly.json"] = obj{"scenes": "behind-tab"}
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": "crane_read_chart", "reason": "Either will do."}}}
	s.run(0, "confusion")
	s.on("alarm chart", when("alarm; behind a tab", steps()))
	equal(t, "the kinds that fail", s.run(1, "confusion").failed(), []string{"alarm"})
	s.Files["suites/nightly.json"] = obj{"scenes": "behind-tab", "max_calls": 14}
	lacks(t, s.text(0, "confusion").stdout, "fixed")
}

func TestNoiseSeldomLeavesANightUnderABudgetUndecided(t *testing.T) {
	s := newSite(t, 8)
	for _, k := range s.Kinds {
		k.Asks = append(k.Asks, k.MoreAsks(16)...)
	}
	s.Files["suites/nightly.json"] = obj{"max_calls": 600}
	var turns atomic.Int64
	s.model(func(req *request) reply {
		if req.Step == 0 && turns.Add(1)%37 == 0 {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	for range 4 {
		s.run(0, "confusion --concurrency 1")
	}
}

func TestCompareOfTwoRunsLooksPastANewIDAndANewHarderScene(t *testing.T) {
	s := newSite(t, 2)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(40)...)
	s.probe(obj{"must_pick": "alarm_read_chart"})
	var turns atomic.Int64
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && strings.Contains(req.System, "alarm; behind a tab") && turns.Add(1)%4 == 0 {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.on("Probe", steps())
	s.run(1, "confusion")
	alarm.Asks[len(alarm.Asks)-1]["id"], s.Files["suites/nightly.json"] = "hard", obj{"scenes": "behind-tab"}
	s.run(1, "confusion")
	s.text(0, "compare").says("1 still failing")
}

func TestHarderScenes(t *testing.T) {
	t.Parallel()
	for scene, shows := range map[string]func(*request) bool{
		"rival-focused": func(req *request) bool { return !strings.HasPrefix(boundKinds(req), "alarm") },
		"behind-tab":    func(req *request) bool { return strings.Contains(req.System, "alarm; behind a tab") },
		"panel-closed":  func(req *request) bool { return !slices.Contains(req.Tools, "alarm_read_chart") && req.Step == 0 },
	} {
		t.Run(scene, func(t *testing.T) {
			s := newSite(t, 3)
			s.on("alarm chart", func(req *request) reply {
				if shows(req) {
					return reply{Text: "I cannot."}
				}
				return testspace.Answer(req)
			})
			s.run(0, "confusion")
			s.run(1, "run alarm/chart --scene", scene)
			s.Kind("alarm").Asks[0]["scenes"] = scene
			s.run(0, "gate")
			equal(t, "scenes are never averaged", s.run(1, "confusion").ask("alarm/chart").Verdict, "fail")
			delete(s.Kind("alarm").Asks[0], "scenes")
			s.Files["suites/nightly.json"] = obj{"scenes": scene}
			s.run(1, "confusion").kinds("alarm=fail boiler=pass crane=pass")
		})
	}
}

func TestAFullListHoldsTwentyTools(t *testing.T) {
	s := newSite(t, 8)
	req := s.run(0, "run alarm/chart --scene full-list").sent("", 0)
	if n := len(req.Tools); n < 19 || n > 20 || !slices.Contains(req.Tools, "alarm_read_chart") {
		t.Errorf("bound %v", req.Tools)
	}
}

func TestCompareTellsAnEditFromDrift(t *testing.T) {
	s := newSite(t, 3)
	type change struct{ Kind, ID, Cause string }
	var got struct {
		New, Fixed   []change
		StillFailing []change `json:"still_failing"`
	}
	s.on("crane", steps())
	first := s.run(1, "confusion")
	s.model(except("crane chart", steps()))
	s.on("alarm notes", steps())
	s.run(1, "confusion")
	s.run(1, "compare").free().decode(&got)
	equal(t, "new, fixed and still failing", [][]change{got.New, got.Fixed, got.StillFailing},
		[][]change{{{"alarm", "notes", "drift"}}, {{"crane", "notes", "drift"}}, {{"crane", "chart", "drift"}}})

	s.model(testspace.Answer)
	s.Kind("crane").Tools[0].Description += " It is quick."
	s.run(0, "compare", first.Run, s.run(0, "confusion").Run).decode(&got)
	equal(t, "fixed", got.Fixed, []change{{"crane", "chart", "edit"}, {"crane", "notes", "edit"}})
}

func TestCompareWithoutACoreTool(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(17)...)
	whole := func(req *request) reply { return slow(testspace.Answer(req)) }
	s.model(func(req *request) reply {
		switch {
		case slices.Contains(req.Tools, "read_docs") && slices.Contains(req.Tools, "read_usage"):
			return whole(req)
		case slices.Contains(req.Tools, "read_docs"):
			return testspace.Answer(req)
		}
		return except("day 3.", steps())(req)
	})
	s.run(0, "compare --without-core read_usage --concurrency 20").comparisons("alarm=pass ttfw=pass cost=pass")
	s.run(1, "compare --without-core read_docs --concurrency 20").says("day-3")
	s.run(2, "compare --without-core read_dosc").says("read_dosc")
	s.run(1, "versions check alarm")
}

func TestAProposeToolThatTakesAMustNotAskIsBlamed(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Tools[0].Effect = "propose"
	s.on("Thanks, alarm", whileBound("boiler_read_chart", steps(call("boiler_read_chart")), steps()))
	s.run(1, "confusion").kinds("alarm=pass boiler=fail")
}

func TestAMustNotAskRunsWithOtherPanelsOpenAtNight(t *testing.T) {
	s := newSite(t, 3)
	s.on("Thanks, alarm", whileBound("boiler_read_chart", inTurn("f"), steps()))
	equal(t, "verdict", s.run(1, "confusion").ask("alarm/thanks").Verdict, "fail")
}

func TestANightThatIsCutShortStillWithdrawsWhatItProved(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.on("alarm", steps())
	s.run(1, "confusion --max-calls 60 --concurrency 1")
	s.run(1, "versions check alarm")
}
