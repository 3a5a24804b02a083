// Package render puts a History into words, and writes it for the terminal or as one HTML page.
// Its strings are raw until a format escapes them.
package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

const (
	unknown  = "unknown"
	day      = 24 * time.Hour
	rounding = 1e-9 // larger than any floating-point error in a sum of rates
)

// A story wraps a History with the methods that put it into words.
type story struct {
	*history.History
	cost measure // in dollars if any night had a price, and otherwise in tokens
}

// A measure is one of the things that are followed from night to night.
type measure struct {
	name          string
	better, worse string
	of            func(history.Measures) *float64
	trend         func(history.Comparison) history.Trend
	format        func(*float64) string
}

var (
	passRate = measure{"pass rate", "better", "worse", func(m history.Measures) *float64 {
		if m.PassRate == nil {
			return nil
		}
		return &m.PassRate.Value
	}, func(c history.Comparison) history.Trend { return c.PassRate }, percent}
	firstWord = measure{"time to first word", "faster", "slower", func(m history.Measures) *float64 { return m.TTFWMs },
		func(c history.Comparison) history.Trend { return c.TTFWMs }, view.Millis}
	turnCost = measure{"cost per turn", "cheaper", "costlier", func(m history.Measures) *float64 { return m.TurnUSD },
		func(c history.Comparison) history.Trend { return c.TurnUSD }, view.Dollars}
	turnTokens = measure{"tokens per turn", "cheaper", "costlier", func(m history.Measures) *float64 { return m.TurnTokens },
		func(c history.Comparison) history.Trend { return c.TurnTokens }, whole}
)

func newStory(h *history.History) story {
	s := story{h, turnTokens}
	onlyTokensCompare := h.Comparison.TurnUSD.Verdict == history.Unknown && h.Comparison.TurnTokens.Verdict != history.Unknown
	if s.knows(turnCost) && !onlyTokensCompare || !s.knows(turnTokens) {
		s.cost = turnCost
	}
	return s
}

func (s story) knows(m measure) bool {
	return slices.ContainsFunc(s.Nights, func(n history.Night) bool { return m.of(n.Measures) != nil })
}

func (s story) measures() []measure { return []measure{passRate, firstWord, s.cost} }

// word says how a measure has gone, or is empty if it has not clearly changed.
func (m measure) word(c history.Comparison) string {
	return map[history.Verdict]string{history.Better: m.better, history.Worse: m.worse}[m.trend(c).Verdict]
}

// changed lists how the measures have gone beyond noise, as in "worse and slower but cheaper".
func (s story) changed(c history.Comparison) string {
	var with, against []string // whether each goes the way of the first
	var first history.Verdict
	for _, m := range s.measures() {
		word := m.word(c)
		if word == "" {
			continue
		}
		if first = cmp.Or(first, m.trend(c).Verdict); first == m.trend(c).Verdict {
			with = append(with, word)
		} else {
			against = append(against, word)
		}
	}
	if against != nil {
		return strings.Join(with, " and ") + " but " + strings.Join(against, " and ")
	}
	return strings.Replace(strings.Join(with, " and "), " and ", ", ", max(len(with)-2, 0))
}

// Headline answers whether things are better or worse.
func (s story) Headline() string {
	c := s.Comparison
	switch changed := s.changed(c); {
	case len(s.Nights) == 0:
		return "Better or worse is unknown: no night is on record"
	case c.Now == nil:
		return fmt.Sprintf("Better or worse is unknown: it takes %d nights, and %s on record", 2*history.LeastNights, words.Count(len(s.Nights), "is", "are"))
	case changed != "":
		return strings.ToUpper(changed[:1]) + changed[1:] + " than " + s.then()
	case c.PassRate.Verdict == history.Unknown:
		return "Better or worse is unknown: too few nights have played the same asks as " + s.then()
	}
	return "No clear change from " + s.then()
}

// then says how long before the latest nights the earlier ones were.
func (s story) then() string {
	c := s.Comparison
	days, ago := int(math.Round(c.Now.To.Sub(c.Before.To).Hours()/24)), " ago"
	if s.stale() {
		ago = " before the last night"
	}
	switch {
	case days == 0:
		return "earlier that day"
	case days >= 21 && days <= 40:
		return "a month" + ago
	}
	return words.Counted(days, "day") + ago
}

func (s story) stale() bool {
	return len(s.Nights) > 0 && s.At.Sub(s.Nights[len(s.Nights)-1].At) > 7*day
}

// mixed stands for a comparison in which one measure has gained and another has lost.
const mixed history.Verdict = "mixed"

// overall gives a comparison its colour. A worse pass rate makes it worse, whatever has improved.
func (s story) overall(c history.Comparison) history.Verdict {
	some := func(v history.Verdict) bool {
		return slices.ContainsFunc(s.measures(), func(m measure) bool { return m.trend(c).Verdict == v })
	}
	switch {
	case c.PassRate.Verdict == history.Worse, some(history.Worse) && !some(history.Better):
		return history.Worse
	case some(history.Worse):
		return mixed
	case some(history.Better):
		return history.Better
	}
	return c.PassRate.Verdict
}

// Spending says what nights and gates cost a month. No other command records its spending in the ledger.
func (s story) Spending() string {
	m, whose := s.Month, "Nights and gates cost"
	all, period := m.Nights.Plus(m.Gates), "the last "+words.Counted(m.Days, "day")
	if s.Kind != "" {
		whose = "The nights and gates of all kinds cost"
	}
	if m.Days == 1 {
		period = "the last day"
	}
	split := fmt.Sprintf("%s for %s and %s for %s", spent(m.Nights), words.Counted(m.Nights.Runs, "night"), spent(m.Gates), words.Counted(m.Gates.Runs, "gate"))
	switch {
	case m.Gates.Runs == 0:
		split = spent(m.Nights) + " for " + words.Counted(m.Nights.Runs, "night")
	case m.Nights.Runs == 0:
		split = spent(m.Gates) + " for " + words.Counted(m.Gates.Runs, "gate")
	}
	switch {
	case all.Runs == 0:
		return fmt.Sprintf("The monthly cost of nights and gates is unknown: no spending is on record for the last %d days.", history.MonthDays)
	case all.Unpriced > 0:
		return fmt.Sprintf("The monthly cost of nights and gates is unknown, as %s no price. In %s: %s.", words.Count(all.Unpriced, "run had", "runs had"), period, split)
	case m.USD == nil:
		return fmt.Sprintf("The monthly cost of nights and gates is unknown until a week is on record. In %s: %s.", period, split)
	case m.Days < history.MonthDays:
		return fmt.Sprintf("%s about %s a month, at the pace of %s: %s.", whose, view.Dollars(m.USD), period, split)
	}
	return fmt.Sprintf("%s %s a month: in %s, %s.", whose, view.Dollars(m.USD), period, split)
}

// spent prints an amount in dollars, or in calls if no run had a price.
func spent(s versions.Spending) string {
	switch {
	case s.Unpriced == 0:
		return view.Dollars(&s.USD)
	case s.USD > 0:
		return "at least " + view.Dollars(&s.USD)
	case s.Calls == 1:
		return "1 call"
	}
	return humanize.Comma(int64(s.Calls)) + " calls"
}

// Byline says what the history covers.
func (s story) Byline() string {
	line := cmp.Or(s.Name(), "all kinds")
	if n := len(s.Nights); n > 0 {
		line += fmt.Sprintf(" · %s, %s · model %s", words.Counted(n, "night"), dates(s.Nights[0].At, s.Nights[n-1].At), s.Nights[n-1].Model)
	}
	return line
}

// Notices lists what a reader must know before trusting the rest.
func (s story) Notices() (notices []string) {
	switches := 0
	for i := max(len(s.Nights)-history.MonthDays, 1); i < len(s.Nights); i++ {
		if s.Nights[i].Model != s.Nights[i-1].Model {
			switches++
		}
	}
	add := func(when bool, notice string) {
		if when {
			notices = append(notices, notice)
		}
	}
	add(s.Builtin, view.BuiltinNote)
	add(len(s.Nights) == 0, "Each run of `thinkyeval confusion` adds a night. If nights run elsewhere, bring in their ledger with `thinkyeval versions import`.")
	add(switches > 2 && s.Model == "", "The nights switch between models. Give --model NAME to follow one of them.")
	add(s.Ask != "", "Times and costs are those of the whole kind.")
	if s.stale() {
		notices = append(notices, "The last night was "+words.Counted(int(s.At.Sub(s.Nights[len(s.Nights)-1].At)/day), "day")+" ago.")
	}
	return notices
}

// describeChanges says what changed before a night. It names a limited number of kinds, and counts the rest.
func describeChanges(changes []history.Change, limit int) string {
	var parts, newVersions, newAsks []string
	for _, c := range changes {
		switch c.What {
		case history.OfVersion:
			newVersions = append(newVersions, c.Kind)
		case history.OfAsks:
			newAsks = append(newAsks, c.Kind)
		case history.OfModel:
			parts = append(parts, "model ("+c.To+")")
		default:
			parts = append(parts, c.What)
		}
	}
	if newVersions != nil {
		parts = append(parts, "Version of "+words.List(newVersions, limit))
	}
	if newAsks != nil {
		parts = append(parts, "asks of "+words.List(newAsks, limit))
	}
	return strings.Join(parts, "; ")
}

// percent prints a rate to a tenth of a point, and never rounds up to all or down to none.
func percent(share *float64) string {
	switch {
	case share == nil:
		return unknown
	case *share <= 0 || *share >= 1-rounding:
		return fmt.Sprintf("%.0f%%", 100**share)
	}
	return fmt.Sprintf("%.1f%%", min(max(100**share, 0.1), 99.9))
}

// interval prints the bounds of a rate, rounded outwards.
func interval(r *history.Rate) string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("%.0f to %.0f%%", math.Floor(100*r.Low), math.Ceil(100*r.High-rounding))
}

func whole(x *float64) string {
	if x == nil {
		return unknown
	}
	return humanize.Comma(int64(math.Round(*x)))
}

func date(t time.Time) string { return t.Format(time.DateOnly) }

func dates(from, to time.Time) string {
	return strings.Join(slices.Compact([]string{date(from), date(to)}), " to ")
}
