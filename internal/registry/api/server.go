// Package api is the registry's HTTP server, and a client for it.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/gateway"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/registry/webhook"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Config is what a server works with. Every field must be set.
type Config struct {
	Store       *registry.Store // which the caller has claimed
	Tokens      *tokens.Set
	Network     outbound.Network
	Log         *slog.Logger
	CallTimeout time.Duration
	HealthEvery time.Duration

	// Load reads the workspace afresh, so that a verdict is about today's packs.
	Load func(context.Context) (*workspace.Workspace, error)
	// Evaluate judges one kind of a workspace.
	Evaluate func(ctx context.Context, ws *workspace.Workspace, kind string) (*result.Result, error)
}

type server struct {
	Config
	gateway *gateway.Gateway

	life       context.Context // ends after the last request has been answered
	background sync.WaitGroup
	evaluating chan struct{} // holds the one evaluation whose turn it is
	versioning sync.Mutex    // so that each new version builds on the one before, and drops none of its changes
}

// shutdownGrace is how long requests in flight get to finish.
const shutdownGrace = 10 * time.Second

// Serve answers requests, checks health and sends webhooks until ctx ends.
// When it returns, nothing that it started still uses the Store.
func Serve(ctx context.Context, listener net.Listener, c Config) error {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	client := outbound.New(c.Network)
	sender := webhook.NewSender(c.Store, client, c.Log)
	s := &server{Config: c, life: life, evaluating: make(chan struct{}, 1), gateway: &gateway.Gateway{
		Store: c.Store, Client: client, Log: c.Log, CallTimeout: c.CallTimeout, HealthEvery: c.HealthEvery, Changed: sender.Wake,
	}}
	s.background.Go(func() { sender.Run(life) })
	s.background.Go(func() { s.gateway.Monitor(life) })
	defer s.background.Wait()
	defer end()
	return s.listen(ctx, listener)
}

func (s *server) listen(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s.handler(),
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      s.CallTimeout + 2*time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, web.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(s.life, shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}
