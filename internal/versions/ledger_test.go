package versions

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func newLedger(t *testing.T, events ...Event) *Ledger {
	t.Helper()
	l := testkit.Value(Open(Path(t.TempDir())))
	t.Cleanup(func() { _ = l.Close() })
	if err := l.Create(); err != nil {
		t.Fatal(err)
	}
	record(t, l, events...)
	return l
}

func record(t *testing.T, l *Ledger, events ...Event) {
	t.Helper()
	if err := l.Record(events); err != nil {
		t.Fatal(err)
	}
}

func text(t *testing.T, l *Ledger) string {
	t.Helper()
	var b strings.Builder
	if err := WriteText(&b, testkit.Value(l.Export())); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var alarm = Key{"alarm", "v1", "c1"}

func TestExplain(t *testing.T) {
	parts := Conditions{"asks": "1", "model": "1", "posture": "1"}
	l := newLedger(t, alarm.Event(Passed, "r1", Detail{Parts: parts, Assistant: "a"}))
	explains := func(k Key, parts Conditions, want string) {
		t.Helper()
		h := testkit.Value(l.History())
		if passed, why := h.Stands(k, parts.ModelID()), h.Explain(k, parts); !strings.HasPrefix(why, want) || passed != (want == "passed on") {
			t.Errorf("%v: got %v, %q; want %q", k, passed, why, want)
		}
	}
	explains(alarm, parts, "passed on")
	explains(Key{"other", "v1", "c1"}, parts, "no earlier pass")
	explains(Key{"alarm", "v2", "c1"}, parts, "changed: Version")
	explains(Key{"alarm", "v1", "c2"}, Conditions{"asks": "2", "model": "1", "server": "1"}, "changed: asks, posture, server")
	record(t, l, Key{"alarm", "v1", ""}.Event(Withdrawn, "r2", Detail{Assistant: "another"}))
	explains(alarm, parts, "passed on")
	if revoked := testkit.Value(l.Revoke("alarm", "", "bad")); len(revoked) != 1 {
		t.Errorf("revoked %v", revoked)
	}
	explains(alarm, parts, "withdrawn: bad")
	record(t, l, alarm.Event(Passed, "r3", Detail{Assistant: "a"})) // later, but made without knowing of the withdrawal
	explains(alarm, parts, "withdrawn: bad")
	record(t, l, alarm.Event(Passed, "r4", Detail{Assistant: "a", Clears: testkit.Value(l.History()).Withdrawals("alarm", "v1", "b")}))
	explains(alarm, parts, "passed on")
	record(t, l, Key{Conditions: parts.ModelID()}.Event(Answered, "r5", Detail{Answered: []string{"new"}}))
	explains(alarm, parts, "changed: the model now answers as new")
}

func TestAFailureStaysOnRecordAcrossVersionsUntilAPassClearsIt(t *testing.T) {
	weak := []Failure{{Kind: "alarm", Ask: "weak"}}
	l := newLedger(t, Key{"alarm", "v1", "m"}.Event(Failed, "r1", Detail{ModelID: "m", Failures: weak}), Key{"alarm", "v2", "c"}.Event(Passed, "elsewhere", Detail{ModelID: "another model", Clears: []string{"r1"}}))
	failures, sources := testkit.Value(l.History()).OnRecord("alarm", "m")
	if other, _ := testkit.Value(l.History()).OnRecord("alarm", "another model"); !cmp.Equal(failures, weak) || len(other) > 0 {
		t.Errorf("on record: %v, and %v on another model", failures, other)
	}
	record(t, l, Key{"alarm", "v3", "c"}.Event(Passed, "r2", Detail{Clears: sources, ModelID: "m"}))
	if failures, _ := testkit.Value(l.History()).OnRecord("alarm", "m"); len(failures) > 0 || strings.Contains(text(t, l), "weak") {
		t.Errorf("after a pass: %v in\n%s", failures, text(t, l))
	}
}

func TestOnlyTheNewestRecordsAreKeptWhateverTheOrderOfImport(t *testing.T) {
	var events []Event
	var sources []string
	for i := range 30 {
		e := With(Key{"alarm", "v1", "m"}.Event(Met, fmt.Sprint("r", i), Detail{Follows: sources}), Meetings{{Asks: Digests{"a", "b"}, Rivals: Digests{"c"}}})
		if i%2 == 0 {
			e = With(Key{"alarm", "v1", "m"}.Event(Observed, fmt.Sprint("r", i), Detail{}), Rates{"a": {i, 30}})
		}
		e.At = time.Unix(int64(i), 0)
		events, sources = append(events, e), append(sources, e.Source)
	}
	whole := newLedger(t)
	testkit.Value(whole.Import(events))
	if kept := testkit.Value(whole.Export()); len(kept) != 4 || Read[Rates](&kept[2])["a"][0] != 28 {
		t.Fatalf("kept:\n%s", text(t, whole))
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	pieces := newLedger(t)
	for part := range slices.Chunk(events, 7) {
		testkit.Value(pieces.Import(part))
	}
	if diff := cmp.Diff(text(t, whole), text(t, pieces)); diff != "" {
		t.Error(diff)
	}
}

func TestAnAsksHistoryIsBounded(t *testing.T) {
	const ask = "0123456789abcdef"
	rates := Rates{}
	rates.Set(ask, scoring.Tally{Samples: 200, Passed: 100}, scoring.Tally{Samples: 40, Passed: 40})
	if got := rates.Of(ask); got != (scoring.Tally{Samples: 200, Passed: 120}) { // 160 of the old at one half, and the 40 new
		t.Errorf("got %+v", got)
	}
}

func TestFailedSamplesOfFormat1GoOnRecord(t *testing.T) {
	sample := alarm.Event(Sampled, "r1/1", Detail{Outcome: &scoring.Outcome{}})
	sample.Format = 1
	l := newLedger(t, sample)
	if failures, _ := testkit.Value(l.History()).OnRecord("alarm", "m"); !cmp.Equal(failures, []Failure{{Kind: "alarm", Ask: All}}) {
		t.Errorf("on record: %v", failures)
	}
	record(t, l, Key{"alarm", "v2", "c2"}.Event(Passed, "r2", Detail{}))
	if failures, _ := testkit.Value(l.History()).OnRecord("alarm", "m"); len(failures) > 0 || len(testkit.Value(l.Export())) != 1 {
		t.Errorf("after a pass: %v in\n%s", failures, text(t, l))
	}
}

// testdata/format1.jsonl and format1.db stand for what users have stored. They are never rewritten.
func TestStoredFormatsStillOpen(t *testing.T) {
	want := string(testkit.Value(os.ReadFile("testdata/format1.jsonl")))
	path := t.TempDir() + "/versions.db"
	if err := os.WriteFile(path, testkit.Value(os.ReadFile("testdata/format1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	l := testkit.Value(Open(path))
	defer l.Close()
	if diff := cmp.Diff(want, text(t, l)); diff != "" {
		t.Error(diff)
	}
}

func TestTextMergesInAnyOrderAsAnyEditorSavesIt(t *testing.T) {
	want := string(testkit.Value(os.ReadFile("testdata/format1.jsonl")))
	rng := rand.New(rand.NewPCG(5, 6))
	for range 5 {
		lines := slices.Repeat(strings.Split(want, "\n"), 2)
		rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		l := newLedger(t)
		for part := range slices.Chunk(lines, 4) {
			testkit.Value(l.Import(testkit.Value(ReadText(strings.NewReader("\ufeff"+strings.Join(part, "\r\n")), "part"))))
		}
		if diff := cmp.Diff(want, text(t, l)); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestReadTextNamesTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"<<<<<<< HEAD":  "f:2: a merge conflict",
		"kind,version":  "f:2: not a line from",
		`{"kind":"a"}`:  "f:2: not a line from",
		`{"format":99}`: "f:2: its format is version 99",
		`{"format":1,"at":"2027-01-01T00:00:00Z","source":"r","event":"passed","kind":"a","version":"v"}`:       "f:2: the pass has no conditions",
		`{"format":2,"at":"2027-01-01T00:00:00Z","source":"r","event":"met","kind":"a","version":"v","body":7}`: "f:2: the body of the met event",
	} {
		if _, err := ReadText(strings.NewReader("\n"+line), "f"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func FuzzReadText(f *testing.F) {
	f.Add(testkit.Value(os.ReadFile("testdata/format1.jsonl")))
	f.Fuzz(func(t *testing.T, data []byte) {
		events, _ := ReadText(bytes.NewReader(data), "f")
		for _, e := range events {
			var b bytes.Buffer
			if err := WriteText(&b, []Event{e}); err != nil {
				t.Fatal(err)
			}
			if again, err := ReadText(&b, "f"); err != nil || !again[0].At.Equal(e.At) || again[0].Kind != e.Kind {
				t.Fatalf("%+v came back as %+v, %v", e, again, err)
			}
		}
	})
}

func TestWeakened(t *testing.T) {
	before, now := Demands{}, Demands{}
	before.Add("gone", &workspace.Ask{})
	before.Add("a", &workspace.Ask{MustPick: workspace.Picks("x"), Critical: true, Args: workspace.JSON(`{"n":1}`)})
	before.Add("b", &workspace.Ask{Allow: workspace.Names{"y"}})
	now.Add("a", &workspace.Ask{MustPick: workspace.Picks("x"), Allow: workspace.Names{"z"}})
	now.Add("b", &workspace.Ask{NoTools: true})
	before.Add("c", &workspace.Ask{NoTools: true, MinPassRate: 0.95})
	now.Add("c", &workspace.Ask{NoTools: true, Panels: &[]workspace.Panel{}})
	before.Add("d", &workspace.Ask{MinPassRate: 0.6})
	now.Add("d", &workspace.Ask{MinPassRate: 0.9})
	want := []string{
		"a no longer has the same args", "a no longer has critical", "a now allows z",
		"c no longer has the same words and scene", "c now has a min_pass_rate of 0.5, down from 0.95", "gone was removed",
	}
	if diff := cmp.Diff(want, now.WeakenedSince(before)); diff != "" {
		t.Error(diff)
	}
}
