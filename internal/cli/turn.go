package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

func (a *app) turnCommand() *cobra.Command {
	r := a.running(evaluate.Run)
	var staged staging
	cmd := &cobra.Command{
		Use:   "turn KIND/ASK",
		Short: "Show exactly what the model would get for an ask",
		Long:  "Print the prompt, the tools and the messages of an ask's first request, and the reason for\neach tool that is left out. No model is called.",
		Example: `  thinkyeval turn warmquery/explain
  thinkyeval turn warmquery/explain --scene behind-tab
  thinkyeval turn warmquery --ask "Which pumps run hot?"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeKinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := staged.apply(cmd, &r.req); err != nil {
				return err
			}
			ws, err := r.workspace(cmd.Context())
			if err != nil {
				return err
			}
			r.req.Select = args
			t, ask, err := evaluate.Turn(ws, r.req, r.opts)
			if err != nil {
				return err
			}
			shown := shownTurn{
				Kind: t.Scene.Owner, ID: ask.ID, Scene: t.Scene.String(), shownRequest: *show(t.Request(ask)),
				IntentStep: show(t.IntentRequest(ask)), LeftOut: t.LeftOut(), Dropped: append([]string{}, t.Dropped...),
			}
			if a.json {
				return printJSON(a, shown)
			}
			return a.printTurn(shown)
		},
	}
	r.modelFlags(cmd)
	r.registryFlag(cmd)
	staged.flags(cmd, &r.req)
	return cmd
}

type shownTurn struct {
	Kind       string        `json:"kind"`
	ID         string        `json:"id"`
	Scene      string        `json:"scene"`
	IntentStep *shownRequest `json:"intent_step,omitempty"`
	shownRequest
	LeftOut []turn.LeftOut `json:"left_out"`
	Dropped []string       `json:"dropped"`
}

type shownRequest struct {
	System   string         `json:"system"`
	Tools    []shownTool    `json:"tools"`
	Messages []shownMessage `json:"messages"`
}

type shownTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type shownMessage struct {
	Role    model.Role `json:"role"`
	Content string     `json:"content"`
	Calls   []string   `json:"calls,omitempty"`
}

func show(req *model.Request) *shownRequest {
	if req == nil {
		return nil
	}
	shown := &shownRequest{System: req.System, Tools: []shownTool{}}
	for _, t := range req.Tools {
		shown.Tools = append(shown.Tools, shownTool{t.Name, t.Description, t.Schema})
	}
	for _, m := range req.Messages {
		message := shownMessage{Role: m.Role, Content: m.Text}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, call.Name+" "+call.Args)
		}
		shown.Messages = append(shown.Messages, message)
	}
	return shown
}

func (a *app) printTurn(t shownTurn) error {
	a.say("%s/%s: %s", t.Kind, t.ID, t.Scene)
	if t.IntentStep != nil {
		a.printRequest("intent step: ", t.IntentStep)
	}
	a.printRequest("", &t.shownRequest)
	for _, dropped := range t.Dropped {
		a.say("\nNot told: %s", dropped)
	}
	if len(t.LeftOut) == 0 {
		return nil
	}
	rows := make([][]string, len(t.LeftOut))
	for i, left := range t.LeftOut {
		rows[i] = []string{left.Tool, left.Reason}
	}
	a.say("")
	return terminal.Table(a.stdout, []string{"left out", "because"}, rows)
}

func (a *app) printRequest(step string, req *shownRequest) {
	a.say("\n--- %ssystem ---\n%s\n\n--- %[1]stools (%[3]d) ---", step, req.System, len(req.Tools))
	for _, t := range req.Tools {
		a.say("%s\n  %s\n  %s", t.Name, t.Description, t.InputSchema)
	}
	a.say("\n--- %smessages ---", step)
	for _, m := range req.Messages {
		if len(m.Calls) == 0 {
			a.say("%s: %s", m.Role, m.Content)
		}
		for _, call := range m.Calls {
			a.say("%s calls %s", m.Role, call)
		}
	}
}
