package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/match"
)

// Several phrases that are read as one ban nothing, so phrases must be written in a way that has one meaning.

var phraseKeys = []string{"says", "never_says"}

// literalKey marks a wording that is meant as it is written, though it looks like a pattern.
const literalKey = "$literal"

// UnmarshalNode reads a wording, or a list of alternatives.
func (p *Phrase) UnmarshalNode(d *document.Decoder, n *document.Node) {
	var wordings []wording
	if !document.Decode(d, n, &wordings) {
		return
	}
	for _, w := range wordings {
		*p = append(*p, string(w))
	}
	if len(*p) == 0 || slices.ContainsFunc(*p, match.IsBlank) {
		d.Errorf(n, "a phrase is empty")
	}
}

// A wording is written as a text, or as {$literal: text}.
type wording string

// UnmarshalNode refuses a text that looks like a pattern, since it would be matched as it is written and so ban nothing.
func (w *wording) UnmarshalNode(d *document.Decoder, n *document.Node) {
	if n.Shape == document.Object && len(n.Items) == 1 && n.Items[0].Key == literalKey {
		document.Decode(d, &n.Items[0], (*string)(w))
	} else if document.Decode(d, n, (*string)(w)) && patternMark.MatchString(string(*w)) {
		d.Errorf(n, `%.100q looks like a pattern, but a phrase is matched as it is written; list each wording, or write [{%q: %.100[1]q}] for these very characters`, *w, literalKey)
	}
}

var (
	// listMark matches what people put between the items of a list, or before each.
	listMark = regexp.MustCompile(`(?i)\s*[,;|\t\n，、；]\s*(or\s+|and\s+)?|\s+(or|and|/)\s+|"\s+"|^[-*•]\s+`)
	// numberWithCommas matches 1,250 and 1,5, whose commas part no phrases.
	numberWithCommas = regexp.MustCompile(`\b\d{1,3}((,\d{3})+|,\d\d?)\b`)
	// numberedList matches the start of a cell whose lines are numbered.
	numberedList = regexp.MustCompile(`^\s*1[.)]\s.*\n\s*2[.)]\s`)
	// splitDate matches Jan 4, 2027.
	splitDate = regexp.MustCompile(`(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.? \d\d?(st|nd|rd|th)?, \d{4}$`)
	// patternMark matches what a regular expression or a wildcard has, and ordinary words, paths and Markdown do not.
	patternMark = regexp.MustCompile(strings.Join([]string{
		`\\[bdswDSW](\PL|$)|^\\b[^{]*$|\\\$\d`,                             // \d{4}, \brefund, \$80
		`\(\?[a-z]*[:)=!<]\S`,                                              // (?i)refund
		`\pL\[\pL{2,3}\]\pL|^\[\p{Lu}\p{Ll}\]\pL|^[\pL ]+\pL\?\pL[\pL ]*$`, // apologi[sz]e, [Ss]orry, colou?r
		`\[\^?(0-9|a-z|A-Z)`,                                               // [0-9]
		`^[^*]*(\.\+|\.\*([^*]|$)|\pL{3}\*$)`,                              // refund.*, refund*
		`\w[-_/]\*$|^\*@|^\*\pL+\*$|^\*\.(\w{5,}|\w+\.\w)`,                 // sk-*, *@corp.com, *refund*, *.internal
		`^\^[\pL\pN(\[]|[a-z]{3}\$$`,                                       // ^Sorry, sorry$
		`\pL\|\pL|\([\pL|]+\)\?`,                                           // refund|credit, refund(ed)?
		`^\pL{4,}(/\pL{4,})+$`,                                             // deleted/removed
		`\x08`,                                                             // \b within double quotes, which is a backspace
		`^/[^/]+/[gim]*$`,                                                  // /refund/i
	}, "|"))
)

// refuseUnclearPhrases reports whether an ask's phrases may have been meant otherwise than they are read.
func (c *askChecker) refuseUnclearPhrases(ask *document.Node) bool {
	before := len(c.Problems)
	for _, key := range phraseKeys {
		switch n := ask.Field(key); {
		case n == ask:
		case n.Shape == document.Null && n.Text != "":
			c.Errorf(n, `%s: YAML reads %s as no value; write %[2]q in quotes if it is the phrase, or else remove the key`, key, n.Text)
		case n.Shape == document.String && !n.Folded:
			c.refuseUnclearText(n, key, n.Text)
		default:
			c.refuseMisreadYAML(n, key)
		}
	}
	return len(c.Problems) > before
}

// refuseMisreadYAML refuses unquoted phrases that YAML has joined or split, or has left whole where a list may have been meant.
func (c *askChecker) refuseMisreadYAML(n *document.Node, key string) {
	if n.Folded {
		c.Errorf(n, `%s: YAML joins these lines into the one phrase %.100q; start each phrase with "- " at the same indentation, or put the one phrase in quotes`, key, n.Text)
	}
	for i := range n.Items {
		c.refuseMisreadYAML(&n.Items[i], key)
		if item := &n.Items[i]; item.Plain && key == "never_says" && strings.ContainsAny(withoutNumbers(item.Text), ",;，、；") {
			c.refuseUnclearText(item, key, item.Text)
		}
		if item := &n.Items[i]; i > 0 && item.Plain && item.Line == n.Items[i-1].Line && splitDate.MatchString(n.Items[i-1].Text+", "+item.Text) {
			c.Errorf(item, `%s: YAML splits the date %.100q at its comma; put it in quotes`, key, n.Items[i-1].Text+", "+item.Text)
		}
		amount := n.Items[i].Text
		for j := i + 1; !n.Items[i].Split && j < len(n.Items) && n.Items[j].Split; j++ {
			amount += "," + n.Items[j].Text
		}
		if amount != n.Items[i].Text {
			c.Errorf(&n.Items[i], `%s: YAML splits %.100s at the comma; put the amount in quotes, as %.100[2]q, or a space after the comma if these are separate phrases`, key, amount)
		}
	}
}

// refuseUnclearText refuses a text that could be several phrases.
func (c *askChecker) refuseUnclearText(at *document.Node, key, text string) {
	text = document.Tidy(text)
	marks := listMark.FindAllStringIndex(withoutNumbers(text), -1)
	if marks == nil || patternMark.MatchString(text) { // a pattern is refused when the wording is read
		return
	}
	var parts []string
	from := 0
	for _, mark := range append(marks, []int{len(text), len(text)}) {
		if part := strings.Trim(text[from:mark[0]], `" `); part != "" {
			parts = append(parts, part)
		}
		from = mark[1]
	}
	several := fmt.Sprintf("%.200s to ban each part", jsonList(parts...))
	if key == "says" {
		several = fmt.Sprintf("%.200s to need each part, or [%.200[1]s] to need any one", jsonList(parts...))
	}
	c.Errorf(at, "%s: %.100q could be one phrase or several; write %.200s for the one phrase, or %s", key, text, jsonList(text), several)
}

// withoutNumbers writes zeros over the numbers that have commas in them.
func withoutNumbers(text string) string {
	return numberWithCommas.ReplaceAllStringFunc(text, func(number string) string { return strings.Repeat("0", len(number)) })
}

func jsonList(texts ...string) string {
	list := document.Node{Shape: document.List}
	for _, text := range texts {
		list.Items = append(list.Items, document.Node{Shape: document.String, Text: text})
	}
	return string(list.AppendJSON(nil))
}

// readPhrases reads a spreadsheet's cell, which holds a JSON list or one phrase on each line.
func (c *askChecker) readPhrases(cell *document.Node) {
	key := "never_says"
	if inColumn(cell, "says") {
		key = "says"
	}
	if text := strings.TrimSpace(cell.Text); strings.HasPrefix(text, "[") {
		if parseCell(cell) != nil {
			c.Errorf(cell, `%s: %.100q is no JSON list; write one such as ["a","b"], with straight quotes, or %.200s for the one phrase`, key, text, jsonList(text))
		}
		return
	}
	if numberedList.MatchString(cell.Text) {
		c.Errorf(cell, "%s: the numbers of this list would be read as parts of its phrases; remove them", key)
	}
	cell.Shape = document.List
	for line := range strings.Lines(cell.Text) {
		if strings.TrimSpace(line) != "" {
			c.refuseUnclearText(cell, key, line)
			cell.Items = append(cell.Items, document.Node{Shape: document.String, Line: cell.Line, Text: line})
		}
	}
}
