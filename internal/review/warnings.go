package review

import (
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (r *reviewer) checkToolsAtOnce() {
	loads := map[workspace.Loading]int{}
	for _, tool := range r.kind.Contribution.Tools {
		loads[tool.Load]++
	}
	open, selected := loads[workspace.LoadOpenPanel], loads[workspace.LoadSelected]
	if open+selected <= workspace.MaxToolsPerKind {
		return
	}
	n, when := open+selected, "a panel is open and a node is selected"
	if open > workspace.MaxToolsPerKind {
		n, when = open, "a panel is open"
	} else if selected > workspace.MaxToolsPerKind {
		n, when = selected, "a node is selected"
	}
	r.warn(TooManyTools, r.kindAt(r.kind.Contribution.At),
		fmt.Sprintf("it offers %d tools when %s; over %d, a turn loads none of them", n, when, workspace.MaxToolsPerKind),
		"Set load to search on the tools that are needed least.")
}

func (r *reviewer) checkContext() {
	c := &r.kind.Contribution
	if workspace.IsSetUpPanel(r.kind.Name) && len(c.Shares)+len(c.Context) > 0 {
		r.warn(DroppedContext, r.kindAt(c.SharesAt), "a set-up panel shares nothing, whatever its kind declares", "Remove shares and context.")
	} else if err := CheckContext(r.kind, r.secrets[normalize(r.kind.Name)], c.Context); err != nil {
		r.warn(DroppedContext, r.kindAt(c.At), "a turn drops the whole context: "+err.Error(),
			fmt.Sprintf("Show at most %d identifiers, each named in shares and one line of at most %d characters.",
				workspace.MaxIdentifiers, workspace.MaxIdentifierLen))
	}
}

// checkAsks warns of gaps for which the gate will fail the kind.
func (r *reviewer) checkAsks() {
	picked, forbids := map[string]bool{}, false
	for _, ask := range r.kind.Asks {
		forbids = forbids || ask.NoTools || len(ask.MustNotPick) > 0
		for _, name := range ask.WantedTools() {
			picked[name] = true
		}
	}
	tools := r.kind.Contribution.Tools
	for i := range tools {
		if !picked[tools[i].Name] {
			r.warn(NoMustPick, about(&tools[i]), "no ask must pick this tool, so the gate will fail the kind",
				"Add an ask with must_pick: "+tools[i].Name)
		}
	}
	if len(tools) > 0 && !forbids {
		r.warn(NoMustNotPick, r.kindAt(r.kind.Contribution.At), "no ask forbids a tool, so the gate will fail the kind",
			`Add an ask that needs none of its tools, with must_not_pick: "*"`)
	}
}
