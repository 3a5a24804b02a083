package adapter

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/child"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// grace is how long a process has to end by itself once its stdin is closed.
const grace = time.Second

var errEnded = errors.New("the adapter ended without a whole reply")

// A process is one running adapter. One goroutine uses it at a time.
type process struct {
	cmd    *exec.Cmd
	cancel context.CancelFunc
	stdin  io.WriteCloser
	stderr *child.Tail
	lines  chan line // closed at the end of stdout
	wait   func() error

	used     bool
	received int // bytes, since the last request
}

// A line is what a process wrote, and when.
type line struct {
	text []byte
	at   time.Time
	err  error
}

func startProcess(ctx context.Context, dir string, cfg workspace.Model) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{cancel: cancel, lines: make(chan line, 1)}
	p.cmd, p.stderr = child.Command(ctx, dir, cfg.Command, cfg.Env)
	p.wait = sync.OnceValue(p.cmd.Wait)
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		p.stdin, err = p.cmd.StdinPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	go p.readLines(ctx, stdout)
	return p, nil
}

func (p *process) readLines(ctx context.Context, stdout io.Reader) {
	defer close(p.lines)
	deliver := func(l line) bool {
		select {
		case p.lines <- l:
			return true
		case <-ctx.Done():
			return false
		}
	}
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(nil, model.MaxEventBytes)
	for scanner.Scan() {
		if !deliver(line{text: bytes.Clone(scanner.Bytes()), at: time.Now()}) {
			return
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		deliver(line{err: model.EventTooLarge})
	}
}

// send starts to write a request, and returns the time. It does not wait, since
// a process that never reads would block it past any deadline.
func (p *process) send(request []byte) time.Time {
	p.used, p.received = true, 0
	began := time.Now()
	go func() { _, _ = p.stdin.Write(request) }() // a process that has gone shows on stdout
	return began
}

// next returns the next event, passing over blank lines.
func (p *process) next(ctx context.Context) (*event, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case l, open := <-p.lines:
			p.received += len(l.text) + 1
			text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\ufeff")))
			switch {
			case !open:
				return nil, errEnded
			case l.err != nil:
				return nil, l.err
			case p.received > model.MaxStreamBytes:
				return nil, model.StreamTooLarge
			case len(text) > 0:
				return decodeEvent(text, l.at)
			}
		}
	}
}

// stop asks the process to end, kills it if it does not, and says how it ended.
func (p *process) stop() string {
	p.stdin.Close()
	timer := time.AfterFunc(grace, p.cancel)
	defer timer.Stop()
	_ = p.wait() // the state says it all
	p.cancel()
	return p.cmd.ProcessState.String()
}

func (p *process) kill() {
	p.cancel()
	p.stop()
}
