package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
)

type examination struct {
	Calls  int
	Checks []struct {
		Name, Status, Detail string
		Fixes                []struct {
			File, Change string
			Line         int
		}
	}
}

// healthy answers as a provider does that calls tools, and caches from the second request with the workspace's tools.
func healthy() answer {
	var cached atomic.Bool
	return func(req *request) reply {
		r := reply{Text: "Very well.", Usage: &mockmodel.Usage{Input: 2000, Output: 5}}
		if strings.Contains(req.Ask, "read_temperature") && req.Step == 0 {
			r.Text, r.Calls = "", call("read_temperature", `{"pump":7}`).Calls
		}
		if slices.Contains(req.Tools, "read_docs") && cached.Swap(true) {
			r.Usage.CachedInput = 1900
		}
		return r
	}
}

// refusing is a healthy provider, but for the requests that hold text.
func refusing(text string, refusal reply) answer {
	rest := healthy()
	return func(req *request) reply {
		if bytes.Contains(req.Body, []byte(text)) {
			return refusal
		}
		return rest(req)
	}
}

func doctorSite(t *testing.T) *site {
	s := newSite(t, 2)
	s.Model["price"] = obj{"input": 1, "cached_input": 0.1, "output": 4}
	s.model(healthy())
	return s
}

// examine runs doctor, and returns each check that is not ok, each followed by its fixes with the key that stands on their line.
func (s *site) examine(exit int) (found []string) {
	r := s.text(exit, "doctor --json")
	var e examination
	r.decode(&e)
	if e.Calls != len(r.requests) || e.Calls > 9 {
		s.t.Errorf("it counted %d calls and made %d", e.Calls, len(r.requests))
	}
	for _, c := range e.Checks {
		if c.Status != "ok" && (c.Status != "unchecked" || exit == 3) {
			found = append(found, c.Name+" "+c.Status)
		}
		for _, fix := range c.Fixes {
			line, _, _ := strings.Cut(strings.Split(s.read(fix.File), "\n")[fix.Line-1], ":")
			found = append(found, fmt.Sprintf("%s at %s: %s", fix.File, strings.Trim(line, ` "`), fix.Change))
		}
	}
	return found
}

func TestDoctorPassesASoundEntry(t *testing.T) {
	t.Parallel()
	for _, api := range []string{"chat", "messages"} {
		t.Run(api, func(t *testing.T) {
			s := doctorSite(t)
			s.Model["api"] = api
			if api == "messages" {
				s.model(claude(refusing("Thank you", reply{Text: "Gladly."})))
			}
			s.text(0, "doctor").says("10 of 10 checks of main are ok, in 7 calls", "13 of the workspace's 13 tools")
		})
	}
}

func TestDoctorNamesTheLineToChange(t *testing.T) {
	t.Parallel()
	const entry = "thinkyeval.json at main: add to main: "
	for name, c := range map[string]struct {
		keys   obj
		answer answer
		exit   int
		want   []string
	}{
		"no key":          {obj{"api_key_env": "UNSET_KEY"}, healthy(), 1, []string{"key failed", "thinkyeval.json at api_key_env: correct api_key_env"}},
		"a key is wanted": {nil, always(reply{Status: http.StatusUnauthorized}), 1, []string{"key failed", "thinkyeval.json at main: add api_key_env to main"}},
		"a wrong address": {nil, always(reply{Status: http.StatusNotFound}), 1, []string{"streaming failed", "thinkyeval.json at base_url: correct base_url"}},
		"stream_options":  {nil, always(badRequest("Unknown field stream_options")), 1, []string{"streaming failed", entry + "no_usage: true"}},
		"no tool parser":  {nil, refusing("read_temperature tool", reply{Text: "It is warm."}), 1, []string{"tool call failed"}},
		"lost arguments":  {nil, refusing("read_temperature tool", call("read_temperature")), 1, []string{"tool call failed"}},
		"no answer":       {nil, refusing("celsius", reply{Text: " "}), 1, []string{"second step failed"}},
		"past calls": {nil, refusing("past00000", badRequest("Missing reasoning_content")), 1,
			[]string{"past calls failed", entry + `past_message_fields: {reasoning_content: ""}`}},
		"deferred tools": {obj{"api": "messages"}, refusing("defer_loading", badRequest("tools.1.defer_loading: Extra inputs are not permitted")), 1,
			[]string{"found tool failed", entry + "found_tools: in_tools"}},
		"a schema": {nil, refusing("boiler_read_notes", badRequest("Invalid schema for function 'boiler_read_notes'")), 1, []string{"schemas failed",
			"evals/boiler/contribution.json at {: correct boiler_read_notes: HTTP 400: Invalid schema for function 'boiler_read_notes'"}},
		"Claude with no mark": {obj{"model": "claude-haiku-4-5"}, refusing("read_docs", reply{Text: "Ready."}), 1,
			[]string{"caching failed", entry + "cache_mark: cache_control"}},
		"no cache": {nil, refusing("read_docs", reply{Text: "Ready."}), 0, []string{"caching warning"}},
		"no rate for the cache": {obj{"price": obj{"input": 1, "output": 4}}, healthy(), 1,
			[]string{"price failed", "thinkyeval.json at price: set price: {input: USD, cached_input: USD, output: USD}"}},
		"no usage": {obj{"no_usage": true}, refusing("twenty", reply{Text: "One.", NoUsage: true}), 0,
			[]string{"usage warning", "thinkyeval.json at no_usage: set no_usage: false"}},
		"no usage at all": {nil, func(req *request) reply { r := healthy()(req); r.NoUsage = true; return r }, 0, []string{"caching warning", "usage warning", "price warning"}},
		"overload":        {nil, refusing("past00000", reply{Status: http.StatusServiceUnavailable}), 3, []string{"past calls unchecked"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := doctorSite(t)
			for key, value := range c.keys {
				s.Model[key] = value
			}
			s.model(c.answer)
			equal(t, "findings", s.examine(c.exit), c.want)
		})
	}
}

func TestDoctorSendsAllThatAPlainTurnHas(t *testing.T) {
	s := doctorSite(t)
	s.moveToPlain()
	rest := healthy()
	s.model(func(req *request) reply {
		if len(req.Tools) > 128 {
			return badRequest("Too many tools")
		}
		return rest(req)
	})
	s.Files["evals/crane/contribution.json"] = "["
	equal(t, "findings", s.examine(3), []string{"schemas unchecked", "caching warning"})
	var tools []obj
	for i := range 130 {
		tools = append(tools, obj{"name": fmt.Sprint("lift_", i), "description": "Lifts."})
	}
	s.Files["evals/crane/contribution.json"] = obj{"kind": "crane", "tools": tools}
	equal(t, "findings", s.examine(1), []string{"schemas failed"})
}

func TestDoctorStaysUnderTenCalls(t *testing.T) {
	s := doctorSite(t)
	s.model(refusing(`"tools"`, reply{Status: http.StatusInternalServerError}))
	s.examine(1)
	rest := healthy()
	s.model(func(req *request) reply {
		if len(req.Tools) > 2 {
			return badRequest("tools.0.input_schema: JSON schema is invalid")
		}
		return rest(req)
	})
	s.examine(1)
}

func TestDoctorSendsADeployedAssistantNoTools(t *testing.T) {
	s := doctorSite(t)
	s.Model["deployed"] = true
	for _, req := range s.text(0, "doctor").says("5 of 5 checks").requests {
		if len(req.Tools) > 0 || !json.Valid([]byte(req.System)) {
			t.Errorf("it was sent %s", req.Body)
		}
	}
}

func TestDoctorRecordsNoKey(t *testing.T) {
	s := doctorSite(t)
	const key, inQuery = "sk-live-Zq81xNw4Tt7Hh2", "Vb73Jd9sQ2mm"
	s.Model["api_key_env"], s.Model["base_url"], s.env = "MODEL_KEY", s.mock.URL+"?key="+inQuery, []string{"MODEL_KEY=" + key}
	refusal := badRequest("You sent " + key + " and " + inQuery)
	refusal.Header = http.Header{"Set-Cookie": {"session=crumb"}}
	s.model(refusing("past00000", refusal))
	r := s.text(1, "doctor main --record exchange.json")
	holds(t, s.read("exchange.json"), `"format": 1`, "You sent [redacted] and [redacted]", "read_temperature", s.mock.URL+"/chat/completions")
	lacks(t, s.read("exchange.json")+r.stdout+r.stderr, key, inQuery, "crumb")

	s.text(2, "doctor --record missing/exchange.json").says("--record")
	s.text(2, "doctor builtin").says("name an entry")
}
