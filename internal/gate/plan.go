// Package gate is the policy. From a workspace and its history it makes a Plan, whose
// Work the engine in package trial does. Decide then turns the engine's findings into
// verdicts and ledger events. Neither step calls a model, reads a file or writes one.
//
// Each command has a function that makes its Plan. What differs between them is
// data in the Plan, so nothing after that asks which command it was.
package gate

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Input is what every Plan is made from.
type Input struct {
	Workspace *workspace.Workspace
	// Model names the assistant's model, and Find returns the one Endpoint of each name.
	Model string
	Find  func(name string) (*endpoint.Endpoint, error)

	Select []string // KIND or KIND/ASK; empty for every kind
	Tags   []string
	Shard  plan.Shard

	History versions.History
	// Rejected holds, by kind, a tool that the provider has turned out to reject.
	Rejected map[string]review.Finding
}

// A Plan is the Work of one run, and what its findings will mean.
type Plan struct {
	Input
	Work     *trial.Work
	Kinds    []*Kind // sorted by name
	Warnings []workspace.Problem
	// Assistant is the conditions that every kind shares.
	Assistant versions.Conditions

	assistantID, modelID string // digests of Assistant, and of the model alone

	allKinds string // a digest of every accepted kind

	byName            map[string]*Kind
	rules             *rules
	baselines         []*baselinePlan
	earlierAssistants map[string]*earlierAssistant // the assistants of earlier passes, by their digests

	departed   func() []departed                      // findDeparted, remembered
	everFailed func() map[string]bool                 // findEverFailed, remembered
	former     func() map[string]*versions.FormerTool // findFormerTools, remembered

	subject       result.Subject
	blamesRivals  bool // a confusion fails one of its two kinds; otherwise only the ask fails
	recordsPasses bool // passes, meetings and evidence are recorded
	force         bool
	candidate     bool           // the selected kinds are not part of the workspace's releases yet
	night         *night         // nil unless this is a confusion run
	ref           *reference     // nil unless the workspace is compared with another
	variant       string         // the name of the second assistant, if the verdict is on that and not on any kind
	adHoc         *workspace.Ask // an ask that is in no file, if that is what runs
}

// A Kind is one kind's part in a Plan.
type Kind struct {
	*workspace.Kind
	Review review.Review
	Why    string // why it runs or is skipped

	index int          // in Plan.Kinds
	entry *turn.Kind   // in the catalog that turns are built from; nil if the kind is refused
	asks  []*trial.Ask // those of one Set together

	selected bool
	chosen   []*workspace.Ask // the asks that the selection names
	narrowed bool             // the selection names only some of its asks

	standing

	evaluated     bool                    // this run is to show that it may pass
	skipped       bool                    // it is not evaluated, because its pass stands
	advised       bool                    // the report says what still stands between it and the gate
	needsCoverage bool                    // its asks must cover its tools
	exam          *trial.Examination      // nil if none of its asks plays in its own scene
	obstacles     []string                // reasons why it cannot be decided, known before any sample
	edits         []result.Edit           // since its last pass
	met           map[*trial.Ask]rivalSet // before this run
	searched      map[*trial.Ask]bool     // the asks that have been seen to reach beyond their own scenes

	againstRef []*trial.Examination // of its asks against a Ref
	weakened   []string             // what its asks demanded in that Ref, and no longer do
}

func newPlan(in Input, withRefused bool) (*Plan, error) {
	if in.Model == "" {
		return nil, errors.New("no model: set assistant.model in thinkyeval.yaml, or give --model NAME (builtin needs no key)")
	}
	e, err := in.Find(in.Model)
	if err != nil {
		return nil, err
	}
	ws := in.Workspace
	p := &Plan{
		Input: in, subject: result.OfKinds, Assistant: versions.OfAssistant(ws.Platform, e.Config), Work: &trial.Work{Asks: map[*workspace.Ask]*trial.Ask{}},
		byName: map[string]*Kind{}, rules: &rules{Release: ws.Release}, earlierAssistants: map[string]*earlierAssistant{},
	}
	p.assistantID, p.modelID = p.Assistant.Digest(), p.Assistant.ModelID()
	p.departed, p.everFailed, p.former = sync.OnceValue(p.findDeparted), sync.OnceValue(p.findEverFailed), sync.OnceValue(p.findFormerTools)
	reviews := review.Against(ws, e.Config)
	for i, r := range reviews {
		if rejected, ok := in.Rejected[r.Kind]; ok {
			reviews[i].Accepted = false
			reviews[i].Refusals = append(reviews[i].Refusals, rejected)
		}
		k := &Kind{Kind: ws.Kinds[i], Review: reviews[i], index: i}
		p.Kinds, p.byName[k.Name] = append(p.Kinds, k), k
	}
	warnings, err := review.Platform(ws, e.Config, reviews)
	if err != nil {
		return nil, err
	}
	p.Warnings = slices.Concat(ws.Warnings, warnings)
	p.Work.Side = trial.NewSide(turn.Thinky(ws.Platform.Assistant, p.catalog(*ws, withRefused)), e)
	for _, k := range p.Kinds {
		k.entry = p.Work.Side.Catalog.Kind(k.Name)
	}
	return p, nil
}

// catalog returns the kinds that turns are built from. One that the provider rejects is left out even for its author, as no request with it is answered.
func (p *Plan) catalog(ws workspace.Workspace, withRefused bool) *turn.Catalog {
	ws.Kinds = slices.DeleteFunc(slices.Clone(ws.Kinds), func(k *workspace.Kind) bool { return p.Rejected[k.Name].Rule != "" })
	return turn.NewCatalog(&ws, func(name string) bool { return p.byName[name].Review.Accepted }, withRefused)
}

// prepare selects the kinds and asks, and looks each kind up in the history.
func (p *Plan) prepare(adHoc *workspace.Ask) error {
	if err := p.selectAsks(adHoc); err != nil {
		return err
	}
	for _, k := range p.Kinds {
		if k.entry != nil {
			p.prepareAsks(k)
		}
	}
	if err := p.prepareBaselines(); err != nil {
		return err
	}
	for _, step := range []func(*Kind){p.digestTrials, p.lookUp} { // a kind's key may depend on its neighbours' trials
		for _, k := range p.Kinds {
			if k.entry != nil {
				step(k)
			}
		}
	}
	p.followRenames()
	p.allKinds = p.allKindsDigest()
	return nil
}

func missingTool(side *trial.Side, ask *trial.Ask) string {
	exists := func(name string) bool { return side.Catalog.Tool("", name) != nil || side.IsCore(name) }
	for _, pick := range ask.MustPick {
		if !slices.ContainsFunc(pick.Tools, exists) {
			return pick.Tools[0]
		}
	}
	return ""
}

// batches lists the batches of the Work's examinations and screens.
func (p *Plan) batches() []*trial.Batch {
	var all []*trial.Batch
	for _, x := range p.Work.Examinations {
		all = append(all, x.Batches...)
	}
	return append(all, p.Work.Screens...)
}

// finish makes the tests stricter in step with the size of the whole Work, and then keeps only this shard's part of it.
// A shard has whole kinds and whole baselines, since their tests span all their asks.
func (p *Plan) finish() *Plan {
	w, questions := p.Work, 0
	for _, b := range p.batches() {
		p.rules.trials += len(b.Asks)
		p.rules.pairs += len(b.Asks) * len(b.Meets)
	}
	for _, x := range w.Examinations {
		p.rules.watches += len(x.Watches)
	}
	for _, r := range w.Rechecks {
		r.Floor.Down = p.rules.kind(false).Down
	}
	for _, x := range w.Examinations {
		if x.Floor != nil {
			x.Floor.Down = p.rules.kind(false).Down
		}
		asked := p.rules.watches
		if x.Relative != nil {
			asked *= questionsPerRefWatch
		}
		for _, watch := range x.Watches {
			watch.Rules.Questions = asked
		}
	}
	for _, c := range w.Comparisons {
		questions += len(setsOf(c)) + 2 // and time and cost
	}
	for _, c := range w.Comparisons {
		c.Rules.Questions = questions
	}
	if p.blamesRivals {
		w.Diagnosis = p.rules.diagnosis(p.Workspace.Platform.Rules().OffersAllTools)
		w.Diagnosis.OnTrial, w.Diagnosis.Unchanged = p.onTrial, func(k *turn.Kind) bool { return p.byName[k.Name].unchanged }
	}
	if p.recordsPasses {
		w.Diagnosis.Unedited = p.unedited()
	}
	if p.Shard.Count > 0 {
		p.keepShard()
	}
	return p
}

func setsOf(c *trial.Comparison) map[string]int {
	sizes := map[string]int{}
	for _, cs := range c.Cases {
		sizes[cs.Set]++
	}
	return sizes
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, workspace.Problem{Message: fmt.Sprintf(format, args...)})
}
