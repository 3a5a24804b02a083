package api

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/gateway"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Receipt answers a registration or a new version.
type Receipt struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Status    registry.Status `json:"status"`
	CreatedAt string          `json:"created_at"`
	Version   int             `json:"version"`
}

func receipt(v registry.ToolVersion, err error) (Receipt, error) {
	return Receipt{v.ToolID, v.Name, v.Status, v.CreatedAt, v.Number}, err
}

func (s *server) register(r *request, in registry.Registration) (Receipt, error) {
	return receipt(s.Store.Register(r.by, in))
}

// Changes are fields of a Registration. Each replaces the newest version's whole, and null clears it.
type Changes map[string]workspace.JSON

func (s *server) addVersion(r *request, changes Changes) (Receipt, error) {
	s.versioning.Lock()
	defer s.versioning.Unlock()
	t, err := s.ownTool(r)
	if err != nil {
		return Receipt{}, err
	}
	if len(changes) == 0 {
		return Receipt{}, registry.Invalid.Errorf("a new version needs the fields that change, such as endpoint_url")
	}
	next, err := changes.appliedTo(t.Newest().Registration)
	if err != nil {
		return Receipt{}, err
	}
	return receipt(s.Store.AddVersion(r.by, t.ToolID, next))
}

func (c Changes) appliedTo(last registry.Registration) (next registry.Registration, err error) {
	var fields Changes
	text, err := json.Marshal(last)
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	if err == nil {
		maps.Copy(fields, c)
		text, err = json.Marshal(fields)
	}
	if err == nil {
		err = decode(text, &next)
	}
	return next, err
}

func (s *server) listTools(r *request, c registry.Cursor) (registry.Page[registry.Listing], error) {
	return s.Store.Tools(registry.Status(r.URL.Query().Get("status")), c)
}

// getTool sends the whole result of the current version's evaluation, and the verdicts of the rest.
func (s *server) getTool(r *request, _ none) (registry.Tool, error) {
	t, err := s.visibleTool(r)
	for i, v := range t.Versions {
		if v.Evaluation != nil {
			brief := *v.Evaluation
			brief.Result, t.Versions[i].Evaluation = nil, &brief
		}
	}
	return t, err
}

func (s *server) listVersions(r *request, _ none) (registry.Page[registry.ToolVersion], error) {
	t, err := s.getTool(r, none{})
	return registry.Page[registry.ToolVersion]{Data: t.Versions}, err
}

func (s *server) getVersion(r *request, _ none) (registry.ToolVersion, error) {
	t, err := s.visibleTool(r)
	if err != nil {
		return registry.ToolVersion{}, err
	}
	return numbered(t, r.PathValue("version"))
}

// numbered returns the version that text names, or the newest if it is empty.
func numbered(t registry.Tool, text string) (registry.ToolVersion, error) {
	n, err := number("version", text)
	if err != nil {
		return registry.ToolVersion{}, err
	}
	return t.Numbered(cmp.Or(n, t.Newest().Number))
}

func (s *server) deleteTool(r *request, _ none) (none, error) {
	return none{}, s.Store.DeleteTool(r.by, r.PathValue("id"))
}

// approve refuses a tool whose name clashes with the workspace's, whatever reason is given, since no
// gate could load it. Without a workspace there is nothing to clash with.
func (s *server) approve(r *request, in registry.Approval) (registry.ToolVersion, error) {
	t, err := s.Store.Tool(r.PathValue("id"))
	ws, unreadable := s.Load(r.Context())
	if err == nil && unreadable == nil {
		err = t.Clash(ws)
	}
	if err != nil {
		return registry.ToolVersion{}, err
	}
	return s.Store.Approve(r.by, t.ToolID, in, ws)
}

func (s *server) reject(r *request, in registry.Ruling) (registry.ToolVersion, error) {
	return s.Store.Reject(r.by, r.PathValue("id"), in)
}

func (s *server) revoke(r *request, in registry.Ruling) (registry.ToolVersion, error) {
	return s.Store.Revoke(r.by, r.PathValue("id"), in)
}

// A Call asks for a tool to be called.
type Call struct {
	AgentID   string         `json:"agent_id" jsonschema:"The agent's id or name."`
	Arguments workspace.JSON `json:"arguments,omitempty" jsonschema:"{} if unset."`
}

func (s *server) invoke(r *request, in Call) (gateway.Answer, error) {
	if in.AgentID == "" {
		return gateway.Answer{}, registry.Invalid.At("agent_id", "is required")
	}
	agent, err := s.Store.Agent(r.by, in.AgentID)
	if err != nil {
		return gateway.Answer{}, err
	}
	if in.Arguments == nil || string(in.Arguments) == "null" {
		in.Arguments = workspace.JSON("{}")
	}
	return s.gateway.Invoke(r.Context(), agent, r.PathValue("id"), in.Arguments)
}
