package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/mcp/snapshot"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Refresh is a workspace.Refresh that gives each kind which names a server the tools that
// the server lists now. It warns of each kind whose file they differ from.
func Refresh(ctx context.Context, ws *workspace.Workspace) error {
	warnings, errs := make([][]string, len(ws.Kinds)), make([]error, len(ws.Kinds))
	var group errgroup.Group
	group.SetLimit(mcpclient.ServersAtOnce)
	for i, k := range ws.Kinds {
		if server := ws.Platform.Kinds[k.Name].Server; server != nil && !k.Broken() {
			group.Go(func() error {
				if warnings[i], errs[i] = refresh(ctx, ws, k, *server); errs[i] != nil {
					errs[i] = fmt.Errorf("%s: %w", k.Name, errs[i])
				}
				return nil
			})
		}
	}
	_ = group.Wait() // each error is kept beside its kind
	for i, k := range ws.Kinds {
		for _, warning := range warnings[i] {
			ws.Warnings = append(ws.Warnings, workspace.Problem{Position: ws.Platform.Kinds[k.Name].At, Message: k.Name + ": " + warning})
		}
	}
	return errors.Join(errs...)
}

func refresh(ctx context.Context, ws *workspace.Workspace, k *workspace.Kind, server workspace.Server) (warnings []string, _ error) {
	listing, err := mcpclient.List(ctx, ws.Dir, server, mcpclient.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	var own []*mcpclient.Tool
	rules, fresh := ws.Platform.Rules(), k.Contribution
	for i := range listing.Tools {
		// A plain client offers every tool, so one that names a kind which is not here would go untested.
		if t := &listing.Tools[i]; rules.OffersAllTools && ws.Kind(t.Meta.Kind) == nil {
			t.Meta.Kind = ""
		}
	}
	for _, t := range listing.Of(k.Name) {
		own = append(own, &t)
	}
	fresh.Guide = snapshot.Guide(rules, listing, fresh.Guide)
	if snapshot.WasPrefixed(k.Name, own, fresh.Tools) {
		renamed, err := snapshot.SettleNames(rules, k.Name, own, true)
		if err != nil {
			return nil, err
		}
		fresh.Guide = snapshot.MentionAs(fresh.Guide, renamed)
	}
	if fresh.Tools, err = snapshot.Tools(rules, own, fresh.Tools); err != nil {
		return nil, err
	}
	changes := snapshot.Changes(&k.Contribution, &fresh)
	if len(changes) == 0 {
		return listing.Warnings, nil
	}
	for i := range fresh.Tools {
		fresh.Tools[i].At = cmp.Or(fresh.Tools[i].At, fresh.At)
	}
	k.SetContribution(fresh)
	return slices.Concat(listing.Warnings, []string{fmt.Sprintf(
		"the server's tools are tested, and they differ from %s, which `thinkyeval import mcp --update` rewrites. The server %s", fresh.At.File, firstFew(changes),
	)}), nil
}

func firstFew(changes []snapshot.Change) string {
	var parts []string
	for _, change := range changes {
		parts = append(parts, change.String())
	}
	return strings.Join(words.Few(parts, 3), "; ")
}
