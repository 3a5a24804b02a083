package improve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	siftSamples = 12 // the fewest samples that a wording takes in one round of sifting, which ranks the candidates
	todayRounds = 2  // today's wording takes more, since every candidate is held against it
)

// A search is the work on one tool.
type search struct {
	bench  *reword.Bench
	tool   workspace.Tool
	given  []Candidate
	writer *endpoint.Endpoint

	// The tool's asks are split in two: sifting ranks the candidates, and heldOut tests the winner. Its critical
	// asks are checked for harm with the kind's other asks, so that no gain can outweigh their loss.
	sifting, heldOut, others []reword.Case

	proven   []workspace.Tool // other tools, as earlier searches have reworded them
	searches int              // how many the run makes; the risk of a false proof is divided among them

	today    []*trial.Finding // of the sifting asks
	finalist *entrant
	report   *Tool
}

// An entrant is a candidate that the review accepts.
type entrant struct {
	*Tried
	tool  workspace.Tool
	edits []result.Edit
	side  *trial.Side
}

func newSearch(b *reword.Bench, req Request, tool workspace.Tool) *search {
	s := &search{bench: b, tool: tool, writer: req.Writer}
	s.given = slices.DeleteFunc(slices.Clone(req.Candidates), func(c Candidate) bool { return c.Tool != tool.Name })
	own, others := reword.Partition(b.Own, func(c reword.Case) bool { return c.Wants(tool.Name) && !c.Critical })
	s.sifting, s.heldOut = split(own)
	s.others, s.report = others, &Tool{Tool: tool.Name, SiftingAsks: len(s.sifting), HeldOutAsks: len(s.heldOut)}
	if n := len(s.sifting) + len(s.heldOut); n < leastAsks {
		s.report.MoreAsks = leastAsks - n
		s.end(TooFewAsks, "it has %s to learn from and prove on, and needs %d more", words.Count(n, "ask", "asks"), s.report.MoreAsks)
	}
	return s
}

func (s *search) end(o Outcome, format string, args ...any) {
	s.report.Outcome, s.report.Reason = o, fmt.Sprintf(format, args...)
}

// endAt leaves the search unfinished, if there is an error.
func (s *search) endAt(err error) {
	if err != nil {
		s.end(Unfinished, "%v", err)
	}
}

// with returns the assistant with the wordings that are proven so far, and these.
func (s *search) with(tools ...workspace.Tool) *trial.Side {
	return s.bench.With(slices.Concat(s.proven, tools)...)
}

// roundSamples is how many samples of each ask make one round of sifting.
func (s *search) roundSamples() int { return (siftSamples-1)/len(s.sifting) + 1 }

// sample samples the sifting asks on one side, until it has the given number of rounds.
func (s *search) sample(ctx context.Context, side *trial.Side, rounds int) (findings []*trial.Finding, t scoring.Tally, err error) {
	findings, err = s.bench.Sample(ctx, side, s.sifting, rounds*s.roundSamples())
	for _, f := range findings {
		t = t.Plus(f.Series.Tally())
	}
	return findings, t, err
}

// measureToday ends the search if no sifting ask misses, since nothing could then rank the candidates.
func (s *search) measureToday(ctx context.Context) (err error) {
	if s.today, s.report.Today, err = s.sample(ctx, s.with(), todayRounds); err != nil || s.report.Today.Failed() > 0 {
		return err
	}
	rest, _ := reword.Partition(slices.Concat(s.others, s.bench.Rivals), func(c reword.Case) bool { return c.Wants(s.tool.Name) })
	failing, err := s.bench.Failing(ctx, s.with(), slices.Concat(s.sifting, s.heldOut, rest))
	if len(failing) > 0 {
		s.end(TooFewAsks, "the asks that fail are all near their floors, held out, critical or another kind's (%s), so none is left to rank the candidates; add more like them", words.Some(failing))
	} else {
		s.end(NoMisses, "all %d samples of its sifting asks pass, and its other asks hold", s.report.Today.Samples)
	}
	return err
}

func (s *search) run(ctx context.Context) (err error) {
	// Today's wording was measured before, so this takes new samples only if another tool has been reworded since.
	if err := s.measureToday(ctx); err != nil || s.report.Outcome != "" {
		return err
	}
	candidates := s.given
	if s.writer != nil {
		if candidates, err = s.write(ctx); err != nil {
			return err
		}
	}
	entrants, err := s.admit(candidates)
	if err != nil {
		return err
	}
	if err := s.sift(ctx, entrants); err != nil {
		return err
	}
	if err := s.choose(ctx, entrants); err != nil {
		return err
	}
	if s.finalist == nil {
		s.end(NoBetter, "every candidate dropped out before the held-out asks")
		return nil
	}
	return s.prove(ctx)
}

// admit lists the candidates in the report, and returns those that are new and pass the review.
func (s *search) admit(candidates []Candidate) (entrants []*entrant, _ error) {
	for _, c := range candidates {
		tool, err := c.apply(s.tool)
		if err != nil {
			return nil, err
		}
		changed, edits := c.changes(s.tool)
		tried := &Tried{Candidate: c}
		s.report.Candidates = append(s.report.Candidates, tried)
		switch refusal := s.bench.Refusal(tool); {
		case len(edits) == 0:
			tried.Fate = "the same as today's"
		case slices.ContainsFunc(entrants, func(e *entrant) bool { return slices.Equal(e.edits, edits) }):
			tried.Fate = "the same as an earlier one"
		case refusal != "":
			tried.Fate = "refused by the review: " + refusal
		default:
			tried.Candidate = changed
			entrants = append(entrants, &entrant{tried, tool, edits, s.with(tool)})
		}
	}
	return entrants, nil
}

// roundSizes returns how many candidates take part in each round of sifting. The better half goes on, down to two.
func roundSizes(candidates int) []int {
	sizes := []int{candidates}
	for candidates > 2 {
		candidates = (candidates + 1) / 2
		sizes = append(sizes, candidates)
	}
	return sizes
}

// sift puts the entrants in order, best first, by successive halving. If two pass equally often, the shorter comes first.
func (s *search) sift(ctx context.Context, entrants []*entrant) (err error) {
	for round, size := range roundSizes(len(entrants)) {
		for _, e := range entrants[:size] {
			if _, e.Sifted, err = s.sample(ctx, e.side, round+1); err != nil {
				return err
			}
		}
		slices.SortStableFunc(entrants[:size], func(a, b *entrant) int {
			return cmp.Or(b.Sifted.Passed-a.Sifted.Passed, sizeOf(a.tool)-sizeOf(b.tool))
		})
	}
	return nil
}

func sizeOf(t workspace.Tool) int { return len(t.Description) + len(t.InputSchema) }

// choose makes a finalist of the first entrant that leads today's wording and harms no other ask.
func (s *search) choose(ctx context.Context, entrants []*entrant) error {
	for _, e := range entrants {
		switch {
		case e.Sifted.Rate() <= s.report.Today.Rate():
			e.Fate = "no better than today's"
		case s.finalist != nil:
			e.Fate = "behind the finalist"
		default:
			harm, err := s.harm(ctx, e)
			switch {
			case err != nil:
				return err
			case harm.Verdict == scoring.Fail:
				e.Fate = "does harm: " + harm.Reason
			case harm.Verdict == scoring.Undecided:
				e.Fate = "may do harm: " + harm.Reason
			default:
				e.Fate, s.finalist = "the finalist", e
			}
		}
	}
	return nil
}

// harm tries the kind's other asks before the rivals', which are many.
func (s *search) harm(ctx context.Context, e *entrant) (reword.Harm, error) {
	harm, err := s.bench.Harm(ctx, e.side, s.with(), s.others)
	if err != nil || harm.Verdict != scoring.Pass {
		return harm, err
	}
	return s.bench.Harm(ctx, e.side, s.with(), s.bench.Rivals)
}

func (s *search) gainRules() baseline.Rules {
	return baseline.Rules{ChoiceOnly: true, Gain: true, Questions: s.searches}
}

// prove tests the finalist on the held-out asks. If it fails no other takes its place, since each try would be one more chance for luck.
func (s *search) prove(ctx context.Context) error {
	e := s.finalist
	comparison := &trial.Comparison{Name: "gain", Sides: [2]*trial.Side{e.side, s.with()}, Rules: s.gainRules()}
	compared, err := s.bench.Compare(ctx, comparison, s.heldOut, func(reword.Case) string { return s.tool.Name })
	if err != nil {
		return err
	}
	c := compared.Verdicts[0]
	s.report.Finalist = &Finalist{
		Candidate: e.Candidate, Edits: e.edits, Before: *c.BaselineValue, After: *c.ThinkyValue, Gain: *c.Difference, Low: *c.Low, High: *c.High,
		Samples: c.Samples, Lost: c.Lost, AddedTokens: gate.Tokens(sizeOf(e.tool) - sizeOf(s.tool)),
	}
	switch c.Verdict {
	case scoring.Pass:
		return s.accept(ctx, compared)
	case scoring.Fail:
		s.end(NoBetter, "the finalist does not beat today's wording on the held-out asks")
	default:
		s.report.MoreAsks = 2 * (c.CasesForGain() - c.Cases)
		s.end(Unproven, "the finalist's lead may be luck; a gain of that size needs about %d more asks", s.report.MoreAsks)
	}
	return nil
}

// accept ends a search whose finalist has gained, unless it makes one of the tool's own asks propose or do something forbidden.
func (s *search) accept(ctx context.Context, heldOut *trial.Compared) error {
	sifted, _, err := s.sample(ctx, s.finalist.side, 1)
	if err != nil {
		return err
	}
	var doubted []reword.Case
	doubt := func(c reword.Case, series *trial.Series) {
		if slices.ContainsFunc(series.Outcomes, func(o *scoring.Outcome) bool { return o.Flaws&^scoring.Lapses != 0 }) {
			doubted = append(doubted, c.Alone())
		}
	}
	for i, c := range s.sifting {
		doubt(c, sifted[i].Series)
	}
	for i, c := range s.heldOut {
		doubt(c, heldOut.Series[i][0])
	}
	harm, err := s.bench.Harm(ctx, s.finalist.side, s.with(), doubted)
	if harm.Verdict == scoring.Fail {
		s.end(NoBetter, "the finalist gains, but does harm: %s", harm.Reason)
	} else {
		s.end(Improved, "the finalist beats today's wording on the held-out asks")
	}
	return err
}
