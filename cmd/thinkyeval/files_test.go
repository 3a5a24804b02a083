package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestEveryAsksFileIsRead(t *testing.T) {
	s := newSite(t, 1)
	s.Kinds[0].Results["alarm_read_chart"] = "from the main file"
	for name, content := range map[string]string{
		"asks-regressions.yaml": "- {id: a, ask: Show me the alarm chart for day 1., must_pick: alarm_read_chart}",
		"asks/more.yaml":        "results: {alarm_read_chart: from its own file}\nasks: [{id: b, ask: Show me the alarm chart for day 2., must_pick: alarm_read_chart}]",
		"asks.csv":              "id,ask,must_pick\nc,Show me the alarm notes for day 3.,alarm_read_notes",
		"asks/2027/Jan.JSONL":   `{"id": "d", "ask": "Show me the alarm chart for day 4.", "must_pick": "alarm_read_notes"}`,
		"Asks old.tsv":          "id\task\tno_tools\ne\tHello, you.\tTRUE",
		"asks/results.yml":      "results: {alarm_read_notes: from a file of results}",
		"README.md":             "Notes.", "asks/README.md": "Notes.", "dump.js": "", "asks.json~": "[", "~$asks.csv": "", "_fixtures/pumps.json": "[",
	} {
		s.Files["evals/alarm/"+name] = content
	}
	o := s.run(1, "run --samples 1")
	var got []string
	for _, a := range o.Asks {
		got = append(got, a.ID+"="+a.Verdict)
	}
	o.same("asks", got, "chart=pass notes=pass thanks=pass a=pass b=pass c=pass d=fail e=pass")
	for ask, want := range map[string]string{"day 1": "from the main file", "day 2": "from its own file", "day 3": "from a file of results"} {
		if got := o.sent(ask, 1).Results[0]; got != want {
			t.Errorf("%s: the model was told %q, want %q", ask, got, want)
		}
	}
	s.Files["evals/alarm/asks/twin.yaml"] = "- {id: a, ask: Hello., no_tools: true}"
	s.text(1, "review").says("duplicate id", "evals/alarm/asks/twin.yaml:1", "evals/alarm/asks-regressions.yaml:1")
}

func TestAFileThatIsNotReadIsRefused(t *testing.T) {
	s := newSite(t, 2)
	for _, name := range []string{"ask.yaml", "regressions.csv", "asks.yaml.txt", "asks.xlsx", "asks.md", "asks/more.txt", "tests/more.yaml", "profile.txt"} {
		s.Files = obj{"evals/alarm/" + name: "- {ask: Hi, no_tools: true}"}
		s.text(1, "review").says("alarm refused: unreadable", "evals/alarm/"+name, "1 of 2 kinds accepted")
	}
	for _, name := range []string{
		"suites/baselines/2026/old.yaml", "Suites/release.yaml", "suites/release.yaml.txt", "suites/nigthly.yaml", "suites/baseline/old.yaml",
		"suites/baselines/old.txt", "suites/release", "suite/release.yml", "release.yaml", "baselines/old.yaml", "baseline/old.yaml", "evals/asks.yaml",
	} {
		s.Files = obj{name: "require_baseline: alarm"}
		s.text(2, "gate").says(name + ": is not read")
	}
	old := s.Kinds[0].Baseline(obj{"all": s.Kinds[0].MoreAsks(2)})
	old["prompt"], old["prompt_file"] = nil, "prompts/old.txt"
	s.Files = obj{
		"suites/baselines/old.json": old, "suites/baselines/prompts/old.txt": "Help.", "suites/baselines/README.md": "Notes.",
		"suites/_drafts/new.yaml": "[", "release.yaml": "another: program", "evals/README.md": "Notes.",
	}
	s.text(0, "review")
}

func TestALinkThatLeadsInACircleRefusesItsKind(t *testing.T) {
	s := newSite(t, 2)
	s.save()
	for _, name := range []string{"asks-a", "asks-b"} {
		if os.Symlink(".", s.path("evals/alarm/"+name)) != nil {
			t.Skip("no links here")
		}
	}
	s.text(1, "review").says("folders deep", "1 of 2 kinds accepted")
}

func TestATextThatYAMLTakesForACommentIsRefused(t *testing.T) {
	s := newSite(t, 1)
	for _, rest := range []string{
		"says: #42", "never_says: #general", "says: ticket #42", "says: [done,\n    ticket #42\n    ]", "args:\n    x: #42", "args:\n    x: bug #42",
	} {
		s.Files["evals/alarm/asks.yaml"] = "- ask: Which is it?\n  must_pick: alarm_read_chart\n  " + rest
		s.text(1, "review").says("evals/alarm/asks.yaml:", "as a comment", "quotes")
	}
	s.Files["evals/alarm/asks.yaml"] = "- ask: Is pump #3 hot?\n  no_tools: true"
	s.text(1, "review").says("evals/alarm/asks.yaml:1", `"Is pump"`)
	s.Files["evals/alarm/asks.yaml"] = "- ask: Is it hot? # a remark\n  must_pick: alarm_read_chart #why\n  says: \"#42\" #why\n  never_says: # none yet"
	s.text(0, "review")
}

func TestASpreadsheetCarriesArguments(t *testing.T) {
	s := newSite(t, 1)
	k := s.Kinds[0]
	k.Asks, k.Tools[0].Schema = k.Asks[2:], json.RawMessage(`{"type":"object","properties":{"site":{"type":"string"},"limit":{"type":"integer"},
		"live":{"type":"boolean"},"a.b":{"type":"string"},"filter":{"$ref":"#/$defs/filter"}},"$defs":{"filter":{"properties":{"zip":{"type":["null","string"]}}}}}`)
	s.Files["evals/alarm/asks.csv"] = `id,ask,must_pick,args,args.site,Args.limit,args.live,args.filter.zip,args.a.b,#Owner
cell,Ask 1,alarm_read_chart,"{""site"": ""12"", ""limit"": {""$min"": 3}}",,,,,,Ana
columns,Ask 2,alarm_read_chart,,12,5,TRUE,10115,true,
mixed,Ask 3,alarm_read_chart,"{""limit"": 5}","{""$pattern"": ""^1""}",,,,,
wrong-cell,Ask 4,alarm_read_chart,"{""limit"": 6}",,,,,,
wrong-column,Ask 5,alarm_read_chart,,south,,,,,
either,Ask 6,alarm_read_notes or alarm_read_chart,,,,,,,
both,Ask 7,alarm_read_notes and alarm_read_chart,,,,,,,
json,Ask 8,"[{""tool"": ""alarm_read_chart"", ""args"": {""limit"": 5}}]",,,,,,,`
	s.on("Ask", steps(call("alarm_read_chart", `{"site":"12","limit":5,"live":true,"filter":{"zip":"10115"},"a.b":"true"}`)))
	o := s.run(1, "run --samples 1")
	for id, want := range map[string]int{"cell": 1, "columns": 1, "mixed": 1, "wrong-cell": 0, "wrong-column": 0, "either": 1, "both": 0, "json": 1} {
		if got := o.ask("alarm/" + id); got.Passed != want || got.Samples != 1 {
			t.Errorf("%s: got %+v", id, got)
		}
	}
	for table, want := range map[string]string{
		"ask,no_tools,Owner\nHi,yes,Ana":                                   `call it "#Owner"`,
		"ask,no_tools,Date added\nHi,yes,today":                            `call it "#Date added"`,
		"ask,must pik\nHi,alarm_read_chart":                                `closest is "must_pick"`,
		"ask,must_pick,args\nHi,alarm_read_chart,site=north":               "args: not valid JSON",
		"ask,must_pick,args.site,ARGS.site\nHi,alarm_read_chart,a,b":       "another column",
		"ask,must_pick\nHi,alarm_read_chart or alarm_read_notes read_docs": "more than one way",
	} {
		s.Files["evals/alarm/asks.csv"] = table
		s.text(1, "review").says("asks.csv:2", want)
	}
}

func TestYAMLWithMillionsOfValuesIsRefusedUnread(t *testing.T) {
	s := newSite(t, 2)
	for _, content := range []string{"[" + strings.Repeat("1,", 3_900_000) + "1]", "[" + strings.Repeat("&a !!str a,", 200_000) + "]"} {
		s.Files["evals/alarm/asks.yaml"] = content
		s.text(1, "review").says("limit of 700000", "1 of 2 kinds accepted")
	}
}
