// Command bench measures thinkyeval through its commands, beside a bare net/http
// loop (the floor), promptfoo and Inspect AI, on one loopback mock. Start it with bench/run.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A bench is one run of the harness: its options, its mock and its scratch folder.
type bench struct {
	binary, promptfoo, inspect string // a peer's is empty if it is left out
	repeats, peerRepeats       int
	keep                       bool

	requests, manyRequests, inspectRequests, gateAsks, turns int

	helpers string // the folder of this program, which has floor and launch beside it
	scratch string
	mock    *mock
	loads   map[loadKey]samples // each is measured once, though several rows show it
}

func main() {
	b := &bench{loads: map[loadKey]samples{}}
	root := b.tableCommand()
	root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true
	f := root.PersistentFlags()
	f.StringVar(&b.binary, "binary", "bin/thinkyeval", "the thinkyeval to measure")
	f.IntVar(&b.repeats, "repeats", 3, "how many runs each median is taken over")
	f.BoolVar(&b.keep, "keep", false, "keep the workspaces and print each command, for profiling")
	root.AddCommand(b.wideCommand())
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func (b *bench) tableCommand() *cobra.Command {
	var picked []string
	var noPeers bool
	cmd := &cobra.Command{
		Use:   "bench/run",
		Short: "Print each speed target, and whether it is met, as a Markdown table",
		Example: `  bench/run                                      everything
  bench/run --no-peers --rows throughput,start   thinkyeval and the floor, in seconds
  bench/run wide                                 how each command grows`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if noPeers {
				b.promptfoo, b.inspect = "", ""
			}
			if min(b.requests, b.manyRequests, b.inspectRequests, b.gateAsks, b.turns) < minAsks {
				return fmt.Errorf("a row needs at least %d requests, asks or turns", minAsks)
			}
			rows, err := pick(b.rows(), picked, func(r row) string { return r.name })
			if err != nil {
				return err
			}
			return b.with(func() error { return b.table(rows) })
		},
	}
	f := cmd.Flags()
	f.StringSliceVar(&picked, "rows", nil, "only these of: throughput, memory, scale, gate, start, ttfw, pacing")
	f.BoolVar(&noPeers, "no-peers", false, "leave out promptfoo and Inspect AI")
	f.StringVar(&b.promptfoo, "promptfoo", "", "promptfoo's program; bench/run sets it")
	f.StringVar(&b.inspect, "inspect", "", "a Python that has Inspect AI; bench/run sets it")
	f.IntVar(&b.peerRepeats, "peer-repeats", 3, "as --repeats, for the peers' throughput and memory")
	f.IntVar(&b.requests, "requests", 10_000, "requests of the throughput and memory rows")
	f.IntVar(&b.manyRequests, "many-requests", 100_000, "requests of the scale row")
	f.IntVar(&b.inspectRequests, "inspect-requests", 1000, "the most requests for Inspect AI, and for thinkyeval beside it")
	f.IntVar(&b.gateAsks, "gate-asks", 1000, "asks of the unchanged gate")
	f.IntVar(&b.turns, "turns", 500, "turns of the ttfw and pacing rows")
	return cmd
}

// pick returns the items with these names, or all if none is named.
func pick[T any](items []T, wanted []string, name func(T) string) ([]T, error) {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	for _, w := range wanted {
		if !slices.Contains(names, w) {
			return nil, fmt.Errorf("no row is called %q; there are %s", w, strings.Join(slices.Compact(names), ", "))
		}
	}
	return slices.DeleteFunc(items, func(item T) bool { return len(wanted) > 0 && !slices.Contains(wanted, name(item)) }), nil
}

// with sets up the mock and the scratch folder, and runs a measurement.
func (b *bench) with(measure func() error) (err error) {
	if min(b.repeats, b.peerRepeats) < 1 {
		return errors.New("--repeats and --peer-repeats must be at least 1")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	b.helpers = filepath.Dir(self)
	if b.binary, err = filepath.Abs(b.binary); err != nil {
		return err
	}
	version, err := exec.Command(b.binary, "--version").Output()
	if err != nil {
		return fmt.Errorf("%w; run make build first", err)
	}
	if b.scratch, err = os.MkdirTemp("", "thinkyeval-bench-"); err != nil {
		return err
	}
	if !b.keep {
		defer os.RemoveAll(b.scratch)
	}
	b.mock = startMock()
	defer b.mock.Close()
	fmt.Printf("%s on %s/%s, %d cores. Medians of %d unless a row says otherwise.\n",
		strings.TrimSpace(string(version)), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.repeats)
	return measure()
}

// folder makes a new, empty folder in the scratch folder.
func (b *bench) folder(name string) (string, error) { return os.MkdirTemp(b.scratch, name+"-") }
