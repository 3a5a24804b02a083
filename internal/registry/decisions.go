package registry

import (
	"cmp"
	"database/sql"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Decision is the last thing that an admin decided about a version.
type Decision struct {
	By     string `json:"by"`
	At     string `json:"at"`
	Reason string `json:"reason,omitempty"`
}

// A Ruling asks for a Decision. It names the version, so that one submitted
// while the admin was reading another is never approved unseen.
type Ruling struct {
	Version int    `json:"version"`
	Reason  string `json:"reason,omitempty"`
}

// An Approval is a Ruling that makes a version active.
type Approval struct {
	Ruling
	Effect workspace.Effect `json:"effect,omitempty" jsonschema:"The tool's entry on the review list. If unset, that of its active version, or else propose."`
}

// effectOr returns the effect that was asked for, or else the one that the tool has. A tool that nobody
// has called a read is taken to change things, so that an unasked call of it fails.
func (t Tool) effectOr(asked workspace.Effect) (workspace.Effect, error) {
	effect := cmp.Or(asked, t.Effect, workspace.Propose)
	return effect, checkOneOf("effect", effect, workspace.Read, workspace.Propose)
}

// Approve makes a pending version active. It needs a reason unless the version has clearly passed an evaluation
// in the workspace as it is, which is nil if it cannot be read.
func (s *Store) Approve(by tokens.Holder, tool string, a Approval, ws *workspace.Workspace) (ToolVersion, error) {
	return s.decide(by, "approve", tool, a.Ruling, Pending, func(tx *sql.Tx, t Tool, v *ToolVersion, e *Entry) error {
		effect, err := t.effectOr(a.Effect)
		if err != nil {
			return err
		}
		record, doubtful, err := evaluationRecord(tx, *v, effect, ws)
		if err == nil && doubtful && e.Reason == "" {
			return Conflict.At("reason", "is required to approve version %d, since %s", v.Number, record)
		}
		v.Status, v.Effect = Active, effect
		e.Effect, e.Detail = effect, record
		return err
	})
}

// Reject turns a pending version down for good.
func (s *Store) Reject(by tokens.Holder, tool string, r Ruling) (ToolVersion, error) {
	return s.decide(by, "reject", tool, r, Pending, becomes(Rejected))
}

// Revoke ends an active version for good. Calls by agents that are still assigned to it fail.
func (s *Store) Revoke(by tokens.Holder, tool string, r Ruling) (ToolVersion, error) {
	return s.decide(by, "revoke", tool, r, Active, becomes(Revoked))
}

type outcome func(*sql.Tx, Tool, *ToolVersion, *Entry) error

func becomes(status Status) outcome {
	return func(_ *sql.Tx, _ Tool, v *ToolVersion, _ *Entry) error {
		v.Status, v.Health = status, HealthUnknown
		return nil
	}
}

func (s *Store) decide(by tokens.Holder, action, tool string, r Ruling, from Status, apply outcome) (v ToolVersion, err error) {
	if err := checkSize("reason", len(r.Reason), maxText); err != nil {
		return v, err
	}
	err = s.change(by.Name, action, func(tx *sql.Tx, e *Entry) error {
		t, err := findTool(tx, tool)
		if err != nil {
			return err
		}
		if v, err = t.withStatus(r.Version, from); err != nil {
			return err
		}
		e.about(v)
		e.Reason = strings.TrimSpace(r.Reason)
		if err := apply(tx, t, &v, e); err != nil {
			return err
		}
		v.Decision = &Decision{By: by.Name, At: e.At, Reason: e.Reason}
		_, err = tx.Exec(`UPDATE versions SET status = ?, effect = ?, health = ?, decision = ? WHERE tool = ? AND version = ?`,
			v.Status, v.Effect, v.Health, sqlitedb.JSON(v.Decision), v.ToolID, v.Number)
		return err
	})
	return v, err
}

func (t Tool) withStatus(number int, status Status) (ToolVersion, error) {
	v, err := t.Numbered(number)
	if err == nil && v.Status != status {
		err = Conflict.At("version", "version %d of %s is %s, not %s", number, t.Name, v.Status, status)
	}
	return v, err
}
