package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/schema"
)

// A pack is a Kind while it is being read.
type pack struct {
	*Kind
	folder   folder
	absent   bool // its hook contributed nothing
	warnings []Problem
}

// readKinds reads every contribution first, since any ask may name any kind's tools.
func (l *loader) readKinds(ctx context.Context) {
	packs := l.findPacks()
	inParallel(packs, l.readContribution)
	l.runHooks(ctx, packs)
	inParallel(packs, l.refuseSchemaSlips)
	for _, p := range packs {
		if !p.absent {
			l.Kinds = append(l.Kinds, p.Kind)
		}
	}
	if l.refresh != nil {
		l.refreshErr = l.refresh(ctx, l.Workspace)
	}
	l.NameTools()
	l.known = l.index()
	inParallel(packs, l.readAsksAndProfile)
	inParallel(packs, l.refuseStaleImport)
	for _, p := range packs {
		l.Warnings = append(l.Warnings, p.warnings...)
	}
}

func (l *loader) findPacks() (packs []*pack) {
	names := slices.Collect(maps.Keys(l.Platform.Kinds))
	evals := l.list("evals")
	for _, name := range evals.names {
		// A link that cannot be followed is kept, so that its kind is refused and not overlooked.
		if isFolder, err := evals.isFolder(name); isFolder || err != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		packs = append(packs, &pack{Kind: &Kind{Name: name}})
	}
	return packs
}

func (p *pack) finish(f *file) {
	p.Unreadable = append(p.Unreadable, byLine(f.Problems)...)
	p.warnings = append(p.warnings, byLine(f.Warnings)...)
}

func (l *loader) readContribution(p *pack) {
	var err error
	if p.folder, err = list(l.root, path.Join("evals", p.Name)); err != nil {
		p.Unreadable = append(p.Unreadable, problemOf(p.folder.path, err))
		return
	}
	f := p.folder.open("contribution")
	hooked := l.Platform.HasHook(p.Name)
	switch {
	case hooked && f != nil:
		p.warnings = append(p.warnings, problemIn(f.File, "is not read, since the kind has a hook"))
	case f != nil:
		p.decodeContribution(f)
		p.Source = f.root
		p.finish(f)
	case l.Platform.Kinds[p.Name].Server != nil:
		p.Unreadable = append(p.Unreadable, problemIn(p.folder.path, "has no contribution.yaml; `thinkyeval import mcp --update` writes it from the kind's server"))
	case !hooked:
		p.Unreadable = append(p.Unreadable, problemIn(p.folder.path, "has no contribution.yaml"))
	}
}

// decodeContribution leaves the kind without a contribution or a Version if the file has any fault.
func (k *Kind) decodeContribution(f *file) {
	var c Contribution
	if !decodeFile(f, &c) {
		return
	}
	for i, t := range c.Tools {
		tool := f.root.Field("tools").Item(i)
		checkSchemas(f, tool)
		c.Tools[i].DescriptionAt = f.At(tool.Field("model_description"))
		if tool.Field("model_description") == tool {
			c.Tools[i].DescriptionAt = f.At(tool.Field("description"))
		}
		if t.Name == "" && t.Description == "" {
			f.Errorf(tool, "this tool has no name and no model_description")
		}
	}
	if len(f.Problems) == 0 {
		c.GuideAt, c.SharesAt = cmp.Or(c.GuideAt, c.At), cmp.Or(c.SharesAt, c.At)
		k.Contribution = c
		k.stamp()
	}
}

// refuseSchemaSlips stops a kind with a misspelt keyword even in a trial run, which the review's refusals
// do not. A server's schemas are not the user's to mend, and the review warns of them.
func (l *loader) refuseSchemaSlips(p *pack) {
	if l.Platform.Kinds[p.Name].Server != nil {
		return
	}
	for i := range p.Contribution.Tools {
		tool := &p.Contribution.Tools[i]
		for _, slip := range schema.Slips(tool.InputSchema) {
			p.Unreadable = append(p.Unreadable, Problem{Position: p.SchemaPosition(tool, "input_schema", slip.Path), Message: slipMessage(slip)})
		}
	}
}

func slipMessage(slip schema.Slip) string {
	return "input_schema: " + slip.Reason + ". " + strings.TrimSuffix(slip.Fix, ".")
}

// SchemaPosition returns where path leads in a tool's input_schema or output_schema, as nearly as is known.
func (k *Kind) SchemaPosition(tool *Tool, key string, path []string) Position {
	at := tool.At
	if k.Source != nil {
		tools := k.Source.Field("tools").Items
		if i := slices.IndexFunc(tools, func(n document.Node) bool { return document.Tidy(n.Field("name").Text) == tool.Name }); i >= 0 {
			at.Line = int(tools[i].Field(key).Follow(path).Line)
		}
	}
	return at
}

// requireSchema checks the input schema of a tool that belongs to no kind, and so has no review to refuse it.
func requireSchema(f *file, tool *document.Node, source JSON) {
	var fault *schema.CompileError
	if n := tool.Field("input_schema"); source == nil || n.Shape != document.Object {
		checkSchemas(f, tool)
	} else if errors.As(schema.New(source).Err(), &fault) {
		f.Errorf(n.Follow(fault.Path), "input_schema does not compile: %v", fault)
	} else {
		for _, slip := range schema.Slips(source) {
			f.Errorf(n.Follow(slip.Path), "%s", slipMessage(slip))
		}
	}
}

// checkSchemas checks only the shape of a tool's schemas. What they say is the review's business.
func checkSchemas(f *file, tool *document.Node) {
	for _, key := range []string{"input_schema", "output_schema"} {
		if n := tool.Field(key); tool.Has(key) && n.Shape != document.Object {
			f.Expected(n, "a JSON Schema, such as {type: object, properties: {}}")
		}
	}
}

// SetContribution replaces the kind's contribution, and with it the Version.
func (k *Kind) SetContribution(c Contribution) {
	k.Contribution = c
	k.stamp()
}

func (k *Kind) stamp() {
	k.Contribution.fillDefaults()
	k.Version = k.Contribution.Version()
	if k.Active != nil {
		k.Active.fillDefaults()
	}
}

func (c *Contribution) fillDefaults() {
	c.Status = cmp.Or(c.Status, Ready)
	for i := range c.Tools {
		t := &c.Tools[i]
		t.Load, t.InputSchema = cmp.Or(t.Load, LoadOpenPanel), orEmptySchema(t.InputSchema)
	}
}

func orEmptySchema(schema JSON) JSON {
	if len(schema) == 0 {
		return JSON(EmptySchema)
	}
	return schema
}

func (l *loader) readAsksAndProfile(p *pack) {
	if p.absent {
		return
	}
	paths, problems := p.askPaths()
	p.Unreadable = append(p.Unreadable, problems...)
	files := make([]*file, len(paths))
	for i, name := range paths {
		files[i] = parseFile(l.root, name)
	}
	l.known.decodeAsks(p.Kind, files...)
	for _, f := range files {
		p.finish(f)
	}
	for _, name := range p.folder.spellings("profile", []string{".md"}) {
		var err error
		if p.Profile, err = readText(l.root, name); err != nil {
			p.Unreadable = append(p.Unreadable, problemOf(name, err))
		}
	}
}

// askPaths finds the kind's asks files, with the one called just asks first. Any other file that seems meant to be read is a Problem.
func (p *pack) askPaths() (paths []string, problems []Problem) {
	inAsks := func(name string) bool { return strings.HasPrefix(strings.ToLower(name[len(p.folder.path):]), "/asks") }
	all, problems := p.folder.files(func(name string) bool { return !inAsks(name) && isSetAside(name) })
	paths, contributions := p.folder.spellings("asks", askEndings), p.folder.spellings("contribution", dataEndings)
	for _, name := range all {
		_, readable := cutEnding(name, askEndings)
		switch {
		case slices.Contains(paths, name) || slices.Contains(contributions, name) || isLeftover(name):
		case readable && inAsks(name):
			paths = append(paths, name)
		case isStray(name):
			problems = append(problems, stray(name, "a kind's files are contribution.yaml, profile.md, asks*.yaml and asks/*.yaml, and asks may be .json, .jsonl, .csv or .tsv too"))
		}
	}
	return paths, problems
}
