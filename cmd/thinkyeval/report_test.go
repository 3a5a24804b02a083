package main

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestJSONHoldsWhatScriptsRead(t *testing.T) {
	s := newSite(t, 2)
	for _, command := range []string{"run", "confusion", "gate", "gate", "report"} {
		var fields map[string]json.RawMessage
		s.run(0, command).decode(&fields)
		for _, list := range []string{"kinds", "asks", "comparisons", "confusions"} {
			equal(t, command+": "+list+" is a list", strings.HasPrefix(string(fields[list]), "["), true)
		}
		for _, key := range []string{"verdict", "run", "calls", "cost_usd"} {
			equal(t, command+": has "+key, fields[key] != nil, true)
		}
	}
}

func TestWarningsAndFilesStayOffJSON(t *testing.T) {
	s := newSite(t, 2)
	s.ReviewList["ghost_read_chart"], s.ReviewList["boiler_read_chart"] = "read", nil
	s.env = []string{"CI=true", "GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=" + s.path("summary.md")}
	s.run(1, "gate -o report.html").says("ghost_read_chart")
	for _, line := range []string{"versions list", "runs list", "turn alarm/chart", "run alarm", "gate --plan"} {
		s.run(0, line)
	}
}

func TestReviewJSON(t *testing.T) {
	s := newSite(t, 2)
	s.ReviewList["boiler_read_chart"] = nil
	var got struct{ Kinds []struct{ Accepted bool } }
	r := s.run(1, "review").free()
	r.decode(&got)
	equal(t, "accepted", []bool{got.Kinds[0].Accepted, got.Kinds[1].Accepted}, []bool{true, false})
	equal(t, "rule", r.kind("boiler").Refusals[0].Rule, "not-reviewed")
	equal(t, "the gate's Version", s.run(0, "gate alarm").kind("alarm").Version, r.kind("alarm").Version)
}

func TestTheStepSummaryFlagsWeakenedAsks(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(1)...)
	s.env = []string{"GITHUB_STEP_SUMMARY=" + s.path("summary.md")}
	s.run(0, "gate")
	first := s.read("summary.md")
	holds(t, first, "alarm")
	alarm.Asks = alarm.Asks[:3]
	s.run(0, "gate")
	second, appended := strings.CutPrefix(s.read("summary.md"), first)
	equal(t, "appended", appended, true)
	holds(t, second, "day-0", "removed")
}

func TestPrecisionOfAToolNeverPickedIsNotANumber(t *testing.T) {
	s := newSite(t, 2)
	s.model(steps())
	s.run(0, "run alarm/thanks")
	s.run(1, "confusion")
	s.text(0, "report").says("n/a")
	for _, format := range []string{"text", "markdown", "json", "csv", "junit"} {
		lacks(t, s.text(0, "report --format", format).stdout, "NaN")
	}
}

func TestJUnitTellsFailedFromUnscoredAndSkipped(t *testing.T) {
	s := newSite(t, 3)
	s.Model["limits"] = obj{"attempts": 1}
	s.run(0, "gate crane")
	s.on("Thanks, alarm", inTurn("f"))
	s.on("Thanks, boiler", always(reply{Status: 500}))
	s.run(1, "gate -o junit.xml")
	holds(t, s.read("junit.xml"), "<failure", "<error", "<skipped")
}

func TestHostileTextStaysText(t *testing.T) {
	s := newSite(t, 1)
	const hostile = "=1+1 \x00 \x1b[31m \ufffe ]]> <b>bold</b> | </script> end"
	s.probe(obj{"ask": hostile, "must_pick": "alarm_read_chart"})
	s.on("=1+1", steps(call(hostile), reply{Text: hostile}))
	equal(t, "on the wire", s.run(1, "gate").sent("=1+1", 0).Ask, hostile)
	report := func(format string) string {
		text := s.text(0, "report --format", format).stdout
		lacks(t, text, "\x00", "\x1b")
		equal(t, format+" is UTF-8", utf8.ValidString(text), true)
		return text
	}
	holds(t, report("text"), "<b>bold</b>")
	lacks(t, report("html"), "<b>bold", "</script> end")
	lacks(t, strings.NewReplacer(`\<`, "", `\|`, "").Replace(report("markdown")), "<b>", "| </")
	must(t, json.Unmarshal([]byte(report("json")), new(any)))
	must(t, xml.Unmarshal([]byte(report("junit")), new(any)))
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(report("csv"), "\ufeff"))).ReadAll()
	must(t, err)
	for _, row := range rows {
		lacks(t, "\n"+strings.Join(row, "\n"), "\n=")
	}
}

func TestTheTerminalReportFitsAndEndsWithItsVerdict(t *testing.T) {
	s := newSite(t, 8)
	s.PlantThieves(1)
	for _, command := range []string{"run", "gate", "confusion"} {
		s.on("boiler notes", steps())
		lines := strings.Split(strings.TrimSpace(s.text(1, command).stdout), "\n")
		holds(t, lines[len(lines)-1], "FAIL")
		for _, line := range lines[:len(lines)-1] {
			if utf8.RuneCountInString(line) > 100 {
				t.Errorf("%s: over 100 columns: %s", command, line)
			}
		}
	}
}

func TestPruningKeepsThePasses(t *testing.T) {
	s := newSite(t, 1)
	old := s.run(0, "gate").Run
	s.run(0, "gate")
	s.run(0, "runs prune --keep 1")
	s.run(2, "report", old)
	s.run(0, "gate").kinds("alarm=skipped")
}
