package trial

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Work is all that one run is to find out. The engine does it in the order of the fields.
type Work struct {
	Side *Side
	Asks map[*workspace.Ask]*Ask // those of every Batch

	Comparisons  []*Comparison
	Examinations []*Examination
	Screens      []*Batch
	Rechecks     []Recheck

	// Diagnosis says how a failure is followed up. If it is nil, none is.
	Diagnosis *Diagnosis
	// Begun is how many of the Screens earlier runs began. Their samples are read even once no new one can be taken.
	Begun int
}

// Pieces is how many asks and cases the Work plays, counting each scene.
func (w *Work) Pieces() int {
	n := 0
	for _, c := range w.Comparisons {
		n += len(c.Cases)
	}
	for _, x := range w.Examinations {
		for _, b := range x.Batches {
			n += len(b.Asks)
		}
	}
	for _, b := range w.Screens {
		n += len(b.Asks)
	}
	return n
}

// Scene returns the scene in which a batch plays an ask.
func (w *Work) Scene(b *Batch, ask *Ask) turn.Scene {
	scene := w.Side.Planner.Scene(b.Kind, ask.Ask, b.Staging)
	if !b.Confirm && b.Staging.IsOwn() {
		return without(scene, ask.Excused)
	}
	return scene
}

// Trial returns the trial of an ask in a batch.
func (w *Work) Trial(b *Batch, ask *Ask) *runner.Trial {
	return w.Side.Trial(ask, w.Scene(b, ask), scoringIn(b))
}

// An Ask is an ask with what the engine needs to know of it.
type Ask struct {
	*workspace.Ask
	// Digest stands for what the ask says and expects, whatever its id, its tags and its floor.
	Digest string
	// Set is what it tests: the tool that it must pick, or all of them. Asks of one set are watched together.
	Set string
	// Usual is the share of its samples that passed in earlier runs, and Known is the number of those samples.
	Usual float64
	Known int
	// Familiar is set if the side that it is compared with was asked it too, whatever was expected then.
	Familiar bool
	// NewScene is set if its panels and selection may be written for the way that today's tools load, and not for that side's.
	NewScene bool
	// Takers are the tools and intents of other kinds that a waiver allows to take this ask, and Excused names those kinds.
	// It must hold in its own scene without them.
	Takers, Excused []string
	// Waived is set if its failure is accepted. It is played, and counts for nothing.
	Waived bool
	// Needs names the other kinds whose tools it must pick. It cannot be played without them.
	Needs []string

	// Home, in a counterpart, is the kind that had the ask on the earlier side, if that is not today's.
	Home string

	namesAlone bool // it was made by ByNamesAlone

	copy string // tells apart the asks of one list that have the same Digest, so that they share no sample
}

// NoPick is the Set of the asks that need no call. If they forbid tools by name, " of " and those names follow.
const NoPick = "(no call)"

// NewAsks prepares the asks of one kind, or the cases of one baseline.
func NewAsks(asks []*workspace.Ask) []*Ask {
	all, copies := make([]*Ask, len(asks)), make(map[string]int, len(asks))
	each(len(asks), runtime.GOMAXPROCS(0), func(i int) { all[i] = newAsk(asks[i]) })
	for _, a := range all {
		if n := copies[a.Digest]; n > 0 {
			a.copy = "#" + strconv.Itoa(n)
		}
		copies[a.Digest]++
	}
	return all
}

func newAsk(ask *workspace.Ask) *Ask {
	said := *ask
	said.ID, said.Tags, said.Scenes, said.Critical, said.MinPassRate = "", nil, nil, false, 0
	a := &Ask{Ask: ask, Digest: workspace.Digest(&said), Set: NoPick}
	var wanted []string
	for _, pick := range ask.WithoutPick(workspace.SearchTool).MustPick {
		wanted = append(wanted, strings.Join(pick.Tools, " or "))
	}
	if slices.Sort(wanted); len(wanted) > 0 {
		a.Set = strings.Join(slices.Compact(wanted), " and ")
	} else if len(ask.MustNotPick) > 0 && !slices.Contains(ask.MustNotPick, workspace.AnyOwnTool) {
		a.Set += " of " + strings.Join(slices.Sorted(slices.Values(ask.MustNotPick)), " or ")
	}
	return a
}

// ExpectsArgs reports whether the ask says what arguments some call must have.
func (a *Ask) ExpectsArgs() bool {
	return a.Args != nil || slices.ContainsFunc(a.MustPick, func(pick workspace.Pick) bool { return pick.Args != nil })
}

// ByNamesAlone returns a counterpart of the ask that expects no arguments and no phrases. The ask is then compared without them too.
func (a *Ask) ByNamesAlone() *Ask {
	bare := *a.Ask
	bare.Args, bare.Says, bare.MustPick = nil, nil, slices.Clone(a.MustPick)
	for i := range bare.MustPick {
		bare.MustPick[i].Args = nil
	}
	counterpart := newAsk(&bare)
	counterpart.Takers, counterpart.namesAlone = a.Takers, true
	return counterpart
}

// NeedsNoCall reports whether the ask's Set is of must-not asks.
func (a *Ask) NeedsNoCall() bool { return strings.HasPrefix(a.Set, NoPick) }

// Apart reports whether the ask is followed up apart from the usual asks of its Set, because its rivals are not theirs.
func (a *Ask) Apart() bool { return a.Waived || len(a.Excused)+len(a.Needs) > 0 }

// goesWith reports whether two asks are of one Set and have the same rivals, so that they can be followed up together.
func (a *Ask) goesWith(b *Ask) bool {
	return a.Set == b.Set && slices.Equal(a.Needs, b.Needs) && !a.Waived && !b.Waived && len(a.Excused)+len(b.Excused) == 0
}

// Name tells the ask from all others of its list, whatever its id.
func (a *Ask) Name() string {
	if a.copy == "" {
		return a.Digest
	}
	return hash(a.Digest, a.copy)
}

// A Batch is some asks of one kind in one staging, and the floor that each is held to there.
type Batch struct {
	plan.Batch
	Floor func(*Ask) scoring.Walk
	// Confirm is set for a scene that is one among many. A failure in it counts only if fresh samples confirm it.
	Confirm bool
	// Optional screens are begun only while the budget has room beyond the reserve that is kept for following up misses.
	Optional bool
	// ShowsWaived is set if its only rival is one that its asks excuse. What that takes is then measured like any other harm.
	ShowsWaived bool
	// OnRecord names rivals that have harmed these asks before. They are tested however the asks do.
	OnRecord []string
	// Beyond names rivals that need not be in the scene to do harm, because they can change what a search finds.
	Beyond []string
}

// An Examination plays a kind's asks in their own scenes.
type Examination struct {
	Kind    *turn.Kind
	Batches []*Batch
	// Floor is the floor of all the asks together, with Min and Max counted for each ask. It is nil for none.
	Floor *scoring.Walk

	// Before is the assistant as it was when the kind last passed, and Watches look for a fall from it.
	// If that can no longer be played, Before is nil and Unreachable says why.
	Before      *Side
	Unreachable string
	Watches     []*Watch
	// Counterparts holds what Before plays in place of each ask whose tools it has under other names or schemas.
	Counterparts map[*Ask]*Ask
	// Together is nil unless other kinds in its scenes have changed too.
	Together *Together
	// NamesOnly marks the asks whose arguments, phrases or intent may be written for texts that Before lacks.
	// That could hide a loss, so they are first compared on the tools' names alone.
	NamesOnly map[*Ask]bool
	// AcceptsLoss lets the asks go on to their screens even if a Watch proves a loss.
	AcceptsLoss bool
	// Relative, if it is not nil, sets the floors aside: the asks need only do as well as with Before.
	Relative *Relative

	// Earlier returns the samples that earlier runs left of a series. It may be nil.
	Earlier func(ask *Ask, series string) []*scoring.Outcome
}

// A Recheck is an Examination that is made only if the kind's screens, taken together, leave its floor in doubt.
type Recheck struct {
	*Examination
	Needed func(screens scoring.Tally) bool
}

// Together is the other kinds that have changed with an examined one. Its Before has them as they are
// today, so each change could excuse the other: if Before does worse than usual, these are taken back as well.
type Together struct {
	Kinds  []string
	New    []string     // those of them that have never passed
	Before func() *Side // with the others, and the examined kind, as they last passed
}

// A Watch looks for a fall in one set of asks since the kind last passed.
type Watch struct {
	Set string // an Ask's Set, or AllAsks
	// Spare returns a cheaper sequential test of today's samples against the asks' usual pass rate. If that passes, the
	// comparison is spared. If Spare is nil, the comparison is always made.
	Spare func(usual float64) scoring.Walk
	Rules baseline.Rules
	// Skip says which asks cannot be compared, such as those of a tool that is new. It may be nil.
	Skip func(*Ask) bool
	// Before, if it is not nil, takes the place of the Examination's. It has today's names. If it cannot be played, Unreachable says why.
	Before      *Side
	Unreachable string
	// Excuse holds for both sides.
	Excuse scoring.Excuse
}

// AllAsks is the Set of a Watch over a whole kind.
const AllAsks = "(all asks)"

// A Diagnosis holds the tests that find out whether a rival lies behind a miss.
type Diagnosis struct {
	// Alone is the floor of an ask that is played again without any rival.
	Alone func(*Ask) scoring.Walk
	// Theft tests how often one rival took the samples, and Fall how often they passed. If either test fails, the scene is
	// compared with and without the rival by the Rules. Only that comparison can prove a harm.
	Theft scoring.Walk
	Fall  func(usual float64, closely bool) scoring.Walk
	Rules baseline.Rules
	// OnTrial reports whether the run is there to judge a change to one of some rivals. If the owner is Unchanged, a fall is then looked for closely.
	OnTrial   func(rivals []string) bool
	Unchanged func(owner *turn.Kind) bool
	// Unedited, if it is not nil, returns the rivals of an owner that have been edited since they last passed, and the assistant
	// with their earlier texts. An edit can take away words that helped an ask, which no scene without the rival would show.
	Unedited func(owner *turn.Kind, rivals []string) ([]string, *Side)
}

// A Comparison plays the same cases on two sides. The first side must match or beat the second.
type Comparison struct {
	Name  string
	Sides [2]*Side
	Rules baseline.Rules
	Cases []*Case
	// Overall, if it is not nil, also judges all the cases as one set by these rules.
	Overall *baseline.Rules
	// Together is set if the second side has these kinds too as they last passed.
	Together []string
	// Alone is set if both sides are played without the other kinds of their scenes.
	Alone bool
	// Screen tests the cases that are Restaged.
	Screen CaseScreen

	earlier func(*Ask, *Series) []*scoring.Outcome // if not nil, it takes the place of each Case's Earlier
}

// A Case is one case of a Comparison.
type Case struct {
	Set, ID string
	Ask     *Ask
	Scenes  [2]turn.Scene
	Scoring Scoring
	Earlier [2][]*scoring.Outcome // each side's samples from earlier runs
	Stuck   string                // why it cannot be played at all, if so

	// Restaged is set if its Earlier samples were taken beside other kinds than today's, or before a loss.
	Restaged bool

	// Staging gives the first side's scene, where that is not the ask's own.
	Staging plan.Staging
	// Counterpart, if it is not nil, is what the second side plays in place of the Ask.
	Counterpart *Ask
}

// otherAsk is what the second side plays.
func (cs *Case) otherAsk() *Ask { return cmp.Or(cs.Counterpart, cs.Ask) }
