package trial

import (
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// modelNames tells which models gave one endpoint's samples, in this process and in the runs that it carries on.
type modelNames struct {
	fresh []string // in the order of their first samples
	// begunAfter says of each fresh name how many of them were known when its latest sample began.
	begunAfter map[string]int
	byRun      map[string][]string // of the samples of earlier runs
	doubted    bool                // a swap within this process has been looked into
}

// namesOf returns the names of an endpoint. The caller holds s.mu.
func (s *Sampler) namesOf(e *endpoint.Endpoint) *modelNames {
	if s.models[e] == nil {
		s.models[e] = &modelNames{begunAfter: map[string]int{}, byRun: map[string][]string{}}
	}
	return s.models[e]
}

// beginSample returns a function that files the name on a sample which is about to be played.
func (s *Sampler) beginSample(e *endpoint.Endpoint) (landed func(*scoring.Outcome)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := s.namesOf(e)
	known := len(names.fresh)
	return func(o *scoring.Outcome) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if o.Model == "" || !o.Scored() {
			return
		}
		if _, seen := names.begunAfter[o.Model]; !seen {
			names.fresh = append(names.fresh, o.Model)
		}
		names.begunAfter[o.Model] = max(names.begunAfter[o.Model], known)
	}
}

// noteReused files the name on a sample of an earlier run. The caller holds s.mu.
func (s *Sampler) noteReused(e *endpoint.Endpoint, o *scoring.Outcome) {
	run, _, _ := strings.Cut(o.ID, "/")
	if names := s.namesOf(e); o.Model != "" && o.Scored() && !slices.Contains(names.byRun[run], o.Model) {
		names.byRun[run] = append(names.byRun[run], o.Model)
	}
}

// current returns the name of a model that has taken the place of the others, or "". That is the last name to appear, if no sample that began
// after it has another. A router may look like that too, so it counts only once, and only if the name is new: its samples are then taken again.
func (n *modelNames) current(isNew func(name string) bool) string {
	switch {
	case len(n.fresh) == 1:
		return n.fresh[0]
	case len(n.fresh) > 1:
		last := n.fresh[len(n.fresh)-1]
		if n.doubted || !isNew(last) || slices.ContainsFunc(n.fresh, func(name string) bool { return name != last && n.begunAfter[name] == len(n.fresh) }) {
			return ""
		}
		n.doubted, n.fresh, n.begunAfter = true, []string{last}, map[string]int{last: 1}
		return last
	}
	var earlier []string // no sample is fresh, as in a merge
	for _, run := range slices.Sorted(maps.Keys(n.byRun)) {
		if names := n.byRun[run]; len(earlier) > 0 && len(names) == 1 && !slices.Contains(earlier, names[0]) && (isNew(names[0]) || isNew(earlier[0])) {
			return names[0]
		}
		earlier = append(earlier, n.byRun[run]...)
	}
	return ""
}

// ForgetSwapped drops the samples that another model gave than the one which answers now, and returns the names on them.
// It leaves an endpoint alone that goes on answering under several names, as a router does. No Work may be running.
func (s *Sampler) ForgetSwapped(isNew func(e *endpoint.Endpoint, name string) bool) (swapped []string) {
	for e, names := range s.models {
		current := names.current(func(name string) bool { return isNew(e, name) })
		if current == "" || len(s.answered[e]) < 2 {
			continue
		}
		delete(s.answered[e], current)
		for _, known := range s.known {
			for place, o := range known.outcomes {
				if o != nil && known.endpoint == e && s.answered[e][o.Model] {
					known.outcomes[place] = nil
				}
			}
		}
		swapped = slices.AppendSeq(swapped, maps.Keys(s.answered[e]))
		s.answered[e], names.byRun = map[string]bool{current: true}, map[string][]string{}
	}
	return swapped
}
