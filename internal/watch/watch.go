// Package watch tells when a workspace's files have been edited.
package watch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long the files must rest before a burst of saves counts as one edit.
const quiet = 150 * time.Millisecond

// A Watcher watches one workspace.
type Watcher struct {
	dir    string
	events *fsnotify.Watcher
}

// Start begins to watch. Edits made from now on are seen, even while nobody waits.
func Start(dir string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{filepath.Clean(dir), events}
	if err := w.addFolders(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close stops watching.
func (w *Watcher) Close() error { return w.events.Close() }

// addFolders watches folders, not files, because editors save by renaming.
func (w *Watcher) addFolders() error {
	return filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case path != w.dir && (w.ignores(path) || entry.Name() == "node_modules"):
			return filepath.SkipDir
		}
		return w.events.Add(path)
	})
}

// ignores picks out our own results, and the files that editors keep beside those they edit.
func (w *Watcher) ignores(path string) bool {
	name := filepath.Base(path)
	return filepath.Clean(path) == filepath.Join(w.dir, "results") || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

// Wait returns true after the next burst of edits, or false once stop is closed.
// Writes to the files in ours, such as reports, are no edits.
func (w *Watcher) Wait(stop <-chan struct{}, ours func(path string) bool) bool {
	var rested <-chan time.Time
	for {
		select {
		case e := <-w.events.Events:
			if e.Op != fsnotify.Chmod && !w.ignores(e.Name) && !ours(e.Name) {
				rested = time.After(quiet)
			}
		case err := <-w.events.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) { // anything may have changed
				rested = time.After(quiet)
			}
		case <-rested:
			_ = w.addFolders() // one that has gone again needs no watching
			return true
		case <-stop:
			return false
		}
	}
}
