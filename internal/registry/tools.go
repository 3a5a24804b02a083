package registry

import (
	"database/sql"
	"errors"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Status is where a version stands with the admins.
type Status string

// The statuses. A pending version becomes active or rejected, and an active one revoked.
const (
	Pending  Status = "pending_approval"
	Active   Status = "active"
	Rejected Status = "rejected"
	Revoked  Status = "revoked"
)

// A ToolVersion is one Registration of a tool, which never changes, and what has become of it.
type ToolVersion struct {
	ToolID string `json:"id" jsonschema:"The tool's id."`
	Registration
	Number     int              `json:"version"`
	Status     Status           `json:"status"`
	Effect     workspace.Effect `json:"effect,omitempty" jsonschema:"Set by the approval."`
	Health     Health           `json:"health"`
	Owner      string           `json:"owner" jsonschema:"The name of the token that registered the tool."`
	CreatedAt  string           `json:"created_at"`
	Decision   *Decision        `json:"decision,omitempty"`
	Evaluation *Evaluation      `json:"evaluation,omitempty" jsonschema:"The latest one."`
}

// A Tool is its current version (the newest active one, or else the newest), and all its versions.
type Tool struct {
	ToolVersion
	Versions []ToolVersion `json:"versions"`
}

// A Key names one version of one tool.
type Key struct {
	ToolID string
	Number int
}

// Key returns the Key of v.
func (v ToolVersion) Key() Key { return Key{v.ToolID, v.Number} }

// maxVersions bounds what is read and sent for one tool.
const maxVersions = 500

const selectVersions = `SELECT v.tool, v.registration, v.version, v.status, v.effect, v.health, t.owner, v.created_at, v.decision
	FROM versions v JOIN tools t ON t.id = v.tool `

func scanVersion(r row) (v ToolVersion, err error) {
	err = r.Scan(&v.ToolID, sqlitedb.JSON(&v.Registration), &v.Number, &v.Status, &v.Effect, &v.Health,
		&v.Owner, &v.CreatedAt, sqlitedb.JSON(&v.Decision))
	return v, err
}

// findTool reads a tool by id or name, without its evaluations.
func findTool(q querier, tool string) (Tool, error) {
	var t Tool
	var id, created string
	err := q.QueryRow(`SELECT id, created_at FROM tools WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC`, tool).Scan(&id, &created)
	if err == nil {
		t.Versions, err = all(q, scanVersion, selectVersions+`WHERE v.tool = ? ORDER BY v.version`, id)
	}
	if err == nil && len(t.Versions) == 0 {
		err = sql.ErrNoRows // deleted between the two queries
	}
	if err != nil {
		return t, orMissing(err, "there is no tool %q", tool)
	}
	t.ToolVersion = t.Newest()
	for _, v := range slices.Backward(t.Versions) {
		if v.Status == Active {
			t.ToolVersion = v
			break
		}
	}
	t.CreatedAt = created
	return t, nil
}

// Newest returns the version that was submitted last.
func (t Tool) Newest() ToolVersion { return t.Versions[len(t.Versions)-1] }

// Numbered returns one version.
func (t Tool) Numbered(number int) (ToolVersion, error) {
	if number == 0 {
		return ToolVersion{}, Invalid.At("version", "is required; the newest version of %s is %d", t.Name, len(t.Versions))
	}
	if number < 0 || number > len(t.Versions) {
		return ToolVersion{}, NotFound.At("version", "%s has no version %d; its newest is %d", t.Name, number, len(t.Versions))
	}
	return t.Versions[number-1], nil
}

// CheckOwner returns an Error unless a token may change the tool, and see all of it.
func (v ToolVersion) CheckOwner(by tokens.Holder) error {
	if !by.Admin && by.Name != v.Owner {
		return Forbidden.Errorf("%s belongs to another registrant", v.Name)
	}
	return nil
}

func findOwnTool(q querier, by tokens.Holder, tool string) (Tool, error) {
	t, err := findTool(q, tool)
	if err != nil {
		return t, err
	}
	return t, t.CheckOwner(by)
}

// Tool returns a tool, by id or name, with each version's latest evaluation.
func (s *Store) Tool(tool string) (Tool, error) {
	t, err := findTool(s.reader, tool)
	for i := 0; i < len(t.Versions) && err == nil; i++ {
		t.Versions[i].Evaluation, err = latestEvaluation(s.reader, t.Versions[i].Key())
	}
	if err == nil {
		t.Evaluation = t.Versions[t.Number-1].Evaluation
	}
	return t, err
}

// A Listing is a tool in a list.
type Listing struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
	Status      Status `json:"status"`
	Version     int    `json:"version" jsonschema:"The current version: the newest active one, or else the newest."`
	Pending     []int  `json:"pending_versions"`
	Health      Health `json:"health"`
	Owner       string `json:"owner"`
	CreatedAt   string `json:"created_at"`
}

// Tools returns a page of the tools: all of them, or those with a version of one status.
func (s *Store) Tools(status Status, c Cursor) (Page[Listing], error) {
	if status != "" {
		if err := checkOneOf("status", status, Pending, Active, Rejected, Revoked); err != nil {
			return Page[Listing]{}, err
		}
	}
	return paged(s.reader, c, func(r row) (l Listing, err error) {
		err = r.Scan(&l.ID, &l.Name, &l.DisplayName, &l.Status, &l.Version, sqlitedb.JSON(&l.Pending), &l.Health, &l.Owner, &l.CreatedAt)
		return l, err
	}, `SELECT t.seq, t.id, t.name, v.registration ->> 'display_name', v.status, v.version,
			(SELECT json_group_array(version) FROM versions WHERE tool = t.id AND status = ?), v.health, t.owner, t.created_at
		FROM tools t JOIN versions v ON v.seq = (SELECT seq FROM versions WHERE tool = t.id ORDER BY status = ? DESC, version DESC)
		WHERE ? = '' OR EXISTS (SELECT 1 FROM versions WHERE tool = t.id AND status = ?)`, Pending, Active, status, status)
}

// Register adds a tool, whose first version waits for approval.
func (s *Store) Register(by tokens.Holder, r Registration) (ToolVersion, error) {
	if err := r.check(); err != nil {
		return ToolVersion{}, err
	}
	v := ToolVersion{ToolID: newID("tool"), Registration: r, Number: 1, Owner: by.Name}
	err := s.change(by.Name, "register", func(tx *sql.Tx, e *Entry) error {
		if err := checkNameIsFree(tx, r.Name); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO tools (id, name, turn_name, owner, created_at) VALUES (?, ?, ?, ?, ?)`,
			v.ToolID, r.Name, turnName(r.Name), by.Name, e.At)
		if err != nil {
			return err
		}
		return v.insert(tx, e)
	})
	return v, err
}

func checkNameIsFree(q querier, name string) error {
	var other string
	err := q.QueryRow(`SELECT name FROM tools WHERE turn_name = ?`, turnName(name)).Scan(&other)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case other == name:
		return Conflict.At("name", "%s is taken; to change that tool, add a version to it", name)
	}
	return Conflict.At("name", "%s clashes with %s: a model would know both as %s", name, other, turnName(other))
}

func (v *ToolVersion) insert(tx *sql.Tx, e *Entry) error {
	v.Status, v.Health, v.CreatedAt = Pending, HealthUnknown, e.At
	e.about(*v)
	_, err := tx.Exec(`INSERT INTO versions (tool, version, status, created_at, registration) VALUES (?, ?, ?, ?, ?)`,
		v.ToolID, v.Number, v.Status, v.CreatedAt, sqlitedb.JSON(&v.Registration))
	return err
}

// AddVersion adds a version that waits for approval. Assignments stay where they are.
func (s *Store) AddVersion(by tokens.Holder, tool string, r Registration) (v ToolVersion, err error) {
	if err := r.check(); err != nil {
		return v, err
	}
	err = s.change(by.Name, "add_version", func(tx *sql.Tx, e *Entry) error {
		t, err := findOwnTool(tx, by, tool)
		switch {
		case err != nil:
			return err
		case r.Name != t.Name:
			return Invalid.At("name", "a version keeps its tool's name, %s", t.Name)
		case len(t.Versions) >= maxVersions:
			return Conflict.Errorf("%s has reached the limit of %d versions", t.Name, maxVersions)
		}
		v = ToolVersion{ToolID: t.ToolID, Registration: r, Number: len(t.Versions) + 1, Owner: t.Owner}
		return v.insert(tx, e)
	})
	return v, err
}

// DeleteTool frees the name of a tool that has no active version. The audit log keeps its past.
func (s *Store) DeleteTool(by tokens.Holder, tool string) error {
	return s.change(by.Name, "delete_tool", func(tx *sql.Tx, e *Entry) error {
		t, err := findTool(tx, tool)
		if err != nil {
			return err
		}
		if t.Status == Active {
			return Conflict.Errorf("version %d of %s is active: revoke it first", t.Number, t.Name)
		}
		failed, err := failedVersions(tx, t.ToolID)
		if err != nil {
			return err
		}
		for _, v := range failed {
			e.FailedTexts = append(e.FailedTexts, v.texts())
		}
		e.ToolID, e.Tool = t.ToolID, t.Name
		_, err = tx.Exec(`DELETE FROM tools WHERE id = ?`, t.ToolID)
		return err
	})
}
