package provider

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

const (
	knockAfter = 5 * time.Second
	knockWait  = 10 * time.Second
)

// A pulse tells a dead server from a slow model. Both leave a request
// unanswered, but only the dead one also ignores a request that needs no model.
type pulse struct {
	heard  atomic.Bool // some response has begun, or the entry says how long a silence may be
	knock  sync.Once
	silent bool
}

// watchPulse ends an attempt with a *model.Fatal if the server has never sent a
// response, and sends none to a knock either. The caller calls stop once the attempt is over.
func (e *endpoint) watchPulse(watchdog *retry.Watchdog) (stop func() bool) {
	return time.AfterFunc(knockAfter, func() {
		if e.pulse.heard.Load() {
			return
		}
		e.pulse.knock.Do(func() { e.pulse.silent = e.ignoresKnock() })
		if e.pulse.silent && !e.pulse.heard.Load() {
			watchdog.End(&model.Fatal{Reason: e.secrets.Brief(fmt.Sprintf(
				"%s takes connections, but answered neither a request nor GET /models in %v; if it is only slow to wake, set limits.stall_seconds",
				e.config.BaseURL, knockAfter+knockWait))})
		}
	}).Stop
}

// ignoresKnock asks for the list of models. It sends no key, since a refusal is as good a sign of life as the list.
func (e *endpoint) ignoresKnock() bool {
	ctx, cancel := context.WithTimeout(context.Background(), knockWait)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.config.BaseURL+"/models", nil)
	if err != nil {
		return false
	}
	resp, err := e.transport.RoundTrip(req)
	if err != nil {
		return ctx.Err() != nil
	}
	resp.Body.Close()
	return false
}
