package workspace

import (
	"strings"
	"testing"
)

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got:\n%s\nwant it to hold:\n%s", got, want)
	}
}

func TestFaultsThatStopTheWorkspace(t *testing.T) {
	const (
		platform, release, nightly = "thinkyeval.yaml", "suites/release.yaml", "suites/nightly.yaml"
		head                       = "kinds: warmquery\ntools: [{name: Get, counts_as: warmquery_read_query}]\n"
		sets                       = "sets: {s: [{ask: Hi, no_tools: true}]}\n"
	)
	for _, c := range []struct{ file, content, want string }{
		{platform, "assistant:\n  mobel: builtin", `:2: unknown key "mobel"; closest is "model"`},
		{platform, "# nothing", ": the file is empty"},
		{platform, "assistant: {model: biultin}", `:1: unknown model "biultin"; closest is "builtin"`},
		{platform, "assistant: {now: Monday}", ":1: now: expected a date and time"},
		{platform, "assistant: {posture_file: ../posture.md}", ":1: posture_file: ../posture.md: leads outside the workspace"},
		{platform, "assistant: {posture_file: absent.md}", ":1: posture_file: absent.md: cannot be read"},
		{platform, "assistant: {posture: Hi, posture_file: posture.md}", ":1: give posture or posture_file, not both"},
		{platform, "assistant: {core_tools: [{name: a}, {name: a}]}", `:1: duplicate core tool "a"`},
		{platform, "assistant: {core_tools: [{name: search_tools}]}", ":1: search_tools is always added"},
		{platform, "models: {m: {model: m, api: completions}}", ":1: api: expected chat, responses or messages"},
		{platform, "models: {m: {model: m, price: {input: 1}}}", ":1: a price needs both input and output"},
		{platform, "models: {m: {model: m, price: {input: 1, output: -1}}}", ":1: output: expected a number that is not negative"},
		{platform, "models: {m: {model: m, price: {input: $1, output: 1}}}", `:1: input: expected a number, found "$1"`},
		{platform, "models: {m: {model: m, base_url: example.com}}", ":1: base_url: expected an address"},
		{platform, "models: {m: {base_url: 'http://example.com'}}", `:1: m needs "model"`},
		{platform, "models: {builtin: {model: m}}", ":1: the name builtin is taken"},
		{platform, "review_list: {a_b_c: write}", ":1: a_b_c: expected read or propose"},
		{platform, "kinds: {../up: {hook: x}}", `:1: "../up" cannot be a kind's name`},
		{platform, "kinds: {alarm: {}}", ":1: alarm needs a hook"},
		{platform, "server: {}", ":1: a server needs a url or a command"},
		{release, "min_samples: 0", ":1: min_samples: expected a number above 0"},
		{release, "max_samples: 1.5", ":1: max_samples: expected a whole number"},
		{release, "{min_samples: 5, max_samples: 4}", ":1: min_samples (5) is above max_samples (4)"},
		{release, "max_cost: 0", ":1: max_cost: expected a number above 0"},
		{release, "max_cost: .nan", ":1: max_cost: expected a number"},
		{release, "margins: {choice: 5}", ":1: choice: expected a share below 1"},
		{release, "margins: {cost: -0.1}", ":1: cost: expected a number that is not negative"},
		{release, "require_baseline: warmqeury", `:1: unknown kind "warmqeury"; closest is "warmquery"`},
		{release, "waive: [{ask: warmquery/explain, taken_by: x}]", ":1: a waiver needs"},
		{nightly, "scenes: [crowded]", ":1: expected one of rival-focused"},
		{baselinePath, head, ":1: a baseline needs sets"},
		{baselinePath, head + "sets: {s: []}", ":3: there are no asks here"},
		{baselinePath, head + "sets:\n  s:", ":4: there are no asks here"},
		{baselinePath, head + "sets: {s: [{ask: Hi, must_pick: warmquery_draft_query}]}", `:3: none of the baseline's tools counts as "warmquery_draft_query"`},
		{baselinePath, head + "sets: {s: [{ask: Hi, must_pick: read_workspace}]}", `:3: none of the baseline's tools counts as "read_workspace"`},
		{baselinePath, head + sets + "model: mian", `:4: unknown model "mian"; closest is "main"`},
		{baselinePath, head + sets + "results: {Get: 1}", `:4: unknown tool "Get"`},
		{baselinePath, sets + "kinds: alarm", `:2: unknown kind "alarm"`},
		{baselinePath, sets, ":1: a baseline needs kinds"},
		{baselinePath, sets + "kinds: warmquery\ntools: [{name: A, counts_as: nothing}]", `:3: unknown tool "nothing"`},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := Load(t.Context(), plant(t, changes{c.file: c.content}))
			if err == nil {
				t.Fatal("loaded")
			}
			contains(t, err.Error(), c.file+c.want)
		})
	}
}

func TestEveryFaultIsListedAndNoKeyIsRepeated(t *testing.T) {
	_, err := Load(t.Context(), plant(t, changes{
		"thinkyeval.yaml":     "models: {m: {model: m, api_key_env: sk-123456}}\nassistant: {now: soon}",
		"suites/release.yaml": "max_sample: 3",
	}))
	equal(t, strings.Split(err.Error(), "\n"), []string{
		"thinkyeval.yaml:1: api_key_env: expected the name of an environment variable, such as OPENAI_API_KEY, with no $ and not its value",
		`thinkyeval.yaml:2: now: expected a date and time with its zone, such as 2027-01-04T09:00:00Z, found "soon"`,
		`suites/release.yaml:1: unknown key "max_sample"; closest is "max_samples"`,
	})
}

func TestFaultsInAsksRefuseTheirKindAlone(t *testing.T) {
	const ask, read = "- ask: Hi\n  ", "must_pick: warmquery_read_query\n  "
	for content, want := range map[string]string{
		"":                                  ": the file is empty",
		"[]":                                ":1: there are no asks here",
		"results: {}":                       ":1: there are no asks here",
		"- Hi":                              ":1: expected keys such as id, ask",
		"- no_tools: true":                  ":1: this ask has no text",
		ask + "must_pick:":                  ":1: this ask expects nothing",
		ask + "must_pick: []":               ":1: this ask expects nothing",
		ask + "must_pik: x":                 `:2: unknown key "must_pik"; closest is "must_pick"`,
		ask + read + "MustPick: x":          `:3: duplicate key "MustPick"`,
		ask + "must_pick: {any: []}":        ":2: any lists no tool",
		ask + "must_pick: [[a, b]]":         ":2: expected a tool's name, {any: [names]} or {tool: name",
		ask + "must_not_pick: *":            `write "*" in quotes`,
		ask + "says: ['']":                  ":2: a phrase is empty",
		ask + "intent: chat":                `:2: unknown intent "chat"`,
		ask + read + "no_tools: true":       ":3: no_tools forbids every call",
		ask + read + "critical: maybe":      ":3: critical: expected true or false",
		ask + read + "args: {a: {$min: x}}": ":3: args: ",
		ask + read + "args: [1]":            ":3: args: expected argument names",
		ask + "says: a\n  args: {}":         ":3: args needs a must_pick",

		ask + "says: a\n  never_says: A":                          `:3: "a" is in both says and never_says`,
		ask + "must_not_pick:\n  - '*'\n  - warmquery_raed_query": `:4: unknown tool "warmquery_raed_query"; closest is "warmquery_read_query"`,
		ask + read + "must_not_pick: warmquery_read_query":        `:3: "warmquery_read_query" is in both`,
		ask + read + "panels: [{kind: a, status: down}]":          ":3: status: expected one of ready",
		ask + read + "history: [{assistant: Hello}]":              ":3: an exchange in history needs",
		ask + read + "results: {nothing: 1}":                      `:3: unknown tool "nothing"`,
		ask + read + "results: {warmquery_read_query: {q: 1}}":    ":3: this result does not fit the output_schema",
		ask + read + "results: {read_workspace: {$error: }}":      ":3: $error or $cases has no value",

		ask + read + "panels: [{kind: a, focus: true, behind_tab: true}]":       ":3: a panel behind a tab cannot have the focus",
		ask + read + "panels: [{kind: a, focus: true}, {kind: b, focus: true}]": ":3: only one panel can have the focus",
		"- {id: a, ask: Hi, no_tools: true}\n- {id: a, ask: Yo, says: yo}":      `:2: duplicate id "a"; line 1 has it too`,
		"- {ask: Hi, no_tools: true}\n- {ask: Hi, says: hi}":                    ":2: duplicate ask: line 1",
	} {
		t.Run(want, func(t *testing.T) {
			w := load(t, plant(t, changes{asksPath: content}))
			k := w.Kind("warmquery")
			contains(t, lines(k.Unreadable), want)
			equal(t, k.Unreadable[0].File, asksPath)
			equal(t, len(k.Version), 16)
			equal(t, len(k.Asks), 0)
			equal(t, w.Kind("database").Broken(), false)
		})
	}
}

func TestABrokenContributionDoesNotSpread(t *testing.T) {
	for want, over := range map[string]changes{
		"evals/warmquery: has no contribution.yaml":                     {contributionPath: gone},
		"contribution.yaml: the file is empty":                          {contributionPath: "\n"},
		"contribution.yaml:1: load: expected one of open-panel":         {contributionPath: "tools: [{name: a, load: always}]"},
		"contribution.yaml:1: input_schema: expected a JSON Schema":     {contributionPath: "tools: [{name: a, input_schema: object}]"},
		`contribution.yaml:1: unknown key "hook"`:                       {contributionPath: "hook: [ls]"},
		"evals/warmquery/contribution.yaml is another spelling of this": {"evals/warmquery/contribution.json": "{}"},
	} {
		t.Run(want, func(t *testing.T) {
			over["evals/database/asks.yml"] = "- {ask: Hi, must_not_pick: warmquery_read_query}"
			w := load(t, plant(t, over))
			equal(t, len(w.Kind("warmquery").Unreadable), 1)
			contains(t, lines(w.Kind("warmquery").Unreadable), want)
			equal(t, w.Kind("warmquery").Version, "")
			equal(t, len(w.Kind("database").Asks), 1)
			equal(t, lines(w.Warnings), "")
		})
	}
}

func TestWarnings(t *testing.T) {
	w := load(t, plant(t, changes{
		"evals/database/contribution.json": gone,
		"thinkyeval.yaml":                  "review_list: {alarm_read_alarms: read}\nassistant: {core_tools: [{name: read_workspace}]}",
		"suites/release.yaml":              "waive: [{ask: warmquery/gone, reason: Fine.}]",
	}))
	equal(t, strings.Split(lines(w.Warnings), "\n"), []string{
		asksPath + `:18: allow names "database_read_containers", which no kind here contributes`,
		asksPath + `:24: selected names the kind "database", which is not in this workspace`,
		`thinkyeval.yaml:1: review_list names "alarm_read_alarms", which no kind here contributes`,
		`suites/release.yaml:1: waive names the ask "warmquery/gone", which is not in this workspace`,
	})
}

func TestADroppedToolRefusesItsKindAlone(t *testing.T) {
	w := load(t, plant(t, changes{
		"thinkyeval.yaml": "review_list: {warmquery_read_old: read}\nassistant: {core_tools: [{name: read_workspace}]}",
		baselinePath:      "kinds: warmquery\ntools: [{name: Get, counts_as: warmquery_read_old}]\nsets: {s: [{ask: Hi, must_pick: warmquery_read_old}]}",
	}))
	equal(t, lines(w.Kind("warmquery").Unreadable), baselinePath+`:2: this baseline needs "warmquery_read_old", which warmquery does not contribute`)
	equal(t, w.Kind("database").Broken(), false)
}

func TestResultsForAnAbsentKindAreAWarning(t *testing.T) {
	w := load(t, plant(t, changes{asksPath: "- {ask: Hi, no_tools: true, results: {alarm_read_state: 1}}"}))
	equal(t, w.Kind("warmquery").Broken(), false)
	contains(t, lines(w.Warnings), `results names "alarm_read_state"`)
}

func TestAnIntentMayBeAText(t *testing.T) {
	for _, intents := range []string{"Plan a shift", "[Plan a shift]", "[{name: Plan a shift, description: Plan a shift}]"} {
		w := load(t, plant(t, changes{"evals/rota/contribution.yaml": "intents: " + intents}))
		at := Position{File: "evals/rota/contribution.yaml", Line: 1}
		equal(t, w.Kind("rota").Contribution.Intents, []Intent{{At: at, Name: "Plan a shift", Description: "Plan a shift"}})
	}
}
