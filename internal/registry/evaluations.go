package registry

import (
	"cmp"
	"database/sql"
	"errors"

	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An Evaluation is what one version does to the assistant.
type Evaluation struct {
	ToolID       string           `json:"tool_id"`
	Version      int              `json:"version"`
	Effect       workspace.Effect `json:"effect" jsonschema:"The effect that it was evaluated with."`
	Status       Progress         `json:"status"`
	Verdict      scoring.Verdict  `json:"verdict,omitempty" jsonschema:"Once done: pass, fail, refused or undecided."`
	Reasons      []string         `json:"reasons,omitempty" jsonschema:"Why it did not pass."`
	Error        string           `json:"error,omitempty" jsonschema:"Why there is no verdict."`
	Run          string           `json:"run,omitempty" jsonschema:"The stored run, which thinkyeval report can show."`
	Surroundings string           `json:"surroundings,omitempty" jsonschema:"A digest of the assistant, the tools and the asks that it was evaluated beside."`
	RequestedBy  string           `json:"requested_by"`
	StartedAt    string           `json:"started_at"`
	FinishedAt   string           `json:"finished_at,omitempty"`
	Result       *result.Result   `json:"result,omitempty"`

	seq int64
}

// Progress is how far an Evaluation has got.
type Progress string

// An Evaluation is Running from when it is asked for until it is Done or Errored.
const (
	Running Progress = "running"
	Done    Progress = "done"
	Errored Progress = "error"
)

// ErrCutShort ends an Evaluation whose server stopped.
var ErrCutShort = errors.New("the server stopped before the evaluation finished: evaluate again")

// An EvaluationRequest asks for an Evaluation.
type EvaluationRequest struct {
	Version int              `json:"version,omitempty" jsonschema:"The newest, if unset."`
	Effect  workspace.Effect `json:"effect,omitempty" jsonschema:"If unset, the tool's approved effect, or else propose."`
}

// Evaluations spend money, so a registrant can start only so many.
const (
	maxRunning            = 50
	maxRegistrantAttempts = 5
)

// StartEvaluation records that an Evaluation is running, and returns it with its version.
func (s *Store) StartEvaluation(by tokens.Holder, tool string, r EvaluationRequest) (ev Evaluation, v ToolVersion, err error) {
	err = s.change(by.Name, "evaluate", func(tx *sql.Tx, e *Entry) error {
		t, err := findOwnTool(tx, by, tool)
		if err != nil {
			return err
		}
		if v, err = t.Numbered(cmp.Or(r.Version, t.Newest().Number)); err != nil {
			return err
		}
		v.Effect, err = t.effectOr(cmp.Or(r.Effect, v.Effect))
		if err := cmp.Or(err, checkMayEvaluate(tx, by, v)); err != nil {
			return err
		}
		e.about(v)
		ev = Evaluation{ToolID: v.ToolID, Version: v.Number, Effect: v.Effect, Status: Running, RequestedBy: by.Name, StartedAt: e.At}
		return tx.QueryRow(`INSERT INTO evaluations (tool, version, evaluation) VALUES (?, ?, ?) RETURNING seq`,
			v.ToolID, v.Number, sqlitedb.JSON(&ev)).Scan(&ev.seq)
	})
	return ev, v, err
}

func checkMayEvaluate(q querier, by tokens.Holder, v ToolVersion) error {
	var running, done, runningInAll int
	err := q.QueryRow(`SELECT count(*) FILTER (WHERE status = ?1), count(*) FILTER (WHERE status = ?2),
		(SELECT count(*) FROM evaluations WHERE status = ?1) FROM evaluations WHERE tool = ?3 AND version = ?4`,
		Running, Done, v.ToolID, v.Number).Scan(&running, &done, &runningInAll)
	switch {
	case err != nil:
		return err
	case running > 0:
		return Conflict.At("version", "version %d of %s is being evaluated already", v.Number, v.Name)
	case done >= maxRegistrantAttempts && !by.Admin:
		return Forbidden.At("version", "version %d has been evaluated %d times; only an admin can evaluate it again", v.Number, done)
	case runningInAll >= maxRunning:
		return RateLimited.Errorf("the limit of %d waiting evaluations is reached: try again later", maxRunning)
	}
	return nil
}

// FinishEvaluation stores an Evaluation from StartEvaluation, which now has a Verdict or an Error.
func (s *Store) FinishEvaluation(ev Evaluation) error {
	ev.Status, ev.FinishedAt = Done, now()
	if ev.Error != "" {
		ev.Status = Errored
	}
	_, err := s.writer.Exec(`UPDATE evaluations SET evaluation = ? WHERE seq = ?`, sqlitedb.JSON(&ev), ev.seq)
	return err
}

func latestEvaluation(q querier, k Key) (*Evaluation, error) {
	return scanJSON[*Evaluation](q.QueryRow(`SELECT coalesce(
		(SELECT evaluation FROM evaluations WHERE tool = ? AND version = ? ORDER BY seq DESC), 'null')`, k.ToolID, k.Number))
}
