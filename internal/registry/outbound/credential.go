package outbound

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/thinkyeval/thinkyeval/internal/registry"
)

// A Credential is a secret and the way to add it to a request. The zero one adds nothing.
type Credential struct {
	Type   registry.AuthType
	Secret string
}

// travels reports whether the secret itself is sent, rather than a signature.
func (c Credential) travels() bool { return c.Type == registry.Bearer || c.Type == registry.APIKey }

func (c Credential) add(h http.Header, id string, body []byte) error {
	switch c.Type {
	case registry.Bearer:
		h.Set("Authorization", "Bearer "+c.Secret)
	case registry.APIKey:
		h.Set("X-API-Key", c.Secret)
	case registry.HMAC:
		signer, err := registry.Signer(c.Secret)
		if err != nil {
			return err
		}
		id, at := cmp.Or(id, "call_"+rand.Text()), time.Now()
		signature, err := signer.Sign(id, at, body)
		h.Set(standardwebhooks.HeaderWebhookID, id)
		h.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
		h.Set(standardwebhooks.HeaderWebhookSignature, signature)
		return err
	}
	return nil
}

func (c Credential) hide(text string) string {
	if c.Secret == "" {
		return text
	}
	return strings.ReplaceAll(text, c.Secret, "[secret]")
}

// hideInBody hides the secret in a reply. In JSON it goes string by string,
// which finds a secret that was escaped and leaves the JSON valid.
func (c Credential) hideInBody(body []byte) []byte {
	if c.Secret == "" || (!bytes.Contains(body, []byte(c.Secret)) && !bytes.ContainsRune(body, '\\')) {
		return body
	}
	var hidden bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(body)), jsontext.NewEncoder(&hidden)
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return hidden.Bytes()
		}
		if err == nil {
			if kind := token.Kind(); kind == '"' || (kind == '0' && strings.Contains(token.String(), c.Secret)) {
				token = jsontext.String(c.hide(token.String()))
			}
			err = enc.WriteToken(token)
		}
		if err != nil {
			return []byte(c.hide(string(body)))
		}
	}
}
