// Package mockmcp is an MCP server over HTTP for tests. It lists any text as its tools, which the SDK's server would refuse to do.
package mockmcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Posture is the text of the server's one prompt, which is called posture.
const Posture = "You are the live Thinky."

// A Server listens on loopback. It is safe for concurrent use.
type Server struct {
	*httptest.Server
	instructions string

	mu     sync.Mutex
	tools  string
	answer string
	admit  func(http.ResponseWriter, *http.Request) bool
	called []string
}

// Start serves the tools, each a JSON object, until the test ends.
func Start(t testing.TB, instructions string, tools ...string) *Server {
	s := &Server{instructions: instructions}
	s.List(tools...)
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// List replaces the tools.
func (s *Server) List(tools ...string) { s.locked(func() { s.tools = strings.Join(tools, ",") }) }

// Answer sets the text that every call returns. While it is empty, as it is at first, a call gets a protocol error.
func (s *Server) Answer(text string) { s.locked(func() { s.answer = text }) }

// Admit has every request checked first. If admit returns false, the response is whatever it wrote.
func (s *Server) Admit(admit func(http.ResponseWriter, *http.Request) bool) {
	s.locked(func() { s.admit = admit })
}

// Called names the tools that were called, each once and in order of name, with spaces between them.
func (s *Server) Called() (names string) {
	s.locked(func() { names = strings.Join(slices.Compact(slices.Sorted(slices.Values(s.called))), " ") })
	return names
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.admit != nil && !s.admit(w, r) {
		return
	}
	var req struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name string }
	}
	_ = json.NewDecoder(r.Body).Decode(&req) // anything else is taken for a notification
	answer := `"error":{"code":-32601,"message":"unknown"}`
	switch {
	case req.ID == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case req.Method == "initialize":
		answer = fmt.Sprintf(`"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"mock","version":"1"},"instructions":%q}`, s.instructions)
	case req.Method == "tools/list":
		answer = `"result":{"tools":[` + s.tools + `]}`
	case req.Method == "prompts/get" && req.Params.Name == "posture":
		answer = fmt.Sprintf(`"result":{"messages":[{"role":"user","content":{"type":"text","text":%q}}]}`, Posture)
	case req.Method == "tools/call":
		if s.called = append(s.called, req.Params.Name); s.answer != "" {
			answer = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, s.answer)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, req.ID, answer)
}
