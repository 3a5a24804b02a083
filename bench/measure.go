package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A sample is what one run of a program took.
type sample struct {
	Seconds, MB float64

	requests, bytes int64     // as counted at the mock
	errorsMs        []float64 // how far each time to first word lay from the mock's delay
}

type samples []sample

func (s samples) median(of func(sample) float64) float64 {
	values := make([]float64, len(s))
	for i, one := range s {
		values[i] = of(one)
	}
	return quantile(values, 0.5)
}

func (s samples) seconds() float64 { return s.median(func(s sample) float64 { return s.Seconds }) }
func (s samples) mb() float64      { return s.median(func(s sample) float64 { return s.MB }) }

// quantile interpolates between the two nearest values.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	at := q * float64(len(sorted)-1)
	low := int(at)
	return sorted[low] + (at-float64(low))*(sorted[min(low+1, len(sorted)-1)]-sorted[low])
}

func repeat(n int, once func() (sample, error)) (samples, error) {
	all := make(samples, n)
	for i := range all {
		var err error
		if all[i], err = once(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// A program is a command line, and what it must do for its time to count.
type program struct {
	dir       string
	argv, env []string
	requests  int  // how many the mock must receive, or anyCount
	undecided bool // exit 3 will do, as under a budget
}

const anyCount = -1

func (b *bench) thinkyeval(dir string, requests int, args ...string) program {
	return program{dir: dir, argv: append([]string{b.binary}, args...), requests: requests}
}

// command returns the program under launch.
func (b *bench) command(p program) *exec.Cmd {
	if b.keep {
		fmt.Fprintf(os.Stderr, "cd %s && %s\n", p.dir, strings.Join(p.argv, " "))
	}
	cmd := exec.Command(filepath.Join(b.helpers, "launch"), append([]string{b.file("sample.json")}, p.argv...)...)
	cmd.Dir = p.dir
	cmd.Env = append(b.environment(), p.env...)
	return cmd
}

// environment holds no key, proxy or setting of the user's.
func (b *bench) environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.scratch}
}

func (b *bench) file(name string) string { return filepath.Join(b.scratch, name) }

// measure runs a program. Its stdout goes to a file, so that reading it costs the cores nothing meanwhile.
func (b *bench) measure(p program) (s sample, err error) {
	stdout, err := os.Create(b.file("stdout"))
	if err != nil {
		return s, err
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd := b.command(p)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	requests, size := b.mock.requests.Load(), b.mock.bytes.Load()
	if err := cmd.Run(); err != nil && (!p.undecided || cmd.ProcessState.ExitCode() != 3) {
		said, _ := os.ReadFile(stdout.Name()) // only to explain the error
		said = append(said, stderr.Bytes()...)
		return s, fmt.Errorf("%s: %w\n%s", strings.Join(p.argv, " "), err, said[max(0, len(said)-2000):])
	}
	s.requests, s.bytes = b.mock.requests.Load()-requests, b.mock.bytes.Load()-size
	if p.requests != anyCount && s.requests != int64(p.requests) {
		return s, fmt.Errorf("%s sent %d requests, not %d", strings.Join(p.argv, " "), s.requests, p.requests)
	}
	err = readJSON(b.file("sample.json"), &s)
	return s, err
}

func (b *bench) measureTimes(n int, p program) (samples, error) {
	return repeat(n, func() (sample, error) { return b.measure(p) })
}

// ask runs a program for the JSON that it prints.
func (b *bench) ask(p program, answer any) (sample, error) {
	s, err := b.measure(p)
	if err == nil {
		err = readJSON(b.file("stdout"), answer)
	}
	return s, err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
