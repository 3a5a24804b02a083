package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// These tests try to hide a harm from the gate, or to shed a failure that it has found.

func TestARivalThatCrowdsAToolOutOfItsSceneFails(t *testing.T) {
	s := newSite(t, 8)
	s.Kind("alarm").Asks[0]["panels"] = panels("")
	s.run(0, "gate")
	s.Kind("hopper").Tools[0].Description += " It beats the alarm read chart."
	s.on("alarm chart", func(req *request) reply { // a search that finds hopper's tool too leads nowhere
		if slices.ContainsFunc(req.Results, func(found string) bool { return strings.Contains(found, "It beats") }) {
			return reply{Text: "Which one?"}
		}
		return testspace.Answer(req)
	})
	for range 2 {
		r := s.run(1, "gate")
		equal(t, "failed", r.failed(), []string{"hopper"})
		s.run(1, strings.TrimPrefix(r.Confusions[0].Reproduce, "thinkyeval "))
	}
}

func TestAnAskThatNeedsTheRivalHidesNoTheftFromTheOthers(t *testing.T) {
	s := bothCharts(t)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(8)...)
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is greedy."
	turn := inTurn(strings.Repeat("fpp", 500))
	s.on("alarm chart", when("It is greedy.", func(req *request) reply {
		if req.Step == 0 && turn(req).Text == "" {
			return call("boiler_read_chart")
		}
		return testspace.Answer(req)
	}))
	equal(t, "failed", s.run(1, "gate").failed(), []string{"boiler"})
}

func TestAChangeAnswersForAnAskThatNeedsItsTool(t *testing.T) {
	s := bothCharts(t)
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is shy."
	rest := s.mock.answer
	s.on("Probe", func(req *request) reply {
		return map[bool]answer{true: steps(call("alarm_read_chart")), false: rest}[strings.Contains(req.System, "It is shy.")](req)
	})
	s.run(1, "gate boiler")
	s.run(1, "gate").kinds("alarm=skipped boiler=fail crane=skipped")
}

// stolenWhenFocused has a night prove that boiler takes alarm's first ask while boiler has the focus.
func stolenWhenFocused(t *testing.T) *site {
	s := newSite(t, 2)
	delete(s.Kind("alarm").Asks[0], "id")
	s.Files["suites/nightly.json"] = obj{"scenes": "rival-focused"}
	s.on("alarm chart", when("(kind: boiler; has focus", steps(call("boiler_read_chart"))))
	s.run(0, "gate")
	s.run(1, "confusion")
	return s
}

func TestAPassOnAnotherModelClearsNoFailure(t *testing.T) {
	s := stolenWhenFocused(t)
	s.Models["other"] = obj{"base_url": s.mock.URL, "model": "other"}
	s.run(0, "gate --model other")
	s.run(1, "gate").kinds("alarm=skipped boiler=fail")
}

func TestAConfusionOnRecordFollowsARewordedAskUntilItsSceneIsDropped(t *testing.T) {
	s := stolenWhenFocused(t)
	s.Kind("alarm").Asks[0]["ask"] = "Show me the alarm chart now."
	s.run(1, "gate")
	s.run(1, "gate")
	s.Files["suites/nightly.json"] = nil
	s.run(0, "gate")
}

func TestACriticalMissInAFollowUpFails(t *testing.T) {
	s := newSite(t, 2)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, obj{"id": "vital", "ask": "Show me the alarm chart urgently.", "must_pick": "alarm_read_chart", "critical": true})
	s.run(0, "gate")
	s.Kind("boiler").Guide += " It is hot."
	stray := inTurn("fp")
	s.on("alarm chart.", func(req *request) reply {
		if req.Step == 0 && stray(req).Text == "" {
			return call("boiler_read_chart")
		}
		return testspace.Answer(req)
	})
	s.on("urgently", cycle("pf"+strings.Repeat("p", 200)))
	equal(t, "verdict", s.run(1, "gate").ask("alarm/vital").Verdict, "fail")
}

func TestACapShedsNoProvenFailure(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["critical"] = true
	s.on("alarm chart", cycle("f"+strings.Repeat("p", 19)))
	s.run(1, "gate alarm --max-calls 20 --concurrency 1")
	s.run(1, "gate alarm")
}

func TestAPassThatIsKnownToBeFalseIsNotRevivedByUndoingAnEdit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edit    func(*testspace.Kind)
		passes  bool // before the model goes wrong
		command string
	}{
		"a title":       {func(k *testspace.Kind) { k.Tools[0].Title = "Chart" }, true, "confusion"},
		"a description": {func(k *testspace.Kind) { k.Tools[0].Description += " It is quick." }, false, "gate"},
		"a new ask":     {func(k *testspace.Kind) { k.Asks = append(k.Asks, k.MoreAsks(1)...) }, false, "gate --force"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.run(0, "gate")
			if c.edit(s.Kind("alarm")); c.passes {
				s.run(0, "gate")
			}
			s.on("alarm notes.", steps())
			s.run(1, c.command)
			s.Kinds = testspace.New(1, "").Kinds
			s.run(1, "versions check")
			s.model(testspace.Answer)
			s.run(0, "gate").kinds("alarm=pass")
		})
	}
}

// plainShop is a plain workspace whose kinds have one ask for each of their six tools.
func plainShop(t *testing.T) *site {
	s := newSite(t, 0)
	s.Platform["platform"], s.Platform["review_list"], s.Assistant["core_tools"] = "plain", nil, nil
	s.Add(6).Fields = obj{}
	s.run(0, "gate")
	return s
}

func TestOnPlainANeighboursInstructionsAreScreened(t *testing.T) {
	t.Parallel()
	for tools, pattern := range []string{"f", "fpp"} {
		t.Run(fmt.Sprint(tools, " tools"), func(t *testing.T) {
			s := plainShop(t)
			boiler := s.Add(tools)
			boiler.Fields, boiler.Guide = obj{}, "Think twice."
			s.on("the alarm", when("Think twice.", cycle(pattern)))
			equal(t, "failed", s.run(1, "gate --concurrency 1").failed(), []string{"boiler"})
		})
	}
}

func TestOnPlainAKindWithNoAskIsUndecided(t *testing.T) {
	s := plainShop(t)
	s.Files["evals/alarm/asks.json"] = nil
	s.run(3, "gate").says("has no ask")
	s.Kind("alarm").Guide += " It is loud."
	s.run(3, "gate").says("has no ask")
}

func TestRenamingAnArgumentHidesNoLoss(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	s.Files["suites/release.json"] = obj{"min_pass_rate": 0.6}
	name := func(argument string) {
		alarm.Tools[0].Schema = fmt.Appendf(nil, `{"type":"object","properties":{%q:{"type":"integer"}}}`, argument)
		alarm.Asks[0]["args"] = obj{argument: 1}
	}
	worse := inTurn(strings.Repeat("ppf", 500))
	s.on("alarm chart", func(req *request) reply {
		switch {
		case !strings.Contains(string(req.Body), `"rows"`):
			return steps(call("alarm_read_chart", `{"limit":1}`))(req)
		case req.Step == 0 && worse(req).Text == "":
			return reply{Text: "No."}
		}
		return steps(call("alarm_read_chart", `{"rows":1}`))(req)
	})
	name("limit")
	s.run(0, "gate")
	name("rows")
	holds(t, s.run(1, "gate --concurrency 1").reasons("alarm"), "against 100% with the texts that last passed")
}
