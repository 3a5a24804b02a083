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

// A departed is the last pass of a kind that has left the workspace.
type departed struct {
	*versions.Event
	texts versions.Texts
	rates versions.Rates
}

func (p *Plan) findDeparted() (all []departed) {
	for _, name := range p.History.Kinds(versions.Accepted) {
		if pass := p.lastPass(name); pass != nil && p.byName[name] == nil {
			all = append(all, departed{pass, versions.Read[versions.Texts](pass), versions.Read[versions.Rates](p.History.Record(versions.Observed, name, pass.Conditions))})
		}
	}
	return all
}

// passUnderAnyName returns the newest of the kind's last pass and those of the kinds that it succeeds, or nil.
// A kind that has passed under today's name succeeds only those that it was renamed to since.
func (p *Plan) passUnderAnyName(k *Kind) *versions.Event {
	own := p.lastPass(k.Name)
	newest := own
	for _, gone := range p.departed() {
		had := func(digest string) bool { return gone.rates.Of(digest).Samples > 0 }
		eligible := (own == nil || slices.Contains(gone.texts.EarlierNames, k.Name)) && (newest == nil || gone.At.After(newest.At))
		if eligible && p.succeeds(k, &gone.texts.Contribution, had) {
			newest = gone.Event
		}
	}
	return newest
}

// earlierNames returns the other names under which the kind has passed.
func (k *Kind) earlierNames() []string {
	names := k.texts().EarlierNames
	if k.lastPass != nil && k.lastPass.Kind != k.Name && !slices.Contains(names, k.lastPass.Kind) {
		names = append(slices.Clip(names), k.lastPass.Kind)
	}
	return names
}

// followRenames gives each renamed kind the failures on record of its earlier name, and puts all failures in today's names.
func (p *Plan) followRenames() {
	names := map[string]string{}
	for _, k := range p.Kinds {
		if k.lastPass != nil && k.lastPass.Kind != k.Name {
			earlier, _ := p.History.OnRecord(k.lastPass.Kind, p.modelID)
			names[k.lastPass.Kind], k.onRecord = k.Name, append(k.onRecord, earlier...)
		}
	}
	for _, k := range p.Kinds {
		for i := range k.onRecord {
			f := &k.onRecord[i]
			f.Kind, f.Rivals = cmp.Or(names[f.Kind], f.Kind), slices.Clone(f.Rivals)
			for n, name := range f.Rivals {
				f.Rivals[n] = cmp.Or(names[name], name)
			}
		}
	}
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
