package mcpimport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/mcp/snapshot"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A draft is a kind's contribution before it is written.
type draft struct {
	name         string
	contribution workspace.Contribution
	earlier      *workspace.Contribution // nil for a new kind
}

func (i *importer) draft(g *group) (*draft, error) {
	earlier, err := i.earlier(g.name)
	if err != nil {
		return nil, err
	}
	d := &draft{name: g.name, contribution: workspace.Contribution{Kind: g.name}, earlier: earlier}
	if earlier != nil {
		d.contribution = *earlier
	}
	c, rules := &d.contribution, i.ws.Platform.Rules()
	c.ImportedFrom = g.source.File
	renamed, err := snapshot.SettleNames(rules, g.name, g.tools, i.opts.Prefix || snapshot.WasPrefixed(g.name, g.tools, c.Tools))
	if err != nil {
		return nil, err
	}
	if g.tools[0].Meta.Kind == "" {
		c.Guide = snapshot.MentionAs(snapshot.Guide(rules, g.source.Listing, c.Guide), renamed)
	}
	before := c.Tools
	if c.Tools, err = snapshot.Tools(rules, g.tools, before); err != nil {
		return nil, err
	}
	i.warnOfEffects(g, before, c.Tools)
	if earlier != nil {
		i.warnOfAsks(d)
	} else if c.Tools[0].Load == workspace.LoadSearch && g.tools[0].Meta.Load == "" {
		i.warn("%s has %d tools and a turn loads at most %d of a kind, so they load by search; `run %[1]s --bind-all` shows how the model picks among them all",
			g.name, len(c.Tools), workspace.MaxToolsPerKind)
	}
	return d, nil
}

// earlier returns the contribution that an update starts from, or nil if the kind's folder is empty or absent.
func (i *importer) earlier(kind string) (*workspace.Contribution, error) {
	entries, err := os.ReadDir(filepath.Join(i.ws.Dir, "evals", kind))
	k := i.ws.Kind(kind)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case i.ws.Platform.HasHook(kind):
		return nil, fmt.Errorf("there is already a kind called %q, whose tools come from its hook, so nothing was written", kind)
	case len(entries) == 0:
		return nil, nil
	case !i.opts.Update || k == nil:
		return nil, fmt.Errorf("there is already a kind called %q, so nothing was written; --update brings its tools up to date and keeps its asks", kind)
	case k.Version != "":
		return new(k.Declared()), nil
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(strings.ToLower(e.Name()), "contribution.") }):
		return nil, fmt.Errorf("nothing was written, since what you corrected in %s would be lost: %w", kind, k.Unreadable[0])
	}
	return &workspace.Contribution{Kind: kind}, nil
}

func (i *importer) warnOfEffects(g *group, before, after []workspace.Tool) {
	var unmarked, contrary, revoked []string
	for n, t := range g.tools {
		was := slices.IndexFunc(before, func(was workspace.Tool) bool { return was.Name == t.Name })
		switch effect := after[n].Effect; {
		case t.Meta.Effect != "" && effect != t.Hinted():
			contrary = append(contrary, t.Name)
		case t.Meta.Effect != "":
		case was < 0 && t.Annotations.ReadOnly == nil:
			unmarked = append(unmarked, t.Name)
		case was >= 0 && before[was].Effect == workspace.Read && effect != workspace.Read:
			revoked = append(revoked, t.Name)
		}
	}
	i.warnOf(unmarked, g.name+": taken to change things, so a call that no ask wants will fail; in evals/"+g.name+"/contribution.yaml, set effect to read on those that change nothing")
	i.warnOf(contrary, g.name+": imported with the effect in _meta, which readOnlyHint contradicts")
	i.warnOf(revoked, g.name+": changed from read to propose, as the listing does not say that they are read-only; set effect to read again on those that change nothing")
}

// warnOfAsks says what an update leaves to do in the kind's asks, which it never edits.
func (i *importer) warnOfAsks(d *draft) {
	var unasked, gone []string
	k := i.ws.Kind(d.name)
	renaming := k.Renaming()
	for _, change := range snapshot.Changes(d.earlier, &d.contribution) {
		asked := slices.ContainsFunc(k.Asks, func(a *workspace.Ask) bool { return a.Wants(change.Tool) || a.Wants(renaming[change.Tool]) })
		if change.Change == snapshot.Removed && asked {
			gone = append(gone, change.Tool)
		} else if change.Change != snapshot.Removed && change.Tool != "" && change.Field != snapshot.HintField && !asked && (len(k.Asks) > 0 || !k.Broken()) {
			unasked = append(unasked, change.Tool)
		}
	}
	i.warnOf(gone, d.name+": the kind cannot run until you remove the asks for these tools, which are gone")
	i.warnOf(slices.Compact(unasked), d.name+": the gate will want an ask for each of these new or changed tools")
}
