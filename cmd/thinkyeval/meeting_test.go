package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func TestAChangedTakerFailsAndItsVictimStaysSkipped(t *testing.T) {
	s := newSite(t, 5)
	s.run(0, "gate")
	s.Kind("engine").Steal(s.Kind("boiler"))
	for _, line := range []string{"gate", "gate"} {
		r := s.run(1, line).kinds("alarm=skipped boiler=skipped crane=skipped drill=skipped engine=fail").confusions("boiler/chart=engine_read_notes")
		if turns := r.turns("boiler notes"); turns > 1 {
			t.Errorf("%d turns of the victim's other ask, which has only to meet the taker", turns)
		}
	}
	s.run(1, "gate engine")
	s.run(0, "gate boiler")
	s.run(0, "versions check boiler")
	s.run(1, "versions check engine")
}

func TestAChangedVictimFailsAndItsTakerStaysSkipped(t *testing.T) {
	t.Parallel()
	for name, taker := range map[string]string{"in its own scene": "alarm", "elsewhere": "drill"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 5)
			theft := s.Kind(taker).Steal(s.Kind("engine"))
			all := s.Kinds
			s.Kinds = all[:4]
			s.run(0, "gate")
			s.Kinds = all
			s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=skipped drill=skipped engine=fail").confusions("engine/chart=" + theft.TakenBy)
			s.run(1, "gate engine")
		})
	}
}

func TestWhenBothAreNewTheTakerFails(t *testing.T) {
	s := newSite(t, 8)
	s.Kind("alarm").Asks[0]["panels"] = panels("alarm:focus")
	s.Kind("hopper").Steal(s.Kind("alarm"))
	r := s.run(1, "gate").confusions("alarm/chart=hopper_read_totals")
	equal(t, "failed", r.failed(), []string{"hopper"})
}

func TestOneThiefDoesNotHideAnother(t *testing.T) {
	onBothPlatforms(t, 3, func(_ *testing.T, s *site) {
		s.run(0, "gate")
		s.Kind("boiler").Steal(s.Kind("alarm"))
		s.Kind("crane").Steal(s.Kind("alarm"))
		s.run(1, "gate boiler").kinds("boiler=fail")
		s.run(1, "gate crane").kinds("crane=fail")
		s.checkout().run(1, "confusion").kinds("alarm=pass boiler=fail crane=fail")
	})
}

func TestGatingKindsOneByOneHidesNoTheft(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"alarm", "hopper"}, {"hopper", "alarm"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			s := newSite(t, 8)
			s.Kind("alarm").Asks[0]["panels"] = panels("alarm:focus")
			s.Kind("hopper").Steal(s.Kind("alarm"))
			for _, kind := range order {
				s.try("gate", kind) // whichever is blamed, both may not pass
			}
			s.run(1, "versions check alarm hopper")
			s.run(1, "gate")
		})
	}
}

func TestKindsThatPassedOnSeparateBranchesMustMeet(t *testing.T) {
	s := newSite(t, 3)
	all := s.Kinds
	all[2].Steal(all[1])
	var ledgers []string
	for _, own := range all[1:] {
		s.Kinds = []*testspace.Kind{all[0], own}
		branch := s.checkout()
		branch.run(0, "gate")
		branch.text(0, "versions export -o ledger.jsonl")
		ledgers = append(ledgers, branch.path("ledger.jsonl"))
	}
	s.Kinds = all
	s.run(0, "versions import", ledgers...)
	s.text(1, "versions check alarm").says("the kinds in its scenes have changed")
	s.text(1, "versions check").says("the asks of boiler have not met crane")
	r := s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=fail").confusions("boiler/chart=crane_read_notes")
	equal(t, "turns of alarm, whose scene now has both of the others", r.turns("alarm"), len(all[0].Asks))
	s.run(1, "versions check crane")
	s.run(1, "gate")
}

func TestAThiefCannotHideFromTheScene(t *testing.T) {
	t.Parallel()
	load := func(k *testspace.Kind, how string) {
		for _, tool := range k.Tools {
			tool.Load = how
		}
	}
	for name, c := range map[string]struct {
		tools int
		hide  func(victim, thief *testspace.Kind)
	}{
		"too many tools":      {6, func(_, _ *testspace.Kind) {}},
		"all found by search": {2, func(_, thief *testspace.Kind) { load(thief, "search") }},
		"one found by search": {2, func(_, thief *testspace.Kind) { thief.Tools[1].Load = "search" }},
		"loaded by selection": {2, func(_, thief *testspace.Kind) { load(thief, "selected") }},
		"victim's own scene":  {2, func(victim, _ *testspace.Kind) { victim.Asks[0]["panels"] = panels("alarm:focus") }},
		"victim's scene full": {5, func(victim, _ *testspace.Kind) { victim.Asks[0]["panels"] = panels("alarm:focus boiler crane drill") }},
		"victim's search only": {2, func(victim, _ *testspace.Kind) {
			load(victim, "search")
			victim.Asks[2]["must_not_pick"] = "boiler_read_chart"
		}},
		"signed out": {2, func(_, thief *testspace.Kind) {
			thief.Fields["status"] = "needs-sign-in"
			for _, ask := range thief.Asks {
				ask["panels"] = []obj{{"kind": thief.Name, "status": "ready"}}
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 4)
			thief := s.Add(c.tools)
			theft := thief.Steal(s.Kind("alarm"))
			c.hide(s.Kind("alarm"), thief)
			r := s.run(1, "gate").confusions("alarm/chart=" + theft.TakenBy)
			holds(t, strings.Join(r.kind("engine").Reasons, "\n"), "alarm/chart")
		})
	}
}

func TestARefusedKindBlocksNobodyAndMeetsOnceAccepted(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Steal(s.Kind("alarm"))
	s.ReviewList["boiler_read_chart"] = nil
	s.text(0, "gate alarm").says("ntested")
	clear(s.ReviewList)
	s.run(1, "gate").kinds("alarm=skipped boiler=fail")
}

func TestAWaiverAcceptsOneTheftAndIsAlwaysPrinted(t *testing.T) {
	s := newSite(t, 3)
	theft := s.Kind("boiler").Steal(s.Kind("alarm"))
	waive := func(ask, tool string) {
		s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": ask, "taken_by": tool, "reason": "agreed by both packs"}}}
	}
	waive("alarm/notes", theft.TakenBy)
	s.run(1, "gate")
	waive("alarm/chart", "boiler_read_chart")
	s.run(1, "gate")
	waive("alarm/chart", theft.TakenBy)
	equal(t, "waived", s.run(0, "gate").Confusions[0].Waived, "agreed by both packs")
	s.run(0, "confusion")
	s.run(0, "gate").free()
	for _, format := range []string{"text", "markdown", "html", "junit", "json", "csv"} {
		s.text(0, "report --format", format).says("agreed by both packs")
	}
	s.Files["suites/release.json"] = nil
	s.run(1, "gate")
}

func TestAWaiverDoesNotExcuseAnAskThatFailsAlone(t *testing.T) {
	s := newSite(t, 2)
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": "boiler_read_chart", "reason": "agreed"}}}
	s.on("alarm chart", whileBound("boiler_read_chart", steps(call("boiler_read_chart")), steps()))
	equal(t, "alarm", s.run(1, "gate").kind("alarm").Verdict, "fail")
}

func TestARivalThatOnlyDistractsIsBlamed(t *testing.T) {
	s := newSite(t, 4)
	s.run(0, "gate")
	engine := s.Add(2)
	s.on("alarm chart", whileBound(engine.Tools[0].Name, steps(), testspace.Answer))
	s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=skipped drill=skipped engine=fail")
}

func TestAMeetingThatCouldNotBeScoredIsStillOwed(t *testing.T) {
	s := newSite(t, 2)
	s.Model["limits"] = obj{"attempts": 1}
	s.run(0, "gate")
	s.Add(2).Steal(s.Kind("alarm"))
	s.on("alarm chart", always(reply{Status: 500}))
	s.run(3, "gate")
	s.run(1, "versions check crane")
	s.model(testspace.Answer)
	s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=fail")
}

func TestATheftAfterTheRightCallIsFound(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.Add(2)
	s.on("alarm chart", whileBound("crane_read_chart", steps(call("alarm_read_chart"), call("crane_read_chart")), testspace.Answer))
	s.run(1, "gate").confusions("alarm/chart=crane_read_chart")
}

func whileBound(tool string, bound, otherwise answer) answer {
	return func(req *request) reply {
		if slices.Contains(req.Tools, tool) {
			return bound(req)
		}
		return otherwise(req)
	}
}

func (o *outcome) failed() (kinds []string) {
	for _, k := range o.Kinds {
		if k.Verdict != "pass" && k.Verdict != "skipped" {
			kinds = append(kinds, k.Kind)
		}
	}
	return kinds
}

func TestTwoKindsTooLargeToLoadStillMeet(t *testing.T) {
	s := newSite(t, 0)
	s.Add(6)
	s.Add(6).Steal(s.Kind("alarm"))
	s.run(1, "gate").confusions("alarm/chart=boiler_read_labels")
}

func TestANewAskOfAPassedKindMeetsEveryRival(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(1)...)
	s.on("day 0", whileBound("hopper_read_chart", steps(call("hopper_read_chart")), testspace.Answer))
	equal(t, "failed", s.run(1, "gate").failed(), []string{"alarm"})
}

func TestKindsMeetAgainOnAnotherModel(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.Model["model"] = "other"
	s.on("alarm chart", whileBound("hopper_read_chart", steps(call("hopper_read_chart")), testspace.Answer))
	equal(t, "failed", s.run(1, "gate").failed(), []string{"hopper"})
}

func TestAThiefWhoseVictimIsBrokenForOneGate(t *testing.T) {
	s := newSite(t, 5)
	s.run(0, "gate")
	s.Files["evals/alarm/asks.json"] = "["
	s.run(0, "gate engine")
	s.Kind("engine").Steal(s.Kind("alarm"))
	s.run(3, "gate engine").says("it could not be tried beside alarm")
	s.run(1, "versions check engine")
	delete(s.Files, "evals/alarm/asks.json")
	s.run(1, "gate engine").kinds("engine=fail")
}

func TestAllowCoversOnlyACallOnTheWay(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["allow"] = s.Kind("boiler").Steal(s.Kind("alarm")).TakenBy
	s.run(1, "gate")
}

func TestAnAskWithItsPanelOpenIsOfferedWhatItForbids(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Tools[1].Load = "search"
	s.on("Probe", whileBound("alarm_read_notes", steps(call("alarm_read_notes")), steps()))
	s.probe(obj{"must_not_pick": "alarm_read_notes"})
	probe := s.Kind("alarm").Asks[len(s.Kind("alarm").Asks)-1]
	for _, c := range []struct {
		exit  int
		panel obj
	}{{0, obj{"kind": "boiler"}}, {0, obj{"kind": "alarm", "status": "needs-sign-in"}}, {1, obj{"kind": "alarm"}}} {
		probe["panels"] = []obj{c.panel}
		s.run(c.exit, "run alarm/probe")
		s.run(c.exit, "gate")
	}
}

func TestDeletingEasyAsksPutsTheKindsFloorToTheTest(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(12)...)
	hard := len(alarm.Asks)
	for i := range 100 {
		alarm.Asks = append(alarm.Asks, obj{"ask": fmt.Sprint("Thanks ", i), "must_not_pick": "*"})
	}
	var mu sync.Mutex
	turns := map[string]int{}
	s.on("for day", func(req *request) reply { // two asks in three start lucky
		mu.Lock()
		defer mu.Unlock()
		if req.Step == 0 {
			turns[req.Ask]++
		}
		if n := turns[req.Ask]; req.Step == 0 && (n%3 == 0 || n == 1 && len(turns)%3 == 0) {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.run(0, "gate --concurrency 1")
	alarm.Asks = alarm.Asks[:hard]
	s.run(1, "gate --concurrency 1").says("of the time together")
}

func TestRunOffersAnAskWithPanelsTheRivalsToolThatItForbids(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Tools[1].Load = "search"
	s.probe(obj{"must_not_pick": "boiler_read_notes", "panels": []obj{{"kind": "alarm"}, {"kind": "boiler"}}})
	s.on("Probe", whileBound("boiler_read_notes", steps(call("boiler_read_notes")), steps()))
	s.run(1, "run alarm/probe")
}

func TestAnAskMeetsARivalInItsPanelsThatIsNotReady(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Fields["status"] = "needs-sign-in"
	s.probe(obj{"must_pick": "alarm_read_chart", "panels": []obj{{"kind": "alarm"}, {"kind": "boiler"}}})
	s.on("Probe", whileBound("boiler_read_notes", steps(call("boiler_read_notes")), steps(call("alarm_read_chart"))))
	equal(t, "confusions", len(s.run(1, "confusion alarm").Confusions), 1)
}

func TestACriticalAskMayNotFailInAComparisonEither(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(12)...)
	s.probe(obj{"must_pick": "alarm_read_chart", "critical": true})
	s.on("Probe", steps(call("alarm_read_chart")))
	s.run(0, "gate")
	var comparing atomic.Bool
	var misses, slips atomic.Int64
	s.model(func(req *request) reply {
		comparing.CompareAndSwap(false, !isLoud(req))
		switch probe := strings.Contains(req.Ask, "Probe"); {
		case req.Step == 0 && probe && isLoud(req) && comparing.Load() && slips.Add(1) == 1,
			req.Step == 0 && !probe && strings.Contains(req.Ask, "for day") && !comparing.Load() && misses.Add(1)%7 == 0:
			return reply{Text: "I cannot."}
		case probe:
			return steps(call("alarm_read_chart"))(req)
		}
		return testspace.Answer(req)
	})
	alarm.Guide += " It is loud."
	s.run(1, "gate --concurrency 1").says("1 ask does not hold: probe")
	equal(t, "whether the sides were compared", comparing.Load(), true)
}

func TestAPhraseThatYAMLTakesForAnAnchorIsAnError(t *testing.T) {
	s := newSite(t, 1)
	s.Files["evals/alarm/asks-more.yaml"] = "- ask: Hello.\n  no_tools: true\n  never_says: &nbsp\n"
	s.text(1, "review").says("as an anchor")
}

func TestARivalsHarmlessEditDoesNotClearAnOwnersHarmfulOne(t *testing.T) {
	s := newSite(t, 5)
	s.run(0, "gate")
	own := s.run(0, "run alarm/chart").sent("alarm chart", 0).Tools
	rival := s.Kinds[slices.IndexFunc(s.Kinds, func(k *testspace.Kind) bool { return !slices.Contains(own, k.Tools[0].Name) })]
	guide, thief := rival.Guide, rival.Tools[0].Name
	s.on("alarm chart", when("It is loud.", whileBound(thief, steps(call(thief)), testspace.Answer)))
	s.Kind("alarm").Guide += " It is loud."
	rival.Guide += " It is fine."
	s.run(3, "gate alarm").says("its own edit may be the cause")
	rival.Guide = guide
	equal(t, "the kinds that fail", s.run(1, "gate").failed(), []string{"alarm"})

	s.probe(obj{"must_not_pick": thief})
	s.on("Probe", whileBound(thief, steps(call(thief)), steps()))
	s.run(1, "gate alarm/probe")
}

func TestASceneDemandsNoSearchAndOffersNoToolThatTheAskRulesOut(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Tools[1].Load = "search"
	s.probe(obj{"must_pick": []string{"search_tools", "boiler_read_notes"}})
	s.on("Probe", whileBound("boiler_read_notes", func(req *request) reply {
		if len(req.Results) > 0 && !strings.Contains(req.Results[len(req.Results)-1], "boiler_read_notes") {
			return reply{Text: "Done."}
		}
		return call("boiler_read_notes")
	}, always(search("boiler_read_notes"))))
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, obj{"ask": "Fall back.", "panels": []obj{}, "must_pick": "read_docs", "must_not_pick": "*"})
	s.on("Fall back", whileBound("alarm_read_chart", steps(call("alarm_read_chart")), steps(call("read_docs"))))
	s.run(0, "gate")
}

func TestFirstCallDoesNotPassAReplyThatWasCutBeforeItCouldShowAForbiddenCall(t *testing.T) {
	s := newSite(t, 1)
	s.probe(obj{"must_not_pick": "alarm_read_notes", "first_call": true})
	s.on("Probe", always(reply{Raw: `data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"alarm_read_chart","arguments":"{\"limit\":1}"}}]},"finish_reason":"length"}]}` + "\n\n"}))
	s.run(1, "run alarm/probe").says("cut off")
}

func TestAnInputThatNoModelWouldGetPassesNothing(t *testing.T) {
	t.Parallel()
	beside := func(kind string) []obj { return []obj{{"kind": "alarm"}, {"kind": kind, "context": obj{"plan": "x"}}} }
	for name, c := range map[string]struct {
		keys obj
		exit int
		says string
	}{
		"a set-up panel's context": {obj{"panels": beside("billing")}, 3, "would pass untested"},
		"an absent kind's context": {obj{"panels": beside("zeppelin")}, 3, "would pass untested"},
		"a result for a search":    {obj{"results": obj{"search_tools": "x"}}, 1, "really searches"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			c.keys["must_not_pick"] = "*"
			s.probe(c.keys)
			s.run(c.exit, "gate").says(c.says)
		})
	}
}

func TestAnEmptyTakenByWaivesNothing(t *testing.T) {
	s := newSite(t, 1)
	s.Files["suites/release.yaml"] = "waive:\n  - ask: alarm/chart\n    taken_by:\n    reason: Either will do.\n"
	s.text(2, "gate").says("taken_by is empty")
}

func TestAnAskThatForbidsARefusedKindsToolIsNotSaidToHold(t *testing.T) {
	s := newSite(t, 2)
	s.probe(obj{"must_not_pick": "boiler_read_notes"})
	s.on("Probe", steps())
	guide := s.Kind("boiler").Guide
	s.Kind("boiler").Guide = "Short."
	s.run(3, "gate alarm").says("needs boiler_read_notes, which the review refuses")
	s.Kind("boiler").Guide = guide
	s.run(0, "gate alarm")
}
