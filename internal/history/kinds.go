package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// A Version is one Version of a kind, over all the nights that played it.
type Version struct {
	Kind    string    `json:"kind"`
	Version string    `json:"version"`
	Since   time.Time `json:"since"` // when the ledger first saw it
	// State is "passed" or "withdrawn", whichever it last became, and empty if the ledger holds neither.
	State  versions.Type `json:"state,omitempty"`
	Nights int           `json:"nights"`
	Measures
	// SamplesUSD is what its first samples cost on those nights. Following up misses costs more.
	SamplesUSD *float64 `json:"samples_usd"`
	// Gate describes the first samples of its last gate that passed, in its own scenes.
	Gate *Measures `json:"gate,omitempty"`

	last time.Time // when the ledger last saw it
	sum  sum
}

func (p *past) versions() []Version {
	seen := map[versions.Key]*Version{}
	at := func(kind, version string, when time.Time) *Version {
		key := versions.Key{Kind: kind, Version: version}
		if seen[key] == nil {
			seen[key] = &Version{Kind: kind, Version: version, Since: when}
		}
		v := seen[key]
		if when.Before(v.Since) {
			v.Since = when
		}
		if when.After(v.last) {
			v.last = when
		}
		return v
	}
	decisions := slices.DeleteFunc(slices.Clone(p.decisions), func(e versions.Event) bool { return p.Kind != "" && e.Kind != p.Kind })
	for _, e := range decisions {
		at(e.Kind, e.Version, e.At).State = e.Type
	}
	// The last event is not always the state, since a later pass may not count. The ledger's entries settle that. The loop
	// above is still needed, because a Version that a night withdrew before any pass has no entry.
	entries := versions.History{}.With(decisions...).Entries()
	slices.SortStableFunc(entries, func(a, b versions.Entry) int { return a.At.Compare(b.At) })
	for _, e := range entries {
		if v := at(e.Kind, e.Version, e.At); e.State == versions.Withdrawn || !e.At.Before(v.last) {
			v.State = e.State
		}
	}
	for _, r := range p.gates {
		for name, k := range r.kinds {
			at(name, k.Version, r.At).Gate = new(k.sum.measures())
		}
	}
	for _, r := range p.nights {
		for name, k := range r.kinds {
			v := at(name, k.Version, r.At)
			v.Nights++
			v.sum.add(k.sum)
		}
	}
	all := []Version{}
	for _, v := range seen {
		if v.Measures = v.sum.measures(); v.sum.usd.n > 0 && v.sum.usd.n >= v.sum.tokens.n {
			v.SamplesUSD = new(v.sum.usd.sum)
		}
		all = append(all, *v)
	}
	slices.SortFunc(all, func(a, b Version) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Version, b.Version))
	})
	return all
}

// A Kind is how one kind stands.
type Kind struct {
	Kind string `json:"kind"`
	// Version is the one that the ledger saw last, and Since and State are that Version's.
	Version string        `json:"version"`
	Since   time.Time     `json:"since"`
	State   versions.Type `json:"state,omitempty"`
	// Measures are those of its last seven nights.
	Measures
	Comparison Comparison `json:"comparison"`
	// Recent holds its pass rate on each of its last nights, up to 30.
	Recent []*float64 `json:"recent"`
}

func (p *past) describeKinds(all []Version) []Kind {
	kinds, latest := []Kind{}, map[string]Version{}
	if p.Kind != "" {
		return kinds
	}
	for _, v := range all {
		if v.last.After(latest[v.Kind].last) {
			latest[v.Kind] = v
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		v := latest[name]
		if slices.ContainsFunc(p.allNights, func(r *run) bool { return r.At.After(v.last) && r.lacks(name) }) {
			continue
		}
		nights := slices.DeleteFunc(slices.Clone(p.nights), func(r *run) bool { return r.kinds[name] == nil })
		k := Kind{Kind: name, Version: v.Version, Since: v.Since, State: v.State, Recent: []*float64{}}
		var week sum
		for i := max(len(nights)-MonthDays, 0); i < len(nights); i++ {
			s := nights[i].kinds[name].sum
			if k.Recent = append(k.Recent, total{float64(s.asks), s.rates}.mean()); i >= len(nights)-spanNights {
				week.add(s)
			}
		}
		k.Measures, k.Comparison = week.measures(), compare(nights, []string{name}, len(metrics)*len(latest))
		kinds = append(kinds, k)
	}
	return kinds
}
