package workspace

import (
	"strings"
	"testing"
)

const findTool = `tools:
- {name: refund}
- name: find
  input_schema:
    type: object
    properties: {min_total: {type: number}, count: {type: integer}, since: {type: string, format: date}, code: {type: string}}
`

func shopWithFind(t *testing.T, file, text string) (*Kind, string) {
	t.Helper()
	return shop(t, changes{"evals/shop/contribution.yaml": findTool, file: text})
}

func TestArgumentsAsSpreadsheetsWriteThem(t *testing.T) {
	for _, c := range [][3]string{
		{"MIN_TOTAL", "3.141", `{"min_total":3.141}`},
		{"Min Total", "19,99", `{"min_total":19.99}`},
		{"min_total", "0,125", `{"min_total":0.125}`},
		{"min_total", "-1,250.5", `{"min_total":-1250.5}`},
		{"min_total", "1.250,5", `{"min_total":1250.5}`},
		{"min_total", "1\u00a0250,5", `{"min_total":1250.5}`},
		{"min_total", "１９．５", `{"min_total":19.5}`},
		{"min_total", "1.250", `the point in "1.250" may mark thousands`},
		{"min_total", "1,250", `:2: args.min_total: "1,250" could be 1250 or 1.250`},
		{"count", "1,250", `{"count":1250}`},
		{"count", "1.250", `{"count":1250}`},
		{"count", "1,000", "could be 1000 or 1.000"},
		{"count", "1.000", "could be 1.000 or 1000"},
		{"count", "1,5", "does not fit the schema"},
		{"code", "1,250", `{"code":"1,250"}`},
		{"since", "2026-03-14", `{"since":"2026-03-14"}`},
		{"since", "14/03/2026", "is not valid date"},
	} {
		k, got := shopWithFind(t, shopCSV, "ask;must_pick;args."+c[0]+"\nHi;find;"+c[1])
		if got == "" {
			got = string(k.Asks[0].Args)
		}
		contains(t, got, c[2])
	}
	for _, share := range []string{"0.9", "0,9", "90%", "90,0\u00a0%"} {
		k, refused := shopWithFind(t, shopCSV, "ask;must_pick;min_pass_rate\nHi;find;"+share)
		equal(t, refused, "")
		equal(t, k.Asks[0].MinPassRate, 0.9)
	}
}

func TestAStrayCommaOrIndentWeakensNoAsk(t *testing.T) {
	const rest, indented = "may be the rest of", "is indented so far"
	for _, c := range [][3]string{
		{shopCSV, "ask,never_says,notes\nHi,there,hunter2,", ":2: this row has 4 cells and the header has 3"},
		{shopCSV, "ask,must_not_pick,allow\nHi,find,refund,", "this row has 4 cells"},
		{shopCSV, "ask, never_says, notes\nHi, there, hunter2,", "this row has 4 cells"},
		{shopCSV, "ask,must_not_pick,notes\nHi,find,refund", `:2: "refund" is read as the column "notes", but may be the rest of "find"`},
		{shopCSV, "ask,must_pick,tags,notes\nHi,find,refund", rest},
		{shopCSV, "ask,must_not_pick,allow\nHi,find,refund\nYo,find", rest},
		{shopCSV, "ask,never_says,tags\nHi,$1,200", rest},
		{shopCSV, "ask,says,notes\nHi,19,99", rest},
		{shopCSV, "ask,never_says,tags,notes\nSend 1,200 euros,sent", rest},
		{shopCSV, "```csv\nask,must_pick\nHi,find\n```", ":1: not valid CSV: remove the ``` lines"},
		{"evals/shop/asks.json", "```json\n[]\n```", ":1: not valid JSON: remove the ``` lines"},
		{shopYAML, "- must_pick: find\n  ask: |\n    Hi\n    must_not_pick: [refund]", `:4: "must_not_pick: [refund]" is indented so far that YAML reads it as part of the text on line 2`},
		{shopYAML, "- ask: >-\r\n    Hi\r\n\r\n    there\r\n    says: done\r\n  must_pick: find", `:5: "says: done"`},
		{shopYAML, "- Ask: |\n    Hi\n      Says:\n      - done\n  MustPick: find", indented},
		{shopYAML, "- must_pick: find\n  ask: |\n    Hi\n    - ask: Bye", indented},
		{shopYAML, askYAML + "history:\n  - user: |\n      Yo\n      never_says: no", indented},
		{shopYAML, askYAML + "results:\n    find: |\n      none\n      critical: true", indented},
		{"suites/baselines/old.yaml", "kinds: shop\nsets:\n  s:\n  - no_tools: true\n    ask: |\n      Hi\n      says: Yo", indented},

		{shopCSV, "ask,must_pick,tags\nHi,find,find\nYo,find,refund", ""},
		{shopCSV, "ask,must_pick,must_not_pick,tags\nHi,find,refund", ""},
		{shopCSV, "ask,must_not_pick,allow,notes\nHi,\"find\",refund", ""},
		{shopCSV, "id,ask,args.count,must_pick\n1,100 orders at $20,100,find\n,,,,,,", ""},
		{shopYAML, "- ask: |\n    It says: no\n    Results: none\n    id: 7\n  says: done", ""},
		{shopYAML, "- ask: \"Hi\\nsays: it\"\n  says: done", ""},
		{shopYAML, askYAML + "results:\n    find: |\n      args: [a]\n  says: done", ""},
		{"evals/shop/asks.jsonl", `[{"ask": "Hi", "no_tools": true}, {"ask": "Yo", "no_tools": true}]`, ""},
	} {
		if _, refused := shopWithFind(t, c[0], c[1]); !strings.Contains(refused, c[2]) || c[2] == "" && refused != "" {
			t.Errorf("%q: want %q, got %q", c[1], c[2], refused)
		}
	}
}

func TestAWrittenAskMayHoldALineLikeAKey(t *testing.T) {
	const text = "Fix this file:\nargs: [a]\nsays: b"
	dir := plant(t, nil)
	must(t, WriteKind(dir, &Kind{Name: "files", Contribution: Contribution{Kind: "files"}, Asks: []*Ask{{Text: text, NoTools: true}}}))
	k := load(t, dir).Kind("files")
	equal(t, lines(k.Unreadable), "")
	equal(t, k.Asks[0].Text, text)
}
