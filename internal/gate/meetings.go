package gate

import (
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A rivalSet has one byte for each kind of the Plan, in order: 1 for a kind that is in it.
// An ask's own kind is in its set once the ask has held in its own scene as that is today.
// It is a string so that asks with the same set can be grouped by it.
type rivalSet string

func (s rivalSet) has(k *Kind) bool { return s != "" && s[k.index] == 1 }

// with returns the set with more kinds in it.
func (p *Plan) with(s rivalSet, more func(*Kind) bool) rivalSet {
	set := make([]byte, len(p.Kinds))
	for i, k := range p.Kinds {
		if s.has(k) || more(k) {
			set[i] = 1
		}
	}
	return rivalSet(set)
}

// met returns, for each of a kind's asks, the rivals that the ledger shows it to have met as both are today, and whether it has searched.
func (p *Plan) met(k *Kind) (map[*trial.Ask]rivalSet, map[*trial.Ask]bool) {
	met, searched, byDemand := make(map[*trial.Ask]rivalSet, len(k.asks)), map[*trial.Ask]bool{}, make(map[string]*trial.Ask, len(k.asks))
	for _, ask := range k.asks {
		byDemand[p.demandDigest(k, ask)] = ask
	}
	for _, e := range p.History.Records(versions.Met, k.Name, p.modelID) {
		if e.Detail.Basis != k.basis || !p.trusts(e, k) {
			continue
		}
		for _, meeting := range versions.Read[versions.Meetings](e) {
			stands, grown := p.stillMet(k, e, meeting), map[rivalSet]rivalSet{}
			for _, demandDigest := range meeting.Asks {
				if ask := byDemand[demandDigest]; ask != nil {
					if grown[met[ask]] == "" {
						grown[met[ask]] = p.with(met[ask], stands)
					}
					if met[ask] = grown[met[ask]]; meeting.Searched {
						searched[ask] = true
					}
				}
			}
		}
	}
	return met, searched
}

// stillMet returns a test of whether a meeting, which an event of k holds, was with a kind as it is today. For k itself, that is its own scenes.
func (p *Plan) stillMet(k *Kind, e *versions.Event, meeting versions.Meeting) func(*Kind) bool {
	digests := map[string]bool{}
	for _, digest := range meeting.Rivals {
		digests[digest] = true
	}
	return func(r *Kind) bool {
		if r == k {
			return digests[p.allKinds] || !meeting.Searched && digests[k.neighbours()]
		}
		return digests[r.rivalDigest] && !p.History.WithdrawnSince(e, r.Name, r.Version)
	}
}

// isAccountable reports whether k's verdict in this gate depends on how it does beside other. A kind that has passed is
// never accountable for a meeting with one that has changed.
func isAccountable(k, other *Kind) bool {
	return k.selected && !k.narrowed && (k.evaluated || other.unchanged)
}

// planMeetings returns the screens in which a kind's asks meet the rivals that they have not met, and their own scenes if those have changed.
func (p *Plan) planMeetings(k *Kind) []plan.Batch {
	// Asks that still have to meet the same rivals are planned together.
	type class struct {
		met      rivalSet
		examined bool // in its own scene, where it meets some of them
		excused  string
		searched bool
	}
	examined := map[*workspace.Ask]bool{}
	if k.exam != nil {
		for _, b := range k.exam.Batches {
			for _, ask := range b.Asks {
				examined[ask] = true
			}
		}
	}
	var classes []class
	asks := map[class][]*workspace.Ask{}
	for _, ask := range k.asks {
		if ask.Waived || p.missingTool(ask) != "" {
			continue
		}
		c := class{k.met[ask], examined[ask.Ask] && len(ask.Excused) == 0, strings.Join(ask.Excused, " "), k.searched[ask]}
		if asks[c] == nil {
			classes = append(classes, c)
		}
		asks[c] = append(asks[c], ask.Ask)
	}
	var batches []plan.Batch
	for _, c := range classes {
		mustMeet := func(r *Kind) bool { return (isAccountable(k, r) || isAccountable(r, k)) && !c.met.has(r) }
		if c.examined || c.excused != "" {
			batches = append(batches, p.pairs(k, asks[c], mustMeet, c.examined)...)
			continue
		}
		sceneChanged := !c.met.has(k) && p.checksOwnScenes(k)
		pairs := p.pairs(k, asks[c], mustMeet, sceneChanged)
		batches = append(batches, pairs...)
		if sceneChanged || len(pairs) > 0 {
			batches = append(batches, p.planOwnScenes(k, asks[c], pairs, sceneChanged)...)
		}
	}
	return batches
}

// planOwnScenes returns the screens of asks in their own scenes, if those have changed. It adds those of the asks that
// search there to the Work in any case: a rival in pairs can push the tool out of the search's
// results, or off the turn's list, and no scene that binds the tool would show that.
func (p *Plan) planOwnScenes(k *Kind, asks []*workspace.Ask, pairs []plan.Batch, changed bool) (screens []plan.Batch) {
	planner := p.Work.Side.Planner
	var rivals []string
	for _, b := range pairs {
		rivals = append(rivals, b.Meets...)
	}
	rivals = slices.Compact(slices.Sorted(slices.Values(rivals)))
	for _, b := range planner.Staged(k.entry, asks, plan.Staging{}) {
		switch {
		case len(b.Asks[0].MustPick) > 0 && planner.MustSearch(k.entry, b.Asks[0]), k.searched[p.Work.Asks[b.Asks[0]]]:
			p.Work.Screens = append(p.Work.Screens, &trial.Batch{Batch: b, Floor: p.rules.screen, Beyond: rivals, Confirm: true})
		case changed:
			screens = append(screens, b)
		}
	}
	return screens
}

// pairs returns the screens of asks that have the same waivers. A rival that may take
// them gets a scene of its own, or it would hide a theft by another. Their own scenes show a harm that takes both.
func (p *Plan) pairs(k *Kind, asks []*workspace.Ask, mustMeet func(*Kind) bool, examined bool) []plan.Batch {
	planner, excused := p.Work.Side.Planner, p.Work.Asks[asks[0]].Excused
	batches := planner.Pairs(k.entry, asks, func(r *turn.Kind) bool { return mustMeet(p.byName[r.Name]) && !slices.Contains(excused, r.Name) }, examined)
	for _, name := range excused {
		batches = append(batches, planner.Pairs(k.entry, asks, func(r *turn.Kind) bool { return r.Name == name && mustMeet(p.byName[name]) }, false)...)
	}
	if len(excused) == 0 || len(batches) == 0 && !examined {
		return batches
	}
	return append(p.besideTakers(k, asks), batches...)
}

// meetings returns all that a kind's asks have met once this run is counted, or nil if the run adds nothing.
func (d *Decision) meetings(k *Kind, cleared map[*trial.Ask][]*trial.Batch) versions.Meetings {
	if !slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return len(cleared[ask]) > 0 }) {
		return nil
	}
	type class struct {
		met      rivalSet
		searched bool
	}
	var classes []class
	asks, adds := map[class]versions.Digests{}, false
	for _, ask := range k.asks {
		set := []byte(d.with(k.met[ask], func(*Kind) bool { return false }))
		for _, b := range cleared[ask] {
			names := b.Meets
			if b.Staging.IsOwn() {
				names = append(slices.Clip(names), k.Name)
			}
			for _, name := range names {
				i := d.byName[name].index
				adds, set[i] = adds || set[i] == 0, 1
			}
		}
		c := class{rivalSet(set), k.searched[ask] || d.searched[ask]}
		if asks[c] == nil {
			classes = append(classes, c)
		}
		asks[c] = append(asks[c], d.demandDigest(k, ask))
	}
	var meetings versions.Meetings
	for _, c := range classes {
		m := versions.Meeting{Asks: asks[c], Searched: c.searched}
		for _, r := range d.Kinds {
			switch {
			case !c.met.has(r):
			case r == k:
				m.Rivals = append(m.Rivals, d.allKinds, k.neighbours())
			default:
				m.Rivals = append(m.Rivals, r.rivalDigest)
			}
		}
		if adds && len(m.Rivals) > 0 {
			meetings = append(meetings, m)
		}
	}
	return meetings
}

// onTrial reports whether some rival is new or edited, and this run may pass it.
func (p *Plan) onTrial(rivals []string) bool {
	return slices.ContainsFunc(rivals, func(name string) bool {
		return p.byName[name].evaluated && p.byName[name].isEditedSincePass()
	})
}
