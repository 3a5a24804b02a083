package provider

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// These tests use the default limits, on synctest's clock.

// play takes four samples each of 100 asks, as a run does: so many at a time, until the model is given up.
func play(t *testing.T, m model.Model, concurrency int) (lost int, stopped error) {
	var mu sync.Mutex
	var next atomic.Int32
	var workers sync.WaitGroup
	for range concurrency {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < 400; i = next.Add(1) - 1 {
				_, err := m.Complete(t.Context(), ask(fmt.Sprint("Ask ", i/4)))
				_, fatal := errors.AsType[*model.Fatal](err)
				mu.Lock()
				if fatal {
					stopped = err
				} else if err != nil {
					lost++
				}
				mu.Unlock()
				if fatal {
					return
				}
			}
		})
	}
	workers.Wait()
	return lost, stopped
}

// during answers with fault from one time until another, and otherwise takes a few seconds over a word.
func during(from, until time.Duration, fault mockmodel.Reply) func(*mockmodel.Request) mockmodel.Reply {
	began := time.Now()
	var count atomic.Int64
	return func(*mockmodel.Request) mockmodel.Reply {
		if now := time.Since(began); now >= from && now < until {
			return fault
		}
		return mockmodel.Reply{Text: "Yes", Delay: time.Duration(1+count.Add(1)%7) * time.Second}
	}
}

func TestAMinuteOfFaultsCostsNoSample(t *testing.T) {
	for i, fault := range append(mockmodel.Faults(), mockmodel.Reply{Status: 503}) {
		for _, from := range []time.Duration{0, 20 * time.Second} {
			if from == 0 && fault.Status == http.StatusOK && fault.Header != nil {
				continue // a web page from the start is a wall
			}
			synctest.Test(t, func(t *testing.T) {
				m, requests := inMemory(t, workspace.Model{}, during(from, from+time.Minute, fault))
				if lost, stopped := play(t, m, 8); lost > 0 || stopped != nil || requests() > 400+8*16 {
					t.Errorf("fault %d from %v: %d samples lost in %d requests; %v", i, from, lost, requests(), stopped)
				}
			})
		}
	}
}

func TestAWallStopsTheRun(t *testing.T) {
	const later, never = 20 * time.Second, 99 * time.Hour
	refusal := func(status int) mockmodel.Reply {
		return mockmodel.Reply{Status: status, Body: `{"error":{"message":"No way"}}`}
	}
	for name, c := range map[string]struct {
		fault    mockmodel.Reply
		from     time.Duration
		within   time.Duration
		requests int // at most, once the faults have begun
		says     string
	}{
		"400 from the start":        {refusal(400), 0, time.Second, 60, "12 different asks in a row got no answer; the last: HTTP 400: No way"},
		"422 from the start":        {refusal(422), 0, time.Second, 60, "HTTP 422: No way"},
		"400 in mid-run":            {refusal(400), later, 10 * time.Second, 200, "30 different asks in a row"},
		"a web page from the start": {mockmodel.Reply{Status: 200, Body: "<title>Chat</title>"}, 0, 90 * time.Second, 350, "an HTML page: Chat"},
		"lasting overload":          {refusal(529), later, 110 * time.Second, 130, "it has answered nothing for 1m"},
		"lasting 500":               {refusal(500), 0, 3 * time.Minute, 500, "HTTP 500: No way"},
		"silence in mid-run":        {mockmodel.Reply{Hang: true}, later, 3*time.Minute + 10*time.Second, 30, "it has stopped answering; the last attempt: stalled"},
	} {
		for _, concurrency := range []int{1, 8} {
			synctest.Test(t, func(t *testing.T) {
				began, answer, faults := time.Now(), during(c.from, never, c.fault), atomic.Int32{}
				m, _ := inMemory(t, workspace.Model{}, func(req *mockmodel.Request) mockmodel.Reply {
					if time.Since(began) >= c.from {
						faults.Add(1)
					}
					return answer(req)
				})
				_, stopped := play(t, m, concurrency)
				took := time.Since(began) - c.from
				if stopped == nil || !strings.Contains(stopped.Error(), c.says) || took > c.within || int(faults.Load()) > c.requests {
					t.Errorf("%s, %d at a time: after %v and %d requests, %v", name, concurrency, took, faults.Load(), stopped)
				}
			})
		}
	}
}

func TestEmptyEventsAreSilence(t *testing.T) {
	for api, event := range map[string]string{"chat": say(""), "responses": `{"type":"response.in_progress"}`, "messages": `{"type":"ping"}`} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			m := onPipes(t, workspace.Model{API: api}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				for {
					fmt.Fprint(w, sse(event))
					_ = http.NewResponseController(w).Flush()
					select {
					case <-r.Context().Done():
						return
					case <-time.After(time.Second):
					}
				}
			}))
			if _, stopped := play(t, m, 8); stopped == nil || time.Since(began) > 3*time.Minute {
				t.Errorf("%s: %v after %v", api, stopped, time.Since(began))
			}
		})
	}
}

func TestOneAskThatAlwaysFailsCostsOnlyItsOwnSamples(t *testing.T) {
	for _, fault := range []mockmodel.Reply{{Status: 500}, {Status: 400}, {Hang: true}} {
		for _, concurrency := range []int{1, 8} {
			synctest.Test(t, func(t *testing.T) {
				m, requests := inMemory(t, workspace.Model{}, func(req *mockmodel.Request) mockmodel.Reply {
					if req.Ask == "Ask 9" {
						return fault
					}
					return mockmodel.Reply{Text: "Yes", Delay: time.Second}
				})
				if lost, stopped := play(t, m, concurrency); lost != 4 || stopped != nil || requests() > 450 {
					t.Errorf("%+v, %d at a time: %d samples lost in %d requests; %v", fault, concurrency, lost, requests(), stopped)
				}
			})
		}
	}
}
