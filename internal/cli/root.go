// Package cli is thinkyeval's command line: a file for each command, which
// reads flags, calls one package and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/runner"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitUndecided   = 3
	exitInterrupted = 130
)

// An exitCode is the error of a command that has already printed its outcome, and only sets the exit code.
// Any other error is printed, and exits with exitUsage unless it is an outage, which leaves things undecided.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// An app is what every command shares: the global flags and the streams.
type app struct {
	dir    string // -C
	json   bool   // --json
	stdout io.Writer
	stderr io.Writer

	host    runner.Host // set by load, if the platform file has tools run for real
	closers []io.Closer // closed when the command ends
}

// heapHeadroom is a block that lets a small heap grow by that much between two collections, which saves a tenth of a run's
// CPU. A higher GOGC would also inflate the largest runs. Made first, it gets pages that need no clearing, and so takes no memory itself.
const heapHeadroom = 32 << 20

// Main runs one command line and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	defer runtime.KeepAlive(make([]byte, heapHeadroom))
	a := &app{stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(context.Background())
	for _, c := range a.closers {
		_ = c.Close() // the command has given its answer
	}
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	}
	a.note("%v", err)
	if errors.As(err, new(evaluate.Aborted)) || errors.As(err, new(*mcpclient.Fault)) {
		return exitUndecided
	}
	return exitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "thinkyeval",
		Short: "Test how an assistant picks its tools",
		Long: `thinkyeval reviews what each kind contributes to an assistant, replays the kind's asks,
compares the assistant with those it replaces, and remembers which Versions have passed.

Exit codes: 0 passed, 1 failed or refused, 2 bad usage or files, 3 undecided, 130 interrupted.`,
		Example: `  thinkyeval init demo && cd demo    write a working workspace
  thinkyeval run warmquery           try one kind's asks
  thinkyeval gate                    decide whether every kind may ship`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", ".", "the workspace's `folder`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document, and nothing else, on stdout")
	root.AddCommand(
		a.initCommand(), a.reviewCommand(), a.turnCommand(), a.doctorCommand(), a.runCommand(), a.gateCommand(), a.confusionCommand(),
		a.versionsCommand(), a.reportCommand(), a.historyCommand(), a.runsCommand(), a.compareCommand(), a.mergeCommand(),
		a.improveCommand(), a.strengthCommand(),
		a.importCommand(), a.draftCommand(), a.mcpCommand(), a.serveCommand(), a.toolsCommand(),
	)
	return root
}

// needSubcommand is the RunE of a command that only groups others. Without
// one, cobra would answer a mistyped subcommand with help and exit 0.
func needSubcommand(cmd *cobra.Command, _ []string) error {
	return fmt.Errorf("%s needs a subcommand; see %[1]s --help", cmd.CommandPath())
}

// buildVersion is the tag or commit that the Go toolchain stamped on the binary.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
