package versions

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

const (
	textFormat  = 1
	maxLineSize = 64 << 20
)

// A Line is one event as text. Each carries the format's version, so that
// lines from two exports can be joined in any order.
type Line struct {
	Format int `json:"format"`
	Event
}

// Export returns every event, sorted by kind and then by time. Given types, it returns only those.
func (l *Ledger) Export(types ...Type) ([]Line, error) {
	events, err := l.events(true, `ORDER BY kind, at, type, source`)
	lines := []Line{}
	for _, e := range events {
		if len(types) == 0 || slices.Contains(types, e.Type) {
			lines = append(lines, Line{textFormat, e})
		}
	}
	return lines, err
}

// WriteText writes lines as JSON Lines.
func WriteText(w io.Writer, lines []Line) error {
	buffered := bufio.NewWriter(w)
	enc := json.NewEncoder(buffered)
	for _, line := range lines {
		if err := enc.Encode(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// ReadText reads what WriteText wrote. Errors start with name and the line.
func ReadText(r io.Reader, name string) ([]Event, error) {
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLineSize)
	var events []Event
	for n := 1; scanner.Scan(); n++ {
		text := bytes.TrimSpace(scanner.Bytes())
		if len(text) == 0 {
			continue
		}
		e, err := parseLine(text)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, n, err)
		}
		events = append(events, e)
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w (a line may have %d MiB)", name, err, maxLineSize>>20)
	}
	return events, nil
}

func parseLine(text []byte) (Event, error) {
	if bytes.HasPrefix(text, []byte("<<<<<<<")) {
		return Event{}, errors.New("a merge conflict: keep the lines of both sides, and delete the markers")
	}
	var line Line
	if err := json.Unmarshal(text, &line); err != nil {
		return Event{}, fmt.Errorf("not a line from `thinkyeval versions export`: %w", err)
	}
	e := line.Event
	switch {
	case line.Format > textFormat:
		return e, fmt.Errorf("its format is version %d and this thinkyeval reads up to %d: upgrade thinkyeval", line.Format, textFormat)
	case line.Format < 1, e.At.Year() < 1970, e.At.Year() > 2200, e.Source == "":
		return e, errors.New("not a line from `thinkyeval versions export`: format, at or source is missing or wrong")
	case !slices.Contains([]Type{Passed, Withdrawn, Failed, Forced, Met, Sampled, Rotated}, e.Type):
		return e, fmt.Errorf("unknown event %q", e.Type)
	case e.Type != Rotated && (e.Kind == "" || e.Version == ""):
		return e, errors.New("the event has no kind or no version")
	case e.Type == Passed && e.Conditions == "":
		return e, errors.New("the pass has no conditions")
	case e.Type == Sampled && e.Detail.Outcome == nil:
		return e, errors.New("the sample has no outcome")
	}
	return e, nil
}

// Import adds the events that the ledger lacks, all or none, with their own dates.
func (l *Ledger) Import(events []Event) (added int, err error) {
	if err := l.Create(); err != nil {
		return 0, err
	}
	err = sqlitedb.Write(l.db, func(tx *sql.Tx) error {
		if added, err = insert(tx, events); err != nil {
			return err
		}
		return sweepSamples(tx) // the text may hold samples that a pass in here has closed
	})
	return added, err
}
