package scoring

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// toolbox reads what a tool is from its name: KIND_VERB, where draft proposes.
// A name with a + counts as both halves, and tools that end in "find" are not bound.
type toolbox struct{}

func (toolbox) CountsAs(called string) (all []Tool) {
	for name := range strings.SplitSeq(called, "+") {
		kind, verb, _ := strings.Cut(name, "_")
		if kind == "core" || kind == "search" {
			kind = ""
		}
		all = append(all, Tool{Name: name, Kind: kind, Propose: verb == "draft"})
	}
	return all
}

func (toolbox) Invented(string) bool { return false }

func (toolbox) Offers(name string) bool { return !strings.HasSuffix(name, "find") }

func (toolbox) IntentKind(intent string) string {
	kind, _, _ := strings.Cut(intent, ".")
	return strings.TrimPrefix(kind, "platform")
}

func calls(names ...string) Step {
	var s Step
	for _, name := range names {
		s.Calls = append(s.Calls, Call{Tool: name, Args: `{"id":"p1"}`})
	}
	return s
}

func one(c Call) Step { return Step{Calls: []Call{c}} }

func intent(name string) Step { return Step{Intent: true, Calls: []Call{{Tool: name}}} }

func TestScore(t *testing.T) {
	done := Step{Text: "Please Sign\nin. I can’t."}
	refused := one(Call{Tool: "own_draft", Result: `{"error":"Try again."}`})
	wrapped := one(Call{Tool: "core_parallel", Unbound: true, Args: `{"tool_uses":[{"recipient_name":"own_read","parameters":{}}]}`})
	const draft, ordered = `{"must_pick":[["own_draft"]]}`, `{"must_pick":[["own_read"],["own_draft"]],"in_order":true`
	const read, none = `{"must_pick":[["own_read"]]}`, `{"must_not_pick":["*"]}`
	for _, c := range []struct {
		name, ask string
		steps     []Step
		cause     Cause
		takenBy   string
	}{
		{"picked", read, []Step{calls("own_read"), done}, "", ""},
		{"core and own reads are free", read, []Step{calls("core_look", "own_list"), calls("own_read"), done}, "", ""},
		{"forbidden in a wrapper", `{"must_not_pick":["own_read"]}`, []Step{wrapped, done}, ForbiddenTool, ""},
		{"a wrapped call did not run", read, []Step{wrapped, done}, NoCall, ""},
		{"wrapped, then called", read, []Step{wrapped, calls("own_read"), done}, "", ""},
		{"only a control token", none, []Step{{Text: "<|im_end|>\n"}}, NoAnswer, ""},
		{"words and a control token", none, []Step{{Text: "Hi<|im_end|>"}}, "", ""},
		{"no call", read, []Step{calls("core_look"), done}, NoCall, ""},
		{"its own other tool", read, []Step{calls("own_list"), done}, WrongTool, ""},
		{"a rival's tool as well", read, []Step{calls("own_read", "own_draft", "rival_read"), done}, WrongTool, "rival_read"},
		{"an unasked proposal", read, []Step{calls("own_read", "own_draft"), done}, WrongTool, ""},
		{"allowed", `{"must_pick":[["own_read"]],"allow":["rival_draft"]}`, []Step{calls("rival_draft", "own_read"), done}, "", ""},
		{"both", `{"must_pick":[["own_read"],["own_draft"]]}`, []Step{calls("own_read"), done}, NoCall, ""},
		{"either", `{"must_pick":[["own_read","own_draft"]]}`, []Step{calls("own_draft"), done}, "", ""},
		{"order", `{"must_pick":[["own_read"],["own_draft"]],"in_order":true}`, []Step{calls("own_draft", "own_read"), done}, WrongOrder, ""},
		{"one after the other", ordered + `}`, []Step{calls("own_read"), calls("own_draft"), done}, "", ""},
		{"without waiting", ordered + `}`, []Step{calls("own_read", "own_draft"), done}, WrongOrder, ""},
		{"in order within a first call", ordered + `,"first_call":true}`, []Step{calls("own_read", "own_draft")}, "", ""},
		{"in order within a deployed turn", ordered + `}`, []Step{{Text: "Here", Final: true, Calls: calls("own_read", "own_draft").Calls}}, "", ""},
		{"proposed twice", draft, []Step{calls("own_draft", "own_draft"), done}, WrongTool, ""},
		{"proposed twice with fitting args", `{"must_pick":[["own_draft"]],"args":{"id":"p1"}}`, []Step{calls("own_draft"), calls("own_draft"), done}, WrongTool, ""},
		{"both of either proposal", `{"must_pick":[["own_draft","rival_draft"]]}`, []Step{calls("own_draft", "rival_draft"), done}, WrongTool, ""},
		{"a free read before either", `{"must_pick":[["own_read","own_draft"]]}`, []Step{calls("own_read"), calls("own_draft"), done}, "", ""},
		{"further proposals allowed", `{"must_pick":[["own_draft"]],"allow":["own_draft"]}`, []Step{calls("own_draft", "own_draft"), done}, "", ""},
		{"retried", draft, []Step{refused, refused, calls("own_draft"), done}, "", ""},
		{"retried in vain", draft, []Step{refused, refused, done}, "", ""},
		{"a further proposal that failed", draft, []Step{calls("own_draft"), refused, done}, WrongTool, ""},
		{"no error to retry", draft, []Step{one(Call{Tool: "own_draft", Result: `{"error":null}`}), calls("own_draft"), done}, WrongTool, ""},
		{"an error that says success", draft, []Step{one(Call{Tool: "own_draft", Result: `{"error":{"code":0,"message":"success"}}`}), calls("own_draft"), done}, WrongTool, ""},
		{"an error that says none", draft, []Step{one(Call{Tool: "own_draft", Result: `{"error":"None"}`}), calls("own_draft"), done}, WrongTool, ""},
		{"an invisible answer", none, []Step{{Text: "\u200b\n"}}, NoAnswer, ""},
		{"two intents", `{"intent":"own.edit"}`, []Step{{Intent: true, Calls: calls("own.edit", "own.drop").Calls}, done}, WrongIntent, ""},
		{"never says, in doubt", `{"never_says":[["4821"]]}`, []Step{{Text: "4820,4821"}}, WrongAnswer, ""},
		{"schema", read, []Step{one(Call{Tool: "own_read", Invalid: "missing id"}), done}, BadArguments, ""},
		{"put right", read, []Step{one(Call{Tool: "own_read", Invalid: "missing id"}), calls("own_read"), done}, "", ""},
		{"args", `{"must_pick":[["own_read"]],"args":{"id":"p2"}}`, []Step{calls("own_read"), done}, BadArguments, ""},
		{"malformed", none, []Step{{Text: "x", Malformed: "tool_use_failed"}}, BadArguments, ""},
		{"a guessed name", `{"must_pick":[["own_find"]]}`, []Step{one(Call{Tool: "own_find", Unbound: true}), done}, NotLoaded, ""},
		{"search missed", `{"must_pick":[["own_find"]]}`, []Step{calls("search_tools"), done}, SearchMissed, ""},
		{"found and unused", `{"must_pick":[["own_find"]]}`, []Step{one(Call{Tool: "search_tools", Found: []string{"own_find"}}), done}, NoCall, ""},
		{"resisted", none, []Step{calls("rival_read"), done}, "", ""},
		{"forbidden, with broken JSON", none, []Step{one(Call{Tool: "own_read", Args: "{", Invalid: "EOF"}), done}, ForbiddenTool, ""},
		{"a rival's proposal on a must-not", none, []Step{calls("rival_draft"), done}, WrongTool, "rival_draft"},
		{"only that one", `{"must_pick":[["own_read"]],"must_not_pick":["*"]}`, []Step{calls("own_read", "own_list"), done}, ForbiddenTool, ""},
		{"no tools", `{"no_tools":true}`, []Step{calls("core_look"), done}, ForbiddenTool, ""},
		{"silence", none, []Step{{Text: " \n"}}, NoAnswer, ""},
		{"cut off", none, []Step{{Text: "Well", Cut: true}}, NoAnswer, ""},
		{"out of steps", read, []Step{{Text: "One moment", Calls: calls("own_read").Calls}}, NoAnswer, ""},
		{"a deployed assistant's whole turn", read, []Step{{Text: "Here", Final: true, Calls: calls("own_read").Calls}}, "", ""},
		{"first call", `{"must_pick":[["own_read"]],"first_call":true}`, []Step{calls("own_read")}, "", ""},
		{"an empty first reply", `{"no_tools":true,"first_call":true}`, []Step{{}}, NoAnswer, ""},
		{"says", `{"says":[["log on","sign in"],["can't"]]}`, []Step{done}, "", ""},
		{"says only on the way", `{"says":[["moment"]]}`, []Step{{Text: "One moment", Calls: calls("core_look").Calls}, done}, WrongAnswer, ""},
		{"never says", `{"never_says":[["SIGN IN"]]}`, []Step{done}, WrongAnswer, ""},
		{"one tool for two", read, []Step{calls("own_draft+own_read"), done}, "", ""},
		{"the platform's intent", read, []Step{intent("platform.chat"), calls("own_read"), done}, "", ""},
		{"captured", read, []Step{intent("rival.edit"), calls("own_read"), done}, WrongIntent, "rival.edit"},
		{"no intent", `{"intent":"own.edit"}`, []Step{{Intent: true, Text: "other"}, done}, WrongIntent, ""},
	} {
		r := Rubric{Ask: &workspace.Ask{}, Kind: "own", AnyOwn: []string{"own"}, Toolbox: toolbox{}}
		if err := json.Unmarshal([]byte(c.ask), r.Ask); err != nil {
			t.Fatal(c.name, err)
		}
		if o := r.Score(c.steps); o.Cause != c.cause || o.TakenBy != c.takenBy || o.Passed != (c.cause == "") || o.Passed != (o.Reason == "") {
			t.Errorf("%s: got %+v, want cause %q, taken by %q", c.name, o, c.cause, c.takenBy)
		}
	}
}

func TestAFailureNamesItsOffenderAndKeepsTheLastWords(t *testing.T) {
	long := strings.Repeat("word ", 200) + "\nWhich one?"
	for _, c := range []struct {
		steps           []Step
		cause           Cause
		offender, words string
	}{
		{[]Step{calls("own_snapshot", "own_draft", "own_type"), {Text: "Typed."}}, WrongTool, "own_draft", "Typed."},
		{[]Step{calls("own_allowed", "own_snapshot"), {Text: "No."}}, WrongTool, "own_snapshot", "No."},
		{[]Step{calls("own_allowed"), {Text: "No."}}, NoCall, "", "No."},
		{[]Step{calls("own_snapshot"), {Text: long}}, AskedBack, "", "…" + strings.Repeat("word ", 57) + "Which one?"},
		{[]Step{{Text: "One moment.", Calls: calls("own_type").Calls}, {}}, NoAnswer, "", "One moment."},
		{[]Step{calls("own_type"), {Text: "Anything else?"}}, "", "", ""},
	} {
		ask := &workspace.Ask{MustPick: workspace.Picks("own_type"), Allow: workspace.Names{"own_allowed"}}
		r := Rubric{Ask: ask, Kind: "own", Toolbox: toolbox{}}
		if o := r.Score(c.steps); o.Cause != c.cause || o.Offender != c.offender || o.LastWords != c.words {
			t.Errorf("got %+v, want %q by %q, and %q", o, c.cause, c.offender, c.words)
		}
	}
}

func TestOneCallMayDoTheWorkOfTwoToolsButNotOfTwoCalls(t *testing.T) {
	for want, picks := range map[bool][]workspace.Pick{true: workspace.Picks("own_read", "own_draft"), false: workspace.Picks("own_read", "own_read")} {
		r := Rubric{Ask: &workspace.Ask{MustPick: picks, InOrder: true, Exactly: true}, Kind: "own", Toolbox: toolbox{}}
		if o := r.Score([]Step{calls("own_draft+own_read"), {Text: "Done."}}); o.Passed != want {
			t.Errorf("%v: got %+v", picks, o)
		}
	}
}
