package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/watch"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// watch runs again after every burst of saves. Each run starts from the samples
// of the one before, so only the trials that an edit changed reach the model.
func (r *running) watch(ctx context.Context, ws *workspace.Workspace) error {
	if r.json {
		return errors.New("--watch prints many reports, so it cannot go with --json")
	}
	edits, err := watch.Start(r.dir)
	if err != nil {
		return err
	}
	defer edits.Close()
	ctx, interrupt, stop := r.interruptible(ctx)
	defer stop()
	last, err := r.rerun(ctx, ws, interrupt, nil)
	if err != nil {
		return err
	}
	for {
		r.note("Watching for edits; Ctrl-C ends it.")
		if !edits.Wait(interrupt, r.writes) {
			return exitCode(exitInterrupted)
		}
		r.say("")
		res := last
		if ws, err = r.workspace(ctx); err == nil {
			res, err = r.rerun(ctx, ws, interrupt, last)
		}
		if err != nil { // most likely a file that is half edited
			r.note("%v", err)
			continue
		}
		last = res
	}
}

func (r *running) rerun(ctx context.Context, ws *workspace.Workspace, interrupt <-chan struct{}, last *result.Result) (*result.Result, error) {
	if last != nil {
		r.opts.Reuse = last.Run
	}
	res, err := r.evaluate(ctx, ws, interrupt)
	if err != nil {
		return nil, err
	}
	return res, r.publish(res, r.outputs) // the report shows before and after
}

// writes reports whether a file is one of this command's reports, or where its output is sent.
func (r *running) writes(path string) bool {
	edited, err := os.Stat(path)
	if err != nil {
		return false
	}
	same := func(info os.FileInfo, err error) bool { return err == nil && os.SameFile(edited, info) }
	return same(os.Stdout.Stat()) || same(os.Stderr.Stat()) ||
		slices.ContainsFunc(r.outputs.files, func(file string) bool { return same(os.Stat(file)) })
}
