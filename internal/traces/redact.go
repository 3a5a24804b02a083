package traces

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

const secretWords = `password|passwd|passphrase|pwd|secret|token|(?:api|access|secret|private|account)[ _-]?key|authorization|cookie|credentials?`

// notPhone matches dates, long decimals, IP addresses and UUIDs, so that no part of one is taken for a phone number.
const notPhone = `\b(?:19|20)\d\d-[01]\d-[0-3]\d|\b[0-3]?\d[./-][0-3]?\d[./-](?:19|20)\d\d\b|\b\d+\.\d{8,}|` +
	`\b[1-9]\d{0,2}(?:\.\d{1,3}){3}\b|\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`

// The patterns are compiled when they are first used, which most commands never do. Where one has a group, only that is replaced.
var patterns = sync.OnceValue(func() (p struct {
	secretField, phoneField, email, phone, notPhone, token *regexp.Regexp
	keys                                                   []keyPattern
}) {
	p.secretField = regexp.MustCompile(`(?i)(?:` + secretWords + `)$`)
	p.phoneField = regexp.MustCompile(`(?i)phone|mobile|fax|^tel$`)
	p.email = regexp.MustCompile(`[\pL\pN_%+-][\pL\pN._%+'-]*(?:@|%40)[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,}`)
	p.phone = regexp.MustCompile(notPhone + `|` +
		`\+\(?\d(?:[\pZ().\pPd/]{0,2}\d){7,14}\b|\b0\d(?:[\pZ().\pPd/]{0,3}\d){7,11}\b|` +
		`\b(?:\d{3}\)?[\pZ.\pPd]?|\d{2}\)\pZ?\d?\d?)\d{3}[\pZ.\pPd]\d{4}\b|\b\d{3}[\pZ\pPd]\d{3,4}[\pZ\pPd]\d{3,4}\b|\b\d{5}[\pZ\pPd]\d{5}\b|\b\d{3}-\d{4}\b|\b\d{10,11}\b`)
	p.notPhone = regexp.MustCompile(`^(?:` + notPhone + `)$`)
	p.token = regexp.MustCompile(`[\w+=-]{20,}`)
	for _, key := range [][2]string{
		{"-----begin", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`},
		{"://", `://[^\s/:@]*:([^\s/]+)@`},
		{"eyj", `\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`},
		{"bearer basic", `(?i)\b(?:bearer|authorization"?: "?basic) +([\w.~+/=-]{12,})`},
		{"sk- k_ ghp_ gho_ ghs_ ghu_ _pat_ glpat- xox hf_ npm_ akia asia aiza",
			`\b(?:(?:sk-|[sr]k_(?:live|test)_|gh[posu]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{8,}|(?:hf|npm)_[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{16})`},
		{"pass pwd secret token key cookie credential", `(?i)(?:` + secretWords + `)\\?["']?\s*[=:]\s*\\?["']?([^\s"'\\,;&]{4,})`},
		{"pass secret token key", `(?i)(?:` + secretWords + `) is ["']?([^\s"']*[\d_!@#$%^&*][^\s"',;]*)`},
	} {
		p.keys = append(p.keys, keyPattern{strings.Fields(key[0]), regexp.MustCompile(key[1])})
	}
	return p
})

// A keyPattern finds one sort of key. It is tried only on a text that holds one of its signs, which is far quicker to tell.
type keyPattern struct {
	signs []string
	*regexp.Regexp
}

// A redactor replaces the e-mail addresses, phone numbers and keys of one chat. The same value gets the
// same stand-in throughout, and each stand-in has its value's form, so that the chat still makes sense.
type redactor struct {
	secretFields []string // the workspace's own
	standIns     map[string]string
	madeUp       map[string]bool // the stand-ins, which a later pattern may find again
	named        []string        // each value of a secret field, and its stand-in
	elsewhere    *strings.Replacer
}

// redact changes a chat in place, and returns how many different values it replaced.
func redact(c *chat, secretFields []string) int {
	r := &redactor{secretFields: secretFields, standIns: map[string]string{}, madeUp: map[string]bool{}}
	for _, e := range c.exchanges {
		for _, made := range e.calls {
			made.args, made.result = rewrite(made.args, "", r.field), rewrite(made.result, "", r.field)
		}
	}
	r.elsewhere = strings.NewReplacer(r.named...) // a password that is known by its field may also stand in the user's message
	for _, e := range c.exchanges {
		e.user = r.text(e.user)
		for _, made := range e.calls {
			made.args, made.result = rewrite(made.args, "", r.value), rewrite(made.result, "", r.value)
		}
		e.assistant = r.text(e.assistant)
	}
	return len(r.standIns)
}

// rewrite returns a copy of n in which change has seen every value, with the name of the field that holds it.
func rewrite(n *document.Node, field string, change func(field string, n *document.Node)) *document.Node {
	if n == nil {
		return nil
	}
	changed := *n
	changed.Items = slices.Clone(n.Items)
	change(field, &changed)
	for i, item := range changed.Items {
		if changed.Shape == document.Object {
			field = item.Key
		}
		changed.Items[i] = *rewrite(&item, field, change)
	}
	return &changed
}

// field replaces a value if the name of its field, such as password, marks it as a secret.
func (r *redactor) field(name string, n *document.Node) {
	const shortest = 6 // a shorter secret may be a common word, so it is replaced only in its field
	isSecret := patterns().secretField.MatchString(name) || slices.ContainsFunc(r.secretFields, func(f string) bool { return document.SameKey(f, name) })
	switch scalar := n.Text != "" && n.Shape != document.Bool; {
	case scalar && isSecret:
		if len(n.Text) >= shortest {
			r.named = append(r.named, n.Text, r.key(n.Text))
		}
		n.Shape, n.Text = document.String, r.key(n.Text)
	case scalar && patterns().phoneField.MatchString(name) && strings.Trim(n.Text, "0123456789 +-().") == "" && len(n.Text) >= shortest:
		r.named = append(r.named, n.Text, r.phone(n.Text))
		if n.Shape == document.Number {
			n.Text = r.phone(n.Text)
		}
	}
}

func (r *redactor) value(_ string, n *document.Node) {
	if n.Key = r.text(n.Key); n.Shape == document.String {
		n.Text = r.text(n.Text)
	}
}

func (r *redactor) text(text string) string {
	p := patterns()
	text = r.elsewhere.Replace(text)
	lower := strings.ToLower(text)
	for _, key := range p.keys {
		if slices.ContainsFunc(key.signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
			text = replace(key.Regexp, text, r.key)
		}
	}
	if strings.Contains(text, "@") || strings.Contains(text, "%40") {
		text = replace(p.email, text, r.email)
	}
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	text = replace(p.token, text, func(token string) string {
		if looksRandom(token) {
			return r.key(token)
		}
		return token
	})
	return replace(p.phone, text, func(number string) string {
		if p.notPhone.MatchString(number) {
			return number
		}
		return r.phone(number)
	})
}

// replace changes each match of a pattern or, if it has a group, that part of the match.
func replace(pattern *regexp.Regexp, text string, with func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		start, end := at[len(at)-2], at[len(at)-1]
		out.WriteString(text[done:start] + with(text[start:end]))
		done = end
	}
	return out.String() + text[done:]
}

// looksRandom reports whether a token has a long stretch that keeps changing between digits, capitals and small letters.
// Words joined by hyphens have none, and nor does a UUID, which is more often a record's id than a key.
func looksRandom(token string) bool {
	const shortest = 16
	class := func(b byte) [2]bool { return [2]bool{unicode.IsDigit(rune(b)), unicode.IsUpper(rune(b))} }
	for stretch := range strings.FieldsFuncSeq(token, func(r rune) bool { return r == '-' || r == '_' }) {
		changes := 0
		for i := 1; i < len(stretch); i++ {
			if class(stretch[i]) != class(stretch[i-1]) {
				changes++
			}
		}
		if len(stretch) >= shortest && 4*changes >= len(stretch) && strings.ContainsAny(stretch, "0123456789") {
			return true
		}
	}
	return false
}

// standIn returns the stand-in of a value, and makes it from the next free number if there is none yet.
func (r *redactor) standIn(value string, makeUp func(number int) string) string {
	if r.madeUp[value] {
		return value
	}
	if r.standIns[value] == "" {
		r.standIns[value] = makeUp(len(r.standIns) + 1)
		r.madeUp[r.standIns[value]] = true
	}
	return r.standIns[value]
}

func (r *redactor) key(value string) string {
	return r.standIn(value, func(n int) string { return fmt.Sprint("REDACTED-", n) })
}

func (r *redactor) email(value string) string {
	return r.standIn(strings.ToLower(value), func(n int) string { return fmt.Sprintf("user%d@example.com", n) })
}

// phone keeps a number's length and punctuation, so an order number that is taken for one still reads as what it is.
func (r *redactor) phone(value string) string {
	return r.standIn(value, func(n int) string {
		made := []byte(value)
		digits := fmt.Sprintf("%s%03d", strings.Repeat("5", len(made)), n)
		for i, next := len(made)-1, len(digits)-1; i >= 0; i-- {
			if '0' <= made[i] && made[i] <= '9' {
				made[i], next = digits[next], next-1
			}
		}
		return string(made)
	})
}
