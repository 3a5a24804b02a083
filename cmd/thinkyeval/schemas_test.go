package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
)

// withProperty is an input schema whose one property, x, has the given schema.
func withProperty(schema string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{"x":` + schema + `}}`)
}

// findings runs the review, and spells what it finds as "KIND refused RULE" or "KIND warned RULE".
func (s *site) findings(exit int) string {
	s.t.Helper()
	var got struct {
		Kinds []struct {
			Kind               string
			Refusals, Warnings []struct{ Rule string }
		}
	}
	s.run(exit, "review").decode(&got)
	var all []string
	for _, k := range got.Kinds {
		for _, f := range k.Refusals {
			all = append(all, k.Kind+" refused "+f.Rule)
		}
		for _, f := range k.Warnings {
			all = append(all, k.Kind+" warned "+f.Rule)
		}
	}
	return strings.Join(slices.Compact(all), ", ")
}

func TestArgumentsAreCheckedInEveryDraft(t *testing.T) {
	cases := []struct{ schema, fits, not string }{
		{`{"type":"number","minimum":0,"exclusiveMinimum":true}`, `1`, `0`},
		{`{"type":"array","items":[{"type":"string"},{"type":"integer"}]}`, `["a",1]`, `[1,"a"]`},
		{`{"items":[{"maximum":9,"exclusiveMaximum":true},{"const":"m"}]}`, `[8,"m"]`, `[8,"ft"]`},
		{`{"type":"string","pattern":"^(?!.*\\.\\.)[a-z/]+$"}`, `"a/b"`, `"../../X"`},
		{`{"type":"string","pattern":"^(\\w)\\-\\1(?<!x)$"}`, `"a-a"`, `"x-x"`},
		{`{"type":"string","format":"date"}`, `"2027-01-04"`, `"tomorrow"`},
		{`{"items":{"type":"string","format":"email"}}`, `["sam@example.com"]`, `["Sam"]`},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"allOf":[{"enum":["open"]}],"nullable":true}`, `null`, `"shut"`},
	}
	s := newSite(t, len(cases))
	for i, c := range cases {
		k := s.Kinds[i]
		k.Tools[0].Schema, k.Asks = withProperty(c.schema), nil
		for id, value := range map[string]string{"fits": c.fits, "not": c.not} {
			k.Asks = append(k.Asks, obj{"id": id, "ask": k.Name + " " + id, "must_pick": k.Tools[0].Name})
			s.on(k.Name+" "+id, steps(call(k.Tools[0].Name, `{"x":`+value+`}`)))
		}
	}
	o := s.run(1, "run --samples 1")
	for i, c := range cases {
		if fits, not := o.ask(s.Kinds[i].Name+"/fits"), o.ask(s.Kinds[i].Name+"/not"); fits.Passed != 1 || not.Passed != 0 || not.Samples != 1 {
			t.Errorf("%s: got %+v and %+v", c.schema, fits, not)
		}
	}
}

func TestASchemaThatDoesNotCompileRefusesItsOwnKind(t *testing.T) {
	s := newSite(t, 2)
	for _, schema := range []string{`{"maximum":"1000"}`, `{"type":"Integer"}`, `{"required":true}`, `{"pattern":"(a"}`, `{"minLength":-1}`} {
		s.Kind("alarm").Tools[1].Schema = withProperty(schema)
		o := s.text(1, "review")
		keyword, _, _ := strings.Cut(schema[1:], ":")
		before, _, _ := strings.Cut(s.read("evals/alarm/contribution.json"), keyword+": "+strings.TrimSuffix(schema[len(keyword)+2:], "}"))
		o.says("alarm refused: bad-schema alarm_read_notes", fmt.Sprintf("contribution.json:%d\n", strings.Count(before, "\n")+1))
	}
	s.run(1, "gate").kinds("alarm=refused boiler=pass")
	if o := s.run(1, "run alarm --samples 1"); o.ask("alarm/notes").Passed != 0 || o.ask("alarm/chart").Passed != 1 {
		t.Errorf("want only the call that can be checked to pass: %+v", o.Asks)
	}
}

func TestASchemaOfThePlatformMustCompile(t *testing.T) {
	s := newSite(t, 1)
	old := s.Kinds[0].Baseline(obj{"all": s.Kinds[0].MoreAsks(2)})
	old["tools"].([]obj)[0]["input_schema"] = withProperty(`{"type":"float"}`)
	s.Files["suites/baselines/old.json"] = old
	s.Assistant["core_tools"] = []obj{{"name": "read_docs", "description": "Docs.", "input_schema": withProperty(`{"enum":"a"}`)}}
	s.text(2, "gate").says("old.json:", "thinkyeval.json:", "input_schema does not compile")
}

func TestAToolWithoutResultsAnswersToItsOutputSchema(t *testing.T) {
	s := newSite(t, 1)
	k := s.Kinds[0]
	tools := make([]obj, len(k.Tools))
	for i, output := range []string{
		`{"type":"object","required":["rows"],"properties":{"rows":{"type":"array","items":{"enum":[7]}}},"additionalProperties":false}`,
		`{"type":"string","pattern":"^(?=.*Z).{9}$"}`,
	} {
		tools[i] = obj{"name": k.Tools[i].Name, "description": k.Tools[i].Description, "effect": "read", "output_schema": json.RawMessage(output)}
	}
	k.Fields["tools"] = tools
	if got := s.run(0, "run alarm/chart --samples 1").sent("alarm chart", 1).Results; !slices.Equal(got, []string{`{"rows":[7]}`}) {
		t.Errorf("the model was told %q", got)
	}
	if got := s.findings(0); got != "alarm warned no-result" {
		t.Errorf("got %s", got)
	}
}

// The review calls no model, so these hosts are only named.
func TestWhatAHostRejectsRefusesOneKindThere(t *testing.T) {
	const openAI, azure, anthropic, gemini = "https://api.openai.com/v1", "https://plant.openai.azure.com/openai/v1",
		"https://api.anthropic.com/v1", "https://generativelanguage.googleapis.com/v1beta/openai"
	schema := func(source json.RawMessage) func(*site) {
		return func(s *site) { s.Kinds[0].Tools[0].Schema = source }
	}
	for name, c := range map[string]struct {
		change        func(*site)
		kind          string
		refuses, bear string
	}{
		"an array without items": {schema(withProperty(`{"type":"array"}`)), "alarm", openAI, anthropic},
		"one far inside":         {schema(withProperty(`{"anyOf":[{"additionalProperties":{"type":["array","null"]}}]}`)), "alarm", azure, "https://api.openai.com.example/v1"},
		"a name with brackets":   {schema([]byte(`{"type":"object","properties":{"filter[name]":{}}}`)), "alarm", anthropic, openAI},
		"a tuple":                {schema(withProperty(`{"type":"array","items":[{}]}`)), "alarm", anthropic, gemini},
		"a digit first": {func(s *site) {
			k := s.Kinds[0]
			k.Name, k.Tools = "3d", k.Tools[:1]
			k.Tools[0].Name, k.Asks = "3d_read_chart", []obj{{"ask": "Show it.", "must_pick": "3d_read_chart"}, {"ask": "Hi.", "no_tools": true}}
		}, "3d", gemini, openAI},
		"too many intents": {func(s *site) { s.Kinds[0].Fields["intents"] = numbered("intent", 129) }, "alarm", openAI, anthropic},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			c.change(s)
			s.Model["base_url"] = c.refuses
			if got := s.findings(1); got != c.kind+" refused provider-schema" {
				t.Errorf("on %s: %s", c.refuses, got)
			}
			s.Model["base_url"] = c.bear
			if got := s.findings(0); got != c.kind+" warned provider-schema" {
				t.Errorf("on %s: %s", c.bear, got)
			}
		})
	}
}

func numbered(stem string, n int) (all []obj) {
	for i := range n {
		all = append(all, obj{"name": fmt.Sprint(stem, i), "description": "One of many."})
	}
	return all
}

func TestWhatAHostRejectsOfThePlatformIsNamedBeforeAnyCall(t *testing.T) {
	s := newSite(t, 2)
	s.Assistant["core_tools"] = numbered("core", 128)
	s.Kinds[0].Fields["intents"], s.Kinds[1].Fields["intents"] = numbered("a", 70), numbered("b", 70)
	old := s.Kinds[0].Baseline(obj{"all": s.Kinds[0].MoreAsks(2)})
	old["tools"].([]obj)[0]["name"] = "old.chart"
	s.Files["suites/baselines/old.json"] = old
	want := []string{"129 tools", "140 tools", "old.chart: the name is not"}
	s.text(0, "run alarm/thanks --samples 1").says(want...)
	s.Model["base_url"] = "https://api.openai.com/v1"
	s.text(2, "review").says(want...)
}

func TestAnIntentThatStartsWithADigitIsOfferedUnderAValidName(t *testing.T) {
	s := newSite(t, 1)
	s.Kinds[0].Fields["intents"] = []string{"2fa help"}
	o := s.run(0, "run alarm/thanks --samples 1")
	if !slices.ContainsFunc(o.requests, func(r *request) bool { return slices.Equal(r.Tools, []string{"_2fa_help"}) }) {
		t.Errorf("the first request offers %q", o.requests[0].Tools)
	}
}

func TestServeForwardsOnlyWhatItHasChecked(t *testing.T) {
	s := newSite(t, 1)
	endpoint := registrytest.Start(t, registrytest.Says(`{}`))
	s.env = []string{"THINKYEVAL_ADMIN_TOKEN=" + strings.Repeat("a1", 20)}
	server := s.start("serve --addr 127.0.0.1:0 --allow-private")
	t.Cleanup(func() { _ = server.Wait() }) // the test's context ends it
	await(t, "the address", func() bool { return strings.Contains(server.stdout.String(), "\n") })
	_, address, _ := strings.Cut(server.stdout.String(), "http://")
	s.env = append(s.env, "THINKYEVAL_URL=http://"+strings.Fields(address)[0])

	const branch = `{"type":"array","items":{"$ref":"#/properties/tree"}}`
	s.Files["tool.json"] = obj{
		"name": "disk.read_file", "display_name": "Read", "description": s.Kinds[0].Tools[0].Description, "endpoint_url": endpoint.URL,
		"return_schema": obj{"type": "object"}, "parameter_schema": json.RawMessage(`{"type":"object","properties":{
			"path":{"type":"string","pattern":"^(?!.*\\.\\.)[a-z/]+$"},"word":{"pattern":"^(a+)+\\1$"},"tree":{"anyOf":[` + branch + `,` + branch + `]}}}`),
	}
	s.text(0, "tools register tool.json")
	s.text(0, "tools approve disk.read_file --version 1 --reason trusted")
	s.text(0, "tools agents add support --trust standard")
	s.text(0, "tools assign support disk.read_file")
	for args, want := range map[string]string{
		`{"path":"../../X"}`: "does not match pattern",
		`{"tree":` + strings.Repeat("[", 40) + "1" + strings.Repeat("]", 40) + `}`: "100000 steps",
		`{"word":"` + strings.Repeat("a", 60) + `!"}`:                              "takes too long",
	} {
		s.text(2, "tools invoke support disk.read_file", args).says(want)
	}
	s.text(0, "tools invoke support disk.read_file", `{"path":"a/b","tree":[[]]}`)
	if got := endpoint.Received("POST"); len(got) != 1 {
		t.Errorf("the endpoint got %d calls, want the one that fits", len(got))
	}
}
