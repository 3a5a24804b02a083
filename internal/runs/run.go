package runs

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

func format() sqlitedb.Format {
	return sqlitedb.Format{
		Name: "run",
		ID:   0x54455255, // "TERU"
		Migrations: []string{`
			CREATE TABLE run (info TEXT NOT NULL, result TEXT);
			CREATE TABLE result_asks (asks TEXT NOT NULL);
			CREATE TABLE samples (id TEXT NOT NULL, trial TEXT NOT NULL, outcome TEXT NOT NULL, steps TEXT NOT NULL)`,
			`CREATE TABLE prompts (prompts TEXT NOT NULL)`,
		},
		// A killed process loses nothing this way, and no verdict is kept here that a power cut could falsify.
		Pragmas: []string{"synchronous(0)"},
	}
}

// Info is what is known of a run without reading its Result.
type Info struct {
	ID      string          `json:"run"`
	Command string          `json:"command"`
	Started time.Time       `json:"started"`
	Verdict scoring.Verdict `json:"verdict,omitempty"` // empty while it runs, or if it was killed
	Shard   string          `json:"shard,omitempty"`
	Bytes   int64           `json:"bytes,omitempty"`

	// Request is what was asked for, and Inputs the digests of what it was
	// planned from, by name. A run is resumed or merged only if they still hold.
	Request json.RawMessage   `json:"request,omitempty"`
	Inputs  map[string]string `json:"inputs,omitempty"`
	Resumes []string          `json:"resumes,omitempty"` // the runs that it carries on
	Reached int               `json:"reached,omitempty"` // how many of its planned batches of screens were begun
}

// Finished reports whether the run has a Result.
func (i Info) Finished() bool { return i.Verdict != "" }

// A Run is one open run file.
type Run struct {
	Info
	Path string

	db      *sql.DB
	version int // of the file's format
}

// Create starts a new run, and gives it its ID and its time.
func (s *Store) Create(info Info) (*Run, error) {
	info.Started = time.Now().UTC()
	info.ID = newID(info.Started)
	db, err := format().Open(s.path(info.ID))
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(`INSERT INTO run (info) VALUES (?)`, sqlitedb.JSON(&info)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Run{info, s.path(info.ID), db, len(format().Migrations)}, nil
}

// Close closes the file.
func (r *Run) Close() error { return r.db.Close() }

// asksPerRow keeps the JSON of a large Result from ever being in memory whole.
const asksPerRow = 500

// Finish stores the run's Result.
func (r *Run) Finish(res *result.Result) error {
	r.Verdict = res.Verdict
	return sqlitedb.Write(r.db, func(tx *sql.Tx) error {
		for asks := range slices.Chunk(res.Asks, asksPerRow) {
			if _, err := tx.Exec(`INSERT INTO result_asks VALUES (?)`, sqlitedb.JSON(&asks)); err != nil {
				return err
			}
		}
		rest := *res
		rest.Asks = []result.Ask{}
		if _, err := tx.Exec(`UPDATE run SET info = ?, result = ?`, sqlitedb.JSON(&r.Info), sqlitedb.JSON(&rest)); err != nil {
			return err
		}
		if err := storePrompts(tx, res.Prompts); err != nil {
			return err
		}
		_, err := tx.Exec(`CREATE INDEX samples_by_trial ON samples (trial)`) // cheaper once than row by row
		return err
	})
}

// Result reads what the run found.
func (r *Run) Result() (*result.Result, error) {
	if !r.Finished() {
		return nil, fmt.Errorf("run %s has not finished; if it was killed, `thinkyeval %s --resume` carries it on", r.ID, r.Command)
	}
	res := &result.Result{}
	if err := r.db.QueryRow(`SELECT result FROM run`).Scan(sqlitedb.JSON(res)); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Path, err)
	}
	err := sqlitedb.Each(r.db, func(rows *sql.Rows) error {
		var asks []result.Ask
		err := rows.Scan(sqlitedb.JSON(&asks))
		res.Asks = append(res.Asks, asks...)
		return err
	}, `SELECT asks FROM result_asks ORDER BY rowid`)
	res.Upgrade()
	return res, err
}
