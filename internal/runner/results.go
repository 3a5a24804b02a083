package runner

import (
	"encoding/json"

	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// scripted answers a call from results.
func (p *play) scripted(tool *turn.Tool, args string) string {
	r := p.trial.Turn.Answer(tool, args, p.trial.Results...)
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
