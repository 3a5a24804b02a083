package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/report"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

func (r *remote) decisionCommands() []*cobra.Command {
	var ruling registry.Approval
	approve := r.rulingCommand("approve", "Make a pending version active", &ruling)
	approve.Flags().StringVar((*string)(&ruling.Effect), "effect", "", "the tool's entry on the review list: read or propose (default its approved effect, or propose)")
	return []*cobra.Command{
		r.evaluateToolCommand(),
		approve,
		r.rulingCommand("reject", "Turn a pending version down", &ruling),
		r.rulingCommand("revoke", "End an active version, so that calls to it fail", &ruling),
		remoteList(r, "audit [TOOL]", "Show who changed what, and why",
			func(args []string) string { return withQuery("/v1/audit", "tool", strings.Join(args, "")) },
			[]string{"at", "actor", "action", "tool", "about"}, auditRow),
	}
}

func (r *remote) rulingCommand(verb, short string, ruling *registry.Approval) *cobra.Command {
	cmd := remoteCommand(r, verb+" TOOL", short, func(args []string) (registry.ToolVersion, error) {
		return remotePost[registry.ToolVersion](r, api.Path("/v1/tools/%s/"+verb, args[0]), ruling)
	}, func(v registry.ToolVersion) error {
		if v.Status == registry.Active {
			return r.tell("%s version %d is active, with the effect %s", v.Name, v.Number, v.Effect)
		}
		return r.tell("%s version %d is %s", v.Name, v.Number, v.Status)
	})
	cmd.Flags().IntVar(&ruling.Version, "version", 0, "the version's `number`")
	cmd.Flags().StringVar(&ruling.Reason, "reason", "", "why, for the audit log")
	return required(cmd, "version")
}

func auditRow(e registry.Entry) []string {
	var about []string
	for _, part := range []string{e.Agent, string(e.Effect), e.Detail, e.Reason} {
		if part != "" {
			about = append(about, part)
		}
	}
	if e.Version != 0 {
		e.Tool += "@" + strconv.Itoa(e.Version)
	}
	return []string{e.At, e.Actor, e.Action, e.Tool, strings.Join(about, "; ")}
}

func (r *remote) evaluateToolCommand() *cobra.Command {
	var request registry.EvaluationRequest
	var noWait bool
	cmd := remoteCommand(r, "evaluate TOOL", "Show what a version does to the assistant", func(args []string) (registry.Evaluation, error) {
		ev, err := remotePost[registry.Evaluation](r, api.Path("/v1/tools/%s/evaluate", args[0]), request)
		if err != nil || noWait {
			return ev, err
		}
		return r.await(ev)
	}, r.showEvaluation)
	cmd.Flags().IntVar(&request.Version, "version", 0, "the version's `number` (default the newest)")
	cmd.Flags().StringVar((*string)(&request.Effect), "effect", "", "evaluate it as read or propose (default its approved effect, or propose)")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "start it and return; tools show gives the verdict later")
	return cmd
}

// await asks until an evaluation has ended, and sets the exit code that its verdict has.
func (r *remote) await(ev registry.Evaluation) (_ registry.Evaluation, err error) {
	path := withQuery(api.Path("/v1/tools/%s/evaluation", ev.ToolID), "version", strconv.Itoa(ev.Version))
	for wait := 20 * time.Millisecond; err == nil && ev.Status == registry.Running; wait = min(2*wait, time.Second) {
		time.Sleep(wait)
		ev, err = remoteGet[registry.Evaluation](r, path)
	}
	switch ev.Verdict {
	case scoring.Pass:
	case scoring.Fail, scoring.Refused:
		r.exit = exitFailed
	default:
		r.exit = exitUndecided
	}
	return ev, err
}

func (r *remote) showEvaluation(ev registry.Evaluation) error {
	switch {
	case ev.Status == registry.Running:
		return r.tell("version %d is being evaluated", ev.Version)
	case ev.Status == registry.Errored:
		return r.tell("version %d has no verdict: %s", ev.Version, ev.Error)
	case ev.Result == nil:
		return r.tell("version %d is %s: %s", ev.Version, ev.Verdict, strings.Join(ev.Reasons, "; "))
	}
	return report.Write(r.stdout, "text", report.Input{Result: ev.Result})
}
