package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/thinkyeval/thinkyeval/internal/registry"
)

// How many failed calls or checks in a row open a breaker, and how many good checks in a row close it.
const (
	failuresToOpen = 3
	checksToClose  = 2
)

// A breaker decides an endpoint's health. While it is not closed only checks
// are sent, so no agent's call is spent on finding out whether the endpoint is back.
type breaker struct {
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]
	save    func(health registry.Health, reason string) error

	mu     sync.Mutex
	saved  registry.Health
	reason string // the last failure
}

// newBreaker returns a breaker that is open if the stored health says so, which carries an outage over a restart.
func newBreaker(saved registry.Health, save func(registry.Health, string) error) *breaker {
	b := &breaker{save: save, saved: saved, circuit: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		MaxRequests: checksToClose,
		Timeout:     time.Nanosecond, // the breaker itself never waits, since checks come at their own interval
		ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToOpen },
		IsExcluded:  callerLeft,
	})}
	for saved == registry.Unhealthy && !b.open() {
		b.begin()(gobreaker.ErrOpenState)
	}
	b.reason = ""
	return b
}

// callerLeft reports whether the caller left, which says nothing of the endpoint.
func callerLeft(err error) bool { return errors.Is(err, context.Canceled) }

func (b *breaker) open() bool { return b.circuit.State() != gobreaker.StateClosed }

// why returns the end of a sentence about the last failure, if one is known.
func (b *breaker) why() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.reason == "" {
		return ""
	}
	return "; the last failure: " + b.reason
}

// begin returns what to call with a request's failure, or nil, once it has ended.
func (b *breaker) begin() func(failure error) {
	done, err := b.circuit.Allow()
	if err != nil {
		return func(error) {} // it has just opened, and this request no longer counts
	}
	return func(failure error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		done(failure)
		b.settle(failure)
	}
}

// settle saves the health if it has changed. If that fails, the next check tries again.
func (b *breaker) settle(failure error) {
	if failure != nil && !callerLeft(failure) {
		b.reason = failure.Error()
	}
	health, reason := b.saved, ""
	if b.open() {
		health, reason = registry.Unhealthy, b.reason
	} else if failure == nil {
		health = registry.Healthy
	}
	if health != b.saved && b.save(health, reason) == nil {
		b.saved = health
	}
}
