package workspace

import (
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// Values lists the loads.
func (Loading) Values() []string {
	return []string{string(LoadOpenPanel), string(LoadSelected), string(LoadSearch)}
}

// Values lists the statuses.
func (Status) Values() []string {
	return []string{string(Ready), string(NeedsSignIn), string(Unavailable)}
}

// Values lists the harder scenes.
func (Harder) Values() []string {
	return []string{string(RivalFocused), string(BehindTab), string(FullList), string(PanelClosed)}
}

// UnmarshalNode reads an intent, or a text that is both its name and its description.
func (i *Intent) UnmarshalNode(d *document.Decoder, n *document.Node) {
	type plain Intent
	if n.Shape == document.Object {
		document.Decode(d, n, (*plain)(i))
	} else if document.Decode(d, n, &i.Name) {
		i.At, i.Description = d.At(n), i.Name
	}
}

// UnmarshalNode reads a price, which needs both of its main rates.
func (p *Price) UnmarshalNode(d *document.Decoder, n *document.Node) {
	type plain Price
	if !document.Decode(d, n, (*plain)(p)) {
		return
	}
	if !n.Has("input") || !n.Has("output") {
		d.Errorf(n, "a price needs both input and output, in US dollars per million tokens")
	}
	refuseNegatives(d, n)
}

// refuseNegatives checks the members of n that are numbers.
func refuseNegatives(d *document.Decoder, n *document.Node) {
	for i, member := range n.Items {
		if strings.HasPrefix(document.Tidy(member.Text), "-") {
			d.Expected(&n.Items[i], "a number that is not negative")
		}
	}
}

// The keys that make a tool's entry in results more than a plain value.
const (
	errorKey = "$error"
	casesKey = "$cases"
)

// UnmarshalNode reads, for each tool, a value, {$error: text} or {$cases: [...]}.
func (r *Results) UnmarshalNode(d *document.Decoder, n *document.Node) {
	if n.Shape != document.Object {
		d.Expected(n, "tool names with results")
		return
	}
	*r = make(Results, len(n.Items))
	for i := range n.Items {
		(*r)[n.Items[i].Key] = decodeResult(d, &n.Items[i])
	}
}

func decodeResult(d *document.Decoder, n *document.Node) []Result {
	special := n.Has(errorKey) || n.Has(casesKey)
	switch {
	case !special && (n.Field(errorKey) != n || n.Field(casesKey) != n):
		d.Errorf(n, "%s or %s has no value", errorKey, casesKey)
	case !special:
		refuseMisspeltForm(d, n)
		return []Result{{Value: n.AppendJSON(nil)}}
	case len(n.Items) > 1:
		d.Errorf(n, "%s or %s must be the only key of a result", errorKey, casesKey)
	case n.Has(errorKey):
		var failure Result
		if document.Decode(d, &n.Items[0], &failure.Error) && failure.Error == "" {
			d.Errorf(n, "%s has no text", errorKey)
		}
		return []Result{failure}
	default:
		return decodeCases(d, &n.Items[0])
	}
	return nil
}

// refuseMisspeltForm refuses a plain value that seems meant as $error or $cases, since it would be sent as a success.
func refuseMisspeltForm(d *document.Decoder, n *document.Node) {
	for i, member := range n.Items {
		near := document.Misspells(member.Key, errorKey) || document.Misspells(member.Key, casesKey)
		if strings.HasPrefix(member.Key, "$") && (near || len(n.Items) == 1) {
			d.Errorf(&n.Items[i], "unknown key %.100q in a result; write %s or %s, or {%[3]s: [{result: ...}]} if the tool really answers with that key", member.Key, errorKey, casesKey)
		}
	}
}

func decodeCases(d *document.Decoder, n *document.Node) (cases []Result) {
	if document.Decode(d, n, &cases) && len(cases) == 0 {
		d.Errorf(n, "%s lists nothing", casesKey)
	}
	for i, c := range cases {
		if c.Value != nil && c.Error != "" {
			d.Errorf(n.Item(i), "give a result or an error, not both")
		}
		checkArgs(d, n.Item(i).Field("args"), c.Args)
	}
	return cases
}

// UnmarshalNode reads a list or a text, and parts each text at commas. Read as one name, "apiKey, token" would match nothing.
func (names *Names) UnmarshalNode(d *document.Decoder, n *document.Node) {
	for i := range max(len(n.Items), 1) {
		if item := n.Item(i); item.Folded {
			d.Errorf(item, `YAML joins these lines into the one name %.100q; start each name with "- " at the same indentation`, item.Text)
		}
	}
	const separators = ",;\n"
	if !document.Decode(d, n, (*[]string)(names)) || !slices.ContainsFunc(*names, func(text string) bool { return strings.ContainsAny(text, separators) }) {
		return
	}
	parts := strings.FieldsFunc(strings.Join(*names, ","), func(r rune) bool { return strings.ContainsRune(separators, r) })
	*names = nil
	for _, name := range parts {
		if name = strings.TrimSpace(name); name != "" {
			*names = append(*names, name)
		}
	}
}
