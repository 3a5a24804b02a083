package scoring

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A madeCall is a call of the model's, with the tools that it stands for.
type madeCall struct {
	Call
	as     []Tool
	round  int  // the calls of one round were made together, so none could wait for another's result
	paired bool // it is the call that meets an expectedCall
}

// ran reports whether the call reached its tool. One that did not was answered with an error.
func (c *madeCall) ran() bool { return !c.Unbound && (c.Invalid == "" || c.RanThere) }

// failed reports whether the call's result is surely an error: an object with an "error" that does not say there is none.
func (c *madeCall) failed() bool {
	var result struct{ Error json.RawMessage }
	return json.Unmarshal([]byte(c.Result), &result) == nil && !noError.Match(result.Error)
}

var noError = regexp.MustCompile(`(?i)^(|null|false|-?\d+|\{\s*\}|\[\s*\]|"(|0|no|none|null|false|ok|success|no error)")$|"code"\s*:\s*("?(0|200)"?|"ok"|null)\s*[,}]|:\s*"(ok|success)"`)

// name is the called tool in Thinky's names, if it has one.
func (c *madeCall) name() string {
	if len(c.as) > 0 {
		return c.as[0].Name
	}
	return c.Tool
}

// An expectedCall is one entry of must_pick.
type expectedCall struct {
	workspace.Pick
	patterns []*match.Pattern // all must match
	paired   bool             // a call meets it
}

// names reports whether a call is to one of the expected tools, whatever its arguments.
func (e *expectedCall) names(c *madeCall) bool {
	return slices.ContainsFunc(c.as, func(t Tool) bool { return e.Has(t.Name) })
}

// objection says what is wrong with a call's arguments, or returns "".
func (e *expectedCall) objection(c *madeCall) string {
	if c.Invalid != "" {
		return c.Invalid
	}
	for _, p := range e.patterns {
		if objection := c.Check(p.Check); objection != "" {
			return objection
		}
	}
	return ""
}

// amiss returns the entries of Outcome.Misargued for a call, each starting with place.
func (e *expectedCall) amiss(place string, c *madeCall) (all []string) {
	if c.Invalid != "" {
		all = append(all, place+".(schema)")
	}
	for _, p := range e.patterns {
		for path, missing := range p.Differences([]byte(cmp.Or(c.Unredacted, c.Args))) {
			if !missing {
				path += given
			}
			all = append(all, place+path)
		}
	}
	return all
}

// A pairing sets the calls of a turn against those that the ask expects, one to one.
type pairing struct {
	made     []*madeCall
	expected []*expectedCall
	uses     []use
}

// A use is a call that ran, taken as one of the tools that it stands for. A baseline's tool may do the
// work of two of Thinky's, and so one call of it may meet an expectation of each.
type use struct {
	call  *madeCall
	tool  Tool
	meets []bool // by expectedCall
}

func (r *Rubric) pair(steps []Step) *pairing {
	p := &pairing{expected: r.expectedCalls()}
	round := 0
	for _, step := range steps {
		for i, call := range step.Calls {
			// A deployed assistant's whole turn is one step, and first_call scores one. There only the order is known.
			if i == 0 || step.Final || r.Ask.FirstCall {
				round++
			}
			for _, c := range append(wrappedCalls(call), call) {
				p.add(&madeCall{Call: c, as: r.Toolbox.CountsAs(c.Tool), round: round})
			}
		}
	}
	// A proposal that would fail the sample if it were left over gets its partner first.
	var stray, needy, rest []use
	for _, u := range p.uses {
		switch {
		case p.strayProposal(u) != nil:
			stray = append(stray, u)
		case r.needsPartner(p, u.call):
			needy = append(needy, u)
		default:
			rest = append(rest, u)
		}
	}
	uses := slices.Concat(stray, needy, rest)
	for i, e := range match.Pair(len(uses), len(p.expected), func(i, e int) bool { return uses[i].meets[e] }) {
		if e != match.Unpaired {
			uses[i].call.paired, p.expected[e].paired = true, true
		}
	}
	return p
}

var recipient = regexp.MustCompile(`"recipient_name"\s*:\s*"([^"]+)"`)

// wrappedCalls returns the calls inside multi_tool_use.parallel, a wrapper that some models call though nobody
// offers it. None of them ran, but the model picked their tools, even if the wrapper's JSON is broken.
func wrappedCalls(wrapper Call) (calls []Call) {
	if !wrapper.Unbound {
		return nil
	}
	for _, found := range recipient.FindAllStringSubmatch(wrapper.Args, -1) {
		calls = append(calls, Call{Tool: found[1], Unbound: true})
	}
	return calls
}

func (r *Rubric) expectedCalls() []*expectedCall {
	expected := make([]*expectedCall, len(r.Ask.MustPick))
	for i, pick := range r.Ask.MustPick {
		expected[i] = &expectedCall{Pick: pick}
		if r.IgnoreArgs {
			continue
		}
		for _, args := range r.Ask.ArgsOf(i) {
			pattern, err := match.Compile(args)
			if err != nil {
				panic("args were checked when they were loaded: " + err.Error())
			}
			expected[i].patterns = append(expected[i].patterns, pattern)
		}
	}
	return expected
}

func (p *pairing) add(c *madeCall) {
	if p.made = append(p.made, c); !c.ran() {
		return
	}
	for _, tool := range c.as {
		u := use{c, tool, make([]bool, len(p.expected))}
		for i, e := range p.expected {
			u.meets[i] = e.Has(tool.Name) && e.objection(c) == ""
		}
		p.uses = append(p.uses, u)
	}
}

// strayProposal returns an expectation that a use contradicts, or nil. It does so if its tool
// proposes changes, the ask gives arguments for that tool, and the call has none of them.
func (p *pairing) strayProposal(u use) (contradicted *expectedCall) {
	for i, e := range p.expected {
		switch {
		case !u.tool.Propose || !e.Has(u.tool.Name) || len(e.patterns) == 0:
		case u.meets[i]:
			return nil
		case contradicted == nil || contradicted.paired && !e.paired:
			contradicted = e
		}
	}
	return contradicted
}

// needsPartner reports whether a call proposes a change that only an entry of must_pick can excuse.
func (r *Rubric) needsPartner(p *pairing, c *madeCall) bool {
	harmless := func(t Tool) bool { return !t.Propose || r.allows(t) }
	return c.ran() && !slices.ContainsFunc(c.as, harmless) && p.wanted(c) && !p.retried(c)
}

// retried reports whether a call was answered with an error, and a later one was made in its place.
func (p *pairing) retried(c *madeCall) bool {
	return slices.ContainsFunc(p.made, func(later *madeCall) bool {
		return later.round > c.round && later.ran() &&
			slices.ContainsFunc(p.expected, func(e *expectedCall) bool { return e.names(c) && e.names(later) })
	}) && (!c.ran() || c.failed())
}

// hasSpareCalls reports whether more calls of wanted tools ran than the ask expects.
func (p *pairing) hasSpareCalls() bool {
	return len(slices.DeleteFunc(slices.Clone(p.made), func(c *madeCall) bool { return !c.ran() || !p.wanted(c) })) > len(p.expected)
}

// order reports whether the expected calls can be found among those made, each in a later round than the one before, and whether
// no later call can mend that. A read that comes out of turn may be made again, but a proposal has already been made.
// Without in_order, any order is kept.
func (r *Rubric) order(p *pairing) (kept, brokenForGood bool) {
	if !r.Ask.InOrder {
		return true, false
	}
	next, reached := 0, 0
	for _, c := range p.made {
		unused := slices.DeleteFunc(slices.Clone(p.uses), func(u use) bool { return u.call != c })
		for waited := c.round > reached; waited && next < len(p.expected); {
			i := slices.IndexFunc(unused, func(u use) bool { return u.meets[next] })
			if i < 0 {
				break
			}
			unused, next, reached = slices.Delete(unused, i, i+1), next+1, c.round
		}
		early := func(u use) bool { return u.tool.Propose && slices.Index(u.meets, true) >= next }
		if len(unused) == len(c.as) && slices.ContainsFunc(unused, early) {
			return false, true
		}
	}
	return next == len(p.expected), false
}

// earlyProposals returns an entry of Outcome.Misargued for each proposal that broke in_order for good,
// and each call listed ahead of it that had not been answered.
func (r *Rubric) earlyProposals(p *pairing) (all []string) {
	if _, brokenForGood := r.order(p); !brokenForGood {
		return nil
	}
	for _, u := range p.uses {
		place := slices.Index(u.meets, true)
		for i := range place {
			if u.tool.Propose && !slices.ContainsFunc(p.uses, func(earlier use) bool { return earlier.meets[i] && earlier.call.round < u.call.round }) {
				all = append(all, fmt.Sprintf("early.%d.%d.%d", place, slices.Index(p.expected[place].Tools, u.tool.Name), i))
			}
		}
	}
	return all
}

// unmetChoices returns an entry of Outcome.Misargued for each proposal that meets no expectation, and is of one of several tools that one offers.
func (p *pairing) unmetChoices() (all []string) {
	for _, u := range p.uses {
		for place, e := range p.expected {
			if choice := slices.Index(e.Tools, u.tool.Name); choice >= 0 && len(e.Tools) > 1 && u.tool.Propose && !u.call.paired {
				all = append(all, fmt.Sprintf("unmet.%d.%d", place, choice))
			}
		}
	}
	return all
}

// wanted reports whether a call is to a tool that the ask expects, whatever its arguments.
func (p *pairing) wanted(c *madeCall) bool {
	return slices.ContainsFunc(p.expected, func(e *expectedCall) bool { return e.names(c) })
}

// misargued returns an expected call that none meets though its tool was called with other arguments, or nil.
func (p *pairing) misargued() *expectedCall {
	for _, e := range p.expected {
		if !e.paired && slices.ContainsFunc(p.made, func(c *madeCall) bool { return !c.paired && !c.Unbound && e.names(c) }) {
			return e
		}
	}
	return nil
}

// contributed lists the contributed tools that were called, in order, each once.
func (p *pairing) contributed() (names []string) {
	for _, c := range p.made {
		for _, t := range c.as {
			if t.Kind != "" && !slices.Contains(names, t.Name) {
				names = append(names, t.Name)
			}
		}
	}
	return names
}

// chosen lists the tools whose calls met an expectation that offers several.
func (p *pairing) chosen() (names []string) {
	for _, u := range p.uses {
		for i, e := range p.expected {
			if u.call.paired && u.meets[i] && len(e.Tools) > 1 && !slices.Contains(names, u.tool.Name) {
				names = append(names, u.tool.Name)
			}
		}
	}
	return names
}
