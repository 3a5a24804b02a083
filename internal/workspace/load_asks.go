package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// DecodeAsks reads asks from JSON, a list or {results, asks}, into k, which need not be
// in the workspace. It checks them as Load does, and its error calls their source name.
func (w *Workspace) DecodeAsks(k *Kind, name string, data []byte) error {
	f := newFile(name)
	data, err := document.UTF8(name, data)
	if err == nil {
		f.root, err = document.ParseJSON(name, data)
	}
	if err != nil {
		return err
	}
	w.index(k).decodeAsks(k, f)
	return join(byLine(f.Problems))
}

// decodeAsks gives k the asks and results of all the files, unless any has a fault.
func (x *known) decodeAsks(k *Kind, files ...*file) {
	var all []*Ask
	var shared Results
	overrides := map[*Ask]Results{}
	for _, f := range files {
		asks, results := x.decodeAskFile(f, k)
		// Results serve every file of the kind. Where two files differ, each keeps its own for its asks.
		own := Results{}
		for tool, cases := range results {
			if _, taken := shared[tool]; taken {
				own[tool] = cases
			} else {
				shared = shared.FollowedBy(Results{tool: cases})
			}
		}
		for _, a := range asks {
			overrides[a] = own
		}
		all = append(all, asks...)
	}
	settleIDs(all, files...)
	if slices.ContainsFunc(files, func(f *file) bool { return len(f.Problems) > 0 }) {
		return
	}
	if len(files) > 0 && len(all) == 0 {
		files[0].Errorf(files[0].root, noAsks)
		return
	}
	for _, a := range all {
		a.Results = a.Results.FollowedBy(overrides[a])
	}
	k.Asks, k.Results = all, shared
}

// FollowedBy adds the cases of more after those of r, which it changes unless it is nil.
func (r Results) FollowedBy(more Results) Results {
	for tool, cases := range more {
		if r == nil {
			r = Results{}
		}
		r[tool] = slices.Concat(r[tool], cases)
	}
	return r
}

const noAsks = "there are no asks here"

// decodeAskFile reads one of a kind's files, which may hold results alone.
func (x *known) decodeAskFile(f *file, k *Kind) ([]*Ask, Results) {
	if !f.filled() {
		return nil, nil
	}
	c := askChecker{file: f, known: x, own: map[string]*Tool{}, unread: x.unread[k.Name], renaming: k.Aliases(x.plain), kinds: Names{k.Name}}
	for i, t := range k.Contribution.Tools {
		c.own[t.Name], c.own[t.OwnName()] = &k.Contribution.Tools[i], &k.Contribution.Tools[i]
	}
	if f.isTable() && !c.readTable() {
		return nil, nil
	}
	var content struct {
		Asks    document.Node `json:"asks"`
		Results Results       `json:"results"`
		Allow   Names         `json:"allow"`
	}
	content.Asks.Line = f.root.Line
	if f.root.Shape == document.List {
		content.Asks = *f.root
	} else if !document.Decode(f.Decoder, f.root, &content) && content.Asks.Shape == document.Null {
		return nil, nil
	}
	c.checkResults(f.root.Field("results"), content.Results)
	c.renaming.applyToResults(content.Results)
	c.renaming.applyToNames(content.Allow)
	c.checkAllow(f.root, content.Allow)
	if content.Asks.Shape == document.Null && len(content.Results) > 0 && len(content.Allow) == 0 {
		return nil, content.Results
	}
	return c.decodeList(&content.Asks, func(_ *document.Node, a *Ask) { a.inheritAllow(content.Allow, c.own) }), content.Results
}

// decodeList reads a list of asks, which must not be empty. It passes each sound one to also, if set.
func (c *askChecker) decodeList(n *document.Node, also func(*document.Node, *Ask)) []*Ask {
	if n.Shape != document.List && n.Shape != document.Null {
		c.Expected(n, "a list of asks")
		return nil
	}
	if len(n.Items) == 0 {
		c.Errorf(n, noAsks)
	}
	asks := make([]*Ask, 0, len(n.Items))
	for i := range n.Items {
		item, a := &n.Items[i], &Ask{}
		if c.refuseCutTexts(item) || c.refuseIndentedKeys(item) || c.refuseUnclearPhrases(item) || !document.Decode(c.Decoder, item, a) {
			continue
		}
		if a.Text != "" {
			a.Text = strings.TrimSpace(item.Field("ask").Text) // word for word, line ends included
		}
		c.renaming.Apply(a)
		if c.check(item, a); also != nil {
			also(item, a)
		}
		c.renaming.applyToResults(a.Results) // after the check, which finds them by their keys in the file
		asks = append(asks, a)
	}
	return asks
}

// refuseCutTexts reports whether YAML may have taken part of an ask's message or of an expected text for a comment.
// "says: ticket #42" would otherwise be met by any ticket.
func (c *askChecker) refuseCutTexts(ask *document.Node) bool {
	before := len(c.Problems)
	for _, key := range []string{"ask", "says", "never_says", "args", "history"} {
		if ask.Has(key) {
			c.RefuseCut(ask.Field(key))
		}
	}
	picks := ask.Field("must_pick")
	for i := range max(1, len(picks.Items)) {
		if pick := picks.Item(i); pick != ask && pick.Has("args") {
			c.RefuseCut(pick.Field("args"))
		}
	}
	return len(c.Problems) > before
}

// settleIDs gives an id to each ask without one, and refuses two that have the same. The asks are from the files.
func settleIDs(asks []*Ask, files ...*file) {
	deriveIDs(asks)
	first := make(map[string]*Ask, len(asks))
	for _, a := range asks {
		twin := first[a.ID]
		if twin == nil || a.Text == "" { // the second is already reported
			first[a.ID] = a
			continue
		}
		f := files[slices.IndexFunc(files, func(f *file) bool { return f.File == a.At.File })]
		at, other := &document.Node{Line: int32(a.At.Line)}, twin.At.String()
		if twin.At.File == a.At.File {
			other = fmt.Sprint("line ", twin.At.Line)
		}
		if strings.HasPrefix(a.ID, AskID(a.Text)) {
			f.Errorf(at, "duplicate ask: %s has the same text and scene; merge the two, or give each an id", other)
		} else {
			f.Errorf(at, "duplicate id %.100q; %s has it too", a.ID, other)
		}
	}
}
