package page

import (
	"bufio"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// The page's limits. It says so whenever one is reached.
const (
	maxEntries      = 20_000
	maxScenes       = 10     // of one ask
	maxChars        = 2000   // of an ask, a description or a reason
	maxLongChars    = 50_000 // of a text in a transcript or a prompt
	entryBytes      = 24 << 20
	transcriptBytes = 8 << 20
	promptBytes     = 4 << 20
)

// limits tells the script what was left out.
type limits struct {
	Notes        []string `json:"notes"`        // for the foot of the list
	NoTranscript string   `json:"noTranscript"` // for a trial that the page lacks
}

// A dataWriter writes JSON into script elements. It keeps its first error, and writes nothing after it.
type dataWriter struct {
	w   *bufio.Writer
	err error
	// options holds the encoder's options for each limit on a text. They are costly to make anew for every value.
	options map[int]json.Options
}

// encode is JSON that is safe inside a script element, with no text longer than chars.
func encode[T any](d *dataWriter, value T, chars int) []byte {
	if d.err != nil {
		return nil
	}
	if d.options[chars] == nil {
		d.options[chars] = safeOptions(chars)
	}
	var data []byte
	data, d.err = json.Marshal(value, d.options[chars])
	return data
}

func safeOptions(chars int) json.Options {
	text := json.MarshalToFunc(func(enc *jsontext.Encoder, s string) error {
		if clipped := terminal.Clip(s, chars); len(clipped) < len(s) {
			s = fmt.Sprintf("%s [cut; %d bytes in all]", clipped, len(s))
		}
		return enc.WriteToken(jsontext.String(terminal.Visible(s)))
	})
	return json.JoinOptions(json.WithMarshalers(text), json.Deterministic(true), jsontext.EscapeForHTML(true))
}

func (d *dataWriter) element(id string, data []byte) {
	_, _ = fmt.Fprintf(d.w, "<script type=\"application/json\" id=\"%s\">%s</script>\n", id, data)
}

// writeData writes the entries, worst first, and then the descriptions, transcripts and prompts that they refer to.
func writeData(w *bufio.Writer, v view.View, stored Stored) error {
	d, l, all := &dataWriter{w: w, options: map[int]json.Options{}}, newLister(v), rows(v.Result)
	_, _ = w.WriteString(`<script type="application/json" id="entries">[`)
	listed := 0
	for size := 0; listed < min(len(all), maxEntries) && size < entryBytes; listed++ {
		if listed > 0 {
			_ = w.WriteByte(',')
		}
		n, _ := w.Write(encode(d, l.entry(all[listed]), maxChars))
		size += n
	}
	_, _ = w.WriteString("]</script>\n")
	d.element("tools", encode(d, l.tools, maxChars))

	left := limits{NoTranscript: "The run's file could not be read, so this page holds no transcript."}
	if listed < len(all) {
		left.Notes = append(left.Notes, fmt.Sprintf("The list holds the worst %d of %d; the CSV and JSON reports hold them all.", listed, len(all)))
	}
	if stored != nil {
		written, err := writeTrials(d, stored, l.trials, l.troubled)
		if err != nil {
			return err
		}
		left.NoTranscript = "Its transcript was left out to keep this page small. The run's file has it."
		if written < len(l.trials) {
			left.Notes = append(left.Notes, fmt.Sprintf(
				"To keep this page small, it has transcripts for the worst %d of %d trials; the run's file has the rest.", written, len(l.trials)))
		}
	}
	d.element("limits", encode(d, left, maxChars))
	return d.err
}
