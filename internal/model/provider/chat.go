package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// chat is OpenAI's /chat/completions.
type chat struct {
	*settings
	lastSystem *atomic.Pointer[encodedSystem] // requests in a row mostly share one
}

// An encodedSystem is a system prompt, and the object {"content": text}.
type encodedSystem struct {
	text   string
	member []byte
}

func newChat(cfg workspace.Model) (api, error) {
	s, err := newSettings(cfg, func(t *model.Tool) ([]byte, error) {
		return json.Marshal(openai.Tool{Type: openai.ToolTypeFunction, Function: new(function(t))})
	})
	return chat{s, new(atomic.Pointer[encodedSystem])}, err
}

func function(t *model.Tool) openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters()}
}

func (c chat) open(ctx context.Context, x *exchange, req *model.Request, d *draft) (reader, error) {
	request := openai.ChatCompletionRequest{Model: c.Model.Model, Messages: c.messages(req, &x.patch)}
	if !c.NoUsage && !c.sets("stream_options") {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	x.patch.add("", c.params)
	stream, err := x.openai().CreateChatCompletionStream(ctx, request)
	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		// The library sends nothing for the name of one of OpenAI's retired models, such as "ada". Other servers may use it.
		x.patch.add("", encodeEcho(map[string]string{"model": request.Model}))
		request.Model = ""
		stream, err = x.openai().CreateChatCompletionStream(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	return &chatReader{draft: d, stream: stream}, nil
}

// messages returns the conversation, and adds to p what the library's messages cannot hold.
func (c chat) messages(req *model.Request, p *patch) []openai.ChatCompletionMessage {
	all := make([]openai.ChatCompletionMessage, 0, len(req.Messages)+1)
	if req.System != "" {
		all = append(all, c.system(req, p))
	}
	history, _, _ := req.Split()
	for i, m := range c.withValidThinking(req) {
		all = append(all, c.message(m, i < len(history), len(all), p))
	}
	return all
}

func (c chat) system(req *model.Request, p *patch) openai.ChatCompletionMessage {
	system := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem}
	for _, text := range c.markedSystem(req) {
		system.MultiContent = append(system.MultiContent, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: text})
	}
	if system.MultiContent == nil {
		// The library would pass twice over this long text, which costs more than reading the reply.
		p.add("messages.0", c.systemMember(req.System))
	} else {
		p.add("messages.0.content.0", marks[c.CacheMark])
	}
	return system
}

// systemMember returns the object {"content": text}, which the caller must not change.
func (c chat) systemMember(text string) []byte {
	if last := c.lastSystem.Load(); last != nil && last.text == text {
		return last.member
	}
	object := append(make([]byte, 0, len(text)+len(text)/8), `{"content":`...)
	object, _ = jsontext.AppendQuote(object, text) // bad UTF-8 becomes U+FFFD
	object = append(object, '}')
	c.lastSystem.Store(&encodedSystem{text, object})
	return object
}

// message returns m, which will stand at index in the request. It is past if it is from an ask's history.
func (c chat) message(m model.Message, past bool, index int, p *patch) openai.ChatCompletionMessage {
	sent := openai.ChatCompletionMessage{Role: string(m.Role), Content: m.Text, ToolCallID: m.CallID}
	if m.Role != model.Assistant && m.Text != "" {
		return sent
	}
	path := fmt.Sprint("messages.", index)
	for i, call := range m.Calls {
		sent.ToolCalls = append(sent.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: arguments(call)},
		})
		if past && call.Echo == nil {
			call.Echo = c.pastCallFields
		}
		p.add(fmt.Sprint(path, ".tool_calls.", i), call.Echo)
	}
	switch { // the library leaves out empty content, which servers require
	case m.Text == "" && len(m.Calls) > 0:
		p.add(path, []byte(`{"content":null}`))
	case m.Text == "":
		p.add(path, []byte(`{"content":""}`))
	}
	if m.Role == model.Assistant && m.Echo == nil {
		m.Echo = c.pastMessageFields
	}
	p.add(path, m.Echo)
	return sent
}
