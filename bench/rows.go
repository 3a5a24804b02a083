package main

import (
	"fmt"
	"strings"
)

// A row measures one piece of work, and returns a line for each of its targets.
type row struct {
	name    string
	measure func() ([]line, error)
}

func (b *bench) rows() []row {
	return []row{
		{"throughput", b.throughput}, {"memory", b.memory}, {"scale", b.scale}, {"gate", b.unchangedGate},
		{"start", b.start}, {"ttfw", b.ttfw}, {"pacing", b.pacing},
	}
}

// pair measures thinkyeval and another subject on the same number of requests.
func (b *bench) pair(other subject, requests int, slow bool) (us, them samples, err error) {
	if us, err = b.load(loadKey{ours, requests, slow}); err != nil {
		return nil, nil, err
	}
	them, err = b.load(loadKey{other, requests, slow})
	return us, them, err
}

func (b *bench) throughput() (lines []line, err error) {
	for _, other := range []subject{promptfoo, inspect, floor} {
		if !b.has(other) {
			continue
		}
		n, note := b.requests, ""
		if other == inspect && b.inspectRequests < n {
			n, note = b.inspectRequests, fmt.Sprintf(" (both sides, not %s; start-up included)", count(n))
		}
		us, them, err := b.pair(other, n, false)
		if err != nil {
			return nil, err
		}
		l := line{
			work: fmt.Sprintf("%s requests at no delay%s", count(n), note),
			ours: seconds(us.seconds()) + size(us), other: b.theirs(other, them, seconds(them.seconds())+size(them)),
		}
		if other == floor {
			lines = append(lines, l.atMost(us.seconds()/them.seconds(), 3, "x its time"))
		} else {
			lines = append(lines, l.atLeast(them.seconds()/us.seconds(), 30, "x as fast"))
		}
	}
	return lines, nil
}

func size(s samples) string {
	return fmt.Sprintf(", %.1f KB a request", float64(s[0].bytes)/float64(s[0].requests)/1000)
}

func (b *bench) theirs(who subject, s samples, figure string) string {
	if len(s) != b.repeats {
		figure += fmt.Sprintf(" (median of %d)", len(s))
	}
	return fmt.Sprintf("%s: %s", who, figure)
}

func (b *bench) memory() ([]line, error) {
	us, them, err := b.pair(promptfoo, b.requests, false)
	if err != nil {
		return nil, err
	}
	l := line{work: fmt.Sprintf("Peak memory at %s requests", count(b.requests)), ours: megabytes(us.mb())}
	if them != nil {
		l.other = b.theirs(promptfoo, them, megabytes(them.mb()))
		l = l.atLeast(them.mb()/us.mb(), 10, "x smaller")
	}
	return []line{l}, nil
}

func (b *bench) scale() ([]line, error) {
	few, err := b.load(loadKey{who: ours, requests: b.requests})
	if err != nil {
		return nil, err
	}
	many, err := b.load(loadKey{who: ours, requests: b.manyRequests})
	if err != nil {
		return nil, err
	}
	itself := fmt.Sprintf("itself at %s: ", count(b.requests))
	return []line{
		line{
			work: count(b.manyRequests) + " requests at no delay", ours: seconds(many.seconds()), other: itself + seconds(few.seconds()),
		}.atMost(many.seconds()/few.seconds(), float64(b.manyRequests)/float64(b.requests), "x"),
		line{
			work: fmt.Sprintf("Peak memory at %s requests", count(b.manyRequests)), ours: megabytes(many.mb()), other: itself + megabytes(few.mb()),
		}.atMost(many.mb()/few.mb(), 3, "x"),
	}, nil
}

func (b *bench) unchangedGate() ([]line, error) {
	w, err := b.newWork(b.gateAsks, gated)
	if err != nil {
		return nil, err
	}
	gate := b.thinkyeval(w.dir, anyCount, "gate", "--concurrency", concurrency(false))
	if _, err := b.measure(gate); err != nil {
		return nil, err
	}
	us, err := b.measureTimes(b.repeats, gate)
	if err != nil {
		return nil, err
	}
	var sent int64
	for _, s := range us {
		sent += s.requests
	}
	name := fmt.Sprintf("An unchanged gate over %s asks", count(b.gateAsks))
	them, err := b.rerunPromptfoo(w)
	return []line{
		{work: name, ours: fmt.Sprintf("%d requests", sent), target: "no request", met: sent == 0},
		faster(name, us, "promptfoo's cached rerun", them, 40),
	}, err
}

// faster compares two times, if the peer has one.
func faster(work string, us samples, other string, them samples, target float64) line {
	l := line{work: work, ours: seconds(us.seconds())}
	if them == nil {
		return l
	}
	l.other = other + ": " + seconds(them.seconds())
	return l.atLeast(them.seconds()/us.seconds(), target, "x as fast")
}

// startRepeats multiplies the repeats of commands that take milliseconds.
const startRepeats = 7

func (b *bench) start() (lines []line, err error) {
	dir, err := b.folder("shipped")
	if err != nil {
		return nil, err
	}
	if _, err := b.measure(b.thinkyeval(dir, 0, "init", ".")); err != nil {
		return nil, err
	}
	var them samples
	if b.has(promptfoo) {
		if them, err = b.measureTimes(b.repeats, b.promptfooProgram(b.scratch, 0, "--help")); err != nil {
			return nil, err
		}
	}
	for _, command := range []string{"review", "turn warmquery/explain", "--help"} {
		us, err := b.measureTimes(b.repeats*startRepeats, b.thinkyeval(dir, 0, strings.Fields(command)...))
		if err != nil {
			return nil, err
		}
		lines = append(lines, faster(fmt.Sprintf("`%s` on the shipped workspace (median of %d)", command, len(us)), us, "`promptfoo --help`", them, 50))
	}
	return lines, nil
}

func (b *bench) ttfw() (lines []line, err error) {
	us, them, err := b.pair(floor, b.turns, true)
	if err != nil {
		return nil, err
	}
	for _, at := range []struct{ percentile, slackMs float64 }{{50, 2}, {95, 5}} {
		of := func(s sample) float64 { return quantile(s.errorsMs, at.percentile/100) }
		ourError, floorError := us.median(of), them.median(of)
		lines = append(lines, line{
			work: fmt.Sprintf("Error of time to first word at p%g, %d at a time", at.percentile, slowConcurrency),
			ours: fmt.Sprintf("%.2f ms", ourError), other: fmt.Sprintf("%s: %.2f ms", floor, floorError),
		}.atMost(ourError-floorError, at.slackMs, " ms more"))
	}
	return lines, nil
}

func (b *bench) pacing() ([]line, error) {
	us, them, err := b.pair(floor, b.turns, true)
	if err != nil {
		return nil, err
	}
	waves := (b.turns + slowConcurrency - 1) / slowConcurrency
	ideal := float64(waves) * slowDelay.Seconds()
	return []line{line{
		work: fmt.Sprintf("%s turns of %s, %d at a time, priming off", count(b.turns), slowDelay, slowConcurrency),
		ours: seconds(us.seconds()), other: fmt.Sprintf("ideal: %s (%s: %s)", seconds(ideal), floor, seconds(them.seconds())),
	}.atMost(100*(us.seconds()/ideal-1), 5, "% over")}, nil
}
