package cli

import (
	"context"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// load reads the workspace that -C names.
func (a *app) load(ctx context.Context) (*workspace.Workspace, error) {
	return workspace.Load(ctx, a.dir)
}

// selectKinds returns the kinds that args name, in order, or every kind if there are no args.
func selectKinds(ws *workspace.Workspace, args []string) ([]string, error) {
	if len(ws.Kinds) == 0 {
		return nil, evaluate.ErrNoKinds
	}
	for _, name := range args {
		if _, err := evaluate.FindKind(ws, name); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, k := range ws.Kinds {
		if len(args) == 0 || slices.Contains(args, k.Name) {
			names = append(names, k.Name)
		}
	}
	return names, nil
}
