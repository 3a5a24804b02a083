// Package webhook delivers the events that the registry has queued, signed in
// the way of Standard Webhooks: each at least once, and in order for each receiver.
package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
)

const (
	timeout   = 15 * time.Second
	lookEvery = 500 * time.Millisecond // for retries that have fallen due
	maxAtOnce = 128
)

// A Sender works through the queue.
type Sender struct {
	store  *registry.Store
	client *outbound.Client
	log    *slog.Logger
	wake   chan struct{}
}

// NewSender returns a Sender that does nothing until it is Run.
func NewSender(store *registry.Store, client *outbound.Client, log *slog.Logger) *Sender {
	return &Sender{store, client, log, make(chan struct{}, 1)}
}

// Wake tells the Sender that an event may have been queued.
func (s *Sender) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends. A receiver that hangs holds up no other.
func (s *Sender) Run(ctx context.Context) {
	sending, ended := map[string]bool{}, make(chan string)
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		due, err := s.store.Due(time.Now())
		if err != nil {
			s.log.Error("cannot read the webhooks to send", "error", err)
		}
		for _, d := range due {
			if !sending[d.WebhookID] && len(sending) < maxAtOnce {
				sending[d.WebhookID] = true
				go func() { s.attempt(ctx, d); ended <- d.WebhookID }()
			}
		}
		select {
		case <-ctx.Done():
			for range sending {
				<-ended
			}
			return
		case id := <-ended:
			delete(sending, id)
		case <-s.wake:
		case <-ticker.C:
		}
	}
}

func (s *Sender) attempt(ctx context.Context, d registry.Delivery) {
	failure := s.send(ctx, d)
	if failure != nil {
		if ctx.Err() != nil {
			return // the delivery stays due, and is sent when a server next starts
		}
		s.log.Warn("webhook not delivered", "webhook", d.WebhookID, "attempt", d.Attempts+1, "error", failure)
	}
	if err := s.store.Attempted(d, time.Now(), failure); err != nil {
		s.log.Error("cannot store a webhook's attempt", "webhook", d.WebhookID, "error", err)
		select { // the delivery is still due, so without a pause a full disk would have it sent again and again
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

func (s *Sender) send(ctx context.Context, d registry.Delivery) error {
	address, secret, err := s.store.Receiver(d.WebhookID)
	if err != nil {
		return err
	}
	body, err := json.Marshal(d.Event)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := s.client.Do(ctx, outbound.Request{
		URL: address, Body: body, ID: d.ID, Credential: outbound.Credential{Type: registry.HMAC, Secret: secret},
	})
	if err != nil || reply.OK() {
		return err
	}
	return fmt.Errorf("it answered %d", reply.Status)
}
