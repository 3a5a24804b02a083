// Package sqlitedb opens thinkyeval's SQLite files and keeps their formats current.
package sqlitedb

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// A Format is one sort of file.
type Format struct {
	Name string // in messages, such as "ledger"
	ID   int32  // SQLite's application_id, which tells the sorts apart

	// Migrations[i] takes a file from format version i to i+1. A released one is never edited.
	Migrations []string
	// Pragmas are further settings, such as "synchronous(0)". Without one that
	// says otherwise the file keeps a rollback journal, so that a copy of it alone is whole.
	Pragmas []string
}

// Open opens the file at path, creating it and its folder if need be, and migrates it.
// The handle has one connection, so a caller closes each Rows before its next query.
func (f Format) Open(path string) (*sql.DB, error) { return f.open(path, f.migrate) }

// Read opens a file that is never written again, and returns its format version. It does
// not migrate, so the file may be read-only, and the thinkyeval that wrote it can still read it.
func (f Format) Read(path string) (db *sql.DB, version int, err error) {
	db, err = f.open(path, func(db *sql.DB) (err error) {
		version, err = f.version(db.QueryRow)
		return err
	})
	return db, version, err
}

func (f Format) open(path string, prepare func(*sql.DB) error) (*sql.DB, error) {
	db, err := f.connect(path)
	if err == nil {
		if err = prepare(db); err == nil {
			return db, nil
		}
		err = errors.Join(err, db.Close())
	}
	return nil, fmt.Errorf("%s %s: %w", f.Name, path, err)
}

func (f Format) connect(path string) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(abs), 0o750); err != nil {
		return nil, err
	}
	// A URL, because a ? or # in a plain path would cut the name short.
	dsn := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"),
		RawQuery: url.Values{
			"_pragma": append([]string{"busy_timeout(60000)", "foreign_keys(1)"}, f.Pragmas...),
			"_txlock": {"immediate"},
		}.Encode(),
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// migrate takes the write lock only if there is something to do, and looks
// again once it has it, since another process may have got there first.
func (f Format) migrate(db *sql.DB) error {
	if version, err := f.version(db.QueryRow); err != nil || version == len(f.Migrations) {
		return err
	}
	return Write(db, func(tx *sql.Tx) error {
		version, err := f.version(tx.QueryRow)
		if err != nil {
			return err
		}
		stamp := fmt.Sprintf(";PRAGMA application_id = %d; PRAGMA user_version = %d", f.ID, len(f.Migrations))
		_, err = tx.Exec(strings.Join(f.Migrations[version:], ";") + stamp)
		return err
	})
}

func (f Format) version(queryRow func(string, ...any) *sql.Row) (int, error) {
	var id int32
	var version, tables int
	err := queryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case id != f.ID && (tables > 0 || version != 0):
		return 0, fmt.Errorf("the file is not a thinkyeval %s", f.Name)
	case version > len(f.Migrations):
		return 0, fmt.Errorf("its format is version %d and this thinkyeval reads up to %d: upgrade thinkyeval", version, len(f.Migrations))
	}
	return version, nil
}

// Write runs do in a transaction that holds the write lock, and commits unless do fails.
func Write(db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // err is what went wrong
		return err
	}
	return tx.Commit()
}

// A Querier is a database, or a transaction in one.
type Querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// Each runs a query and calls scan on every row.
func Each(db Querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

// EachOf is Each for a prepared query.
func EachOf(query *sql.Stmt, scan func(*sql.Rows) error, args ...any) error {
	rows, err := query.Query(args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
