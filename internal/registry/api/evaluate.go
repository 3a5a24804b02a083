package api

import (
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

func (s *server) evaluate(r *request, in registry.EvaluationRequest) (registry.Evaluation, error) {
	ev, v, err := s.Store.StartEvaluation(r.by, r.PathValue("id"), in)
	if err == nil {
		s.background.Go(func() { s.finish(ev, v) })
	}
	return ev, err
}

// finish runs an evaluation once no other is running. One at a time keeps to the model's rate limits, and bounds the rate of spending.
func (s *server) finish(ev registry.Evaluation, v registry.ToolVersion) {
	s.evaluating <- struct{}{}
	defer func() { <-s.evaluating }()
	err := s.life.Err()
	if err == nil {
		err = s.judge(&ev, v)
	}
	if s.life.Err() != nil && (err != nil || ev.Verdict == scoring.Undecided) {
		err = registry.ErrCutShort
	}
	if err != nil {
		ev.Verdict, ev.Error = "", err.Error()
	}
	s.Log.Info("evaluated", "tool", v.Name, "version", v.Number, "verdict", ev.Verdict, "error", ev.Error)
	if err := s.Store.FinishEvaluation(ev); err != nil {
		s.Log.Error("cannot store an evaluation", "tool", v.Name, "error", err)
	}
}

func (s *server) judge(ev *registry.Evaluation, v registry.ToolVersion) error {
	ws, err := s.Load(s.life)
	if err != nil {
		return fmt.Errorf("an evaluation needs the workspace: %w", err)
	}
	if clash := v.Clash(ws); clash != nil {
		ev.Verdict, ev.Reasons = scoring.Refused, []string{clash.Error()}
		return nil //nolint:nilerr // a clash of names is the evaluation's verdict, not an error
	}
	kind, err := s.Store.Stage(ws, v, ev)
	if err != nil {
		return err
	}
	if ev.Result, err = s.Evaluate(s.life, ws, kind); err != nil {
		return err
	}
	i := slices.IndexFunc(ev.Result.Kinds, func(k result.Kind) bool { return k.Kind == kind })
	if i < 0 {
		return fmt.Errorf("the run %s gave no verdict on the kind %s", ev.Result.Run, kind)
	}
	ev.Run, ev.Verdict, ev.Reasons = ev.Result.Run, ev.Result.Kinds[i].Verdict, reasons(ev.Result.Kinds[i])
	return nil
}

func reasons(k result.Kind) (all []string) {
	for _, refusal := range k.Refusals {
		all = append(all, refusal.Rule+": "+refusal.Reason)
	}
	return append(all, k.Reasons...)
}

func (s *server) getEvaluation(r *request, _ none) (registry.Evaluation, error) {
	t, err := s.ownTool(r)
	if err != nil {
		return registry.Evaluation{}, err
	}
	v, err := numbered(t, r.URL.Query().Get("version"))
	if err != nil {
		return registry.Evaluation{}, err
	}
	if v.Evaluation == nil {
		return registry.Evaluation{}, registry.NotFound.Errorf("version %d of %s has not been evaluated", v.Number, v.Name)
	}
	return *v.Evaluation, nil
}
