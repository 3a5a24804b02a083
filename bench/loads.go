package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
)

// A subject is one of the programs that are measured.
type subject string

const (
	ours      subject = "thinkyeval"
	floor     subject = "the floor"
	promptfoo subject = "promptfoo"
	inspect   subject = "Inspect AI"
)

const (
	fastConcurrency = 32
	slowConcurrency = 64
	slowDelay       = 400 * time.Millisecond
)

// A loadKey is so many requests from one subject. Slow ones get a word after slowDelay, and others a call at once.
type loadKey struct {
	who      subject
	requests int
	slow     bool
}

func (b *bench) has(who subject) bool {
	return (who != promptfoo || b.promptfoo != "") && (who != inspect || b.inspect != "")
}

// load measures a subject, or returns nil if it is left out.
func (b *bench) load(key loadKey) (samples, error) {
	if known, ok := b.loads[key]; ok || !b.has(key.who) {
		return known, nil
	}
	fmt.Fprintf(os.Stderr, "bench: %s requests from %s\n", count(key.requests), key.who)
	asks := calls
	if key.slow {
		asks = words
	}
	w, err := b.newWork(key.requests, asks)
	if err != nil {
		return nil, err
	}
	p, err := b.capture(w)
	if err != nil {
		return nil, err
	}
	if key.slow {
		b.mock.delay.Store(int64(slowDelay))
		defer b.mock.delay.Store(0)
	}
	switch key.who {
	case ours:
		b.loads[key], err = repeat(b.repeats, func() (sample, error) { return b.runOurs(w, key.slow) })
	case floor:
		b.loads[key], err = repeat(b.repeats, func() (sample, error) { return b.runFloor(w, key.slow) })
	case promptfoo:
		b.loads[key], err = b.runPromptfoo(w, p)
	case inspect:
		b.loads[key], err = b.runInspect(w)
	}
	return b.loads[key], err
}

func concurrency(slow bool) string {
	if slow {
		return strconv.Itoa(slowConcurrency)
	}
	return strconv.Itoa(fastConcurrency)
}

// runOurs times a first run in the workspace, and then reads it back to see that every sample was stored.
func (b *bench) runOurs(w work, slow bool) (sample, error) {
	if err := os.RemoveAll(filepath.Join(w.dir, "results")); err != nil {
		return sample{}, err
	}
	args := []string{"run", "--samples", "1", "--concurrency", concurrency(slow)}
	if slow {
		args = append(args, "--no-prime")
	}
	s, err := b.measure(b.thinkyeval(w.dir, len(w.asks), args...))
	if err != nil {
		return s, err
	}
	if err := wantStored(w); err != nil || !slow {
		return s, err
	}
	var res result.Result
	if _, err := b.ask(b.thinkyeval(w.dir, 0, "report", "--json"), &res); err != nil {
		return s, err
	}
	for _, ask := range res.Asks {
		if ask.TTFWMs == nil {
			return s, errors.New("thinkyeval reports no time to first word")
		}
		s.addTTFW(*ask.TTFWMs)
	}
	return s, nil
}

func wantStored(w work) error {
	run, err := runs.At(w.dir).Open("")
	if err != nil {
		return err
	}
	defer run.Close()
	stored, err := run.Outcomes()
	if err == nil && len(stored) != len(w.asks) {
		return fmt.Errorf("thinkyeval stored %d samples of %d", len(stored), len(w.asks))
	}
	return err
}

// floorProgram posts the prefix.json in a folder.
func (b *bench) floorProgram(dir string, requests int, slow bool) program {
	return program{dir: dir, requests: requests, argv: []string{
		filepath.Join(b.helpers, "floor"), "-url", b.mock.baseURL() + "/chat/completions", "-body", "prefix.json",
		"-word", word, "-requests", strconv.Itoa(requests), "-concurrency", concurrency(slow),
	}}
}

func (b *bench) runFloor(w work, slow bool) (sample, error) {
	var ttfw []float64
	s, err := b.ask(b.floorProgram(w.dir, len(w.asks), slow), &ttfw)
	if slow {
		for _, ms := range ttfw {
			s.addTTFW(ms)
		}
	}
	return s, err
}

func (s *sample) addTTFW(ms float64) {
	s.errorsMs = append(s.errorsMs, math.Abs(ms-float64(slowDelay.Milliseconds())))
}
