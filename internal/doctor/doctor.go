// Package doctor tries a model's entry with a few requests, and says what to
// change before a whole run is spent on it.
package doctor

import (
	"context"
	"errors"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/model/provider"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// MaxCalls is the most requests that one examination sends, retries included.
const MaxCalls = 9

// A Status is how a check ended.
type Status string

// The statuses.
const (
	OK        Status = "ok"
	Warning   Status = "warning" // runs will work, but measure less than they could
	Failed    Status = "failed"
	Unchecked Status = "unchecked"
)

// A Check is one thing that a run relies on.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fixes  []Fix  `json:"fixes,omitempty"`
}

// A Report is the outcome of an examination.
type Report struct {
	Model   string          `json:"model"` // the entry's name
	Verdict scoring.Verdict `json:"verdict"`
	Calls   int             `json:"calls"`
	Checks  []Check         `json:"checks"`

	Exchanges []Exchange `json:"-"`
}

// An Exchange is one request that a check made, with its response.
type Exchange struct {
	Check string `json:"check"`
	provider.Record
}

// An exam is an examination under way.
type exam struct {
	ws       *workspace.Workspace
	endpoint *endpoint.Endpoint
	report   Report

	current string         // the name of the check that is running
	stopped bool           // no further request can succeed
	replies []*model.Reply // all so far

	first    *model.Reply
	firstErr error
	call     *model.Message // the reply that called the tool
	accepted *model.Request // the first request with the workspace's tools that was answered
}

// A probe is a check before it has run.
type probe struct {
	name     string
	run      func(*exam, context.Context) Check
	ownTurns bool // it needs thinkyeval to build the turn, which a deployed assistant does itself
	sends    bool
}

var probes = []probe{
	{name: "key", run: (*exam).key},
	{name: "streaming", run: (*exam).streaming},
	{name: "tool call", run: (*exam).toolCall, ownTurns: true, sends: true},
	{name: "second step", run: (*exam).secondStep, ownTurns: true, sends: true},
	{name: "found tool", run: (*exam).foundTool, ownTurns: true, sends: true},
	{name: "past calls", run: (*exam).pastCalls, sends: true},
	{name: "schemas", run: (*exam).schemas, ownTurns: true, sends: true},
	{name: "caching", run: (*exam).caching, ownTurns: true, sends: true},
	{name: "usage", run: (*exam).usage},
	{name: "price", run: (*exam).price},
}

// Examine runs every check on e, which must not be connected yet. The caller closes it.
func Examine(ctx context.Context, ws *workspace.Workspace, e *endpoint.Endpoint) Report {
	// One retry gets past a stray fault. An outage is reported, not waited out.
	e.Config.Limits.Attempts, e.Config.Limits.OutageSeconds = 2, 0
	x := &exam{ws: ws, endpoint: e, report: Report{Model: e.Name}}
	ctx = provider.WithRecorder(ctx, func(r provider.Record) {
		x.report.Exchanges = append(x.report.Exchanges, Exchange{x.current, r})
	})
	for _, p := range probes {
		if p.ownTurns && e.Deployed() {
			continue
		}
		x.current = p.name
		check := Check{Status: Unchecked, Detail: notReached}
		if !p.sends || !x.stopped {
			check = p.run(x, ctx)
		}
		check.Name = p.name
		x.report.Checks = append(x.report.Checks, check)
	}
	x.report.Verdict = verdict(x.report.Checks)
	return x.report
}

const notReached = "it needs an earlier check to pass"

func verdict(checks []Check) scoring.Verdict {
	has := func(s Status) bool { return slices.ContainsFunc(checks, func(c Check) bool { return c.Status == s }) }
	switch {
	case has(Failed):
		return scoring.Fail
	case has(Unchecked):
		return scoring.Undecided
	}
	return scoring.Pass
}

var errNoCallsLeft = errors.New("the calls that doctor allows itself are used up; run it again")

// send sends one request.
func (x *exam) send(ctx context.Context, req *model.Request) (*model.Reply, error) {
	if x.endpoint.Deployed() {
		req.System, req.Shared, req.Tools = emptyScene, 0, nil
	}
	req.Admit = func() error {
		if x.report.Calls == MaxCalls {
			return errNoCallsLeft
		}
		x.report.Calls++
		return nil
	}
	reply, err := x.endpoint.Model.Complete(ctx, req)
	if err == nil {
		x.replies = append(x.replies, reply)
	} else if _, fatal := errors.AsType[*model.Fatal](err); fatal {
		x.stopped = true
	}
	return reply, err
}

// failure returns the check that a request's error amounts to. Overload says nothing about the entry.
func (x *exam) failure(err error) Check {
	fault, _ := errors.AsType[*retry.Fault](err)
	switch {
	case errors.Is(err, errNoCallsLeft):
		return Check{Status: Unchecked, Detail: errNoCallsLeft.Error()}
	case fault != nil && fault.Overloaded:
		return Check{Status: Unchecked, Detail: err.Error() + "; try again later"}
	}
	return Check{Status: Failed, Detail: err.Error(), Fixes: x.fix(settingOf(err))}
}

// settingOf returns the setting that an error blames, as in model.Fatal, or "".
func settingOf(err error) string {
	if fault, ok := errors.AsType[*retry.Fault](err); ok {
		return fault.Setting
	}
	if fatal, ok := errors.AsType[*model.Fatal](err); ok {
		return fatal.Setting
	}
	return ""
}
