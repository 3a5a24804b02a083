package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

func (r *remote) versionCommands() []*cobra.Command {
	return []*cobra.Command{
		r.submitCommand("register FILE", "Register the tool in a YAML or JSON file", "/v1/tools"),
		r.submitCommand("add-version TOOL FILE", "Submit a new version, from a file of the fields that change", "/v1/tools/%s/versions"),
		r.listToolsCommand(),
		remoteCommand(r, "show TOOL", "Show a tool and each of its versions", func(args []string) (registry.Tool, error) {
			return remoteGet[registry.Tool](r, api.Path("/v1/tools/%s", args[0]))
		}, r.showTool),
		r.removeCommand("remove TOOL", "Delete a tool that has no active version", routeOf("/v1/tools/%s")),
	}
}

func (r *remote) submitCommand(use, short, route string) *cobra.Command {
	return remoteCommand(r, use, short, func(args []string) (api.Receipt, error) {
		body, err := r.readBody(args[len(args)-1])
		if err != nil {
			return api.Receipt{}, err
		}
		return remotePost[api.Receipt](r, api.Path(route, args[0]), body)
	}, func(got api.Receipt) error {
		return r.tell("%s version %d is %s (%s)", got.Name, got.Version, got.Status, got.ID)
	})
}

func (r *remote) listToolsCommand() *cobra.Command {
	var status string
	cmd := remoteList(r, "list", "List the tools", func([]string) string { return withQuery("/v1/tools", "status", status) },
		[]string{"tool", "version", "status", "health", "pending", "owner"}, func(l registry.Listing) []string {
			return []string{l.Name, strconv.Itoa(l.Version), string(l.Status), string(l.Health), strings.Trim(fmt.Sprint(l.Pending), "[]"), l.Owner}
		})
	cmd.Flags().StringVar(&status, "status", "", "only tools with a version that is pending_approval, active, rejected or revoked")
	return cmd
}

// showTool lists a tool's versions, and prints in full those that an admin can still approve, reject or revoke.
func (r *remote) showTool(t registry.Tool) error {
	r.say("%s (%s), registered by %s\n", t.Name, t.ToolID, t.Owner)
	err := printRows(r.app, []string{"version", "status", "effect", "health", "evaluation", "submitted"}, t.Versions, func(v registry.ToolVersion) []string {
		evaluation := "none"
		if v.Evaluation != nil {
			evaluation = cmp.Or(string(v.Evaluation.Verdict), string(v.Evaluation.Status))
		}
		return []string{strconv.Itoa(v.Number), string(v.Status), string(v.Effect), string(v.Health), evaluation, v.CreatedAt}
	})
	for _, v := range t.Versions {
		if v.Status == registry.Pending || v.Number == t.Number {
			r.showVersion(v)
		}
	}
	return err
}

func (r *remote) showVersion(v registry.ToolVersion) {
	r.say("\nversion %d", v.Number)
	field := func(name, value string) {
		if value != "" {
			r.say("  %-17s %s", name, terminal.Line(value))
		}
	}
	field("display_name", v.DisplayName)
	field("description", v.Description)
	field("guide", v.Guide)
	field("parameter_schema", string(v.ParameterSchema))
	field("return_schema", string(v.ReturnSchema))
	field("endpoint_url", v.EndpointURL)
	field("health_url", v.HealthURL)
	field("trust_level", string(v.TrustLevel))
	if v.Auth != nil {
		field("auth_config", fmt.Sprintf("%s, from the secret %s", v.Auth.Type, v.Auth.SecretName))
	}
	if v.RateLimit != nil {
		field("rate_limit", fmt.Sprintf("%d a minute", v.RateLimit.RequestsPerMinute))
	}
	if v.Evaluation != nil {
		field("evaluation", cmp.Or(v.Evaluation.Error, strings.Join(v.Evaluation.Reasons, "; ")))
		field("run", v.Evaluation.Run)
	}
	if v.Decision != nil {
		field("decision", fmt.Sprintf("by %s at %s %s", v.Decision.By, v.Decision.At, v.Decision.Reason))
	}
}
