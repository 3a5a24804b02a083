package page

import (
	"bufio"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// The page's limits. It says so whenever one is reached.
const (
	maxEntries      = 20_000
	maxScenes       = 10   // of one ask
	maxChars        = 2000 // of an ask, a description or a reason
	entryBytes      = 24 << 20
	transcriptBytes = 8 << 20
)

// An entry is an ask or a case in the searchable list.
type entry struct {
	Ask     int         `json:"ask"` // its index in the result, by which a heat map finds it; -1 for a case
	Name    string      `json:"name"`
	State   string      `json:"state"` // a verdict, "lost" or "flaky"
	Text    string      `json:"text"`
	Score   string      `json:"score"`
	Tags    []string    `json:"tags,omitempty"`
	Details []view.Card `json:"details"`
}

// A source is an entry that has not been worked out yet.
type source struct {
	state  string
	isCase bool
	index  int
}

func sources(r *result.Result) []source {
	all := make([]source, 0, len(r.Asks)+len(r.Cases))
	for i, a := range r.Asks {
		if a.Flaky && a.Verdict == scoring.Pass {
			all = append(all, source{"flaky", false, i})
		} else {
			all = append(all, source{string(a.Verdict), false, i})
		}
	}
	for i, c := range r.Cases {
		switch {
		case c.Lost:
			all = append(all, source{"lost", true, i})
		case c.Thinky.Samples == 0 || c.Other.Samples == 0:
			all = append(all, source{"undecided", true, i})
		default:
			all = append(all, source{"matched", true, i})
		}
	}
	order := []string{"fail", "lost", "undecided", "flaky", "pass", "matched"}
	slices.SortStableFunc(all, func(a, b source) int { return slices.Index(order, a.state) - slices.Index(order, b.state) })
	return all
}

func (s source) entry(r *result.Result) entry {
	if s.isCase {
		c := r.Cases[s.index]
		card := view.CaseCard(c)
		return entry{Ask: -1, Name: card.Title, State: s.state, Text: c.Text, Score: card.Aside, Details: []view.Card{card}}
	}
	a := r.Asks[s.index]
	return entry{s.index, view.AskName(a.Kind, a.ID), s.state, a.Text, view.Passed(a.Tally), a.Tags, view.AskCards(a, maxScenes)}
}

// encode is JSON that is safe inside a script element, with no text longer than chars.
func encode[T any](value T, chars int) ([]byte, error) {
	text := json.MarshalToFunc(func(enc *jsontext.Encoder, s string) error {
		if clipped := terminal.Clip(s, chars); len(clipped) < len(s) {
			s = fmt.Sprintf("%s [cut; %d bytes in all]", clipped, len(s))
		}
		return enc.WriteToken(jsontext.String(terminal.Visible(s)))
	})
	return json.Marshal(value, json.WithMarshalers(text), json.Deterministic(true), jsontext.EscapeForHTML(true))
}

func writeJSON(w *bufio.Writer, id string, data []byte) {
	_, _ = fmt.Fprintf(w, "<script type=\"application/json\" id=\"%s\">%s</script>\n", id, data)
}

// writeData writes the entries, worst first, and then their transcripts.
func writeData(w *bufio.Writer, r *result.Result, samples func(string) ([]scoring.Sample, error)) error {
	all := sources(r)
	var trials, notes []string
	_, _ = w.WriteString(`<script type="application/json" id="entries">[`)
	listed := 0
	for size := 0; listed < min(len(all), maxEntries) && size < entryBytes; listed++ {
		e := all[listed].entry(r)
		data, err := encode(e, maxChars)
		if err != nil {
			return err
		}
		if listed > 0 {
			_ = w.WriteByte(',')
		}
		_, _ = w.Write(data)
		size += len(data)
		for _, card := range e.Details {
			if card.Trial != "" {
				trials = append(trials, card.Trial)
			}
		}
	}
	_, _ = w.WriteString("]</script>\n")
	if listed < len(all) {
		notes = append(notes, fmt.Sprintf("The list holds the worst %d of %d; the CSV and JSON reports hold them all.", listed, len(all)))
	}
	found, err := writeTranscripts(w, trials, samples)
	if err != nil {
		return err
	}
	data, err := encode(struct {
		Notes  []string       `json:"notes"`
		Trials map[string]int `json:"trials"`
	}{append(notes, found.notes...), found.at}, maxChars)
	writeJSON(w, "index", data)
	return err
}
