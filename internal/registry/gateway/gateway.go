// Package gateway stands between agents and the endpoints of approved tools:
// it passes calls on, and watches each endpoint's health.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Gateway is ready once its exported fields are set, and safe for concurrent use.
type Gateway struct {
	Store       *registry.Store
	Client      *outbound.Client
	Log         *slog.Logger
	CallTimeout time.Duration
	HealthEvery time.Duration
	Changed     func() // called after a change of health is stored

	mu        sync.Mutex
	endpoints map[registry.Key]*endpoint
}

// An endpoint is what is kept in memory about one version. A registration
// never changes, so its schemas are compiled once; its status is read on every call.
type endpoint struct {
	registry.ToolVersion
	parameters, returns *schema.Schema
	window              window
	breaker             *breaker
	checking            atomic.Bool
}

func (g *Gateway) endpoint(k registry.Key) (*endpoint, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if e := g.endpoints[k]; e != nil {
		return e, nil
	}
	v, err := g.Store.ToolVersion(k)
	if err != nil {
		return nil, err
	}
	v.Asks = nil
	e := &endpoint{ToolVersion: v, parameters: schema.New(v.ParameterSchema), returns: schema.New(v.ReturnSchema)}
	e.breaker = newBreaker(v.Health, func(health registry.Health, reason string) error { return g.saveHealth(v, health, reason) })
	if g.endpoints == nil {
		g.endpoints = map[registry.Key]*endpoint{}
	}
	g.endpoints[k] = e
	return e, nil
}

// An Answer is a call that succeeded.
type Answer struct {
	ToolID  string         `json:"tool_id"`
	Version int            `json:"version"`
	Result  workspace.JSON `json:"result"`
}

// Invoke calls the version of a tool that an agent is assigned to, once.
// A call that is refused before it is sent uses none of the rate limit.
func (g *Gateway) Invoke(ctx context.Context, a registry.Agent, tool string, arguments workspace.JSON) (Answer, error) {
	k, err := g.Store.Assigned(a, tool)
	if err != nil {
		return Answer{}, err
	}
	e, err := g.endpoint(k)
	if err != nil {
		return Answer{}, err
	}
	if !a.TrustLevel.Reaches(e.TrustLevel) {
		return Answer{}, registry.Forbidden.At("trust_level", "%s needs %s, and the agent %s has %s", e.Name, e.TrustLevel, a.Name, a.TrustLevel)
	}
	if err := e.parameters.Check(arguments); err != nil {
		return Answer{}, registry.Invalid.At("arguments", "%v", err)
	}
	credential, err := g.credential(e, e.EndpointURL)
	if err != nil {
		return Answer{}, err
	}
	reply, err := g.call(ctx, e, outbound.Request{URL: e.EndpointURL, Body: arguments, Credential: credential, Header: e.header("Agent", a.ID)})
	if err != nil {
		return Answer{}, err
	}
	return e.answer(reply)
}

func (g *Gateway) credential(e *endpoint, address string) (outbound.Credential, error) {
	u, err := url.Parse(address)
	if err != nil || e.Auth == nil {
		return outbound.Credential{}, err
	}
	secret, err := g.Store.SecretFor(e.Auth.SecretName, u)
	if err != nil {
		return outbound.Credential{}, err
	}
	return outbound.Credential{Type: e.Auth.Type, Secret: secret}, nil
}

func (e *endpoint) header(name, value string) http.Header {
	return http.Header{
		"X-Thinkyeval-Tool":    {e.Name},
		"X-Thinkyeval-Version": {strconv.Itoa(e.Number)},
		"X-Thinkyeval-" + name: {value},
	}
}

func (g *Gateway) call(ctx context.Context, e *endpoint, r outbound.Request) (outbound.Reply, error) {
	if e.breaker.open() {
		refusal := registry.Unavailable.Errorf("%s is unhealthy, so calls fail until its health checks pass%s", e.Name, e.breaker.why())
		refusal.RetryAfter = g.HealthEvery
		return outbound.Reply{}, refusal
	}
	if e.RateLimit != nil {
		if wait := e.window.admit(time.Now, e.RateLimit.RequestsPerMinute); wait > 0 {
			refusal := registry.RateLimited.At("rate_limit", "%s takes %d calls a minute", e.Name, e.RateLimit.RequestsPerMinute)
			refusal.RetryAfter = wait
			return outbound.Reply{}, refusal
		}
	}
	ctx, cancel := context.WithTimeout(ctx, g.CallTimeout)
	defer cancel()
	done := e.breaker.begin()
	reply, err := g.Client.Do(ctx, r)
	done(failure(reply, err, reply.Status >= http.StatusInternalServerError))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return reply, registry.EndpointTimeout.Errorf("%s did not answer within %s", e.Name, g.CallTimeout)
	case err != nil:
		return reply, registry.EndpointFailed.Errorf("the call to %s failed: %v", e.Name, err)
	}
	return reply, nil
}

func (e *endpoint) answer(reply outbound.Reply) (Answer, error) {
	if !reply.OK() {
		return Answer{}, registry.EndpointFailed.Errorf("%s answered %d: %.300q", e.Name, reply.Status, reply.Body)
	}
	result := jsontext.Value(reply.Body)
	if len(result) == 0 {
		result = jsontext.Value("null")
	}
	// This also refuses a repeated key, whose first value the schema would never see.
	if err := result.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); err != nil {
		return Answer{}, registry.EndpointFailed.At("result", "%s did not answer in valid JSON: %.200v", e.Name, err)
	}
	if err := e.returns.Check(result); err != nil {
		return Answer{}, registry.EndpointFailed.At("result", "what %s answered does not fit its return_schema: %.500v", e.Name, err)
	}
	return Answer{e.ToolID, e.Number, workspace.JSON(result)}, nil
}
