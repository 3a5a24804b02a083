package workspace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/match"
)

// An askChecker checks the asks of one kind, or the cases of one baseline.
type askChecker struct {
	*file
	known  *known           // nil if names cannot be checked
	own    map[string]*Tool // the tools that go first in this file's results
	unread bool             // the kind's contribution could not be read, so any name may be its tool's
	// renaming turns the names that the kind declares into those that the model is given.
	renaming Renaming
	// reviewed is the review list, for a baseline: a tool on it is no slip of the baseline's.
	reviewed map[string]Effect
	baseline bool  // the asks are a baseline's cases, whose args are not used
	kinds    Names // those whose tools "*" stands for
}

func (c *askChecker) check(n *document.Node, a *Ask) {
	if a.Text == "" {
		c.Errorf(n, `this ask has no text; give the user's message as "ask"`)
	}
	if len(a.MustPick)+len(a.MustNotPick)+len(a.Says)+len(a.NeverSays)+len(a.Intent) == 0 && !a.NoTools {
		c.Errorf(n, "this ask expects nothing; give it must_pick, must_not_pick, no_tools, says, never_says or intent")
	}
	c.checkPicks(n, a)
	if c.baseline && n.Has("min_pass_rate") {
		c.Errorf(n.Field("min_pass_rate"), "min_pass_rate has no meaning for a baseline's case, which is only compared with the baseline; remove it, or move the case to the kind's asks")
	} else {
		checkPassRate(c.file, n, a.MinPassRate)
	}
	if c.baseline && len(a.Scenes) > 0 {
		c.Errorf(n.Field("scenes"), "scenes has no meaning for a baseline's case, which no night plays; remove it, or move the case to the kind's asks")
	}
	c.checkPhrases(n, a)
	c.checkScene(n, a)
	if a.Args != nil {
		checkArgs(c.Decoder, n.Field("args"), a.Args)
	}
	if a.System != "" && c.known != nil && !c.known.bare {
		c.Errorf(n.Field("system"), "a system message needs assistant.bare; here the prompt comes from the platform's posture and the kinds' guides")
	}
	settleNow(c.file, n, &a.Now)
	if c.known != nil && !c.unread {
		c.checkNames(n, a)
		c.checkHistory(n, a)
		c.checkExpectedArgs(n, a)
		c.checkResults(n.Field("results"), a.Results)
	}
}

// checkPicks finds asks that no choice of tools could pass, and keys that would do nothing.
func (c *askChecker) checkPicks(n *document.Node, a *Ask) {
	permitted := func(tool string) bool { return !slices.Contains(a.MustNotPick, tool) }
	for _, tool := range a.WantedTools() {
		if !permitted(tool) {
			c.Errorf(n.Field("must_not_pick"), "%.100q is in both must_pick and must_not_pick", tool)
		}
	}
	for _, tool := range a.Allow {
		if !permitted(tool) {
			c.Errorf(n.Field("allow"), "%.100q is in both allow and must_not_pick", tool)
		}
	}
	if a.NoTools && len(a.MustPick)+len(a.Allow) > 0 {
		c.Errorf(n.Field("no_tools"), "no_tools forbids every call, so it cannot go with must_pick or allow")
	}
	if len(a.MustPick) == 0 && a.Args != nil {
		c.Errorf(n.Field("args"), "args needs a must_pick, whose call it describes")
	}
	if len(a.MustPick) == 0 && a.Exactly {
		c.Errorf(n.Field("exactly"), "exactly needs a must_pick; to forbid every call, write no_tools: true")
	}
	if a.Exactly && len(a.Allow) > 0 {
		c.Errorf(n.Field("exactly"), "exactly forbids every call that must_pick does not list, so it cannot go with allow")
	}
	if len(a.MustPick) == 0 && a.InOrder {
		c.Errorf(n.Field("in_order"), "in_order needs a must_pick, whose calls it orders")
	}
}

func (c *askChecker) checkPhrases(n *document.Node, a *Ask) {
	banned := slices.Concat(a.NeverSays...)
	sayable := func(wording string) bool {
		return !slices.ContainsFunc(banned, match.NewText(wording).MaySay)
	}
	for _, phrase := range a.Says {
		if !slices.ContainsFunc(phrase, sayable) {
			c.Errorf(n.Field("never_says"), "%.100q is in both says and never_says", phrase[0])
		}
	}
}

// checkHistory warns of past calls to tools that no kind has.
func (c *askChecker) checkHistory(ask *document.Node, a *Ask) {
	for i, exchange := range a.History {
		for j, call := range exchange.Calls {
			c.known.warnOfTool(c.file, ask.Field("history").Item(i).Field("calls").Item(j), "history", call.Tool)
		}
	}
}

// settleNow respells a time as RFC 3339. Its zone is kept, since the model is told the local time.
func settleNow(f *file, parent *document.Node, now *string) {
	if *now == "" {
		return
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, strings.Replace(*now, " ", "T", 1)); err == nil {
			*now = t.Format(time.RFC3339)
			return
		}
	}
	f.Expected(parent.Field("now"), "a date and time with its zone, such as 2027-01-04T09:00:00Z")
}

func (c *askChecker) checkNames(n *document.Node, a *Ask) {
	for i, pick := range a.MustPick {
		for _, tool := range pick.Tools {
			c.requireTool(n.Field("must_pick").Item(i), tool)
		}
	}
	for i, tool := range a.MustNotPick {
		if tool != AnyOwnTool {
			c.requireTool(n.Field("must_not_pick").Item(i), tool)
		}
	}
	c.checkAllow(n, a.Allow)
	// A kind that could not be read may be the one that declares the intent.
	if a.Intent != "" && !c.known.intents[a.Intent] && len(c.known.unread) == 0 {
		c.unknown(n.Field("intent"), "intent", a.Intent, sortedKeys(c.known.intents))
	}
}

func (c *askChecker) checkAllow(parent *document.Node, tools Names) {
	for i, tool := range tools {
		c.known.warnOfTool(c.file, parent.Field("allow").Item(i), "allow", tool)
	}
}

func (c *askChecker) requireTool(n *document.Node, tool string) {
	if c.known.mayExist(tool) {
		return
	}
	k := c.known.kindOf(tool)
	if k == nil || c.reviewed[tool] == "" {
		c.unknown(n, "tool", tool, c.known.toolNames())
		return
	}
	// The pack has dropped or renamed the tool, which must not stop the other kinds.
	message := fmt.Sprintf("this baseline needs %.100q, which %s does not contribute", tool, k.Name)
	if !slices.ContainsFunc(k.Unreadable, func(p Problem) bool { return p.Message == message }) {
		k.Unreadable = append(k.Unreadable, Problem{Position: c.At(n), Message: message})
	}
}

// checkResults checks that each tool exists, and that what it answers fits its output schema.
func (c *askChecker) checkResults(n *document.Node, results Results) {
	if len(results) == 0 || c.known == nil || c.unread {
		return
	}
	for i := range n.Items {
		entry := &n.Items[i]
		tool, own := c.own[entry.Key]
		switch {
		case own:
		case entry.Key == SearchTool && !c.known.plain && !c.baseline:
			c.Errorf(entry, "%s really searches, so the model would never get this result; remove it", SearchTool)
		case c.known.mayBeOfAbsentKind(entry.Key):
			c.known.warnOfTool(c.file, entry, "results", entry.Key)
		default:
			c.requireTool(entry, entry.Key)
			tool = c.known.tools[entry.Key]
		}
		for j, r := range results[entry.Key] {
			if !c.baseline {
				c.checkFit(entry.Field(casesKey).Item(j).Field("args"), r.Args, Names{entry.Key})
			}
			if tool == nil || tool.OutputSchema == nil || r.Value == nil || c.known.output(tool).Err() != nil { // the review refuses a broken schema
				continue
			}
			if err := c.known.output(tool).Check(r.Value); err != nil {
				c.Errorf(entry, "this result does not fit the output_schema of %s: %v", tool.Name, err)
			}
		}
	}
}
