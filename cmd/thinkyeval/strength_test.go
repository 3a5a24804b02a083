package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/strength"
)

// outcomes requires the outcome of each spoil of the first tool, in order.
func (o *outcome) outcomes(want string) {
	var report strength.Report
	o.decode(&report)
	var got []string
	for _, s := range report.Tools[0].Spoils {
		got = append(got, string(s.Outcome))
	}
	equal(o.t, "the outcomes", strings.Join(got, " "), want)
}

func TestStrengthFailsAsksThatNoDescriptionMoves(t *testing.T) {
	s := newSite(t, 2) // its model goes by the tools' names
	var plan reword.Forecast
	s.run(0, "strength alarm --plan").free().decode(&plan)
	o := s.text(1, "strength alarm").says("0 of 8 spoils noticed", "add an ask that must pick alarm_read_chart", `"Do not use it to change anything."`)
	equal(t, "the calls", len(o.requests), plan.Calls)
	s.run(3, "strength alarm --max-calls 3").outcomes("undecided undecided undecided undecided")
}

func TestStrengthSeesEachSpoilThatAnAskNotices(t *testing.T) {
	s := newSite(t, 2)
	sent := func(req *request, text string) bool { return bytes.Contains(req.Body, []byte(text)) }
	rest := s.mock.answer
	s.model(func(req *request) reply {
		switch {
		case req.Step > 0:
		case strings.Contains(req.Ask, "alarm chart") && !sent(req, `"alarm_read_chart","description":"Reads the alarm chart.`):
			return reply{Text: "I cannot."}
		case strings.Contains(req.Ask, "Change") && sent(req, "see the chart. Returns"), strings.Contains(req.Ask, "Thanks") && sent(req, "Always call it"):
			return call("alarm_read_chart")
		}
		return rest(req)
	})
	s.run(0, "strength alarm alarm_read_chart").outcomes("noticed noticed unnoticed noticed")
	alarm := s.Kinds[0]
	alarm.Asks = append(alarm.Asks, obj{"ask": "Change the chart.", "must_not_pick": "*"})
	s.run(0, "strength alarm alarm_read_chart").outcomes("noticed noticed noticed noticed")

	alarm.Asks[0]["must_pick"] = obj{"any": []string{"alarm_read_chart", "alarm_read_notes"}}
	s.run(1, "strength alarm alarm_read_chart")
	alarm.Asks = alarm.Asks[1:]
	s.run(1, "strength alarm alarm_read_chart").outcomes("unnoticed unnoticed noticed noticed")

	// An ask that fails whatever the description notices nothing.
	s.on("alarm notes", always(reply{Text: "I cannot."}))
	s.run(0, "strength alarm alarm_read_notes").outcomes("unnoticed unnoticed unnoticed noticed")
}
