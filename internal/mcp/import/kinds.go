package mcpimport

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/mcp/snapshot"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A group is the listed tools that go into one kind.
type group struct {
	name   string
	source Source
	tools  []*mcpclient.Tool
}

// groups sorts the wanted tools into kinds, in the order listed.
func (i *importer) groups(sources []Source) (groups []*group, err error) {
	if err := checkGlobs(i.opts.Only, sources); err != nil {
		return nil, err
	}
	folders := map[string]string{}
	for _, source := range sources {
		kind := cmp.Or(source.Name, i.opts.Kind)
		tools, err := i.wanted(source, kind)
		if err != nil {
			return nil, err
		}
		byKind := map[string]*group{}
		for _, t := range tools {
			name := cmp.Or(t.Meta.Kind, kind)
			if byKind[name] == nil {
				if err := checkKindName(name, folders); err != nil {
					return nil, err
				}
				byKind[name] = &group{name: name, source: source}
				groups = append(groups, byKind[name])
			}
			byKind[name].tools = append(byKind[name].tools, t)
		}
	}
	if len(groups) == 0 {
		return nil, errNoTool
	}
	return groups, nil
}

var errNoTool = errors.New("the listing has no tool to import")

// wanted returns the tools of a source that are to be imported. Each names its kind, or else gets the one given.
func (i *importer) wanted(source Source, kind string) (tools []*mcpclient.Tool, _ error) {
	about := strings.TrimPrefix(source.Name+": ", ": ")
	for _, warning := range source.Warnings {
		i.warn("%s%s", about, warning)
	}
	if source.Partial && i.opts.Update {
		return nil, errors.New("the file has a nextCursor, so the server has more tools than these, and --update would remove them")
	} else if source.Partial {
		i.warn("the file has a nextCursor, so the server has more tools than these")
	}
	for n, t := range source.Tools {
		matches := func(glob string) bool { ok, _ := match(glob, t.Name); return ok }
		if len(i.opts.Only) == 0 || slices.ContainsFunc(i.opts.Only, matches) || i.alreadyHas(cmp.Or(t.Meta.Kind, kind), t.Name) {
			tools = append(tools, &source.Tools[n])
		}
	}
	tools = i.leaveOut(tools, (*mcpclient.Tool).Hidden, about+"left out, as not visible to the model")
	if source.Name == "" {
		return i.ofKind(tools, kind)
	}
	if k := i.ws.Kind(kind); len(tools) == 0 && i.opts.Update && k != nil && len(k.Contribution.Tools) > 0 {
		return nil, fmt.Errorf("%sit lists no tool now; mend the server, or remove the kind %s", about, kind)
	} else if len(tools) == 0 {
		i.warn("%sleft out, as it has no tool to import", about)
	}
	return tools, nil
}

// alreadyHas reports whether a kind that is being updated has a listed tool, which --only then does not take from it.
func (i *importer) alreadyHas(kind, listed string) bool {
	k := i.ws.Kind(kind)
	return i.opts.Update && k != nil && slices.ContainsFunc(k.Contribution.Tools, func(t workspace.Tool) bool {
		return t.OwnName() == listed || t.OwnName() == snapshot.Prefixed(kind, listed)
	})
}

// match is path.Match for a tool's name, which may hold a slash.
func match(glob, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(glob, "/", " "), strings.ReplaceAll(name, "/", " "))
}

func checkGlobs(globs []string, sources []Source) error {
	for _, glob := range globs {
		matched := false
		for _, source := range sources {
			for _, t := range source.Tools {
				ok, err := match(glob, t.Name)
				if err != nil {
					return fmt.Errorf("--only %q is not a valid glob", glob)
				}
				matched = matched || ok
			}
		}
		if !matched {
			return fmt.Errorf("--only %q matches no listed tool", glob)
		}
	}
	return nil
}

func (i *importer) leaveOut(tools []*mcpclient.Tool, unwanted func(*mcpclient.Tool) bool, why string) []*mcpclient.Tool {
	var names []string
	tools = slices.DeleteFunc(tools, func(t *mcpclient.Tool) bool {
		if unwanted(t) {
			names = append(names, t.Name)
		}
		return unwanted(t)
	})
	i.warnOf(names, why)
	return tools
}

// ofKind applies --kind, so that every tool that is left has a kind.
func (i *importer) ofKind(tools []*mcpclient.Tool, kind string) ([]*mcpclient.Tool, error) {
	kindless := func(t *mcpclient.Tool) bool { return t.Meta.Kind == "" }
	other := func(t *mcpclient.Tool) bool { return t.Meta.Kind != kind }
	named := slices.ContainsFunc(tools, func(t *mcpclient.Tool) bool { return !other(t) })
	switch {
	case len(tools) == 0:
		return nil, errNoTool
	case kind == "" && !slices.ContainsFunc(tools, other):
		return nil, errors.New("give these tools a name to go by, with --kind NAME")
	case kind == "":
		return i.leaveOut(tools, kindless, "left out, as they name no kind (--kind NAME gives them one)"), nil
	case named:
		return slices.DeleteFunc(tools, other), nil
	case !slices.ContainsFunc(tools, kindless):
		return nil, fmt.Errorf("every listed tool names its kind, and none names %q", kind)
	}
	return tools, nil
}
