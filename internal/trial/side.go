// Package trial is the engine. A trial is one ask in one scene on one side, which is an assistant on a model. The engine
// samples a trial until a sequential test (scoring.Walk) or a paired comparison decides it, and finds out whether a
// rival lies behind a failure. An examination plays a kind's asks in their own scenes. A screen is a cheaper look at an
// ask in one of its many scenes with rivals: it takes one sample, and more only after a miss.
//
// It is told what to do by a Work and answers with Findings. It reads no file
// and no ledger, and writes only to its Store, so it can be run on a workspace
// that was edited in memory. Its choices depend only on the samples, so resuming,
// watching and merging are one mechanism: do the Work again on the samples already known.
package trial

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Side is an assistant on its model. It is safe for concurrent use.
type Side struct {
	*turn.Side
	Planner  *plan.Planner
	Endpoint *endpoint.Endpoint

	digests *digests

	mu    sync.Mutex
	turns map[string]builtTurn
}

type builtTurn struct {
	*turn.Turn
	digest string
}

// NewSide puts an assistant on a model.
func NewSide(s *turn.Side, e *endpoint.Endpoint) *Side {
	s.Deployed = e.Deployed()
	return &Side{Side: s, Planner: plan.New(s), Endpoint: e, digests: newDigests(s.Catalog, e), turns: map[string]builtTurn{}}
}

// keptTurns bounds the cache of turns. Batches run in order, so only the latest few are needed again.
const keptTurns = 256

// turn builds the turn for a scene, once for all the asks that share it.
func (s *Side) turn(scene turn.Scene, now string) builtTurn {
	key := sceneKey(scene, now)
	s.mu.Lock()
	defer s.mu.Unlock()
	built, ok := s.turns[key]
	if !ok {
		if len(s.turns) == keptTurns {
			clear(s.turns)
		}
		t := s.Build(scene, now)
		built = builtTurn{t, s.digests.ofTurn(t)}
		s.turns[key] = built
	}
	return built
}

func sceneKey(scene turn.Scene, now string) string {
	parts := []string{now, scene.Owner, scene.String(), strings.Join(scene.Hidden, " ")}
	for _, p := range scene.Panels {
		parts = append(parts, p.Title, string(p.Status), strconv.FormatBool(p.Pinned), strconv.FormatBool(p.BehindTab))
		if p.Context != nil {
			parts = append(parts, workspace.Digest(p.Context))
		}
	}
	return strings.Join(parts, "\x00")
}

// Scoring says how a trial is scored where that differs from the ask as written. The zero Scoring changes nothing.
type Scoring struct {
	IgnoreArgs    bool
	IgnoreIntent  bool
	IgnoreWaivers bool // a sample fails even if one of the ask's Takers takes it
	Excuse        scoring.Excuse
	AnyOwn        []string          // the kinds whose tools "*" forbids, if not the ask's own
	Results       workspace.Results // they answer calls after the ask's results, and before its kind's
}

// sparesSearch reports whether a scene has bound, as if they were found, the tools of the ask's kind or one that it wants or allows.
func (s *Side) sparesSearch(ask *Ask, scene turn.Scene) bool {
	return slices.Contains(scene.Found, scene.Owner) || slices.ContainsFunc(slices.Concat(ask.WantedTools(), ask.Allow), func(name string) bool {
		t := s.Catalog.Tool(scene.Owner, name)
		return t != nil && t.Kind != nil && slices.Contains(scene.Found, t.Kind.Name)
	})
}

// Trial returns the trial of an ask in a scene.
func (s *Side) Trial(ask *Ask, scene turn.Scene, how Scoring) *runner.Trial {
	built, scored := s.turn(scene, ask.Now), ask.Ask
	if how.IgnoreIntent && scored.Intent != "" {
		scored = new(*scored)
		scored.Intent = ""
	}
	if ask.Wants(workspace.SearchTool) && s.sparesSearch(ask, scene) {
		scored = scored.WithoutPick(workspace.SearchTool)
	}
	if how.AnyOwn == nil {
		how.AnyOwn = []string{scene.Owner}
	}
	t := &runner.Trial{
		Endpoint: s.Endpoint,
		Turn:     built.Turn,
		Rubric:   scoring.Rubric{Ask: scored, Kind: scene.Owner, AnyOwn: how.AnyOwn, Toolbox: built.Turn, IgnoreArgs: how.IgnoreArgs, Excuse: how.Excuse},
		Results:  []workspace.Results{ask.Results, how.Results, s.Catalog.Kind(scene.Owner).Results},
	}
	if !how.IgnoreWaivers {
		t.Rubric.Takers = ask.Takers
	}
	t.ID = s.digests.identify(built, ask, t, how)
	return t
}
