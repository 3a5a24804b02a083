package review

import (
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// checkRunnable is the review of a platform that has no registration review. It refuses
// only what no model could be sent, and gives at most one warning for each sort of thin description.
func (r *reviewer) checkRunnable() {
	for i := range r.kind.Contribution.Tools {
		tool := &r.kind.Contribution.Tools[i]
		r.checkSendableName(tool)
		if tool.Effect != "" && tool.Effect != workspace.Read && tool.Effect != workspace.Propose {
			r.refuse(WrongEffect, about(tool), fmt.Sprintf("it declares the effect %q", tool.Effect),
				"Set effect to read if the tool changes nothing, and otherwise to propose.")
		}
		r.checkSchemas(tool)
	}
	// Checking a schema also applies two rules of wording, which belong to the registration review.
	r.refusals = slices.DeleteFunc(r.refusals, func(f Finding) bool { return f.Rule == ForeignTool })
	r.warnings = slices.DeleteFunc(r.warnings, func(f Finding) bool { return f.Rule == VagueProperty })
	r.checkRequestSize()
	r.adviseOnWording()
}

func (r *reviewer) checkSendableName(tool *workspace.Tool) {
	if tool.Name == "" || len(tool.Name) > maxNameLen {
		r.refuse(BadName, about(tool), fmt.Sprintf("the name is %d characters long, and providers take 1 to %d", len(tool.Name), maxNameLen),
			"Rename the tool.")
	} else {
		r.reportObjections(about(tool), nameObjections(tool.Name)...)
	}
	r.checkUnique(tool) // tools of one name in different kinds were renamed when the workspace was loaded
}

func (r *reviewer) adviseOnWording() {
	var blank, noWhen []string
	for _, tool := range r.kind.Contribution.Tools {
		if tool.Description == "" {
			blank = append(blank, tool.Name)
		} else if d := r.describe(&tool); !d.When && !d.WhenNot {
			noWhen = append(noWhen, tool.Name)
		}
	}
	kind := r.kindAt(r.kind.Contribution.At)
	if len(blank) > 0 {
		r.warn(ThinDescription, kind, "there is no description of "+list(blank, "and"), "Say what each tool does, and when to use it.")
	}
	if len(noWhen) > 0 {
		r.warn(ThinDescription, kind, "no description says when to use "+list(noWhen, "or"),
			"If a model confuses a tool with another, add when to use it and when not to.")
	}
}
