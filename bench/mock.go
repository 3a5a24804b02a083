package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

// A mock answers "Show me the alarm chart" with a call of alarm_read_chart, and
// anything else with a word. Unlike testkit/mockmodel it parses no JSON, since
// its work shares the cores with what is measured, and it can answer without streaming.
type mock struct {
	*httptest.Server
	requests, bytes atomic.Int64
	delay           atomic.Int64 // nanoseconds between the role frame and the rest
	first           atomic.Pointer[[]byte]
	buffers         sync.Pool
}

const (
	askPrefix = "Show me the "
	word      = "Gladly"
	usage     = `"usage":{"prompt_tokens":3800,"completion_tokens":8,"total_tokens":3808}`
	envelope  = `"id":"c","created":1,"model":"mock"`
	chunk     = `data: {` + envelope + `,"object":"chat.completion.chunk","choices":[{"index":0,"delta":{%s},"finish_reason":%s}]}` + "\n\n"
)

func startMock() *mock {
	m := &mock{buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *mock) baseURL() string { return m.URL + "/v1" }

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer := m.buffers.Get().(*bytes.Buffer)
	defer m.buffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(r.Body); err != nil {
		return // the client has gone
	}
	body := buffer.Bytes()
	m.requests.Add(1)
	m.bytes.Add(int64(len(body)))
	if m.first.Load() == nil {
		m.first.Store(new(bytes.Clone(body)))
	}
	message, finish := reply(body)
	delay := time.Duration(m.delay.Load())
	if bytes.Contains(body, []byte(`"stream":true`)) {
		stream(w, message, finish, delay)
		return
	}
	time.Sleep(delay)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{`+envelope+`,"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%s}],`+usage+`}`, message, finish)
}

func reply(body []byte) (message, finish string) {
	_, rest, found := bytes.Cut(body, []byte(askPrefix))
	if !found {
		return `"content":"` + word + `."`, `"stop"`
	}
	kind, rest, _ := bytes.Cut(rest, []byte(" "))
	noun := rest[:max(bytes.IndexAny(rest, " ."), 0)]
	return fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_1","type":"function","function":{"name":"%s_read_%s","arguments":"{}"}}]`, kind, noun), `"tool_calls"`
}

func stream(w http.ResponseWriter, message, finish string, delay time.Duration) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, chunk, `"role":"assistant","content":""`, "null")
	if delay > 0 {
		_ = http.NewResponseController(w).Flush()
		time.Sleep(delay)
	}
	fmt.Fprintf(w, chunk+chunk, message, "null", "", finish)
	_, _ = io.WriteString(w, `data: {"choices":[],`+usage+"}\n\ndata: [DONE]\n\n")
}
