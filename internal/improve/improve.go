// Package improve looks for a better wording of a tool, and proves it on asks that had no part in finding it.
package improve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	command = "improve"
	// leastAsks is the fewest asks that a tool needs, since half of them are held out.
	leastAsks = 2 * baseline.GainCases
)

// A Request names the tools to improve, and where their candidates come from.
type Request struct {
	Tools      []workspace.Tool
	Candidates []Candidate
	Writer     *endpoint.Endpoint // writes the candidates if it is not nil
}

// Run improves the tools one after the other. Each is tried with the wordings that were proven before it.
func Run(ctx context.Context, b *reword.Bench, req Request) *Report {
	r := &Report{Subject: b.Subject(command)}
	if req.Writer != nil {
		r.Writer = req.Writer.Name
	}
	var missing []*search // of the tools whose asks miss today
	for _, tool := range req.Tools {
		s := newSearch(b, req, tool)
		if r.Tools = append(r.Tools, s.report); s.report.Outcome == "" {
			s.endAt(s.measureToday(ctx))
		}
		if s.report.Outcome == "" {
			missing = append(missing, s)
		}
	}
	var proven []workspace.Tool
	for _, s := range missing {
		s.proven, s.searches = proven, len(missing)
		if s.endAt(s.run(ctx)); s.report.Outcome == Improved {
			proven = append(proven, s.finalist.tool)
		}
	}
	r.Verdict, r.Spent = r.decide(), b.Spent()
	return r
}

// Plan says what Run would take if every tool's asks missed, and the leading candidate harmed nothing. It calls no model.
func Plan(b *reword.Bench, req Request) (*reword.Forecast, error) {
	f := b.NewForecast(command)
	for _, tool := range req.Tools {
		s := newSearch(b, req, tool)
		if s.report.Outcome != "" {
			f.AddTool(reword.ToolForecast{Tool: tool.Name, Plan: s.report.Reason})
			continue
		}
		candidates := len(s.given)
		if req.Writer != nil {
			request, err := s.question(nil).Request()
			if err != nil {
				return nil, err
			}
			candidates = writtenCandidates
			f.AddRequest(request, writtenCandidates*tokensOfACandidate, req.Writer.Config.Price)
		}
		b.Expect(f, s.sifting, todayRounds*s.roundSamples())
		for _, n := range roundSizes(candidates) {
			b.Expect(f, s.sifting, n*s.roundSamples())
		}
		b.ExpectHarm(f, s.others)
		b.ExpectHarm(f, b.Rivals)
		b.Expect(f, s.heldOut, 2*baseline.LeastRounds(len(s.heldOut), s.gainRules()))
		t := reword.ToolForecast{Tool: tool.Name, Plan: fmt.Sprintf("sift %s on %d asks, check %d other asks for harm, and prove one on %d held-out asks",
			words.Count(candidates, "candidate", "candidates"), len(s.sifting), len(s.others)+len(b.Rivals), len(s.heldOut))}
		for _, c := range s.sifting {
			t.Sifting = append(t.Sifting, c.ID)
		}
		f.AddTool(t)
	}
	return f, nil
}

// split halves a tool's asks by a hash of their text, so that reordering or renaming them moves
// none to the other half. An ask that is written twice counts once.
func split(asks []reword.Case) (sifting, heldOut []reword.Case) {
	hash := func(c reword.Case) string { return workspace.Digest(strings.ToLower(c.Text)) }
	slices.SortFunc(asks, func(a, b reword.Case) int {
		return cmp.Or(cmp.Compare(hash(a), hash(b)), cmp.Compare(a.Digest, b.Digest))
	})
	asks = slices.CompactFunc(asks, func(a, b reword.Case) bool { return a.Digest == b.Digest })
	return asks[:len(asks)/2], asks[len(asks)/2:]
}
