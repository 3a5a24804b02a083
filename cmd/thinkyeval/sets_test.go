package main

import (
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
