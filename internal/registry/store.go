// Package registry keeps external tools: their versions and approvals, the
// agents that may call them, and the secrets and webhooks that go with them.
// It holds the rules and the database; its sub-packages do the networking.
package registry

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// DefaultPath returns where the registry of the workspace in dir is kept.
func DefaultPath(dir string) string { return filepath.Join(dir, "results", "registry.db") }

func format() sqlitedb.Format {
	return sqlitedb.Format{
		Name: "registry",
		ID:   0x54455247, // "TERG"
		// With a write-ahead log, calls never wait for a write. Each commit is
		// synced, so that a write that was acknowledged outlives the machine.
		Pragmas: []string{"journal_mode(wal)", "synchronous(full)"},
		Migrations: []string{`
CREATE TABLE tools (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL UNIQUE,
	turn_name TEXT NOT NULL UNIQUE COLLATE NOCASE, owner TEXT NOT NULL, created_at TEXT NOT NULL);
CREATE TABLE versions (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT NOT NULL REFERENCES tools (id) ON DELETE CASCADE,
	version INTEGER NOT NULL, status TEXT NOT NULL, effect TEXT NOT NULL DEFAULT '',
	health TEXT NOT NULL DEFAULT 'unknown', created_at TEXT NOT NULL, decision TEXT NOT NULL DEFAULT 'null',
	registration TEXT NOT NULL, UNIQUE (tool, version));
CREATE TRIGGER versions_never_change BEFORE UPDATE OF tool, version, registration ON versions
	BEGIN SELECT raise(ABORT, 'a version never changes'); END;
CREATE TABLE evaluations (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT NOT NULL, version INTEGER NOT NULL, evaluation TEXT NOT NULL,
	status TEXT AS (evaluation ->> 'status') STORED, verdict TEXT AS (evaluation ->> 'verdict') STORED,
	FOREIGN KEY (tool, version) REFERENCES versions (tool, version) ON DELETE CASCADE);
CREATE INDEX evaluations_by_version ON evaluations (tool, version);
CREATE INDEX evaluations_by_status ON evaluations (status);
CREATE TABLE agents (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL UNIQUE,
	trust TEXT NOT NULL, token TEXT NOT NULL, created_at TEXT NOT NULL);
CREATE TABLE assignments (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
	tool TEXT NOT NULL, version INTEGER NOT NULL, UNIQUE (agent, tool),
	FOREIGN KEY (tool, version) REFERENCES versions (tool, version) ON DELETE CASCADE);
CREATE INDEX assignments_by_version ON assignments (tool, version);
CREATE TABLE salt (salt BLOB NOT NULL);
INSERT INTO salt VALUES (randomblob(16));
CREATE TABLE secrets (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, host TEXT NOT NULL,
	sealed BLOB NOT NULL, bound_at TEXT NOT NULL, UNIQUE (name, host));
CREATE TABLE webhooks (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, url TEXT NOT NULL,
	tool TEXT REFERENCES tools (id) ON DELETE CASCADE, owner TEXT NOT NULL, every_tool INTEGER NOT NULL,
	sealed BLOB NOT NULL, created_at TEXT NOT NULL);
CREATE TABLE deliveries (
	seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
	webhook TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE, event TEXT NOT NULL,
	status TEXT NOT NULL DEFAULT 'pending', attempts INTEGER NOT NULL DEFAULT 0,
	due_ms INTEGER NOT NULL DEFAULT 0, last_error TEXT NOT NULL DEFAULT '');
CREATE INDEX deliveries_by_webhook ON deliveries (webhook);
CREATE INDEX deliveries_pending ON deliveries (webhook, seq) WHERE status = 'pending';
CREATE TABLE audit (seq INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT NOT NULL, entry TEXT NOT NULL);
CREATE INDEX audit_by_tool ON audit (tool);
CREATE TRIGGER audit_never_changes BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'the audit log only grows'); END;
CREATE TRIGGER audit_never_shrinks BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'the audit log only grows'); END`},
	}
}

// A Store is an open registry. It is safe for concurrent use.
type Store struct {
	path   string
	writer *sql.DB
	reader *sql.DB
	vault  *vault
	claim  *flock.Flock // nil unless this is the server
}

const readers = 4

// Open opens the registry at path, and creates it if need be. Secrets are
// encrypted under passphrase, which is never stored.
func Open(path, passphrase string) (*Store, error) {
	writer, err := format().Open(path)
	if err != nil {
		return nil, err
	}
	reader, err := format().Open(path)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(readers)
	reader.SetMaxIdleConns(readers)
	s := &Store{path: path, writer: writer, reader: reader}
	var salt []byte
	if err := reader.QueryRow(`SELECT salt FROM salt`).Scan(&salt); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.vault = newVault(passphrase, salt)
	return s, nil
}

// Close closes the file, which folds its write-ahead log into it, and gives up any Claim.
func (s *Store) Close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.claim != nil {
		err = errors.Join(err, s.claim.Close())
	}
	return err
}

// A querier is the reader, or the transaction of a write.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// A row is one row of a query, whether the only one or one of many.
type row interface{ Scan(dest ...any) error }

func all[T any](q querier, scan func(row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		found = append(found, item)
	}
	return found, rows.Err()
}

func scanJSON[T any](r row) (value T, err error) {
	err = r.Scan(sqlitedb.JSON(&value))
	return value, err
}

// orMissing turns "no rows" into a NotFound Error.
func orMissing(err error, format string, args ...any) error {
	if errors.Is(err, sql.ErrNoRows) {
		return NotFound.Errorf(format, args...)
	}
	return err
}

func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }

func now() string { return time.Now().UTC().Format(time.RFC3339) }
