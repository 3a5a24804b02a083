package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// Stored is the evidence that a run keeps beside its Result.
type Stored interface {
	EachTrial(trials []string, use func(trial string, samples []scoring.Sample) bool) error
	Prompts() (*result.Prompts, error)
}

// A trial is one ask in one scene on one side, as the page shows it.
type trial struct {
	Scene    *int             `json:"scene,omitempty"`    // in the page's prompts
	NoPrompt string           `json:"noPrompt,omitempty"` // why it has no Scene
	Earlier  []result.Message `json:"earlier,omitempty"`
	Samples  []transcript     `json:"samples"`
	LeftOut  string           `json:"leftOut,omitempty"` // which samples are not shown, and why
}

// A transcript is one sample, as the page shows it.
type transcript struct {
	Sort   string   `json:"sort"` // failed, unscored or passed
	Cause  string   `json:"cause,omitempty"`
	Picked []string `json:"picked,omitempty"` // the tools and the rival kind under which a heat map may count a failed sample
	TTFW   string   `json:"ttfw,omitempty"`
	Steps  []step   `json:"steps,omitempty"`
}

type step struct {
	Intent    bool           `json:"intent,omitzero"`
	Text      string         `json:"text,omitempty"`
	Cut       bool           `json:"cut,omitzero"`
	Malformed string         `json:"malformed,omitempty"`
	Calls     []scoring.Call `json:"calls,omitempty"`
	MoreCalls int            `json:"moreCalls,omitzero"`
}

// writeTrials writes trial i as the element "trial-i" until transcriptBytes are used, and returns how many it wrote. It
// holds one trial in memory at a time. The more trials there are, the shorter their texts are cut. The first troubled
// trials, which belong to failed or flaky asks, are cut as if there were no others.
func writeTrials(d *dataWriter, stored Stored, ids []string, troubled int) (written int, err error) {
	all, err := stored.Prompts()
	if err != nil {
		return 0, err
	}
	prompts, size := newPrompts(all), 0
	err = stored.EachTrial(ids, func(id string, samples []scoring.Sample) bool {
		t := trial{Samples: transcripts(samples)}
		t.LeftOut = leftOut(samples, len(t.Samples))
		prompts.include(id, &t)
		sharing := len(ids)
		if written < troubled {
			sharing = troubled
		}
		data := encode(d, t, min(max(transcriptBytes/sharing/8, 1000), maxLongChars))
		d.element(fmt.Sprint("trial-", written), data)
		written, size = written+1, size+len(data)
		return size < transcriptBytes
	})
	if err != nil {
		return 0, err
	}
	d.element("prompts", encode(d, prompts, maxLongChars))
	return written, nil
}

// transcripts picks the samples worth reading: up to three that failed in
// different ways, one that was not scored, and one that passed.
func transcripts(all []scoring.Sample) []transcript {
	room := map[string]int{"failed": 3, "unscored": 1, "passed": 1}
	var kept []transcript
	ordered := commonestFirst(all)
	for _, sort := range []string{"failed", "unscored", "passed"} {
		for _, s := range ordered {
			if sortOf(s.Outcome) == sort && room[sort] > 0 && (len(s.Steps) > 0 || sort == "unscored") {
				room[sort]--
				kept = append(kept, transcribe(s))
			}
		}
	}
	return kept
}

// commonestFirst puts one sample of each reason ahead of the second of any, and the commonest reason, which the card describes, ahead of all.
func commonestFirst(all []scoring.Sample) []*scoring.Sample {
	ordered, times, place := make([]*scoring.Sample, len(all)), map[string]int{}, map[*scoring.Sample]int{}
	for i := range all {
		s := &all[i]
		ordered[i], place[s] = s, times[s.Outcome.Reason]
		times[s.Outcome.Reason]++
	}
	slices.SortStableFunc(ordered, func(a, b *scoring.Sample) int {
		return cmp.Or(place[a]-place[b], times[b.Outcome.Reason]-times[a.Outcome.Reason])
	})
	return ordered
}

func leftOut(all []scoring.Sample, shown int) string {
	switch {
	case len(all) == 0:
		return "This run took no sample of it."
	case shown == 0:
		run, _, _ := strings.Cut(all[len(all)-1].Outcome.ID, "/")
		return "Its samples were taken before, and only their outcomes were kept here. The last is in run " + run + "."
	case shown < len(all):
		return fmt.Sprintf("Transcripts of %d of the run's %d samples in this scene.", shown, len(all))
	}
	return ""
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

func transcribe(s *scoring.Sample) transcript {
	const maxCalls = 12
	o := s.Outcome
	t := transcript{Sort: sortOf(o), Cause: cmp.Or(o.Fault, o.Reason)}
	if !o.Passed {
		t.Picked = slices.DeleteFunc(append(slices.Clone(o.Called), o.Taker, o.TakenBy), func(name string) bool { return name == "" })
	}
	if o.TTFWMs != nil {
		t.TTFW = view.Millis(o.TTFWMs)
	}
	for _, x := range s.Steps {
		calls := x.Calls[:min(len(x.Calls), maxCalls)]
		t.Steps = append(t.Steps, step{x.Intent, x.Text, x.Cut, x.Malformed, calls, len(x.Calls) - len(calls)})
	}
	return t
}
