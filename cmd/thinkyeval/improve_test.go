package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/improve"
	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

const (
	clearer     = " It draws it too."
	chartText   = "Reads the alarm chart. Use it when the person asks to see the chart. Do not use it to change anything. Returns the chart as text."
	betterChart = chartText + clearer
	chartFile   = "evals/alarm/contribution.yaml"
)

// missingSite has twelve asks for the alarm chart, which get no call unless some description is clearer.
func missingSite(t *testing.T) *site {
	s := newSite(t, 2)
	alarm := s.Kinds[0]
	for day := range 11 {
		alarm.Asks = append(alarm.Asks, obj{"id": "chart-" + string(rune('a'+day)), "ask": testspace.ShowMe("alarm", "chart", day), "must_pick": "alarm_read_chart"})
	}
	s.on("alarm chart", func(req *request) reply {
		if !bytes.Contains(req.Body, []byte(clearer)) {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	return s
}

func (s *site) candidates(descriptions ...string) {
	var list []obj
	for _, d := range descriptions {
		list = append(list, obj{"tool": "alarm_read_chart", "description": d})
	}
	s.Files["mine.json"] = list
}

func (o *outcome) improvement() *improve.Tool {
	var report improve.Report
	o.decode(&report)
	return report.Tools[0]
}

func TestImproveProvesTheBestCandidateThatHarmsNothing(t *testing.T) {
	s := missingSite(t)
	s.candidates("Charts."+clearer, chartText, chartText+" It is quick.",
		betterChart+" It also covers the boiler chart.", betterChart+" It also covers the alarm notes.", betterChart+" It is the one for any chart of an alarm, on any day.")
	got := s.run(0, "improve alarm --candidates mine.json").improvement()
	for i, fate := range []string{"refused by the review", "the same as today's", "no better", "does harm: the asks for boiler_read_chart go from 100% to 0%", "does harm: the asks for alarm_read_notes", "the finalist"} {
		holds(t, got.Candidates[i].Fate, fate)
	}
	if f := got.Finalist; got.Outcome != improve.Improved || f.Gain != 1 || f.Low < 0.5 || f.AddedTokens != 17 || got.HeldOutAsks != 6 {
		t.Errorf("got %+v with %+v", got, f)
	}
	equal(t, "the files with the new text", s.filesWith("on any day"), []string{"mine.json"})
	if _, err := os.Stat(s.path("results")); err == nil {
		t.Error("it left results")
	}
}

func TestImproveWritesOnlyTheProvenTexts(t *testing.T) {
	s := missingSite(t)
	s.Platform["platform"], s.Platform["review_list"] = "plain", nil
	delete(s.Assistant, "core_tools")
	s.Kinds[1].Fields = nil
	const before = "# Ours.\r\nkind: alarm\r\ntools:\r\n  - name: alarm_read_notes\r\n    description: Old\r\n\r\n  - name:   alarm_read_chart # the main one\r\n" +
		"    Description: Old   # why\r\n    inputSchema:\r\n      type: object\r\n      properties:\r\n        day: {type: integer}\r\n"
	s.Files["evals/alarm/contribution.json"], s.Files[chartFile] = nil, before
	s.Files["mine.yaml"] = "- tool: alarm_read_chart\n  description: 'New: text'\n  parameters: {day: The day." + clearer + "}\n"
	s.text(0, "improve alarm --candidates mine.yaml").says("[-Old-] {+New: text+}", "0% to 100%, a change of +100 points", "--write would have done", "1 of 1 tool improved")
	equal(t, "the file", s.read(chartFile), before)
	s.text(0, "improve alarm --candidates mine.yaml --write").says("Written to " + chartFile)
	after := strings.NewReplacer("Old   #", `"New: text"   #`, "{type", `{description: "The day.`+clearer+`", type`).Replace(before)
	equal(t, "the file", s.read(chartFile), after)

	s.Files[chartFile] = after
	s.text(0, "improve alarm --candidates mine.yaml --write").says("nothing to improve")

	s.Files[chartFile] = before
	s.on("alarm chart", func(rest answer) answer {
		return func(req *request) reply { // the author saves the file during the run
			_ = os.WriteFile(s.path(chartFile), []byte(strings.ReplaceAll(before, "Old", "Mine")), 0o644)
			return rest(req)
		}
	}(s.mock.answer))
	s.text(3, "improve alarm --candidates mine.yaml --write").says("alarm_read_chart has changed in "+chartFile, "\nNew: text\n")
	holds(t, s.read(chartFile), "Description: Mine")
}

func TestImprovePrintsTheTextForAHook(t *testing.T) {
	s := missingSite(t)
	s.Files["hook.json"], s.Files["evals/alarm/contribution.json"] = s.Kinds[0].Contribution(), nil
	s.Platform["kinds"] = obj{"alarm": obj{"hook": []string{"cat", "hook.json"}}}
	s.candidates(betterChart)
	s.text(0, "improve alarm --candidates mine.json --write").says("from its hook", "\n"+betterChart+"\n")
	equal(t, "the files with the new text", s.filesWith(clearer), []string{"mine.json"})
}

func TestTheWriterSeesNoHeldOutAsk(t *testing.T) {
	s := missingSite(t)
	var plan reword.Forecast
	s.run(0, "improve alarm alarm_read_chart --plan").free().decode(&plan)
	good, _ := json.Marshal(obj{"candidates": []obj{{"description": betterChart, "tool": "boiler_read_chart"}}})
	s.on("# The tool", always(reply{Text: `{"candidates": [{"description": "Fine.", "parameters": {"limt": "How many."}}]}`}))
	s.on(`unknown parameter "limt"`, always(reply{Text: string(good)}))
	o := s.run(0, "improve alarm alarm_read_chart")
	equal(t, "the tool", o.improvement().Finalist.Tool, "alarm_read_chart")
	material := o.sent("# The tool", 0).Ask
	holds(t, material, chartText, `Assistant: "I cannot."`, "alarm_read_notes: ")
	for _, ask := range s.Kinds[0].Asks {
		equal(t, ask["ask"].(string), strings.Contains(material, ask["ask"].(string)), slices.Contains(plan.Tools[0].Sifting, ask["id"].(string)))
	}
	s.on(`unknown parameter "limt"`, always(reply{Text: `{"candidates": [{"description": "Hidden\u200b."}]}`}))
	s.on("cannot be seen", always(reply{Text: "Sorry."}))
	s.text(3, "improve alarm alarm_read_chart").says("no usable reply in 3 tries")
}

func TestImproveAcceptsNothingThatItHasNotProved(t *testing.T) {
	s := missingSite(t)
	s.candidates(chartText + " It is quick.")
	equal(t, "the outcome", s.run(1, "improve alarm --candidates mine.json --write").improvement().Outcome, improve.NoBetter)

	s.candidates(betterChart)
	whole := len(s.run(0, "improve alarm --candidates mine.json").requests)
	for _, cap := range []int{5, whole / 4, whole - 3} {
		limit, _ := json.Marshal(cap)
		o := s.run(3, "improve alarm --candidates mine.json --write --max-calls", string(limit)).says("calls was reached")
		if got := o.improvement(); got.Outcome != improve.Unfinished || len(o.requests) > cap {
			t.Errorf("with a cap of %d: %s after %d requests", cap, got.Outcome, len(o.requests))
		}
	}

	// The candidate helps the sifting asks, and only one of the others.
	var plan reword.Forecast
	s.run(0, "improve alarm --candidates mine.json --plan").decode(&plan)
	heldOut := slices.DeleteFunc(slices.Clone(s.Kinds[0].Asks), func(a obj) bool {
		return a["must_pick"] != "alarm_read_chart" || slices.Contains(plan.Tools[0].Sifting, a["id"].(string))
	})
	for _, ask := range heldOut[1:] {
		s.on(ask["ask"].(string), always(reply{Text: "I cannot."}))
	}
	s.text(3, "improve alarm --candidates mine.json --write").says("may be luck", "about 68 more asks")

	s.Kinds[0].Asks = append(s.Kinds[0].Asks[:9], obj{"id": "again", "ask": "Show me the alarm chart.", "must_pick": "alarm_read_chart"})
	s.text(3, "improve alarm --candidates mine.json --write").free().says("has 7 asks", "needs 5 more")
	equal(t, "the files with the new text", s.filesWith(clearer), []string{"mine.json"})
}

func TestImproveNamesWhatIsWrongWithItsInput(t *testing.T) {
	s := missingSite(t)
	for file, want := range map[string]string{
		"": "a list of {tool, description}", "- {tool: alarm_read_chrat, description: x}": `mine.yaml:1: alarm: unknown tool "alarm_read_chrat"; closest is "alarm_read_chart"`,
		"- tool: alarm_read_chart": "needs a description", "- {tool: alarm_read_chart, parameters: {limt: x}}": `closest is "limit"`,
		"- {tool: alarm_read_notes, description: x}": "no candidate for alarm_read_chart",
	} {
		s.Files["mine.yaml"] = file
		s.text(2, "improve alarm alarm_read_chart --candidates mine.yaml").says(want)
	}
	s.text(2, "improve alarm --model builtin").says("cannot write", "--candidates")
	s.text(2, "improve alram").says(`closest is "alarm"`)
	s.Model["deployed"] = true
	s.text(2, "strength alarm").says("uses its own descriptions")
}

func TestImproveTakesEachToolOnTopOfTheLast(t *testing.T) {
	s := missingSite(t)
	const fuller = " It has them all."
	for day := range 11 {
		s.Kinds[0].Asks = append(s.Kinds[0].Asks, obj{"ask": testspace.ShowMe("alarm", "notes", day), "must_pick": "alarm_read_notes"})
	}
	s.on("alarm notes", func(req *request) reply {
		if !bytes.Contains(req.Body, []byte(clearer)) || !bytes.Contains(req.Body, []byte(fuller)) {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.Files["mine.json"] = []obj{
		{"tool": "alarm_read_chart", "description": betterChart}, {"tool": "alarm_read_notes", "description": s.Kinds[0].Tools[1].Description + fuller},
	}
	s.text(0, "improve alarm --candidates mine.json --write").says("2 of 2 tools improved", "[+47, +100]") // alone it would be from +57
	const file = "evals/alarm/contribution.json"
	equal(t, "the file", s.read(file), strings.NewReplacer("chart as text.", "chart as text."+clearer, "notes as text.", "notes as text."+fuller).Replace(string(s.saved[file])))
}

func TestAnInterruptedImproveWritesNothing(t *testing.T) {
	s := missingSite(t)
	s.candidates(betterChart)
	started, release := make(chan struct{}, 1), make(chan struct{})
	s.on("boiler", func(req *request) reply {
		select {
		case started <- struct{}{}:
		default:
		}
		<-release
		return testspace.Answer(req)
	})
	p := s.start("improve alarm --candidates mine.json --write")
	<-started
	must(t, p.Process.Signal(os.Interrupt))
	defer close(release)
	p.wait(130).says("unfinished: interrupted")
	equal(t, "the files with the new text", s.filesWith(clearer), []string{"mine.json"})
}

func TestImproveChecksTheAsksOfARivalThatTheReviewRefuses(t *testing.T) {
	s := missingSite(t)
	s.candidates(betterChart + " It also covers the boiler chart.")
	s.Kind("boiler").Guide = "Short."
	holds(t, s.run(1, "improve alarm --candidates mine.json").improvement().Candidates[0].Fate, "does harm: the asks for boiler_read_chart")
	s.Files["evals/boiler/asks-more.yaml"] = "- {ask: Hello., must_pik: boiler_read_chart}"
	s.text(2, "improve alarm --candidates mine.json").says("boiler cannot be read")
}

func TestImproveSeesAnAskThatFailsAlreadyFailInANewWay(t *testing.T) {
	s := missingSite(t)
	s.probe(obj{"must_not_pick": "alarm_read_notes", "says": "eighty"})
	s.on("Probe", func(req *request) reply {
		if req.Step == 0 && bytes.Contains(req.Body, []byte("It is loud.")) {
			return call("alarm_read_notes")
		}
		return reply{Text: "Ninety."}
	})
	s.candidates(betterChart+" It is loud.", betterChart+" It is as quiet as can be.")
	got := s.run(0, "improve alarm --candidates mine.json").improvement()
	holds(t, got.Candidates[0].Fate, "does harm: the samples of alarm/probe that have no new flaw")
	holds(t, got.Candidates[1].Fate, "the finalist")
}

func TestImproveDoesNotSayThatNothingFailsIfAnotherKindsAskForItsToolDoes(t *testing.T) {
	s := missingSite(t)
	s.model(except("Probe", steps()))
	s.candidates(betterChart)
	s.Kind("boiler").Asks = append(s.Kind("boiler").Asks, obj{"id": "probe", "ask": "Probe.", "must_pick": "alarm_read_chart"})
	s.text(3, "improve alarm --candidates mine.json").says("another kind's (probe)")
}

func TestImproveDoesNotSayThatNothingFailsIfACriticalAskDoes(t *testing.T) {
	s := missingSite(t)
	s.model(testspace.Answer)
	s.candidates(betterChart)
	s.run(0, "improve alarm --candidates mine.json")
	s.probe(obj{"must_pick": "alarm_read_chart", "critical": true})
	holds(t, s.run(3, "improve alarm --candidates mine.json").improvement().Reason, "critical or another kind's (probe)")
}

func TestImproveDoesNotTradeAnUnaskedProposalForAGain(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"Probe.", "Probe it.", "Probe that."} { // the text decides which half it is in
		t.Run(text, func(t *testing.T) {
			s := missingSite(t)
			alarm := s.Kind("alarm")
			alarm.Tools[1].Effect = "propose"
			for day := range 12 {
				alarm.Asks = append(alarm.Asks, obj{"ask": testspace.ShowMe("alarm", "chart", 20+day), "must_pick": "alarm_read_chart"})
			}
			s.probe(obj{"ask": text, "must_pick": "alarm_read_chart"})
			s.on("Probe", func(req *request) reply {
				if bytes.Contains(req.Body, []byte(clearer)) {
					return steps(call("alarm_read_notes"))(req)
				}
				return steps(call("alarm_read_chart"))(req)
			})
			s.candidates(betterChart)
			holds(t, s.run(1, "improve alarm --candidates mine.json").improvement().Reason, "alarm/probe go from 100% to 0%")
		})
	}
}

func TestImproveHoldsAnAskToItsOwnFloor(t *testing.T) {
	s := missingSite(t)
	var turns atomic.Int64
	s.model(except("Probe", func(req *request) reply {
		if req.Step == 0 && turns.Add(1)%6 != 0 {
			return call("alarm_read_chart")
		}
		return reply{Text: "Done."}
	}))
	s.candidates(betterChart)
	s.probe(obj{"must_pick": "alarm_read_chart", "min_pass_rate": 0.95})
	holds(t, s.run(3, "improve alarm --candidates mine.json").improvement().Reason, "(probe)")
}
