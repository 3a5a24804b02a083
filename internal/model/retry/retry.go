// Package retry decides when a model's requests are sent, which failures are
// tried again, and when the model is given up for dead.
package retry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	defaultAttempts = 6
	defaultStall    = 60 * time.Second
	defaultTimeout  = 300 * time.Second

	maxSlowAttempts = 3 // each has already cost a whole deadline
	firstBackOff    = 50 * time.Millisecond
	maxBackOff      = 10 * time.Second
	bytesPerToken   = 4

	// MaxAfter is the longest wait that a server may ask for.
	MaxAfter = 60 * time.Second
)

// A Fault is a failed attempt that another might mend.
type Fault struct {
	Reason      string        // short, and the same each time: reports group by it
	After       time.Duration // how long the server asked us to wait
	Throttled   bool          // the server wants fewer requests
	Slow        bool          // a deadline passed
	Unreachable bool          // there was nothing to send the request to
	Setup       bool          // fatal if the model has never answered: the entry is then the likely cause
}

func (f *Fault) Error() string { return f.Reason }

// A Policy sends the requests of one model. It is safe for concurrent use.
type Policy struct {
	name     string
	attempts int
	stall    time.Duration
	timeout  time.Duration

	window   *window
	requests pacer
	tokens   pacer
	health   *health
}

// New returns the policy for the model of this name. A concurrency of 0 sets no bound.
func New(name string, limits workspace.Limits, concurrency int) *Policy {
	seconds := func(s float64) time.Duration { return time.Duration(min(max(s, 0), 1e6) * float64(time.Second)) }
	stall := cmp.Or(seconds(limits.StallSeconds), defaultStall)
	return &Policy{
		name:     name,
		attempts: cmp.Or(max(limits.Attempts, 0), defaultAttempts),
		stall:    stall,
		timeout:  cmp.Or(seconds(limits.TimeoutSeconds), max(defaultTimeout, stall)),
		window:   newWindow(concurrency),
		requests: pacer{perMinute: limits.RequestsPerMinute},
		tokens:   pacer{perMinute: limits.TokensPerMinute},
		health:   newHealth(),
	}
}

// Do calls attempt until it gives a reply, or an error that is no *Fault, or
// the attempts are spent. The request is about size bytes long.
func (p *Policy) Do(ctx context.Context, req *model.Request, size int, attempt func() (*model.Reply, error)) (*model.Reply, error) {
	reply, err := p.do(ctx, req, size/bytesPerToken, attempt)
	if err == nil {
		return reply, nil
	}
	if fatal, ok := errors.AsType[*model.Fatal](err); ok {
		return nil, p.health.die(fmt.Sprintf("model %q: %s", p.name, fatal.Reason))
	}
	return nil, err
}

func (p *Policy) do(ctx context.Context, req *model.Request, tokens int, attempt func() (*model.Reply, error)) (*model.Reply, error) {
	began, answers, slow := time.Now(), p.health.answers.Load(), 0
	for n := 1; ; n++ {
		pass, err := p.enter(ctx, req, tokens)
		if err != nil {
			return nil, err
		}
		sent := time.Now()
		reply, err := attempt()
		fault, _ := errors.AsType[*Fault](err)
		p.window.leave(pass, err == nil, fault != nil && fault.Throttled)
		switch {
		case err == nil:
			if n > 1 || pass.waited {
				reply.Timing.Waited = sent.Sub(began)
			}
			p.answered(reply, tokens)
			return reply, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case fault == nil:
			return nil, err
		case fault.Setup && p.health.answers.Load() == 0:
			return nil, &model.Fatal{Reason: fault.Reason}
		case fault.Slow:
			if err := p.health.timedOut(req, fault); err != nil {
				return nil, err
			}
			slow++
		}
		if n == p.attempts || slow == maxSlowAttempts || fault.After > MaxAfter {
			return nil, p.health.gaveUp(req, fault, answers)
		}
		if err := p.sleep(ctx, fault.After+p.backOff(n)); err != nil {
			return nil, err
		}
	}
}

// enter waits until an attempt may be sent. Unless it fails, the caller must leave the window.
func (p *Policy) enter(ctx context.Context, req *model.Request, tokens int) (pass, error) {
	pass, err := p.window.enter(ctx)
	if err != nil {
		return pass, err
	}
	wait := max(p.requests.take(1), p.tokens.take(tokens))
	pass.waited = pass.waited || wait > 0
	if err = p.sleep(ctx, wait); err == nil && req.Admit != nil {
		if err = req.Admit(); err != nil {
			err = fmt.Errorf("request not sent: %w", err)
		}
	}
	if err != nil {
		p.window.leave(pass, false, false)
	}
	return pass, err
}

// answered notes a success, and corrects the estimate of its tokens.
func (p *Policy) answered(reply *model.Reply, estimate int) {
	p.health.answered()
	if u := reply.Usage; u != nil {
		p.tokens.take(u.Input + u.Output - estimate)
	}
}

// backOff is the pause after the nth failed attempt. It does not grow for a
// model that looks dead from the start, so that the run ends sooner.
func (p *Policy) backOff(n int) time.Duration {
	if p.health.doubtful() {
		n = 1
	}
	pause := min(firstBackOff<<min(n-1, 16), maxBackOff)
	return pause*3/4 + rand.N(pause/2)
}

// sleep waits for d. It fails if the context ends or the model is dead, even when d is 0.
func (p *Policy) sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		case <-p.health.dead.Done():
		}
	}
	return cmp.Or(ctx.Err(), context.Cause(p.health.dead))
}
