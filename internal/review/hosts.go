package review

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A host is a bit set of the APIs whose rules for tools are known. For a model, one bit is set, or none if its API is unknown.
type host uint8

const (
	openAIChat host = 1 << iota
	openAIResponses
	anthropic
	gemini

	openAI = openAIChat | openAIResponses
)

// hostOf tells a model's host by its address alone. A gateway may rewrite what it passes on, so the model's name proves nothing.
func hostOf(m workspace.Model) host {
	u, err := url.Parse(strings.ToLower(m.BaseURL))
	if err != nil || m.Deployed {
		return 0
	}
	name := "." + u.Hostname()
	switch isOpenAI := strings.HasSuffix(name, ".api.openai.com") || strings.HasSuffix(name, ".openai.azure.com"); {
	case isOpenAI && m.API == "responses":
		return openAIResponses
	case isOpenAI:
		return openAIChat
	case name == ".api.anthropic.com":
		return anthropic
	case name == ".generativelanguage.googleapis.com":
		return gemini
	}
	return 0
}

// An objection is something for which a host rejects a whole request, and so every other tool in it.
type objection struct {
	hosts       host     // the hosts that are known to reject it; none if reports differ
	path        []string // its place in the input schema
	reason, fix string
}

// reportObjections refuses the kind for each objection that the assistant's host has, and warns of the others.
func (r *reviewer) reportObjections(s subject, objections ...objection) {
	for _, o := range objections {
		if o.hosts&r.host != 0 {
			r.refuse(ProviderSchema, s, o.reason, o.fix)
		} else {
			r.warn(ProviderSchema, s, o.reason, o.fix)
		}
	}
}

var (
	toolName     = regexp.MustCompile(`^[\w-]{1,64}$`)
	propertyName = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

func nameObjections(name string) (all []objection) {
	if !toolName.MatchString(name) {
		all = append(all, objection{openAI | anthropic, nil, "the name is not 1 to 64 letters, digits, _ and -, which OpenAI and Anthropic require", "Rename the tool."})
	}
	if strings.IndexAny(name, "0123456789-") == 0 {
		all = append(all, objection{gemini, nil, "the name does not start with a letter or _, which Gemini requires", "Rename the tool, and its kind if it has one."})
	}
	return all
}

// maxTools is how many tools OpenAI's chat completions take in one request.
const maxTools = 128

// countObjections returns the objections to a request that offers n tools. The reason starts with what, which says whose they are.
func countObjections(n int, what string) []objection {
	if n <= maxTools {
		return nil
	}
	return []objection{{openAIChat, nil,
		fmt.Sprintf("%s put %d tools in one request, and OpenAI's chat completions take at most %d", what, n, maxTools), "Have fewer, or set api: responses."}}
}

// checkRequestSize finds a kind that alone puts too many tools in a request. Its intents are sent as tools too, together with the platform's.
func (r *reviewer) checkRequestSize() {
	c, intents, core := &r.kind.Contribution, len(r.platform.Assistant.Intents), countCoreTools(r.platform)
	if intents <= maxTools {
		r.reportObjections(r.kindAt(c.At), countObjections(intents+len(c.Intents), "its intents and the platform's")...)
	}
	if core > maxTools {
		return
	}
	for _, o := range countObjections(core+len(c.Tools), "its tools and the core tools") {
		if !r.platform.Rules().OffersAllTools {
			o.hosts, o.reason = 0, "with --bind-all, "+o.reason
		}
		r.reportObjections(r.kindAt(c.At), o)
	}
}

// countCoreTools includes search_tools, where the platform has it.
func countCoreTools(p *workspace.Platform) int {
	if p.Rules().Search {
		return len(p.Assistant.CoreTools) + 1
	}
	return len(p.Assistant.CoreTools)
}

func schemaObjections(root map[string]any) (all []objection) {
	add := func(by host, path []string, reason, fix string) {
		all = append(all, objection{by, slices.Clone(path), reason, fix})
	}
	const move = "Move it into a property, or say the rule in the description."
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		if root[keyword] != nil {
			add(openAI|anthropic, []string{keyword}, "the input schema has "+keyword+" at its top level, which OpenAI and Anthropic reject", move)
		}
	}
	for _, keyword := range []string{"enum", "not"} {
		if root[keyword] != nil {
			add(openAI, []string{keyword}, "the input schema has "+keyword+" at its top level, which OpenAI rejects", move)
		}
	}
	properties, _ := root["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !propertyName.MatchString(name) {
			add(anthropic, []string{"properties", name}, fmt.Sprintf("the property %.100q has a name that Anthropic rejects", name),
				"Name it with 1 to 64 letters, digits, _, . and -.")
		}
	}
	schema.Walk(root, func(path []string, node map[string]any) {
		if slices.ContainsFunc(path, func(key string) bool { return strings.HasPrefix(key, "x-") }) { // an extension, which hosts ignore
			return
		}
		for _, o := range nodeObjections(node, len(path) == 0) {
			add(o.hosts, path, dotted(path)+" "+o.reason, o.fix)
		}
	})
	return all
}

// nodeObjections returns the objections to one schema, without those inside it. The caller puts the schema's path before each reason.
func nodeObjections(node map[string]any, isRoot bool) (all []objection) {
	add := func(by host, reason, fix string) { all = append(all, objection{by, nil, reason, fix}) }
	if hasType(node, "array") && node["items"] == nil {
		add(openAI, "is an array without items, which OpenAI rejects", "Add items, with the type of an element.")
	}
	if _, isList := node["items"].([]any); isList {
		add(anthropic, "has a list under items, which Anthropic rejects", "Put the list under prefixItems, and give items one schema.")
	}
	for _, keyword := range []string{"exclusiveMinimum", "exclusiveMaximum"} {
		if _, isFlag := node[keyword].(bool); isFlag {
			add(anthropic, "has true or false as "+keyword+", which Anthropic rejects", "Give the bound itself as "+keyword+".")
		}
	}
	if hasType(node, "object") && node["properties"] == nil && (isRoot || node["additionalProperties"] == nil) {
		add(0, "is an object without properties, which OpenAI has at times rejected", "Add properties, even if it is {}.")
	}
	if node["propertyNames"] != nil {
		add(0, "has propertyNames, which Gemini has at times rejected", "Say the rule in the property's description.")
	}
	return all
}

func hasType(node map[string]any, name string) bool {
	several, _ := node["type"].([]any)
	return node["type"] == name || slices.Contains(several, any(name))
}
