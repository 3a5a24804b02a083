package registry

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// evaluationRecord sums up a version's evaluations for its approval. A failure still counts after a
// pass, and so does that of another version, or a removed tool, that a model would see alike. So
// evaluating or submitting again until one passes by luck gains nothing. The workspace may be nil.
func evaluationRecord(q querier, v ToolVersion, effect workspace.Effect, ws *workspace.Workspace) (record string, doubtful bool, err error) {
	latest, err := latestEvaluation(q, v.Key())
	switch {
	case err != nil || latest == nil:
		return "it was not evaluated", true, err
	case latest.Status == Running:
		return "its evaluation is still running", true, nil
	case latest.Status == Errored:
		return "its evaluation ended in an error", true, nil
	case latest.Verdict != scoring.Pass:
		return fmt.Sprintf("its evaluation's verdict is %s", latest.Verdict), true, nil
	case latest.Effect == workspace.Read && effect == workspace.Propose:
		return "its evaluation passed with the effect read, which excuses calls that propose does not", true, nil
	}
	if record, err := earlierFailure(q, v); record != "" || err != nil {
		return record, true, err
	}
	if ws == nil {
		return "its evaluation passed, but the workspace cannot be read to tell whether that still holds", true, nil
	}
	active, err := newestActive(q)
	if err != nil || surroundings(ws, active) != latest.Surroundings {
		return "its evaluation passed, but the assistant, the other tools or their asks have changed since", true, err
	}
	if i := slices.IndexFunc(active, func(old ToolVersion) bool { return old.ToolID == v.ToolID }); i >= 0 {
		if weakened := v.demands().WeakenedSince(active[i].demands()); len(weakened) > 0 {
			return "its evaluation passed, but its asks demand less than the active version's: " + weakened[0], true, nil
		}
	}
	return "its evaluation passed", false, nil
}

// earlierFailure tells of a failed evaluation of the version's texts, or returns "".
func earlierFailure(q querier, v ToolVersion) (string, error) {
	failed, err := failedVersions(q, v.ToolID)
	texts := v.texts()
	switch i := slices.IndexFunc(failed, func(other ToolVersion) bool { return other.texts() == texts }); {
	case err != nil:
		return "", err
	case i >= 0 && failed[i].Number == v.Number:
		return "its evaluation passed only after an earlier one failed", nil
	case i >= 0:
		return fmt.Sprintf("its evaluation passed, but version %d failed with the same description, parameters and guide", failed[i].Number), nil
	}
	var removed bool
	err = q.QueryRow(`SELECT EXISTS (SELECT 1 FROM audit, json_each(entry, '$.failed_texts') WHERE value = ?)`, texts).Scan(&removed)
	if removed {
		return "its evaluation passed, but a removed tool failed with the same name, description, parameters and guide", err
	}
	return "", err
}

// failedVersions lists the versions of a tool that an evaluation has ever failed, newest first.
func failedVersions(q querier, toolID string) ([]ToolVersion, error) {
	return all(q, scanVersion, selectVersions+`WHERE v.tool = ? AND EXISTS (
		SELECT 1 FROM evaluations e WHERE e.tool = v.tool AND e.version = v.version AND e.verdict = ?) ORDER BY v.version DESC`, toolID, scoring.Fail)
}

// texts digests what a model is told of a version, whatever the spacing around it or the order of a schema's keywords.
func (v ToolVersion) texts() string {
	t := v.tool()
	told := workspace.Contribution{Guide: strings.TrimSpace(v.Guide), Tools: []workspace.Tool{{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema}}}
	return told.Version()
}

// surroundings digests what a version is evaluated beside: the assistant, the release suite, the workspace's kinds and the active tools, each with its asks.
func surroundings(ws *workspace.Workspace, active []ToolVersion) string {
	model := ws.Platform.Models[ws.Platform.Assistant.Model]
	parts := []string{versions.OfAssistant(ws.Platform, model).Digest(), workspace.Digest(ws.Release)}
	for i, r := range review.Against(ws, model) {
		k := ws.Kinds[i]
		parts = append(parts, k.Version, versions.OfKind(k).Digest(), workspace.Digest(k.Asks), strconv.FormatBool(r.Accepted))
	}
	for _, v := range active {
		parts = append(parts, v.texts(), string(v.Effect), string(v.ReturnSchema), string(v.Asks))
	}
	return workspace.Digest(parts)
}
