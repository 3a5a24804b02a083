package gateway

import (
	"sync"
	"time"
)

// A window remembers when the last minute's calls were sent. A token bucket
// would not do: it lets a full burst and a minute's refill through in one
// minute, which is twice what the endpoint was promised.
type window struct {
	mu    sync.Mutex
	calls []time.Time // oldest first
}

// admit counts a call and returns 0, or returns how long it is until there is room for one.
func (w *window) admit(clock func() time.Time, perMinute int) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := clock()
	for len(w.calls) > 0 && now.Sub(w.calls[0]) >= time.Minute {
		w.calls = w.calls[1:]
	}
	if len(w.calls) >= perMinute {
		return time.Minute - now.Sub(w.calls[0])
	}
	w.calls = append(w.calls, now)
	return 0
}
