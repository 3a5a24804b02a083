package runs

import (
	"context"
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
func (r *Run) Samples(trial string) (all []scoring.Sample, err error) {
	err = r.EachTrial([]string{trial}, func(_ string, samples []scoring.Sample) bool {
		all = samples
		return false
	})
	return all, err
}

// EachTrial calls use with the samples of each trial in turn, until it returns false.
// It reads in one transaction, because locking the file takes longer than reading a trial.
func (r *Run) EachTrial(trials []string, use func(trial string, samples []scoring.Sample) bool) error {
	tx, err := r.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	query, err := tx.Prepare(`SELECT outcome, steps FROM samples WHERE trial = ? ORDER BY rowid`)
	if err != nil {
		return err
	}
	defer query.Close()
	for _, trial := range trials {
		var samples []scoring.Sample
		err := sqlitedb.EachOf(query, func(rows *sql.Rows) error {
			samples = append(samples, scoring.Sample{})
			s := &samples[len(samples)-1]
			return rows.Scan(sqlitedb.JSON(&s.Outcome), sqlitedb.JSON(&s.Steps))
		}, trial)
		if err != nil || !use(trial, samples) {
			return err
		}
	}
	return nil
}
