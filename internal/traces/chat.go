package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// A chat is one logged conversation. Its last exchange becomes the ask.
type chat struct {
	at        document.Position
	trace     string // the id of its OpenTelemetry trace, if it has one
	exchanges []*exchange
	unusable  string // why no ask can be made of it; empty if one can

	waiting map[string][]*call // the calls without a result, by id
	results int                // how many calls have been answered
}

// An exchange is a message from the user and all that the assistant did about it.
type exchange struct {
	user, assistant string
	calls           []*call
	answered        bool // the assistant's last reply was words alone
}

type call struct {
	id, tool     string
	args, result *document.Node // nil if there are none
	failed       bool
	after        int // how many results had come when it was made
}

func (c *chat) last() *exchange { return c.exchanges[len(c.exchanges)-1] }

// null stands for a value that a record does not have.
var null = &document.Node{}

// get returns the first of the members that n has, or null. It reads camelCase and snake_case alike.
func get(n *document.Node, keys ...string) *document.Node {
	for _, key := range keys {
		if n.Has(key) {
			return n.Field(key)
		}
	}
	return null
}

// items returns a list's items. Any other value stands for a list of one.
func items(n *document.Node) []document.Node {
	switch n.Shape {
	case document.List:
		return n.Items
	case document.Null:
		return nil
	}
	return []document.Node{*n}
}

// unquote returns the object or list that a text holds as JSON, or else n itself.
func unquote(n *document.Node) *document.Node {
	if text := strings.TrimSpace(n.Text); n.Shape == document.String && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) {
		if parsed, err := document.ParseJSON("", []byte(text)); err == nil {
			return parsed
		}
	}
	return n
}

// readRecord reads {request, response} or {messages}. It returns nil for a record that is neither.
func readRecord(at document.Position, record *document.Node) *chat {
	request, response := unquote(get(record, "request")), unquote(get(record, "response"))
	if request == null {
		request = record
	}
	input := get(request, "messages", "input")
	if input == null || request == record && !record.Has("messages") {
		return nil
	}
	c := &chat{at: at}
	if request.Has("previous_response_id") {
		c.unusable = "its history is with the provider, under previous_response_id"
	}
	c.readAll(input, "user")
	switch choices := items(get(response, "choices")); {
	case len(choices) > 0:
		c.readAll(get(&choices[0], "message"), "assistant")
	case response.Has("output"):
		c.readAll(get(response, "output"), "assistant")
	case response.Has("content") || response.Has("tool_calls"):
		c.readAll(response, "assistant")
	}
	return c
}

// readAll reads messages, of which those without a role have the one given.
func (c *chat) readAll(messages *document.Node, role string) {
	for _, m := range items(unquote(messages)) {
		c.read(&m, strings.ToLower(strings.TrimSpace(cmp.Or(get(&m, "role").Text, role))))
	}
}

// read reads a message of OpenAI's chat API, of Anthropic's Messages or of OpenTelemetry's conventions, or an item of OpenAI's Responses.
func (c *chat) read(m *document.Node, role string) {
	parts := items(get(m, "parts", "content"))
	if m.Shape == document.String {
		parts = items(m)
	} else if !m.Has("role") && m.Has("type") && get(m, "type").Text != "message" { // Responses lists calls and results beside the messages
		parts, role = items(m), "assistant"
	}
	if (role == "tool" || role == "function") && !m.Has("parts") {
		c.answer(get(m, "tool_call_id").Text, get(m, "content"), false)
		return
	}
	var texts []string
	calls, results, other := slices.Concat(items(get(m, "tool_calls")), items(get(m, "function_call"))), false, false
	for _, part := range parts {
		if get(&part, "toolUse", "functionCall", "toolName") != null { // as Bedrock, Gemini and Vercel log a call
			c.unusable = "it has a call in a form that cannot be read"
		}
		switch get(&part, "type").Text {
		case "", "text", "input_text", "output_text":
			texts = append(texts, cmp.Or(part.Text, get(&part, "text", "content").Text))
		case "tool_call", "tool_use", "function_call", "custom_tool_call", "mcp_call", "mcp_tool_use":
			calls = append(calls, part)
		case "tool_call_response", "tool_result", "function_call_output":
			results = true
			c.answer(get(&part, "tool_use_id", "call_id", "id").Text, get(&part, "response", "result", "content", "output"), get(&part, "is_error").Text == "true")
		case "reasoning", "thinking", "redacted_thinking":
		default:
			other = true
		}
	}
	switch text := document.Tidy(strings.Join(texts, "\n")); {
	case role == "system" || role == "developer" || results:
	case role == "user" && other:
		c.unusable = "the user sent something other than text"
	case role == "user":
		c.readUser(text)
	case role != "assistant" && role != "model":
		c.unusable = "a message has a role other than system, user, assistant or tool"
	case len(c.exchanges) > 0:
		c.readReply(text, calls)
	}
}

func (c *chat) readUser(text string) {
	if text == "" {
		c.unusable = "a message from the user has no text"
	}
	c.exchanges, c.waiting = append(c.exchanges, &exchange{user: text}), map[string][]*call{}
}

// readReply keeps the last words of an exchange. Those before a call, such as "One moment", give way to the answer.
func (c *chat) readReply(text string, calls []document.Node) {
	e := c.last()
	if text != "" || len(calls) > 0 {
		e.assistant, e.answered = cmp.Or(text, e.assistant), len(calls) == 0
	}
	for _, n := range calls {
		function := &n
		if n.Has("function") {
			function = get(&n, "function")
		}
		made := &call{id: get(&n, "call_id", "id").Text, tool: get(function, "name").Text, after: c.results}
		if args := unquote(get(function, "arguments", "input")); args.Shape == document.Object {
			made.args = args
		}
		if n.Has("output") { // the provider ran it
			made.result = resultOf(get(&n, "output"))
			c.results++
		}
		e.calls, c.waiting[made.id] = append(e.calls, made), append(c.waiting[made.id], made)
	}
}

// answer gives a result to the first call that waits under its id.
func (c *chat) answer(id string, result *document.Node, failed bool) {
	if waiting := c.waiting[id]; len(waiting) > 0 {
		waiting[0].result, waiting[0].failed, c.waiting[id] = resultOf(result), failed, waiting[1:]
		c.results++
	}
}

// resultOf returns a tool's result as a value: text parts are joined, and JSON within a text is read.
func resultOf(n *document.Node) *document.Node {
	var texts []string
	for _, part := range n.Items {
		if get(&part, "type").Text == "text" && part.Has("text") {
			texts = append(texts, get(&part, "text").Text)
		}
	}
	switch {
	case n.Shape == document.Null:
		return nil
	case n.Shape == document.List && len(texts) > 0:
		n = &document.Node{Shape: document.String, Text: strings.Join(texts, "\n")}
	}
	return unquote(n)
}
