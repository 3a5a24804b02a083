package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// commitAll saves the workspace and commits its repository, which begins one folder above it.
func (s *site) commitAll() {
	s.t.Helper()
	s.save()
	s.git("init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -q --allow-empty -m edit")
}

func (s *site) git(commands ...string) {
	s.t.Helper()
	for _, args := range commands {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = filepath.Dir(s.dir), cleanEnv()
		if out, err := git.CombinedOutput(); err != nil {
			s.t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}

// newBranch returns a site whose workspace is a subfolder of a repository. Nothing is committed yet.
func newBranch(t *testing.T, kinds int) *site {
	s := newSite(t, kinds)
	s.dir = filepath.Join(s.dir, "tests of tools")
	return s
}

func (s *site) moveToPlain() {
	s.Platform["platform"], s.Platform["review_list"] = "plain", nil
	delete(s.Assistant, "core_tools")
	for _, k := range s.Kinds {
		k.Fields = nil
		delete(k.Results, "read_docs")
	}
}

func onBothPlatforms(t *testing.T, kinds int, test func(*testing.T, *site)) {
	t.Parallel()
	for _, platform := range []string{"openx", "plain"} {
		t.Run(platform, func(t *testing.T) {
			s := newBranch(t, kinds)
			if platform == "plain" {
				s.moveToPlain()
			}
			test(t, s)
		})
	}
}

const againstHead = "compare --against HEAD"

// misled makes the model call nothing for the asks that hold text, whenever it is sent the sentence that this returns.
func (s *site) misled(text string) string {
	const sentence = " It is confusing."
	s.on(text, func(req *request) reply {
		if strings.Contains(string(req.Body), sentence) {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	return sentence
}

func TestAgainstShowsWhatAnEditWonAndLost(t *testing.T) {
	onBothPlatforms(t, 2, func(t *testing.T, s *site) {
		s.commitAll()
		s.run(0, againstHead).free().kinds("alarm=skipped boiler=skipped")

		tool := s.Kind("alarm").Tools[0]
		before := tool.Description
		tool.Description += s.misled("alarm chart")
		s.text(0, againstHead+" --plan").free().says("changed since HEAD")
		s.text(1, againstHead+" -o r.md -o r.html -o r.csv -o r.xml").says("{+It is confusing.+}", "lost", "alarm/chart (")
		for _, file := range []string{"r.md", "r.html", "r.csv", "r.xml"} {
			holds(t, s.read(file), "is confusing", "lost", " to 0/")
		}

		s.commitAll()
		s.Kind("boiler").Guide += " It is new."
		s.run(0, againstHead).says("it does about as badly in HEAD")
		tool.Description = before
		s.run(0, againstHead).says(`"won": true`)
		if _, err := os.Stat(s.path("results/ledger.db")); err == nil {
			t.Error("a ledger was written")
		}
	})
}

func TestAgainstBlamesTheKindThatTakesAnAsk(t *testing.T) {
	onBothPlatforms(t, 5, func(_ *testing.T, s *site) {
		s.commitAll()
		s.Kind("engine").Steal(s.Kind("alarm"))
		s.run(1, againstHead+" engine").kinds("engine=fail").says("alarm/chart")
		s.run(1, againstHead+" alarm").kinds("alarm=pass engine=fail")
	})
}

func TestAgainstScoresARenamedToolByItsOldName(t *testing.T) {
	s := newBranch(t, 1)
	s.commitAll()
	k := s.Kind("alarm")
	k.Tools[0].Name, k.Asks[0]["must_pick"] = "alarm_read_graph", "alarm_read_graph"
	turns := 0
	s.on("alarm chart", func(req *request) reply { // under its new name it holds any floor, but misses one time in three
		if req.Step > 0 || !slices.Contains(req.Tools, "alarm_read_graph") {
			return testspace.Answer(req)
		}
		if turns++; turns%3 == 0 {
			return reply{Text: "I cannot."}
		}
		return call("alarm_read_graph")
	})
	s.run(1, againstHead+" --concurrency 1").says("against 100% in HEAD")
	s.on("alarm chart", func(req *request) reply {
		if req.Step == 0 && slices.Contains(req.Tools, "alarm_read_graph") {
			return call("alarm_read_graph")
		}
		return testspace.Answer(req)
	})
	s.run(0, againstHead)
}

func TestAgainstFlagsWhatAChangeNoLongerDemands(t *testing.T) {
	onBothPlatforms(t, 3, func(_ *testing.T, s *site) {
		s.commitAll()
		k := s.Kind("alarm")
		s.Kinds, k.Asks = s.Kinds[:2], k.Asks[1:]
		s.Files["suites/release.json"] = obj{"margins": obj{"choice": 0.2}, "waive": []obj{{"ask": "boiler/notes", "reason": "known"}}}
		s.text(0, againstHead).says("removed or weakened since HEAD", "chart was removed", "notes has a new waiver", "removed since HEAD", "margins.choice was 0.05")
		k.Tools[0].Description += s.misled("alarm chart")
		s.run(3, againstHead).says("alarm_read_chart has no must-pick ask")
	})
}

func TestAgainstHoldsANewKindToTheFloors(t *testing.T) {
	onBothPlatforms(t, 1, func(_ *testing.T, s *site) {
		s.commitAll()
		k := s.Add(2)
		k.Fields = s.Kinds[0].Fields
		s.run(0, againstHead).kinds("alarm=pass boiler=pass")
		k.Guide += s.misled("boiler chart")
		s.run(1, againstHead).kinds("alarm=pass boiler=fail").says("1 ask does not hold")
	})
}

func TestAgainstKindsThatCannotBePlayed(t *testing.T) {
	s := newBranch(t, 2)
	s.ReviewList["boiler_read_chart"] = nil
	s.commitAll()
	s.run(0, againstHead).free().says("boiler is left out")
	s.Kind("boiler").Guide += " It is new."
	s.run(1, againstHead).kinds("alarm=skipped boiler=refused")
	delete(s.ReviewList, "boiler_read_chart")
	s.run(0, againstHead).says("the review refuses it in HEAD")

	s.Files["evals/boiler/contribution.json"] = "{"
	s.commitAll()
	s.run(1, againstHead).kinds("alarm=skipped boiler=refused")
	delete(s.Files, "evals/boiler/contribution.json")
	s.run(3, againstHead).says("HEAD holds no text for it: evals/boiler/contribution.json")

	s.Files["evals/boiler/asks.json"] = "{"
	s.commitAll()
	delete(s.Files, "evals/boiler/asks.json")
	s.Kind("boiler").Guide += s.misled("boiler chart")
	s.run(1, againstHead).says("its asks in HEAD cannot be read", "against 100% in HEAD")
}

func TestAgainstRunsNothingThatTheRefNames(t *testing.T) {
	s := newBranch(t, 2)
	ran := filepath.Join(t.TempDir(), "ran")
	s.Platform["kinds"] = obj{"alarm": obj{"hook": []string{"touch", ran}}, "boiler": obj{"server": obj{"command": []string{"touch", ran}}}}
	s.commitAll()
	delete(s.Platform, "kinds")
	s.run(3, againstHead).free().kinds("alarm=undecided boiler=skipped").says("a hook prints it")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a command of the ref was run")
	}

	s.Model["base_url"] = s.mock.URL + "/elsewhere"
	s.commitAll()
	s.Model["base_url"] = s.mock.URL
	s.run(3, againstHead).free().says("has an endpoint or a revision that")

	s.Model["model"], s.Model["params"], s.Model["api_key_env"] = "older", obj{"temperature": 0.25}, "UNSET_KEY"
	s.commitAll()
	s.Model["model"] = "mock"
	delete(s.Model, "params")
	delete(s.Model, "api_key_env")
	sent := s.run(0, againstHead+" alarm/chart").requests
	if !slices.ContainsFunc(sent, func(r *request) bool {
		return strings.Contains(string(r.Body), `"older"`) && strings.Contains(string(r.Body), `"temperature":0.25`)
	}) {
		t.Error("the ref's model and parameters were not played")
	}
}

func TestAgainstARefOrAFolderThatWillNotDo(t *testing.T) {
	s := newBranch(t, 1)
	s.Files["thinkyeval.json"] = nil
	s.commitAll()
	delete(s.Files, "thinkyeval.json")
	s.text(3, againstHead).free().says("HEAD has no workspace")
	s.text(2, "compare --against nowhere").says("no such folder", "no such commit")
	s.text(2, "compare --against=--all").says("no such commit")
	s.text(2, "compare --against .").says("the workspace itself")
	s.text(2, "compare --against", "").says("--against is empty")
	s.text(2, againstHead+" --with-model main").says("cannot go with")
	s.text(2, againstHead+" --tag none").says("no selected ask")

	s.commitAll()
	other := s.checkout()
	other.save()
	s.Kind("alarm").Guide += s.misled("alarm chart")
	s.run(1, "compare --against", other.dir)
	must(t, s.Write(s.path("HEAD")))
	s.run(1, againstHead)
	s.run(0, "compare --against ./HEAD").free()
	s.git("branch twin", "tag twin")
	s.text(2, "compare --against twin").says("refs/heads/twin or refs/tags/twin")
	s.run(1, "compare --against refs/tags/twin")
}

func TestAgainstResumesAfterACap(t *testing.T) {
	s := newBranch(t, 2)
	s.commitAll()
	s.Assistant["posture"] = testspace.Posture + " Be kind."
	whole := s.run(0, againstHead)
	capped := s.run(3, againstHead+" --max-calls", fmt.Sprint(whole.Calls/2)).says("compare --resume")
	resumed := s.run(0, "compare --resume")
	equal(t, "verdicts", resumed.verdicts(), whole.verdicts())
	if spent := capped.Calls + resumed.Calls; spent > whole.Calls+2*8 { // the samples in flight at the cap are lost
		t.Errorf("%d calls in two parts, and %d in one", spent, whole.Calls)
	}
	s.run(3, againstHead+" --max-calls 5")
	s.commitAll()
	s.text(2, "compare --resume").says("what HEAD holds")
}

var noisyEdits = flag.Bool("edits", false, "make the 20 harmless and 10 harmful edits of docs/statistics.md, on each platform")

func TestAgainstOnANoisyModel(t *testing.T) {
	if !*noisyEdits {
		t.Skip("give -edits")
	}
	onBothPlatforms(t, 0, func(t *testing.T, s *site) {
		const kinds = 8
		plain, noisy := s.Platform["platform"] != nil, testspace.NewModel(13)
		if s.Space = testspace.NewNoisy(kinds, s.mock.URL); plain {
			s.moveToPlain()
		}
		s.model(noisy.Answer)
		s.commitAll()
		count := func(edits, exit int, quirk func(i int, name string) testspace.Quirk) (n int) {
			for i := range edits {
				k := s.Kinds[i%kinds]
				before := k.Tools[2].Description
				if k.Tools[2].Description += noisy.Mark(quirk(i, k.Name)); s.try(againstHead) == exit {
					n++
				}
				k.Tools[2].Description = before
				s.mock.drain()
			}
			return n
		}
		green := count(20, 0, func(int, string) testspace.Quirk { return testspace.Quirk{} })
		red := count(10, 1, func(i int, name string) testspace.Quirk {
			return []testspace.Quirk{
				{Asks: "the " + name + " totals", Rate: func(usual float64) float64 { return usual - 0.28 }},
				{Asks: "the " + name + " ", Rate: func(usual float64) float64 { return usual - 0.10 }},
				{Asks: "the " + name + " chart for day 3", Rate: testspace.At(0.1)},
				{Asks: "the " + s.Kinds[(i+4)%kinds].Name + " chart", Taker: name + "_read_totals", Takes: 0.3},
			}[i%4]
		})
		if t.Logf("%d of 20 harmless edits were green, and %d of 10 harmful ones red", green, red); green < 19 || red < 9 {
			t.Fail()
		}
	})
}
