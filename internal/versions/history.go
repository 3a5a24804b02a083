package versions

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// A Key is the three things that a pass is kept under.
type Key struct {
	Kind, Version, Conditions string
}

// Event returns an event under this Key.
func (k Key) Event(t Type, source string, detail Detail) Event {
	return Event{Type: t, Kind: k.Kind, Version: k.Version, Conditions: k.Conditions, Source: source, Detail: detail}
}

// A History is the passes and withdrawals of a ledger, by kind, oldest first.
type History map[string][]Event

// History reads the passes and withdrawals. At the same instant, a withdrawal is the later.
func (l *Ledger) History() (History, error) {
	events, err := l.events(false, `WHERE type IN (?, ?) ORDER BY at, type`, Passed, Withdrawn)
	h := History{}
	for _, e := range events {
		h[e.Kind] = append(h[e.Kind], e)
	}
	return h, err
}

// Latest returns the pass or withdrawal that stands for a Key, or nil.
func (h History) Latest(k Key) *Event {
	for _, e := range slices.Backward(h[k.Kind]) {
		if k.covers(e) {
			return &e
		}
	}
	return nil
}

// Explain reports whether a pass stands for the Key, and says why or why not.
func (h History) Explain(k Key, parts Conditions) (passed bool, why string) {
	if e := h.Latest(k); e != nil && e.Type == Passed {
		return true, "passed on " + e.At.Format("2006-01-02")
	} else if e != nil {
		return false, "withdrawn: " + e.Detail.Reason
	}
	var nearest []string
	for _, e := range slices.Backward(h[k.Kind]) {
		if e.Type != Passed {
			continue
		}
		changed := parts.ChangedSince(e.Detail.Parts)
		if e.Version != k.Version {
			changed = append([]string{"Version"}, changed...)
		}
		if nearest == nil || len(changed) < len(nearest) {
			nearest = changed
		}
	}
	if nearest == nil {
		return false, "no earlier pass"
	}
	return false, "changed: " + strings.Join(nearest, ", ")
}

// erases reports whether a withdrawal has erased a Version's part in a meeting.
func (h History) erases(kind, version string, meeting Event) bool {
	return slices.ContainsFunc(h[kind], func(e Event) bool {
		sameAssistant := e.Detail.Assistant == "" || e.Detail.Assistant == meeting.Detail.Assistant
		return e.Type == Withdrawn && e.Version == version && sameAssistant && !e.At.Before(meeting.At)
	})
}

// A Rival is another kind, as it was met.
type Rival struct {
	Kind, Stamp string
}

// Stamp stands for all that a model sees of a kind in another's scene: its Version and its panel's context.
func Stamp(version string, c Conditions) string { return version + "+" + c["context"] }

// Met returns the rivals that a kind's asks have met. The Key holds the conditions of meetings.
func (l *Ledger) Met(k Key, h History) (map[Rival]bool, error) {
	events, err := l.under(Met, k)
	met := map[Rival]bool{}
	for _, e := range events {
		if h.erases(k.Kind, k.Version, e) {
			continue
		}
		for kind, stamp := range e.Detail.Rivals {
			if version, _, _ := strings.Cut(stamp, "+"); !h.erases(kind, version, e) {
				met[Rival{kind, stamp}] = true
			}
		}
	}
	return met, err
}

// Samples returns the outcomes of the attempts under a Key since it last passed or was forced, oldest first.
// Those taken while a pass stood went with it, except the ones that withdrew it.
func (l *Ledger) Samples(k Key, h History) ([]*scoring.Outcome, error) {
	events, err := l.under(Sampled, k)
	withdrawal := h.endOfLastPass(k)
	var outcomes []*scoring.Outcome
	for _, e := range events {
		if e.At.After(withdrawal.At) || strings.HasPrefix(e.Source, withdrawal.Source+"/") {
			outcomes = append(outcomes, e.Detail.Outcome)
		}
	}
	return outcomes, err
}

// endOfLastPass returns the withdrawal that ended a Key's last pass, or the zero Event.
func (h History) endOfLastPass(k Key) (withdrawal Event) {
	stands := false
	for _, e := range h[k.Kind] {
		switch {
		case !k.covers(e):
		case e.Type == Passed:
			stands, withdrawal = true, Event{}
		case stands:
			stands, withdrawal = false, e
		}
	}
	return withdrawal
}

func (k Key) covers(e Event) bool {
	return e.Version == k.Version && (e.Conditions == k.Conditions || e.Conditions == "")
}

// LastPass returns a Key's latest pass, whether or not it stands, or nil.
func (h History) LastPass(k Key) *Event {
	for _, e := range slices.Backward(h[k.Kind]) {
		if e.Type == Passed && k.covers(e) {
			return &e
		}
	}
	return nil
}

// sinceLastPass returns a Key's events of one type that came after its latest pass.
func (l *Ledger) sinceLastPass(t Type, k Key, h History) ([]Event, error) {
	events, err := l.under(t, k)
	pass := h.LastPass(k)
	return slices.DeleteFunc(events, func(e Event) bool { return pass != nil && e.At.Before(pass.At) }), err
}

// WasForced reports whether a forced gate has set samples aside since a Key last passed.
func (l *Ledger) WasForced(k Key, h History) (bool, error) {
	events, err := l.sinceLastPass(Forced, k, h)
	return len(events) > 0, err
}

// Failures returns what a Key has been blamed for since it last passed.
func (l *Ledger) Failures(k Key, h History) ([]Failure, error) {
	var failures []Failure
	for _, t := range []Type{Withdrawn, Failed} {
		events, err := l.sinceLastPass(t, k, h)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			failures = append(failures, e.Detail.Failures...)
		}
	}
	return SortFailures(failures), nil
}

// Since names the kinds that have an event of one type after a time, from any run but one.
func (h History) Since(t Type, at time.Time, run string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h)), func(kind string) bool {
		return !slices.ContainsFunc(h[kind], func(e Event) bool { return e.Type == t && e.At.After(at) && e.Source != run })
	})
}

func (l *Ledger) under(t Type, k Key) ([]Event, error) {
	return l.events(true, `WHERE (type, kind, version, conditions) = (?, ?, ?, ?) ORDER BY at`, t, k.Kind, k.Version, k.Conditions)
}

// Demands returns what a kind's asks demanded when it last passed, or nil.
func (l *Ledger) Demands(kind string) (Demands, error) {
	e, err := l.newest(Passed, kind)
	return e.Detail.Demands, err
}

// Rotation returns where the last night under a budget left off.
func (l *Ledger) Rotation() (int, error) {
	e, err := l.newest(Rotated, "")
	return e.Detail.Offset, err
}

func (l *Ledger) newest(t Type, kind string) (Event, error) {
	events, err := l.events(true, `WHERE (type, kind) = (?, ?) ORDER BY +at DESC LIMIT 1`, t, kind)
	if len(events) == 0 {
		return Event{}, err
	}
	return events[0], err
}

// Fingerprint is the same for two ledgers that hold the same events.
func (l *Ledger) Fingerprint() (string, error) {
	var count, sum uint64
	var err error
	if l.db != nil {
		err = sqlitedb.Each(l.db, func(rows *sql.Rows) error {
			var at uint64
			err := rows.Scan(&at)
			count, sum = count+1, sum+at
			return err
		}, `SELECT at FROM events`)
	}
	return fmt.Sprintf("%d:%x", count, sum), err
}
