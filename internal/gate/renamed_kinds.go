package gate

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// asksTried is how many asks of each tool are looked for among those of a kind that has gone.
const asksTried = 5

// succeeds reports whether a new kind is one that has left the workspace, under another name. It
// is if it has one of that kind's asks, or one of its tools by name or by description, and no other kind has any of them by name.
// had is given the digest of an ask in that kind's names.
func (p *Plan) succeeds(k *Kind, gone *workspace.Contribution, had func(digest string) bool) bool {
	has := func(t workspace.Tool) bool {
		return slices.ContainsFunc(k.Contribution.Tools, func(now workspace.Tool) bool {
			asks := k.pick(func(ask *trial.Ask) bool { return ask.Wants(now.Name) })
			return now.Name == t.Name || now.Description == t.Description || slices.ContainsFunc(asks[:min(len(asks), asksTried)], func(ask *workspace.Ask) bool {
				return had(renamed(p.Work.Asks[ask], workspace.Renaming{now.Name: t.Name}).Digest)
			})
		})
	}
	elsewhere := func(t workspace.Tool) bool { return cmp.Or(p.ownerOf(t.Name), k) != k }
	return slices.ContainsFunc(gone.Tools, has) && !slices.ContainsFunc(gone.Tools, elsewhere)
}

// passUnderAnotherName returns the newest last pass of a kind that k succeeds, or nil.
func (p *Plan) passUnderAnotherName(k *Kind) (newest *versions.Event) {
	for _, name := range p.History.Kinds(versions.Accepted) {
		if p.byName[name] != nil {
			continue
		}
		pass := p.lastPass(name)
		if pass == nil {
			continue
		}
		rates := versions.Read[versions.Rates](p.History.Record(versions.Observed, name, pass.Conditions))
		had := func(digest string) bool { return rates.Of(digest).Samples > 0 }
		if p.succeeds(k, new(versions.Read[versions.Texts](pass).Contribution), had) && (newest == nil || pass.At.After(newest.At)) {
			newest = pass
		}
	}
	return newest
}

// renamedKinds maps the name of each of a ref's kinds that has a successor today to that of the successor.
func (p *Plan) renamedKinds(ref *workspace.Workspace) map[string]string {
	names := map[string]string{}
	for _, k := range p.Kinds {
		if ref.Kind(k.Name) != nil {
			continue
		}
		if i := slices.IndexFunc(ref.Kinds, func(old *workspace.Kind) bool {
			return p.byName[old.Name] == nil && names[old.Name] == "" && p.succeeds(k, &old.Contribution, digestsOf(old.Asks))
		}); i >= 0 {
			names[ref.Kinds[i].Name] = k.Name
		}
	}
	return names
}

func digestsOf(asks []*workspace.Ask) (has func(digest string) bool) {
	digests := map[string]bool{}
	for _, ask := range trial.NewAsks(asks) {
		digests[ask.Digest] = true
	}
	return func(digest string) bool { return digests[digest] }
}

func withKindsRenamed(ws *workspace.Workspace, names map[string]string) *workspace.Workspace {
	renamed := *ws
	renamed.Kinds = slices.Clone(ws.Kinds)
	for i, k := range ws.Kinds {
		if name := names[k.Name]; name != "" {
			k = new(*k)
			k.EarlierName, k.Name, k.Contribution.Kind, renamed.Kinds[i] = k.Name, name, name, k
		}
	}
	slices.SortFunc(renamed.Kinds, func(a, b *workspace.Kind) int { return cmp.Compare(a.Name, b.Name) })
	return &renamed
}
