package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A shownScene is a scene that the Result names: in words, and by its number among the prompts.
type shownScene struct {
	words  string
	prompt int
}

// A promptKey holds all that a trial's prompt and tools depend on.
type promptKey struct {
	turn   *turn.Turn
	system string // the ask's own system message
}

// show keeps what the model was told in a trial that the Result names, and returns the trial's scene in words.
func (d *describer) show(t *runner.Trial) string {
	ask := t.Rubric.Ask
	key := promptKey{t.Turn, ask.System}
	s, known := d.scenes[key]
	if !known {
		var intents []*model.Tool
		for _, intent := range t.Turn.Intents {
			intents = append(intents, intent.Spec)
		}
		req := t.Turn.Request(ask)
		s = shownScene{t.Turn.Scene.String(), d.prompts.AddScene(req.System, req.Tools, intents)}
		d.scenes[key] = s
	}
	var earlier []model.Message
	if len(ask.History) > 0 {
		earlier, _, _ = t.Turn.Request(ask).Split()
	}
	d.prompts.AddTrial(t.ID, s.prompt, earlier)
	return s.words
}

// describeFailure describes the commonest way in which a series failed.
func (d *describer) describeFailure(s *trial.Series, verdict scoring.Verdict, rerun string) *result.Failure {
	t := s.Trial
	f := &result.Failure{Trial: t.ID, Scene: d.show(t), Rerun: rerun, Verdict: verdict, Tally: s.Tally()}
	o := s.CommonestFailure()
	if o == nil {
		f.Reason = s.Stuck
		return f
	}
	if ask := t.Rubric.Ask; len(ask.MustPick) > 0 {
		f.Wanted = describeTool(t, missed(ask, o.Called))
	}
	if o.Earlier {
		f.Reason = "it missed in an earlier gate, whose report says how"
		return f
	}
	f.Cause, f.Reason, f.Called, f.LastWords = o.Cause, o.Reason, o.Called, o.LastWords
	if f.Instead = describeTool(t, cmp.Or(o.TakenBy, o.Offender)); f.Wanted != nil && f.Instead != nil {
		f.SharedWords = slices.DeleteFunc(d.vocabulary().Distinctive(f.Wanted.Text, f.Instead.Text), formulaic)
	}
	return f
}

// missed returns a tool of the first pick that got no call or, if each got one, the first wanted tool that was called.
func missed(ask *workspace.Ask, called []string) string {
	for _, pick := range ask.MustPick {
		if !slices.ContainsFunc(called, pick.Has) {
			return pick.Tools[0]
		}
	}
	return called[slices.IndexFunc(called, ask.Wants)]
}

// describeTool returns a tool or an intent as the model read it, or nil.
func describeTool(t *runner.Trial, name string) *result.Description {
	if tool := t.Turn.Tool(name); tool != nil {
		described := &result.Description{Tool: name, Text: tool.Spec.Description}
		if tool.Kind != nil {
			described.Position = toolOf(&tool.Kind.Contribution, tool.Spec.Name).DescriptionAt
		}
		return described
	}
	intent := t.Turn.Intent(name)
	if intent == nil {
		return nil
	}
	described := &result.Description{Tool: name, Text: intent.Spec.Description}
	if k := t.Turn.Side.Catalog.Kind(t.Turn.IntentKind(name)); k != nil {
		for _, declared := range k.Contribution.Intents {
			if declared.Name == intent.Name {
				described.Position = declared.At
			}
		}
	}
	return described
}

func (d *Decision) vocabulary() *words.Vocabulary {
	var descriptions []string
	for _, k := range d.Work.Side.Catalog.Kinds {
		for _, t := range k.Tools {
			descriptions = append(descriptions, t.Spec.Description)
		}
	}
	return words.NewVocabulary(descriptions)
}

// formulaic words are in nearly every description that the review accepts, which a workspace of two or three tools cannot show.
func formulaic(word string) bool { return word == "use" || word == "return" || word == "returns" }

// rerun returns the command that plays an ask again under a staging. If the samples
// seen there often passed, it asks for enough of them to show a failure.
func (d *describer) rerun(kind string, ask *trial.Ask, staging plan.Staging, seen scoring.Tally) string {
	args := []string{"run", kind + "/" + ask.ID}
	list := func(flag string, names []string) {
		if len(names) > 0 {
			args = append(args, flag, strings.Join(names, ","))
		}
	}
	if d.adHoc != nil {
		args = []string{"run", kind, "--ask", d.adHoc.Text}
		list("--must-pick", d.adHoc.WantedTools())
		list("--must-not-pick", d.adHoc.MustNotPick)
	}
	switch {
	case staging.Harder != "":
		args = append(args, "--scene", string(staging.Harder))
		list("--with", staging.Rivals)
	case staging.Beside:
		args = append(args, "--with", strings.Join(staging.Rivals, ","))
	}
	if d.Work.Side.BindAll {
		args = append(args, "--bind-all")
	}
	if seen.Failed() > 0 && seen.Rate() > 0.25 {
		args = append(args, "--samples", "20")
	}
	return d.commandLine(args...)
}
