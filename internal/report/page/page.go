// Package page writes the HTML report: one file that loads nothing. The
// summary is markup; the asks and transcripts are JSON that a script draws on
// demand, so that the page opens quickly however many there are.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// What the page shows of a list.
const (
	MaxChanges = 200 // of each sort
	maxRows    = 1000
	maxCards   = 100
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"lower": strings.ToLower, "upper": strings.ToUpper, "word": view.Word, "count": view.Count, "marked": marked,
		"layout": func(t *view.Table, column int) string { return t.Layout[column : column+1] },
		"clip":   func(s string) string { return terminal.Clip(s, maxChars) },
	}).Parse(markup))
})

// A summary is what the markup is filled from.
type summary struct {
	view.View
	Policy   string
	Style    template.CSS
	Headline string
	Tiles    []view.Item

	Urgent       []view.Section
	Contests     []contest
	MoreContests int
	Confusion    view.Section
	HeatMaps     []heatMap
	Changed      view.Section
	Overall      []distribution
	Notes        []view.Section
}

// Write writes the page. samples finds a trial's transcripts, and may be nil.
func Write(w *bufio.Writer, r *result.Result, changed view.Section, samples func(string) ([]scoring.Sample, error)) error {
	// A browser reads CRLF as LF before it hashes, and a checkout on Windows may hold either.
	css, js := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(script, "\r", "")
	s := summarize(view.View{Result: r, MaxRows: maxRows, MaxCards: maxCards})
	s.Changed, s.Style = changed, template.CSS(css)
	s.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(css), hash(js))
	var top strings.Builder
	if err := templates().Execute(&top, s); err != nil {
		return err
	}
	_, _ = w.WriteString(terminal.Visible(top.String()))
	if err := writeData(w, r, samples); err != nil {
		return err
	}
	_, err := w.WriteString("<script>" + js + "</script>\n</body>\n</html>\n")
	return err
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func summarize(v view.View) summary {
	brief := v
	brief.MaxRows = 20
	s := summary{
		View: v, Headline: view.Headline(v.Result), Tiles: tiles(v),
		Urgent:    view.Shown(v.Stop(), brief.Reasons(), v.Weakened(), brief.ToGate()),
		Confusion: v.Confused(),
		Overall:   distributions([]string{"all samples"}, []result.Measures{v.Totals.Measures}),
		Notes:     view.Shown(v.Waived(), v.Covered(), v.Review(), v.Warned()),
	}
	if brief.Reasons().Omitted+brief.ToGate().Omitted > 0 {
		s.Notes = append(s.Notes, view.Shown(v.Reasons(), v.ToGate())...)
	}
	var contests []view.Contest
	contests, s.MoreContests = v.Contests()
	for _, c := range contests {
		s.Contests = append(s.Contests, drawContest(v, c))
	}
	for _, m := range v.Matrices() {
		if len(m.Rows) > 0 {
			h := drawHeatMap(m)
			h.Open = v.Command == "confusion" || len(m.Confused()) > 0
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
	held, matched := 0, 0
	for _, a := range v.Asks {
		if a.Verdict == scoring.Pass {
			held++
		}
	}
	for _, c := range v.Comparisons {
		if c.Verdict == scoring.Pass {
			matched++
		}
	}
	add(len(v.Asks) > 0, "asks held", fmt.Sprintf("%d / %d", held, len(v.Asks)))
	add(len(v.Comparisons) > 0, "comparisons passed", fmt.Sprintf("%d / %d", matched, len(v.Comparisons)))
	add(len(v.Asks) > 0, "confusions", fmt.Sprint(len(v.Confusions)))
	if c := v.Coverage; c != nil {
		add(c.Owed > 0, "pairs tried", view.Share(c.Tested, c.Owed))
	}
	add(true, "samples", fmt.Sprint(v.Totals.Samples))
	add(v.Totals.Unscored > 0, "unscored", fmt.Sprint(v.Totals.Unscored))
	add(v.Measured(), "cost", view.Dollars(v.CostUSD))
	add(true, "took", view.Elapsed(v.Seconds))
	return all
}

// A span is a stretch of a description.
type span struct {
	Text   string
	Shared bool
}

// marked splits a description so that the words that it shares can be marked.
func marked(text string, shared []string) []span {
	var spans []span
	for rest := terminal.Clip(text, maxChars); rest != ""; {
		first, _ := utf8.DecodeRuneInString(rest)
		end := strings.IndexFunc(rest, func(r rune) bool { return inWord(r) != inWord(first) })
		if end < 0 {
			end = len(rest)
		}
		spans, rest = append(spans, span{rest[:end], slices.Contains(shared, strings.ToLower(rest[:end]))}), rest[end:]
	}
	return spans
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
