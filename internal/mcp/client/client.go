// Package mcpclient reads tools and prompts from an MCP server and calls its
// tools, over stdio or streamable HTTP. It also reads saved listings and clients' settings.
package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/thinkyeval/thinkyeval/internal/child"
	"github.com/thinkyeval/thinkyeval/internal/secret"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// DefaultTimeout leaves a server that npx or uvx has to fetch the time to start.
const DefaultTimeout = time.Minute

// ServersAtOnce is how many servers are started together. With many more, starting up could use a server's time.
const ServersAtOnce = 4

// lastWithInitialize is the newest version of the protocol that opens with initialize.
const lastWithInitialize = "2025-11-25"

// A Fault is a failure of the server or of the way to it, as opposed to one of the settings.
type Fault struct{ message string }

func (f *Fault) Error() string { return f.message }

// A Client is one connection. It is safe for concurrent use, and its errors hold no secret.
type Client struct {
	session *mcp.ClientSession
	timeout time.Duration
	end     context.CancelFunc // ends the server's process, and all that it started

	// Every value that the server was given is redacted from errors. Only the keys among them are redacted
	// from its answers, since redacting a setting such as ?toolsets=issues would garble what the model reads.
	given, keys secret.Set

	stderr   *child.Tail // nil over HTTP
	stdio    *stdio      // nil over HTTP
	endpoint *endpoint   // nil over stdio
}

// Connect reaches the server, whose command runs in dir. The timeout bounds the
// handshake, and later each listing and each call.
func Connect(ctx context.Context, dir string, s workspace.Server, timeout time.Duration) (*Client, error) {
	ctx, end := context.WithCancel(ctx)
	c := &Client{timeout: timeout, end: end}
	connect := c.dial
	if s.URL == "" {
		connect = func(ctx context.Context, s workspace.Server) error { return c.start(ctx, dir, s) }
	}
	if err := connect(ctx, s); err != nil {
		end()
		return nil, err
	}
	return c, nil
}

func (c *Client) dial(ctx context.Context, s workspace.Server) error {
	u, err := url.Parse(s.URL)
	if err != nil || u.Host == "" {
		return errors.New("the MCP server's address is not a valid URL")
	}
	c.endpoint = &endpoint{url: u}
	if c.endpoint.headers, err = headersOf(s); err != nil {
		return err
	}
	for name := range c.endpoint.headers {
		c.redactLater(name, c.endpoint.headers.Get(name))
	}
	password, _ := u.User.Password()
	c.redactLater("password", password)
	for name, values := range u.Query() {
		for _, value := range values {
			c.redactLater(name, value)
		}
	}
	return c.fault("connecting", c.handshake(ctx, c.endpoint.transport(), "", c.endpoint.noteProtocol))
}

// headersOf gathers the headers that every request to the server carries.
func headersOf(s workspace.Server) (http.Header, error) {
	headers := http.Header{}
	for name, value := range s.Headers {
		headers.Set(name, value)
	}
	for name, variable := range s.HeadersEnv {
		if headers.Set(name, strings.TrimSpace(os.Getenv(variable))); headers.Get(name) == "" {
			return nil, fmt.Errorf("the variable that should hold the MCP server's %s header is not set%s", name, nameUnlessToken(variable))
		}
	}
	if s.TokenEnv != "" {
		token := strings.TrimSpace(os.Getenv(s.TokenEnv))
		if token == "" {
			return nil, errors.New("the variable that should hold the MCP server's token is not set" + nameUnlessToken(s.TokenEnv))
		}
		headers.Set("Authorization", "Bearer "+token)
	}
	return headers, nil
}

// redactLater records a value that the server is given under a name, so that it can be redacted.
func (c *Client) redactLater(name, value string) {
	c.given.Add(value)
	c.keys.AddUnlessSetting(name, value)
}

// nameUnlessToken returns a variable's name for a message, or "" if it looks like a token that was given in place of the name.
func nameUnlessToken(variable string) string {
	if variable != strings.ToUpper(variable) {
		return ""
	}
	return ": " + variable
}

// start tries twice, since some older servers exit when the first request is not initialize.
func (c *Client) start(ctx context.Context, dir string, s workspace.Server) (err error) {
	for _, name := range s.Env {
		c.redactLater(name, os.Getenv(name))
	}
	var variables []string
	for name, value := range s.Variables {
		c.redactLater(name, value)
		variables = append(variables, name+"="+value)
	}
	for i, arg := range s.Command[1:] { // a key may be an argument, as in --api-key KEY or --api-key=KEY
		if flag, value, joined := strings.Cut(arg, "="); joined && secret.Named(flag) {
			c.redactLater(flag, value)
		} else if flag := s.Command[i]; strings.HasPrefix(flag, "-") && secret.Named(flag) {
			c.redactLater(flag, arg)
		}
	}
	for _, protocol := range []string{"", lastWithInitialize} {
		cmd, stderr := child.Command(ctx, dir, s.Command, s.Env)
		cmd.Env = append(cmd.Env, variables...)
		c.stderr, c.stdio = stderr, &stdio{cmd: cmd}
		err = c.handshake(ctx, c.stdio, protocol)
		if cmd.Process == nil {
			return fmt.Errorf("starting the MCP server: %w", err)
		}
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return c.fault("connecting", err)
}

func (c *Client) handshake(ctx context.Context, t mcp.Transport, protocol string, middleware ...mcp.Middleware) (err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "thinkyeval", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	client.AddSendingMiddleware(middleware...)
	c.session, err = client.Connect(ctx, &tap{transport: t}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	return err
}

// Close ends the connection, and the server's process if there is one.
func (c *Client) Close() error {
	defer c.end()
	return c.session.Close()
}

// Protocol is the version of MCP that both sides agreed on.
func (c *Client) Protocol() string { return c.session.InitializeResult().ProtocolVersion }

// Instructions is what the server asks its clients to tell the model.
func (c *Client) Instructions() string {
	return c.keys.Hide(c.session.InitializeResult().Instructions)
}

// Warnings say what the server has done wrong so far that did no harm.
func (c *Client) Warnings() []string {
	if c.stdio == nil || c.stdio.firstSkipped() == "" {
		return nil
	}
	return []string{"the server prints lines on stdout that are not MCP, and they were skipped; the first is: " + c.given.Brief(c.stdio.firstSkipped())}
}

// fault adds to err what the SDK's errors lack, such as the server's stderr. It returns nil for nil.
func (c *Client) fault(doing string, err error) error {
	if err == nil {
		return nil
	}
	why := c.given.Brief(err.Error())
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		why = fmt.Sprintf("no answer within %v", c.timeout)
	case c.endpoint != nil && c.endpoint.refusal() != "":
		why = c.endpoint.refusal()
	case c.stderr != nil && (strings.Contains(why, "EOF") || strings.Contains(why, "broken pipe")):
		why = "it has exited"
	}
	for _, warning := range c.Warnings() {
		why += "; " + warning
	}
	if c.stderr != nil && c.stderr.String() != "" {
		why += "\nThe end of its stderr:\n" + c.given.Hide(c.stderr.String())
	}
	return &Fault{fmt.Sprintf("MCP server: %s: %s", doing, why)}
}
