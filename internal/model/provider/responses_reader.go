package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// eventExtras are the members of an event that go-openai has no field for, or
// whose absence it cannot tell from zero. Items are kept raw, to go back as they came.
type eventExtras struct {
	Index    *int           `json:"output_index"`
	Item     jsontext.Value `json:"item"`
	Error    jsontext.Value `json:"error"`
	Response struct {
		Output []jsontext.Value `json:"output"`
		Usage  *usage           `json:"usage"`
		Error  jsontext.Value   `json:"error"`
	} `json:"response"`
}

// An item is one piece of output: reasoning, a message or a call.
type item struct {
	Type      string  `json:"type"`
	CallID    string  `json:"call_id"`
	Name      string  `json:"name"`
	Args      text    `json:"arguments"`
	Content   content `json:"content"`
	Phase     string  `json:"phase"`
	Status    string  `json:"status"`
	Encrypted string  `json:"encrypted_content"`
	// These are of a call that is no function call.
	ID     string         `json:"id"`
	Output jsontext.Value `json:"output"`

	raw  jsontext.Value // nil until the item is done
	args argumentStream
}

// ranElsewhere reports whether the item is a call that is not ours to answer, such as one to an MCP server or a built-in tool.
func (it *item) ranElsewhere() bool {
	return it.Type != "function_call" && strings.HasSuffix(it.Type, "_call") || it.Type == "mcp_approval_request"
}

// A responsesReader gathers the events of one response.
type responsesReader struct {
	*draft
	stream *openai.ResponseStream
	events *events

	items map[int]*item
	open  int // the index of the item added last
}

func (r *responsesReader) next() error {
	event, err := r.stream.Recv()
	if unlessMistyped(err) != nil {
		return err
	}
	r.tick()
	var extras eventExtras
	if err := decode(r.events.latest(), &extras); err != nil {
		return err
	}
	if err := cmp.Or(errorIn(extras.Error), errorIn(extras.Response.Error)); err != nil {
		return err
	}
	response := cmp.Or(event.Response, &openai.CreateResponseResponse{})
	r.model = cmp.Or(response.Model, r.model)
	switch event.Type {
	case openai.ResponseStreamEventError:
		return newRefusal(inStream, nil, r.events.latest())
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.addText(event.Delta)
	case openai.ResponseStreamEventReasoningTextDelta, openai.ResponseStreamEventReasoningSummaryTextDelta, "response.reasoning.delta":
		r.grow(len(event.Delta))
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		if it := r.items[r.index(extras.Index, false)]; it != nil {
			it.args.add(event.Delta)
			r.grow(len(event.Delta))
		}
	case openai.ResponseStreamEventOutputItemAdded:
		return r.setItem(r.index(extras.Index, true), extras.Item, false)
	case openai.ResponseStreamEventOutputItemDone:
		return r.setItem(r.index(extras.Index, false), extras.Item, true)
	case openai.ResponseStreamEventCompleted:
		return r.end(cmp.Or(response.Status, openai.ResponseStatusCompleted), extras)
	case openai.ResponseStreamEventIncomplete:
		return r.end(cmp.Or(response.Status, openai.ResponseStatusIncomplete), extras)
	case openai.ResponseStreamEventFailed:
		return errFailed
	}
	return nil
}

// index returns the place of the item that an event is about. llama.cpp does not state it.
func (r *responsesReader) index(stated *int, added bool) int {
	switch held := r.items[r.open]; {
	case stated != nil:
		r.open = *stated
	case held != nil && (added || held.raw != nil):
		r.open++
	}
	return r.open
}

func (r *responsesReader) setItem(index int, raw jsontext.Value, done bool) error {
	it := &item{}
	if err := decode(raw, it); err != nil {
		return err
	}
	if r.items[index] == nil {
		r.size += entryBytes
		if it.Type == "function_call" || it.ranElsewhere() {
			r.startCall()
		} else if it.Type == "message" && !done {
			r.startText()
		}
	}
	r.cut = r.cut || done && it.Status == "incomplete" && it.Type == "message"
	r.size += len(raw) - len(it.Content.text) // the text is counted as it is streamed
	if done {
		it.raw = raw
	}
	r.items[index] = it
	return nil
}

// end takes the closing event, whose list of items outranks what was streamed.
func (r *responsesReader) end(status openai.ResponseStatus, e eventExtras) error {
	if status != openai.ResponseStatusCompleted && status != openai.ResponseStatusIncomplete {
		return errFailed
	}
	r.finished, r.closed, r.cut = true, true, status == openai.ResponseStatusIncomplete
	r.setUsage(e.Response.Usage)
	if len(e.Response.Output) > 0 {
		clear(r.items)
		r.size, r.calls = r.text.Len(), 0
	}
	for i, raw := range e.Response.Output {
		if err := cmp.Or(r.setItem(i, raw, true), r.checkSize()); err != nil {
			return err
		}
	}
	var texts []string
	for _, it := range r.ordered() {
		if it.Type == "message" && it.Content.text != "" {
			texts = append(texts, string(it.Content.text))
		}
	}
	r.completeText(strings.Join(texts, "\n"))
	return nil
}

// looksWhole is false because a response always has a closing event.
func (*responsesReader) looksWhole() bool { return false }

func (r *responsesReader) ordered() (items []*item) {
	for _, index := range slices.Sorted(maps.Keys(r.items)) {
		items = append(items, r.items[index])
	}
	return items
}

// message echoes the items as they came if they carry reasoning that can go back.
// Otherwise they are written anew, without the IDs of items that were never stored.
func (r *responsesReader) message() (m model.Message) {
	var echo responsesEcho
	reasoned, replayable, phased := false, true, false
	for _, it := range r.ordered() {
		echo.Items = append(echo.Items, it.raw)
		replayable = replayable && it.raw != nil
		switch it.Type {
		case "reasoning":
			reasoned = true
			replayable = replayable && (it.Encrypted != "" || it.Content.hidden > 0)
		case "message":
			phased = phased || it.Phase != ""
			echo.Texts = append(echo.Texts, phasedText{string(it.Content.text), it.Phase})
		case "function_call":
			call := model.Call{ID: it.CallID, Name: it.Name, Args: string(it.Args) + it.args.String()}
			replayable = replayable && call.ID != "" && arguments(call) == call.Args
			m.Calls = append(m.Calls, call)
		}
		if it.ranElsewhere() {
			name := cmp.Or(it.Name, strings.TrimSuffix(it.Type, "_call"))
			m.Calls, replayable = append(m.Calls, model.Call{ID: cmp.Or(it.CallID, it.ID), Name: name, Args: string(it.Args), Result: new(string(it.Output))}), false
		}
	}
	r.answer = finalAnswer(r.ordered())
	switch {
	case reasoned && replayable:
		m.Echo = encodeEcho(responsesEcho{Items: echo.Items})
	case phased:
		if len(echo.Texts) == 1 { // its item may never have been sent whole
			echo.Texts[0].Text = r.text.String()
		}
		m.Echo = encodeEcho(responsesEcho{Texts: echo.Texts})
	}
	return m
}

// finalAnswer returns the messages that follow the last call that ran elsewhere, and are no commentary. It returns nil if that is all of them.
func finalAnswer(items []*item) *string {
	var texts []string
	whole := true
	for _, it := range items {
		switch {
		case it.ranElsewhere():
			texts, whole = nil, false
		case it.Phase == "commentary":
			whole = false
		case it.Type == "message":
			texts = append(texts, string(it.Content.text))
		}
	}
	if whole {
		return nil
	}
	return new(strings.Join(texts, "\n"))
}
