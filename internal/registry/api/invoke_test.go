package api

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
)

func TestEachWayToAuthenticate(t *testing.T) {
	const secret = "the-secret"
	for way, proven := range map[string]func(registrytest.Received) bool{
		"bearer": func(r registrytest.Received) bool { return r.Header.Get("Authorization") == "Bearer "+secret },
		"api_key": func(r registrytest.Received) bool {
			return r.Header.Get("X-API-Key") == secret && r.Header.Get("Authorization") == ""
		},
		"hmac": func(r registrytest.Received) bool {
			return testkit.Value(standardwebhooks.NewWebhookRaw([]byte(secret))).Verify(r.Body, r.Header) == nil && !strings.Contains(fmt.Sprint(r.Header), secret)
		},
	} {
		t.Run(way, func(t *testing.T) {
			f, endpoint := start(t), registrytest.Start(t, registrytest.Says(`{"name":"I was sent `+secret+`"}`))
			f.ready(endpoint.URL, fmt.Sprintf(`"auth_config":{"type":%q,"secret_name":"PATH"}`, way))
			f.want("admin", "POST /v1/secrets", `{"name":"PATH","host":"crm.invalid","value":"for-another-host"}`, 201)
			f.call(503, field("auth_config.secret_name"))
			f.want("admin", "POST /v1/secrets", `{"name":"PATH","host":"127.0.0.1","value":"an-old-one"}`, 201)
			f.want("admin", "POST /v1/secrets", `{"name":"PATH","host":"127.0.0.1","value":"`+secret+`"}`, 201)
			f.call(200, "I was sent [redacted]")
			if got := endpoint.Received("POST"); len(got) != 1 || !proven(got[0]) || got[0].Header.Get("X-Thinkyeval-Version") != "1" {
				t.Errorf("the endpoint was sent %v", got)
			}
		})
	}
}

func TestRateLimit(t *testing.T) {
	f, endpoint := start(t), registrytest.Start(t, registrytest.Says(`{"name":"Ada"}`))
	f.ready(endpoint.URL, `"rate_limit":{"requests_per_minute":2}`)
	f.want("default", "POST "+tool+"/invoke", `{"agent_id":"support","arguments":{"customerId":7}}`, 400, "customerId")
	f.call(200)
	f.call(200)
	f.call(429, field("rate_limit"))
	if wait, _ := strconv.Atoi(f.header.Get("Retry-After")); wait < 1 || wait > 60 || len(endpoint.Received("POST")) != 2 {
		t.Errorf("Retry-After is %d, after %d calls", wait, len(endpoint.Received("POST")))
	}
}

func TestBadRepliesFailTheCallAndNotTheTool(t *testing.T) {
	for says, answer := range map[string]http.HandlerFunc{
		"return_schema": registrytest.Says(`{"name":7}`),
		"valid JSON":    registrytest.Says(`<html>`),
		"duplicate":     registrytest.Says(`{"name":7,"name":"Ada"}`),
		"null":          registrytest.Says(""),
		"1 MiB":         registrytest.Says(strings.Repeat(" ", outbound.MaxReply+1)),
		"answered 404":  http.NotFound,
	} {
		t.Run(says, func(t *testing.T) {
			f := start(t)
			f.ready(registrytest.Start(t, answer).URL, "")
			for range 4 {
				f.call(502, says)
			}
		})
	}
}

func TestFailingCallsOpenTheBreaker(t *testing.T) {
	f := start(t, func(c *Config) { c.CallTimeout = 20 * time.Millisecond })
	f.ready(registrytest.Start(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).URL, "")
	for range 3 {
		f.call(504, "within 20ms")
	}
	if f.call(503, "did not answer in time"); f.header.Get("Retry-After") != "3600" {
		t.Errorf("Retry-After is %q", f.header.Get("Retry-After"))
	}
	f.want("crm", "GET "+tool, "", 200, `"status":"active"`, `"health":"unhealthy"`)
}

func TestAHealthURLMustAnswerWithASuccess(t *testing.T) {
	f := start(t, func(c *Config) { c.HealthEvery = 10 * time.Millisecond })
	endpoint := registrytest.Start(t, registrytest.Says("{}")) // it refuses a GET
	f.ready(endpoint.URL, `"health_url":"`+endpoint.URL+`/up"`)
	registrytest.Await(t, "the outage", func() bool { return strings.Contains(f.want("crm", "GET "+tool, "", 200), `"unhealthy"`) })
	f.call(503, "it answered 405")
}

func TestNothingReachesLoopbackByDefault(t *testing.T) {
	f := start(t, func(c *Config) { c.Network = outbound.System(false) })
	own := registrytest.Start(t, registrytest.Says(`{"name":"Ada"}`))
	f.ready(own.URL, "")
	hook := idOf(f.want("crm", "POST /v1/webhooks", `{"url":"`+own.URL+`","secret":"hush"}`, 201))
	for range 3 {
		f.call(502, "--allow-private")
	}
	registrytest.Await(t, "the webhook's attempt", func() bool {
		return strings.Contains(f.want("crm", "GET /v1/webhooks/"+hook+"/deliveries", "", 200), `"last_error":"127.0.0.1 is a private`)
	})
	if got := own.Received("POST"); len(got) > 0 {
		t.Errorf("the server was sent %v", got)
	}
}
