package cli

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/runs"
)

func (a *app) mergeCommand() *cobra.Command {
	r := a.running("")
	cmd := &cobra.Command{
		Use:   "merge RUN...",
		Short: "Join the shards of a gate or a confusion run, and record the outcome",
		Long: `Join every shard of one run into the verdicts that a single machine would have given, and
write them to the ledger. No model is called.

RUN is a run's id, its file, or a folder to search for shards. The workspace and the ledger
must be those that the shards were planned from; a missing or repeated shard is refused.`,
		Example: `  thinkyeval gate --shard 1/2            on one machine
  thinkyeval gate --shard 2/2            on another; then gather both results/runs folders
  thinkyeval merge shards/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.outputs.check(a.json); err != nil {
				return err
			}
			ws, err := r.workspace(cmd.Context())
			if err != nil {
				return err
			}
			shards, err := a.openShards(args)
			if err != nil {
				return err
			}
			r.opts.Model = r.req.Model
			res, err := evaluate.Merge(cmd.Context(), ws, shards, r.opts)
			if res != nil && err != nil {
				return r.concludeUnstored(res, err)
			}
			if err != nil {
				return err
			}
			return r.conclude(res)
		},
	}
	r.modelFlags(cmd)
	r.registryFlag(cmd)
	r.outputs.flags(cmd)
	return cmd
}

// openShards opens the runs that refs name. If a ref is a folder, only the runs there that are shards are taken.
func (a *app) openShards(refs []string) ([]*runs.Run, error) {
	var shards []*runs.Run
	open := func(ref string, onlyShards bool) error {
		run, err := runs.At(a.dir).Open(ref)
		if err != nil {
			return err
		}
		if a.closers = append(a.closers, run); run.Shard != "" || !onlyShards {
			shards = append(shards, run)
		}
		return nil
	}
	for _, ref := range refs {
		stat, err := os.Stat(ref)
		if err != nil || !stat.IsDir() {
			err = open(ref, false)
		} else {
			err = filepath.WalkDir(ref, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || !runs.IsFileName(entry.Name()) {
					return err
				}
				return open(path, true)
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return shards, nil
}
