// Package bfcl turns files of the Berkeley Function Calling Leaderboard into a
// workspace that offers a model each case's tools and nothing else.
//
// Each list of tools becomes a kind, named after its first case and alone in its
// scene. Each case becomes an ask with first_call, tagged with its category. Each
// call of its answer becomes a must_pick entry with args, and exactly forbids any
// other call. An irrelevance case has no_tools, and a relevance case must pick any of its tools.
package bfcl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Imported says what Import wrote.
type Imported struct {
	Dir   string `json:"dir"`
	Files []File `json:"files"`
}

// A File says what became of one file's cases.
type File struct {
	Path    string             `json:"path"`
	Cases   int                `json:"cases"` // in the file
	Asks    int                `json:"asks"`  // written
	Kinds   int                `json:"kinds"`
	LeftOut []document.Problem `json:"left_out"` // the cases that no ask can stand for
	Mended  []document.Problem `json:"mended"`   // the cases whose schema was changed, since it ruled out their answer
}

// Import writes the cases of the files at paths into the workspace dir, which it
// starts if there is none. A limit above 0 takes that many from each file, spread
// evenly. A fault in any file, or a kind that exists already, stops it before it writes.
func Import(ctx context.Context, dir string, paths []string, limit int) (*Imported, error) {
	imported := &Imported{Dir: dir}
	var kinds []*workspace.Kind
	seen := map[string]document.Position{}
	for _, path := range paths {
		cases, leftOut, err := readCases(path, seen)
		if err != nil {
			return nil, err
		}
		chosen := spread(cases, limit)
		made := group(chosen)
		kinds = append(kinds, made...)
		imported.Files = append(imported.Files, File{path, len(cases) + len(leftOut), len(chosen), len(made), leftOut, mended(chosen)})
	}
	if err := prepare(ctx, dir, kinds); err != nil {
		return nil, err
	}
	for _, k := range kinds {
		if err := workspace.WriteKind(dir, k); err != nil {
			return nil, err
		}
	}
	return imported, nil
}

func mended(cases []benchCase) []document.Problem {
	all := []document.Problem{}
	for _, c := range cases {
		if len(c.mended) > 0 {
			message := fmt.Sprintf("%s: the schema of %s ruled out the accepted answer", c.ask.ID, strings.Join(c.mended, ", "))
			all = append(all, document.Problem{Position: c.at, Message: message})
		}
	}
	return all
}

// spread takes limit cases at even steps. The files are ordered by subject, so their first cases are no fair sample.
func spread(cases []benchCase, limit int) []benchCase {
	if limit <= 0 || limit >= len(cases) {
		return cases
	}
	chosen := make([]benchCase, limit)
	for i := range chosen {
		chosen[i] = cases[i*len(cases)/limit]
	}
	return chosen
}

// group makes a kind for each list of tools, named after the first case that has it.
// Tools belong to their list: across a file, one name has several definitions.
func group(cases []benchCase) []*workspace.Kind {
	var kinds []*workspace.Kind
	byTools := map[string]*workspace.Kind{}
	for _, c := range cases {
		digest := workspace.Digest(c.tools)
		k := byTools[digest]
		if k == nil {
			k = &workspace.Kind{Name: c.ask.ID, Contribution: workspace.Contribution{Kind: c.ask.ID, Tools: c.tools}}
			kinds, byTools[digest] = append(kinds, k), k
		}
		c.ask.Panels = &[]workspace.Panel{{Kind: k.Name, Focus: true}}
		k.Asks = append(k.Asks, c.ask)
	}
	return kinds
}

// prepare makes sure that dir is a bare workspace with room for the kinds.
func prepare(ctx context.Context, dir string, kinds []*workspace.Kind) error {
	for _, k := range kinds {
		home := filepath.Join(dir, "evals", k.Name)
		if _, err := os.Lstat(home); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written; name another folder with -C", home)
		}
	}
	ws, err := workspace.Load(ctx, dir)
	if errors.Is(err, workspace.ErrNoWorkspace) {
		return workspace.WritePlatform(dir, &workspace.Platform{Assistant: workspace.Assistant{Model: workspace.Builtin, Bare: true}})
	}
	if err == nil && !ws.Platform.Assistant.Bare {
		return fmt.Errorf("the workspace in %q does not set assistant.bare, so its own prompt and tools would join every case; name a new folder with -C", dir)
	}
	return err
}

// category is what an id such as live_multiple_3-2-0 starts with.
func category(id string) string { return strings.TrimRight(id, "0123456789-_") }
