package trial

import (
	"context"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// An activeExamination is an Examination in progress, with what it has found so far.
type activeExamination struct {
	*activeWork
	*Examination
	examined  *Examined
	askScenes []askScene
	spared    []openWatch // the Watches whose asks have done as well as usual so far
	missed    []askScene  // the critical asks that failed a sample only in a comparison
}

// An askScene is the Finding of one ask in one of its own scenes, with the batch that gives the scene.
type askScene struct {
	*Finding
	batch *Batch
}

// examine tests a kind's asks against their floors, each alone and all together, and compares them with the kind's last
// pass.
func (d *activeWork) examine(ctx context.Context, e *Examination) {
	x := &activeExamination{activeWork: d, Examination: e, examined: &Examined{}}
	byBatch := x.newFindings()
	if e.Relative != nil && !slices.ContainsFunc(x.askScenes, func(s askScene) bool { return !d.hasFailed(s.Ask) }) {
		return // these asks have lost in another scene already
	}
	d.inParallel(len(x.askScenes), func(i int) {
		s := x.askScenes[i]
		*s.Finding = *d.open(s.batch, s.Ask, "own")
		d.Sampler.addEarlier(s.Series, x.earlier(s.Ask, s.Series))
		d.testFloor(ctx, s.batch, s.Finding)
		d.progress()
	})
	if e.Relative != nil {
		x.examineRelative(ctx)
	} else {
		x.examineFloors(ctx, byBatch)
	}
	x.examined.Failed = x.examined.Floor == scoring.Fail || x.examined.Lost() && !e.AcceptsLoss
	d.mu.Lock()
	defer d.mu.Unlock()
	d.found.Kinds[e] = x.examined
	for _, s := range x.askScenes {
		d.failed[s.Ask] = d.failed[s.Ask] || x.examined.Failed
	}
	for b, findings := range byBatch {
		d.found.Scenes[b] = findings
	}
}

// examineFloors follows up the asks' first samples: the kind's floor, the rivals behind any miss, and the last pass.
func (x *activeExamination) examineFloors(ctx context.Context, byBatch map[*Batch][]*Finding) {
	x.testKindFloor(ctx)
	var watches []openWatch
	if x.floorsPassed() {
		watches = x.watchesToCompare(ctx)
	}
	x.testEachFloor(ctx)
	for _, b := range x.Batches {
		bounds := groups(x.asksOf(b))
		x.inParallel(len(bounds), func(i int) { x.diagnose(ctx, b, byBatch[b][bounds[i][0]:bounds[i][1]]) })
	}
	if x.examined.Floor == scoring.Fail {
		x.testKindFloor(ctx) // again, without the asks that a rival was found to harm
	}
	if x.floorsPassed() {
		x.compareWithBefore(ctx, watches)
	}
	for _, s := range x.missed {
		x.testFloor(ctx, s.batch, s.Finding)
		x.explainAll(ctx, s.batch, []*Finding{s.Finding})
	}
	switch {
	case x.floorsPassed():
	case x.Before != nil:
		x.testFloorsBefore(ctx)
	case x.examined.Floor == scoring.Fail && x.Together != nil:
		x.testKindFloorApart(ctx)
	}
}

// testEachFloor tests each ask against its floor again. A test over several asks may have taken more samples of it, and
// those count towards its own floor too.
func (x *activeExamination) testEachFloor(ctx context.Context) {
	x.inParallel(len(x.askScenes), func(i int) { x.testFloor(ctx, x.askScenes[i].batch, x.askScenes[i].Finding) })
}

// newFindings makes an empty Finding for each ask of each batch.
func (x *activeExamination) newFindings() map[*Batch][]*Finding {
	byBatch := map[*Batch][]*Finding{}
	for _, b := range x.Batches {
		for _, ask := range x.asksOf(b) {
			f := &Finding{Ask: ask}
			x.askScenes, byBatch[b] = append(x.askScenes, askScene{f, b}), append(byBatch[b], f)
		}
	}
	return byBatch
}

func (x *activeExamination) earlier(ask *Ask, s *Series) []*scoring.Outcome {
	if x.Earlier == nil {
		return nil
	}
	return x.Earlier(ask, s.Key)
}

// floorsPassed reports whether every floor has held so far. Only then is a comparison with the last pass worth its samples.
func (x *activeExamination) floorsPassed() bool {
	return (x.examined.Floor == "" || x.examined.Floor == scoring.Pass) &&
		!slices.ContainsFunc(x.askScenes, func(s askScene) bool { return s.Floor != scoring.Pass && !s.Ask.Waived })
}

// unharmed returns the asks that passed their floors and that no rival harms. A Relative examination has no floors, so
// there it returns them all.
func (x *activeExamination) unharmed() []askScene {
	return slices.DeleteFunc(slices.Clone(x.askScenes), func(s askScene) bool { return x.Relative == nil && !s.passedUnharmed() })
}

// oncePerAsk keeps one scene of each ask, so that all asks weigh the same in a test over the kind. It is the one in which the ask has done worse, or else the last.
func oncePerAsk(askScenes []askScene) []askScene {
	once, place := make([]askScene, 0, len(askScenes)), make(map[*Ask]int, len(askScenes))
	for _, s := range askScenes {
		if i, seen := place[s.Ask]; !seen {
			place[s.Ask], once = len(once), append(once, s)
		} else if s.Series.Tally().Rate() <= once[i].Series.Tally().Rate() {
			once[i] = s
		}
	}
	return once
}

func seriesOf(askScenes []askScene) []*Series {
	series := make([]*Series, len(askScenes))
	for i, s := range askScenes {
		series[i] = s.Series
	}
	return series
}

// floorOf returns the kind's floor for so many asks.
func (x *activeExamination) floorOf(asks int) scoring.Walk {
	walk := *x.Floor
	walk.Min, walk.Max = walk.Min*asks, walk.Max*asks
	return walk
}

// testKindFloor tests the asks together against the kind's floor. An ask that failed its own floor is left out, since it
// fails the kind already.
func (x *activeExamination) testKindFloor(ctx context.Context) {
	askScenes, found := oncePerAsk(x.unharmed()), x.examined
	if found.Floor = ""; x.Floor == nil || len(askScenes) == 0 {
		return
	}
	var stuck *Series
	if found.Floor, found.Tally, stuck = x.decidePooled(ctx, seriesOf(askScenes), x.floorOf(len(askScenes)), passed); stuck != nil {
		found.Stuck = stuck.Stuck
	}
}

func (x *activeExamination) trialBefore(s askScene) *Series {
	return x.Sampler.open(x.TrialBefore(x.Examination, s.batch, s.Ask), s.Ask, "before")
}

// testFloorsBefore plays the floors that have failed on the assistant that last passed. If they fail there too, the
// cause is model drift and not an edit.
func (x *activeExamination) testFloorsBefore(ctx context.Context) {
	failed := slices.DeleteFunc(slices.Clone(x.askScenes), func(s askScene) bool { return !s.Own || s.Ask.Waived || x.NamesOnly[s.Ask] })
	x.inParallel(len(failed), func(i int) {
		s := failed[i]
		if before := x.trialBefore(s); before.Trial.ID != s.Series.Trial.ID && x.Diagnosis != nil {
			s.Before = x.sampleUntilDecided(ctx, before, x.Diagnosis.Alone(s.Ask))
		}
	})
	if x.examined.Floor != scoring.Fail || len(x.NamesOnly) > 0 {
		return
	}
	var before []*Series
	for _, s := range oncePerAsk(x.unharmed()) {
		before = append(before, x.trialBefore(s))
	}
	x.examined.Before, _, _ = x.decidePooled(ctx, before, x.floorOf(len(before)), passed)
}

// testKindFloorApart tests the floor of an unchanged kind again, with the changes of the other kinds in its scenes taken back.
func (x *activeExamination) testKindFloorApart(ctx context.Context) {
	var apart []*Series
	before := x.Together.Before()
	for _, s := range oncePerAsk(x.unharmed()) {
		scene := without(x.Scene(s.batch, s.Ask), x.Together.New)
		apart = append(apart, x.Sampler.open(before.Trial(s.Ask, scene, Scoring{}), s.Ask, "apart"))
	}
	x.examined.Apart, _, _ = x.decidePooled(ctx, apart, x.floorOf(len(apart)), passed)
}
