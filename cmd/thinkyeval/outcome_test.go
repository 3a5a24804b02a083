package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/thinkyeval/thinkyeval/internal/testkit"
)

// An outcome is all that one command printed and sent.
type outcome struct {
	document
	t              *testing.T
	stdout, stderr string
	requests       []*request
}

// A document is --json as a user's script reads it, apart from the types that write it.
type document struct {
	Verdict string
	Run     string
	Calls   int
	CostUSD *float64 `json:"cost_usd"`
	Kinds   []kindResult
	Asks    []askResult

	Comparisons []struct {
		Baseline, Metric, Verdict, Unit string
		Set                             *string
		Samples                         int
		Lost                            []string
	}
	Confusions []struct {
		Kind, ID, Waived, Reproduce string
		TakenBy                     string `json:"taken_by"`
	}
	Coverage struct{ Owed, Tested int }
	Totals   struct {
		Unscored int
		WaitedMs float64 `json:"waited_ms"`
	}
}

type kindResult struct {
	Kind, Version, Verdict, Why string
	Reasons                     []string
	Refusals                    []struct{ Rule, Tool, Reason string }
}

type askResult struct {
	Kind, ID, Verdict string
	Samples, Passed   int
	TTFWMs            *float64 `json:"ttfw_ms"`
	CostUSD           *float64 `json:"cost_usd"`
}

// decode fails unless stdout is exactly one JSON document.
func (o *outcome) decode(into any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), into); err != nil {
		o.t.Fatalf("stdout is not one JSON document: %v\n%.2000s", err, o.stdout)
	}
}

func (o *outcome) kind(name string) kindResult {
	o.t.Helper()
	return find(o.t, name, o.Kinds, func(k kindResult) bool { return k.Kind == name })
}

func (o *outcome) ask(name string) askResult {
	o.t.Helper()
	return find(o.t, name, o.Asks, func(a askResult) bool { return a.Kind+"/"+a.ID == name })
}

// sent returns the first request for a step of an ask that holds text.
func (o *outcome) sent(text string, step int) *request {
	o.t.Helper()
	return find(o.t, text, o.requests, func(r *request) bool { return r.Step == step && strings.Contains(r.Ask, text) })
}

// turns counts the turns that began for asks that hold text.
func (o *outcome) turns(text string) (n int) {
	for _, r := range o.requests {
		if r.Step == 0 && strings.Contains(r.Ask, text) {
			n++
		}
	}
	return n
}

// kinds requires every kind's verdict, as in "alarm=pass boiler=skipped".
func (o *outcome) kinds(want string) *outcome {
	o.t.Helper()
	var got []string
	for _, k := range o.Kinds {
		got = append(got, k.Kind+"="+k.Verdict)
	}
	return o.same("kinds", got, want)
}

// comparisons requires every comparison's verdict, by its set or else its metric.
func (o *outcome) comparisons(want string) *outcome {
	o.t.Helper()
	var got []string
	for _, c := range o.Comparisons {
		if c.Set != nil {
			c.Metric = *c.Set
		}
		got = append(got, c.Metric+"="+c.Verdict)
	}
	return o.same("comparisons", got, want)
}

// confusions requires every confusion, as in "alarm/chart=boiler_read_totals".
func (o *outcome) confusions(want string) *outcome {
	o.t.Helper()
	var got []string
	for _, c := range o.Confusions {
		got = append(got, c.Kind+"/"+c.ID+"="+c.TakenBy)
	}
	return o.same("confusions", got, want)
}

func (o *outcome) same(what string, got []string, want string) *outcome {
	o.t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(want))) {
		o.t.Errorf("%s are %v, want [%s]\n%.1500v", what, got, want, o.Kinds)
	}
	return o
}

// verdicts lists all that was decided, to set beside another run's.
func (o *outcome) verdicts() []string {
	all := []string{o.Verdict}
	for _, k := range o.Kinds {
		all = append(all, fmt.Sprint(k.Kind, " ", k.Version, " ", k.Verdict))
	}
	for _, a := range o.Asks {
		all = append(all, fmt.Sprint(a.Kind, "/", a.ID, " ", a.Verdict))
	}
	for _, c := range o.Comparisons {
		all = append(all, fmt.Sprint(c.Baseline, " ", c.Metric, " ", c.Verdict))
	}
	for _, c := range o.Confusions {
		all = append(all, fmt.Sprint(c.Kind, "/", c.ID, " ", c.TakenBy))
	}
	slices.Sort(all)
	return all
}

// says requires each text on stdout or stderr.
func (o *outcome) says(texts ...string) *outcome {
	o.t.Helper()
	holds(o.t, o.stdout+o.stderr, texts...)
	return o
}

// free requires that the model was not called.
func (o *outcome) free() *outcome {
	o.t.Helper()
	if len(o.requests) > 0 {
		o.t.Errorf("%d requests to the model, want none; the first asks %q", len(o.requests), o.requests[0].Ask)
	}
	return o
}

func find[T any](t *testing.T, what string, list []T, match func(T) bool) T {
	t.Helper()
	i := slices.IndexFunc(list, match)
	if i < 0 {
		t.Fatalf("no %q among %d of %T", what, len(list), list)
	}
	return list[i]
}

var must = testkit.Must

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q in:\n%.3000s", part, text)
		}
	}
}
