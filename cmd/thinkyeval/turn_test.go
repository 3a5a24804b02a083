package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// probe gives alarm one more ask, "probe", with these keys. Unless they say otherwise it expects next to nothing.
func (s *site) probe(keys obj) {
	ask := obj{"id": "probe", "ask": "Probe this.", "never_says": "zebra"}
	maps.Copy(ask, keys)
	alarm := s.Kind("alarm")
	alarm.Asks = append(slices.DeleteFunc(alarm.Asks, func(a obj) bool { return a["id"] == "probe" }), ask)
}

// firstRequest returns what the model gets for the probe.
func (s *site) firstRequest(keys obj) *request {
	s.t.Helper()
	s.probe(keys)
	return s.run(0, "run alarm/probe").sent("", 0)
}

// panels opens kinds written as "alarm" or "alarm:focus".
func panels(line string) []obj {
	open := []obj{}
	for word := range strings.FieldsSeq(line) {
		kind, flag, _ := strings.Cut(word, ":")
		open = append(open, obj{"kind": kind})
		if flag != "" {
			open[len(open)-1][flag] = true
		}
	}
	return open
}

// boundKinds gives the tools after search_tools as runs of one kind, such as "alarm*2 boiler*3".
func boundKinds(req *request) string {
	var runs []string
	tools := req.Tools[slices.Index(req.Tools, "search_tools")+1:]
	for len(tools) > 0 {
		kind, _, _ := strings.Cut(tools[0], "_")
		n := 1
		for n < len(tools) && strings.HasPrefix(tools[n], kind+"_") {
			n++
		}
		runs, tools = append(runs, fmt.Sprint(kind, "*", n)), tools[n:]
	}
	return strings.Join(runs, " ")
}

func TestWhatATurnBinds(t *testing.T) {
	s := newSite(t, 4) // alarm 2, boiler 3, crane 2, drill 3
	s.Add(5)           // engine
	s.Add(6)           // furnace
	s.Add(1).Tools[0].Load = "selected"
	hopper := s.Add(3)
	hopper.Tools[1].Load, hopper.Tools[2].Load = "selected", "search"
	for _, c := range []struct{ name, panels, selected, want string }{
		{"no panel", "", "", ""},
		{"focused, in view, behind a tab, selected", "crane:behind_tab drill alarm:focus", "gauge", "alarm*2 drill*3 crane*2 gauge*1"},
		{"pinned is in view, in the order listed", "crane:behind_tab boiler alarm:pinned drill", "", "boiler*3 alarm*2 drill*3 crane*2"},
		{"more than five is none", "furnace:focus alarm", "", "alarm*2"},
		{"past twenty is none, and a later kind still fits", "engine:focus boiler alarm drill crane", "gauge", "engine*5 boiler*3 alarm*2 gauge*1"},
		{"an open panel loads open-panel tools", "hopper gauge", "", "hopper*1"},
		{"a selected node loads selected tools", "", "hopper alarm", "hopper*1"},
		{"open and selected loads both, and never search", "hopper", "hopper", "hopper*2"},
		{"two panels of a kind bind it once", "alarm:behind_tab boiler alarm:focus", "", "alarm*2 boiler*3"},
	} {
		req := s.firstRequest(obj{"panels": panels(c.panels), "selected": strings.Fields(c.selected)})
		equal(t, c.name, boundKinds(req), c.want)
		equal(t, "the core", strings.Join(req.Tools[:9], " "),
			"read_workspace read_profile read_history read_members read_canvas read_docs read_settings read_usage search_tools")
	}
}

func TestTheDefaultSceneHoldsTheTwoMostAlikeKinds(t *testing.T) {
	s := newSite(t, 0)
	for range 5 {
		s.Add(2)
	}
	equal(t, "ties go by name", boundKinds(s.firstRequest(nil)), "alarm*2 boiler*2 crane*2")
	for _, kind := range []string{"alarm", "engine"} {
		s.Kind(kind).Tools[0].Description += " It includes sirens, klaxons and beacons."
	}
	holds(t, boundKinds(s.firstRequest(nil)), "alarm*2 ", "engine*2", "boiler*2")
	s.ReviewList["engine_read_chart"] = nil
	equal(t, "a refused kind is no rival", boundKinds(s.firstRequest(nil)), "alarm*2 boiler*2 crane*2")
}

func TestTheSameSceneGivesTheSameBytes(t *testing.T) {
	s := newSite(t, 3)
	s.Kind("alarm").Fields["shares"] = []string{"aName", "bName", "cName", "dName"}
	s.Kind("alarm").Fields["context"] = obj{"aName": "1", "bName": "2", "cName": "3", "dName": "4"}
	s.Kind("alarm").Tools[0].Schema = []byte(`{"type":"object","properties":{"zulu":{"type":"string"},"able":{"type":"string"}}}`)
	first := string(s.firstRequest(nil).Body)
	holds(t, first, `"zulu":{"type":"string"},"able"`)
	lacks(t, first, "temperature", "2027", "2026")
	for _, req := range s.run(0, "run alarm/probe --samples 6").requests {
		equal(t, "a repeat", string(req.Body), first)
	}
}

func TestNothingOfTheExpectedAnswerReachesTheModel(t *testing.T) {
	s := newSite(t, 3)
	const ask = "Probe  \"this\" <b>&\n café, word for word?"
	plain := s.firstRequest(obj{"ask": ask})
	equal(t, "the ask", plain.Ask, ask)
	for _, keys := range []obj{
		{"must_pick": "alarm_read_notes", "args": obj{"limit": 7}, "says": "giraffe", "tags": "okapi", "critical": true},
		{"must_not_pick": "*", "says": "giraffe", "allow": "boiler_read_chart"},
		{"no_tools": true, "says": "giraffe"},
	} {
		keys["ask"] = ask
		s.probe(keys)
		equal(t, "the request", string(s.run(1, "run alarm/probe").sent("", 0).Body), string(plain.Body))
	}
}

func TestWhatTheModelIsTold(t *testing.T) {
	s := newSite(t, 5)
	s.Assistant["now"], s.Model["params"] = "2031-01-04T09:00:00Z", obj{"temperature": 0}
	req := s.firstRequest(obj{
		"history":  []obj{{"user": "Earlier question.", "assistant": "Earlier answer."}},
		"selected": "drill",
		"panels": []obj{
			{"kind": "alarm", "title": "Night alarm", "focus": true},
			{"kind": "boiler", "title": "Big boiler", "behind_tab": true, "context": obj{"nodeLookup": "boiler-9"}},
			{"kind": "crane", "title": "Tall crane", "pinned": true},
		},
	})
	lines := strings.Split(req.System, "\n")
	for title, parts := range map[string][]string{"Night": {"alarm", "focus"}, "Big": {"boiler", "tab"}, "Tall": {"crane", "pin"}, "Selected": {"drill"}} {
		holds(t, find(t, title, lines, func(line string) bool { return strings.Contains(line, title) }), parts...)
	}
	holds(t, req.System, testspace.Posture, s.Kind("alarm").Guide, s.Kind("boiler").Guide, "alarm-1", "boiler-9", "2031-01-04")
	lacks(t, req.System, s.Kind("drill").Guide, "engine", "boiler-1", "drill-1")
	holds(t, string(req.Body), `"temperature":0`, "Earlier question.", "Earlier answer.")
	equal(t, "the last user message", req.Ask, "Probe this.")

	req = s.firstRequest(obj{"now": "2032-02-05T09:00:00Z"})
	holds(t, req.System, "2032-02-05")
	lacks(t, req.System, "2031")
}

func TestAContextThatBreaksARuleIsDroppedWhole(t *testing.T) {
	s := newSite(t, 1)
	shares, nine := []string{"nodeLookup"}, obj{}
	for i := range 8 {
		name := fmt.Sprintf("part%dLookup", i)
		shares, nine[name] = append(shares, name), "x"
	}
	s.Kind("alarm").Fields["shares"], s.Kind("alarm").Fields["secret_fields"] = shares, "apiKey"
	for name, context := range map[string]obj{
		"nine identifiers": nine,
		"two lines":        {"part0Lookup": "one\ntwo"},
		"121 characters":   {"part0Lookup": strings.Repeat("é", 121)},
		"not in shares":    {"otherLookup": "x"},
		"a secret":         {"apiKey": "hunter2"},
		"a record":         {"part0Lookup": obj{"rows": 3}},
	} {
		context["nodeLookup"] = "innocent"
		s.probe(obj{"panels": []obj{{"kind": "alarm", "context": context}}})
		req := s.run(3, "run alarm/probe").says("would pass untested").sent("", 0)
		lacks(t, name+": "+string(req.Body), "innocent", "hunter2", "alarm-1")
		s.text(0, "turn alarm/probe").free().says("context of the alarm panel")
	}
	longest := strings.Repeat("é", 120)
	holds(t, s.firstRequest(obj{"panels": []obj{{"kind": "alarm", "context": obj{"nodeLookup": longest}}}}).System, longest)
	for _, kind := range []string{"api-keys", "billing", "team-members", "access-management"} {
		s.probe(obj{"panels": []obj{{"kind": kind, "context": obj{"nodeLookup": "private"}}}})
		req := s.run(3, "run alarm/probe").sent("", 0)
		holds(t, req.System, kind)
		lacks(t, req.System, "private")
	}
}

func TestSearchBindsAToolForTheRestOfThatTurnOnly(t *testing.T) {
	s := newSite(t, 6)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(20)...)
	s.Kind("furnace").Tools[0].Load = "search"
	s.probe(obj{"must_pick": "furnace_read_chart"})
	s.on("Probe", steps(search("furnace_read_chart"), call("read_docs"), call("furnace_read_chart")))
	one, many := s.run(0, "run alarm --concurrency 1"), s.run(0, "run alarm --concurrency 16")
	equal(t, "verdicts at 16 at a time", many.verdicts(), one.verdicts())
	for _, req := range slices.Concat(one.requests, many.requests) {
		equal(t, fmt.Sprint("bound at step ", req.Step, " of ", req.Ask),
			slices.Contains(req.Tools, "furnace_read_chart"), req.Ask == "Probe this." && req.Step > 0)
	}
}

func TestAKindThatIsNotReadyBindsNothingAndTheModelIsToldWhy(t *testing.T) {
	s := newSite(t, 2)
	s.model(steps(search("alarm_read_chart")))
	for status, why := range map[string]string{"needs-sign-in": "sign-in", "unavailable": "unavailable"} {
		s.probe(obj{"panels": []obj{{"kind": "alarm", "focus": true, "status": status}, {"kind": "boiler"}}})
		r := s.run(0, "run alarm/probe")
		holds(t, r.sent("", 0).System, why)
		holds(t, r.sent("", 1).Results[0], why)
		equal(t, "bound after the search", boundKinds(r.sent("", 1)), "boiler*3")
	}
}

func TestWhatToolsAnswer(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Results = obj{"alarm_read_chart": obj{"Peak_Value": 80}, "alarm_read_notes": "from the file"}
	s.Files["evals/alarm/profile.md"] = "The long reference."
	s.probe(obj{"results": obj{"alarm_read_notes": "from the ask"}})
	s.model(steps(call("alarm_read_chart"), call("alarm_read_notes"), call("read_profile"), call("read_docs")))
	r := s.run(0, "run alarm/probe")
	results := r.sent("", 4).Results
	equal(t, "results", results[:3], []string{`{"Peak_Value":80}`, "from the ask", "The long reference."})
	lacks(t, strings.ToLower(results[3]), "error")
	lacks(t, string(r.sent("", 0).Body), "Peak_Value", "from the", "long reference")
}

func TestTurnPrintsWhatTheModelGets(t *testing.T) {
	s := newSite(t, 1)
	s.Add(6)
	req := s.firstRequest(obj{"panels": panels("alarm:focus boiler")})
	s.text(0, "turn alarm/probe").free().says(strings.Split(req.System, "\n")...).says(req.Tools...).says("boiler_read_labels")
}

func TestASecretIsNotSentEvenInAnAuthorsRun(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Fields["context"] = obj{"nodeLookup": "hunter2"}
	s.Platform["secret_fields"] = obj{"alarm": "nodeLookup"}
	for _, req := range s.run(0, "run").requests {
		lacks(t, string(req.Body), "hunter2")
	}
}
