// Package provider reaches a model over HTTP, always streamed: OpenAI's chat
// completions and Responses through go-openai, and Anthropic's Messages through
// its own SDK.
//
// The library builds each request and reads its stream. It sends through an
// exchange, which adds what it lacks: the members that its types cannot hold or
// would leave out, such as a temperature of 0; tools that were encoded once; the
// entry's headers; and the check that the stream was not cut.
package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An api is one of the wire formats.
type api interface {
	// encodedTools returns the JSON of each tool.
	encodedTools(tools []*model.Tool) ([][]byte, error)
	// open sends req through x, and returns a reader that adds the reply's events to d.
	// The patch of x already holds the request's tools.
	open(ctx context.Context, x *exchange, req *model.Request, d *draft) (reader, error)
}

type reader interface {
	// next reads one event. It returns io.EOF for "[DONE]", and may return a *refusal.
	next() error
	// looksWhole reports whether "[DONE]" may stand in for a missing finish. A
	// gateway can send it after losing the server behind it.
	looksWhole() bool
	// message returns the calls, and what must be echoed with them.
	message() model.Message
}

type client struct {
	host   *host
	api    api
	policy *retry.Policy
}

// New returns the model that cfg describes, for up to concurrency requests at
// once. It checks cfg and reads the key, but sends nothing.
func New(name string, cfg workspace.Model, concurrency int) (model.Model, error) {
	concurrency = max(concurrency, 1)
	host, hostErr := newHost(cfg, concurrency)
	api, apiErr := newAPI(cfg)
	if err := cmp.Or(hostErr, apiErr); err != nil {
		return nil, fmt.Errorf("model %q: %w", name, err)
	}
	return &client{host, api, retry.New(name, cfg.Limits, concurrency)}, nil
}

func newAPI(cfg workspace.Model) (api, error) {
	switch cfg.API {
	case "", workspace.APIChat:
		return newChat(cfg)
	case workspace.APIResponses:
		return newResponses(cfg)
	case workspace.APIMessages:
		return newMessages(cfg)
	}
	return nil, fmt.Errorf(`api is %q; it must be "chat", "responses" or "messages"`, cfg.API)
}

func (c *client) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	tools, err := c.api.encodedTools(req.Tools)
	if err != nil {
		return nil, err
	}
	return c.policy.Do(ctx, req, req.Size(), func() (*model.Reply, error) { return c.attempt(ctx, req, tools) })
}

func (c *client) attempt(ctx context.Context, req *model.Request, tools [][]byte) (*model.Reply, error) {
	ctx, watchdog := c.policy.Watch(ctx)
	x := newExchange(c.host, watchdog, tools)
	defer x.close()
	defer c.host.watchLiveness(watchdog)()
	if record, ok := ctx.Value(recorderKey{}).(func(Record)); ok {
		x.kept = &bytes.Buffer{}
		defer func() { record(x.record()) }()
	}

	d := &draft{tools: req.Tools, clock: x.elapsed}
	message, err := c.receive(ctx, x, req, d)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.malformed() {
		d.malformed, err = c.host.secrets.Brief(refused.Message), nil
		d.tick()
	}
	if rejected := c.host.rejectedTool(err, req.Tools); rejected != nil {
		return nil, rejected
	}
	if err == nil && d.announced && d.calls == 0 && d.malformed == "" {
		err = errLostCall
	}
	if err != nil {
		return nil, req.BrokenOff(d.reply(message), c.host.secrets.HideInReply, c.host.explain(ctx, err))
	}
	if d.promptWasCut(len(*x.body)) {
		return nil, &retry.Fault{Reason: "the prompt was cut to fit Ollama's context; raise OLLAMA_CONTEXT_LENGTH", Final: true}
	}
	reply := d.reply(message)
	req.Settle(reply.Message.Calls)
	c.host.secrets.HideInReply(reply)
	reply.Model = c.host.secrets.Brief(reply.Model)
	return reply, nil
}

var (
	errCut      = &retry.Fault{Reason: "the stream was cut before the reply ended"}
	errEmpty    = &retry.Fault{Reason: "the stream held no reply"}
	errLostCall = &retry.Fault{Reason: "the reply tells of a tool call that the stream did not hold"}
	errFailed   = &retry.Fault{Reason: "the provider broke off the reply with an error"}
)

// receive sends the request and reads its events. It returns the message as far as
// it came, and an error unless it is whole.
func (c *client) receive(ctx context.Context, x *exchange, req *model.Request, d *draft) (model.Message, error) {
	reader, err := c.api.open(ctx, x, req, d)
	if err != nil {
		return model.Message{}, err
	}
	for first := true; err == nil && !d.closed; first = false {
		size, finished := d.size, d.finished
		err = cmp.Or(reader.next(), d.checkSize())
		if first || d.size != size || d.finished != finished { // an event that adds nothing is no sign of work
			x.watchdog.Feed()
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return reader.message(), d.brokenOff(err)
	}
	d.tick()
	x.drain()
	switch {
	case d.finished:
		c.host.finishes.Store(true)
	case d.text.Len() == 0 && d.calls == 0:
		return model.Message{}, errEmpty
	case !reader.looksWhole(), len(x.events.stray) > 0, c.host.finishes.Load():
		return reader.message(), errCut
	}
	return reader.message(), nil
}
