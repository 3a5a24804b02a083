// Package versions is the ledger: which Versions have passed under which
// conditions, which have met each other, and the samples of attempts that have not passed yet.
//
// The ledger is a list of events, of which only closed samples are ever deleted, and the newest event wins.
// Two ledgers therefore merge by taking the events of both.
package versions

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func format() sqlitedb.Format {
	return sqlitedb.Format{
		Name: "ledger",
		ID:   0x54454c47, // "TELG"
		Migrations: []string{`
			CREATE TABLE events (
				type TEXT NOT NULL, kind TEXT NOT NULL, version TEXT NOT NULL, conditions TEXT NOT NULL,
				at INTEGER NOT NULL, -- nanoseconds since 1970
				source TEXT NOT NULL, detail TEXT NOT NULL,
				UNIQUE (type, kind, version, conditions, source));
			CREATE INDEX events_by_time ON events (at)`,
		},
	}
}

// A Type says what an Event records.
type Type string

// The types of event.
const (
	Passed    Type = "passed"
	Withdrawn Type = "withdrawn" // with no conditions, under all of them
	Failed    Type = "failed"    // a gate blamed a kind that had no pass to lose
	Forced    Type = "forced"    // gate --force set the earlier samples aside
	Met       Type = "met"       // the kind's asks met some rivals, and none of them took one
	Sampled   Type = "sampled"   // one sample of an attempt
	Rotated   Type = "rotated"   // a night under a budget got this far
)

// An Event is one entry of the ledger.
type Event struct {
	Kind       string    `json:"kind"`
	At         time.Time `json:"at"`
	Type       Type      `json:"event"`
	Version    string    `json:"version"`
	Conditions string    `json:"conditions"`
	Source     string    `json:"source"` // the run, or for Sampled the sample
	Detail     Detail    `json:"detail"`
}

// Detail is what only some types of Event have.
type Detail struct {
	Model     string `json:"model,omitempty"`
	Assistant string `json:"assistant,omitempty"` // a withdrawal erases the meetings under this assistant; under all, if empty
	Forced    bool   `json:"forced,omitempty"`
	Reason    string `json:"reason,omitempty"`

	Parts    Conditions        `json:"parts,omitempty"`
	Demands  Demands           `json:"demands,omitempty"`
	Rivals   map[string]string `json:"rivals,omitempty"`   // kind to Stamp
	Failures []Failure         `json:"failures,omitempty"` // that the kind was blamed for
	Outcome  *scoring.Outcome  `json:"outcome,omitempty"`
	Offset   int               `json:"offset,omitempty"`
}

// A Failure is an ask that did not hold beside some rivals, or in a harder scene.
type Failure struct {
	Kind   string           `json:"kind"`
	Ask    string           `json:"ask"`
	Rivals []string         `json:"rivals,omitempty"`
	Harder workspace.Harder `json:"harder,omitempty"`
}

// SortFailures returns failures in order, each once.
func SortFailures(failures []Failure) []Failure {
	order := func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Ask, b.Ask), cmp.Compare(a.Harder, b.Harder), slices.Compare(a.Rivals, b.Rivals))
	}
	return slices.CompactFunc(slices.SortedFunc(slices.Values(failures), order), func(a, b Failure) bool { return order(a, b) == 0 })
}

// A Ledger is one open versions.db.
type Ledger struct {
	path string
	db   *sql.DB // nil while there is no file
}

// Path is where a workspace keeps its ledger.
func Path(workspaceDir string) string { return filepath.Join(workspaceDir, "results", "versions.db") }

// Open opens a ledger. If there is none it creates none, and the Ledger is empty until Create is called.
func Open(path string) (*Ledger, error) {
	l := &Ledger{path: path}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	return l, l.Create()
}

// Create makes the file if there is none yet. It must come before any write.
func (l *Ledger) Create() (err error) {
	if l.db == nil {
		l.db, err = format().Open(l.path)
	}
	return err
}

// Close closes the file.
func (l *Ledger) Close() error {
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

// Record adds events, all or none, and dates them after every event in the
// ledger, so that a machine whose clock is behind still has the last word.
func (l *Ledger) Record(events []Event) error {
	if len(events) == 0 {
		return nil
	}
	return sqlitedb.Write(l.db, func(tx *sql.Tx) error {
		var newest int64
		if err := tx.QueryRow(`SELECT coalesce(max(at), 0) FROM events`).Scan(&newest); err != nil {
			return err
		}
		at := max(time.Now().UnixNano(), newest+1)
		for i := range events {
			events[i].At = time.Unix(0, at+int64(i))
		}
		_, err := insert(tx, events)
		return err
	})
}

// insert adds the events that the ledger lacks, and returns how many those were.
func insert(tx *sql.Tx, events []Event) (added int, err error) {
	statement, err := tx.Prepare(`INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return 0, err
	}
	defer statement.Close()
	sweep := false
	for _, e := range events {
		done, err := statement.Exec(e.Type, e.Kind, e.Version, e.Conditions, e.At.UnixNano(), e.Source, sqlitedb.JSON(&e.Detail))
		if err != nil {
			return 0, err
		}
		n, _ := done.RowsAffected() // SQLite always knows
		added += int(n)
		sweep = sweep || e.Type == Passed || e.Type == Forced
	}
	if sweep {
		err = sweepSamples(tx)
	}
	return added, err
}

// sweepSamples deletes the samples that a later pass or forced run has closed.
// A withdrawal closes none: revoking a pass is no way to shed a failed attempt.
func sweepSamples(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM events AS s WHERE type = ? AND at < (
		SELECT max(at) FROM events WHERE type IN (?, ?) AND (kind, version, conditions) = (s.kind, s.version, s.conditions))`,
		Sampled, Passed, Forced)
	return err
}

// events returns the events that an SQL clause picks. A pass's demands are
// large, so they are left out unless asked for.
func (l *Ledger) events(withDemands bool, clause string, args ...any) ([]Event, error) {
	if l.db == nil {
		return nil, nil
	}
	detail := "detail"
	if !withDemands {
		detail = "json_remove(detail, '$.demands')"
	}
	var all []Event
	err := sqlitedb.Each(l.db, func(rows *sql.Rows) error {
		var e Event
		var at int64
		err := rows.Scan(&e.Type, &e.Kind, &e.Version, &e.Conditions, &at, &e.Source, sqlitedb.JSON(&e.Detail))
		e.At = time.Unix(0, at).UTC()
		all = append(all, e)
		return err
	}, "SELECT type, kind, version, conditions, at, source, "+detail+" FROM events "+clause, args...)
	return all, err
}
