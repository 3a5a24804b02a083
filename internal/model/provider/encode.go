package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	maxSystemTexts = 256
	framingBytes   = 128 // generous, for the JSON around one tool, message or call
)

// An encoder writes what both dialects share. Bodies are put together from
// parts that were encoded once, since most of each request repeats the last.
type encoder struct {
	head           []byte // the opening brace and the members that never change
	pastCallFields []byte // members, each after a comma

	mu      sync.Mutex
	systems map[string][]byte
}

// newEncoder takes defaults as members that params may replace.
func newEncoder(cfg workspace.Model, defaults map[string]workspace.JSON) (*encoder, error) {
	for _, name := range []string{"model", "messages", "input", "instructions", "tools", "functions", "stream"} {
		if _, ok := cfg.Params[name]; ok {
			return nil, fmt.Errorf("params may not set %q: thinkyeval writes that part of the request", name)
		}
	}
	for _, name := range []string{"id", "call_id", "type", "function", "name", "arguments"} {
		if _, ok := cfg.PastCallFields[name]; ok {
			return nil, fmt.Errorf("past_call_fields may not set %q: it is part of the call", name)
		}
	}
	e := &encoder{head: []byte("{"), systems: map[string][]byte{}}
	if cfg.Model != "" {
		e.head = append(appendString(append(e.head, `"model":`...), cfg.Model), ',')
	}
	maps.Copy(defaults, cfg.Params)
	var err error
	if e.head, err = appendFields(append(e.head, `"stream":true`...), defaults); err != nil {
		return nil, fmt.Errorf("params: %w", err)
	}
	if e.pastCallFields, err = appendFields(nil, cfg.PastCallFields); err != nil {
		return nil, fmt.Errorf("past_call_fields: %w", err)
	}
	return e, nil
}

// start begins a body with the head and the tools, each between before and after.
// It also returns the system text as JSON, or nil.
func (e *encoder) start(req *model.Request, before, after string) (body, system []byte, err error) {
	system = e.system(req.System)
	size := len(e.head) + len(system) + framingBytes
	for _, tool := range req.Tools {
		members, err := tool.Members()
		if err != nil {
			return nil, nil, err
		}
		size += len(before) + len(members) + len(after) + 1
	}
	for _, m := range req.Messages {
		size += len(m.Text)*9/8 + len(m.Echo) + framingBytes
		for _, call := range m.Calls {
			size += len(call.Args)*9/8 + len(call.Echo) + framingBytes
		}
	}
	body = append(make([]byte, 0, size), e.head...)
	if len(req.Tools) == 0 {
		return body, system, nil
	}
	body = append(body, `,"tools":[`...)
	for _, tool := range req.Tools {
		members, _ := tool.Members() // checked above
		body = append(append(append(nextItem(body), before...), members...), after...)
	}
	return append(body, ']'), system, nil
}

func (e *encoder) system(text string) []byte {
	if text == "" {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	quoted, ok := e.systems[text]
	if !ok {
		if len(e.systems) == maxSystemTexts {
			clear(e.systems)
		}
		quoted = appendString(nil, text)
		e.systems[text] = quoted
	}
	return quoted
}

// callFields returns the extra members of a call: its own, or for one that no
// model made, those that the entry gives.
func (e *encoder) callFields(call model.Call, past bool) []byte {
	if past && call.Echo == nil {
		return e.pastCallFields
	}
	return appendInside(nil, call.Echo)
}

// arguments returns a call's arguments as they go back to the model. Servers
// that parse them refuse the whole request if they are broken, which would turn
// the model's own failure into an unscored sample.
func arguments(call model.Call) string {
	if value := jsontext.Value(call.Args); value.Kind() != '{' || !isJSON(value) {
		return "{}"
	}
	return call.Args
}

func appendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // bad UTF-8 becomes U+FFFD
	return dst
}

// appendMember appends the text that leads up to a string, and the string.
func appendMember(dst []byte, lead, s string) []byte { return appendString(append(dst, lead...), s) }

// appendFields appends fields in the order of their names, each after a comma.
func appendFields(dst []byte, fields map[string]workspace.JSON) ([]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		buffer := bytes.NewBuffer(append(appendMember(dst, ",", name), ':'))
		if err := json.Compact(buffer, fields[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		dst = buffer.Bytes()
	}
	return dst, nil
}

// appendInside appends a comma and what is inside a compact object or array, unless that is empty.
func appendInside(dst, container []byte) []byte {
	if len(container) <= len("{}") {
		return dst
	}
	return append(nextItem(dst), container[1:len(container)-1]...)
}

// nextItem appends a comma, unless a list has just been opened.
func nextItem(dst []byte) []byte {
	if len(dst) > 0 && dst[len(dst)-1] == '[' {
		return dst
	}
	return append(dst, ',')
}
