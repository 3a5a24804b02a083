// Package outbound sends requests to URLs that registrants chose: it keeps them
// off private networks, adds the secret, and keeps the secret out of the reply.
package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/secret"
)

// MaxReply is the most bytes that are read of a reply, after any decompression.
const MaxReply = 1 << 20

// ErrTooLarge is a reply of more than MaxReply bytes.
var ErrTooLarge = errors.New("the reply is larger than the limit of 1 MiB")

const maxRedirects = 5

// A Client is safe for concurrent use.
type Client struct {
	http         http.Client
	allowPrivate bool
}

// New returns a Client that connects through n. It uses no proxy, which would connect in its place, unchecked.
func New(n Network) *Client {
	return &Client{allowPrivate: n.AllowPrivate, http: http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			DialContext:            n.connect,
			ForceAttemptHTTP2:      true,
			MaxIdleConns:           1024,
			MaxIdleConnsPerHost:    64,
			IdleConnTimeout:        time.Minute,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}}
}

// checkRedirect follows a redirect only if the same request goes to the same
// origin: that is the one that an admin approved and bound the secret to.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host:
		return errors.New("it redirects to another origin, which is refused")
	case next.Method != first.Method:
		return fmt.Errorf("its redirect (%d) would drop the body; use 307 or 308", next.Response.StatusCode)
	case len(via) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	return nil
}

// A Request is a POST of JSON or, without a Body, a GET.
type Request struct {
	URL        string
	Body       []byte
	Header     http.Header
	Credential Credential
	ID         string // of the message, for its signature; random if empty
}

// A Reply is what came back, with the secret hidden wherever it was repeated.
type Reply struct {
	Status int
	Body   []byte
}

// OK reports whether the status is a success.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// Do sends a request once. Its error holds neither the secret nor the URL, whose query may hold one too.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	reply, err := c.do(ctx, r)
	sent := secret.Exactly(r.Credential.Secret)
	switch {
	case err == nil:
		return Reply{reply.Status, sent.HideInJSON(reply.Body)}, nil
	case errors.Is(err, ErrTooLarge):
		return Reply{Status: reply.Status}, err
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return Reply{}, fmt.Errorf("%.300s", sent.Hide(err.Error()))
}

func (c *Client) do(ctx context.Context, r Request) (Reply, error) {
	req, err := r.build(ctx)
	if err != nil {
		return Reply{}, err
	}
	if req.URL.Scheme != "https" && r.Credential.travels() && !c.allowPrivate {
		return Reply{}, errors.New("a secret is sent over plain http only on a private network, which needs serve --allow-private")
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxReply+1))
	if len(body) > MaxReply {
		err = ErrTooLarge
	}
	return Reply{resp.StatusCode, body}, err
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if r.Body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, r.Header)
	req.Header.Set("User-Agent", "thinkyeval")
	req.Header.Set("Accept", "application/json")
	if r.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, r.Credential.add(req.Header, r.ID, r.Body)
}
