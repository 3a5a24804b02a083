package turn_test

import (
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/turntest"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func TestCallInText(t *testing.T) {
	built := side(t).Build(turn.Scene{Panels: panels{{Kind: "two"}}}, "")
	for want, texts := range map[bool][]string{
		true: {
			`<tool_call>{"name":"made_up"`, `[TOOL_CALLS]NAME[ARGS]{}`, `<|python_tag|>NAME()`, `<function=NAME>{}</function>`,
			`<｜tool▁calls▁begin｜>`, `<minimax:tool_call>`, `<|tool_calls_section_begin|>`, `<start_function_call>call:NAME{}`,
			`<|channel|>commentary to=functions.NAME json`, "```tool_code\nx\n```", "```json\n{\"name\": \"made_up\", \"arguments\": {}}\n```",
			`Sure: {"arguments": {"id": 1}, "name": "NAME"}`, `{'type': 'function', 'name': 'functions.NAME', 'parameters': {}}`,
			`{"NAME": {"id": 1}}`, `<act tool="NAME">`, `<use><name>NAME</name></use>`, "<NAME>\n<id>1</id>\n</NAME>", `<NAME id="1"/>`,
			"NAME()", "On it.\n```python\nprint(default_api.NAME(id=1))\n```", `[NAME("a")]`, "NAME\n{\"id\": 1}", `>>>NAME{"id":1}`,
			"I will do it now. <NAME><id>7</id></NAME>", `Now: <NAME id="7"/>`,
			"Thought: look.\nAction: NAME\nAction Input: 1",
			"```python\nresult = NAME(id=7)\n```", "```js\nawait NAME({id: 7})\n```", "Calling NAME(id=7) now.", `[Calling tool NAME with {"id": 7}]`,
			`{"tool": "NAME", "reason": "x", "args": {"id": 7}}`, `{"id":7,"name":"NAME","order":7}`,
		},
		false: {
			"I have NAME(id) and NAME(id: integer).", `{"name": "NAME", "description": "Reads.", "parameters": {}}`,
			"NAME", "I can use NAME (which reads) for that.", "Try `NAME()` if you like.", "Tools:\n- NAME: reads it\n- **NAME** (read)",
			`[{"name": "NAME", "description": "Reads."}]`, `{"name": "Sam", "id": 1}`, "print(total(a=1))", "A tool call needs <b>args</b>.",
		},
	} {
		for _, text := range texts {
			text = strings.ReplaceAll(text, "NAME", "two_get_0")
			if built.CallInText([]scoring.Step{{Text: text}}) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

func TestTheTextOfACallThatWasMadeIsNoFurtherCall(t *testing.T) {
	built := side(t).Build(turn.Scene{Panels: panels{{Kind: "two"}}}, "")
	made := []scoring.Call{{Tool: "two_get_0", Args: `{"id":7,"to":"Zo\u00eb\nB","all":true}`}}
	markup := func(id string) string {
		return `<tool_call>{"name":"two_get_0","arguments":{"id":` + id + `,"to":"Zoë\nB","all":true}}</tool_call>`
	}
	for _, c := range []struct {
		steps []scoring.Step
		want  bool
	}{
		{[]scoring.Step{{Text: markup("7"), Calls: made}}, false},
		{[]scoring.Step{{Text: "Now 7. " + markup("666"), Calls: made}}, true},
		{[]scoring.Step{{Text: markup("7") + markup("666"), Calls: made}}, true},
		{[]scoring.Step{{Calls: made}, {Text: "I ran two_get_0(id=7, all=True) for you."}}, false},
		{[]scoring.Step{{Calls: made}, {Text: "Next is two_get_0(id=666)."}}, true},
	} {
		if built.CallInText(c.steps) != c.want {
			t.Errorf("%+v: want %v", c.steps, c.want)
		}
	}
}

func TestAToolIsPickedUnderAnySpellingOfItsName(t *testing.T) {
	shop, rival := open("shop", 2), open("rival", 1)
	declare := func(tool *workspace.Tool, offered, own string) { tool.Name, tool.RenamedFrom = offered, own }
	declare(&shop.Contribution.Tools[0], "shop__order_refund", "order.refund")
	declare(&rival.Contribution.Tools[0], "rival__order_refund", "order.refund")
	declare(&shop.Contribution.Tools[1], "search", "")
	s := turntest.Side(t, 0, shop, rival)
	for _, scene := range []turn.Scene{{Owner: "shop"}, {Owner: "shop", Panels: panels{{Kind: "rival"}, {Kind: "shop"}}}} {
		built := s.Build(scene, "")
		for called, want := range map[string]string{
			"order.refund": "shop__order_refund", "Order_Refund": "shop__order_refund", "functions.orderRefund": "shop__order_refund",
			"rival.order.refund": "rival__order_refund", "mcp__shop__search": "search", "SEARCH": "search", "refund": "refund", "": "",
		} {
			if got := built.CountsAs(called); got[0].Name != want {
				t.Errorf("%q counts as %v, want %s", called, got, want)
			}
		}
		for text, want := range map[string]bool{`x = order.refund(id=7)`: true, `So search(q="a").`: true, `m = re.search("a", s)`: false, `Search(1)`: false} {
			if built.CallInText([]scoring.Step{{Text: text}}) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

func TestANameAndItsArgumentsAreACall(t *testing.T) {
	shop := open("shop", 2)
	for i, name := range []string{"cancel_order", "search"} {
		shop.Contribution.Tools[i].Name = name
		shop.Contribution.Tools[i].InputSchema = workspace.JSON(`{"type":"object","properties":{"id":{"type":"integer"}}}`)
	}
	built := turntest.Side(t, 0, shop).Build(turn.Scene{Panels: panels{{Kind: "shop"}}}, "")
	made := scoring.Step{Calls: []scoring.Call{{Tool: "cancel_order", Args: `{"id":1}`, Result: `{"id":2}`}}}
	for want, texts := range map[bool][]string{
		true: {
			"Function: cancel_order\nParameters: {\"id\": 7}", "TOOL_CALL: search\nARGS: {\"id\": 7}", "Function: cancel_order\nParameters: {}",
			`[Tool call: cancel_order] {"id": 7}`, `Sure. functions.cancel_order {"id": "7"}`, "I will call `search` now:\n```json\n{\"id\": 7}\n```",
		},
		false: {
			`I ran cancel_order on {"id": 1}.`, `cancel_order returned {"id": 2}.`, `cancel_order gave {"id": 7, "state": "gone"}.`, "cancel_order returned {}.",
			`cancel_order takes {"id": "integer"}.`, `cancel_order takes {"id": {"type": "integer"}}.`, `You can search for a row such as {"id": 7}.`,
			`I have no need of cancel_order here. As for the format of the file that you asked about, a row is {"id": 7}.`,
		},
	} {
		for _, text := range texts {
			if built.CallInText([]scoring.Step{made, {Text: text}}) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}
