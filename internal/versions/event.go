package versions

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Type says what an Event records.
type Type string

// The types of event that say what was decided.
const (
	Passed    Type = "passed"
	Withdrawn Type = "withdrawn" // with no conditions, under all of them
	Failed    Type = "failed"    // failures went on record for a kind that had no pass to lose, or whose waiver accepts them
	Forced    Type = "forced"    // gate --force set a kind's evidence aside
	Answered  Type = "answered"  // a model's replies began to carry these names
	Rotated   Type = "rotated"   // a night under a budget got this far
	Sampled   Type = "sampled"   // one sample of a gate that did not pass; only format 1 wrote these
)

// The types of event that hold a record. Each is named with the type of its Body.
const (
	Met       Type = "met"       // Meetings
	Accepted  Type = "accepted"  // Texts: those of the kind's last pass
	Assistant Type = "assistant" // AssistantTexts: those of an assistant under which some kind passed
	Observed  Type = "observed"  // Rates: how each ask has done since then
	Tried     Type = "tried"     // Evidence: the samples that a kind's next gate may build on
	Compared  Type = "compared"  // Rounds: a baseline's, in a comparison that was left undecided
	Matched   Type = "matched"   // Rounds: a baseline's, in a comparison that passed
)

// The types of event that only describe the past. No pass rests on them, so a History leaves them out.
const (
	Summed Type = "summed" // Summary: one night
	Gated  Type = "gated"  // Summary: the kinds that one gate passed
	Listed Type = "listed" // Roster: a kind's asks; its scope is the Roster's digest
	Spent  Type = "spent"  // Day: the gates of one day; its scope is the date
)

// The types of event that a History holds, and those that it does not.
var (
	deciding   = []Type{Passed, Withdrawn, Failed, Forced, Answered, Rotated, Sampled, Met, Accepted, Assistant, Observed, Tried, Compared, Matched}
	describing = []Type{Summed, Gated, Listed, Spent}
)

// An Event is one entry of the ledger.
type Event struct {
	Format  int       `json:"format"` // of the thinkyeval that recorded it
	Kind    string    `json:"kind"`
	At      time.Time `json:"at"`
	Type    Type      `json:"event"`
	Version string    `json:"version"`
	// Conditions is a digest of the conditions of a pass, a withdrawal or a forced gate.
	// For the other types it is their scope: the ModelID, or for a baseline a digest of that and its name.
	Conditions string          `json:"conditions"`
	Source     string          `json:"source"` // the run, or for Sampled the sample
	Detail     Detail          `json:"detail"`
	Body       json.RawMessage `json:"body,omitempty"` // large, so it is decoded only when needed
}

// Detail is what only some types of Event have.
type Detail struct {
	Model     string `json:"model,omitempty"`     // its name in the workspace
	ModelID   string `json:"model_id,omitempty"`  // of a pass, a failure or a withdrawal: the model that it counts on
	Assistant string `json:"assistant,omitempty"` // a digest of its conditions; a withdrawal without one holds under every assistant
	Forced    bool   `json:"forced,omitempty"`
	// OtherModel marks the texts of a pass on a model that was not the workspace's own, as with --model.
	OtherModel bool   `json:"other_model,omitempty"`
	Reason     string `json:"reason,omitempty"` // of a withdrawal, or the losses that a forced pass accepted

	// Refutes is, for a failure, the conditions under which its Version was proved to fail. It ends a pass under them from another ledger.
	Refutes string `json:"refutes,omitempty"`

	// Basis is a digest of all that a kind's trials depend on, beside its asks and its neighbours.
	Basis string `json:"basis,omitempty"`
	// Answered holds the names that the model's replies were known to carry.
	Answered []string `json:"answered,omitempty"`
	// Clears holds the sources of the withdrawals and failures that were known when the event was recorded.
	// A pass overrides only those, whatever the dates say, so that a fast clock cannot make an old pass look new.
	Clears []string `json:"clears,omitempty"`

	// Follows holds the sources of the kind's earlier meetings that this event's run had read.
	// For a night it holds the runs whose samples it took over, by resuming or merging them.
	Follows []string `json:"follows,omitempty"`

	Parts    Conditions        `json:"parts,omitempty"`
	Demands  Demands           `json:"demands,omitempty"` // format 1
	Rivals   map[string]string `json:"rivals,omitempty"`  // format 1
	Failures []Failure         `json:"failures,omitempty"`
	Outcome  *scoring.Outcome  `json:"outcome,omitempty"` // format 1
	Offset   int               `json:"offset,omitempty"`
	Finished *int              `json:"finished,omitempty"` // how many turns a night got through before its budget was spent
}

// A Key is the three things that a pass is kept under.
type Key struct {
	Kind, Version, Conditions string
}

// Event returns an event under this Key.
func (k Key) Event(t Type, source string, detail Detail) Event {
	return Event{Format: Format, Type: t, Kind: k.Kind, Version: k.Version, Conditions: k.Conditions, Source: source, Detail: detail}
}

func (e *Event) key() Key { return Key{e.Kind, e.Version, e.Conditions} }

// oldestFirst orders events alike in every ledger.
func oldestFirst(a, b *Event) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Conditions, b.Conditions))
}

// clears reports whether e was recorded in the knowledge of an earlier withdrawal or failure.
func (e *Event) clears(earlier *Event) bool {
	if e.Format == 1 {
		return e.At.After(earlier.At)
	}
	return slices.Contains(e.Detail.Clears, earlier.Source)
}

// withdraws reports whether e, a withdrawal, applies to a kind as an earlier event found it. It
// does under the same assistant if the Version is the same, or differs only in what no model sees.
func (e *Event) withdraws(earlier *Event, version string) bool {
	sameBasis := e.Detail.Basis != "" && e.Detail.Basis == earlier.Detail.Basis
	return (e.Version == version || sameBasis) && (e.Detail.Assistant == "" || e.Detail.Assistant == earlier.Detail.Assistant)
}

// A Failure is something that a kind was blamed for. It stays on record until the
// kind passes, and meanwhile the same test has a higher bar. Exactly one of Ask, Floor, Set and Baseline is set.
type Failure struct {
	// An ask, of this kind or of another, that did not hold in its own scene, beside Rivals or in a Harder one.
	Kind     string           `json:"kind"`
	Ask      string           `json:"ask"`              // its id, or All
	Digest   string           `json:"digest,omitempty"` // finds the ask if its id changes
	Rivals   []string         `json:"rivals,omitempty"`
	Harder   workspace.Harder `json:"harder,omitempty"`
	OwnScene bool             `json:"own_scene,omitempty"` // the Rivals harmed it in its own scene
	Tests    string           `json:"tests,omitempty"`     // the tool that the ask must pick, by which it is found if both its id and its wording change
	// Unconfirmed marks a miss beside Rivals that could not be followed up. It is settled once the ask has met them.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// ByEdit marks a failure that the texts of the last pass were shown not to have. It casts no doubt on earlier passes.
	ByEdit bool `json:"by_edit,omitempty"`

	Floor    bool   `json:"floor,omitempty"`    // its asks together were under the floor, or those of Kind were
	Set      string `json:"set,omitempty"`      // this set of its asks, or of Kind's, did worse than in the last pass
	Baseline string `json:"baseline,omitempty"` // it did worse than this baseline
}

// All stands for every ask of a kind.
const All = "*"

// maxFailures bounds the failures that one event lists.
const maxFailures = 100

func compareFlags(a, b bool) int {
	rank := map[bool]int{true: 1}
	return rank[a] - rank[b]
}

// SortFailures returns a kind's failures in order, each once. If they are very many, All stands for the rest.
func SortFailures(kind string, failures []Failure) []Failure {
	order := func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Ask, b.Ask), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Harder, b.Harder),
			slices.Compare(a.Rivals, b.Rivals), cmp.Compare(a.Set, b.Set), cmp.Compare(a.Baseline, b.Baseline),
			compareFlags(a.Floor, b.Floor), compareFlags(a.OwnScene, b.OwnScene), compareFlags(a.Unconfirmed, b.Unconfirmed), compareFlags(a.ByEdit, b.ByEdit))
	}
	sorted := slices.CompactFunc(slices.SortedFunc(slices.Values(failures), order), func(a, b Failure) bool { return order(a, b) == 0 })
	if len(sorted) > maxFailures {
		return append(sorted[:maxFailures-1], Failure{Kind: kind, Ask: All})
	}
	return sorted
}
