package gateway

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
)

func TestNoMinuteHoldsMoreThanTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		limit, now := 1+random.IntN(20), time.Unix(0, 0)
		var w window
		var sent []time.Time
		for range 300 {
			now = now.Add(time.Duration(random.IntN(8)) * time.Second)
			var want time.Duration
			if len(sent) >= limit {
				want = max(0, sent[len(sent)-limit].Add(time.Minute).Sub(now))
			}
			wait := w.admit(func() time.Time { return now }, limit)
			if wait != want {
				t.Fatalf("at %v with a limit of %d: wait %v, want %v", now, limit, wait, want)
			}
			if wait == 0 {
				sent = append(sent, now)
			}
		}
	}
}

func TestBreaker(t *testing.T) {
	// + is a success, x a failure, and c a caller who gave up; ! fails the next save.
	for _, c := range []struct {
		from            registry.Health
		requests, saved string
	}{
		{registry.HealthUnknown, "xx", ""},
		{registry.HealthUnknown, "x++", "healthy"},
		{registry.Healthy, "xx+xx+", ""},
		{registry.Healthy, "ccccc", ""},
		{registry.Healthy, "xxcx", "unhealthy"},
		{registry.Healthy, "xxx+x+x+", "unhealthy"},
		{registry.Healthy, "xxxxx+++xxx", "unhealthy healthy unhealthy"},
		{registry.Healthy, "xx!xx", "unhealthy"},
		{registry.Unhealthy, "x+", ""},
		{registry.Unhealthy, "++", "healthy"},
	} {
		var saved []string
		var fault error
		b := newBreaker(c.from, func(health registry.Health, _ string) (err error) {
			if err, fault = fault, nil; err == nil {
				saved = append(saved, string(health))
			}
			return err
		})
		for _, request := range c.requests {
			if request == '!' {
				fault = errors.New("the disk is full")
				continue
			}
			time.Sleep(time.Microsecond) // past the breaker's own timeout
			b.begin()(map[rune]error{'x': errors.New("down"), 'c': context.Canceled}[request])
		}
		if got := strings.Join(saved, " "); got != c.saved || b.open() != (b.saved == registry.Unhealthy) {
			t.Errorf("%s then %s: saved %q and open is %v; want %q", c.from, c.requests, got, b.open(), c.saved)
		}
	}
}
