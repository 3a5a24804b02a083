package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// repeatsResult calls a tool if it is bound, and then answers with its result.
func repeatsResult(tool, args string) answer {
	return func(req *request) reply {
		switch {
		case req.Step > 0:
			return reply{Text: "It is " + req.Results[0]}
		case slices.Contains(req.Tools, tool):
			return call(tool, args)
		}
		return reply{Text: "I cannot."}
	}
}

func TestAnEditToAKindThatAnAskNeedsPlaysThatAskAgain(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*testspace.Kind){
		"load":    func(k *testspace.Kind) { k.Tools[0].Load = "search" },
		"results": func(k *testspace.Kind) { k.Results["boiler_read_chart"] = "ninety" },
		"status": func(k *testspace.Kind) {
			k.Fields["status"] = "unavailable"
			for _, ask := range k.Asks {
				ask["panels"] = []obj{{"kind": "boiler", "status": "ready"}}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			s.Kind("boiler").Results["boiler_read_chart"] = "eighty"
			s.probe(obj{"must_pick": "boiler_read_chart", "says": "eighty"})
			s.on("Probe", repeatsResult("boiler_read_chart", "{}"))
			s.run(0, "gate")
			edit(s.Kind("boiler"))
			s.run(1, "gate").kinds("alarm=skipped boiler=fail").says("alarm/probe")
			s.checkout().run(1, "confusion")
		})
	}
}

func TestAnEditThatCostsTheAsksWhichNeedItsToolFails(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		alarm, boiler := s.Kind("alarm"), s.Kind("boiler")
		alarm.Asks = append(alarm.Asks, alarm.MoreAsks(30)...)
		for day := range 8 {
			alarm.Asks = append(alarm.Asks, obj{"ask": testspace.ShowMe("boiler", "chart", day), "must_pick": "boiler_read_chart"})
		}
		s.on("boiler chart for day", when("It is loud.", missing(0.3)))
		s.run(0, "gate")
		usual := boiler.Tools[0].Description
		boiler.Tools[0].Description += " It is loud."
		for range 2 {
			s.run(1, "gate").kinds("alarm=skipped boiler=fail").says("its edit harms alarm/")
		}
		boiler.Tools[0].Description = usual
		s.run(0, "gate")
	})
}

func TestAnEditToAProfileThatAnAskReadsPlaysThatAskAgain(t *testing.T) {
	s := newSite(t, 2)
	s.Files["evals/boiler/profile.md"] = "eighty"
	s.probe(obj{"must_pick": "read_profile", "says": "eighty"})
	s.on("Probe", repeatsResult("read_profile", `{"kind":"boiler"}`))
	s.run(0, "gate")
	s.Files["evals/boiler/profile.md"] = "ninety"
	s.run(1, "gate")
}

func TestAsksArePlayedAgainWhenANeighbourIsRemoved(t *testing.T) {
	s := newSite(t, 2)
	s.on("Thanks, alarm", func(req *request) reply {
		if slices.Contains(req.Tools, "boiler_read_chart") {
			return testspace.Answer(req)
		}
		return steps(call("alarm_read_chart"))(req)
	})
	s.run(0, "gate")
	s.Kinds = s.Kinds[:1]
	s.run(1, "versions check")
	s.run(1, "gate").kinds("alarm=fail")
}

func TestAHarmlessRemovalIsPaidForOnce(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.Kinds = s.Kinds[:1]
	equal(t, "turns", s.run(0, "gate").turns("alarm"), len(s.Kind("alarm").Asks))
	s.run(0, "gate").free()
	s.run(0, "versions check")
}

func TestANewKindAnswersForTheSceneThatItCompletes(t *testing.T) {
	s := newSite(t, 2)
	s.on("alarm chart", func(req *request) reply {
		if strings.Contains(req.System, "boiler") && strings.Contains(req.System, "crane") {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.run(0, "gate")
	s.Add(2)
	s.run(1, "gate").kinds("alarm=skipped boiler=skipped crane=fail")
}

func TestAJointHarmIsNotBlamedOnABystander(t *testing.T) {
	s := newSite(t, 4)
	s.moveToPlain()
	s.on("alarm chart", whileBound("boiler_read_chart", whileBound("drill_read_chart", steps(), testspace.Answer), testspace.Answer))
	equal(t, "failed", s.run(1, "confusion").failed(), []string{"boiler", "drill"})
}

func TestAsksArePlayedAgainWhenANeighbourAnswersOtherwise(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		s.probe(obj{"must_not_pick": "*"})
		s.on("Probe", repeatsResult("boiler_read_chart", "{}"))
		s.run(0, "gate")
		s.Kind("boiler").Results["boiler_read_chart"] = "a zebra"
		s.run(1, "gate")
	})
}

func TestARefusedKindDoesNotSpareAnotherKindsChangedScene(t *testing.T) {
	s := newSite(t, 3)
	s.Kind("boiler").Results["boiler_read_chart"] = "eighty"
	s.probe(obj{"must_pick": "boiler_read_chart", "says": "eighty"})
	s.on("Probe", repeatsResult("boiler_read_chart", "{}"))
	s.run(0, "gate")
	s.Kind("crane").Guide = "Short."
	s.run(1, "gate").free()
	s.Kind("boiler").Results["boiler_read_chart"] = "ninety"
	s.run(1, "gate boiler").says("alarm/probe needs or searches for one of its tools")
}

func TestANeighboursSmallEditAnswersForABaselinesCases(t *testing.T) {
	t.Parallel()
	for name, taken := range map[string]string{"one case": "day 3", "all cases": "day"} {
		t.Run(name, func(t *testing.T) {
			s, _ := tenCases(t, 2)
			s.run(0, "gate --concurrency 20")
			s.sides(except(taken, when("It is hot.", steps(call("boiler_read_chart")))), testspace.Answer)
			s.Kind("boiler").Guide += " It is hot."
			s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail").says("against old")
			s.run(1, "gate --concurrency 20")
		})
	}
}

func TestAnEditDoesNotPassWhileABaselinesKindIsRefused(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day 3", when("It is hot.", steps(call("boiler_read_chart")))), testspace.Answer)
	s.Kind("boiler").Guide += " It is hot."
	s.Files["evals/alarm/asks.json"] = "["
	s.run(1, "gate").kinds("alarm=refused boiler=undecided").says("could not be tried beside alarm")
	delete(s.Files, "evals/alarm/asks.json")
	s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
}

func TestANeighboursHarmlessEditCostsABaselineOneSampleOfEachCase(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.Kind("boiler").Guide += " It is hot."
	o := s.run(0, "gate")
	equal(t, "turns of the cases", o.turns("day"), 10)
	equal(t, "the baseline was called", slices.ContainsFunc(o.requests, isBaseline), false)
	s.run(0, "gate").free()
}

func TestTwoEditsDoNotExcuseEachOther(t *testing.T) {
	s := newSite(t, 2)
	missesSomeCharts(s, func(req *request) bool { return strings.Contains(req.System, "It is loud.") })
	s.run(0, "gate")
	for _, k := range s.Kinds {
		k.Guide += " It is loud."
	}
	s.run(1, "gate").kinds("alarm=fail boiler=fail").says("last passed for it and for boiler")
	s.run(3, "gate boiler").says("it failed together with alarm")
}

func TestTwoEditsDoNotExcuseEachOtherOneAtATime(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		missesSomeCharts(s, isLoud)
		s.run(0, "gate")
		for _, k := range s.Kinds {
			k.Guide += " It is loud."
		}
		s.run(0, "gate boiler")
		s.run(1, "gate").says("when no other kind is there")
	})
}

func TestNewAsksThatOnlyAnEditPassesDoNotHideItsLoss(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, isLoud)
	s.run(0, "gate")
	alarm := s.Kind("alarm")
	alarm.Guide += " It is loud."
	s.probe(obj{"must_pick": "alarm_read_chart"})
	s.on("Probe", when("It is loud.", steps(call("alarm_read_chart"))))
	s.run(1, "gate").says("with the texts that last passed")
}

func TestANeighbourAnswersForACostThatRisesByLessThanTheMargin(t *testing.T) {
	s, _ := tenCases(t, 2)
	costs := func(input int) answer {
		return amended(func(r *reply) { r.Usage = &mockmodel.Usage{Input: input, Output: 10} })
	}
	s.sides(costs(5000), testspace.Answer)
	s.run(0, "gate --concurrency 20")
	s.sides(costs(5400), testspace.Answer)
	s.Kind("boiler").Guide += " It is hot."
	s.run(1, "gate --concurrency 20").says("dearer")
}

func TestANarrowedGateComparesItsAsksWithTheLastPass(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, isLoud)
	s.run(0, "gate")
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, "gate alarm/chart").says("with the texts that last passed")
}

func TestAToolThatAClashOfNamesPrefixesIsStillComparedWithItsLastPass(t *testing.T) {
	s := newSite(t, 1)
	s.moveToPlain()
	missesSomeCharts(s, func(req *request) bool { return slices.Contains(req.Tools, "alarm__alarm_read_chart") })
	rest := s.mock.answer
	s.model(func(req *request) reply {
		r := rest(req)
		if strings.Contains(req.Ask, "alarm chart") && req.Step == 0 && r.Text != "I cannot." && slices.Contains(req.Tools, "alarm__alarm_read_chart") {
			return call("alarm__alarm_read_chart")
		}
		return r
	})
	s.run(0, "gate")
	s.Files["evals/twin/contribution.yaml"] = "kind: twin\ntools: [{name: alarm_read_chart, description: Sings., effect: read}]"
	s.run(1, "gate alarm").says("with the texts that last passed")
}

func TestAKindHasNotPassedBesideOneWhoseFailureHidIt(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	guide := s.Kind("alarm").Guide
	s.Kind("boiler").Steal(s.Kind("alarm"))
	s.Kind("alarm").Guide += " It is loud."
	s.on("alarm chart", when("It is loud.", steps()))
	s.run(0, "gate boiler")
	s.Kind("alarm").Guide = guide
	s.text(1, "versions check boiler").says("have not met boiler")
}

func TestANeighboursSmallEditAnswersForABaselinesCost(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.sides(when("It is hot.", amended(func(r *reply) { r.Usage = &mockmodel.Usage{Input: 9000, Output: 10} })), testspace.Answer)
	s.Kind("boiler").Guide += " It is hot."
	s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail").says("dearer")
}

func TestRoundsThatOnlyAScreenLetStandDoNotSpeakForOtherPrices(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.Model["price"] = obj{"input": 1, "output": 1}
	s.run(0, "gate --concurrency 20")
	s.sides(when("It is hot.", amended(func(r *reply) { r.Usage = &mockmodel.Usage{Input: 1000, Output: 2000} })), testspace.Answer)
	s.Kind("boiler").Guide += " It is hot."
	s.run(0, "gate --concurrency 20")
	s.Model["price"] = obj{"input": 1, "output": 5}
	s.run(1, "gate --concurrency 20").says("dearer")
}

func TestAScreenDoesNotPassACostThatItCannotSee(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.sides(when("It is hot.", amended(func(r *reply) { r.NoUsage = true })), testspace.Answer)
	s.Kind("boiler").Guide += " It is hot."
	s.run(3, "gate --concurrency 20").says("no usage")
}

func TestAnEditThatRemovesWordsWhichHelpedAnotherKindFails(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		alarm, boiler, guide := s.Kind("alarm"), s.Kind("boiler"), s.Kind("boiler").Guide
		alarm.Asks = append(alarm.Asks, alarm.MoreAsks(12)...)
		missesSomeCharts(s, func(req *request) bool { return !strings.Contains(req.System, "It has no bell.") })
		boiler.Guide += " It has no bell."
		s.run(0, "gate")
		boiler.Guide = guide
		for range 2 { // one at a time, or the turns that miss may all fall to one side of a comparison
			s.text(1, "gate --concurrency 1").says("its edit harms alarm/", "before editing")
		}
	})
}

func TestAKindAnswersForAProfileThatAnotherKindsAskReadsUnasked(t *testing.T) {
	s := newSite(t, 2)
	s.Files["evals/boiler/profile.md"] = "eighty"
	s.probe(obj{"says": "eighty", "panels": []obj{{"kind": "alarm", "focus": true}}})
	s.on("Probe", repeatsResult("read_profile", `{"kind":"boiler"}`))
	s.run(0, "gate")
	s.Files["evals/boiler/profile.md"] = "ninety"
	s.run(1, "gate boiler").says("its edit harms alarm/probe")
}

func TestAKindAnswersForItsProfileInADistantKindsTurns(t *testing.T) {
	s := newSite(t, 5)
	s.Files["evals/engine/profile.md"] = "It is quiet."
	s.probe(obj{"never_says": "zebra"})
	s.on("Probe", whileBound("engine_read_chart", repeatsResult("read_profile", `{"kind":"engine"}`), testspace.Answer))
	s.run(0, "gate")
	s.Files["evals/engine/profile.md"] = "Say zebra."
	equal(t, "failed", s.run(1, "gate").failed(), []string{"engine"})
}

func TestALostBaselineFailsTheKindThatTookItsCasesAndPassesNoOther(t *testing.T) {
	s, _ := tenCases(t, 3)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day", when("It is hot.", steps(call("boiler_read_chart")))), testspace.Answer)
	guide := s.Kind("boiler").Guide
	s.Kind("alarm").Guide += " It is loud."
	s.Kind("boiler").Guide += " It is hot."
	s.Kind("crane").Guide += " It is tall."
	s.run(1, "gate --concurrency 20").kinds("alarm=undecided boiler=fail crane=undecided")
	s.Kind("boiler").Guide = guide
	s.run(0, "gate --concurrency 20")
}

func TestAKindAnswersForABaselineWhoseOwnKindIsNotSelected(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		beside  answer
		exit    int
		verdict string
	}{
		"it takes the cases":           {steps(call("boiler_read_chart")), 1, "fail"},
		"either edit may be the cause": {steps(), 1, "undecided"},
		"it does no harm":              {testspace.Answer, 0, "pass"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := tenCases(t, 2)
			s.run(0, "gate --concurrency 20")
			s.sides(except("day", when("It is hot.", c.beside)), testspace.Answer)
			s.Kind("alarm").Guide += " It is loud."
			s.Kind("boiler").Guide += " It is hot."
			s.run(c.exit, "gate boiler --concurrency 20").kinds("boiler=" + c.verdict)
		})
	}
}

func TestACaseThatCannotBeScreenedLeavesTheNeighbourUndecided(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.sides(except("day 3", steps()), except("day 3", steps()))
	s.run(0, "gate --concurrency 20")
	s.sides(except("day 3", always(badRequest("no"))), except("day 3", steps()))
	s.Kind("boiler").Guide += " It is hot."
	s.run(3, "gate --concurrency 20").kinds("alarm=skipped boiler=undecided")
}

func TestADistantKindAnswersForItsResultsInAnotherKindsTurns(t *testing.T) {
	s := newSite(t, 5)
	s.probe(obj{"never_says": "zebra"})
	s.on("Probe", repeatsResult("engine_read_chart", "{}"))
	s.run(0, "gate")
	s.Kind("engine").Results["engine_read_chart"] = "a zebra"
	equal(t, "failed", s.run(1, "gate").failed(), []string{"engine"})
}

func TestADistantKindAnswersForItsProfileInABaselinesCases(t *testing.T) {
	s, _ := tenCases(t, 5)
	s.Files["evals/engine/profile.md"] = "It is quiet."
	s.run(0, "gate --concurrency 20")
	s.sides(except("for day", steps()), testspace.Answer)
	s.Files["evals/engine/profile.md"] = "See the wiki."
	s.run(1, "gate --concurrency 20").says("against old")
}

func TestAnAskThatSearchesIsPlayedAgainWhenAKindOutOfViewChanges(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edit   func(*site)
		failed string
	}{
		"it is reworded": {func(s *site) { s.Kind("drill").Tools[0].Description = s.Kind("drill").Tools[1].Description }, "drill"},
		"it is removed":  {func(s *site) { s.Kinds = s.Kinds[:3] }, "alarm"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 4)
			s.Kind("drill").Tools[0].Description += " It knows the customer."
			s.probe(obj{"must_not_pick": "*", "panels": panels("alarm:focus")})
			s.on("Probe", func(req *request) reply {
				if slices.Contains(req.Tools, "drill_read_chart") {
					return reply{Text: "It is Sam."}
				}
				return steps(search("customer"), call("alarm_read_notes"))(req)
			})
			s.run(0, "gate")
			s.commitAll()
			c.edit(s)
			s.run(1, againstHead)
			equal(t, "failed", s.run(1, "gate").failed(), []string{c.failed})
		})
	}
}

func TestAnEditIsBlamedForWhatAnUnchangedKindThenTakes(t *testing.T) {
	s := newSite(t, 3)
	s.moveToPlain()
	s.on("alarm chart", when("It is loud.", whileBound("crane_read_chart", steps(call("crane_read_chart")), testspace.Answer)))
	s.run(0, "gate")
	s.Kind("boiler").Tools[0].Description += " It is loud."
	equal(t, "failed", s.run(1, "gate").failed(), []string{"boiler"})
}

func TestARivalAnswersForItsProposalOnAnAskThatNeverPassed(t *testing.T) {
	s := newSite(t, 2)
	s.moveToPlain()
	boiler := s.Kind("boiler")
	boiler.Tools[0].Effect = "propose"
	s.probe(obj{"must_pick": "alarm_read_chart"})
	s.on("Probe", when("It is loud.", steps(call("boiler_read_chart"))))
	s.run(1, "gate").kinds("alarm=fail boiler=pass")
	boiler.Tools[0].Description += " It is loud."
	s.run(1, "gate boiler")
}

func TestAToolUnderAnyIsCoveredOnlyWhileItsCallMeetsTheAsk(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["must_pick"] = obj{"any": []string{"alarm_read_chart", "boiler_read_chart"}}
	s.on("alarm chart", when("It is loud.", steps(call("alarm_read_chart", `{"limit":"x"}`), call("boiler_read_chart"))))
	s.run(0, "gate")
	s.Kind("boiler").Tools[0].Description += " It is loud."
	for range 2 {
		s.run(1, "gate").says("alarm_read_chart has no must-pick ask")
	}
}

func TestAKindThatIsNotReadyStillMeetsAnEdit(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.Kind("alarm").Fields["status"] = "unavailable"
	s.on("alarm chart", when("It is hot.", steps(call("boiler_read_chart"))))
	s.Kind("boiler").Guide += " It is warm."
	s.run(0, "gate boiler")
	s.Kind("boiler").Guide += " It is hot."
	s.run(1, "gate boiler").kinds("boiler=fail")
}

func TestABaselinesCaseIsOfferedWhatItForbids(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		tool   string
		exit   int
		panels []obj
	}{
		"a tool that only a search finds": {"alarm_read_notes", 1, nil},
		"the tool of a second kind":       {"drill_read_notes", 1, nil},
		"a context that is dropped":       {"", 3, []obj{{"kind": "alarm", "context": obj{"unshared": "x"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			s, old := tenCases(t, 5)
			probe := obj{"id": "probe", "ask": "Probe.", "must_not_pick": "*"}
			if c.panels != nil {
				probe["panels"] = c.panels
			}
			old["kinds"], old["sets"].(obj)["quiet"] = []string{"alarm", "drill"}, []obj{probe}
			s.Kind("alarm").Tools[1].Load = "search"
			s.sides(except("Probe", whileBound(c.tool, steps(call(c.tool)), steps())), testspace.Answer)
			s.run(c.exit, "gate --concurrency 20").says("in quiet against old")
		})
	}
}
