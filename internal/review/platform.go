package review

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Platform applies the hosts' rules to what belongs to no one kind: the core tools, the baselines' tools, and the number of
// tools and intents in all accepted kinds. The assistant runs on model, and reviews is what Against returned for that model.
// The error lists what the host in use is known to reject, and the warnings what only other hosts reject.
func Platform(ws *workspace.Workspace, model workspace.Model, reviews []Review) (warnings []workspace.Problem, err error) {
	report := func(h host, at workspace.Position, lead string, objections []objection) {
		for _, o := range objections {
			p := workspace.Problem{Position: at, Message: fmt.Sprintf("%s%s. %s", lead, o.reason, o.fix)}
			if o.hosts&h != 0 {
				err = errors.Join(err, p)
			} else if o.hosts != 0 {
				warnings = append(warnings, p)
			}
		}
	}
	a, own := &ws.Platform.Assistant, hostOf(model)
	for _, t := range a.CoreTools {
		report(own, t.At, t.Name+": ", toolObjections(t.Name, t.InputSchema))
	}
	tools, intents := countCoreTools(&ws.Platform), len(a.Intents)
	for i, k := range ws.Kinds {
		if !reviews[i].Accepted {
			continue
		}
		if intents += len(k.Contribution.Intents); ws.Platform.Rules().OffersAllTools {
			tools += len(k.Contribution.Tools)
		}
	}
	report(own, workspace.Position{}, "", countObjections(tools, "every turn would"))
	report(own, workspace.Position{}, "", countObjections(intents, "the intents of the platform and of all kinds"))
	for _, b := range ws.Baselines {
		h := own
		if b.Model != "" {
			h = hostOf(ws.Platform.Models[b.Model])
		}
		for _, t := range b.Tools {
			report(h, t.At, t.Name+": ", toolObjections(t.Name, t.InputSchema))
		}
		report(h, b.At, "", countObjections(len(b.Tools), "this baseline would"))
	}
	return warnings, err
}

func toolObjections(name string, inputSchema workspace.JSON) []objection {
	var root map[string]any
	_ = json.Unmarshal(inputSchema, &root) // loading has checked it
	return append(nameObjections(name), schemaObjections(root)...)
}
