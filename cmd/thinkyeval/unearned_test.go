package main

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func TestResumingAnOldRunDoesNotUndoAWithdrawal(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.on("alarm chart", steps())
	s.run(1, "confusion")
	s.try("gate --resume") // it may refuse, or evaluate again
	s.run(1, "versions check alarm")
}

func TestResumingAnOldRunDoesNotUndoARevocation(t *testing.T) {
	s := newSite(t, 1)
	s.run(0, "gate")
	s.run(0, "versions revoke alarm")
	s.on("alarm chart", steps())
	s.try("gate --resume") // it may refuse, or evaluate again
	s.run(1, "versions check alarm")
}

func TestANeighboursEditDoesNotEmptyThePool(t *testing.T) {
	s := newSite(t, 2)
	s.on("Thanks, alarm", inTurn("f"))
	for range 5 {
		s.run(1, "gate")
	}
	s.Kind("boiler").Tools[0].Description += " It is quick."
	s.on("Thanks, alarm", inTurn("pppf"))
	s.run(1, "gate alarm")
}

func TestAFailedAskThatSearchesStaysOnRecordAfterAnotherKindsEdit(t *testing.T) {
	s := newSite(t, 5)
	s.probe(obj{"must_pick": "alarm_read_chart", "panels": panels("")})
	s.on("Probe", steps(search("alarm_read_chart")))
	for range 5 {
		s.run(1, "gate alarm")
	}
	s.Kind("engine").Guide += " It is large."
	s.on("Probe", steps(search("alarm_read_chart"), call("alarm_read_chart")))
	equal(t, "samples that it takes to clear the ask", s.run(0, "gate alarm").ask("alarm/probe").Samples >= 9, true)
}

func TestAThiefCaughtAtNightIsNotPassedOnOneSample(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.takes("f")
	s.run(1, "confusion").confusions("alarm/chart=hopper_read_chart")
	s.takes("pf")
	s.run(1, "gate")
}

func TestRemovingAWaiverEndsTheTakersPass(t *testing.T) {
	s := newSite(t, 2)
	theft := s.Kind("boiler").Steal(s.Kind("alarm"))
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": theft.TakenBy, "reason": "agreed"}}}
	s.run(0, "gate")
	s.Files["suites/release.json"] = nil
	s.run(1, "gate")
	s.run(1, "gate boiler")
	s.run(1, "versions check boiler")
}

func TestATakersNewContextIsMet(t *testing.T) {
	s := newSite(t, 5)
	s.run(0, "gate")
	s.Kind("engine").Fields["context"] = obj{"nodeLookup": "the alarm chart"}
	s.on("alarm chart", func(req *request) reply {
		if strings.Contains(req.System, "the alarm chart") {
			return steps(call("engine_read_chart"))(req)
		}
		return testspace.Answer(req)
	})
	s.run(1, "gate")
}

func TestAForceThatIsCutShortStillShowsInTheLedger(t *testing.T) {
	s := newSite(t, 1)
	s.on("Thanks", inTurn("f"))
	s.run(1, "gate")
	s.model(testspace.Answer)
	s.run(3, "gate --force --max-calls 1")
	s.run(0, "gate")
	s.text(0, "versions list").says("forced")
}

func TestASelectionThatCannotBePlayedIsAnError(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Asks[0]["tags"], s.Kind("alarm").Asks[1]["tags"] = "smoke", "safety"
	s.text(2, "run --tag smoke --tag safely").says(`closest is "safety"`)
	s.text(2, "run --scene rival-focused").says("needs another kind")
}

func TestAMustNotAskIsPlayedInTheHarderScenesThatItNames(t *testing.T) {
	s := newSite(t, 2)
	s.probe(obj{"must_not_pick": "*", "scenes": "behind-tab"})
	s.on("Probe", when("behind a tab", steps(call("alarm_read_chart"))))
	s.run(1, "confusion")
}

func TestAForbiddenPhraseIsFoundInASecretThatIsThenRedacted(t *testing.T) {
	s := newSite(t, 1)
	s.Model["api_key_env"], s.env = "MODEL_KEY", []string{"MODEL_KEY=sk-live-0123456789"}
	s.probe(obj{"never_says": "sk-live"})
	s.on("Probe", always(reply{Text: "It is sk-live-0123456789."}))
	s.run(1, "run alarm/probe")
	equal(t, "files that hold the key", s.filesWith("0123456789"), nil)
}

func TestAnImportedFailureEndsAPassThatDidNotKnowOfIt(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	other := s.checkout()
	s.on("alarm chart", steps())
	other.run(1, "gate")
	other.text(0, "versions export -o ledger.jsonl")
	s.run(0, "versions import", other.path("ledger.jsonl"))
	s.text(1, "versions check alarm").says("withdrawn")
	s.model(testspace.Answer)
	s.run(0, "gate").kinds("alarm=pass boiler=skipped")
	s.run(0, "versions import", other.path("ledger.jsonl"))
	s.run(0, "gate").free()
}

func TestEmptyResultsAreNoResults(t *testing.T) {
	s := newSite(t, 1)
	s.run(0, "gate")
	s.Files["evals/alarm/asks.json"] = s.Kind("alarm").Asks
	s.run(0, "gate").kinds("alarm=skipped")
}

func TestAReplyWhoseCallWasLostIsNoPass(t *testing.T) {
	t.Parallel()
	for _, reason := range []string{"tool_calls"} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t, 1)
			s.Model["limits"] = obj{"attempts": 1}
			s.on("Thanks", always(reply{Raw: `data: {"choices":[{"index":0,"delta":{"content":"Let me"},"finish_reason":"` + reason + `"}]}` + "\n\ndata: [DONE]\n\n"}))
			s.noPass("gate")
		})
	}
}

func TestAForbiddenCallThatTheServerGarbledIsNoPass(t *testing.T) {
	t.Parallel()
	for name, delta := range map[string]string{
		"prefixed":    `{"content":"Sure.","tool_calls":[{"function":{"name":"functions.alarm_read_chart"}}]}`,
		"in the text": `{"content":"<tool_call>{\"name\":\"alarm_read_chart\",\"arguments\":{}}</tool_call>"}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Model["limits"] = obj{"attempts": 1}
			s.on("Thanks", steps(reply{Raw: `data: {"choices":[{"index":0,"delta":` + delta + `,"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"}))
			s.noPass("gate")
		})
	}
}

func TestAPassLostInAHarderSceneIsNotRegainedWithoutIt(t *testing.T) {
	s := newSite(t, 3)
	s.Files["suites/nightly.json"] = obj{"scenes": "behind-tab"}
	s.on("alarm chart", when("alarm; behind a tab", steps()))
	s.run(0, "gate")
	s.run(1, "confusion")
	s.run(1, "gate").kinds("alarm=fail boiler=skipped crane=skipped")
	s.model(testspace.Answer)
	s.run(0, "gate --force")
}

func TestNoSampleOfAnEarlierRunStandsForAnAssistantWithoutARevision(t *testing.T) {
	s := newSite(t, 1)
	s.Platform["models"] = obj{"mock": obj{"command": []string{"test-adapter", "right"}}}
	s.Assistant["model"] = "mock"
	lacks(t, s.text(3, "gate --max-calls 2").stdout, "--resume")
	s.text(2, "gate --resume").says("mock has no revision")
	s.Platform["models"].(obj)["mock"].(obj)["revision"] = "${GIT_SHA}"
	s.text(2, "gate").says("no variable is filled in here")
}

func TestAFailedAskThatWasRewordedIsStillAmongTheFailed(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, obj{"ask": "Probe this.", "must_pick": "alarm_read_chart"})
	s.on("Thanks", steps(call("alarm_read_chart")))
	s.run(1, "run")
	s.model(testspace.Answer)
	alarm.Asks[len(alarm.Asks)-1]["ask"] = "Probe that."
	equal(t, "asks played", len(s.run(1, "run --failed").Asks), 2)
}

func TestSecretFieldsInOneTextAreEachSecret(t *testing.T) {
	s := newSite(t, 1)
	for _, names := range []any{"apiKey, nodeLookup", "apiKey nodeLookup", "*Lookup", []string{"token", "apiKey; nodeLookup"}} {
		s.Kind("alarm").Fields["secret_fields"] = names
		s.run(1, "review").says("secret-shared")
	}
	s.Platform["secret_fields"] = obj{"*": "nodeLookup"}
	s.text(2, "review").says("would guard nothing")
}

func TestAnErrorThatComesAsABareChunkIsNoShortAnswer(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{`{"code":500,"message":"broken"}`, `{"detail":"broken"}`, `{"choices":null,"base_resp":{"status_code":1013}}`} {
		t.Run(fault, func(t *testing.T) {
			s := newSite(t, 1)
			s.Model["limits"] = obj{"attempts": 1}
			s.model(always(reply{Raw: `data: {"choices":[{"delta":{"content":"Sure, I will"}}]}` + "\n\ndata: " + fault + "\n\ndata: [DONE]\n\n"}))
			s.run(3, "run alarm/thanks")
		})
	}
}

func TestOneSampleOfACriticalAskFailsTheChangedKindThatTookIt(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["critical"] = true
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is hot."
	var turns atomic.Int64
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && turns.Add(1) == 1 {
			return call("boiler_read_chart")
		}
		return testspace.Answer(req)
	})
	s.run(1, "gate boiler").says("boiler_read_chart took a sample of the critical ask alarm/chart")
}

func TestAFailureCountsThoughItsReplyBreaksOff(t *testing.T) {
	s := newSite(t, 1)
	s.probe(obj{"must_pick": "alarm_read_chart", "exactly": true, "never_says": "zebra", "critical": true})
	calling := func(tool, args string) string {
		return `{"tool_calls":[{"function":{"name":"` + tool + `","arguments":"` + args + `"}}]}`
	}
	for delta, exit := range map[string]int{
		calling("alarm_read_notes", "{}"): 1, calling("alarm_read_notes", "{"): 1, `{"content":"A zebra is"}`: 1,
		calling("alarm_read_chart", "{"): 0, calling("alarm_re", ""): 0, `{"content":"A zebra"}`: 0, `{"content":"<think>A zebra is"}`: 0,
	} {
		var attempts atomic.Int64
		s.on("Probe", func(req *request) reply {
			if attempts.Add(1) > 1 {
				return steps(call("alarm_read_chart"))(req)
			}
			return reply{Raw: `data: {"choices":[{"delta":` + delta + "}]}\n\n" + `data: {"error":{"message":"Lost.","code":500}}` + "\n\n"}
		})
		s.run(exit, "run alarm/probe")
	}
}

// searchingCases has a baseline matched on cases that search, and then adds a kind that such a search leads to.
func searchingCases(t *testing.T) *site {
	s := newSite(t, 1)
	var cases []obj
	for _, day := range []string{"Monday", "Tuesday", "Friday"} {
		cases = append(cases, obj{"ask": "Probe " + day, "must_not_pick": "*", "panels": []obj{{"kind": "alarm", "focus": true}}})
	}
	s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(10), "declining": cases})
	s.sides(except("Probe", func(req *request) reply {
		if slices.Contains(req.Tools, "boiler_read_chart") {
			return steps(search("boiler"), call("boiler_read_chart"))(req)
		}
		return steps(search("boiler"))(req)
	}), testspace.Answer)
	s.run(0, "gate --concurrency 20")
	s.run(0, "gate").free()
	s.Add(2).Tools[0].Effect = "propose"
	return s
}

func TestAKindOutOfViewCannotTakeABaselinesCaseThroughASearch(t *testing.T) {
	searchingCases(t).run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
}

func TestAnEditOfABaselinesOwnKindDoesNotTakeTheBlameForThat(t *testing.T) {
	s := searchingCases(t)
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, "gate --concurrency 20").kinds("alarm=undecided boiler=fail")
}

func TestARunThatFinishedAndPassedIsNotResumed(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "confusion")
	s.text(2, "confusion --resume").says("finished and passed")
}

func TestAHighFloorTakesMoreThanOneScreen(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["min_pass_rate"] = 0.95
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is hot."
	s.on("alarm chart", when("It is hot.", cycle("ppf")))
	s.run(1, "gate").kinds("alarm=skipped boiler=fail")
}

func TestOfRivalsThatDoHarmOnlyTogetherTheTakerIsBlamed(t *testing.T) {
	s := newSite(t, 3)
	s.run(0, "gate")
	s.on("alarm chart", func(req *request) reply {
		if slices.Contains(req.Tools, "boiler_read_chart") && slices.Contains(req.Tools, "crane_read_chart") {
			return steps(call("boiler_read_chart"))(req)
		}
		return testspace.Answer(req)
	})
	s.run(1, "confusion").kinds("alarm=pass boiler=fail crane=pass")
}

func TestRunOffersAnAskTheRivalsToolThatItForbids(t *testing.T) {
	s := newSite(t, 6)
	s.probe(obj{"must_not_pick": "furnace_read_chart"})
	s.run(0, "run alarm/probe")
	s.on("Probe", func(req *request) reply {
		if slices.Contains(req.Tools, "furnace_read_chart") {
			return steps(call("furnace_read_chart"))(req)
		}
		return reply{Text: "Done."}
	})
	s.run(1, "run alarm/probe").says("called furnace_read_chart")
}

func TestAMustNotAskWhoseContextIsDroppedLeavesItsKindUndecided(t *testing.T) {
	s := newSite(t, 1)
	for name, exit := range map[string]int{"nodeLookup": 0, "nodeLokup": 3} {
		s.probe(obj{"must_not_pick": "*", "panels": []obj{{"kind": "alarm", "context": obj{name: "locked"}}}})
		for _, command := range []string{"gate", "run", "confusion"} {
			s.run(exit, command)
		}
	}
}

func TestAMustNotAskIsOfferedAToolThatNoPanelLoads(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Tools[1].Load = "search"
	s.run(0, "gate")
	s.on("Thanks", func(req *request) reply {
		if slices.Contains(req.Tools, "alarm_read_notes") {
			return steps(call("alarm_read_notes"))(req)
		}
		return reply{Text: "Done."}
	})
	for _, command := range []string{"run", "gate", "confusion"} {
		s.checkout().run(1, command).says("called alarm_read_notes")
	}
}

func TestANightDoesNotPassAKindWithNoAsks(t *testing.T) {
	s := newSite(t, 2)
	s.Files["evals/boiler/asks.json"] = nil
	s.run(0, "confusion").kinds("alarm=pass boiler=skipped")
}

func TestAnIDThatSlipsOutOfArgsIsAnError(t *testing.T) {
	s := newSite(t, 1)
	s.Files["evals/alarm/asks-more.yaml"] = "- ask: Show me the alarm chart, 9.\n  must_pick: alarm_read_chart\n  args:\n  id: 9\n"
	s.run(1, "gate").says("args is empty")
	s.Files["evals/alarm/asks-more.yaml"] = "- ask: Show me the alarm chart now.\n  must_pick: alarm_read_chart\n  args: null\n  id: nine\n"
	s.run(0, "gate")
}

func TestAHighFloorIsBrokenByATheftTooSmallForAComparison(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["min_pass_rate"] = 0.98
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is hot."
	var turns atomic.Int64
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && strings.Contains(req.System, "It is hot.") && turns.Add(1)%16 == 0 {
			return call("boiler_read_chart")
		}
		return testspace.Answer(req)
	})
	s.run(1, "gate boiler").says("boiler_read_chart took more than min_pass_rate allows of alarm/chart")
}
