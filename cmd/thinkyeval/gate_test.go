package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func TestAPassIsSkippedUntilItsVersionChanges(t *testing.T) {
	s := newSite(t, 3)
	s.run(1, "versions check alarm")
	first := s.run(0, "gate").kinds("alarm=pass boiler=pass crane=pass")
	equal(t, "calls", first.Calls, len(first.requests))
	s.run(0, "versions check").free()
	second := s.run(0, "gate").kinds("alarm=skipped boiler=skipped crane=skipped").free()
	equal(t, "the latest run", s.run(0, "report").Run, second.Run)
	equal(t, "the report of a stored run", s.run(0, "report", first.Run).verdicts(), first.verdicts())

	s.Kind("boiler").Tools[0].Description += " It is quick."
	third := s.run(0, "gate").kinds("alarm=skipped boiler=pass crane=skipped")
	equal(t, "turns of alarm's asks, which only meet the new boiler", []int{third.turns("alarm chart"), third.turns("Thanks, alarm")}, []int{1, 1})
	s.run(0, "gate").free()
}

func TestEveryConditionSendsAKindThroughAgain(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	s.run(0, "gate")
	for _, c := range []struct {
		named  string
		change func()
	}{
		{"model", func() { s.Model["model"] = "other" }},
		{"endpoint", func() { s.Model["base_url"] = s.mock.URL + "/other" }},
		{"param", func() { s.Model["params"] = obj{"temperature": 0} }},
		{"posture", func() { s.Assistant["posture"] = "Be kind." }},
		{"posture", func() {
			s.Assistant["posture"], s.Assistant["posture_file"], s.Files["p.md"] = nil, "p.md", "Be brief."
		}},
		{"posture", func() { s.Files["p.md"] = "Be very brief." }},
		{"core", func() { s.Assistant["core_tools"].([]obj)[0]["description"] = "Gives it all." }},
		{"intents", func() { s.Assistant["intents"] = []obj{{"name": "chat", "description": "Small talk."}} }},
		{"", func() { s.Assistant["now"] = "2031-01-04T09:00:00Z" }},
		{"", func() { s.Model["headers"] = obj{"X-Route": "small"} }},
		{"version", func() { alarm.Tools[0].Schema = []byte(`{"type":"object","properties":{"unit":{"enum":["c"]}}}`) }},
		{"version", func() { alarm.Tools[0].Schema = []byte(`{"type":"object","properties":{"unit":{"enum":["c","f"]}}}`) }},
		{"endpoint", func() { s.Model["headers_env"], s.env = obj{"X-Tier": "TIER"}, []string{"TIER=small-0123456789"} }},
		{"endpoint", func() { s.Model["headers_env"] = obj{"X-Region": "TIER"} }},
		{"asks", func() { alarm.Asks[1]["ask"] = "Show me the alarm notes now." }},
		{"asks", func() { alarm.Asks[1]["allow"] = "alarm_read_chart" }},
		{"settings", func() { alarm.Asks[1]["min_pass_rate"] = 0.9 }},
		{"results", func() { alarm.Results["alarm_read_chart"] = "flat" }},
		{"context", func() { alarm.Fields["context"] = obj{"nodeLookup": "alarm-2"} }},
		{"profile", func() { s.Files["evals/alarm/profile.md"] = "A long reference." }},
		{"settings", func() { s.Files["suites/release.json"] = obj{"min_samples": 3} }},
	} {
		c.change()
		r := s.run(0, "gate").kinds("alarm=pass")
		holds(t, strings.ToLower(r.kind("alarm").Why), c.named)
		if r.turns("alarm notes") < 2 {
			t.Errorf("after %q the pass rests on %d new turns", r.kind("alarm").Why, r.turns("alarm notes"))
		}
	}
	alarm.Fields["status"] = "unavailable"
	s.run(1, "gate").kinds("alarm=fail")
}

func TestWhatMakesNoDifferenceIsSkipped(t *testing.T) {
	s := newSite(t, 2)
	s.Model["api_key_env"], s.env = "MODEL_KEY", []string{"MODEL_KEY=sk-first-0123456789"}
	s.Files["evals/alarm/profile.md"] = "One.\nTwo.\n"
	s.Files["evals/alarm/asks.json"] = s.Kind("alarm").Asks
	equal(t, "the key", s.run(0, "gate").requests[0].Header.Get("Authorization"), "Bearer sk-first-0123456789")

	moved := s.checkout()
	moved.env = []string{"MODEL_KEY=sk-second-0123456789"}
	alarm := s.Kind("alarm")
	alarm.Guide = "\n  " + alarm.Guide + " \n"
	tools, err := json.Marshal(alarm.Tools)
	must(t, err)
	s.Files["evals/alarm/contribution.json"], s.Files["evals/alarm/asks.json"] = nil, nil
	s.Files["evals/alarm/contribution.yml"] = fmt.Sprintf("# moved\r\nTools: %s\r\nShares: nodeLookup\r\nGUIDE: %q\r\ncontext: {nodeLookup: alarm-1}\r\nkind: alarm\r\n",
		strings.ReplaceAll(string(tools), "model_description", "Model-Description"), alarm.Guide)
	s.Files["evals/alarm/asks.csv"] = "\ufeffID;Ask;Must Pick;must_not_pick\r\nthanks;Thanks, alarm.;;*\r\n\r\n" +
		"notes;Show me the alarm notes.;alarm_read_notes;\r\nchart;Show me the alarm chart.;alarm_read_chart;\r\n"
	s.Files["evals/alarm/profile.md"] = "One.\r\nTwo.\r\n"
	s.Files["results/versions.db"] = s.read("results/versions.db")
	moved.run(0, "gate --concurrency 3").kinds("alarm=skipped boiler=skipped").free()
	moved.env = nil
	moved.run(0, "versions check")
}

func TestAsksThatProveTooLittleFailTheGate(t *testing.T) {
	t.Parallel()
	for name, weaken := range map[string]func(*testspace.Kind){
		"a tool has no must-pick ask":    func(k *testspace.Kind) { k.Asks = k.Asks[1:] },
		"there is no must-not ask":       func(k *testspace.Kind) { k.Asks = k.Asks[:2] },
		"the must-not ask has no panel":  func(k *testspace.Kind) { k.Asks[2]["panels"] = panels("") },
		"the must-not ask is signed out": func(k *testspace.Kind) { k.Asks[2]["panels"] = []obj{{"kind": "alarm", "status": "needs-sign-in"}} },
		"only an unbound tool is forbidden": func(k *testspace.Kind) {
			k.Tools[0].Load, k.Asks[2]["must_not_pick"], k.Asks[2]["panels"] = "search", k.Tools[0].Name, panels("boiler")
		},
		"only a core tool is forbidden": func(k *testspace.Kind) { k.Asks[2]["must_not_pick"] = "read_docs" },
		"the star is allowed away":      func(k *testspace.Kind) { k.Asks[2]["allow"] = []string{k.Tools[0].Name, k.Tools[1].Name} },
		"a tool hides in an any": func(k *testspace.Kind) {
			k.Asks[0]["must_pick"] = obj{"any": []string{k.Tools[0].Name, k.Tools[1].Name}}
			k.Asks = append(k.Asks[:1], k.Asks[2])
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			weaken(s.Kind("alarm"))
			s.run(0, "run alarm")
			s.run(1, "gate").kinds("alarm=fail boiler=pass")
			s.run(1, "versions check alarm")
		})
	}
}

func TestAKindWithoutAsksDoesNotPass(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.Files["evals/alarm/asks.json"] = nil
	s.run(1, "gate").kinds("alarm=fail boiler=skipped")
	for _, empty := range []string{"", "[]", `{"asks": []}`} {
		s.Files["evals/alarm/asks.json"] = empty
		s.run(1, "gate").kinds("alarm=refused boiler=skipped")
		s.run(1, "run alarm")
	}
}

func TestOnlyAWholeGateRecordsAPass(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["tags"] = "smoke"
	for _, line := range []string{"run", "run alarm/chart", "gate alarm/chart", "gate --tag smoke", "confusion", "gate --plan", "gate --shard 1/1"} {
		s.run(0, line)
		s.run(1, "versions check alarm")
	}
	s.run(0, "gate alarm").kinds("alarm=pass")
	s.run(0, "gate").kinds("alarm=skipped boiler=pass")
	if s.run(0, "run alarm").turns("alarm chart") < 2 {
		t.Error("run read the ledger")
	}
	s.on("alarm chart", steps())
	s.run(1, "run alarm")
	s.run(0, "versions check alarm")
}

func TestTheReviewAlwaysRuns(t *testing.T) {
	s := newSite(t, 3)
	s.run(0, "gate")
	for rule, entry := range map[string]any{"not-reviewed": nil, "wrong-effect": "propose"} {
		s.ReviewList["alarm_read_chart"] = entry
		r := s.run(1, "gate").kinds("alarm=refused boiler=skipped crane=skipped").free()
		equal(t, "rule", r.kind("alarm").Refusals[0].Rule, rule)
		s.run(1, "versions check alarm")
	}
	s.run(0, "gate boiler")
	r := s.run(0, "run alarm")
	equal(t, "an author's asks run all the same", []string{r.ask("alarm/chart").Verdict, r.kind("alarm").Refusals[0].Tool}, []string{"pass", "alarm_read_chart"})
	for _, req := range s.run(1, "confusion").kinds("alarm=refused boiler=pass crane=pass").requests {
		lacks(t, string(req.Body), "alarm")
	}
	delete(s.ReviewList, "alarm_read_chart")
	s.Platform["secret_fields"] = obj{"alarm": "nodeLookup"}
	equal(t, "rule", s.run(1, "gate").kind("alarm").Refusals[0].Rule, "secret-shared")
}

func TestPlanCallsNoModel(t *testing.T) {
	s := newSite(t, 3)
	s.Model["price"] = obj{"input": 1, "output": 1}
	plan := s.run(0, "gate --plan").free()
	if ran := s.run(0, "gate"); plan.Calls != ran.Calls || *plan.CostUSD <= 0 {
		t.Errorf("planned %d calls for $%v, and a gate in which all held took %d", plan.Calls, *plan.CostUSD, ran.Calls)
	}
	equal(t, "calls when all have passed", s.run(0, "gate --plan").Calls, 0)
	s.Assistant["posture"] = "Be kind."
	s.text(0, "gate --plan").free().says("posture")
}

func TestAToolThatOnlyAnAnyNamesMustBePicked(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[0]["must_pick"] = obj{"any": []string{"alarm_read_chart", "read_docs"}}
	s.on("alarm chart", steps(call("read_docs")))
	s.run(1, "gate").kinds("alarm=fail boiler=pass")
}

func TestAFillerWordDoesNotHideASilentEnd(t *testing.T) {
	s := newSite(t, 1)
	s.on("alarm chart", steps(reply{Text: "Let me look.", Calls: call("alarm_read_chart").Calls}, reply{}))
	s.run(1, "gate")
}

func TestADuplicateNameRefusesOnlyTheKindThatBorrowedIt(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.Kind("boiler").Tools = append(s.Kind("boiler").Tools, s.Kind("alarm").Tools[0])
	s.run(1, "gate").kinds("alarm=skipped boiler=refused").says("duplicate-name").free()
}

func TestAnAskThatNeedsARefusedKindDoesNotPass(t *testing.T) {
	s := newSite(t, 2)
	s.probe(obj{"must_pick": "boiler_read_chart", "panels": panels("alarm boiler")})
	s.on("Probe", steps(call("boiler_read_chart")))
	s.ReviewList["boiler_read_chart"] = nil
	s.noPass("gate alarm")
}
