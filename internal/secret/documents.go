package secret

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// HideInJSON goes through a document string by string, which finds a value however it
// was escaped and leaves the JSON valid. Anything but JSON is taken for text.
func (s *Set) HideInJSON(document []byte) []byte {
	asText := s.Hide(string(document))
	if len(s.values) == 0 || asText == string(document) && !bytes.ContainsRune(document, '\\') {
		return document
	}
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	var rewritten bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(document), lenient...), jsontext.NewEncoder(&rewritten, lenient...)
	for found := false; ; {
		token, err := dec.ReadToken()
		switch {
		case errors.Is(err, io.EOF) && found:
			return bytes.TrimSpace(rewritten.Bytes())
		case errors.Is(err, io.EOF):
			return document
		case token.Kind() == '"' || token.Kind() == '0':
			if text := s.Hide(token.String()); text != token.String() {
				token, found = jsontext.String(text), true
			}
		}
		if err != nil || enc.WriteToken(token) != nil {
			return []byte(asText)
		}
	}
}

// HideInReply hides the values in every text of a model's reply.
func (s *Set) HideInReply(reply *model.Reply) {
	if len(s.values) == 0 {
		return
	}
	m := &reply.Message
	if hidden := s.Hide(m.Text); hidden != m.Text {
		m.Text, reply.Unredacted = hidden, m.Text
	}
	m.Echo, reply.Malformed = s.HideInJSON(m.Echo), s.Hide(reply.Malformed)
	if reply.Answer != nil {
		reply.Answer, reply.UnredactedAnswer = new(s.Hide(*reply.Answer)), reply.Answer
	}
	for i := range m.Calls {
		c := &m.Calls[i]
		c.ID, c.Name, c.Echo = s.Hide(c.ID), s.Hide(c.Name), s.HideInJSON(c.Echo)
		if hidden := string(s.HideInJSON([]byte(c.Args))); hidden != c.Args {
			c.Args, c.Unredacted = hidden, c.Args
		}
		if c.Result != nil {
			c.Result = new(s.Hide(*c.Result))
		}
	}
}
