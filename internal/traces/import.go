// Package traces makes asks from what an assistant did in production: logs of chats, and OpenTelemetry's GenAI spans.
//
// A trace is data. It chooses among the workspace's own kinds and tools, and names no path or command.
package traces

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The tags of imported asks.
const (
	Unchecked  = "unchecked"  // it expects what the assistant did, right or wrong
	Regression = "regression" // it expects what a person said was right
)

// Options are the settings of an import.
type Options struct {
	Kind     *workspace.Kind // for the asks that name no tool; may be nil
	Match    string          // only the chats whose last message from the user holds this, in any case
	NoRedact bool

	// MustPick and MustNotPick replace the expectation of the one ask that the files hold.
	MustPick, MustNotPick []string
}

// Corrects reports whether the import makes a regression ask.
func (o Options) Corrects() bool { return len(o.MustPick)+len(o.MustNotPick) > 0 }

// A Result says what became of the traces. Each one was written to a file, folded into another, already known, or skipped.
type Result struct {
	Traces  int                 `json:"traces"`
	Files   []workspace.NewFile `json:"files"`
	Folded  int                 `json:"folded"` // steps of one turn, and near-duplicates
	Known   int                 `json:"known"`  // the workspace has such an ask
	Skipped []*Skipped          `json:"skipped"`

	Redacted     int `json:"redacted"`      // values replaced in the new asks
	UnfitResults int `json:"unfit_results"` // results left out of the new asks
}

// Skipped counts the traces that gave no ask for one reason.
type Skipped struct {
	Why    string            `json:"why"`
	Traces int               `json:"traces"`
	First  document.Position `json:"first"`
}

type importer struct {
	ws      *workspace.Workspace
	opts    Options
	tools   toolbox
	result  Result
	skipped map[string]*Skipped
}

// Import writes the asks that the workspace lacks to new files. If any file cannot be read, it writes nothing.
func Import(ws *workspace.Workspace, files []File, opts Options) (*Result, error) {
	for _, k := range ws.Kinds {
		if err := k.RequireReadable(); err != nil {
			return nil, err
		}
	}
	chats, err := read(files)
	if err != nil {
		return nil, err
	}
	im := &importer{ws: ws, opts: opts, tools: newToolbox(ws), result: Result{Skipped: []*Skipped{}}, skipped: map[string]*Skipped{}}
	additions, err := im.gather(chats)
	if err != nil {
		return nil, err
	}
	comment := "Imported from traces. Each ask expects what the assistant did, which may have been wrong.\n" +
		"Check each one, and then remove its tag \"" + Unchecked + "\"."
	if opts.Corrects() {
		comment = "Imported from the trace of a bad answer, with what should have happened."
	}
	im.result.Files, err = additions.Write(comment)
	return &im.result, err
}

// gather makes the asks, and writes nothing.
func (im *importer) gather(chats []*chat) (*workspace.Additions, error) {
	groups, err := im.group(chats)
	switch {
	case err != nil:
		return nil, err
	case im.result.Traces == 0 && im.opts.Match != "":
		return nil, fmt.Errorf("no trace ends with a message from the user that holds %q", im.opts.Match)
	case im.result.Traces == 0:
		return nil, errors.New("no span has gen_ai.input.messages; have your instrumentation capture message content")
	case len(groups) > 1 && im.opts.Corrects():
		return nil, fmt.Errorf("--must-pick and --must-not-pick correct one answer, and these traces hold %d asks; choose one with --match TEXT", len(groups))
	}
	additions := im.ws.NewAdditions("traces")
	additions.KeepRewordings = im.opts.Corrects() // it was this very wording that went wrong
	for _, group := range groups {
		im.result.Folded += len(group) - 1
		if err := im.add(additions, mostTypical(group)); err != nil {
			return nil, err
		}
	}
	return additions, nil
}

// group makes a candidate of each usable chat, and puts together those in which the user says the same.
func (im *importer) group(chats []*chat) (groups [][]*candidate, err error) {
	var secretFields []string
	for _, k := range im.ws.Kinds {
		secretFields = slices.Concat(secretFields, k.Contribution.SecretFields, im.ws.Platform.SecretFields[k.Name])
	}
	index := map[string]int{}
	for _, c := range chats {
		if im.opts.Match != "" && (len(c.exchanges) == 0 || !strings.Contains(strings.ToLower(c.last().user), strings.ToLower(im.opts.Match))) {
			continue
		}
		if im.result.Traces++; c.unusable != "" {
			im.skip(c, c.unusable)
			continue
		}
		hidden := 0
		if !im.opts.NoRedact {
			hidden = redact(c, secretFields)
		}
		made := im.tools.candidate(c)
		if made.hidden = hidden; im.opts.Corrects() {
			if err := im.expectCorrection(made); err != nil {
				return nil, err
			}
		} else if err := im.expectCalls(made); err != nil {
			im.skip(c, err.Error())
			continue
		}
		key := made.Conversation()
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], made)
	}
	return groups, nil
}

// mostTypical picks one of the candidates in which the user says the same. A log has a record for each step of
// a turn, so a finished turn goes first. Then comes the choice of tools that was made most often, and then the longest turn.
func mostTypical(group []*candidate) *candidate {
	votes := map[string]int{}
	for _, c := range group {
		if c.chat.last().answered {
			votes[c.ExpectedTools()]++
		}
	}
	rank := func(c *candidate) []int {
		if last := c.chat.last(); !last.answered {
			return []int{0, len(c.MustPick), len(c.Results)}
		}
		return []int{votes[c.ExpectedTools()], len(c.MustPick), len(c.Results)}
	}
	return slices.MaxFunc(group, func(a, b *candidate) int { return slices.Compare(rank(a), rank(b)) })
}

// add counts what becomes of a candidate. Its error is for a correction that cannot be made.
func (im *importer) add(additions *workspace.Additions, c *candidate) error {
	if c.kind = cmp.Or(c.kind, im.defaultKind(c.chat)); c.kind == nil {
		im.skip(c.chat, "no tool tells its kind; name one with --kind")
		return nil
	}
	err := additions.Add(c.kind, c.Ask)
	if _, refused := errors.AsType[workspace.Problem](err); refused && c.dropCases() {
		err = additions.Add(c.kind, c.Ask)
	}
	switch repeat, isRepeat := errors.AsType[*workspace.Repeat](err); {
	case err == nil:
		im.result.Redacted += c.hidden
		im.result.UnfitResults += c.unfit
	case !isRepeat:
		im.skip(c.chat, "its ask would not load: "+err.Error())
	case repeat.Of.At.File == "":
		im.result.Folded++
	case im.opts.Corrects() && repeat.Of.ExpectedTools() != c.ExpectedTools():
		return fmt.Errorf("%s: this ask is here already, and expects something else; correct it here, or delete it and import again", repeat.Of.At)
	default:
		im.result.Known++
	}
	return nil
}

// dropCases keeps only each tool's last result, since the arguments of an earlier call may not fit the tool's schema. It reports whether any went.
func (c *candidate) dropCases() (dropped bool) {
	for name, cases := range c.Results {
		c.Results[name], c.unfit, dropped = cases[len(cases)-1:], c.unfit+len(cases)-1, dropped || len(cases) > 1
	}
	return dropped
}

func (im *importer) skip(c *chat, why string) {
	if im.skipped[why] == nil {
		im.skipped[why] = &Skipped{Why: why, First: c.at}
		im.result.Skipped = append(im.result.Skipped, im.skipped[why])
	}
	im.skipped[why].Traces++
}
