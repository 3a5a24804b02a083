package runner

import (
	"encoding/json"

	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// scripted answers a call from results. A baseline's tool gets those of the
// tool that it counts as, so that both sides read the same thing.
func (p *play) scripted(tool *turn.Tool, args string) string {
	t := p.trial.Turn
	for _, as := range tool.CountsAs {
		layers := p.trial.Results
		if k := t.Side.Catalog.Kind(as.Kind); k != nil {
			layers = append(layers[:len(layers):len(layers)], k.Results)
		}
		for _, results := range layers {
			if r, ok := firstThatFits(results[as.Name], args); ok {
				return resultText(r)
			}
		}
	}
	if profile, ok := t.Profile(tool, args); ok {
		return profile
	}
	return turn.NeutralResult
}

func firstThatFits(results []workspace.Result, args string) (workspace.Result, bool) {
	for _, r := range results {
		if len(r.Args) == 0 {
			return r, true
		}
		if pattern, err := match.Compile(r.Args); err == nil && pattern.Check([]byte(args)) == nil {
			return r, true
		}
	}
	return workspace.Result{}, false
}

func resultText(r workspace.Result) string {
	if r.Error != "" {
		return ErrorResult(r.Error)
	}
	return turn.Text(r.Value)
}

// ErrorResult is how a model is told that its call failed.
func ErrorResult(message string) string {
	text, _ := json.Marshal(map[string]string{"error": message}) // only strings
	return string(text)
}
