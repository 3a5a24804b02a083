package main

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func TestALossInTheSecondOfTwoCallsIsNotLostAmongTheFirstToolsAsks(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	for day := range 30 {
		alarm.Asks = append(alarm.Asks, obj{"ask": testspace.ShowMe("alarm", "chart", day), "must_pick": "alarm_read_chart"})
	}
	s.probe(obj{"must_pick": []string{"alarm_read_chart", "alarm_read_notes"}})
	reversed := []string{"alarm_read_notes", "alarm_read_chart"}
	var turns atomic.Int64
	s.on("Probe", func(req *request) reply {
		if req.Step == 1 && isLoud(req) && turns.Add(1)%3 == 1 {
			return reply{Text: "That is all."}
		}
		return steps(call("alarm_read_chart"), call("alarm_read_notes"))(req)
	})
	s.run(0, "gate")
	s.commitAll()
	alarm.Tools[1].Description += " It is loud."
	s.run(1, againstHead).says("the asks of alarm_read_chart and alarm_read_notes")
	s.run(1, "gate").says("the asks of alarm_read_chart and alarm_read_notes")
	s.probe(obj{"must_pick": reversed})
	s.run(1, "gate").says("the asks of alarm_read_chart and alarm_read_notes")
}

func TestALossInAToolsNearMissIsNotLostAmongOtherMustNotAsks(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	for day := range 30 {
		alarm.Asks = append(alarm.Asks, obj{"ask": fmt.Sprint("Thanks ", day), "must_not_pick": "*"})
	}
	s.probe(obj{"must_not_pick": "alarm_read_notes"})
	var turns atomic.Int64
	s.on("Probe", func(req *request) reply {
		if req.Step == 0 && isLoud(req) && turns.Add(1)%3 == 1 {
			return call("alarm_read_notes")
		}
		return reply{Text: "Fine."}
	})
	s.run(0, "gate")
	s.commitAll()
	alarm.Tools[1].Description += " It is loud."
	s.run(1, againstHead).says("must-not asks of alarm_read_notes")
	s.run(1, "gate").says("must-not asks of alarm_read_notes")
}

// fourInFive answers a turn with right, but every fifth with wrong.
func fourInFive(right, wrong reply) answer {
	var turns atomic.Int64
	return func(req *request) reply {
		if req.Step == 0 && turns.Add(1)%5 == 1 {
			return wrong
		}
		return steps(right)(req)
	}
}

func TestANewToolsNearMissIsHeldOnlyToItsFloor(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(10)...)
	s.run(0, "gate")
	s.commitAll()
	bell := *alarm.Tools[1]
	bell.Name, alarm.Tools = "alarm_read_bell", append(alarm.Tools, &bell)
	alarm.Asks = append(alarm.Asks, obj{"ask": "Show me the alarm bell.", "must_pick": bell.Name})
	s.probe(obj{"must_not_pick": bell.Name})
	s.on("Probe", whileBound(bell.Name, fourInFive(reply{Text: "Fine."}, call(bell.Name)), steps()))
	s.run(0, againstHead)
	s.run(0, "gate")
}

func TestAnAskThatGetsStricterWithItsSchemaIsComparedLikeWithLike(t *testing.T) {
	t.Parallel()
	right, wrong := call("alarm_read_chart", `{"limit":1}`), call("alarm_read_chart", `{"limit":2}`)
	for exit, before := range map[int]answer{0: fourInFive(right, wrong), 1: steps(right)} {
		t.Run(fmt.Sprint(exit), func(t *testing.T) {
			s := newBranch(t, 1)
			s.probe(obj{"must_pick": "alarm_read_chart"})
			loudly(s, before, fourInFive(right, wrong))
			s.commitAll()
			s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 1}})
			alarm := s.Kind("alarm")
			alarm.Guide, alarm.Tools[0].Schema = alarm.Guide+" It is loud.", json.RawMessage(`{"type":"object","properties":{"limit":{"type":"integer","minimum":0}}}`)
			s.run(exit, againstHead)
		})
	}
}

func TestEditsOfTheAsksDoNotHideALossInToolChoice(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"a phrase that only the new texts say": func(s *site) { s.Kind("alarm").Asks[0]["says"] = "loud" },
		"easy asks": func(s *site) {
			for day := range 30 {
				s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, obj{"ask": fmt.Sprint("Probe ", day), "must_pick": "alarm_read_chart"})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			s.on("Probe", steps(call("alarm_read_chart")))
			missesSomeCharts(s, isLoud)
			before := s.mock.answer
			s.model(func(req *request) reply {
				if req.Step > 0 && isLoud(req) {
					return reply{Text: "It is loud."}
				}
				return before(req)
			})
			s.run(0, "gate")
			s.commitAll()
			s.Kind("alarm").Tools[0].Description += " It is loud."
			edit(s)
			s.run(1, againstHead).says("the asks of alarm_read_chart")
			s.run(1, "gate").says("the asks of alarm_read_chart")
		})
	}
}

func TestAStricterAskIsNoLossThoughItsKindChanges(t *testing.T) {
	t.Parallel()
	right, wrong := call("alarm_read_chart", `{"limit":1}`), call("alarm_read_chart", `{"limit":2}`)
	for name, both := range map[string]answer{"it mostly passes": fourInFive(right, wrong), "it fails on both sides": steps(wrong)} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": obj{"$min": 1}}})
			s.on("Probe", both)
			s.commitAll()
			s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 1}})
			s.Kind("alarm").Guide += " It is loud."
			s.run(0, againstHead)
		})
	}
}
