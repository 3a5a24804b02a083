package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"sync"
)

// A recorder is a proxy that keeps what passes through it.
type recorder struct {
	proxy   http.Handler
	mu      sync.Mutex
	samples []sample
}

func newRecorder(server *url.URL) *recorder {
	return &recorder{proxy: httputil.NewSingleHostReverseProxy(server)}
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err == nil {
		err = r.keep(body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	r.proxy.ServeHTTP(w, req)
}

// keep starts a sample at a request that ends in an ask. Later steps end in a tool's result.
func (r *recorder) keep(body []byte) error {
	var sent struct{ Messages []struct{ Role string } }
	if err := json.Unmarshal(body, &sent); err != nil || len(sent.Messages) == 0 {
		return errors.New("not a chat request")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.samples) == 0 || sent.Messages[len(sent.Messages)-1].Role == "user" {
		r.samples = append(r.samples, nil)
	}
	last := &r.samples[len(r.samples)-1]
	*last = append(*last, body)
	return nil
}

// record runs a thinkyeval command against server and returns its samples, whether or not its asks held.
func record(server *url.URL, command []string) ([]sample, error) {
	r := newRecorder(server)
	proxy := httptest.NewServer(r)
	cmd := exec.Command(command[0], append(command[1:], "--base-url", proxy.URL)...)
	cmd.Stderr = os.Stderr
	err := cmd.Run()
	proxy.Close()
	const asksFailed = 1
	if err != nil && cmd.ProcessState.ExitCode() != asksFailed {
		return nil, fmt.Errorf("%s: %w", command[0], err)
	}
	if len(r.samples) == 0 {
		return nil, errors.New("the command sent no request")
	}
	return r.samples, nil
}
