package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// splitCharts moves the alarm's chart tool and its asks to a new kind.
func splitCharts(s *site) *testspace.Kind {
	alarm, to := s.Kind("alarm"), s.Add(2)
	to.Fields, to.Tools = obj{}, append(to.Tools, alarm.Tools[0])
	alarm.Asks = slices.DeleteFunc(alarm.Asks, func(ask obj) bool {
		if ask["must_pick"] == "alarm_read_chart" {
			ask["id"], to.Asks = fmt.Sprint("moved-", len(to.Asks)), append(to.Asks, ask)
			return true
		}
		return false
	})
	alarm.Tools = alarm.Tools[1:]
	return to
}

// renameToSiren renames the alarm and its tools.
func renameToSiren(s *site) *testspace.Kind {
	before := s.mock.answer
	s.model(func(req *request) reply { // it answers a tool by either name
		renamed, as := slices.Contains(req.Tools, "siren_read_chart"), *req
		as.Tools = strings.Fields(strings.ReplaceAll(strings.Join(req.Tools, " "), "siren_", "alarm_"))
		r := before(&as)
		if renamed && len(r.Calls) > 0 {
			r.Calls[0].Name = strings.Replace(r.Calls[0].Name, "alarm_", "siren_", 1)
		}
		return r
	})
	alarm := s.Kind("alarm")
	alarm.Name = "siren"
	for i, tool := range alarm.Tools {
		tool.Name = strings.Replace(tool.Name, "alarm_", "siren_", 1)
		alarm.Asks[i]["must_pick"] = tool.Name
	}
	return alarm
}

func isLoud(req *request) bool { return strings.Contains(string(req.Body), "It is loud.") }

func TestAToolThatMovesIsComparedWithWhatItWas(t *testing.T) {
	t.Parallel()
	for name, exit := range map[string]int{"It is loud.": 1, "It is soft.": 0} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			s.moveToPlain()
			missesSomeCharts(s, isLoud)
			s.run(0, "gate")
			s.commitAll()
			to := splitCharts(s)
			for n := range 10 {
				to.Asks = append(to.Asks, obj{"ask": fmt.Sprint("Thanks ", n), "must_not_pick": "*"})
			}
			to.Tools[2].Description += " " + name
			s.text(exit, againstHead)
			for range 2 { // by the second gate, the alarm has passed without the tool
				if o := s.run(exit, "gate"); exit == 1 {
					o.says("the asks of alarm_read_chart", "with the texts that last passed")
				}
			}
		})
	}
}

func TestAToolThatComesBackIsComparedWithWhatItWas(t *testing.T) {
	s := newSite(t, 1)
	s.moveToPlain()
	missesSomeCharts(s, isLoud)
	s.run(0, "gate")
	alarm := s.Kind("alarm")
	tools, asks := alarm.Tools, alarm.Asks
	alarm.Tools, alarm.Asks = tools[1:], asks[1:]
	s.run(0, "gate")
	alarm.Tools, alarm.Asks = tools, asks
	tools[0].Description += " It is loud."
	s.run(1, "gate").says("with the texts that last passed")
}

func TestARenamedKindIsComparedWithItsEarlierNameAndPlace(t *testing.T) {
	t.Parallel()
	for name, worse := range map[string]func(*request) bool{
		"its place": func(req *request) bool { return req.Tools[0] != "alarm_read_chart" },
		"its name":  func(req *request) bool { return strings.Contains(req.System, "from siren") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 2)
			s.moveToPlain()
			missesSomeCharts(s, worse)
			s.run(0, "gate")
			s.commitAll()
			s.Kind("alarm").Name = "siren"
			s.text(1, againstHead).says("the asks of alarm_read_chart")
			s.run(1, "gate").says("with the texts that last passed", "renamed from alarm")
		})
	}
}

func TestAFailedAskOwesTheHigherBarWhereverItTurnsUp(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"its kind is renamed":     func(s *site) { s.Kind("alarm").Name = "siren" },
		"the model gets a header": func(s *site) { s.Model["headers"] = obj{"X-Title": "Plant"} },
		"it is deleted and put back": func(s *site) {
			alarm := s.Kind("alarm")
			asks := alarm.Asks
			alarm.Asks = asks[:len(asks)-1]
			s.run(0, "gate")
			alarm.Asks = asks
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.moveToPlain()
			s.probe(obj{"must_not_pick": "*", "critical": true})
			var turns atomic.Int64
			s.on("Probe", func(req *request) reply {
				if req.Step == 0 && turns.Add(1)%12 == 1 {
					return call("alarm_read_chart")
				}
				return reply{Text: "Fine."}
			})
			s.run(1, "gate")
			edit(s)
			s.run(1, "gate")
		})
	}
}

func TestAgainstFollowsAToolThatIsMergedIntoAnotherKinds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer answer
		exit   int
	}{"never picked": {steps(), 1}, "picked": {steps(call("boiler_read_notes")), 0}} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 2)
			s.on("alarm notes", whileBound("alarm_read_notes", testspace.Answer, c.answer))
			s.commitAll()
			alarm, boiler := s.Kind("alarm"), s.Kind("boiler")
			boiler.Asks = append(boiler.Asks, obj{"ask": alarm.Asks[1]["ask"], "must_pick": "boiler_read_notes"})
			alarm.Tools, alarm.Asks = alarm.Tools[:1], slices.Delete(alarm.Asks, 1, 2)
			s.run(c.exit, againstHead)
		})
	}
}

func TestAHarderSceneOnRecordIsPlayedAgainAfterHousekeeping(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"the victim is renamed": func(s *site) { renameToSiren(s) },
		"a more alike kind is added": func(s *site) {
			twin := s.Add(2)
			twin.Guide = s.Kind("alarm").Guide
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := stolenWhenFocused(t)
			edit(s)
			equal(t, "failed", s.run(1, "gate").says("boiler_read_chart takes").failed(), []string{"boiler"})
		})
	}
}

func TestAKindThatGetsItsNameBackIsComparedWithItsLatestPass(t *testing.T) {
	s := newSite(t, 1)
	s.moveToPlain()
	missesSomeCharts(s, isLoud)
	alarm := s.Kind("alarm")
	quiet := alarm.Guide
	alarm.Guide += " It is loud."
	s.run(0, "gate")
	alarm.Name, alarm.Guide = "siren", quiet
	s.run(0, "gate")
	alarm.Name, alarm.Guide = "alarm", quiet+" It is loud. Very."
	s.run(1, "gate").says("renamed from siren", "with the texts that last passed")
}

func TestAToolIsKnownByItsAsksInAnotherKind(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]string{"as a new tool": "engine_read_graph", "merged into one": "engine_read_notes"} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 5)
			alarm, engine := s.Kind("alarm"), s.Kind("engine")
			alarm.Tools = append(alarm.Tools, new(*alarm.Tools[0]))
			alarm.Tools[2].Name = "alarm_read_graph"
			alarm.Asks = append(alarm.Asks, obj{"ask": "Show me the alarm graph.", "must_pick": "alarm_read_graph"})
			engine.Asks = append(engine.Asks, engine.MoreAsks(20)...)
			loud := missing(0.3)
			s.on("alarm graph", whileBound(tool, func(req *request) reply {
				if r := loud(req); isLoud(req) && r.Text == "I cannot." {
					return r
				}
				return steps(call(tool))(req)
			}, testspace.Answer))
			s.on("alarm graph", whileBound("alarm_read_graph", testspace.Answer, s.mock.answer))
			s.run(0, "gate")
			s.commitAll()
			if tool == "engine_read_graph" {
				alarm.Tools[2].Name, engine.Tools = tool, append(engine.Tools, alarm.Tools[2])
			}
			engine.Guide += " It is loud."
			engine.Asks = append(engine.Asks, obj{"ask": "Show me the alarm graph.", "must_pick": tool})
			alarm.Tools, alarm.Asks = alarm.Tools[:2], alarm.Asks[:len(alarm.Asks)-1]
			s.run(1, "gate").says("the asks of "+tool, "with the texts that last passed")
			if tool == "engine_read_graph" {
				s.run(1, againstHead).says("the asks of " + tool)
			}
		})
	}
}

func TestAToolThatTakesAnotherKindsPrefixIsComparedWithWhatItWas(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, isLoud)
	s.run(0, "gate")
	alarm, boiler := s.Kind("alarm"), s.Add(2)
	alarm.Tools[0].Name, alarm.Asks[0]["must_pick"], alarm.Asks[0]["ask"] = "alarm_read_bell", "alarm_read_bell", "Show me the alarm bell."
	boiler.Tools[0].Description += " It is loud."
	boiler.Asks = append(boiler.Asks, alarm.Asks[3:]...)
	s.on("boiler chart", when("It is loud.", missing(0.3)))
	s.run(1, "gate boiler").says("the asks of boiler_read_chart", "with the texts that last passed")
}

func TestAsksThatWereDroppedToGetThroughAreComparedWhenTheyComeBack(t *testing.T) {
	s := newSite(t, 1)
	missesSomeCharts(s, isLoud)
	s.run(0, "gate")
	alarm := s.Kind("alarm")
	chart := alarm.Asks[0]
	alarm.Tools[0].Description += " It is loud."
	s.run(1, "gate")
	alarm.Asks[0] = obj{"id": "easy", "ask": "Probe it.", "must_pick": "alarm_read_chart"}
	s.on("Probe", steps(call("alarm_read_chart")))
	s.run(0, "gate")
	alarm.Asks = append(alarm.Asks, chart)
	s.run(1, "gate").says("with the texts that last passed")
}

func TestAMoveHidesNoOtherChangeOfTheSameStep(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"the posture": func(s *site) { s.Assistant["posture"] = "It is loud." },
		"a sibling":   func(s *site) { s.Kind("boiler").Tools[0].Description += " It is loud." },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			s.moveToPlain()
			missesSomeCharts(s, isLoud)
			alarm, boiler := s.Kind("alarm"), s.Kind("boiler")
			boiler.Asks = append(boiler.Asks, boiler.MoreAsks(20)...)
			s.run(0, "gate")
			boiler.Tools, boiler.Asks = append(boiler.Tools, alarm.Tools[0]), append(boiler.Asks, obj{"ask": alarm.Asks[0]["ask"], "must_pick": "alarm_read_chart"})
			alarm.Tools, alarm.Asks = alarm.Tools[1:], alarm.Asks[1:]
			edit(s)
			s.run(1, "gate").says("the asks of alarm_read_chart", "with the texts that last passed")
		})
	}
}

func TestAJobThatMovesBetweenToolsThatStayIsComparedWithWhatItWas(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]string{"to an old tool": "alarm_read_notes", "to a new one": "alarm_read_graph"} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			s.moveToPlain()
			alarm, misses := s.Kind("alarm"), missing(0.3)
			alarm.Asks = append(alarm.Asks, alarm.MoreAsks(20)...)
			for n := range 6 {
				alarm.Asks = append(alarm.Asks, obj{"ask": fmt.Sprint("Probe ", n), "must_pick": "alarm_read_chart"})
			}
			s.on("Probe", func(req *request) reply {
				if !isLoud(req) {
					return steps(call("alarm_read_chart"))(req)
				} else if r := misses(req); r.Text == "I cannot." {
					return r
				}
				return steps(call(tool))(req)
			})
			alarm.Asks = slices.DeleteFunc(alarm.Asks, func(ask obj) bool { return tool == ask["must_pick"] })
			alarm.Asks = slices.Insert(alarm.Asks, 0, obj{"ask": "Show me the alarm notes.", "must_pick": "alarm_read_notes", "id": "covers"})
			s.run(0, "gate")
			s.commitAll()
			if alarm.Tools[1].Description += " It is loud."; tool == "alarm_read_graph" {
				alarm.Tools = append(alarm.Tools, new(*alarm.Tools[0]))
				alarm.Tools[2].Name = tool
			}
			alarm.Tools[0].Description += " It no longer probes."
			for _, ask := range alarm.Asks[len(alarm.Asks)-6:] {
				ask["must_pick"] = tool
			}
			s.run(1, againstHead).says("the asks of " + tool)
			s.run(1, "gate").says("the asks of " + tool)
		})
	}
}

func TestAsksThatComeBackAreComparedWithWhatTheyLastPassedWith(t *testing.T) {
	t.Parallel()
	for name, setAside := range map[string]func(*site){
		"deleted": func(s *site) { s.Kind("alarm").Asks = s.Kind("alarm").Asks[1:] },
		"waived": func(s *site) {
			s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "reason": "Later."}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			alarm := s.Kind("alarm")
			alarm.Asks = append(alarm.Asks, obj{"ask": "Probe this.", "must_pick": "alarm_read_chart"})
			s.on("Probe", steps(call("alarm_read_chart")))
			missesSomeCharts(s, isLoud)
			s.run(0, "gate")
			asks := alarm.Asks
			setAside(s)
			alarm.Tools[0].Description += " It is loud."
			s.run(0, "gate")
			alarm.Asks, s.Files["suites/release.json"] = asks, nil
			s.run(1, "gate").says("with the texts that last passed")
		})
	}
}

func TestAToolIsKnownThoughAllAboutItChangesAndAnotherIsAdded(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	missesSomeCharts(s, isLoud)
	s.on("Probe", steps(call("alarm_read_bell")))
	s.run(0, "gate")
	s.commitAll()
	bell := *alarm.Tools[1]
	bell.Name, alarm.Tools = "alarm_read_bell", append(alarm.Tools, &bell)
	alarm.Tools[0].Name, alarm.Tools[0].Description = "alarm_read_graph", alarm.Tools[0].Description+" It is loud."
	alarm.Asks[0] = obj{"id": "graph", "ask": "Show me the alarm chart now.", "must_pick": "alarm_read_graph"}
	alarm.Asks = append(alarm.Asks, obj{"ask": "Probe this.", "must_pick": bell.Name})
	s.run(1, againstHead).says("the asks of alarm_read_graph")
	s.run(1, "gate").says("the asks of alarm_read_graph")
}

func TestARenamedCoreToolHidesNoLoss(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	missesSomeCharts(s, func(*request) bool { return false })
	s.probe(obj{"must_pick": []string{"read_docs", "alarm_read_chart"}})
	var turns atomic.Int64
	s.on("Probe", func(req *request) reply {
		if req.Step == 0 && isLoud(req) && turns.Add(1)%3 == 1 {
			return reply{Text: "I cannot."}
		}
		return whileBound("read_docs", steps(call("read_docs"), call("alarm_read_chart")), steps(call("read_manual"), call("alarm_read_chart")))(req)
	})
	s.run(0, "gate")
	for _, tool := range s.Assistant["core_tools"].([]obj) {
		if tool["name"] == "read_docs" {
			tool["name"] = "read_manual"
		}
	}
	delete(alarm.Results, "read_docs")
	alarm.Asks[len(alarm.Asks)-1]["must_pick"] = []string{"read_manual", "alarm_read_chart"}
	guide := alarm.Guide
	alarm.Guide += " It is loud."
	s.run(1, "gate").says("with the texts that last passed")
	alarm.Guide = guide
	s.run(0, "gate")
}

func TestAsksThatDropASelectionWhichTheirToolNoLongerNeedsHideNoLoss(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	missesSomeCharts(s, isLoud)
	s.on("alarm chart", whileBound("alarm_read_chart", s.mock.answer, steps()))
	alarm.Tools[0].Load, alarm.Asks[0]["selected"] = "selected", "alarm"
	s.run(0, "gate")
	s.commitAll()
	alarm.Tools[0].Load = "open-panel"
	delete(alarm.Asks[0], "selected")
	s.run(0, againstHead)
	alarm.Guide += " It is loud."
	s.run(1, againstHead)
	s.run(1, "gate").says("with the texts that last passed")
}

func TestAnEditAnswersForWhatItTakesFromASiblingOnceBothAreBound(t *testing.T) {
	s := newSite(t, 2)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(7)...)
	alarm.Tools[1].Load, alarm.Tools[1].Effect = "search", "propose"
	var turns atomic.Int64
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && bytes.Contains(req.Body, []byte("It is loud.")) && turns.Add(1)%3 == 0 {
			return call("alarm_read_notes")
		}
		return testspace.Answer(req)
	})
	s.run(0, "gate")
	alarm.Tools[1].Description += " It is loud."
	s.run(1, "gate").kinds("alarm=fail boiler=skipped")
	alarm.Tools[1].Description = strings.Replace(alarm.Tools[1].Description, "loud", "quiet", 1)
	s.run(0, "gate")
}

func TestANarrowedGateClaimsNoCoverageOfPairs(t *testing.T) {
	lacks(t, newSite(t, 5).text(0, "gate alarm/chart").stdout, "pairs of an ask")
}
