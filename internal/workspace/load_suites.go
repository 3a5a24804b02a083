package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

func (l *loader) readSuites() {
	suites := l.list("suites")
	if f := suites.open("release"); f != nil {
		if decodeSettings(f, &l.Release) {
			l.checkRelease(f)
		}
		l.finish(f)
	}
	l.Nightly.MaxSamples = l.Release.MaxSamples
	if f := suites.open("nightly"); f != nil {
		if decodeSettings(f, &l.Nightly) {
			checkCounts(f, map[string]float64{
				"max_samples": float64(l.Nightly.MaxSamples), "max_cost": l.Nightly.MaxCost, "max_calls": float64(l.Nightly.MaxCalls),
			})
		}
		l.finish(f)
	}
	l.readBaselines()
}

// decodeSettings reads a file in which every key is optional, so that it may be empty.
func decodeSettings[T any](f *file, settings *T) bool {
	return f.root != nil && f.root.Shape != document.Null && decodeFile(f, settings)
}

// checkCounts refuses a 0 too: a cap of 0 could mean none, or that nothing may be spent.
func checkCounts(f *file, counts map[string]float64) {
	for _, key := range sortedKeys(counts) {
		if f.root.Has(key) && counts[key] <= 0 {
			f.Expected(f.root.Field(key), "a number above 0")
		}
	}
}

// checkPassRate refuses 0 and 1: every ask is above the first, and no number of samples can show the second.
func checkPassRate(f *file, parent *document.Node, rate float64) {
	if parent.Has("min_pass_rate") && (rate <= 0 || rate >= 1) {
		f.Expected(parent.Field("min_pass_rate"), "a share above 0 and below 1, such as 0.9")
	}
}

func (l *loader) checkRelease(f *file) {
	r, n := &l.Release, f.root
	checkCounts(f, map[string]float64{
		"min_samples": float64(r.MinSamples), "max_samples": float64(r.MaxSamples),
		"max_cost": r.MaxCost, "max_calls": float64(r.MaxCalls),
	})
	switch {
	case !n.Has("min_samples"):
		r.MinSamples = min(r.MinSamples, r.MaxSamples)
	case !n.Has("max_samples"):
		r.MaxSamples = max(r.MinSamples, r.MaxSamples)
	case r.MinSamples > r.MaxSamples:
		f.Errorf(n.Field("min_samples"), "min_samples (%d) is above max_samples (%d)", r.MinSamples, r.MaxSamples)
	}
	checkPassRate(f, n, r.MinPassRate)
	if n.Has("margins") {
		refuseNegatives(f.Decoder, n.Field("margins"))
	}
	if r.Margins.Choice >= 1 {
		f.Expected(n.Field("margins").Field("choice"), "a share below 1, such as 0.05 for five points")
	}
	for i, w := range r.Waive {
		l.checkWaiver(f, n.Field("waive").Item(i), w)
	}
	if l.known != nil {
		l.known.requireKinds(f, n.Field("require_baseline"), r.RequireBaseline)
	}
}

func (l *loader) checkWaiver(f *file, n *document.Node, w Waiver) {
	name, id, _ := strings.Cut(w.Ask, "/")
	if id == "" || w.Reason == "" {
		f.Errorf(n, "a waiver needs ask (as KIND/ID) and reason")
		return
	}
	if w.TakenBy == "" && n.Field("taken_by") != n {
		f.Errorf(n, "taken_by is empty; name the tool, or remove the key to accept any failure")
	}
	if l.known == nil {
		return
	}
	if w.TakenBy != "" {
		l.known.warnOfTool(f, n, "waive", w.TakenBy)
	}
	k := l.Kind(name)
	isOwn := k != nil && slices.ContainsFunc(k.Contribution.Tools, func(t Tool) bool { return t.Name == w.TakenBy })
	if w.TakenBy != "" && (isOwn || slices.ContainsFunc(l.Platform.Assistant.CoreTools, func(t CoreTool) bool { return t.Name == w.TakenBy })) {
		f.Errorf(n, "taken_by must name another kind's tool or intent; to accept %.100s, list it in the ask under any or allow", w.TakenBy)
	}
	if k == nil || !k.Broken() && !slices.ContainsFunc(k.Asks, func(a *Ask) bool { return a.ID == id }) {
		f.Warnf(n, "waive names the ask %.100q, which is not in this workspace", w.Ask)
	}
}

func (l *loader) readBaselines() {
	dir := l.list("suites/baselines")
	seen := map[string]bool{}
	for _, name := range dir.names {
		stem, data := cutEnding(name, dataEndings)
		if !data || seen[strings.ToLower(stem)] {
			continue
		}
		seen[strings.ToLower(stem)] = true
		f := dir.open(stem)
		if b := l.decodeBaseline(f); b != nil {
			b.Name = stem
			l.Baselines = append(l.Baselines, b)
		}
		l.finish(f)
	}
	slices.SortFunc(l.Baselines, func(a, b *Baseline) int { return strings.Compare(a.Name, b.Name) })
}

func (l *loader) decodeBaseline(f *file) *Baseline {
	if !f.filled() {
		return nil
	}
	// The sets are decoded case by case further down, so that one bad case hides no other.
	head, sets := *f.root, f.root.Field("sets")
	head.Items = slices.Clone(head.Items)
	if f.root.Has("sets") && sets.Shape == document.Object {
		head.Field("sets").Items = nil
	}
	b := &Baseline{}
	if !document.Decode(f.Decoder, &head, b) {
		return nil
	}
	if len(b.Kinds) == 0 {
		f.Errorf(f.root, "a baseline needs kinds: those whose gate it belongs to")
	}
	if l.known != nil {
		l.known.requireKinds(f, f.root.Field("kinds"), b.Kinds)
		l.Platform.checkModelName(f, f.root, b.Model)
	}
	f.inline(l.root, f.root, "prompt", &b.Prompt, &b.PromptFile, path.Dir(f.File))
	c := askChecker{file: f, known: l.known, own: map[string]*Tool{}, reviewed: l.Platform.ReviewList, baseline: true, kinds: b.Kinds}
	counted := c.completeBaselineTools(b)
	c.checkResults(f.root.Field("results"), b.Results)
	if b.Sets == nil || len(sets.Items) == 0 {
		f.Errorf(sets, "a baseline needs sets: its own cases, by name")
		return nil
	}
	for i := range sets.Items {
		b.Sets[sets.Items[i].Key] = c.decodeList(&sets.Items[i], func(n *document.Node, a *Ask) { c.checkWinnable(n, a, counted) })
		settleIDs(b.Sets[sets.Items[i].Key], f)
	}
	return b
}

// completeBaselineTools returns the names of Thinky's tools that they count as.
func (c *askChecker) completeBaselineTools(b *Baseline) map[string]bool {
	seen, counted := map[string]bool{}, map[string]bool{}
	for i := range b.Tools {
		t, n := &b.Tools[i], c.root.Field("tools").Item(i)
		checkName(c.file, n, "tool", t.Name, seen)
		requireSchema(c.file, n, t.InputSchema)
		t.InputSchema = orEmptySchema(t.InputSchema)
		if len(t.CountsAs) == 0 {
			c.own[t.Name] = nil // it has no other name for results to use
		}
		for j, name := range t.CountsAs {
			if counted[name] = true; c.known != nil {
				c.requireTool(n.Field("counts_as").Item(j), name)
			}
		}
	}
	return counted
}

// checkWinnable refuses a case that the baseline could never pass, which would flatter Thinky.
func (c *askChecker) checkWinnable(n *document.Node, a *Ask, counted map[string]bool) {
	for i, pick := range a.MustPick {
		misspelt := c.known != nil && !c.known.mayExist(pick.Tools[0]) // already reported
		if !misspelt && !slices.ContainsFunc(pick.Tools, func(tool string) bool { return counted[tool] }) {
			c.Errorf(n.Field("must_pick").Item(i), "none of the baseline's tools counts as %.100q, so it could never pass this case; add counts_as to one", pick.Tools[0])
		}
	}
}
