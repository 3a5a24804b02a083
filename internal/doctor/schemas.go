package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// toolsPerRequest is the most that every provider takes.
const toolsPerRequest = 128

// A declared tool is one that the workspace may offer to the model.
type declared struct {
	*model.Tool
	at workspace.Position
}

// declaredTools returns the core tools, those of every kind that can be read, and those of the baselines that run on this model.
func (x *exam) declaredTools() (all []declared) {
	seen := map[string]bool{}
	add := func(at workspace.Position, name, description string, schema workspace.JSON) {
		if !seen[name] { // no request may hold a name twice
			seen[name], all = true, append(all, declared{model.NewTool(name, description, schema), at})
		}
	}
	for _, t := range x.ws.Platform.Assistant.CoreTools {
		add(t.At, t.Name, t.Description, t.InputSchema)
	}
	for _, k := range x.ws.Kinds {
		if k.Broken() {
			continue
		}
		for _, t := range k.Contribution.Tools {
			add(t.At, t.Name, t.Description, t.InputSchema)
		}
	}
	for _, b := range x.ws.Baselines {
		if b.Model != "" && b.Model != x.endpoint.Name {
			continue
		}
		for _, t := range b.Tools {
			add(t.At, t.Name, t.Description, t.InputSchema)
		}
	}
	return all
}

// batchSize is how many tools to send at once: at least as many as a turn has.
func (x *exam) batchSize() int {
	inTurn := 0
	for _, k := range x.ws.Kinds {
		if x.ws.Platform.Rules().OffersAllTools && !k.Broken() {
			inTurn += len(k.Contribution.Tools)
		}
	}
	return max(inTurn, toolsPerRequest)
}

// workspaceRequest returns a request with these tools and the workspace's posture. A random text follows
// them, so a provider's cache can serve the tools and the posture and nothing more.
func (x *exam) workspaceRequest(tools []*model.Tool) *model.Request {
	shared := strings.TrimSpace(system + "\n\n" + x.ws.Platform.Assistant.Posture)
	return &model.Request{
		System: shared + "\n\nThis session is " + rand.Text() + ".", Shared: len(shared), Tools: tools,
		Messages: []model.Message{user("Answer with the word: ready")},
	}
}

// schemas checks that the provider accepts the workspace's tools. If it rejects one, the others are sent again.
// One of the allowed calls is left for the check of caching.
func (x *exam) schemas(ctx context.Context) Check {
	left := x.declaredTools()
	total, oneTurn := len(left), x.ws.Platform.Rules().OffersAllTools
	size, unread := x.batchSize(), slices.IndexFunc(x.ws.Kinds, (*workspace.Kind).Broken)
	var rejections []Fix
	var stop error
	for first := true; stop == nil && (first || len(left) > 0 && x.report.Calls < MaxCalls-1); first = false {
		batch := left[:min(len(left), size)]
		var tools []*model.Tool
		for _, t := range batch {
			tools = append(tools, t.Tool)
		}
		_, err := x.send(ctx, x.workspaceRequest(tools))
		switch rejected, _ := errors.AsType[*model.RejectedTool](err); {
		case err == nil:
			if left = left[len(batch):]; x.accepted == nil {
				x.accepted = x.workspaceRequest(tools)
			}
		case rejected != nil:
			i := slices.IndexFunc(batch, func(t declared) bool { return t.Name == rejected.Tool })
			rejections = append(rejections, Fix{batch[i].at, "correct " + rejected.Tool + ": " + rejected.Reason})
			left = slices.Delete(left, i, i+1)
		default:
			stop = err
		}
	}
	tally := fmt.Sprintf("%d of the workspace's %d tools are accepted", total-len(left)-len(rejections), total)
	switch {
	case len(rejections) > 0:
		return Check{Status: Failed, Detail: fmt.Sprintf("%s, and %d rejected", tally, len(rejections)), Fixes: rejections}
	case stop != nil && !oneTurn && strings.Contains(stop.Error(), "context"):
		return Check{Status: Unchecked, Detail: "the tools do not fit one request, though a turn binds fewer: " + stop.Error()}
	case stop != nil:
		return x.failure(stop)
	case unread >= 0:
		return Check{Status: Unchecked, Detail: fmt.Sprintf("%s, but %s cannot be read; `thinkyeval review` says why", tally, x.ws.Kinds[unread].Name)}
	case len(left) > 0:
		return Check{Status: Warning, Detail: tally + "; there were no calls left for the rest"}
	}
	return Check{Status: OK, Detail: tally}
}
