package gate

import (
	"errors"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// Connect opens the models that the Work needs, so that a missing key is found before any call.
// A model that only an earlier pass ran on may be out of reach, since it is seldom needed.
func (p *Plan) Connect(concurrency int) error {
	for _, s := range p.sides() {
		if err := s.Endpoint.Connect(p.Workspace.Dir, concurrency); err != nil {
			return err
		}
	}
	for _, x := range p.Work.Examinations {
		if x.Before == nil {
			continue
		}
		if err := x.Before.Endpoint.Connect(p.Workspace.Dir, concurrency); err != nil && x.Relative != nil {
			return err
		} else if err != nil {
			x.Before, x.Unreachable = nil, unreachable(err.Error())
		}
	}
	return nil
}

// sides lists today's assistant, if the Work plays it, and both sides of each comparison.
func (p *Plan) sides() (sides []*trial.Side) {
	if len(p.Work.Examinations)+len(p.Work.Screens) > 0 {
		sides = append(sides, p.Work.Side)
	}
	for _, c := range p.Work.Comparisons {
		sides = append(sides, c.Sides[:]...)
	}
	return sides
}

// Close ends what Connect began for the models of earlier passes. Those from Find are the caller's to close.
func (p *Plan) Close() error {
	var errs []error
	for _, f := range p.earlierAssistants {
		if f.endpoint != nil && f.endpoint != p.Work.Side.Endpoint {
			errs = append(errs, f.endpoint.Close())
		}
	}
	return errors.Join(errs...)
}

// Builtin reports whether some side is on the built-in model, which is not a language model.
func (p *Plan) Builtin() bool {
	return p.Work.Side.Endpoint.Builtin() || slices.ContainsFunc(p.Work.Comparisons, func(c *trial.Comparison) bool {
		return c.Sides[0].Endpoint.Builtin() || c.Sides[1].Endpoint.Builtin()
	})
}

// Unidentified names a deployed assistant of this Plan that has no revision, or returns "". It can change
// without a sign, so no sample of an earlier run may stand for it.
func (p *Plan) Unidentified() string {
	sides := p.sides()
	if i := slices.IndexFunc(sides, func(s *trial.Side) bool { return !s.Endpoint.Identified() }); i >= 0 {
		return sides[i].Endpoint.Name
	}
	return ""
}

func modelID(e *endpoint.Endpoint) string { return versions.OfModel(e.Config).ModelID() }
