package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const tool = "/v1/tools/crm.get_customer"

// A fixture is a running server. It checks every exchange against the server's own OpenAPI document.
type fixture struct {
	*testing.T
	url     string
	verdict atomic.Value // what the evaluator says
	header  http.Header  // of the last answer

	openAPI struct {
		Paths      map[string]map[string]documented
		Components struct{ Schemas map[string]json.RawMessage }
	}
	succeeded map[string]bool // the documented patterns that have
}

type documented struct {
	Description string
	RequestBody content
	Responses   map[string]content
}

type content struct {
	Content map[string]struct{ Schema map[string]string }
}

func (c content) schema() string {
	return strings.TrimPrefix(c.Content["application/json"].Schema["$ref"], "#/components/schemas/")
}

// start serves with the tokens admin, crm, erp and default, each of which is its own name.
func start(t *testing.T, changes ...func(*Config)) *fixture {
	t.Parallel()
	listener := testkit.Value(net.Listen("tcp", "127.0.0.1:0"))
	f := &fixture{T: t, url: "http://" + listener.Addr().String(), succeeded: map[string]bool{}}
	f.verdict.Store(scoring.Pass)
	c := Config{
		Store: testkit.Value(registry.Open(filepath.Join(t.TempDir(), "registry.db"), "key")),
		Tokens: testkit.Value(tokens.FromEnv([]string{
			"THINKYEVAL_ADMIN_TOKEN=admin", "THINKYEVAL_TOKEN=default", "THINKYEVAL_TOKEN_CRM=crm", "THINKYEVAL_TOKEN_ERP=erp",
		})),
		Network: outbound.Network{AllowPrivate: true, Dial: dialLoopback}, Log: slog.New(slog.DiscardHandler), CallTimeout: time.Minute, HealthEvery: time.Hour,
		Load: func(context.Context) (*workspace.Workspace, error) { return &workspace.Workspace{}, nil },
		Evaluate: func(_ context.Context, _ *workspace.Workspace, kind string) (*result.Result, error) {
			return &result.Result{Kinds: []result.Kind{{Kind: kind, Verdict: f.verdict.Load().(scoring.Verdict)}}}, nil
		},
	}
	for _, change := range changes {
		change(&c)
	}
	stopped := make(chan error)
	go func() { stopped <- Serve(t.Context(), listener, c) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil || c.Store.Close() != nil {
			t.Errorf("stopping: %v", err)
		}
	})
	if _, text := f.send("crm", "GET /openapi.json", ""); json.Unmarshal([]byte(text), &f.openAPI) != nil {
		t.Fatalf("the OpenAPI document is %s", text)
	}
	return f
}

// dialLoopback keeps made-up hosts from being looked up.
func dialLoopback(_ context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, fmt.Errorf("%s is not one of the test's servers", address)
	}
	return net.Dial(network, address)
}

func (f *fixture) send(token, line, body string) (int, string) {
	method, path, _ := strings.Cut(line, " ")
	req := testkit.Value(http.NewRequest(method, f.url+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+token)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.Fatal(err)
	}
	defer resp.Body.Close()
	f.header = resp.Header
	return resp.StatusCode, string(testkit.Value(io.ReadAll(resp.Body)))
}

// want makes a request, and checks its status and that its answer holds each of says.
func (f *fixture) want(token, line, body string, status int, says ...string) string {
	f.Helper()
	got, answer := f.send(token, line, body)
	if got != status {
		f.Fatalf("%s as %s with %.200s: %d, want %d: %s", line, token, body, got, status, answer)
	}
	for _, text := range says {
		if !strings.Contains(answer, text) {
			f.Errorf("%s with %.200s: the answer lacks %s: %s", line, body, text, answer)
		}
	}
	pattern, op := f.find(line)
	response, isDocumented := op.Responses[strconv.Itoa(status)]
	switch {
	case status >= 400:
		f.fits("Failure", answer)
	case !isDocumented:
		f.Errorf("%s answers %d, which is not documented", line, status)
	default:
		f.succeeded[pattern] = true
		f.fits(op.RequestBody.schema(), body)
		f.fits(response.schema(), answer)
	}
	return answer
}

// find returns the documented operation that a request line is one of.
func (f *fixture) find(line string) (string, documented) {
	mux, ops := http.NewServeMux(), f.operations()
	for pattern := range ops {
		mux.Handle(pattern, http.NotFoundHandler())
	}
	method, path, _ := strings.Cut(line, " ")
	_, pattern := mux.Handler(testkit.Value(http.NewRequest(method, path, nil)))
	return pattern, ops[pattern]
}

func (f *fixture) operations() map[string]documented {
	ops := map[string]documented{}
	for path, methods := range f.openAPI.Paths {
		for method, op := range methods {
			ops[strings.ToUpper(method)+" "+path] = op
		}
	}
	return ops
}

func (f *fixture) fits(name, body string) {
	f.Helper()
	if body == "" {
		return
	}
	s := schema.New(f.openAPI.Components.Schemas[name])
	if fault, misfit := s.Err(), s.Check([]byte(body)); fault != nil || misfit != nil {
		f.Errorf("%.300s is not a %q: %v, %v", body, name, fault, misfit)
	}
}

// registration returns crm.get_customer's body, with some fields replaced, or removed by null.
func registration(endpoint, changes string) string {
	var fields Changes
	for _, text := range [][]byte{testkit.Value(json.Marshal(registrytest.Customer("crm.get_customer", endpoint))), []byte("{" + changes + "}")} {
		if err := json.Unmarshal(text, &fields); err != nil {
			panic(err)
		}
	}
	for name, value := range fields {
		if string(value) == "null" {
			delete(fields, name)
		}
	}
	return string(testkit.Value(json.Marshal(fields)))
}

// ready registers and approves crm.get_customer, and assigns it to the agent support.
func (f *fixture) ready(endpoint, changes string) {
	f.Helper()
	f.want("crm", "POST /v1/tools", registration(endpoint, changes), 201)
	f.want("admin", "POST "+tool+"/approve", `{"version":1,"reason":"a fixture"}`, 200, `"status":"active"`, `"effect":"propose"`)
	f.want("admin", "POST /v1/agents", `{"name":"support","trust_level":"standard"}`, 201)
	f.want("admin", "POST /v1/agents/support/assignments", `{"tool_id":"crm.get_customer"}`, 201)
}

func (f *fixture) call(status int, says ...string) {
	f.Helper()
	f.want("default", "POST "+tool+"/invoke", `{"agent_id":"support","arguments":{"customerId":"c"}}`, status, says...)
}

func (f *fixture) evaluate(token string, verdict scoring.Verdict) {
	f.Helper()
	f.verdict.Store(verdict)
	f.want(token, "POST "+tool+"/evaluate", "", 202, `"status":"running"`)
	registrytest.Await(f, "the verdict", func() bool {
		return strings.Contains(f.want(token, "GET "+tool+"/evaluation", "", 200), fmt.Sprintf(`"status":"done","verdict":%q`, verdict))
	})
}

func field(name string) string { return fmt.Sprintf(`"field":%q`, name) }

func idOf(answer string) string {
	var made struct{ ID string }
	_ = json.Unmarshal([]byte(answer), &made) // without an id, the next request fails
	return made.ID
}
