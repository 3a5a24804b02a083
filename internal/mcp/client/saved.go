package mcpclient

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// ParseSaved reads tools from a JSON file: an answer to tools/list, or the tools of a request
// to OpenAI, Anthropic or Gemini. The list may stand alone or in its response or request.
func ParseSaved(file string, data []byte) (*Listing, error) {
	root, err := parseJSON(file, data)
	if err != nil {
		return nil, err
	}
	result := root.Member("result")
	list := toolsIn(result)
	if list == nil && root.Has("mcpServers") {
		return nil, problem(file, root, "these are a client's settings; read them with import mcp --config")
	} else if list == nil {
		return nil, problem(file, result, noListing)
	}
	cursor := result.Member("nextCursor")
	s := &saved{file: file, Listing: Listing{Partial: cursor.Shape == document.String && cursor.Text != ""}}
	if err := s.addAll(list); err != nil {
		return nil, err
	}
	if len(s.builtIn) > 0 {
		leftOut := "left out, as they are not functions with a schema: " + strings.Join(s.builtIn, ", ")
		if s.Warnings = append(s.Warnings, leftOut); len(s.Tools) == 0 {
			return nil, problem(file, list, "all its tools are "+leftOut)
		}
	}
	return &s.Listing, nil
}

// parseJSON allows comments and trailing commas, as editors do in their settings.
func parseJSON(file string, data []byte) (*document.Node, error) {
	data, err := document.UTF8(file, data)
	if err != nil {
		return nil, err
	}
	if root, err := document.ParseJSON(file, data); err == nil || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return root, err
	}
	// The line break ends a last comment. What hujson cannot read is left to ParseJSON, whose errors give the line.
	if standard, err := hujson.Standardize(slices.Concat(data, []byte("\n"))); err == nil {
		data = standard
	}
	return document.ParseJSON(file, data)
}

// maxBrackets keeps from hujson, which recurses without a limit, any file that could nest deeply enough to exhaust the stack.
const maxBrackets = 100_000

// A saved is a Listing while its file is being read.
type saved struct {
	Listing
	file    string
	builtIn []string // a provider's own tools, such as web search
}

// toolsIn returns the list of tools that n is or holds, or nil.
func toolsIn(n *document.Node) *document.Node {
	for _, key := range []string{"tools", "functions", "functionDeclarations"} {
		if list := n.Field(key); list.Shape == document.List {
			return list
		}
	}
	return nil
}

func (s *saved) addAll(list *document.Node) error {
	for i := range list.Items {
		if err := s.add(&list.Items[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *saved) add(entry *document.Node) error {
	if group := toolsIn(entry); group != nil { // Gemini's function declarations, or a namespace of OpenAI's
		return s.addAll(group)
	}
	var err error
	if wrapped := entry.Field("function"); wrapped != entry && wrapped.Shape == document.Object { // OpenAI's chat API
		entry, err = wrapped, misplaced(entry, "function", "parameters", "description", "required")
	}
	schema, schemaErr := inputSchema(entry)
	if err = cmp.Or(err, schemaErr); schema != nil {
		err = cmp.Or(err, misplaced(entry, "the input schema", "required", "properties"))
	}
	if name := providersOwn(entry); name != "" && schema == nil && err == nil {
		s.builtIn = append(s.builtIn, name)
		return nil
	}
	var tool Tool
	if err == nil {
		err = tool.decode(withSchema(entry, schema))
	}
	if err != nil {
		return problem(s.file, entry, fmt.Sprintf("tool %d of the listing: %v", len(s.Tools)+1, err))
	}
	s.Tools = append(s.Tools, tool)
	return nil
}

// misplaced returns an error if an entry has one of the keys that belong further in, where they would be checked.
func misplaced(entry *document.Node, home string, keys ...string) error {
	if i := slices.IndexFunc(keys, entry.Has); i >= 0 {
		return fmt.Errorf("%q stands beside %s, where it has no effect; move it inside", keys[i], home)
	}
	return nil
}

// providersOwn names an entry that switches on something of the provider's, such
// as {type: web_search} or {googleSearch: {}}. It returns "" for any other.
func providersOwn(entry *document.Node) string {
	if entry.Has("type") && entry.Field("type").Text != "function" {
		return cmp.Or(entry.Field("name").Text, entry.Field("type").Text)
	}
	if entry.Shape == document.Object && len(entry.Items) == 1 && entry.Items[0].Shape == document.Object {
		return entry.Items[0].Key
	}
	return ""
}

// withSchema returns the entry with its schema, if it has one, under MCP's key.
func withSchema(entry, schema *document.Node) *document.Node {
	if schema == nil {
		return entry
	}
	respelt := *entry
	respelt.Items = slices.DeleteFunc(slices.Clone(entry.Items), func(n document.Node) bool { return n.Key == "inputSchema" })
	respelt.Items = append(respelt.Items, member("inputSchema", *schema))
	return &respelt
}

// inputSchema finds a tool's input schema under any key that is in use for it. It returns nil if the tool has none.
func inputSchema(tool *document.Node) (*document.Node, error) {
	for _, key := range []string{"inputSchema", "parametersJsonSchema", "parameters", "arguments"} {
		switch schema := tool.Field(key); {
		case !tool.Has(key):
		case schema.Shape == document.List:
			return schemaOfArguments(schema)
		case schema.Shape == document.Object && len(schema.Items) == 0: // a usual way to say that it takes nothing
			return document.ParseJSON("", []byte(workspace.EmptySchema))
		case key == "parameters" && schema.Field("type").Text == "OBJECT":
			return new(fromGemini(*schema)), nil
		default:
			return schema, nil
		}
	}
	for _, other := range tool.Items {
		key := strings.ToLower(other.Key)
		if other.Has("properties") && !strings.HasPrefix(key, "output") && !strings.HasPrefix(key, "response") {
			return nil, fmt.Errorf("%.100q looks like its input schema; call that key inputSchema", other.Key)
		}
	}
	return nil, nil
}

// fromGemini respells as JSON Schema one of Gemini's, which has types such as OBJECT and writes counts as texts.
func fromGemini(schema document.Node) document.Node {
	schema.Items = slices.Clone(schema.Items)
	for i, item := range schema.Items {
		switch item.Key {
		case "type":
			schema.Items[i].Text = strings.ToLower(item.Text)
		case "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties":
			if count, err := strconv.Atoi(item.Text); err == nil {
				schema.Items[i].Shape, schema.Items[i].Text = document.Number, strconv.Itoa(count)
			}
		case "items":
			schema.Items[i] = fromGemini(item)
		case "properties", "anyOf", "$defs", "defs":
			schema.Items[i].Items = slices.Clone(item.Items)
			for j, inner := range item.Items {
				schema.Items[i].Items[j] = fromGemini(inner)
			}
		}
	}
	return schema
}

// schemaOfArguments makes a schema of a list such as [{name, type, desc, optional}], which catalogues of
// servers keep. A list marks either the arguments that are required or those that are optional.
func schemaOfArguments(list *document.Node) (*document.Node, error) {
	marksRequired := slices.ContainsFunc(list.Items, func(n document.Node) bool { return n.Field("required").Shape == document.Bool })
	properties, required := document.Node{Shape: document.Object}, document.Node{Shape: document.List}
	for _, argument := range list.Items {
		if !argument.Has("name") {
			return nil, fmt.Errorf("an entry of its %s has no name", list.Key)
		}
		name, property := argument.Field("name").Text, document.Node{Shape: document.Object}
		for _, field := range argument.Items {
			switch {
			case field.Key == "desc":
				property.Items = append(property.Items, member("description", field))
			case field.Key == "name", field.Key == "optional", field.Key == "required" && field.Shape == document.Bool:
			default:
				property.Items = append(property.Items, field)
			}
		}
		properties.Items = append(properties.Items, member(name, property))
		if argument.Field("required").Text == "true" || !marksRequired && argument.Field("optional").Text != "true" {
			required.Items = append(required.Items, document.Node{Shape: document.String, Text: name})
		}
	}
	schema := &document.Node{Shape: document.Object, Items: []document.Node{
		{Key: "type", Shape: document.String, Text: "object"}, member("properties", properties),
	}}
	if len(required.Items) > 0 {
		schema.Items = append(schema.Items, member("required", required))
	}
	return schema, nil
}

func member(key string, value document.Node) document.Node {
	value.Key = key
	return value
}
