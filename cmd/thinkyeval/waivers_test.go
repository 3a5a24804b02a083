package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// waiveChart lets the boiler take the alarm's chart. Once the crane is hot, and the boiler is there too, the turn goes as given.
func waiveChart(s *site, turn ...reply) {
	s.Kind("boiler").Tools[1].Effect, s.Kind("crane").Tools[1].Effect = "propose", "propose"
	s.Kind("alarm").Asks[0]["never_says"], s.Kind("alarm").Asks[0]["says"] = "zebra", "here"
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": "boiler_read_chart", "reason": "agreed"}}}
	s.on("alarm chart", func(req *request) reply {
		switch {
		case !slices.Contains(req.Tools, "boiler_read_chart"):
			return testspace.Answer(req)
		case strings.Contains(req.System, "It is hot."):
			return steps(turn...)(req)
		}
		return steps(call("boiler_read_chart"))(req)
	})
}

func TestAWaiverExcusesNothingButItsTool(t *testing.T) {
	t.Parallel()
	taken := call("boiler_read_chart")
	for name, c := range map[string]struct {
		turn []reply
		exit int
	}{
		"only the tool":                    {[]reply{taken}, 0},
		"its kind's proposal":              {[]reply{taken, call("boiler_read_notes")}, 1},
		"that proposal instead":            {[]reply{call("boiler_read_notes")}, 1},
		"a third kind's proposal":          {[]reply{taken, call("crane_read_notes")}, 1},
		"a forbidden phrase":               {[]reply{taken, {Text: "A zebra."}}, 1},
		"wrong arguments":                  {[]reply{taken, call("alarm_read_chart", `{"limit":"x"}`)}, 1},
		"a broken call of it":              {[]reply{call("boiler_read_chart", "{oops")}, 1},
		"both tools, and no wanted phrase": {[]reply{taken, call("alarm_read_chart"), {Text: "No."}}, 1},
		"no answer":                        {[]reply{taken, {Text: "..."}}, 1},
	} {
		for _, edited := range []string{"boiler", "crane"} {
			t.Run(name+", after an edit of "+edited, func(t *testing.T) {
				s := newBranch(t, 3)
				waiveChart(s, c.turn...)
				s.commitAll()
				s.run(0, "gate")
				s.Kind(edited).Guide += " It is hot."
				for _, command := range []string{"run", againstHead, "gate", "gate", "confusion"} {
					s.run(c.exit, command)
				}
			})
		}
	}
}

func TestAWaiverForAToolThatNoSceneCanLeaveOutIsAnError(t *testing.T) {
	s := newSite(t, 1)
	for _, tool := range []string{"alarm_read_notes", "read_docs"} {
		s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": tool, "reason": "agreed"}}}
		s.text(2, "gate").says("taken_by must name another kind's tool")
	}
}

func TestAWaiverExcusesOneProposalAndNotTwo(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Tools[0].Effect = "propose"
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "taken_by": "boiler_read_chart", "reason": "Either will do."}}}
	take := call("boiler_read_chart")
	for exit, taking := range []answer{steps(take), steps(take, take)} {
		s.on("alarm chart", whileBound("boiler_read_chart", taking, testspace.Answer))
		s.checkout().run(exit, "gate")
	}
}
