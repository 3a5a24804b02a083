// Package page writes the HTML report: one file that loads nothing. The
// summary is markup; the asks and transcripts are JSON that a script draws on
// demand, so that the page opens quickly however many there are.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// What the page shows of a list.
const (
	maxChanges = 200 // of each sort
	maxRows    = 1000
	maxCards   = 100
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed script/*.js
	scripts embed.FS
)

// script joins the files of the script in the order of their names.
func script() string {
	names, _ := fs.Glob(scripts, "script/*.js") // the pattern is well formed
	js := `"use strict";` + "\n"
	for _, name := range names {
		source, _ := scripts.ReadFile(name) // it is embedded
		js += string(source)
	}
	return js
}

// A summary is what the markup is filled from.
type summary struct {
	view.View
	Policy   string
	Style    template.CSS
	Headline string
	Tiles    []view.Item

	Urgent       []view.Section
	Revisions    []view.Revision
	MoreEdits    int
	Contests     []contest
	MoreContests int
	Confusion    view.Section
	HeatMaps     []heatMap
	Changed      view.Section
	Overall      []distribution
	Notes        []view.Section
}

// Write writes the page. Both changed and stored may be nil.
func Write(w *bufio.Writer, r *result.Result, changed *changes.Changes, stored Stored) error {
	// A browser reads CRLF as LF before it hashes, and a checkout on Windows may hold either.
	css, js := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(script(), "\r", "")
	s := summarize(view.View{Result: r, MaxRows: maxRows, MaxCards: maxCards}, changed)
	s.Style = template.CSS(css)
	s.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(css), hash(js))
	var top strings.Builder
	if err := newTemplate(newLinks(r)).Execute(&top, s); err != nil {
		return err
	}
	_, _ = w.WriteString(terminal.Visible(top.String()))
	if err := writeData(w, s.View, stored); err != nil {
		return err
	}
	_, err := w.WriteString("<script>" + js + "</script>\n</body>\n</html>\n")
	return err
}

func newTemplate(l links) *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"lower": strings.ToLower, "upper": strings.ToUpper, "word": view.Word, "count": words.Counted, "names": words.List,
		"join": strings.Join, "marked": marked, "linked": l.in, "linkedAsks": l.asksIn,
		"layout": func(t *view.Table, column int) string { return t.Layout[column : column+1] },
		"clip":   func(s string) string { return terminal.Clip(s, maxChars) },
	}).Parse(Head + markup))
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func summarize(v view.View, changed *changes.Changes) summary {
	brief := v
	brief.MaxRows = 20
	s := summary{
		View: v, Headline: view.Headline(v.Result), Tiles: tiles(v), Confusion: v.Confused(),
		Overall: distributions([]series{{"all samples", "all", v.Totals.Measures}}),
		Notes:   view.Shown(v.Undecided(), v.Flaky(), v.Waived(), v.Covered(), v.Review(), v.Warned()),
	}
	var since view.Section
	if changed != nil {
		since, s.Changed = view.ChangeSummary(changed), view.Since(changed, maxChanges)
	}
	s.Urgent = view.Shown(v.Answered(), v.Stop(), since, brief.Reasons(), v.Accepted(), v.Weakened(), v.Drifted(), brief.ToGate())
	if brief.Reasons().Omitted+brief.ToGate().Omitted > 0 {
		s.Notes = append(s.Notes, view.Shown(v.Reasons(), v.ToGate())...)
	}
	s.Revisions, s.MoreEdits = v.Revisions()
	var contests []view.Contest
	contests, s.MoreContests = v.Contests()
	for _, c := range contests {
		s.Contests = append(s.Contests, drawContest(v, c))
	}
	for _, m := range v.Matrices() {
		if len(m.Rows) > 0 {
			h := drawHeatMap(m)
			h.Open = v.Coverage != nil && v.Coverage.AllPairs || len(m.Confused()) > 0
			s.HeatMaps = append(s.HeatMaps, h)
		}
	}
	return s
}

func tiles(v view.View) []view.Item {
	var all []view.Item
	add := func(when bool, label, text string) {
		if when {
			all = append(all, view.Item{Label: label, Text: text})
		}
	}
	asks, matched := map[scoring.Verdict]int{}, 0
	for _, a := range v.Asks {
		asks[view.Standing(a)]++
	}
	for _, c := range v.Comparisons {
		if c.Verdict == scoring.Pass {
			matched++
		}
	}
	add(len(v.Asks) > 0, "asks held", fmt.Sprintf("%d / %d", asks[scoring.Pass], len(v.Asks)-asks[view.Waived]))
	add(asks[scoring.Undecided] > 0, "undecided", fmt.Sprint(asks[scoring.Undecided]))
	add(len(v.Waivers) > 0, "waivers", fmt.Sprint(len(v.Waivers)))
	add(len(v.Comparisons) > 0, "comparisons passed", fmt.Sprintf("%d / %d", matched, len(v.Comparisons)))
	add(v.Coverage != nil, "confusions", fmt.Sprint(len(v.Confusions)))
	if c := v.Coverage; c != nil {
		add(c.Owed > 0, "pairs tried", view.Share(c.Tested, c.Owed))
	}
	add(true, "samples", fmt.Sprint(v.Totals.Samples))
	add(v.Totals.Unscored > 0, "unscored", fmt.Sprint(v.Totals.Unscored))
	add(v.Measured(), "cost", view.Dollars(v.CostUSD))
	add(true, "took", view.Elapsed(v.Seconds))
	return all
}
