package registry

import (
	"database/sql"

	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An Entry of the audit log is one change, and who made it.
type Entry struct {
	At      string           `json:"at"`
	Actor   string           `json:"actor" jsonschema:"The name of the token that was used, or the-server."`
	Action  string           `json:"action"`
	ToolID  string           `json:"tool_id,omitempty"`
	Tool    string           `json:"tool,omitempty"`
	Version int              `json:"version,omitempty"`
	Agent   string           `json:"agent,omitempty"`
	Effect  workspace.Effect `json:"effect,omitempty"`
	Reason  string           `json:"reason,omitempty"`
	Detail  string           `json:"detail,omitempty"`

	FailedTexts []string `json:"failed_texts,omitempty" jsonschema:"Of a removed tool, digests of the versions that an evaluation had failed."`
}

// serverActor is the actor of the changes that the server makes by itself.
const serverActor = "the-server"

// change runs do in one transaction with its Entry, which do completes, so
// that no change goes unlogged and no entry tells of one that did not happen.
func (s *Store) change(actor, action string, do func(tx *sql.Tx, e *Entry) error) error {
	return sqlitedb.Write(s.writer, func(tx *sql.Tx) error {
		e := Entry{At: now(), Actor: actor, Action: action}
		if err := do(tx, &e); err != nil {
			return err
		}
		return e.append(tx)
	})
}

func (e *Entry) append(tx *sql.Tx) error {
	_, err := tx.Exec(`INSERT INTO audit (tool, entry) VALUES (?, ?)`, e.ToolID, sqlitedb.JSON(e))
	return err
}

func (e *Entry) about(v ToolVersion) { e.ToolID, e.Tool, e.Version = v.ToolID, v.Name, v.Number }

// Audit returns a page of the audit log: all of it, or the entries about one tool.
func (s *Store) Audit(tool string, c Cursor) (Page[Entry], error) {
	scan := scanJSON[Entry]
	if tool == "" {
		return paged(s.reader, c, scan, `SELECT seq, entry FROM audit`)
	}
	// A deleted tool is still found by its id.
	return paged(s.reader, c, scan, `SELECT seq, entry FROM audit WHERE tool IN (?, (SELECT id FROM tools WHERE name = ?))`, tool, tool)
}
