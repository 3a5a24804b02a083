package page

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// A transcript is one sample, as the page shows it.
type transcript struct {
	Sort  string `json:"sort"` // failed, unscored or passed
	Cause string `json:"cause"`
	TTFW  string `json:"ttfw"`
	Steps []step `json:"steps"`
}

type step struct {
	Intent    bool           `json:"intent"`
	Text      string         `json:"text"`
	Cut       bool           `json:"cut"`
	Malformed string         `json:"malformed"`
	Calls     []scoring.Call `json:"calls"`
	MoreCalls int            `json:"moreCalls"`
}

type written struct {
	at    map[string]int // a trial's element is "trial-N"
	notes []string
}

// writeTranscripts holds one trial in memory at a time. The more trials there
// are, the shorter their texts, so that the room goes round.
func writeTranscripts(w *bufio.Writer, trials []string, samples func(string) ([]scoring.Sample, error)) (written, error) {
	done := written{at: map[string]int{}}
	if samples == nil || len(trials) == 0 {
		return done, nil
	}
	chars, size := min(max(transcriptBytes/len(trials)/8, 1000), 50_000), 0
	for i, trial := range trials {
		if size >= transcriptBytes {
			done.notes = append(done.notes, fmt.Sprintf(
				"To keep this page small, it has transcripts for the first %d of %d failing trials; the run's file has the rest.", i, len(trials)))
			break
		}
		all, err := samples(trial)
		if err != nil {
			return done, err
		}
		data, err := encode(struct {
			Of      int          `json:"of"`
			Samples []transcript `json:"samples"`
		}{len(all), transcripts(all)}, chars)
		if err != nil {
			return done, err
		}
		writeJSON(w, fmt.Sprint("trial-", i), data)
		done.at[trial], size = i, size+len(data)
	}
	return done, nil
}

// transcripts picks the samples worth reading: a few that did not pass, and one that did for contrast.
func transcripts(all []scoring.Sample) []transcript {
	room := map[string]int{"failed": 3, "unscored": 1, "passed": 1}
	var kept []transcript
	for _, sort := range []string{"failed", "unscored", "passed"} {
		for _, s := range all {
			if sortOf(s.Outcome) == sort && room[sort] > 0 && (len(s.Steps) > 0 || sort == "unscored") {
				room[sort]--
				kept = append(kept, transcribe(s))
			}
		}
	}
	return kept
}

func sortOf(o scoring.Outcome) string {
	switch {
	case !o.Scored():
		return "unscored"
	case o.Passed:
		return "passed"
	}
	return "failed"
}

func transcribe(s scoring.Sample) transcript {
	const maxCalls = 12
	o := s.Outcome
	t := transcript{Sort: sortOf(o), Cause: cmp.Or(o.Fault, o.Reason)}
	if o.TTFWMs != nil {
		t.TTFW = view.Millis(o.TTFWMs)
	}
	for _, x := range s.Steps {
		calls := x.Calls[:min(len(x.Calls), maxCalls)]
		t.Steps = append(t.Steps, step{x.Intent, x.Text, x.Cut, x.Malformed, calls, len(x.Calls) - len(calls)})
	}
	return t
}
