package provider

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// entryBytes is what an item or block counts towards a reply's size beside its text, so that empty ones cannot pile up.
const entryBytes = 128

// A draft is a reply while its events arrive.
type draft struct {
	tools []*model.Tool        // those on offer
	clock func() time.Duration // says when the latest bytes arrived
	now   time.Duration        // when the current event arrived

	text       strings.Builder
	pieces     model.Arrivals
	answer     *string // as model.Reply has it
	size       int     // of all that is kept
	calls      int
	firstToken *time.Duration
	firstCall  *time.Duration
	usage      *model.Usage
	model      string // as the provider names it

	finished  bool // the model has ended its reply; usage may follow
	closed    bool // nothing follows
	cut       bool
	announced bool // the finish reason, or a part of the content, says that there are calls
	malformed string
	ollama    bool

	thoughtApart bool // reasoning came in a field of its own
}

// tick notes that an event has arrived.
func (d *draft) tick() { d.now = d.clock() }

// grow notes n more bytes of output.
func (d *draft) grow(n int) {
	d.size += n
	if n > 0 && d.firstToken == nil {
		d.firstToken = new(d.now)
	}
}

func (d *draft) addText(text string) {
	if text != "" {
		d.grow(len(text))
		d.text.WriteString(text)
		d.pieces.Add(d.text.Len(), d.now)
	}
}

// startText parts a new message or block from the text before it, so that their words do not run together.
func (d *draft) startText() {
	if last, size := utf8.DecodeLastRuneInString(d.text.String()); size > 0 && !unicode.IsSpace(last) {
		d.text.WriteByte('\n')
	}
}

// completeText takes the text that a closing event gives whole, and adds whatever of it was not streamed.
func (d *draft) completeText(whole string) {
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rest, continues := strings.CutPrefix(whole, d.text.String())
	if !continues {
		if strings.Contains(unspaced(d.text.String()), unspaced(whole)) {
			return
		}
		d.startText()
	}
	d.addText(rest)
}

func (d *draft) startCall() {
	d.grow(1)
	if d.calls++; d.firstCall == nil {
		d.firstCall = new(d.now)
	}
}

func (d *draft) checkSize() error {
	switch {
	case d.size > model.MaxReplyBytes:
		return model.ReplyTooLarge
	case d.calls > model.MaxCalls:
		return model.TooManyCalls
	}
	return nil
}

// brokenOff judges a stream that failed before its closing event. If only the
// connection failed, and after the finish reason, no more than the usage can be
// missing, so the reply stands.
func (d *draft) brokenOff(err error) error {
	_, tooLarge := errors.AsType[model.TooLarge](err)
	_, refused := errors.AsType[*refusal](err)
	switch {
	case tooLarge, refused, errors.Is(err, errGarbled), errors.Is(err, errFailed), errors.Is(err, context.Canceled):
		return err
	case d.finished:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	}
	return err
}

// promptWasCut reports whether Ollama answered only part of a request of this
// size, which it does without a word. The sign is a token count too low for the
// request that is also the size of a context, or half of one.
func (d *draft) promptWasCut(requestBytes int) bool {
	const mostBytesPerToken, smallestContext, slack = 6, 2048, 16
	if !d.ollama || d.usage == nil || requestBytes/d.usage.Input < mostBytesPerToken {
		return false
	}
	context := smallestContext
	for context+slack < d.usage.Input {
		context *= 2
	}
	return d.usage.Input >= context-slack
}

// reply adds the visible text and the times to m.
func (d *draft) reply(m model.Message) *model.Reply {
	text := d.text.String()
	m.Role, m.Text = model.Assistant, d.visible(text)
	timing := model.Timing{FirstToken: d.firstToken, FirstCall: d.firstCall, Total: d.now}
	timing.FirstWord = d.pieces.FirstWord(text, len(text)-len(m.Text))
	return &model.Reply{Message: m, Answer: d.answer, Cut: d.cut, Malformed: d.malformed, Usage: d.usage, Model: d.model, Timing: timing}
}

// midSentence matches the end of a text after which a tag is only spoken of.
var midSentence = regexp.MustCompile(`\S +[\x60"'“(*]*$`)

// visible returns what follows the thoughts that a server with no reasoning
// parser leaves at the start of the text. A chat template may have written the
// opening tag itself, so that only the closing one is seen. That hides nothing
// if the server has a parser, or if the tag stands in a block of code, or in a sentence after a space or a quote.
func (d *draft) visible(text string) string {
	for _, tag := range model.ThoughtTags {
		opened := strings.HasPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), tag[0])
		thoughts, rest, closed := strings.Cut(text, tag[1])
		if opened || closed && !d.thoughtApart && !midSentence.MatchString(thoughts[max(0, len(thoughts)-8):]) && !strings.Contains(thoughts, tag[0]) && strings.Count(thoughts, "```")%2 == 0 {
			return strings.TrimLeftFunc(rest, unicode.IsSpace)
		}
	}
	return text
}
