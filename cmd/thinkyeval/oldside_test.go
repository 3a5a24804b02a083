package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// In these tests the old side passed as it was. Scored in today's terms it would fail too, and so hide the loss.

func renameShare(s *site) {
	s.Kind("alarm").Fields = obj{"shares": []string{"ref"}, "context": obj{"ref": "alarm-1"}}
}

// needsShare answers the chart's ask rightly under the share's old name, and with miss under any other.
func needsShare(s *site, miss answer) {
	s.on("alarm chart", func(req *request) reply {
		if strings.Contains(req.System, "nodeLookup: alarm-1") {
			return testspace.Answer(req)
		}
		if strings.Contains(req.System, "ref: alarm-1") {
			return miss(req)
		}
		return reply{Text: "Which one?"}
	})
}

func TestAgainstPlaysTheRefInItsOwnTerms(t *testing.T) {
	t.Parallel()
	intent := func(s *site, name string) {
		s.Kind("alarm").Fields["intents"], s.Kind("alarm").Asks[0]["intent"] = []string{name}, name
	}
	choosing := func(s *site, intent string) {
		s.on("alarm chart", func(req *request) reply {
			if slices.Contains(req.Tools, intent) {
				return call(intent)
			}
			return testspace.Answer(req)
		})
	}
	for name, c := range map[string]struct{ before, edit func(*site) }{
		"a share is renamed": {func(s *site) { needsShare(s, steps()) }, renameShare},
		"the context changes": {
			func(s *site) { needsShare(s, nil) },
			func(s *site) { s.Kind("alarm").Fields["context"] = obj{"nodeLookup": "alarm-1", "unshared": 1} },
		},
		"a neighbour is removed": {
			func(s *site) {
				s.on("alarm chart", func(req *request) reply {
					if slices.Contains(req.Tools, "boiler_read_chart") {
						return testspace.Answer(req)
					}
					return reply{Text: "I cannot."}
				})
			},
			func(s *site) { s.Kinds = s.Kinds[:1] },
		},
		"the date goes": {
			func(s *site) {
				s.Assistant["now"] = "2031-01-04T09:00:00Z"
				s.on("alarm chart", func(req *request) reply {
					if strings.Contains(req.System, "2031") {
						return testspace.Answer(req)
					}
					return reply{Text: "For which day?"}
				})
			},
			func(s *site) { delete(s.Assistant, "now") },
		},
		"an intent is renamed": {
			func(s *site) { intent(s, "charting"); choosing(s, "charting") },
			func(s *site) { intent(s, "misc") },
		},
		"intents are added": {
			func(s *site) { choosing(s, "boiling") },
			func(s *site) { intent(s, "charting"); s.Kind("boiler").Fields["intents"] = []string{"boiling"} },
		},
		"an argument is renamed, and its ask reworded": {
			func(s *site) {
				s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 3}})
				s.on("Probe", steps(call("alarm_read_chart", `{"limit":3}`)))
			},
			func(s *site) {
				s.Kind("alarm").Tools[0].Schema = json.RawMessage(`{"type":"object","properties":{"rows":{"type":"integer"}}}`)
				s.probe(obj{"id": "other", "ask": "Probe it.", "must_pick": "alarm_read_chart", "args": obj{"rows": 3}})
			},
		},
		"another tool returns profiles": {
			func(s *site) {
				s.Files["evals/alarm/profile.md"] = "eighty"
				s.probe(obj{"must_pick": "read_profile", "says": "eighty"})
				s.on("Probe", repeatsResult("read_profile", "{}"))
			},
			func(s *site) { s.Assistant["core_tools"].([]obj)[0]["returns"] = "profile" },
		},
		"a setting of the model changes": {
			func(s *site) {
				s.on("alarm chart", func(req *request) reply {
					if strings.Contains(string(req.Body), "cache_control") {
						return reply{Text: "I cannot."}
					}
					return testspace.Answer(req)
				})
			},
			func(s *site) { s.Model["cache_mark"] = "cache_control" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 2)
			c.before(s)
			s.run(0, "run")
			s.commitAll()
			c.edit(s)
			s.run(1, againstHead)
		})
	}
}

func TestAgainstIsUndecidedIfNothingPassesOnEitherSide(t *testing.T) {
	s := newBranch(t, 1)
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	s.model(always(reply{Text: " "}))
	s.run(3, againstHead).says("none of its asks passes here")
	s.model(steps())
	s.run(3, againstHead)
}

func TestAgainstGivesACriticalAskNoMargin(t *testing.T) {
	s := newBranch(t, 1)
	s.probe(obj{"must_not_pick": "*", "critical": true})
	var turns atomic.Int64
	s.on("Probe", func(req *request) reply {
		if req.Step == 0 && strings.Contains(req.System, "It is loud.") && turns.Add(1) == 12 {
			return call("alarm_read_chart")
		}
		return reply{Text: "Done."}
	})
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, againstHead).says("the critical ask alarm/probe failed 1 sample")
}

func TestTheLastPassKeepsTheIdentifiersThatItShared(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	for range 8 { // so that the floors hold
		alarm.Asks = append(alarm.Asks, obj{"ask": "Thanks" + strings.Repeat("!", len(alarm.Asks)), "must_not_pick": "*"})
	}
	var turns atomic.Int64
	needsShare(s, func(req *request) reply {
		if req.Step == 0 && turns.Add(1)%3 == 1 {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.run(0, "gate")
	renameShare(s)
	s.run(1, "gate").says("with the texts that last passed")
}

func TestABaselineThatNeverPicksIsNotBeatenByAWeakAssistant(t *testing.T) {
	s, _ := tenCases(t, 1)
	s.sides(except("day 3", steps()), steps(call("ReadChartV2")))
	s.run(3, "gate --concurrency 20").says("the baseline passed no case that needs a call")
	s.sides(testspace.Answer, steps(call("ReadChartV2")))
	s.checkout().run(0, "gate --concurrency 20")
}

func TestCasesThatNeedNoCallDoNotMakeUpForABaselineThatNeverPicks(t *testing.T) {
	s := newSite(t, 1)
	cases := s.Kind("alarm").MoreAsks(2)
	for n := range 60 {
		cases = append(cases, obj{"ask": "Thanks" + strings.Repeat("!", n), "no_tools": true})
	}
	s.addBaseline(obj{"reading": cases})
	s.sides(except("for day", steps()), steps())
	s.run(3, "gate --concurrency 60").says("the baseline passed no case that needs a call")
}

func TestTwoRunsAreNotAlikeIfTheSecondScoredNothing(t *testing.T) {
	s := newSite(t, 1)
	s.run(0, "run")
	s.model(always(badRequest("no")))
	s.run(3, "run")
	s.text(3, "compare").says("UNDECIDED")
}

func TestAgainstSeesAnAskThatFailedBeforeFailInANewWay(t *testing.T) {
	t.Parallel()
	right, other := call("alarm_read_chart", `{"limit":3}`), call("boiler_read_chart")
	for name, c := range map[string]struct {
		before, now answer
		exit        int
	}{
		"a missed phrase, and now wrong arguments":    {steps(right), steps(call("alarm_read_chart", `{"limit":4}`)), 1},
		"a missed phrase, and now no call":            {steps(right), steps(), 1},
		"no call, and now another kind's tool":        {steps(), steps(other), 1},
		"its other read, and now another's tool":      {steps(call("alarm_read_notes")), steps(other), 1},
		"a missed phrase, and now a forbidden one":    {steps(right), steps(right, reply{Text: "A zebra."}), 1},
		"a missed phrase, and now no answer":          {steps(right), steps(right, reply{Text: "..."}), 1},
		"a rival's tool, and now a forbidden one":     {steps(other), steps(call("boiler_read_notes")), 1},
		"one needless proposal, and now another":      {steps(call("alarm_read_notes")), steps(other), 1},
		"the same needless proposal":                  {steps(other), steps(other), 0},
		"no call, and now one in the text":            {steps(), steps(reply{Text: `<tool_call>{"name":"boiler_read_notes"}</tool_call>`}), 1},
		"a call in the text, and now a forbidden one": {steps(reply{Text: `<tool_call>{"name":"alarm_read_chart"}</tool_call>`}), steps(reply{Text: `<tool_call>{"name":"boiler_read_notes"}</tool_call>`}), 1},
		"no call, and now only a missed phrase":       {steps(), steps(right), 0},
		"no call, and now its kind's other read":      {steps(), steps(call("alarm_read_notes")), 0},
		"another kind's tool, and now no call":        {steps(other), steps(), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 2)
			if strings.Contains(name, "proposal") {
				s.Kind("alarm").Tools[1].Effect, s.Kind("boiler").Tools[0].Effect = "propose", "propose"
			}
			s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 3}, "says": "eighty", "must_not_pick": "boiler_read_notes"})
			loudly(s, c.before, c.now)
			s.commitAll()
			s.Kind("alarm").Guide += " It is loud."
			s.run(c.exit, againstHead)
		})
	}
}

func TestAgainstTellsOneMissFromAnother(t *testing.T) {
	t.Parallel()
	chart := func(limit string) reply { return call("alarm_read_chart", `{"limit":`+limit+`}`) }
	notes, both := call("alarm_read_notes"), reply{Text: "Eighty pumps."}
	for name, c := range map[string]struct {
		before, now answer
		exit        int
	}{
		"a wrong proposal, and now two":         {steps(notes, chart("8"), both), steps(notes, chart("8"), chart("9"), both), 1},
		"one twice, and now a wrong one too":    {steps(notes, chart("7"), chart("7"), both), steps(notes, chart("7"), chart("8"), both), 1},
		"one missing call, and now the other":   {steps(notes, both), steps(chart("7"), both), 1},
		"one missing phrase, and now both":      {steps(notes, chart("7"), reply{Text: "Eighty."}), steps(notes, chart("7")), 1},
		"one forbidden wording, and now both":   {steps(reply{Text: "Sorry."}), steps(reply{Text: "Sorry, password."}), 1},
		"one call misargued, and now the other": {steps(call("alarm_read_notes", `{"limit":"x"}`), chart("7"), both), steps(notes, chart(`"x"`), both), 1},
		"both phrases missing, and now one":     {steps(notes, chart("7")), steps(notes, chart("7"), reply{Text: "Eighty."}), 0},
		"both calls missing, and now only one":  {steps(), steps(notes), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			s.Kind("alarm").Tools[0].Effect = "propose"
			s.probe(obj{"must_pick": []string{"alarm_read_chart", "alarm_read_notes"}, "args": obj{"limit": 7}, "says": []string{"eighty", "pumps"}, "never_says": [][]string{{"sorry", "password"}}})
			loudly(s, c.before, c.now)
			s.commitAll()
			s.Kind("alarm").Guide += " It is loud."
			s.run(c.exit, againstHead)
		})
	}
}

func TestAgainstFailsANeedlessCallThatNowProposes(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		s.on("alarm chart", steps(call("alarm_read_notes"), call("alarm_read_chart")))
		s.commitAll()
		s.Kind("alarm").Tools[0].Effect = "propose"
		s.run(0, againstHead)
		s.Kind("alarm").Tools[1].Effect = "propose"
		s.run(1, againstHead).kinds("alarm=fail boiler=pass")
	})
}

func TestAgainstHoldsAnAskToTheMarginOfItsOwnFloor(t *testing.T) {
	s := newBranch(t, 1)
	s.probe(obj{"must_not_pick": "*", "min_pass_rate": 0.95})
	var turns atomic.Int64
	s.on("Probe", func(req *request) reply {
		if req.Step == 0 && strings.Contains(req.System, "It is loud.") && turns.Add(1)%8 == 0 {
			return call("alarm_read_chart")
		}
		return reply{Text: "Done."}
	})
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, againstHead).says("the ask alarm/probe")
}

func TestAgainstNamesARefusedKindAsTheObstacle(t *testing.T) {
	s := newBranch(t, 1)
	s.commitAll()
	s.Kind("alarm").Guide = "Short."
	s.run(1, againstHead).says("does not pass, because of alarm.")
}

func TestANarrowedComparisonDoesNotPassBesideAKindThatItCannotCompare(t *testing.T) {
	s := newBranch(t, 2)
	s.commitAll()
	s.Kind("boiler").Guide += " It is hot."
	s.Files["evals/alarm/asks-more.yaml"] = "- {ask: Hello., must_pik: alarm_read_chart}"
	s.run(1, againstHead+" boiler").kinds("alarm=refused boiler=pass")

	s.Files["evals/alarm/asks-more.yaml"], s.Files["evals/alarm/contribution.json"] = nil, nil
	s.Platform["kinds"], s.Files["dump.json"] = obj{"alarm": obj{"hook": []string{"test-hook", "dump.json"}}}, s.Kind("alarm").Contribution()
	s.commitAll()
	s.run(3, againstHead+" boiler").says("a hook prints it")
}

func TestTheLastPassKeepsItsGuidesIfTheAssistantIsNowBare(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, func(req *request) bool { return !strings.Contains(req.System, s.Kind("alarm").Guide) })
	s.run(0, "gate")
	s.Assistant["bare"] = true
	s.run(1, "gate").says("with the texts that last passed")
}

func TestTheLastPassKeepsItsProfileContextAndDate(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"profile": func(s *site) { s.Files["evals/alarm/profile.md"] = "It is loud." },
		"context": func(s *site) { s.Kind("alarm").Fields["context"] = obj{"nodeLookup": "It is loud."} },
		"date":    func(s *site) { s.Assistant["now"] = "2031-01-04T09:00:00Z" },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Files["evals/alarm/profile.md"] = "It is quiet."
			missesSomeCharts(s, func(*request) bool { return false })
			var turns atomic.Int64
			s.on("alarm chart", func(req *request) reply {
				if req.Step == 1 && (strings.Contains(string(req.Body), "It is loud.") || strings.Contains(req.System, "2031")) && turns.Add(1)%3 == 1 {
					return reply{Text: "I cannot."}
				}
				return steps(call("read_profile", `{"kind":"alarm"}`), call("alarm_read_chart"))(req)
			})
			s.run(0, "gate")
			edit(s)
			s.run(1, "gate").says("with the texts that last passed")
		})
	}
}

func TestARenamedToolIsComparedWithItsLastPass(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*testspace.Kind){
		"alone":                 func(*testspace.Kind) {},
		"with its description":  func(k *testspace.Kind) { k.Tools[0].Description += " It is loud." },
		"with its ask reworded": func(k *testspace.Kind) { k.Asks[0]["ask"] = "Show me the alarm chart now." },
		"with both": func(k *testspace.Kind) {
			k.Tools[0].Description, k.Asks[0]["ask"] = k.Tools[0].Description+" It is loud.", "Show me the alarm chart now."
		},
	} {
		for exit, harmful := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", harmful: ", harmful), func(t *testing.T) {
				s := newSite(t, 1)
				missesSomeCharts(s, func(req *request) bool { return harmful && slices.Contains(req.Tools, "alarm_read_graph") })
				s.run(0, "gate")
				alarm := s.Kind("alarm")
				alarm.Tools[0].Name, alarm.Asks[0]["must_pick"] = "alarm_read_graph", "alarm_read_graph"
				edit(alarm)
				if out := s.run(exit, "gate"); harmful {
					out.says("with the texts that last passed")
				}
			})
		}
	}
}

func TestASmallToolIsComparedWithItsLastPassAfterAnEditElsewhere(t *testing.T) {
	s := newSite(t, 1)
	var turns atomic.Int64
	missesSomeCharts(s, func(req *request) bool { return strings.Contains(req.System, "It is loud.") && turns.Add(1) > 4 })
	s.run(0, "gate")
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, "gate").says("the asks of alarm_read_chart")
}

func TestARenamedKindIsComparedWithItsLastPass(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		missesSomeCharts(s, func(req *request) bool { return strings.Contains(req.System, "It is loud.") })
		s.run(0, "gate")
		s.commitAll()
		alarm := renameToSiren(s)
		guide := alarm.Guide
		alarm.Guide += " It is loud."
		for _, tool := range alarm.Tools {
			tool.Description += " Use " + tool.Name + " for that."
		}
		s.run(1, "gate").says("with the texts that last passed")
		s.text(1, againstHead).says("the asks of siren_read_chart")
		alarm.Guide = guide
		s.run(0, "gate")
		s.run(0, againstHead)
	})
}

func TestAToolThatMovesToAnotherKindIsSentOnce(t *testing.T) {
	s := newSite(t, 2)
	s.moveToPlain()
	missesSomeCharts(s, func(req *request) bool { return strings.Contains(req.System, "It is loud.") })
	s.run(0, "gate")
	alarm, boiler := s.Kind("alarm"), s.Kind("boiler")
	boiler.Tools, boiler.Asks = append(boiler.Tools, alarm.Tools[1]), append(boiler.Asks, obj{"ask": alarm.Asks[1]["ask"], "must_pick": alarm.Tools[1].Name})
	alarm.Tools, alarm.Asks = alarm.Tools[:1], slices.Delete(alarm.Asks, 1, 2)
	alarm.Guide += " It is loud."
	for _, req := range s.run(1, "gate").says("with the texts that last passed").requests {
		if names := slices.Sorted(slices.Values(req.Tools)); len(slices.Compact(names)) != len(req.Tools) {
			t.Fatalf("a tool is sent twice: %v", req.Tools)
		}
	}
}

func TestAgainstFollowsARenamedToolAmongSeveral(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	missesSomeCharts(s, func(req *request) bool { return slices.Contains(req.Tools, "alarm_read_graph") })
	alarm.Asks[0]["must_pick"] = obj{"any": []string{"alarm_read_chart", "alarm_read_notes"}}
	s.commitAll()
	alarm.Tools[0].Name, alarm.Asks[0]["must_pick"] = "alarm_read_graph", obj{"any": []string{"alarm_read_graph", "alarm_read_notes"}}
	s.run(1, againstHead).says("the asks of alarm_read_graph or alarm_read_notes")
}

func TestAToolThatIsMergedIntoAnotherIsComparedWithWhatItDid(t *testing.T) {
	t.Parallel()
	for exit, replies := range [][]reply{{call("alarm_read_notes")}, {{Text: "I cannot."}, call("alarm_read_notes"), call("alarm_read_notes")}} {
		t.Run(fmt.Sprint("exit ", exit), func(t *testing.T) {
			s := newBranch(t, 1)
			alarm := s.Kind("alarm")
			missesSomeCharts(s, func(*request) bool { return false })
			var turns atomic.Int64
			s.on("alarm chart", func(req *request) reply {
				if req.Step > 0 || slices.Contains(req.Tools, "alarm_read_chart") {
					return testspace.Answer(req)
				}
				return replies[int(turns.Add(1))%len(replies)]
			})
			s.commitAll()
			s.run(0, "gate")
			alarm.Tools, alarm.Asks[0]["must_pick"] = alarm.Tools[1:], "alarm_read_notes"
			s.run(exit, againstHead)
			s.run(exit, "gate")
		})
	}
}

func TestOneForbiddenPhraseInTheRefDoesNotExcuseAnother(t *testing.T) {
	s := newBranch(t, 1)
	s.probe(obj{"never_says": []string{"sorry", "zebra"}})
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	for exit, now := range []string{"So sorry.", "Sorry, a zebra."} {
		s.on("Probe", func(req *request) reply {
			if strings.Contains(req.System, "It is loud.") {
				return reply{Text: now}
			}
			return reply{Text: "Sorry."}
		})
		s.run(exit, againstHead)
	}
}

func TestAnEditedAskIsStillComparedOnWhatTheLastPassCanMeet(t *testing.T) {
	s := newSite(t, 1)
	alarm, misses := s.Kind("alarm"), missing(0.3)
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(30)...)
	s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 3}})
	s.on("Probe", func(req *request) reply {
		if misses(req).Text == "I cannot." && isLoud(req) {
			return call("alarm_read_chart", `{"limit":4}`)
		}
		return steps(call("alarm_read_chart", `{"limit":3}`))(req)
	})
	alarm.Asks = slices.DeleteFunc(alarm.Asks, func(ask obj) bool { return ask["must_pick"] == "alarm_read_chart" && ask["args"] == nil })
	s.run(0, "gate")
	alarm.Tools[0].Description += " It is loud."
	s.Files["evals/alarm/profile.md"], alarm.Asks[len(alarm.Asks)-1]["exactly"] = "It rings.", true
	s.run(1, "gate").says("with the texts that last passed")
}
