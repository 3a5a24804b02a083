package review

import (
	"fmt"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/words/prose"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The platform's limits on a guide and a description, in sentences.
const (
	minSentences      = 3
	maxGuideSentences = 6
)

func (r *reviewer) checkGuide() {
	guide, s := r.kind.Contribution.Guide, r.kindAt(r.kind.Contribution.GuideAt)
	if r.kind.External && strings.TrimSpace(guide) == "" {
		return
	}
	sentences := prose.Sentences(guide)
	if n := len(sentences); n < minSentences || n > maxGuideSentences {
		r.refuse(BadGuide, s, "the guide has "+countSentences(n),
			fmt.Sprintf("Say what the kind is in %d to %d sentences; a longer reference belongs in profile.md.", minSentences, maxGuideSentences))
	}
	for _, sentence := range sentences {
		if prose.IsWorkingRule(sentence) {
			r.refuse(BadGuide, s, fmt.Sprintf("the guide gives a working rule: %.160q", sentence),
				"State it as a fact about the kind, or move it to the description of the tool that it concerns.")
		}
	}
	r.checkMentions(s, "the guide", guide)
}

func countSentences(n int) string {
	if n == 0 {
		return "no sentences"
	}
	return words.Counted(n, "sentence")
}

// describe reads a tool's description, which may send the reader to the kind's other tools.
func (r *reviewer) describe(tool *workspace.Tool) prose.Description {
	return prose.Describe(tool.Name, tool.Description, r.names...)
}

func (r *reviewer) checkDescription(tool *workspace.Tool) {
	d := r.describe(tool)
	var missing, examples, faults []string
	for _, part := range []struct {
		said          bool
		what, example string
	}{
		{d.Does, "what the tool does", `"Reads ..."`},
		{d.When, "when to use it", `"Use it when ..."`},
		{d.WhenNot, "when not to use it", `"Do not use it for ..."`},
		{d.Returns, "what it returns", `"Returns ..."`},
	} {
		if !part.said {
			missing, examples = append(missing, part.what), append(examples, part.example)
		}
	}
	fix := fmt.Sprintf("Give its parts sentences of their own: at least %d.", minSentences)
	if d.Sentences < minSentences {
		faults = append(faults, fmt.Sprintf("has %s (it needs %d)", countSentences(d.Sentences), minSentences))
	}
	if len(missing) > 0 {
		faults = append(faults, "does not say "+list(missing, "or"))
		fix = "Add what is missing in words particular to this tool, such as " + list(examples, "and")
	}
	if len(faults) > 0 {
		r.refuse(ThinDescription, about(tool), "the description "+list(faults, "and"), fix)
	}
	r.checkMentions(about(tool), "the description", tool.Description)
	r.checkMentions(about(tool), "the title", tool.Title)
}
