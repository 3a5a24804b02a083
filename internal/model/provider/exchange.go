package provider

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

const maxErrorBytes = 64 << 10

// bodyBuffers spare the garbage collector a copy of every tool for each request.
var bodyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// An exchange is one attempt at a request. The libraries use it as their HTTP client.
type exchange struct {
	host     *host
	watchdog *retry.Watchdog
	patch    patch
	frame    frame
	kept     *bytes.Buffer // a copy of the response's body; nil unless it is recorded

	body      *[]byte     // as sent; from bodyBuffers
	written   atomic.Bool // the transport has finished with body
	url       string      // without its query; set only if the exchange is recorded
	response  *http.Response
	events    *events
	received  int
	connected time.Time
	arrived   time.Time // of the latest bytes
}

func newExchange(h *host, watchdog *retry.Watchdog, tools [][]byte) *exchange {
	body := bodyBuffers.Get().(*[]byte)
	*body = (*body)[:0]
	return &exchange{host: h, watchdog: watchdog, patch: patch{tools: tools}, body: body}
}

// openai returns a client of go-openai that sends through the exchange.
func (x *exchange) openai() *openai.Client {
	x.frame = openaiFrame
	return openai.NewClientWithConfig(openai.ClientConfig{BaseURL: x.host.baseURL, APIType: openai.APITypeOpenAI, HTTPClient: x})
}

// Do sends a library's request with the patch, the entry's headers and its query.
// A response that is no success becomes a *refusal, since the libraries' own
// errors leave out its headers and most of its body.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	req, err := x.complete(req)
	if err != nil {
		return nil, err
	}
	if x.response, err = x.host.transport.RoundTrip(req); err != nil { //nolint:bodyclose // close does
		return nil, err
	}
	resp := *x.response
	x.arrived = time.Now()
	x.host.liveness.alive.Store(true)
	if resp.Header.Get("Server") == "llama.cpp" && resp.ProtoMajor == 1 {
		x.host.hangsUp.Store(true)
	}
	if resp.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(x, maxErrorBytes)) // the status says enough if the body breaks off
		return nil, newRefusal(resp.StatusCode, resp.Header, body)
	}
	x.events = newEvents(x, x.frame)
	resp.Body = io.NopCloser(x.events)
	return &resp, nil
}

// complete returns the request as it goes on the wire.
func (x *exchange) complete(req *http.Request) (_ *http.Request, err error) {
	if *x.body, err = x.patch.apply(req, *x.body); err != nil {
		return nil, err
	}
	trace := &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) {
			x.connected = time.Now()
			x.written.Store(false)
		},
		WroteRequest: func(info httptrace.WroteRequestInfo) { x.written.Store(info.Err == nil) },
	}
	req = req.WithContext(httptrace.WithClientTrace(req.Context(), trace))
	if x.kept != nil {
		x.url = req.URL.String()
	}
	req.URL.RawQuery = x.host.query
	maps.Copy(req.Header, x.host.header)
	if host := req.Header["Host"]; host != nil {
		req.Host = host[0]
	}
	if x.host.hangsUp.Load() {
		req.Close = true
		req.Header.Del("Connection")
	}
	req.ContentLength = int64(len(*x.body))
	req.Body = x.newBody()
	req.GetBody = func() (io.ReadCloser, error) { return x.newBody(), nil }
	return req, nil
}

func (x *exchange) newBody() io.ReadCloser { return io.NopCloser(bytes.NewReader(*x.body)) }

// Read reads the response, noting the time before anything is parsed.
func (x *exchange) Read(p []byte) (int, error) {
	n, err := x.response.Body.Read(p)
	if n > 0 {
		x.arrived = time.Now()
	}
	if x.received += n; x.received > model.MaxStreamBytes {
		return 0, model.StreamTooLarge
	}
	if x.kept != nil {
		x.kept.Write(p[:n])
	}
	return n, err
}

// elapsed is the time from having a connection to the latest bytes.
func (x *exchange) elapsed() time.Duration { return x.arrived.Sub(x.connected) }

// drain reads to the end of the response, without which its connection is not used again.
func (x *exchange) drain() {
	if x.host.hangsUp.Load() {
		return
	}
	x.watchdog.Allow(x.host.drainTime)
	_, _ = io.Copy(io.Discard, x) // the reply is already whole
}

func (x *exchange) close() {
	if x.response != nil {
		x.response.Body.Close()
	}
	if x.events != nil {
		x.events.release()
	}
	if x.written.Load() {
		bodyBuffers.Put(x.body)
	}
	x.watchdog.Stop()
}
