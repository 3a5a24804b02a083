package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/report"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

const (
	callsPerKind = 20 // a night's budget, so that the job grows as the workspace does
	shards       = 4
	maxKinds     = 4096 // as many as testspace has names for
)

// A site is one size of workspace, with what its commands need made on first use.
type site struct {
	*bench
	space *testspace.Space
	dir   string
	asks  int

	wholeRuns, shardRuns func() ([]string, error)
	// Each of these returns the folder of another workspace with the same kinds.
	edited, passed, passedWithYear, year func() (string, error)
}

// A probe measures one command at a site.
type probe struct {
	name, title string
	once        func(*site) (sample, error)
}

func (b *bench) wideCommand() *cobra.Command {
	var sizes []int
	var picked []string
	var asks int
	cmd := &cobra.Command{
		Use:   "wide",
		Short: "Time each command on ever larger workspaces",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			for _, kinds := range sizes {
				if kinds < 2 || kinds > maxKinds || asks < 4 {
					return fmt.Errorf("it takes 2 to %d kinds, with at least 4 asks each", maxKinds)
				}
			}
			chosen, err := pick(probes(), picked, func(p probe) string { return p.name })
			if err != nil {
				return err
			}
			return b.with(func() error { return b.wide(chosen, sizes, asks) })
		},
	}
	cmd.Flags().IntSliceVar(&sizes, "kinds", []int{10, 100}, "the sizes of workspace")
	cmd.Flags().IntVar(&asks, "asks", 100, "asks of each kind")
	cmd.Flags().StringSliceVar(&picked, "rows", nil, "only these of: review, gate-plan, confusion-plan, confusion, merge, compare, against, report, "+
		"gate, history, plain, traces, mcp, import, serve")
	return cmd
}

func probes() []probe {
	offline := func(args ...string) func(*site) (sample, error) {
		return func(s *site) (sample, error) { return s.measure(s.thinkyeval(s.dir, 0, args...)) }
	}
	all := []probe{
		{"review", "`review`", offline("review")},
		{"gate-plan", "`gate --plan`", offline("gate", "--plan")},
		{"confusion-plan", "`confusion --plan`", offline("confusion", "--plan")},
		{"confusion", fmt.Sprintf("`confusion`, %d calls a kind", callsPerKind), (*site).confusion},
		{"merge", fmt.Sprintf("`merge`, %d shards of that", shards), (*site).merge},
		{"compare", "`compare`, two runs of every ask", (*site).compare},
		{"against", "`compare --against`, one description edited", (*site).against},
	}
	for _, format := range report.Formats {
		all = append(all, probe{"report", "`report` of such a run, " + format, func(s *site) (sample, error) { return s.report(format) }})
	}
	return append(all,
		probe{"gate", fmt.Sprintf("`gate`, unchanged, %d asks a kind", ledgerAsks), func(s *site) (sample, error) { return s.offlineIn(s.passed, "gate") }},
		probe{"gate", "The same with a year in the ledger", func(s *site) (sample, error) { return s.offlineIn(s.passedWithYear, "gate") }},
		probe{"history", "`history` of a year", func(s *site) (sample, error) { return s.offlineIn(s.year, "history") }},
		probe{"history", "`history` of a year, html", func(s *site) (sample, error) { return s.offlineIn(s.year, "history", "-o", "history.html") }},
		probe{"plain", fmt.Sprintf("First `gate` of a plain workspace of %d tools, %d asks for each kind above", plainKinds*plainToolsPerKind, plainAsksPerSiteKind), (*site).plainGate},
		probe{"traces", "`import traces`, one for each ask", (*site).importTraces},
		probe{"mcp", "`mcp`: start and list", (*site).mcp},
		probe{"import", "`import mcp` of that list", (*site).importMCP},
		probe{"serve", "`serve`: start, register each tool and list", (*site).serve},
	)
}

// wide prints time and peak memory at each size, and how they grew from the size before.
func (b *bench) wide(probes []probe, sizes []int, asks int) error {
	cells := [][]string{{"Command"}}
	for _, p := range probes {
		cells = append(cells, []string{p.title})
	}
	var errs []error
	before := make([]samples, len(probes))
	for _, kinds := range sizes {
		s, err := b.newSite(kinds, asks)
		if err != nil {
			return err
		}
		cells[0] = append(cells[0], fmt.Sprintf("%s kinds, %s asks", count(kinds), count(s.asks)))
		for i, p := range probes {
			now, err := repeat(b.repeats, func() (sample, error) { return p.once(s) })
			if err != nil {
				errs = append(errs, fmt.Errorf("%s at %d kinds: %w", p.name, kinds, err))
			}
			cell := growth(before[i], now)
			fmt.Fprintf(os.Stderr, "bench: %s kinds, %s: %s\n", count(kinds), p.title, cell)
			cells[i+1], before[i] = append(cells[i+1], cell), now
		}
	}
	fmt.Println("A cell holds wall time and peak memory, and in brackets their growth from the cell on its left.")
	printTable(cells)
	return errors.Join(errs...)
}

func growth(before, now samples) string {
	if now == nil {
		return "could not be measured"
	}
	cell := seconds(now.seconds()) + ", " + megabytes(now.mb())
	if before == nil {
		return cell
	}
	return fmt.Sprintf("%s (%.1fx, %.1fx)", cell, now.seconds()/before.seconds(), now.mb()/before.mb())
}

func (b *bench) newSite(kinds, asks int) (s *site, err error) {
	s = &site{bench: b, space: withAsks(testspace.New(kinds, b.mock.baseURL()), asks), asks: kinds * asks}
	s.edited, s.passed = sync.OnceValues(s.editOneTool), sync.OnceValues(s.passGate)
	s.passedWithYear = sync.OnceValues(func() (string, error) { return s.withYear(s.passed) })
	s.year = sync.OnceValues(func() (string, error) { return s.withYear(s.smallWorkspace) })
	s.wholeRuns = sync.OnceValues(func() ([]string, error) {
		whole := s.thinkyeval(s.dir, s.asks, "run", "--samples", "1", "--concurrency", concurrency(false))
		return s.store(whole, whole)
	})
	s.shardRuns = sync.OnceValues(func() ([]string, error) {
		var parts []program
		for i := range shards {
			parts = append(parts, s.night("--shard", fmt.Sprintf("%d/%d", i+1, shards)))
		}
		return s.store(parts...)
	})
	s.dir, err = b.write(s.space)
	return s, err
}

// withAsks gives each kind of a workspace n asks that pass the gate.
func withAsks(space *testspace.Space, n int) *testspace.Space {
	for _, k := range space.Kinds {
		k.Asks = gated(k, n)
	}
	return space
}

// store plays runs for later commands to read, and returns their ids.
func (s *site) store(programs ...program) (ids []string, err error) {
	for _, p := range programs {
		var res struct{ Run string }
		p.argv = append([]string{p.argv[0], "--json"}, p.argv[1:]...)
		if _, err := s.ask(p, &res); err != nil {
			return nil, err
		}
		ids = append(ids, res.Run)
	}
	return ids, nil
}

func (s *site) night(more ...string) program {
	args := strings.Fields("confusion --concurrency " + concurrency(false) + " --max-calls " + strconv.Itoa(callsPerKind*len(s.space.Kinds)))
	p := s.thinkyeval(s.dir, anyCount, append(args, more...)...)
	p.undecided = true
	return p
}

// onEmptyLedger measures a program that writes to the ledger, and leaves the ledger empty for the next.
func (s *site) onEmptyLedger(p program) (sample, error) {
	taken, err := s.measure(p)
	files, _ := filepath.Glob(versions.Path(s.dir) + "*") // the pattern is well formed
	for _, file := range files {
		err = errors.Join(err, os.Remove(file))
	}
	return taken, err
}

func (s *site) confusion() (sample, error) { return s.onEmptyLedger(s.night()) }

func (s *site) merge() (sample, error) {
	ids, err := s.shardRuns()
	if err != nil {
		return sample{}, err
	}
	p := s.thinkyeval(s.dir, 0, append([]string{"merge"}, ids...)...)
	p.undecided = true
	return s.onEmptyLedger(p)
}

func (s *site) compare() (sample, error) {
	ids, err := s.wholeRuns()
	if err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(s.dir, 0, "compare", ids[0], ids[1]))
}

func (s *site) report(format string) (sample, error) {
	ids, err := s.wholeRuns()
	if err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(s.dir, 0, "report", ids[1], "--format", format))
}
