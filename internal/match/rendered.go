package match

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.Strikethrough), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
})

// maxRendered bounds the part of a reply that is rendered, since some runs of marks take a time that grows with the square of their length.
const maxRendered = 64 << 10

var inlineTags = []string{"a", "b", "code", "em", "i", "mark", "span", "strong", "u"}

// rendered returns the text that a reply's Markdown and HTML put on the screen, without what is struck out.
func rendered(reply string) string {
	if !strings.ContainsAny(reply, `<[&~\`) {
		return reply
	}
	if len(reply) > maxRendered {
		reply = strings.TrimRightFunc(reply[:maxRendered], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	var page bytes.Buffer
	_ = markdown().Convert([]byte(reply), &page) // only its writer could fail
	var shown strings.Builder
	struck, numbers := 0, []int{} // of the next item in each open list; -1 if it has bullets
	for tokens := html.NewTokenizer(&page); tokens.Next() != html.ErrorToken; {
		t := tokens.Token()
		switch opens, n := t.Type == html.StartTagToken, len(numbers); {
		case t.Type == html.TextToken:
			if struck == 0 {
				shown.WriteString(t.Data)
			}
			continue
		case t.Type == html.CommentToken || slices.Contains(inlineTags, t.Data):
			continue
		case slices.Contains([]string{"del", "s", "script", "style"}, t.Data):
			struck = max(struck+map[bool]int{true: 1, false: -1}[opens], 0)
		case (t.Data == "ol" || t.Data == "ul") && opens:
			numbers = append(numbers, firstNumber(t))
		case t.Data == "ol" || t.Data == "ul":
			numbers = numbers[:max(n-1, 0)]
		case t.Data == "li" && opens && n > 0 && numbers[n-1] >= 0:
			fmt.Fprintf(&shown, "\n%d.", numbers[n-1])
			numbers[n-1]++
		}
		shown.WriteByte(' ')
	}
	return shown.String()
}

func firstNumber(list html.Token) int {
	if list.Data == "ul" {
		return -1
	}
	for _, a := range list.Attr {
		if start, err := strconv.Atoi(a.Val); a.Key == "start" && err == nil {
			return start
		}
	}
	return 1
}
