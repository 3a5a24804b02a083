// Package adapter reaches a deployed assistant through a command that speaks
// JSON lines. docs/deployed.md describes the protocol.
package adapter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
	"github.com/thinkyeval/thinkyeval/internal/secret"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An adapter keeps one process for each request in flight, and uses them again.
type adapter struct {
	cfg     workspace.Model
	dir     string
	policy  *retry.Policy
	secrets secret.Set

	life context.Context // of every process
	end  context.CancelFunc

	mu   sync.Mutex
	idle []*process
}

// New returns the assistant behind cfg.Command, which runs in dir. No process
// starts before the first request. The result is an io.Closer.
func New(name string, cfg workspace.Model, dir string) (model.Model, error) {
	if err := findCommand(cfg.Command, dir); err != nil {
		return nil, fmt.Errorf("model %q: %w", name, err)
	}
	a := &adapter{cfg: cfg, dir: dir, policy: retry.New(name, cfg.Limits, 0)}
	for _, variable := range cfg.Env {
		a.secrets.Add(os.Getenv(variable))
	}
	a.life, a.end = context.WithCancel(context.Background())
	return a, nil
}

func findCommand(argv []string, dir string) error {
	if len(argv) == 0 {
		return errors.New("command is empty")
	}
	program := argv[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(dir, program)) // if this fails, so does the search
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("cannot run %q (command is a list, and gets no shell): %w", argv[0], errors.Unwrap(err))
	}
	return nil
}

func (a *adapter) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	line, err := encodeRequest(req)
	if err != nil {
		return nil, err
	}
	return a.policy.Do(ctx, req, len(line), func() (*model.Reply, error) {
		reply, err := a.attempt(ctx, line)
		if err != nil {
			return nil, req.BrokenOff(reply, a.secrets.HideInReply, err)
		}
		req.Settle(reply.Message.Calls)
		a.secrets.HideInReply(reply)
		reply.Model = a.secrets.Brief(reply.Model)
		return reply, nil
	})
}

func (a *adapter) attempt(ctx context.Context, line []byte) (*model.Reply, error) {
	if p := a.takeIdle(); p != nil {
		reply, err := a.ask(ctx, p, line)
		if !errors.Is(err, errRetired) {
			return reply, err
		}
	}
	p, err := a.start(ctx)
	if err != nil {
		return nil, err
	}
	return a.ask(ctx, p, line)
}

// start starts a process and waits until it is ready, which is no part of any timing.
func (a *adapter) start(ctx context.Context) (*process, error) {
	p, err := startProcess(a.life, a.dir, a.cfg)
	if err != nil {
		return nil, &retry.Fault{Reason: "the adapter did not start: " + a.secrets.Brief(err.Error()), Setup: true}
	}
	ctx, watchdog := a.policy.Watch(ctx)
	defer watchdog.Stop()
	e, err := p.next(ctx)
	if err == nil {
		err = a.checkReady(e)
	}
	if err != nil {
		fault := a.discard(p, err)
		fault.Reason, fault.Setup = `before the adapter's "ready" line: `+fault.Reason, true
		return nil, fault
	}
	return p, nil
}

// errRetired means that a process had ended after its last reply, as an adapter may.
var errRetired = errors.New("the adapter ended between requests")

// ask sends one request to p and reads the reply. It then keeps p, or ends it if it may be out of step.
// With an error it may return the reply as far as it came.
func (a *adapter) ask(ctx context.Context, p *process, line []byte) (*model.Reply, error) {
	ctx, watchdog := a.policy.Watch(ctx)
	defer watchdog.Stop()
	used := p.used
	r := &reading{began: p.send(line)}
	for heard := false; ; heard = true {
		e, err := p.next(ctx)
		if err == nil {
			watchdog.Feed()
			err = r.add(e)
		}
		_, tooLarge := errors.AsType[model.TooLarge](err)
		switch {
		case tooLarge || errors.Is(err, errOutOfStep):
			p.kill()
			return nil, err
		case used && !heard && errors.Is(err, errEnded):
			p.kill()
			return nil, errRetired
		case err != nil:
			return r.soFar(), a.discard(p, err)
		case e.Type == "error":
			p.kill() // it may yet write "done", which the next request would take for its own
			return r.soFar(), a.stated(e)
		case e.Type == "done":
			a.keep(p)
			return r.finish(e), nil
		}
	}
}

// discard ends a process that failed, and says why with the end of its stderr.
func (a *adapter) discard(p *process, err error) *retry.Fault {
	fault := retry.Fault{Reason: a.secrets.Brief(err.Error()), MaybeSetup: true}
	if late, ok := errors.AsType[*retry.Fault](err); ok {
		fault.Slow = late.Slow
	}
	if errors.Is(err, errEnded) {
		fault.Reason += " (" + p.stop() + ")"
	}
	p.kill()
	if stderr := p.stderr.String(); stderr != "" {
		fault.Reason += "; stderr: " + stderr
	}
	return &fault
}

func (a *adapter) takeIdle() *process {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.idle) == 0 {
		return nil
	}
	p := a.idle[len(a.idle)-1]
	a.idle = a.idle[:len(a.idle)-1]
	return p
}

func (a *adapter) keep(p *process) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle = append(a.idle, p)
}

// Close ends every process, after giving the idle ones a moment to leave.
func (a *adapter) Close() error {
	var stopping sync.WaitGroup
	for p := a.takeIdle(); p != nil; p = a.takeIdle() {
		stopping.Go(func() { p.stop() })
	}
	stopping.Wait()
	a.end()
	return nil
}
