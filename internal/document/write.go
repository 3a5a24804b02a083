package document

import (
	"bytes"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// ToYAML respells JSON as YAML for people to read and edit, with keys in the same order.
// A text with a line that starts with one of the keys is put in quotes, so that RefuseKeysInBlocks accepts it.
func ToYAML(data []byte, keys ...string) ([]byte, error) {
	n, err := ParseJSON("", data)
	if err != nil {
		return nil, err
	}
	return dumpYAML(n.yaml(keys))
}

func dumpYAML(root *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	dumper, err := yaml.NewDumper(&text, yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err == nil {
		err = dumper.Dump(root)
	}
	if err == nil {
		err = dumper.Close()
	}
	return text.Bytes(), err
}

func (n *Node) yaml(keys []string) *yaml.Node {
	switch n.Shape {
	case String:
		out := yamlText(n.Text)
		for line := range strings.Lines(n.Text) {
			if n.startsWithKey(line, keys) {
				out.Style = yaml.DoubleQuotedStyle
			}
		}
		return out
	case Null, Bool, Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(n.AppendJSON(nil))}
	}
	out := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range n.Items {
		if n.Shape == Object {
			out.Content = append(out.Content, yamlText(n.Items[i].Key))
		}
		out.Content = append(out.Content, n.Items[i].yaml(keys))
	}
	if n.Shape == Object {
		out.Kind = yaml.MappingNode
	} else if n.fitsOneLine() {
		out.Style = yaml.FlowStyle
	}
	return out
}

func (n *Node) fitsOneLine() bool {
	const width = 80
	used := 0
	for _, item := range n.Items {
		if used += len(item.Text) + len(", "); item.Shape >= List || used > width {
			return false
		}
	}
	return true
}

// yamlText quotes a text unless it plainly is one: it starts with a letter and all of it can be seen.
func yamlText(text string) *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	unseen := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	starts := func(r rune) bool { return unicode.IsLetter(r) || r == '$' }
	if strings.IndexFunc(text, starts) != 0 || strings.ContainsFunc(text, unseen) {
		out.Style = yaml.DoubleQuotedStyle
	}
	return out
}
