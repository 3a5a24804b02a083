package gate

import (
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An ask's own scene holds other kinds too, so it changes when they are edited, added or removed. The ledger keeps
// that an ask held there among its meetings, with a digest of those neighbours in the place of a rival's digest.

// allKindsDigest digests every accepted kind. While it is the same no kind's neighbours have changed, and they need not be worked out.
func (p *Plan) allKindsDigest() string {
	var parts []string
	for _, k := range p.Kinds {
		if k.entry != nil {
			parts = append(parts, k.Name, k.basis)
		}
	}
	return versions.Short(workspace.Digest(parts))
}

// neighboursDigest digests what other kinds add to the own scenes of a kind's asks: the texts, results and
// profiles of those that are open there, and of those whose tools the asks want or allow.
func (p *Plan) neighboursDigest(k *Kind) string {
	side, parts := p.Work.Side, map[string]bool{}
	for _, name := range side.Planner.Neighbours(k.entry, k.Asks) {
		if other := p.byName[name]; other != nil && other.entry != nil {
			parts[name+other.basis] = true
		}
	}
	named := map[string]bool{}
	for _, ask := range k.Asks {
		for _, name := range slices.Concat(ask.WantedTools(), ask.Allow) {
			named[name] = true
		}
	}
	for name := range named {
		if tool := side.Catalog.Tool(k.Name, name); tool != nil && tool.Kind != k.entry {
			parts[name+p.byName[tool.Kind.Name].basis] = true
		}
	}
	if named[profileTool(p.Workspace.Platform.Assistant)] {
		for _, other := range p.Kinds {
			if other.Profile != "" {
				parts[other.Name+other.parts["profile"]] = true
			}
		}
	}
	return versions.Short(workspace.Digest(slices.Sorted(maps.Keys(parts))))
}

// checksOwnScenes reports whether this run plays a kind's asks again if their own scenes have changed. A gate
// does so for the kinds that it selects, and for those that have passed if it may pass another kind. It does not
// while the review refuses a kind that once passed, since the scenes will change back when that kind is mended.
func (p *Plan) checksOwnScenes(k *Kind) bool {
	isBroken := func(r *Kind) bool {
		return r.entry == nil && p.History.Newest(versions.Passed, r.Name, func(*versions.Event) bool { return true }) != nil
	}
	mayPass := func(r *Kind) bool { return r.needsCoverage }
	return p.recordsPasses && (isAccountable(k, k) || k.passed && slices.ContainsFunc(p.Kinds, mayPass)) && !slices.ContainsFunc(p.Kinds, isBroken)
}
