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
// does so for the kinds that it selects, and for those that have passed if it may pass another kind.
func (p *Plan) checksOwnScenes(k *Kind) bool {
	mayPass := slices.ContainsFunc(p.Kinds, func(r *Kind) bool { return r.needsCoverage })
	return p.recordsPasses && !p.isRedAnyway() && (isAccountable(k, k) || k.passed && mayPass)
}

// isRedAnyway reports whether a selected kind is refused, and the gate has no other that it could pass. It then pays
// for no changed scene, since that may change back when the kind is mended.
func (p *Plan) isRedAnyway() bool {
	return slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.selected && k.entry == nil }) &&
		!slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.needsCoverage })
}
