// Package history works out how an assistant has done over time, from the
// summaries in its ledger. Package render describes and draws the result.
//
// A nil measure is unknown.
package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// Format is the version of a History as JSON.
const Format = 1

// A Query says whose history is wanted.
type Query struct {
	Kind  string `json:"kind,omitempty"`  // empty for every kind
	Ask   string `json:"ask,omitempty"`   // the id of one of that kind's asks
	Model string `json:"model,omitempty"` // its name in the workspace; empty for every language model
}

// Name is the kind or the ask as the command line names it.
func (q Query) Name() string { return strings.TrimSuffix(q.Kind+"/"+q.Ask, "/") }

// A History answers a Query. For an ask, the times and costs are those of its kind.
type History struct {
	Format int `json:"format"`
	Query
	At time.Time `json:"at"`
	// Builtin is set if it rests on the built-in model, which is not a language model.
	Builtin bool `json:"builtin,omitempty"`

	Comparison Comparison `json:"comparison"`
	Month      Month      `json:"month"`
	Failures   []Failure  `json:"failures"` // newest first
	Flaky      []Flaky    `json:"flaky"`    // flakiest first
	Kinds      []Kind     `json:"kinds"`    // empty if the Query names one
	Versions   []Version  `json:"versions"` // oldest first, as are the rest
	Nights     []Night    `json:"nights"`
	Days       []Day      `json:"days"`
}

// Read answers a Query from a ledger, as of now.
func Read(l *versions.Ledger, q Query, now time.Time) (*History, error) {
	events, err := l.Events(versions.Summed, versions.Gated, versions.Listed, versions.Spent, versions.Passed, versions.Withdrawn)
	if err != nil {
		return nil, err
	}
	p := newPast(events, q)
	h := &History{Format: Format, Query: q, At: now.UTC(), Builtin: p.builtin, Nights: p.describeNights(), Versions: p.versions(), Days: p.days()}
	if err := p.checkQuery(h); err != nil {
		return nil, err
	}
	h.Comparison, h.Month = compare(p.nights, p.kinds(), len(metrics)), monthOf(h.Days, h.At)
	h.Failures, h.Kinds = p.failures(), p.describeKinds(h.Versions)
	h.Flaky = p.flaky(h.Failures)
	return h, nil
}

// checkQuery refuses a name that the ledger does not know, since a slip would otherwise look like a clean history.
func (p *past) checkQuery(h *History) error {
	unknown := func(what, name string, known []string) error {
		if known = slices.Compact(slices.Sorted(slices.Values(known))); len(known) == 0 {
			return fmt.Errorf("the ledger has no history of the %s %q, nor of any other", what, name)
		}
		return fmt.Errorf("the ledger has no history of the %s %q; it has %s", what, name, words.Some(known))
	}
	switch {
	case h.Model != "" && !slices.Contains(p.knownModels, h.Model):
		return unknown("model", h.Model, p.knownModels)
	case h.Kind != "" && !slices.Contains(p.knownKinds(), h.Kind):
		return unknown("kind", h.Kind, p.knownKinds())
	case h.Ask != "" && len(h.Nights) == 0:
		return unknown("ask", h.Name(), p.knownAsks())
	}
	return nil
}

const day = 24 * time.Hour
