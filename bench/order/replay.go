package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

// usage is a reply's token counts.
type usage struct {
	Input   int `json:"prompt_tokens"`
	Output  int `json:"completion_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// totals is what one replay took.
type totals struct {
	wall                  time.Duration
	samples, requests     int
	input, cached, output int
}

func (t totals) String() string {
	return fmt.Sprintf("%6.1f s  %4.1f%% cached  %d of %d input tokens read afresh, %d output; %d samples, %d requests",
		t.wall.Seconds(), 100*float64(t.cached)/float64(t.input), t.input-t.cached, t.input, t.output, t.samples, t.requests)
}

func shuffle(samples []sample, seed uint64) {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
}

// replay sends every request, one at a time.
func replay(server *url.URL, samples []sample) (totals, error) {
	t, start := totals{samples: len(samples)}, time.Now()
	for _, s := range samples {
		for _, body := range s {
			t.requests++
			u, err := send(server, body)
			if err != nil {
				return t, fmt.Errorf("request %d: %w", t.requests, err)
			}
			t.input, t.cached, t.output = t.input+u.Input, t.cached+u.Details.Cached, t.output+u.Output
		}
	}
	t.wall = time.Since(start)
	return t, nil
}

// send reads a whole streamed reply and returns the last usage in it.
func send(server *url.URL, body []byte) (*usage, error) {
	// llama-server sometimes closes a kept connection just as the next request goes out on it.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Post(server.JoinPath("chat/completions").String(), "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	stream, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	var last *usage
	for line := range bytes.Lines(stream) {
		var event struct{ Usage *usage }
		if json.Unmarshal(bytes.TrimPrefix(line, []byte("data:")), &event) == nil && event.Usage != nil {
			last = event.Usage
		}
	}
	if last == nil {
		return nil, fmt.Errorf("%s without usage: %q", resp.Status, stream[max(0, len(stream)-300):])
	}
	return last, nil
}
