package provider

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

const maxErrorBytes = 64 << 10

// An exchange is one attempt on the wire. To go-openai it is the HTTP client.
type exchange struct {
	endpoint *endpoint
	body     []byte
	watchdog *retry.Watchdog

	response  io.ReadCloser
	events    *events
	received  int
	connected time.Time
	arrived   time.Time // of the latest bytes
}

// Do sends the library's request with our body, headers and query.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { x.connected = time.Now() }}
	req = req.WithContext(httptrace.WithClientTrace(req.Context(), trace))
	req.URL.RawQuery = x.endpoint.query
	maps.Copy(req.Header, x.endpoint.header)
	if host := req.Header["Host"]; host != nil {
		req.Host = host[0]
	}
	if x.endpoint.hangsUp.Load() {
		req.Close = true
		req.Header.Del("Connection")
	}
	req.ContentLength = int64(len(x.body))
	req.Body = x.newBody()
	req.GetBody = func() (io.ReadCloser, error) { return x.newBody(), nil }

	resp, err := x.endpoint.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	x.response, x.arrived = resp.Body, time.Now()
	x.endpoint.pulse.heard.Store(true)
	if resp.Header.Get("Server") == "llama.cpp" && resp.ProtoMajor == 1 {
		x.endpoint.hangsUp.Store(true)
	}
	if resp.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(x, maxErrorBytes)) // the status says enough if the body breaks off
		return nil, newRefusal(resp.StatusCode, resp.Header, body)
	}
	x.events = newEvents(x, x.watchdog.Feed)
	resp.Body = io.NopCloser(x.events)
	return resp, nil
}

func (x *exchange) newBody() io.ReadCloser { return io.NopCloser(bytes.NewReader(x.body)) }

// Read reads the response, noting the time before anything is parsed.
func (x *exchange) Read(p []byte) (int, error) {
	n, err := x.response.Read(p)
	if n > 0 {
		x.arrived = time.Now()
	}
	if x.received += n; x.received > model.MaxStreamBytes {
		return 0, model.StreamTooLarge
	}
	return n, err
}

// elapsed is the time from having a connection to the latest bytes.
func (x *exchange) elapsed() time.Duration { return x.arrived.Sub(x.connected) }

// drain reads to the end of the response, without which its connection is not used again.
func (x *exchange) drain() {
	if x.endpoint.hangsUp.Load() {
		return
	}
	x.watchdog.Allow(x.endpoint.drainTime)
	_, _ = io.Copy(io.Discard, x) // the reply is already whole
}

func (x *exchange) close() {
	if x.response != nil {
		x.response.Close()
	}
	if x.events != nil {
		x.events.release()
	}
	x.watchdog.Stop()
}
