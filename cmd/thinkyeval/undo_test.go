package main

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// In these tests a workspace goes back to a state that once passed.

func TestUndoingAnEditDoesNotShedAFailureThatItDidNotCause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		exit       int
		edit, undo func(*site)
	}{
		"an ask's allow": {
			1,
			func(s *site) { s.Kind("alarm").Asks[0]["allow"] = "alarm_read_notes" },
			func(s *site) { delete(s.Kind("alarm").Asks[0], "allow") },
		},
		"a profile": {
			1,
			func(s *site) { s.Files["evals/alarm/profile.md"] = "Loud." },
			func(s *site) { s.Files["evals/alarm/profile.md"] = nil },
		},
		"a waiver": {
			0,
			func(s *site) {
				s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "reason": "for now"}}}
			},
			func(s *site) { s.Files["suites/release.json"] = nil },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.probe(obj{"must_pick": "alarm_read_chart"}) // so that the tool is covered under a waiver
			s.on("Probe", steps(call("alarm_read_chart")))
			s.run(0, "gate")
			right := s.mock.answer
			s.on("alarm chart", steps())
			c.edit(s)
			s.run(c.exit, "gate")
			c.undo(s)
			s.run(1, "versions check")
			s.run(1, "gate")
			s.model(right)
			s.run(0, "gate")
			s.run(0, "gate").free()
		})
	}
}

func TestUndoingAnEditThatCausedAFailureIsFree(t *testing.T) {
	s := newSite(t, 1)
	s.on("alarm chart", when("It is loud.", steps()))
	s.run(0, "gate")
	guide := s.Kind("alarm").Guide
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, "gate")
	s.Kind("alarm").Guide = guide
	s.run(0, "gate").free()
}

func TestGoingBackAfterARedNightPlaysWhatFailed(t *testing.T) {
	s := newSite(t, 1)
	s.run(0, "gate")
	guide := s.Kind("alarm").Guide
	s.Kind("alarm").Guide += " It is loud."
	s.run(0, "gate")
	s.on("alarm chart", steps())
	s.run(1, "confusion")
	s.Kind("alarm").Guide = guide
	s.run(1, "gate")
}

func TestUndoingAnEditToABaselineDoesNotShedALostCase(t *testing.T) {
	s, old := tenCases(t, 1)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day 3", steps()), testspace.Answer)
	old["prompt"] = testspace.BaselinePrompt + " Be brief."
	s.run(1, "gate --concurrency 20")
	old["prompt"] = testspace.BaselinePrompt
	s.run(1, "gate --concurrency 20")
}

// missesSomeCharts has one turn in three miss the chart, if worse says so. With ten more asks, every floor still holds.
func missesSomeCharts(s *site, worse func(*request) bool) {
	alarm := s.Kind("alarm")
	for day := range 10 {
		alarm.Asks = append(alarm.Asks, obj{"ask": "Thanks" + strings.Repeat("!", day), "must_not_pick": "*"})
	}
	var turns atomic.Int64
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && worse(req) && turns.Add(1)%3 == 1 {
			return reply{Text: "I cannot."}
		}
		if req.Step == 0 && slices.Contains(req.Tools, "alarm_read_graph") {
			return call("alarm_read_graph")
		}
		return testspace.Answer(req)
	})
}

func TestAnEditAfterARollbackIsComparedWithWhatCameBack(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	missesSomeCharts(s, func(req *request) bool { return strings.Contains(req.System, "It is loud.") })
	s.run(0, "gate")
	for _, name := range []string{"alarm_read_graph", "alarm_read_chart"} {
		alarm.Tools[0].Name, alarm.Asks[0]["must_pick"] = name, name
		s.run(0, "gate")
	}
	alarm.Guide += " It is loud."
	s.run(1, "gate").says("with the texts that last passed")
}

func TestANewModelIsComparedWithTheLastPassAndNotWithItsOwnTrial(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, func(req *request) bool {
		return !strings.Contains(req.System, "It is loud.") || strings.Contains(string(req.Body), `"model":"two"`)
	})
	s.run(0, "gate")
	s.run(0, "gate --model two --base-url", s.mock.URL)
	s.Kind("alarm").Guide += " It is loud."
	s.run(0, "gate")
	s.Model["model"] = "two"
	s.run(1, "gate").says("with the texts that last passed")
}

func TestAModelThatPassedOnTrialIsStillComparedWithTheOneThatItReplaces(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, func(req *request) bool {
		return !strings.Contains(req.System, "It is loud.") || strings.Contains(string(req.Body), `"model":"two"`)
	})
	for range 2 {
		s.run(0, "gate")
		s.run(0, "gate --model two --base-url", s.mock.URL)
		s.Kind("alarm").Guide = strings.TrimSuffix(s.Kind("alarm").Guide, " It is loud.") + " It is loud."
	}
	s.Model["model"] = "two"
	s.run(1, "gate").says("with the texts that last passed")
}

func TestUndoingAnEditDoesNotShedALossThatDriftCaused(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day 3", steps()), testspace.Answer)
	for _, k := range []*testspace.Kind{s.Kind("boiler"), s.Kind("alarm")} {
		guide := k.Guide
		k.Guide += " It is loud."
		s.run(1, "gate --concurrency 20", k.Name)
		k.Guide = guide
		s.run(1, "gate --concurrency 20", k.Name)
	}
}

func TestARollbackMeetsItsBaselineBesideTodaysNeighbours(t *testing.T) {
	s, _ := tenCases(t, 2)
	alarm, guide := s.Kind("alarm"), s.Kind("alarm").Guide
	s.sides(except("day 3", func(req *request) reply {
		if !strings.Contains(req.System, "It is loud.") && strings.Contains(req.System, "It is hot.") {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	}), testspace.Answer)
	s.run(0, "gate --concurrency 20")
	alarm.Guide += " It is loud."
	s.run(0, "gate --concurrency 20")
	for _, more := range []string{" It is big.", " It is hot."} { // enough for the ledger to drop the first match
		s.Kind("boiler").Guide += more
		s.run(0, "gate --concurrency 20")
	}
	alarm.Guide = guide
	s.run(1, "gate --concurrency 20").says("against old")
}

func TestANewAskDoesNotSpareANeighbourTheBaselinesCases(t *testing.T) {
	s, _ := tenCases(t, 2)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day 3", when("It is hot.", steps())), testspace.Answer)
	s.probe(obj{"must_not_pick": "*"})
	s.Kind("boiler").Guide += " It is hot."
	s.run(1, "gate boiler --concurrency 20").says("against old")
}

func TestUndoingAnEditThatLostToABaselineCostsOneSampleOfEachCase(t *testing.T) {
	s, _ := tenCases(t, 1)
	s.run(0, "gate --concurrency 20")
	s.sides(except("day", when("It is loud.", steps())), testspace.Answer)
	guide := s.Kind("alarm").Guide
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, "gate --concurrency 20")
	s.Kind("alarm").Guide = guide
	equal(t, "turns of the cases", s.run(0, "gate").turns("day"), 10)
	s.run(0, "gate").free()
}
