package traces

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A tool is one that the workspace knows.
type tool struct {
	name     string
	kind     *workspace.Kind // nil for a core tool
	proposes bool
	output   workspace.JSON
	schema   func() *schema.Schema // of output
}

// A toolbox finds tools by the names under which clients log them. A name that could mean two tools has a nil entry.
type toolbox map[string]*tool

func newToolbox(ws *workspace.Workspace) toolbox {
	box, exact := toolbox{}, toolbox{}
	for _, k := range ws.Kinds {
		for _, t := range k.Contribution.Tools {
			found := &tool{t.Name, k, ws.Platform.EffectOf(k, &t) == workspace.Propose, t.OutputSchema, sync.OnceValue(func() *schema.Schema { return schema.New(t.OutputSchema) })}
			exact[t.Name] = found
			for _, prefix := range []string{"", k.Name + "_", k.Name + "__", k.Name + ".", k.Name + "-", "mcp__" + k.Name + "__", "mcp_" + k.Name + "_"} {
				if _, taken := box[prefix+t.OwnName()]; taken {
					box[prefix+t.OwnName()] = nil
				} else {
					box[prefix+t.OwnName()] = found
				}
			}
		}
	}
	for _, t := range ws.Platform.Assistant.CoreTools {
		exact[t.Name] = &tool{name: t.Name}
	}
	if ws.Platform.Rules().Search {
		exact[workspace.SearchTool] = &tool{name: workspace.SearchTool}
	}
	maps.Copy(box, exact)
	return box
}

// A candidate is an ask that was made from a chat and is not yet written.
type candidate struct {
	*workspace.Ask
	chat   *chat
	kind   *workspace.Kind
	unfit  int // results that were left out because they do not fit their tool's output schema
	hidden int // values that were replaced
}

// candidate makes an ask of a chat's last exchange, with its history and results but no expectation.
func (box toolbox) candidate(c *chat) *candidate {
	made := &candidate{chat: c, Ask: &workspace.Ask{Text: c.last().user}}
	for _, e := range c.exchanges[:len(c.exchanges)-1] {
		past := workspace.Exchange{User: e.user, Assistant: e.assistant}
		for _, call := range e.calls {
			name := call.tool
			if t := box[name]; t != nil {
				name = t.name
			}
			past.Calls = append(past.Calls, workspace.PastCall{Tool: name, Args: jsonOf(call.args), Result: jsonOf(call.result)})
		}
		made.History = append(made.History, past)
	}
	made.Results = workspace.Results{}
	for _, call := range c.last().calls {
		t := box[call.tool]
		if t == nil || call.result == nil || t.kind == nil && t.name == workspace.SearchTool { // a search is run, not replayed
			continue
		}
		if result, fits := t.result(call); fits {
			made.Results[t.name] = append(made.Results[t.name], result)
		} else {
			made.unfit++
		}
	}
	for name, cases := range made.Results {
		made.Results[name] = withLastAsDefault(cases)
	}
	return made
}

func jsonOf(n *document.Node) workspace.JSON {
	if n == nil {
		return nil
	}
	return n.AppendJSON(nil)
}

// result returns what answers a call with the same arguments, and whether the tool's output schema allows it.
func (t *tool) result(c *call) (r workspace.Result, fits bool) {
	if c.args != nil && len(c.args.Items) > 0 {
		r.Args = fmt.Appendf(nil, `{"$literal":%s}`, jsonOf(c.args))
	}
	if r.Value = jsonOf(c.result); c.failed {
		return workspace.Result{Args: r.Args, Error: cmp.Or(turn.Text(r.Value), "failed")}, true
	}
	if t.output == nil || t.schema().Check(r.Value) == nil {
		return r, true
	}
	// A client logs a result's text, while many servers declare that text as the one member of an object.
	if declared, err := document.ParseJSON("", t.output); err == nil && len(get(declared, "properties").Items) == 1 {
		member := *c.result
		member.Key = get(declared, "properties").Items[0].Key
		r.Value = jsonOf(&document.Node{Shape: document.Object, Items: []document.Node{member}})
	}
	return r, t.schema().Check(r.Value) == nil
}

// withLastAsDefault lets a tool's last result answer any call that the cases before it do not.
// An earlier call without arguments is left out, since its case would answer every call.
func withLastAsDefault(cases []workspace.Result) []workspace.Result {
	last := cases[len(cases)-1]
	last.Args = nil
	return append(slices.DeleteFunc(cases[:len(cases)-1], func(r workspace.Result) bool { return r.Args == nil }), last)
}

// expectCalls has the ask expect each contributed tool that was called, and files it under the kind of the first.
// A tool that proposes changes is expected once for each call, unless that tries a failed one again.
func (im *importer) expectCalls(c *candidate) error {
	last, failed := c.chat.last(), map[string][]*call{} // by tool, those not yet tried again
	for _, call := range last.calls {
		retries := len(failed[call.tool]) > 0 && failed[call.tool][0].after < call.after
		if retries {
			failed[call.tool] = failed[call.tool][1:]
		}
		switch t := im.tools[call.tool]; {
		case t == nil:
			return fmt.Errorf("it calls %.80q, which names no one tool of this workspace", call.tool)
		case t.kind != nil && (!c.Wants(t.name) || t.proposes && !retries):
			c.MustPick, c.kind = append(c.MustPick, workspace.Picks(t.name)...), cmp.Or(c.kind, t.kind)
		}
		if call.failed || call.result != nil && call.result.Has("error") {
			failed[call.tool] = append(failed[call.tool], call)
		}
	}
	switch c.Tags = (workspace.Names{Unchecked}); {
	case c.kind != nil:
		return nil
	case !last.answered:
		return errors.New("it ends before the assistant's answer")
	case im.ws.Platform.Rules().OffersAllTools:
		c.NoTools = true
	default: // a search or a core tool is harmless
		c.MustNotPick = workspace.Names{workspace.AnyOwnTool}
	}
	return nil
}

// expectCorrection has the ask expect what the options say, and files it under the kind of the first tool that they name.
func (im *importer) expectCorrection(c *candidate) error {
	for i, name := range slices.Concat(im.opts.MustPick, im.opts.MustNotPick) {
		wanted := i < len(im.opts.MustPick)
		if t := im.tools[name]; t != nil {
			name, c.kind = t.name, cmp.Or(c.kind, t.kind)
		} else if wanted || name != workspace.AnyOwnTool {
			return errors.New(document.Unknown("tool", name, slices.Sorted(maps.Keys(im.tools))))
		}
		if wanted {
			c.MustPick = append(c.MustPick, workspace.Picks(name)...)
		} else {
			c.MustNotPick = append(c.MustNotPick, name)
		}
	}
	c.Tags = workspace.Names{Regression}
	return nil
}

// defaultKind returns the kind for an ask that names no tool: that of --kind, or of the chat's latest call, or the only one. It may be nil.
func (im *importer) defaultKind(c *chat) *workspace.Kind {
	if im.opts.Kind != nil {
		return im.opts.Kind
	}
	for _, e := range slices.Backward(c.exchanges) {
		for _, call := range slices.Backward(e.calls) {
			if t := im.tools[call.tool]; t != nil && t.kind != nil {
				return t.kind
			}
		}
	}
	if len(im.ws.Kinds) == 1 {
		return im.ws.Kinds[0]
	}
	return nil
}
