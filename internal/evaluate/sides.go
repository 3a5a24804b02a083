package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model/adapter"
	"github.com/thinkyeval/thinkyeval/internal/model/builtin"
	"github.com/thinkyeval/thinkyeval/internal/model/provider"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An endpoint is a named model, which is connected only if there is work for it.
type endpoint struct {
	runner.Endpoint
	name   string
	config workspace.Model
}

func (e *endpoint) builtin() bool  { return e.name == workspace.Builtin }
func (e *endpoint) deployed() bool { return e.config.Deployed || len(e.config.Command) > 0 }

// identified reports whether the conditions would show a change in what answers here.
func (e *endpoint) identified() bool { return !e.deployed() || e.config.Revision != "" }

func (e *endpoint) connect(dir string, concurrency int) (err error) {
	switch {
	case e.Model != nil:
	case e.builtin():
		e.Model = builtin.New()
	case len(e.config.Command) > 0:
		e.Model, err = adapter.New(e.name, e.config, dir)
	default:
		e.Model, err = provider.New(e.name, e.config, concurrency)
	}
	return err
}

func (e *endpoint) close() error {
	if closer, ok := e.Model.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// endpoint finds a model by name. The built-in one is never a fallback.
func (j *job) endpoint(name string) (*endpoint, error) {
	if e := j.endpoints[name]; e != nil {
		return e, nil
	}
	config, listed := j.ws.Platform.Models[name]
	replaceURL := j.opts.BaseURL != "" && name == cmp.Or(j.req.Model, j.ws.Platform.Assistant.Model)
	switch {
	case name == workspace.Builtin && replaceURL:
		return nil, errors.New("--base-url needs the name of a model there: add --model NAME")
	case name == workspace.Builtin:
		config = workspace.Model{Model: name}
	case listed && replaceURL:
		config.BaseURL = j.opts.BaseURL
	case !listed:
		var err error
		if config, err = j.unlistedModel(name); err != nil {
			return nil, err
		}
	}
	j.endpoints[name] = &endpoint{runner.Endpoint{Price: config.Price}, name, config}
	return j.endpoints[name], nil
}

// unlistedModel lets --model try a model that the platform file has no entry for.
func (j *job) unlistedModel(name string) (workspace.Model, error) {
	const keyVariable = "OPENAI_API_KEY"
	config := workspace.Model{Model: name, BaseURL: cmp.Or(j.opts.BaseURL, os.Getenv("OPENAI_BASE_URL"))}
	if os.Getenv(keyVariable) != "" {
		config.APIKeyEnv, config.BaseURL = keyVariable, cmp.Or(config.BaseURL, "https://api.openai.com/v1")
	}
	if config.BaseURL == "" {
		listed := append(slices.Sorted(maps.Keys(j.ws.Platform.Models)), workspace.Builtin)
		return config, fmt.Errorf("unknown model %q; closest is %q. To try one that thinkyeval.yaml does not list, give --base-url, or set %s or OPENAI_BASE_URL",
			name, workspace.Nearest(name, listed), keyVariable)
	}
	return config, nil
}

// A side is an assistant on its model.
type side struct {
	*turn.Side
	name     string // tells the two sides' trials apart
	endpoint *endpoint

	mu    sync.Mutex
	turns map[string]*turn.Turn
}

func newSide(name string, s *turn.Side, e *endpoint) *side {
	s.Deployed = e.deployed()
	return &side{Side: s, name: name, endpoint: e, turns: map[string]*turn.Turn{}}
}

func (j *job) setUpThinky() error {
	assistant := j.ws.Platform.Assistant
	name := cmp.Or(j.req.Model, assistant.Model)
	if name == "" {
		return errors.New("no model: set assistant.model in thinkyeval.yaml, or give --model NAME (builtin needs no key)")
	}
	e, err := j.endpoint(name)
	if err != nil {
		return err
	}
	j.thinky = newSide("thinky", turn.Thinky(assistant, j.catalog), e)
	j.thinky.BindAll = j.req.BindAll
	j.planner = plan.New(j.thinky.Side)
	j.assistant = versions.OfAssistant(j.ws.Platform, e.config)
	return nil
}

// keptTurns bounds the cache of turns. Batches run in order, so only the latest few are needed again.
const keptTurns = 256

// turn builds the turn for a scene, once for all the asks that share it.
func (s *side) turn(scene turn.Scene, now string) *turn.Turn {
	key := sceneKey(scene, now)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turns[key] == nil {
		if len(s.turns) == keptTurns {
			clear(s.turns)
		}
		s.turns[key] = s.Build(scene, now)
	}
	return s.turns[key]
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

// connect opens the models that the plan needs, so that a missing key is found before any call.
func (j *job) connect() error {
	var sides []*side
	if len(j.batches) > 0 {
		sides = append(sides, j.thinky)
	}
	for _, c := range j.comparisons {
		sides = append(sides, c.sides[:]...)
	}
	for _, s := range sides {
		if err := s.endpoint.connect(j.ws.Dir, j.opts.Concurrency); err != nil {
			return err
		}
	}
	return nil
}
