package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client, with every right, until it hangs up or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	shared := &output{to: out}
	pipe := &draining{transport: &mcp.IOTransport{Reader: validLines(in, shared), Writer: shared}, answered: make(chan struct{}, 1)}
	if err := s.For(Rights{}).Run(ctx, pipe); err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("serving MCP: %w", err)
	}
	return nil
}

// drainTimeout is how long a draining connection waits for the next answer. A subscription never gets one.
const drainTimeout = 2 * time.Second

// A draining connection answers what it has read before it reports the end of its input.
// The SDK would drop those answers, and with them all of `cat requests | thinkyeval mcp`.
type draining struct {
	mcp.Connection
	transport mcp.Transport
	owed      atomic.Int64
	answered  chan struct{}
}

func (d *draining) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	d.Connection, err = d.transport.Connect(ctx)
	return d, err
}

func (d *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := d.Connection.Read(ctx)
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
		d.owed.Add(1)
	}
	for err != nil && d.owed.Load() > 0 {
		select {
		case <-d.answered:
		case <-time.After(drainTimeout):
			return nil, err
		}
	}
	return msg, err
}

func (d *draining) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := d.Connection.Write(ctx, msg)
	if _, ok := msg.(*jsonrpc.Response); ok {
		d.owed.Add(-1)
		select {
		case d.answered <- struct{}{}:
		default:
		}
	}
	return err
}
