package registry

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// turnName returns the name that a model knows a registered tool by.
func turnName(name string) string { return strings.ReplaceAll(name, ".", "_") }

// withTurnNames rewrites the dotted tool names in asks, and lists every tool that they name.
// Text and data stay as written, even where they spell a tool's name.
func withTurnNames(asks workspace.JSON) (rewritten workspace.JSON, tools []string) {
	rewritten = bytes.Clone(asks)
	dec := jsontext.NewDecoder(bytes.NewReader(asks))
	for {
		start := dec.InputOffset()
		token, err := dec.ReadToken()
		if err != nil {
			return rewritten, tools // the end, or a fault that decoding will report
		}
		if token.Kind() == '"' && namesTool(dec) {
			tools = append(tools, turnName(token.String()))
			// The new name is as long as the old, and only punctuation and space come before it.
			copy(rewritten[start:], turnName(string(asks[start:dec.InputOffset()])))
		}
	}
}

// namesTool reports whether the string that dec has just read stands where a tool's name belongs.
func namesTool(dec *jsontext.Decoder) bool {
	const deepest = 8 // the file, asks, an ask, history, a message, tool_calls, a call, its function
	if dec.StackDepth() > deepest {
		return false
	}
	container, read := dec.StackIndex(dec.StackDepth())
	isKey := container == '{' && read%2 == 1
	path := slices.Collect(dec.StackPointer().Tokens())
	at := func(i int, key string) bool { return i < len(path) && document.SameKey(path[i], key) }
	if at(0, "asks") {
		path = path[1:]
	}
	if len(path) > 0 && !at(0, "results") && !at(0, "allow") {
		path = path[1:] // the ask's number
	}
	if isKey {
		return len(path) == 2 && at(0, "results")
	}
	if at(0, "history") {
		return len(path) == 5 && at(4, "tool") || len(path) == 6 && at(4, "function") && at(5, "name")
	}
	return at(0, "must_pick") && !at(1, "args") && !at(2, "args") || at(0, "must_not_pick") || at(0, "allow")
}

// checkAsks finds the faults that no workspace could mend. Whether the other tools
// that the asks name exist is for the evaluation to say, since they may come later.
func (r *Registration) checkAsks() error {
	if slices.Contains([]string{"null", "[]"}, string(r.Asks)) {
		r.Asks = nil
	}
	if err := checkSize("asks", len(r.Asks), maxAsks); err != nil || r.Asks == nil {
		return err
	}
	if _, err := r.decodeAsks(); err != nil {
		return &Error{Code: Invalid, Field: "asks", Message: err.Error()}
	}
	return nil
}

// decodeAsks reads the asks and their results with no workspace, as if every tool that they name were of their kind.
func (r *Registration) decodeAsks() (*workspace.Kind, error) {
	asks, named := withTurnNames(r.Asks)
	k := newKind(kindOf(r.Name))
	k.Contribution.Tools = []workspace.Tool{ToolVersion{Registration: *r}.tool()}
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		if name != turnName(r.Name) {
			k.Contribution.Tools = append(k.Contribution.Tools, workspace.Tool{Name: name})
		}
	}
	return k, new(workspace.Workspace).DecodeAsks(k, "asks", asks)
}

// demands includes the setting of every ask, since nobody reviews a registrant's edits to them.
func (r *Registration) demands() versions.Demands {
	k, _ := r.decodeAsks() // it fails only if there are no asks
	demands := versions.DemandsOf(k.Asks)
	for _, ask := range k.Asks {
		demands.AddSetting(ask, k.Results)
	}
	return demands
}

// Owns returns a test of whether an ask, given by its kind and text, is one of the registration's own.
func (r *Registration) Owns() func(kind, text string) bool {
	k, _ := r.decodeAsks() // it fails only if there are no asks
	texts := map[string]bool{}
	for _, a := range k.Asks {
		texts[a.Text] = true
	}
	return func(kind, text string) bool { return texts[text] && kind == kindOf(r.Name) }
}
