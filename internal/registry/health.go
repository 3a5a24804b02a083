package registry

import (
	"database/sql"

	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// Health says whether a version's endpoint answers.
type Health string

// A version's health is unknown until it is approved and has been reached, or has failed repeatedly.
const (
	HealthUnknown Health = "unknown"
	Healthy       Health = "healthy"
	Unhealthy     Health = "unhealthy"
)

// An Event is the body of a webhook.
type Event struct {
	Type      string    `json:"type" jsonschema:"tool.unhealthy or tool.healthy."`
	Timestamp string    `json:"timestamp"`
	Data      EventData `json:"data"`
}

// EventData says which version an Event is about.
type EventData struct {
	ToolID  string `json:"tool_id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Health  Health `json:"health"`
	Reason  string `json:"reason,omitempty" jsonschema:"The last failure."`
}

const isNewestActive = `v.version = (SELECT max(version) FROM versions WHERE tool = v.tool AND status = 'active')`

// InUse lists the versions to check: each tool's newest active one, and older
// ones while an agent is assigned to them. So an endpoint can be switched off
// after a migration without an alarm.
func (s *Store) InUse() ([]Key, error) {
	return all(s.reader, func(r row) (k Key, err error) {
		err = r.Scan(&k.ToolID, &k.Number)
		return k, err
	}, `SELECT tool, version FROM versions v WHERE status = 'active'
		AND (`+isNewestActive+` OR EXISTS (SELECT 1 FROM assignments WHERE tool = v.tool AND version = v.version))`)
}

// SetHealth records an active version's health. Entering or leaving the unhealthy
// state queues its webhooks in the same transaction, so that a crash loses none.
func (s *Store) SetHealth(v ToolVersion, health Health, reason string) error {
	return sqlitedb.Write(s.writer, func(tx *sql.Tx) error {
		var was Health
		var status Status
		err := tx.QueryRow(`SELECT health, status FROM versions WHERE tool = ? AND version = ?`, v.ToolID, v.Number).Scan(&was, &status)
		if err != nil || status != Active || was == health {
			return err
		}
		_, err = tx.Exec(`UPDATE versions SET health = ? WHERE tool = ? AND version = ?`, health, v.ToolID, v.Number)
		if err != nil || (was != Unhealthy && health != Unhealthy) {
			return err
		}
		e := Entry{At: now(), Actor: serverActor, Action: string(health), Detail: reason}
		e.about(v)
		if err := e.append(tx); err != nil {
			return err
		}
		return queueEvent(tx, v, Event{"tool." + string(health), e.At, EventData{v.ToolID, v.Name, v.Number, health, reason}})
	})
}
