package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// A chart is one measure over time. Its places are percentages of its width and height,
// so that it fits any screen while its words keep their size.
type chart struct {
	Title, Note  string
	Values, Days []tick
	Band, Line   string // SVG paths in a square of 100
	Dots         []dot
	Bars         []bar
	Marks        []mark
	Dense        bool // there is no room for a dot on each night
}

type tick struct{ At, Label string }

type dot struct{ X, Y, Class, Title string }

type bar struct{ X, Y, Width, Height, Class, Title string }

type mark struct{ X, Class, Letter, Title string }

// A sign is the letter that marks a night's most important change on a chart.
type sign struct{ letter, class string }

var unmarked = sign{letter: "·"}

func markOf(changes []history.Change) sign {
	has := func(wanted func(history.Change) bool) bool { return slices.ContainsFunc(changes, wanted) }
	switch {
	case has(func(c history.Change) bool { return c.What == history.OfModel }):
		return sign{"M", "model"}
	case has(func(c history.Change) bool { return c.Kind == "" }):
		return sign{"P", "posture"}
	case has(func(c history.Change) bool { return c.What == history.OfVersion }):
		return sign{"V", "version"}
	}
	return unmarked
}

func extent(values []*float64) (low, high float64, known bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if x != nil {
			low, high, known = min(low, *x), max(high, *x), true
		}
	}
	return low, high, known
}

// A scale is a chart's vertical axis, whose ends are round numbers.
type scale struct{ low, high, step float64 }

func newScale(low, high float64) scale {
	if high <= low {
		high = low + 1
	}
	power := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	steps := []float64{power, 2 * power, 5 * power, 10 * power}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return step >= (high-low)/4.001 })]
	return scale{math.Floor(low/step+1e-9) * step, math.Ceil(high/step-1e-9) * step, step}
}

// share is how far along the scale x lies, in percent.
func (s scale) share(x float64) float64 { return 100 * min(max((x-s.low)/(s.high-s.low), 0), 1) }

func (s scale) down(x float64) float64 { return 100 - s.share(x) }

func (s scale) ticks(format func(*float64) string) (ticks []tick) {
	for x := s.low; x < s.high+s.step/2; x += s.step {
		label := format(&x)
		if x == 0 {
			label = "0"
		} else if strings.HasPrefix(label, "$0.0") { // a round number needs no third figure
			label = strings.TrimRight(label, "0")
		}
		ticks = append(ticks, tick{place(s.down(x)), label})
	}
	return ticks
}

func place(percent float64) string { return fmt.Sprintf("%.2f%%", percent) }

// A period is the whole days that the charts share.
type period struct{ from, to time.Time }

func (s story) period() period {
	var times []time.Time
	for _, n := range s.Nights {
		times = append(times, n.At)
	}
	for _, d := range s.Days {
		if len(s.Nights) == 0 || s.Kind == "" {
			times = append(times, d.Date)
		}
	}
	return period{slices.MinFunc(times, time.Time.Compare).Truncate(day), slices.MaxFunc(times, time.Time.Compare).Truncate(day).Add(day)}
}

func (p period) across(t time.Time) float64 {
	return 100 * t.Sub(p.from).Hours() / p.to.Sub(p.from).Hours()
}

// ticks names about four days, evenly spaced.
func (p period) ticks() (ticks []tick) {
	days, layout := int(p.to.Sub(p.from)/day), "Jan 2"
	if days > 200 {
		layout = "Jan 2006"
	}
	step := (days + 3) / 4
	for i := step / 2; i < days; i += step {
		at := p.from.AddDate(0, 0, i)
		ticks = append(ticks, tick{place(p.across(at.Add(day / 2))), at.Format(layout)})
	}
	return ticks
}

// charts draws what is known, and leaves out a measure that never is.
func (s story) charts() (charts []chart) {
	for _, m := range s.measures() {
		if s.knows(m) {
			charts = append(charts, s.nightChart(m))
		}
	}
	if len(s.Days) > 0 {
		charts = append(charts, s.spendChart())
	}
	return charts
}

// scaleOf fits a measure's values. The scale of a pass rate ends at 100%, and the others start at 0.
func scaleOf(m measure, all []history.Measures) scale {
	low, high := 0.95, 0.0
	for _, x := range all {
		if value := m.of(x); value != nil {
			high = max(high, *value)
		}
		if x.PassRate != nil {
			low = min(low, x.PassRate.Low)
		}
	}
	if m.name == passRate.name {
		return newScale(low, 1)
	}
	return newScale(0, high)
}

func (s story) nightChart(m measure) chart {
	all := make([]history.Measures, len(s.Nights))
	for i, n := range s.Nights {
		all[i] = n.Measures
	}
	p, y, format := s.period(), scaleOf(m, all), m.format
	c := chart{Title: strings.ToUpper(m.name[:1]) + m.name[1:], Days: p.ticks(), Marks: s.marks(p), Dense: len(s.Nights) > 70}
	if m.name == passRate.name {
		c.Note, format = "first samples; the band is the 95% interval", func(x *float64) string { return fmt.Sprintf("%.0f%%", 100**x) }
	}
	c.Values = y.ticks(format)
	var line, upper, lower []string
	flush := func() { // a night that is unknown leaves a gap
		if slices.Reverse(lower); upper != nil {
			c.Band += "M" + strings.Join(slices.Concat(upper, lower), " ") + "Z"
		}
		if line != nil {
			c.Line += "M" + strings.Join(line, " ")
		}
		line, upper, lower = nil, nil, nil
	}
	for _, n := range s.Nights {
		value, x := m.of(n.Measures), p.across(n.At)
		if value == nil {
			flush()
			continue
		}
		point := func(value float64) string { return fmt.Sprintf("%.2f,%.2f", x, y.down(value)) }
		d := dot{X: place(x), Y: place(y.down(*value)), Title: date(n.At) + ": " + m.format(value)}
		if line = append(line, point(*value)); m.name == passRate.name {
			upper, lower = append(upper, point(n.PassRate.High)), append(lower, point(n.PassRate.Low))
			if d.Title += " (" + interval(n.PassRate) + ")"; n.FailedAsks > 0 {
				d.Class, d.Title = "failed", d.Title+", "+words.Counted(n.FailedAsks, "ask")+" failed"
			}
		}
		if n.Partial {
			d.Class, d.Title = d.Class+" partial", d.Title+", only some asks or scenes"
		}
		c.Dots = append(c.Dots, d)
	}
	flush()
	return c
}

// marks places the changes. Among all kinds a new Version is common, so it gets only a notch.
func (s story) marks(p period) (marks []mark) {
	const room = 3.5 // the percentage of the width that a letter needs
	lettered := -room
	for _, n := range s.Nights {
		sign, x := markOf(n.Changes), p.across(n.At)
		if sign == unmarked {
			continue
		}
		m := mark{X: place(x), Class: sign.class, Title: date(n.At) + ": " + describeChanges(n.Changes, 5)}
		if s.Kind == "" && sign.letter == "V" {
			m.Class = "notch"
		} else if x-lettered >= room {
			m.Letter, lettered = sign.letter, x
		}
		marks = append(marks, m)
	}
	return marks
}

// spendChart stacks each day's gates on its nights. It counts calls if no run had a price.
func (s story) spendChart() chart {
	p := s.period()
	c := chart{Title: "Spend per day", Note: "nights, with gates on top", Days: p.ticks(), Marks: s.marks(p)}
	amount, format := func(x versions.Spending) float64 { return x.USD }, view.Dollars
	priced := slices.ContainsFunc(s.Days, func(d history.Day) bool { return d.Nights.USD+d.Gates.USD > 0 })
	if !priced {
		c.Title, amount, format = "Calls per day", func(x versions.Spending) float64 { return float64(x.Calls) }, whole
	}
	if s.Kind != "" {
		c.Note = "of all kinds: " + c.Note
	}
	days := slices.DeleteFunc(slices.Clone(s.Days), func(d history.Day) bool { return d.Date.Before(p.from) || !d.Date.Before(p.to) })
	high := 0.0
	for _, d := range days {
		high = max(high, amount(d.Nights.Plus(d.Gates)))
	}
	y, width := newScale(0, high), p.across(p.from.Add(day))
	c.Values = y.ticks(format)
	for _, d := range days {
		x, base := p.across(d.Date), 0.0
		stack := func(noun string, part versions.Spending) {
			if top := base + amount(part); top > base {
				title := fmt.Sprintf("%s: %s for %s", date(d.Date), spent(part), words.Counted(part.Runs, noun))
				c.Bars = append(c.Bars, bar{place(x + 0.1*width), place(y.down(top)), place(0.8 * width), place(y.share(top - base)), noun, title})
				base = top
			}
		}
		stack("night", d.Nights)
		stack("gate", d.Gates)
		if unpriced := d.Nights.Unpriced + d.Gates.Unpriced; priced && unpriced > 0 {
			c.Note = "nights, with gates on top; a ring marks runs with no price"
			c.Dots = append(c.Dots, dot{place(x + width/2), place(y.down(base)), "partial unscored", date(d.Date) + ": no price for " + words.Counted(unpriced, "run")})
		}
	}
	return c
}
