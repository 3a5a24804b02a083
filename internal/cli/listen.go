package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// listen opens the address of an --addr flag. One without a host is on loopback:
// to listen on every interface, the user must write 0.0.0.0.
func (a *app) listen(addr string) (net.Listener, error) {
	if addr == "" || strings.HasPrefix(addr, ":") {
		addr = "127.0.0.1:" + strings.TrimPrefix(addr, ":")
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("--addr: %w", err)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		a.note("warning: other machines can reach %s, and tokens travel in plain http; put a TLS proxy in front", listener.Addr())
	}
	return listener, nil
}

// untilSignal returns a server's context, which Ctrl-C or SIGTERM ends. A second signal kills the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
