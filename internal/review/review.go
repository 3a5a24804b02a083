// Package review reads every contribution as the platform's registration
// review does. It is offline, and gives the same answer every time.
package review

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Review is the outcome of reviewing one kind.
type Review struct {
	Kind     string    `json:"kind"`
	Version  string    `json:"version"`
	Accepted bool      `json:"accepted"`
	Refusals []Finding `json:"refusals"`
	Warnings []Finding `json:"warnings"`
}

// A Finding is one refusal or warning of the review.
type Finding struct {
	Rule   string `json:"rule"`
	Tool   string `json:"tool"` // empty if it concerns the kind as a whole
	Reason string `json:"reason"`
	Fix    string `json:"fix,omitempty"`
	workspace.Position
}

// The rules by which the review refuses a kind.
const (
	WrongKind       = "wrong-kind"
	BadName         = "bad-name"
	DuplicateName   = "duplicate-name"
	ForeignTool     = "foreign-tool"
	ThinDescription = "thin-description"
	NotReviewed     = "not-reviewed"
	WrongEffect     = "wrong-effect"
	BadGuide        = "bad-guide"
	SecretShared    = "secret-shared"
	HookFailed      = "hook-failed"
	Unreadable      = "unreadable"
	Drift           = "drift"
	DuplicateIntent = "duplicate-intent"
	BadSchema       = "bad-schema"
)

// ProviderSchema is the rule that refuses a kind if its host rejects one of its tools, and warns if only other hosts do.
const ProviderSchema = "provider-schema"

// The rules by which the review only warns.
const (
	VagueProperty  = "vague-property"
	NoMustPick     = "no-must-pick"
	NoMustNotPick  = "no-must-not-pick"
	TooManyTools   = "too-many-tools"
	NoResult       = "no-result"
	DroppedContext = "dropped-context"
)

// All reviews every kind against the assistant's own model, in the order of ws.Kinds.
func All(ws *workspace.Workspace) []Review {
	return Against(ws, ws.Platform.Models[ws.Platform.Assistant.Model])
}

// Against is All for an assistant that runs on the given model.
func Against(ws *workspace.Workspace, model workspace.Model) []Review {
	shared := newIndex(ws, hostOf(model))
	reviews := make([]Review, len(ws.Kinds))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, kind := range ws.Kinds {
		group.Go(func() error {
			reviews[i] = shared.review(kind)
			return nil
		})
	}
	_ = group.Wait() // nothing above fails
	return reviews
}

// A reviewer gathers the findings on one kind.
type reviewer struct {
	*index
	kind               *workspace.Kind
	seen               map[string]bool // the names of the tools checked so far
	own                map[string]bool // the names of all its tools, in lower case
	names              []string        // the same, as they are declared
	refusals, warnings []Finding
}

func (x *index) review(kind *workspace.Kind) Review {
	r := &reviewer{index: x, kind: kind, seen: map[string]bool{}, own: map[string]bool{}, refusals: []Finding{}, warnings: []Finding{}}
	for _, tool := range kind.Contribution.Tools {
		r.own[strings.ToLower(tool.Name)], r.names = true, append(r.names, tool.Name)
	}
	r.checkReadable()
	if !kind.Broken() || kind.Version != "" {
		r.checkContribution()
	}
	r.checkDrift()
	return Review{Kind: kind.Name, Version: kind.Version, Accepted: len(r.refusals) == 0, Refusals: r.refusals, Warnings: r.warnings}
}

func (r *reviewer) checkContribution() {
	if !r.platform.Rules().RegistrationReview {
		r.checkRunnable()
		return
	}
	r.checkKind()
	r.checkGuide()
	r.checkShares()
	r.checkIntents()
	for i := range r.kind.Contribution.Tools {
		tool := &r.kind.Contribution.Tools[i]
		r.checkName(tool)
		r.checkUnique(tool)
		r.checkDescription(tool)
		r.checkEffect(tool)
		r.checkSchemas(tool)
	}
	r.checkRequestSize()
	r.checkToolsAtOnce()
	r.checkContext()
	if !r.kind.Broken() {
		r.checkAsks()
	}
}

// A subject is what a Finding is about: a place, and the tool that is declared there, if any.
type subject struct {
	tool string
	at   workspace.Position
}

func about(tool *workspace.Tool) subject { return subject{tool.Name, tool.At} }

// kindAt returns the kind as a subject, at the given position or else at its contribution's.
func (r *reviewer) kindAt(at workspace.Position) subject {
	return subject{at: cmp.Or(at, r.kind.Contribution.At)}
}

func (r *reviewer) refuse(rule string, s subject, reason, fix string) {
	r.refusals = append(r.refusals, Finding{rule, s.tool, reason, fix, s.at})
}

func (r *reviewer) warn(rule string, s subject, reason, fix string) {
	r.warnings = append(r.warnings, Finding{rule, s.tool, reason, fix, s.at})
}

// list joins items with commas and a conjunction. Past five, it counts the rest.
func list(items []string, conjunction string) string {
	const most = 5
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}
