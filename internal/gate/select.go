package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// FindKind returns the kind of that name, or an error that names the nearest.
func FindKind(ws *workspace.Workspace, name string) (*workspace.Kind, error) {
	if k := ws.Kind(name); k != nil {
		return k, nil
	}
	if len(ws.Kinds) == 0 {
		return nil, ErrNoKinds
	}
	names := make([]string, len(ws.Kinds))
	for i, k := range ws.Kinds {
		names[i] = k.Name
	}
	return nil, fmt.Errorf("unknown kind %q; closest is %q", name, workspace.Nearest(name, names))
}

// ErrNoKinds is the error for a workspace with nothing under evals/.
var ErrNoKinds = errors.New("the workspace has no kinds; add one with `thinkyeval init --kind NAME`")

// selectAsks marks the kinds and asks that the Input names. A selection that matches nothing is an error.
func (p *Plan) selectAsks(adHoc *workspace.Ask) error {
	if len(p.Kinds) == 0 {
		return ErrNoKinds
	}
	ids := map[*Kind]map[string]bool{} // "" stands for the whole kind
	for _, name := range p.Select {
		name, id, _ := strings.Cut(strings.TrimPrefix(name, "evals/"), "/")
		if _, err := FindKind(p.Workspace, name); err != nil {
			return err
		}
		k := p.byName[name]
		if ids[k] == nil {
			ids[k] = map[string]bool{}
		}
		ids[k][id] = true
	}
	if adHoc != nil {
		return p.selectAdHoc(ids, *adHoc)
	}
	if err := p.checkTags(); err != nil {
		return err
	}
	for _, k := range p.Kinds {
		if len(ids) == 0 || ids[k] != nil {
			if err := k.choose(ids[k], p.Tags); err != nil {
				return err
			}
		}
	}
	if !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.selected }) {
		return fmt.Errorf("no selected ask has the tag %s", strings.Join(p.Tags, " or "))
	}
	return nil
}

// checkTags refuses a tag that no ask of the workspace has. Beside other tags it would leave its asks out unnoticed.
func (p *Plan) checkTags() error {
	if len(p.Tags) < 2 || slices.ContainsFunc(p.Workspace.Kinds, (*workspace.Kind).Broken) {
		return nil
	}
	known := map[string]bool{}
	for _, k := range p.Kinds {
		for _, ask := range k.Asks {
			for _, tag := range ask.Tags {
				known[strings.ToLower(tag)] = true
			}
		}
	}
	for _, tag := range p.Tags {
		if len(known) > 0 && !known[strings.ToLower(tag)] {
			return fmt.Errorf("no ask has the tag %q; closest is %q", tag, workspace.Nearest(tag, slices.Sorted(maps.Keys(known))))
		}
	}
	return nil
}

func (k *Kind) choose(ids map[string]bool, tags []string) error {
	whole := ids == nil || ids[""]
	if k.Broken() { // nobody can say which asks it has, so it answers to any selection
		k.selected = true
		return nil
	}
	delete(ids, "")
	for _, ask := range k.Asks {
		tagged := len(tags) == 0 || slices.ContainsFunc(ask.Tags, func(tag string) bool {
			return slices.ContainsFunc(tags, func(want string) bool { return strings.EqualFold(tag, want) })
		})
		if tagged && (whole || ids[ask.ID]) {
			k.chosen = append(k.chosen, ask)
		}
		delete(ids, ask.ID)
	}
	for id := range ids {
		return k.unknownAsk(id)
	}
	k.narrowed = !whole || len(tags) > 0
	k.selected = !k.narrowed || len(k.chosen) > 0
	return nil
}

func (k *Kind) unknownAsk(id string) error {
	if len(k.Asks) == 0 {
		return fmt.Errorf("unknown ask %q: %s has no asks", k.Name+"/"+id, k.Name)
	}
	known := make([]string, len(k.Asks))
	for i, ask := range k.Asks {
		known[i] = ask.ID
	}
	return fmt.Errorf("unknown ask %q; closest is %q", k.Name+"/"+id, k.Name+"/"+workspace.Nearest(id, known))
}

// selectAdHoc runs an ask that is in no file. One that expects nothing is a
// question, not a test, so it may call anything.
func (p *Plan) selectAdHoc(ids map[*Kind]map[string]bool, ask workspace.Ask) error {
	if len(ids) != 1 {
		return errors.New(`--ask needs one kind, as in: thinkyeval run KIND --ask "text"`)
	}
	ask.ID = workspace.AskID(ask.Text)
	for k := range ids {
		k.Renaming().Apply(&ask)
	}
	var known []string
	if p.Workspace.Platform.Rules().Search {
		known = append(known, workspace.SearchTool)
	}
	for _, t := range p.Workspace.Platform.Assistant.CoreTools {
		known = append(known, t.Name)
	}
	for _, k := range p.Kinds {
		for _, t := range k.Contribution.Tools {
			known = append(known, t.Name)
		}
	}
	for _, name := range slices.Concat(ask.WantedTools(), []string(ask.MustNotPick)) {
		if name != workspace.AnyOwnTool && !slices.Contains(known, name) {
			return fmt.Errorf("unknown tool %q; closest is %q", name, workspace.Nearest(name, known))
		}
	}
	if len(ask.MustPick)+len(ask.MustNotPick) == 0 {
		ask.Allow = known
	}
	for k := range ids {
		with := *k.Kind
		with.Asks = append(slices.Clone(k.Asks), &ask)
		k.Kind, k.selected, k.narrowed, k.chosen = &with, true, true, []*workspace.Ask{&ask}
	}
	return nil
}
