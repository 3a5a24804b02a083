package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
)

// A check may take as long as the time between checks, within these bounds.
const (
	minCheckTimeout = 2 * time.Second
	maxCheckTimeout = 10 * time.Second
	maxChecksAtOnce = 128
)

// Monitor checks the versions in use, now and then every HealthEvery, until
// ctx ends. An endpoint that hangs holds up none but its own next check.
func (g *Gateway) Monitor(ctx context.Context) {
	var checks sync.WaitGroup
	defer checks.Wait()
	room := make(chan struct{}, maxChecksAtOnce)
	ticker := time.NewTicker(g.HealthEvery)
	defer ticker.Stop()
	for {
		for _, e := range g.inUse() {
			if e.checking.CompareAndSwap(false, true) {
				checks.Go(func() {
					room <- struct{}{}
					g.check(ctx, e)
					<-room
					e.checking.Store(false)
				})
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (g *Gateway) inUse() (found []*endpoint) {
	keys, err := g.Store.InUse()
	for _, k := range keys {
		e, fault := g.endpoint(k)
		if err = errors.Join(err, fault); fault == nil {
			found = append(found, e)
		}
	}
	if err != nil {
		g.Log.Error("cannot read the tools to check", "error", err)
	}
	return found
}

// check sends a GET, which runs no tool. A health_url must answer with a success.
// An endpoint_url need only be up: most refuse a GET, with a 4xx or with 501.
func (g *Gateway) check(ctx context.Context, e *endpoint) {
	address := cmp.Or(e.HealthURL, e.EndpointURL)
	credential, _ := g.credential(e, address) // if there is none, the check is sent without it
	ctx, cancel := context.WithTimeout(ctx, min(max(g.HealthEvery, minCheckTimeout), maxCheckTimeout))
	defer cancel()
	done := e.breaker.begin()
	reply, err := g.Client.Do(ctx, outbound.Request{URL: address, Credential: credential, Header: e.header("Check", "health")})
	down := reply.Status >= http.StatusInternalServerError && reply.Status != http.StatusNotImplemented
	done(failure(reply, err, down || (e.HealthURL != "" && !reply.OK())))
}

// failure returns what counts against an endpoint's health. A reply that is too large shows that it is up.
func failure(reply outbound.Reply, err error, badStatus bool) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("it did not answer in time")
	case err != nil && !errors.Is(err, outbound.ErrTooLarge):
		return err
	case badStatus:
		return fmt.Errorf("it answered %d", reply.Status)
	}
	return nil
}

func (g *Gateway) saveHealth(v registry.ToolVersion, health registry.Health, reason string) error {
	if err := g.Store.SetHealth(v, health, reason); err != nil {
		g.Log.Error("cannot store a change of health", "tool", v.Name, "error", err)
		return err
	}
	g.Log.Info(string(health), "tool", v.Name, "version", v.Number, "reason", reason)
	g.Changed()
	return nil
}
