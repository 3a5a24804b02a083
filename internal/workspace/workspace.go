// Package workspace turns a folder of files into typed values: the platform's
// settings, each kind's contribution and asks, the baselines and the suites.
//
// A field's json tag is its key in the files. Fields tagged "-" are filled in
// while loading and are no part of any digest.
package workspace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// A Workspace is everything that was read from one folder.
type Workspace struct {
	Dir       string
	Platform  Platform
	Kinds     []*Kind     // sorted by name, broken ones included
	Baselines []*Baseline // sorted by name
	Release   Release     // with defaults filled in
	Nightly   Nightly     // with defaults filled in
	Warnings  []Problem
}

// Kind returns the kind of that name, or nil.
func (w *Workspace) Kind(name string) *Kind {
	i, ok := slices.BinarySearchFunc(w.Kinds, name, func(k *Kind, name string) int {
		return strings.Compare(k.Name, name)
	})
	if !ok {
		return nil
	}
	return w.Kinds[i]
}

// A Kind is one folder under evals/, or one hook.
type Kind struct {
	Name         string // the manager's Type
	Version      string // Contribution.Version(); empty if there is no contribution to hash
	Contribution Contribution
	Asks         []*Ask
	Results      Results
	Profile      string
	Source       *document.Node // the contribution as its file has it; nil if it comes from no file

	Unreadable  []Problem // faults in the kind's own files
	HookFailure string    // why its hook gave no contribution
	Drift       []Drift   // how a live server's listing differs from the contribution

	// External marks a registered tool: its effect comes from its approval
	// rather than the review list, and it may have no guide.
	External bool
	// Active is what the registry serves of the kind today, if a version is being evaluated for it. Otherwise it is nil.
	Active *Contribution
	// EarlierName, on an earlier side of a comparison, is what a kind that has since been renamed was called then.
	EarlierName string
}

// ToldName is the name under which a model is told of the kind.
func (k *Kind) ToldName() string { return cmp.Or(k.EarlierName, k.Name) }

// Broken reports whether the kind could not be read whole, so that nothing of it can run.
func (k *Kind) Broken() bool { return len(k.Unreadable) > 0 || k.HookFailure != "" }

// A Drift is one difference between a tool as reviewed and as served.
type Drift struct {
	Tool   string
	Reason string
}

// A Position is a place in a file, whose path is relative to the workspace and uses slashes.
type Position = document.Position

// A Problem is something wrong, or worth a warning, at a Position.
type Problem = document.Problem

// Nearest returns the valid name that is fewest edits from name, or "" if there is none.
func Nearest(name string, valid []string) string { return document.Nearest(name, valid) }

// JSON is data as the user wrote it (a schema, arguments, a result), compact and in its own key order.
type JSON = json.RawMessage

// Names is a list for which one text may stand, with commas between its names.
type Names []string

// Texts is a list for which one text may stand.
type Texts []string
