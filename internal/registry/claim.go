package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// claimWait is how long Claim waits for a server that is stopping to release the lock.
const claimWait = 3 * time.Second

// Claim makes this process the registry's one server, until the Store is closed or the
// process dies. Two would each send every webhook, and each allow a whole rate limit.
func (s *Store) Claim(ctx context.Context) error {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, claimWait)
	defer cancel()
	s.claim = flock.New(path + ".lock")
	if _, err := s.claim.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another thinkyeval serve is using %s: stop it, or give this one a --db of its own", s.path)
	} else if err != nil {
		return err
	}
	return sqlitedb.Write(s.writer, recoverFromStop)
}

// recoverFromStop clears up after the last server, however it stopped: its unfinished
// evaluations end in an error, and its undelivered events are due at once.
func recoverFromStop(tx *sql.Tx) error {
	_, err := tx.Exec(`UPDATE evaluations SET evaluation = json_set(evaluation, '$.status', ?, '$.error', ?) WHERE status = ?`,
		Errored, ErrCutShort.Error(), Running)
	if err == nil {
		_, err = tx.Exec(`UPDATE deliveries SET due_ms = 0 WHERE status = 'pending'`)
	}
	return err
}
