package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An earlierAssistant is the assistant under which some kinds last passed.
type earlierAssistant struct {
	texts       versions.AssistantTexts
	endpoint    *endpoint.Endpoint // nil if it cannot be played
	unreachable string
	side        func() *trial.Side // with today's kinds; built when it is first needed
}

func unreachable(why string) string {
	return "it does worse than its history, and its last pass cannot be played to tell why (" + why + "); --force accepts that"
}

// assistantTexts returns what the ledger keeps of today's assistant.
func (p *Plan) assistantTexts() versions.AssistantTexts {
	config, a := p.Work.Side.Endpoint.Config, p.Workspace.Platform.Assistant
	a.Model = ""
	return versions.AssistantTexts{Assistant: a, Endpoint: p.Assistant["endpoint"], Revision: config.Revision, Model: config.Model, Params: config.Params, Settings: new(config.RequestSettings())}
}

// earlierAssistant returns the assistant that had this digest.
func (p *Plan) earlierAssistant(digest string) *earlierAssistant {
	if f := p.earlierAssistants[digest]; f != nil {
		return f
	}
	f := &earlierAssistant{texts: p.assistantTexts(), endpoint: p.Work.Side.Endpoint}
	f.side = sync.OnceValue(func() *trial.Side { return p.earlierSide(f, p.Workspace.Kinds) })
	p.earlierAssistants[digest] = f
	if digest == p.assistantID {
		return f
	}
	e := p.History.Newest(versions.Assistant, "", func(e *versions.Event) bool { return e.Version == digest })
	if e == nil {
		f.endpoint, f.unreachable = nil, unreachable("the ledger no longer has its posture and core tools")
		return f
	}
	f.texts = versions.Read[versions.AssistantTexts](e)
	if f.endpoint = p.earlierEndpoint(f.texts); f.endpoint == nil {
		f.unreachable = unreachable("thinkyeval.yaml lists no model at its endpoint and revision")
	}
	return f
}

// earlierEndpoint reaches an earlier model through an entry that the workspace has today, or returns nil.
func (p *Plan) earlierEndpoint(texts versions.AssistantTexts) *endpoint.Endpoint {
	today, listed := p.Work.Side.Endpoint, p.Workspace.Platform.Models
	entries := []*endpoint.Endpoint{today}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		entries = append(entries, &endpoint.Endpoint{Name: name, Config: listed[name]})
	}
	var found *endpoint.Endpoint
	for _, e := range entries {
		if versions.OfModel(e.Config)["endpoint"] == texts.Endpoint && e.Config.Revision == texts.Revision && (found == nil || e.Config.Model == texts.Model && found.Config.Model != texts.Model) {
			found = e
		}
	}
	if found == nil {
		return nil
	}
	e := &endpoint.Endpoint{Name: found.Name, Config: found.Config}
	e.Config.Model, e.Config.Params = texts.Model, texts.Params
	e.Config = e.Config.WithRequestSettings(*cmp.Or(texts.Settings, &found.Config))
	if maps.Equal(versions.OfModel(e.Config), versions.OfModel(today.Config)) {
		return today
	}
	return e
}

// planWatches has a kind compared with its last pass, if its texts or the assistant have changed since.
// Both sides have today's neighbours, asks and results, so that they differ only in what is on trial.
func (p *Plan) planWatches(k *Kind, x *trial.Examination) {
	if k.lastPass == nil || !k.isEditedSincePass() {
		return
	}
	old, f, names := k.texts().Contribution, p.earlierAssistant(k.lastPass.Detail.Assistant), k.renames()
	k.edits = slices.Concat(contributionEdits(&old, &k.Contribution), assistantEdits(f.texts, p.assistantTexts()))
	if x.Unreachable = f.unreachable; f.endpoint != nil {
		x.Before, x.Together = p.sideBefore(f, k), p.together(k, f)
	}
	isNew := func(ask *trial.Ask) bool { return p.isOfNewTool(k, x, ask) }
	// The last pass could only fail the asks of a new job, and so would make a loss elsewhere in the kind look like a gain.
	mayBeNewJob := func(ask *trial.Ask) bool {
		return slices.ContainsFunc(ask.WantedTools(), func(name string) bool { return names[name] != "" }) && k.history(cmp.Or(x.Counterparts[ask], ask)).Samples == 0
	}
	x.Counterparts = k.counterparts()
	for ask, was := range x.Counterparts {
		k.recallRate(ask, was)
	}
	hadAsked := map[string]bool{}
	for pair := range pairsOf(k.texts().AskedOf) {
		hadAsked[pair.words] = true
	}
	for _, ask := range k.asks {
		ask.Familiar, ask.NewScene = ask.Known > 0 || hadAsked[wordsDigest(ask.Ask)], ask.Known == 0
	}
	x.NamesOnly = namesOnly(k, x, k.isRestaged() || f.texts.Assistant.Now != p.Workspace.Platform.Assistant.Now)
	var sets []string
	edited := map[string]bool{}
	for _, ask := range k.asks {
		if _, seen := edited[ask.Set]; !seen {
			sets = append(sets, ask.Set)
		}
		edited[ask.Set] = edited[ask.Set] || slices.ContainsFunc(k.edits, func(e result.Edit) bool {
			return e.Tool != "" && (ask.Wants(e.Tool) || ask.NeedsNoCall() && slices.Contains(ask.MustNotPick, e.Tool))
		})
	}
	if !k.narrowed || len(k.chosen) == len(k.asks) { // a few asks would take very many samples to reach the margin of a whole kind
		sets = append(sets, trial.AllAsks)
	}
	for _, set := range sets {
		w := p.rules.watch(set, edited[set], !p.force && k.hasOnRecord(versions.Failure{Set: set}))
		if w.Skip, x.Watches = isNew, append(x.Watches, w); set == trial.AllAsks {
			w.Skip = func(ask *trial.Ask) bool { return isNew(ask) || mayBeNewJob(ask) }
		}
	}
}

// isOfNewTool reports whether an ask wants or forbids a tool that the kind's last pass lacked under any name.
func (p *Plan) isOfNewTool(k *Kind, x *trial.Examination, ask *trial.Ask) bool {
	existed := func(name string) bool {
		if x.Before != nil && p.Work.Side.IsCore(name) {
			return x.Before.IsCore(cmp.Or(k.renames()[name], name))
		}
		t := toolOf(&k.Contribution, name)
		return t == nil || k.lastHad(t) != nil
	}
	if x.Counterparts[ask] != nil && k.history(x.Counterparts[ask]).Samples > 0 {
		return false
	}
	if ask.NeedsNoCall() { // the last pass could not fail the near miss of a tool that it lacked
		return slices.ContainsFunc(ask.MustNotPick, func(name string) bool { return !existed(name) })
	}
	return slices.ContainsFunc(ask.MustPick, func(pick workspace.Pick) bool { return !slices.ContainsFunc(pick.Tools, existed) })
}

// together returns what else has changed in the own scenes of a kind's asks, or nil if no other kind there has.
func (p *Plan) together(k *Kind, f *earlierAssistant) *trial.Together {
	t, reworded := &trial.Together{}, []*Kind{k}
	for _, name := range p.Work.Side.Planner.Neighbours(k.entry, k.Asks) {
		switch other := p.byName[name]; {
		case other == nil || other.entry == nil || other.unchanged:
		case other.lastPass == nil:
			t.Kinds, t.New = append(t.Kinds, name), append(t.New, name)
		case other.reworded():
			t.Kinds, reworded = append(t.Kinds, name), append(reworded, other)
		}
	}
	if len(t.Kinds) == 0 {
		return nil
	}
	t.Before = sync.OnceValue(func() *trial.Side { return p.sideBefore(f, reworded...) })
	return t
}

// unedited returns a trial.Diagnosis's function of that name. The engine calls it from many goroutines.
func (p *Plan) unedited() func(*turn.Kind, []string) ([]string, *trial.Side) {
	today, sides := p.earlierAssistant(p.assistantID), sync.Map{}
	return func(owner *turn.Kind, rivals []string) (names []string, _ *trial.Side) {
		var edited []*Kind
		for _, k := range p.Kinds {
			isEdited := k.entry != nil && k.entry != owner && !k.unchanged && k.lastPass != nil && k.reworded()
			if isEdited && (slices.Contains(rivals, k.Name) || k.asLastPassed().Profile != k.Profile) { // any turn can read a profile
				names, edited = append(names, k.Name), append(edited, k)
			}
		}
		if len(edited) == 0 {
			return nil, nil
		}
		side, _ := sides.LoadOrStore(strings.Join(names, " "), sync.OnceValue(func() *trial.Side { return p.sideBefore(today, edited...) }))
		return names, side.(func() *trial.Side)()
	}
}

// asLastPassed returns the kind with the texts, the context and the profile of its last pass. Where the ledger lacks one, today's stands in.
func (k *Kind) asLastPassed() *workspace.Kind {
	was, texts := *k.Kind, k.texts()
	was.Contribution, was.Version, was.Results = texts.Contribution, k.lastPass.Version, k.renames().RenamedResults(k.Results)
	was.Profile, was.Contribution.Kind, was.Contribution.Status = *cmp.Or(texts.Profile, &k.Profile), k.Contribution.Kind, k.Contribution.Status
	if was.Contribution.Context == nil && slices.Equal(was.Contribution.Shares, k.Contribution.Shares) {
		was.Contribution.Context = k.Contribution.Context
	}
	if k.lendShares(&was.Contribution); k.lastPass.Kind != k.Name {
		was.EarlierName = k.lastPass.Kind
	}
	return &was
}

// lendShares lets earlier texts of the kind share today's identifiers too, since a context that an ask gives its own panel is in today's terms.
func (k *Kind) lendShares(old *workspace.Contribution) {
	if old.SecretFields = k.Contribution.SecretFields; !slices.Equal(old.Shares, k.Contribution.Shares) {
		old.Shares = slices.Concat(old.Shares, k.Contribution.Shares)
	}
}

// isRestaged reports whether the kind's context or profile differs from that of its last pass.
func (k *Kind) isRestaged() bool {
	was := k.asLastPassed()
	return was.Profile != k.Profile || contextText(was.Contribution.Context) != contextText(k.Contribution.Context)
}

// namesOnly returns the asks that expect an intent which the last pass lacks, and those that are new or edited and expect
// arguments or phrases, or if restaged may be written for another context, profile or date. The last pass could only fail them, and so would make any loss look like a gain.
func namesOnly(k *Kind, x *trial.Examination, restaged bool) map[*trial.Ask]bool {
	marked := map[*trial.Ask]bool{}
	for _, ask := range k.asks {
		isNew := k.history(cmp.Or(x.Counterparts[ask], ask)).Samples == 0
		if (restaged || ask.ExpectsArgs() || len(ask.Says) > 0) && isNew || x.Before != nil && x.Before.LacksIntent(ask.Intent) {
			marked[ask] = true
		}
	}
	return marked
}

// sideBefore returns an earlier assistant with some kinds as they last passed.
func (p *Plan) sideBefore(f *earlierAssistant, changed ...*Kind) *trial.Side {
	kinds, same := slices.Clone(p.Workspace.Kinds), true
	for _, k := range changed {
		kinds[k.index], same = k.asLastPassed(), same && !k.reworded()
	}
	if same {
		return f.side()
	}
	return p.earlierSide(f, kinds)
}

func (p *Plan) earlierSide(f *earlierAssistant, kinds []*workspace.Kind) *trial.Side {
	ws := *p.Workspace
	ws.Kinds, ws.Platform.Assistant = kinds, f.texts.Assistant
	return trial.NewSide(turn.Thinky(f.texts.Assistant, p.catalog(ws, false)), f.endpoint)
}
