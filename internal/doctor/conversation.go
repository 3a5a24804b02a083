package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/schema"
)

// This file has the checks that hold a made-up conversation with the model.

const (
	system     = "You are a plant's assistant. Use a tool when one fits, and be brief."
	emptyScene = `{"scene":{"panels":[],"selected":[]}}`
	toolAsk    = "What is the temperature of pump 7? Use the read_temperature tool."
	toolResult = `{"celsius":73}`
)

var (
	pumpSchema      = json.RawMessage(`{"type":"object","properties":{"pump":{"type":"integer"}},"required":["pump"]}`)
	readTemperature = model.NewTool("read_temperature", "Reads a pump's temperature.", pumpSchema)
	readPressure    = model.NewTool("read_pressure", "Reads a pump's pressure.", pumpSchema)
)

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }

func request(messages ...model.Message) *model.Request {
	return &model.Request{System: system, Shared: len(system), Tools: []*model.Tool{readTemperature}, Messages: messages}
}

// entryKey finds the key of an entry that an error in connecting is about.
var entryKey = regexp.MustCompile(`\b(api_key_env|headers_env|base_url|params|past_\w+_fields|command)\b`)

// key connects, and sends the first request. That has no tools, so that a refusal can only be about the entry.
func (x *exam) key(ctx context.Context) Check {
	if err := x.endpoint.Connect(x.ws.Dir, 1); err != nil {
		x.stopped = true
		return Check{Status: Failed, Detail: err.Error(), Fixes: x.fix(entryKey.FindString(err.Error()))}
	}
	req := request(user("Count from one to twenty, in words."))
	req.Tools = nil
	x.first, x.firstErr = x.send(ctx, req)
	variable := x.endpoint.Config.APIKeyEnv
	switch {
	case x.firstErr == nil && variable == "":
		return Check{Status: OK, Detail: "the entry names no key, and it was answered"}
	case x.firstErr == nil:
		return Check{Status: OK, Detail: "the key in " + variable + " is accepted"}
	}
	x.stopped = true
	if settingOf(x.firstErr) == "api_key_env" {
		return x.failure(x.firstErr)
	}
	return Check{Status: Unchecked, Detail: "the first request failed for another reason"}
}

// bufferedAfter is the time from which a reply that arrives all at once shows that a proxy buffered the stream. A quicker one may just be short.
const bufferedAfter = 300 * time.Millisecond

func (x *exam) streaming(context.Context) Check {
	switch {
	case x.first == nil && (x.firstErr == nil || settingOf(x.firstErr) == "api_key_env"):
		return Check{Status: Unchecked, Detail: notReached}
	case x.first == nil:
		return x.failure(x.firstErr)
	}
	word, total := x.first.Timing.FirstWord, x.first.Timing.Total
	switch {
	case word == nil && x.first.Cut:
		return Check{Status: Failed, Detail: "the reply reached its output limit before a word; raise the limit", Fixes: x.fix("params")}
	case word == nil:
		return Check{Status: Failed, Detail: "the reply held no word"}
	case total > bufferedAfter && total-*word < time.Millisecond:
		return Check{Status: Warning, Detail: "the reply came in one piece, so time to first word will be that of the whole reply; a proxy may be holding it back"}
	}
	detail := fmt.Sprintf("the first word came after %v, and the last after %v", word.Round(time.Millisecond), total.Round(time.Millisecond))
	if x.first.Model != "" {
		detail += ", from " + x.first.Model
	}
	return Check{Status: OK, Detail: detail}
}

func (x *exam) toolCall(ctx context.Context) Check {
	reply, err := x.send(ctx, request(user(toolAsk)))
	if err != nil {
		return x.failure(err)
	}
	calls := reply.Message.Calls
	switch {
	case reply.Malformed != "":
		return Check{Status: Failed, Detail: "the call was broken: " + reply.Malformed}
	case reply.Cut:
		return Check{Status: Failed, Detail: "the reply reached its output limit; raise the limit", Fixes: x.fix("params")}
	case len(calls) == 0:
		return Check{Status: Failed, Detail: fmt.Sprintf(
			"told to call a tool, the model said %.120q; it may not know tools, or its server may lack a tool-call parser", reply.Message.Text)}
	case calls[0].Name != readTemperature.Name || schema.New(pumpSchema).Check([]byte(calls[0].Args)) != nil:
		return Check{Status: Failed, Detail: fmt.Sprintf("the call came as %.60q with %.120q", calls[0].Name, calls[0].Args)}
	}
	x.call = &reply.Message
	return Check{Status: OK, Detail: fmt.Sprintf("%s %.120s", calls[0].Name, calls[0].Args)}
}

func (x *exam) secondStep(ctx context.Context) Check {
	return x.answerCall(ctx, nil, "the call went back with its result")
}

// foundTool checks that the provider accepts a second step with one more tool than the first, as happens after a search.
func (x *exam) foundTool(ctx context.Context) Check {
	return x.answerCall(ctx, []*model.Tool{readPressure}, "a tool can be added in mid-turn, as a search does")
}

func (x *exam) answerCall(ctx context.Context, found []*model.Tool, success string) Check {
	if x.call == nil {
		return Check{Status: Unchecked, Detail: notReached}
	}
	req := request(user(toolAsk), *x.call)
	for _, call := range x.call.Calls {
		req.Messages = append(req.Messages, model.Message{Role: model.ToolRole, CallID: call.ID, Text: toolResult})
	}
	req.Tools, req.Messages[2].Found = slices.Concat(req.Tools, found), found
	switch reply, err := x.send(ctx, req); {
	case err != nil:
		x.call = nil // the same refusal would only be met again
		return x.failure(err)
	case reply.Timing.FirstWord == nil && len(reply.Message.Calls) == 0:
		x.call = nil
		return Check{Status: Failed, Detail: "the reply to a tool's result held no word and no call"}
	}
	return Check{Status: OK, Detail: success}
}

// pastCalls sends a call that no model made, as an ask's history does.
func (x *exam) pastCalls(ctx context.Context) Check {
	const id = "past00000"
	_, err := x.send(ctx, request(
		user(toolAsk),
		model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: readTemperature.Name, Args: `{"pump":7}`}}},
		model.Message{Role: model.ToolRole, CallID: id, Text: toolResult},
		model.Message{Role: model.Assistant, Text: "It is at 73 degrees."},
		user("Thank you."),
	))
	if err != nil {
		return x.failure(err)
	}
	return Check{Status: OK, Detail: "a history with a call in it is accepted"}
}
