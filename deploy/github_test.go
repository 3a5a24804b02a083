package deploy

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A repository is a user's: the starter workspace and the templates, pushed to a bare origin.
type repository struct {
	*testing.T
	clone, origin, binary string
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir(), t.TempDir(), build(t)}
	must(t, r.origin, `git init -q --bare -b main`)
	r.push(`git init -q -b main; "$2" init "my workspace"; cp -R "$3" .github`)
	return r
}

// push runs a script in the user's clone, with the binary as $2, and pushes what it changed.
func (r repository) push(script string) {
	must(r.T, r.clone, script+`; git add -A; git commit -qm change; git push -q "$1" main`, r.origin, r.binary, abs(r.T, "github"))
}

func (r repository) kept(file string) string {
	return must(r.T, r.origin, `git show "thinkyeval-ledger:$1"`, file)
}

func (r repository) gate(want int) string {
	r.Helper()
	log, code := newRunner(r.T, r.origin, "thinkyeval-gate.yml").job("gate", nil)
	if code != want {
		r.Fatalf("the gate exits %d, want %d:\n%s", code, want, log)
	}
	return log
}

// night runs the nightly workflow, and calls meanwhile between its shards and its merge.
func (r repository) night(want int, meanwhile func()) {
	r.Helper()
	run := newRunner(r.T, r.origin, "thinkyeval-nightly.yml")
	job := func(name string, want int, matrix map[string]string) {
		if log, code := run.job(name, matrix); code != want {
			r.Fatalf("%s exits %d, want %d:\n%s", name, code, want, log)
		}
	}
	job("start", 0, nil)
	shards := run.Jobs["shard"].Strategy.Matrix.Shard
	for _, i := range shards {
		job("shard", 0, map[string]string{"matrix.shard": strconv.Itoa(i), "strategy.job-total": strconv.Itoa(len(shards))})
	}
	meanwhile()
	job("merge", want, nil)
	must(r.T, filepath.Join(run.artifacts, "nightly-report"), `test -s report.html && test -d runs`)
}

func TestGateKeepsItsLedgerThroughAFailure(t *testing.T) {
	r := newRepository(t)
	r.gate(0)
	wantIn(t, r.gate(0), "3 kinds skipped")
	if kept := r.kept("gate.jsonl"); strings.Count(kept, `"event":"passed"`) != 3 {
		t.Fatalf("want one pass for each of three kinds:\n%s", kept)
	}
	r.push(`cd "my workspace"; ` + addFailingAsk)
	r.gate(1)
	wantIn(t, r.kept("gate.jsonl"), `"sampled"`)
}

func TestGateTakesInTheNightsWithdrawals(t *testing.T) {
	r := newRepository(t)
	r.gate(0)
	r.night(0, func() {})
	r.push(`cd "my workspace"; ` + addHardScenes)
	r.night(1, func() {})
	wantIn(t, r.kept("withdrawals.jsonl"), `"withdrawn"`)
	wantIn(t, r.gate(1), "withdrawn: ")
}

func TestNightKeepsItsRotationThoughAGateRunsMeanwhile(t *testing.T) {
	r := newRepository(t)
	r.push(`cd "my workspace"; ` + addBudget)
	r.night(3, func() { r.gate(0) })
	r.night(3, func() {})
	wantIn(t, r.kept("gate.jsonl"), `"passed"`)
	if kept := r.kept("night.jsonl"); strings.Count(kept, `"rotated"`) != 2 {
		t.Fatalf("want the rotation of two nights:\n%s", kept)
	}
}
