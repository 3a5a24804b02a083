package versions

import (
	"database/sql"
	"slices"
)

// kept is how many events of a type the ledger keeps for one kind and scope. It keeps all events of the other types.
var kept = map[Type]int{
	Accepted: 1, Observed: 1, Tried: 1, Compared: 1, Answered: 1, Rotated: 1,
	// The newest of these is complete. The older ones let a user undo an edit without new model calls.
	Failed: 2, Matched: 3, Met: 3,
	Assistant: 8,
	Listed:    1, Summed: 800, Gated: 2000,
}

// keptSideBySide bounds the meetings of gates that ran side by side, so that none of them read the others'.
const keptSideBySide = 16

// prune deletes the events that those just added have replaced. It reads only
// the groups that they bear on, so a write costs no more as the ledger grows.
func prune(tx *sql.Tx, added []Event) error {
	linked := []Type{Passed, Forced, Failed, Sampled} // a new Passed or Forced event can make a Failed or Sampled one obsolete
	groups := map[group]bool{}
	for _, e := range added {
		if slices.Contains(linked, e.Type) {
			for _, t := range linked {
				groups[group{t, e.Kind}] = true
			}
		} else if e.Type != Withdrawn {
			groups[group{e.Type, e.Kind}] = true
		}
	}
	var events []Event
	for s := range groups {
		body := "NULL"
		if s.Type == Spent {
			body = "body"
		}
		more, err := read(tx, body, `WHERE (type, kind) = (?, ?)`, s.Type, s.kind)
		if err != nil {
			return err
		}
		events = append(events, more...)
	}
	for _, e := range (History{}).With(events...).obsolete() {
		_, err := tx.Exec(`DELETE FROM events WHERE (type, kind, version, conditions, source) = (?, ?, ?, ?, ?)`, e.Type, e.Kind, e.Version, e.Conditions, e.Source)
		if err != nil {
			return err
		}
	}
	return nil
}

// obsolete returns the events that newer ones have replaced. It depends on
// the set of events, and not on the order in which they were added.
func (h History) obsolete() []*Event {
	var old []*Event
	for _, events := range h.events {
		newer := map[string][]*Event{} // by scope
		for _, e := range slices.Backward(events) {
			if h.replaced(e, newer[e.Conditions]) {
				old = append(old, e)
			}
			newer[e.Conditions] = append(newer[e.Conditions], e)
		}
	}
	return old
}

// replaced reports whether an event has served its purpose, given the newer ones of its type, kind and scope.
func (h History) replaced(e *Event, newer []*Event) bool {
	switch {
	case e.Format == 1:
		return h.closesFormat1(e)
	case e.Type == Failed && h.cleared(e):
		return true
	case e.Type == Spent:
		return slices.ContainsFunc(newer, func(n *Event) bool { return Read[Day](n).counts(e.Source) })
	case e.Type == Met && len(newer) >= kept[Met] && len(newer) < keptSideBySide:
		return slices.ContainsFunc(newer, func(n *Event) bool { return slices.Contains(n.Detail.Follows, e.Source) })
	}
	return kept[e.Type] > 0 && len(newer) >= kept[e.Type]
}

// closesFormat1 reports whether a sample that format 1 kept has served its purpose: its
// kind has since passed under this format, or its gate was passed or forced under that one.
func (h History) closesFormat1(e *Event) bool {
	closes := func(later *Event) bool {
		return later.At.After(e.At) && (later.key() == e.key() || later.Type == Passed && later.Format > 1)
	}
	return e.Type == Sampled && (h.Newest(Passed, e.Kind, closes) != nil || h.Newest(Forced, e.Kind, closes) != nil)
}
