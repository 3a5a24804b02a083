package sqlitedb

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var notes = Format{Name: "notebook", ID: 7, Migrations: []string{`CREATE TABLE notes (text TEXT)`}}

func mustExec(t *testing.T, f Format, path, statement string) {
	t.Helper()
	db, err := f.Open(path)
	if err != nil {
		t.Error(err)
		return
	}
	if _, err := db.Exec(statement); errors.Join(err, db.Close()) != nil {
		t.Error(err)
	}
}

func TestManyOpenOneNewFileWithAnOddName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a?b #c", "%41.db")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { mustExec(t, notes, path, `INSERT INTO notes VALUES ('x')`) })
	}
	wg.Wait()
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	later := notes
	later.Migrations = append(slices.Clone(notes.Migrations), `ALTER TABLE notes ADD seen INTEGER DEFAULT 1`)
	db, err := later.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var seen int
	if err := db.QueryRow(`SELECT sum(seen) FROM notes`).Scan(&seen); err != nil || seen != 8 {
		t.Errorf("after the migration: %d rows, %v; want 8", seen, err)
	}
}

func TestOpenRefusesWhatItCannotRead(t *testing.T) {
	dir := t.TempDir()
	mustExec(t, notes, filepath.Join(dir, "newer"), `PRAGMA user_version = 2`)
	mustExec(t, notes, filepath.Join(dir, "other"), `PRAGMA application_id = 8`)
	if err := os.WriteFile(filepath.Join(dir, "text"), []byte(strings.Repeat("hello\n", 50)), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"newer": "upgrade thinkyeval", "other": "not a thinkyeval notebook", "text": "not a database"} {
		path := filepath.Join(dir, name)
		if _, err := notes.Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want its path and %q", name, err, want)
		}
	}
}

func TestBatcherKeepsOrderAndReportsAFailure(t *testing.T) {
	var written []int
	full, failures := errors.New("disk full"), 0
	b := NewBatcher(func(rows []int) error {
		if len(written) >= 1000 {
			return full
		}
		written = append(written, rows...)
		return nil
	}, func(error) { failures++ })
	for i := range 5000 {
		b.Add(i)
	}
	if err := b.Close(); !errors.Is(err, full) || failures != 1 {
		t.Errorf("got %v, told %d times; want the write's error, once", err, failures)
	}
	if last := len(written) - 1; !slices.IsSorted(written) || written[last] != last {
		t.Errorf("rows were lost or reordered before the failure")
	}
}
