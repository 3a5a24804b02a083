package versions

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Record is the Body of an event.
type Record interface {
	Meetings | Texts | AssistantTexts | Rates | Evidence | Rounds | Summary | Roster | Day
}

// With returns the event with a record as its Body.
func With[R Record](e Event, record R) Event {
	body, err := json.Marshal(record)
	if err != nil {
		panic("a record holds only JSON and finite numbers: " + err.Error())
	}
	e.Body = body
	return e
}

// Read returns an event's record. It is empty for a nil event. Bodies are checked when they are imported.
func Read[R Record](e *Event) (record R) {
	if e != nil && decode(e.Body, &record) != nil {
		return *new(R) // with an empty record, the gate takes every sample again
	}
	return record
}

// decode reads JSON as encoding/json does, but in one pass, which matters for a year of events.
func decode(text []byte, into any) error { return jsonv2.Unmarshal(text, into, onePass) }

var onePass = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// checkBody reports whether an event's Body is the record that its type holds.
func checkBody(e *Event) error {
	into := map[Type]any{
		Met: new(Meetings), Accepted: new(Texts), Assistant: new(AssistantTexts), Observed: new(Rates),
		Tried: new(Evidence), Compared: new(Rounds), Matched: new(Rounds),
		Summed: new(Summary), Gated: new(Summary), Listed: new(Roster), Spent: new(Day),
	}[e.Type]
	if into == nil || e.Format == 1 {
		return nil
	}
	if err := decode(e.Body, into); err != nil {
		return fmt.Errorf("the body of the %s event: %w", e.Type, err)
	}
	return nil
}

// Short cuts a digest to the length at which records keep it. It is compared only with those of one kind or baseline.
func Short(digest string) string { return digest[:10] }

// Digests is a list of short digests, which JSON holds as one text to save room.
type Digests []string

// MarshalText implements encoding.TextMarshaler.
func (d Digests) MarshalText() ([]byte, error) { return []byte(strings.Join(d, " ")), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digests) UnmarshalText(text []byte) error {
	*d = strings.Fields(string(text))
	return nil
}

// Meetings lists the rivals that a kind's asks have met without harm.
type Meetings []Meeting

// A Meeting says that each of some asks has met each of some rivals.
type Meeting struct {
	Asks   Digests `json:"asks"`
	Rivals Digests `json:"rivals"` // of each one's name, Version and context
	// Searched is set if the asks reached beyond their own scenes when they were played there, so that any other kind may change how they do.
	Searched bool `json:"searched,omitempty"`
}

// Texts is a kind as it last passed. A later change is compared with it.
type Texts struct {
	Contribution workspace.Contribution `json:"contribution"`
	Asks         Digests                `json:"asks"`              // those that held, each with its floor
	Profile      *string                `json:"profile,omitempty"` // nil if it is not known
	// These are the suite's settings at that pass. If today's are stricter, the asks are played again.
	MinSamples  int     `json:"min_samples"`
	MaxSamples  int     `json:"max_samples"`
	MinPassRate float64 `json:"min_pass_rate"`
	// Demands lets a report flag the asks that were later removed or weakened.
	Demands Demands `json:"demands"`
	// AskedOf holds, by tool, the short digests of the words of the asks that passed with it.
	AskedOf map[string]Digests `json:"asked_of,omitempty"`
	// EarlierNames are those under which the kind has passed before.
	EarlierNames []string `json:"earlier_names,omitempty"`
	// Dropped are the latest asks that were deleted while they had a failure on record.
	Dropped Digests `json:"dropped,omitempty"`
	// Former are the latest tools that earlier passes had and this one lacks, or that they had with asks which this one lacks.
	Former []FormerTool `json:"former,omitempty"`
}

// A FormerTool is a tool as it last passed, with the guide that its kind had then.
type FormerTool struct {
	Tool      workspace.Tool `json:"tool"`
	Guide     string         `json:"guide,omitempty"`
	Job       string         `json:"job"`             // its name without its kind's prefix
	Asked     Digests        `json:"asked,omitempty"` // as in AskedOf
	At        time.Time      `json:"at"`              // of that pass
	Assistant string         `json:"assistant"`       // its digest then
}

// AssistantTexts is what an assistant told the model. It names no URL, command or variable, so
// that an imported ledger can never send a key anywhere: the workspace must still list the endpoint.
type AssistantTexts struct {
	Assistant workspace.Assistant       `json:"assistant"`
	Endpoint  string                    `json:"endpoint"` // a digest
	Revision  string                    `json:"revision,omitempty"`
	Model     string                    `json:"model"`
	Params    map[string]workspace.JSON `json:"params,omitempty"`
	// Settings holds the entry's RequestSettings. If it is nil they are unknown, and today's stand in.
	Settings *workspace.Model `json:"settings,omitempty"`
}

// Rates holds, by the short digest of each ask, how many of its samples passed and how many there were.
type Rates map[string][2]int

// Of returns an ask's history, which is empty if it has none.
func (r Rates) Of(digest string) scoring.Tally {
	counts := r[Short(digest)]
	return scoring.Tally{Passed: min(max(counts[0], 0), counts[1]), Samples: counts[1]}
}

// rateWindow bounds an ask's history. Older samples fade as newer ones come.
const rateWindow = 200

// Set keeps an ask's history: the earlier samples, as far as there is room beside the newer ones.
func (r Rates) Set(digest string, earlier, newer scoring.Tally) {
	fit := func(t scoring.Tally, room int) scoring.Tally {
		if t.Samples <= room {
			return t
		}
		return scoring.Tally{Samples: room, Passed: (2*t.Passed*room + t.Samples) / (2 * t.Samples)}
	}
	newer = fit(newer, rateWindow)
	if t := newer.Plus(fit(earlier, rateWindow-newer.Samples)); t.Samples > 0 {
		r[Short(digest)] = [2]int{t.Passed, t.Samples}
	}
}

// Evidence holds series of samples by a digest of the trial and the question, as p for each pass and f for each failure.
type Evidence map[string]string

// Keep stores a series.
func (e Evidence) Keep(series string, outcomes []*scoring.Outcome) {
	if len(outcomes) == 0 {
		return
	}
	var marks strings.Builder
	for _, o := range outcomes {
		marks.WriteByte(map[bool]byte{true: 'p', false: 'f'}[o.Passed])
	}
	e[series] = marks.String()
}

// Outcomes returns a series as it was kept.
func (e Evidence) Outcomes(series string) []*scoring.Outcome {
	var outcomes []*scoring.Outcome
	for _, mark := range []byte(e[series]) {
		outcomes = append(outcomes, &scoring.Outcome{Passed: mark == 'p', Earlier: true})
	}
	return outcomes
}

// Rounds holds the samples of a comparison with a baseline.
type Rounds struct {
	// Intents is a digest of the intents that kinds added to the step before each turn.
	Intents string `json:"intents"`
	// Cases is keyed by the short digest of the case.
	Cases map[string]CaseRounds `json:"cases"`
	// Lost is set from a lost comparison until the next match.
	Lost bool `json:"lost,omitempty"`
}

// CaseRounds holds the samples of one case, on the assistant's side and on the baseline's.
type CaseRounds struct {
	Trials string        `json:"trials"` // a digest of the two trials, and of all kinds if the assistant searched
	Size   int           `json:"size"`   // the bytes of the assistant's prompt and tools, which other kinds can add to
	Sides  [2][]Measured `json:"sides"`
	// Screen is set if the rounds are of earlier trials. It is the sample that let them stand, which new prices or margins judge again.
	Screen *Measured `json:"screen,omitempty"`
}

// A Measured is what a comparison needs of a sample. It has tokens rather than a cost, so that a new price needs no new sample.
type Measured struct {
	Passed   bool          `json:"passed,omitempty"`
	Grave    scoring.Flaws `json:"grave,omitempty"`
	Cold     bool          `json:"cold,omitempty"`
	Searched bool          `json:"searched,omitempty"`
	TTFWMs   *float64      `json:"ms,omitempty"`
	Usage    *model.Usage  `json:"usage,omitempty"`
}

// Measure keeps what a comparison needs of an outcome.
func Measure(o *scoring.Outcome) Measured {
	return Measured{o.Passed, o.Flaws & scoring.Grave, o.Cold, o.Searched, o.TTFWMs, o.Usage}
}

// Outcome returns the sample as an outcome of an earlier gate, at today's price.
func (m Measured) Outcome(price *workspace.Price) *scoring.Outcome {
	return &scoring.Outcome{Passed: m.Passed, Flaws: m.Grave, Cold: m.Cold, Searched: m.Searched, TTFWMs: m.TTFWMs, Usage: m.Usage, CostUSD: scoring.Cost(m.Usage, price), Earlier: true}
}
