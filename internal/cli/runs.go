package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

const day = 24 * time.Hour

func (a *app) runsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "List or prune the stored runs", Args: cobra.NoArgs, RunE: needSubcommand}
	cmd.AddCommand(a.runsListCommand(), a.runsPruneCommand())
	return cmd
}

func (a *app) runsListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the stored runs, oldest first",
		Example: "  thinkyeval runs list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			stored, err := a.storedRuns()
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a, map[string][]runs.Info{"runs": stored})
			case len(stored) == 0:
				a.say("No runs are stored in %s.", a.dir)
				return nil
			}
			return a.printRuns(stored)
		},
	}
}

// runStore returns the workspace's runs, and warns once of each unreadable file that is passed over.
func (a *app) runStore() *runs.Store {
	store, named := runs.At(a.dir), map[string]bool{}
	store.Skipped = func(file *runs.Unreadable) {
		if !named[file.Path] {
			named[file.Path] = true
			a.note("warning: %v", file)
		}
	}
	return store
}

// storedRuns lists the runs, and leaves out the fields that serve only to resume one.
func (a *app) storedRuns() ([]runs.Info, error) {
	stored, err := a.runStore().List()
	for i := range stored {
		stored[i].Request, stored[i].Inputs, stored[i].Reached = nil, nil, 0
	}
	return stored, err
}

func (a *app) printRuns(stored []runs.Info) error {
	var rows [][]string
	for _, run := range stored {
		rows = append(rows, []string{
			run.ID, run.Command + " " + run.Shard, cmp.Or(view.Word(run.Verdict), "unfinished"),
			run.Started.UTC().Format("2006-01-02 15:04"), humanize.Bytes(uint64(run.Bytes)),
		})
	}
	return terminal.Table(a.stdout, []string{"run", "command", "verdict", "started (UTC)", "size"}, rows)
}

func (a *app) runsPruneCommand() *cobra.Command {
	var keep int
	var olderThan string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old runs; the ledger is never touched",
		Long: `Delete old runs with their transcripts. The ledger is never touched, so no pass is lost.
Given both --keep and --older-than, a run goes only if both let it go. An unfinished run
that is under a day old always stays: it may still be running. So does a file that cannot be read.`,
		Example: `  thinkyeval runs prune --keep 20
  thinkyeval runs prune --older-than 30d --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("keep") && olderThan == "" {
				return errors.New("say which runs to prune: --keep 20, --older-than 30d, or both")
			}
			if keep < 0 {
				return fmt.Errorf("--keep %d: give a number of runs, 0 or more", keep)
			}
			age, err := parseAge(cmp.Or(olderThan, "0d"))
			if err != nil {
				return err
			}
			return a.prune(keep, age, dryRun)
		},
	}
	cmd.Flags().IntVar(&keep, "keep", 0, "keep the newest `N` finished runs")
	cmd.Flags().StringVar(&olderThan, "older-than", "", "delete only runs older than this `age`, such as 30d or 12h")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be deleted, and delete nothing")
	return cmd
}

// parseAge is time.ParseDuration with days.
func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		age = time.Duration(n) * day
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than %q: give an age such as 30d or 12h", text)
	}
	return age, nil
}

func (a *app) prune(keep int, age time.Duration, dryRun bool) error {
	stored, err := a.storedRuns()
	if err != nil {
		return err
	}
	old := prunable(stored, keep, age, time.Now())
	var freed uint64
	for _, run := range old {
		if !dryRun {
			if err := runs.At(a.dir).Remove(run.ID); err != nil {
				return err
			}
		}
		freed += uint64(run.Bytes)
	}
	kept := len(stored) - len(old)
	if a.json {
		return printJSON(a, struct {
			Removed []runs.Info `json:"removed"`
			Kept    int         `json:"kept"`
			DryRun  bool        `json:"dry_run"`
		}{old, kept, dryRun})
	}
	summary := fmt.Sprintf("%s (%s), leaving %d.", words.Counted(len(old), "run"), humanize.Bytes(freed), kept)
	if !dryRun {
		a.say("Deleted %s", summary)
		return nil
	}
	if len(old) > 0 {
		err = a.printRuns(old)
	}
	a.say("Would delete %s", summary)
	return err
}

// prunable returns the stored runs that are to be deleted. Both lists have the oldest run first.
func prunable(stored []runs.Info, keep int, age time.Duration, now time.Time) []runs.Info {
	old := []runs.Info{}
	for _, run := range slices.Backward(stored) {
		switch since := now.Sub(run.Started); {
		case keep > 0 && run.Finished():
			keep--
		case keep == 0 && since >= age && (run.Finished() || since >= day):
			old = append(old, run)
		}
	}
	slices.Reverse(old)
	return old
}
