package runs

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// Add stores samples.
func (r *Run) Add(samples []*scoring.Sample) error {
	return sqlitedb.Write(r.db, func(tx *sql.Tx) error {
		insert, err := tx.Prepare(`INSERT INTO samples VALUES (?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for _, s := range samples {
			if _, err := insert.Exec(s.Outcome.ID, s.Outcome.Trial, sqlitedb.JSON(&s.Outcome), sqlitedb.JSON(&s.Steps)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Adopt copies in the samples of another run, but for those that it had from the ledger.
func (r *Run) Adopt(other *Run) error {
	if _, err := r.db.Exec(`ATTACH ? AS other`, other.Path); err != nil {
		return fmt.Errorf("%s: %w", other.Path, err)
	}
	_, err := r.db.Exec(`INSERT INTO samples SELECT * FROM other.samples WHERE outcome ->> 'earlier' IS NULL ORDER BY rowid`)
	_, detachErr := r.db.Exec(`DETACH other`)
	return errors.Join(err, detachErr)
}

// Outcomes returns the outcome of every sample, in the order in which they landed.
func (r *Run) Outcomes() ([]*scoring.Outcome, error) {
	var all []*scoring.Outcome
	err := sqlitedb.Each(r.db, func(rows *sql.Rows) error {
		all = append(all, &scoring.Outcome{})
		return rows.Scan(sqlitedb.JSON(all[len(all)-1]))
	}, `SELECT outcome FROM samples ORDER BY rowid`)
	return all, err
}

// Samples returns the samples of one trial, in the order in which they landed.
func (r *Run) Samples(trial string) ([]scoring.Sample, error) {
	var all []scoring.Sample
	err := sqlitedb.Each(r.db, func(rows *sql.Rows) error {
		var s scoring.Sample
		err := rows.Scan(sqlitedb.JSON(&s.Outcome), sqlitedb.JSON(&s.Steps))
		all = append(all, s)
		return err
	}, `SELECT outcome, steps FROM samples WHERE trial = ? ORDER BY rowid`, trial)
	return all, err
}
