package cli

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/registry/gateway"
)

func (r *remote) agentsCommand() *cobra.Command {
	var c registry.AgentChange
	show := func(a registry.Agent) error {
		return r.tell("%s (%s) has the trust level %s, and calls with the token %s", a.Name, a.ID, a.TrustLevel, a.TokenName)
	}
	add := remoteCommand(r, "add NAME", "Add an agent", func(args []string) (registry.Agent, error) {
		return remotePost[registry.Agent](r, "/v1/agents", registry.NewAgent{Name: args[0], TrustLevel: c.TrustLevel, TokenName: c.TokenName})
	}, show)
	change := remoteCommand(r, "change AGENT", "Change an agent's trust level or token", func(args []string) (registry.Agent, error) {
		return api.Send[registry.Agent](r.ctx, r.client, http.MethodPatch, api.Path("/v1/agents/%s", args[0]), c)
	}, show)
	for _, cmd := range []*cobra.Command{add, change} {
		cmd.Flags().StringVar((*string)(&c.TrustLevel), "trust", "", "its trust `level`: low, standard or elevated")
		cmd.Flags().StringVar(&c.TokenName, "token-name", "", "the `name` of the token that may call as it, such as crm for THINKYEVAL_TOKEN_CRM")
	}
	change.MarkFlagsOneRequired("trust", "token-name")
	return remoteGroup("agents", "Manage the agents that call tools", required(add, "trust"), change,
		remoteList(r, "list", "List the agents", routeOf("/v1/agents"), []string{"agent", "trust", "token", "id"},
			func(a registry.Agent) []string { return []string{a.Name, string(a.TrustLevel), a.TokenName, a.ID} }),
		r.removeCommand("remove AGENT", "Delete an agent and its assignments", routeOf("/v1/agents/%s")),
	)
}

func (r *remote) assignmentCommands() []*cobra.Command {
	var version int
	show := func(a registry.Assignment) error {
		return r.tell("assigned %s version %d, which needs the trust level %s", a.Tool, a.Version, a.TrustLevel)
	}
	assign := remoteCommand(r, "assign AGENT TOOL", "Let an agent call a tool", func(args []string) (registry.Assignment, error) {
		return remotePost[registry.Assignment](r, api.Path("/v1/agents/%s/assignments", args[0]), registry.NewAssignment{ToolID: args[1], Version: version})
	}, show)
	assign.Flags().IntVar(&version, "version", 0, "the version's `number` (default the newest active one)")
	migrate := remoteCommand(r, "migrate AGENT TOOL", "Move an assignment to another active version", func(args []string) (registry.Assignment, error) {
		return remotePost[registry.Assignment](r, api.Path("/v1/agents/%s/assignments/%s/migrate", args...), registry.Migration{Version: version})
	}, show)
	migrate.Flags().IntVar(&version, "version", 0, "the version's `number`")
	return []*cobra.Command{
		assign, required(migrate, "version"),
		r.removeCommand("unassign AGENT TOOL", "End an assignment", routeOf("/v1/agents/%s/assignments/%s")),
		remoteList(r, "assignments AGENT", "List an agent's tools", routeOf("/v1/agents/%s/assignments"),
			[]string{"tool", "version", "status", "needs trust"}, func(a registry.Assignment) []string {
				return []string{a.Tool, strconv.Itoa(a.Version), string(a.Status), string(a.TrustLevel)}
			}),
		remoteCommand(r, "invoke AGENT TOOL [JSON]", "Call a tool as an agent, with these arguments", r.invoke,
			func(a gateway.Answer) error { r.say("%s", a.Result); return nil }),
	}
}

func (r *remote) invoke(args []string) (gateway.Answer, error) {
	call := api.Call{AgentID: args[0]}
	if len(args) > 2 {
		if call.Arguments = []byte(args[2]); !json.Valid(call.Arguments) {
			return gateway.Answer{}, errors.New(`the arguments are not valid JSON; write them like '{"customerId": "c1"}'`)
		}
	}
	return remotePost[gateway.Answer](r, api.Path("/v1/tools/%s/invoke", args[1]), call)
}
