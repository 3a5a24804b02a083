package versions

import (
	"slices"
	"strings"
)

// A History is a ledger's events in memory, but for those that only describe the past. The zero History is empty.
type History struct {
	events map[group][]*Event // oldest first
}

// A group names the events of one type and one kind.
type group struct {
	Type
	kind string
}

// With returns a History that has these events too.
func (h History) With(events ...Event) History {
	more := History{make(map[group][]*Event, len(h.events))}
	for s, have := range h.events {
		more.events[s] = slices.Clip(have)
	}
	for i := range events {
		s := group{events[i].Type, events[i].Kind}
		more.events[s] = append(more.events[s], &events[i])
	}
	return more
}

func (h History) of(t Type, kind string) []*Event { return h.events[group{t, kind}] }

// Records returns a kind's events of one type and scope, newest first.
func (h History) Records(t Type, kind, scope string) []*Event {
	var found []*Event
	for _, e := range slices.Backward(h.of(t, kind)) {
		if e.Conditions == scope {
			found = append(found, e)
		}
	}
	return found
}

// Newest returns a kind's newest event of one type that wanted accepts, or nil.
func (h History) Newest(t Type, kind string, wanted func(*Event) bool) *Event {
	for _, e := range slices.Backward(h.of(t, kind)) {
		if wanted(e) {
			return e
		}
	}
	return nil
}

// Record returns a kind's newest event of one type and scope, or nil.
func (h History) Record(t Type, kind, scope string) *Event {
	return h.Newest(t, kind, func(e *Event) bool { return e.Conditions == scope })
}

// Answered returns the names that a model's replies are known to carry.
func (h History) Answered(modelID string) []string {
	if e := h.Record(Answered, "", modelID); e != nil {
		return e.Detail.Answered
	}
	return nil
}

// SameModelNames reports whether the model still answers under the names that it had when e was recorded.
func (h History) SameModelNames(e *Event, modelID string) bool {
	return !slices.ContainsFunc(h.Answered(modelID), func(name string) bool { return !slices.Contains(e.Detail.Answered, name) })
}

// Withdrawal returns the newest withdrawal of a kind's Version that e did not know of, or nil.
func (h History) Withdrawal(e *Event, kind, version string) *Event {
	return h.Newest(Withdrawn, kind, func(w *Event) bool {
		sameConditions := w.Conditions == "" || w.Conditions == e.Conditions
		return w.withdraws(e, version) && sameConditions && !e.clears(w)
	})
}

// WithdrawnSince reports whether a kind's Version was withdrawn at or after the time of e.
func (h History) WithdrawnSince(e *Event, kind, version string) bool {
	return h.Newest(Withdrawn, kind, func(w *Event) bool { return w.withdraws(e, version) && !w.At.Before(e.At) }) != nil
}

// Withdrawals returns the sources of the withdrawals of a kind's Version, or of another with the same Basis.
func (h History) Withdrawals(kind, version, basis string) []string {
	var sources []string
	for _, w := range h.of(Withdrawn, kind) {
		if w.Version == version || w.Detail.Basis == basis {
			sources = append(sources, w.Source)
		}
	}
	return sources
}

// Sources returns the sources of all events of one type, in order, each once.
func (h History) Sources(t Type) []string {
	var sources []string
	for s, events := range h.events {
		for _, e := range events {
			if s.Type == t {
				sources = append(sources, e.Source)
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// Kinds returns, in order, the kinds that have an event of one type.
func (h History) Kinds(t Type) (kinds []string) {
	for s := range h.events {
		if s.Type == t {
			kinds = append(kinds, s.kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// LastPass returns a Key's latest pass, whether or not it stands, or nil.
func (h History) LastPass(k Key) *Event {
	return h.Newest(Passed, k.Kind, func(e *Event) bool { return e.key() == k })
}

// standing returns the pass of a Key that no withdrawal has ended, or else nil and the withdrawal.
// A failure that no pass knew of counts as one: its gate had no pass to withdraw, since that was in another ledger.
func (h History) standing(k Key) (pass, withdrawal *Event) {
	last := h.LastPass(k)
	if last == nil {
		return nil, nil
	}
	refutes := func(e *Event) bool {
		return e.Version == k.Version && e.Detail.Refutes == k.Conditions && !h.cleared(e)
	}
	if failure := h.Newest(Failed, k.Kind, refutes); failure != nil {
		withdrawal = new(*failure)
		withdrawal.Type = Withdrawn
		return nil, withdrawal
	}
	withdrawal = h.Withdrawal(last, k.Kind, k.Version)
	return h.Newest(Passed, k.Kind, func(e *Event) bool { return e.key() == k && h.Withdrawal(e, k.Kind, k.Version) == nil }), withdrawal
}

// Stands reports whether a pass stands for the Key on a model.
func (h History) Stands(k Key, modelID string) bool {
	pass, _ := h.standing(k)
	return pass != nil && h.SameModelNames(pass, modelID)
}

// Explain says why a pass stands for the Key, or why none does.
func (h History) Explain(k Key, parts Conditions) string {
	switch pass, withdrawal := h.standing(k); {
	case pass != nil && h.SameModelNames(pass, parts.ModelID()):
		return "passed on " + pass.At.Format("2006-01-02")
	case pass != nil:
		return "changed: the model now answers as " + strings.Join(h.Answered(parts.ModelID()), " and ")
	case withdrawal != nil:
		return "withdrawn: " + withdrawal.Detail.Reason
	}
	var nearest []string
	for _, e := range slices.Backward(h.of(Passed, k.Kind)) {
		changed := parts.ChangedSince(e.Detail.Parts)
		if e.Detail.Parts["thinkyeval"] != parts["thinkyeval"] { // another release digests the rest differently
			changed = []string{"thinkyeval"}
		}
		if e.Version != k.Version {
			changed = append([]string{"Version"}, changed...)
		}
		if nearest == nil || len(changed) < len(nearest) {
			nearest = changed
		}
	}
	if nearest == nil {
		return "no earlier pass"
	}
	return "changed: " + strings.Join(nearest, ", ")
}

// WasForced reports whether a forced gate has set a Key's evidence aside since it last passed.
func (h History) WasForced(k Key) bool {
	pass := h.LastPass(k)
	return h.Newest(Forced, k.Kind, func(e *Event) bool { return e.key() == k && (pass == nil || e.At.After(pass.At)) }) != nil
}

// cleared reports whether a pass of its kind, on the same model, has come after a withdrawal or a failure.
func (h History) cleared(e *Event) bool {
	return h.Newest(Passed, e.Kind, func(pass *Event) bool {
		sameModel := e.Detail.ModelID == "" || e.Detail.ModelID == pass.Detail.ModelID
		return pass.clears(e) && sameModel || e.Format == 1 && pass.At.After(e.At)
	}) != nil
}

// OnRecord returns what a kind has been blamed for, under any Version, since it last
// passed on a model. It also returns the sources of those events, for the next pass to clear.
func (h History) OnRecord(kind, modelID string) (failures []Failure, sources []string) {
	for _, e := range slices.Concat(h.of(Failed, kind), h.of(Withdrawn, kind), h.of(Sampled, kind)) {
		switch {
		case e.Format > 1 && e.Detail.ModelID != modelID, h.cleared(e):
		case e.Type != Sampled:
			failures, sources = append(failures, e.Detail.Failures...), append(sources, e.Source)
		case !e.Detail.Outcome.Passed: // format 1 did not say whose sample it was
			failures = append(failures, Failure{Kind: kind, Ask: All})
		}
	}
	return SortFailures(kind, failures), sources
}

// OnRecordOfEntry returns what a kind was blamed for after a pass, which may be nil, while an entry under models
// had any endpoint or model. A pass on one of those does not clear the failures on another.
func (h History) OnRecordOfEntry(kind, entry string, pass *Event) (failures []Failure) {
	for _, e := range slices.Concat(h.of(Failed, kind), h.of(Withdrawn, kind)) {
		if e.Detail.Model == entry && !h.cleared(e) && (pass == nil || e.At.After(pass.At)) {
			failures = append(failures, e.Detail.Failures...)
		}
	}
	return failures
}

// Demands returns what a kind's asks demanded when it last passed, or nil.
func (h History) Demands(kind string) Demands {
	always := func(*Event) bool { return true }
	if e := h.Newest(Accepted, kind, always); e != nil {
		return Read[Texts](e).Demands
	}
	if e := h.Newest(Passed, kind, always); e != nil {
		return e.Detail.Demands
	}
	return nil
}

// Rotation returns where the last night under a budget left off, and how many turns it finished, if that is known.
func (h History) Rotation() (offset int, finished *int) {
	if e := h.Record(Rotated, "", ""); e != nil {
		return e.Detail.Offset, e.Detail.Finished
	}
	return 0, nil
}
