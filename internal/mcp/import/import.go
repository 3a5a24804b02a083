// Package mcpimport turns listings of tools into kinds, with asks to start from, and brings such kinds up to date.
package mcpimport

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/mcp/snapshot"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Options say which tools are imported, and under what names.
type Options struct {
	Kind   string   // for the tools that name no kind; or the one listed kind to import
	Only   []string // globs over the listed names
	Prefix bool     // rename tools to <kind>_<name>
	Update bool     // a kind that exists is brought up to date, and is no error
}

// A Source is one listing to import.
type Source struct {
	*mcpclient.Listing
	// Name is that of the server, if it has one. It takes the place of Options.Kind.
	Name string
	// File is the workspace's file that holds the listing, if one does.
	File *workspace.Import
}

// Imported is what an import wrote.
type Imported struct {
	Protocol  string   `json:"protocol,omitempty"` // the version of MCP, if one server was asked
	Workspace bool     `json:"workspace"`          // thinkyeval.yaml was written too
	Kinds     []Kind   `json:"kinds"`
	Warnings  []string `json:"warnings"`
}

// A Kind is one imported kind.
type Kind struct {
	Kind    string            `json:"kind"`
	Tools   []string          `json:"tools"`
	Updated bool              `json:"updated,omitempty"` // it was there before, and its asks were kept
	Changes []snapshot.Change `json:"changes,omitempty"`
	Copy    string            `json:"copy,omitempty"` // where in the workspace the contribution file is kept as it was before
}

// An importer holds the state of one import.
type importer struct {
	Imported
	opts Options
	ws   *workspace.Workspace
}

func (i *importer) warn(format string, args ...any) {
	i.Warnings = append(i.Warnings, fmt.Sprintf(format, args...))
}

// warnOf gives one warning for all the tools that it concerns, if any.
func (i *importer) warnOf(tools []string, message string) {
	if len(tools) > 0 {
		i.warn("%s: %s", message, words.List(tools, 8))
	}
}

// Import writes the sources' kinds in dir, and a platform file if there is none. If any kind cannot be imported it writes nothing.
func Import(ctx context.Context, dir string, sources []Source, opts Options) (*Imported, error) {
	i := &importer{Imported: Imported{Workspace: !workspace.Exists(dir), Warnings: []string{}}, opts: opts, ws: newWorkspace(dir, sources)}
	if len(sources) == 1 {
		i.Protocol = sources[0].Protocol
	}
	var err error
	if !i.Workspace {
		if i.ws, err = workspace.Load(ctx, dir); err != nil {
			return nil, err
		}
	}
	groups, err := i.groups(sources)
	if err != nil {
		return nil, err
	}
	drafts := make([]*draft, len(groups))
	for n, g := range groups {
		if drafts[n], err = i.draft(g); err != nil {
			return nil, err
		}
	}
	if err := i.place(drafts); err != nil {
		return nil, err
	}
	reviews := review.All(i.ws)
	i.warnOfReview(drafts, reviews)
	asks, err := i.starterAsks(ctx, drafts, reviews)
	if err != nil {
		return nil, err
	}
	return &i.Imported, i.write(drafts, asks)
}

// newWorkspace is on the plain platform, unless a tool is marked as one of OpenX's. It then
// has no review list, because on that platform a tool's effect is never taken from its own declaration.
func newWorkspace(dir string, sources []Source) *workspace.Workspace {
	p := workspace.Platform{Name: workspace.Plain, Assistant: workspace.Assistant{
		Model:   workspace.Builtin,
		Posture: "You are a helpful assistant. Call a tool when the request needs one.",
	}}
	for _, source := range sources {
		if slices.ContainsFunc(source.Tools, func(t mcpclient.Tool) bool { return t.Meta.Kind != "" || t.Meta.Effect != "" || t.Meta.Load != "" }) {
			p.Name = workspace.OpenX
		}
	}
	return &workspace.Workspace{Dir: dir, Platform: p}
}

// place puts the drafts in the workspace in memory, which is then as it will be when it is next loaded.
func (i *importer) place(drafts []*draft) error {
	kinds := make([]*workspace.Kind, len(drafts))
	for n, d := range drafts {
		i.ws.Kinds = slices.DeleteFunc(i.ws.Kinds, func(k *workspace.Kind) bool { return k.Name == d.name })
		kinds[n] = &workspace.Kind{Name: d.name, Contribution: d.contribution}
		kinds[n].Contribution.Tools = slices.Clone(d.contribution.Tools)
	}
	err := i.ws.Add(kinds...)
	i.ws.NameTools()
	return err
}

func (i *importer) write(drafts []*draft, asks map[string][]byte) error {
	for _, d := range drafts {
		written := Kind{Kind: d.name, Updated: d.earlier != nil}
		for _, t := range d.contribution.Tools {
			written.Tools = append(written.Tools, t.Name)
		}
		if written.Updated {
			written.Changes = snapshot.Changes(d.earlier, &d.contribution)
		}
		if !written.Updated || len(written.Changes) > 0 || workspace.Digest(d.earlier.ImportedFrom) != workspace.Digest(d.contribution.ImportedFrom) {
			var err error
			if written.Copy, err = workspace.RewriteContribution(i.ws.Dir, d.name, d.contribution); err != nil {
				return err
			}
		}
		i.Kinds = append(i.Kinds, written)
	}
	if err := workspace.WriteFiles(i.ws.Dir, asks); err != nil || !i.Workspace {
		return err
	}
	// A folder of results that is there already is the user's own, and git must go on seeing it.
	if _, err := os.Lstat(filepath.Join(i.ws.Dir, "results")); err != nil {
		if err := workspace.WriteFiles(i.ws.Dir, map[string][]byte{"results/.gitignore": []byte("*\n")}); err != nil {
			return err
		}
	}
	return workspace.WritePlatform(i.ws.Dir, &i.ws.Platform)
}

// warnOfReview says which tools a model will see under another name, and which names and schemas the review refuses.
func (i *importer) warnOfReview(drafts []*draft, reviews []review.Review) {
	var renamed []string
	refused := map[string][]string{}
	for n, k := range i.ws.Kinds {
		if !slices.ContainsFunc(drafts, func(d *draft) bool { return d.name == k.Name }) {
			continue
		}
		renamed = append(renamed, slices.Sorted(maps.Values(k.Renaming()))...)
		for _, f := range reviews[n].Refusals {
			if refused[f.Rule] = append(refused[f.Rule], f.Tool); f.Rule == review.BadSchema && len(refused[f.Rule]) == 1 {
				i.warn("the review refuses the schema of %s: %s", f.Tool, f.Reason)
			}
		}
	}
	if others := refused[review.BadSchema]; len(others) > 1 {
		i.warnOf(others[1:], "it refuses these tools' schemas too, and `thinkyeval review` says why")
	}
	i.warnOf(renamed, "offered to the model under these names, since two kinds have the name or providers refuse a character in it")
	i.warnOf(refused[review.DuplicateName], "the review refuses these names, which are taken already (--prefix tells them apart)")
	switch {
	case !i.ws.Platform.Rules().RegistrationReview:
		i.warnOf(refused[review.BadName], "the review refuses these names, as providers take up to 64 characters")
	case i.opts.Prefix:
		i.warnOf(refused[review.BadName], "these names still need a verb and a noun after the kind, within 64 characters, so rename them in contribution.yaml")
	default:
		i.warnOf(refused[review.BadName], "the review refuses names that are not <kind>_<verb>_<noun> (--prefix adds the kind)")
	}
}
