package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// cycle answers the turns of an ask rightly (p) or with no call (f) in this order, again and again.
func cycle(pattern string) answer {
	turn := inTurn(strings.Repeat(pattern, 1000))
	return func(req *request) reply {
		if req.Step == 0 && turn(req).Text == "" {
			return reply{Text: "No."}
		}
		return testspace.Answer(req)
	}
}

// cycleInEachScene is cycle with a count for each ask in each scene. With one count for all, the
// failures can fall into step with a comparison's rounds, and so land on one of its sides.
func cycleInEachScene(pattern string) answer {
	var cycles sync.Map
	return func(req *request) reply {
		own, _ := cycles.LoadOrStore(req.Ask+req.System, cycle(pattern))
		return own.(answer)(req)
	}
}

// when answers with a while the request holds text, and rightly otherwise.
func when(text string, a answer) answer {
	return func(req *request) reply {
		if strings.Contains(string(req.Body), text) {
			return a(req)
		}
		return testspace.Answer(req)
	}
}

func (o *outcome) reasons(kind string) string { return strings.Join(o.kind(kind).Reasons, "\n") }

func TestRedEndsWhenItsCauseDoes(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]func(*site){
		"one ask":         func(s *site) { s.on("alarm chart", steps()) },
		"the kind's rate": func(s *site) { s.on("the alarm", cycleInEachScene("ppf")) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 2)
			broken(s)
			for range 3 {
				equal(t, "failed", s.run(1, "gate").failed(), []string{"alarm"})
			}
			s.model(testspace.Answer)
			s.run(0, "gate").kinds("alarm=pass boiler=skipped")
		})
	}
}

func TestModelDriftIsNobodysTheftAndEndsWithIt(t *testing.T) {
	s := newSite(t, 5)
	s.run(0, "gate")
	s.on("alarm chart", func(req *request) reply { // it strays to any rival that is there, and fails with none too
		if i := slices.IndexFunc(req.Tools, func(tool string) bool { return strings.HasSuffix(tool, "_read_chart") && tool != "alarm_read_chart" }); i >= 0 {
			return steps(call(req.Tools[i]))(req)
		}
		return reply{Text: "No."}
	})
	equal(t, "failed at night", s.run(1, "confusion").confusions("").failed(), []string{"alarm"})
	for range 4 {
		equal(t, "failed", s.run(1, "gate").confusions("").failed(), []string{"alarm"})
	}
	s.model(testspace.Answer)
	s.run(0, "gate").kinds("alarm=pass boiler=skipped crane=skipped drill=skipped engine=skipped")
}

func TestAFailureFollowsItsAskThroughEdits(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	weak := obj{"ask": "Show me the alarm chart once more.", "must_pick": "alarm_read_chart"}
	alarm.Asks = append(alarm.Asks, weak)
	s.on("once more", cycle("f"))
	s.run(1, "gate")
	for _, edit := range []func(){
		func() { alarm.Asks[0]["tags"] = "smoke" },
		func() { s.Model["price"] = obj{"input": 1, "output": 1} },
		func() { alarm.Tools[0].Description += " It is quick." },
		func() { weak["ask"] = "Show me the alarm chart once more, please." }, // and with it the derived id
		func() { weak["id"] = "weak" },
	} {
		edit()
		s.on("once more", cycle("ppppppp"+strings.Repeat("f", 17))) // about 30%, with all its luck first
		s.run(1, "gate")
	}
}

func TestGoingBackToAnEarlierPriceDoesNotUndoAWithdrawal(t *testing.T) {
	s, _ := tenCases(t, 1)
	for _, price := range []int{15, 16} {
		s.Model["price"] = obj{"input": price, "output": price}
		s.run(0, "gate --concurrency 20")
	}
	s.on("alarm notes.", steps())
	s.run(1, "confusion")
	s.Model["price"] = obj{"input": 15, "output": 15}
	s.text(1, "versions check").says("withdrawn")
	s.run(1, "gate --concurrency 20")
}

func TestAChangedKindThatProposesOnAnothersThanksFails(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.Kind("hopper").Tools[0].Effect = "propose"
	s.on("Thanks, alarm", whileBound("hopper_read_chart", steps(call("hopper_read_chart")), steps()))
	equal(t, "failed", s.run(1, "gate").confusions("alarm/thanks=hopper_read_chart").failed(), []string{"hopper"})
}

func TestAChangeThatMakesAnothersTurnsDearerFails(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*testspace.Kind){
		"an intent": func(k *testspace.Kind) { k.Fields["intents"] = []obj{{"name": "boil", "description": "Boiling."}} },
		"a long description": func(k *testspace.Kind) {
			k.Tools[0].Description += " It is " + strings.Repeat("very ", 200) + "quick."
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := tenCases(t, 2)
			s.sides(func(req *request) reply {
				r := testspace.Answer(req)
				if r.Usage = (&mockmodel.Usage{Input: 5000, Output: 10}); strings.Contains(string(req.Body), "very very") {
					r.Usage.Input = 7500
				}
				return r
			}, testspace.Answer)
			s.run(0, "gate --concurrency 20")
			s.Kind("boiler").Guide += " It is hot."
			equal(t, "cases replayed for a small edit", s.run(0, "gate").turns("for day"), 10)
			change(s.Kind("boiler"))
			r := s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
			holds(t, r.reasons("boiler"), "cost per turn against old")
		})
	}
}

func TestAPassIsEarnedAgainWhenAnotherModelAnswers(t *testing.T) {
	s := newSite(t, 5)
	answersAs := func(name string) { s.model(amended(func(r *reply) { r.Model = name })) }
	answersAs("mock-1")
	s.run(0, "gate")
	answersAs("mock-2")
	night := s.checkout()
	night.run(0, "confusion")
	night.text(0, "versions export --withdrawals -o night.jsonl")
	s.run(0, "versions import", night.path("night.jsonl"))
	s.text(1, "versions check").says("answers as mock-2")
	s.run(0, "gate").kinds("alarm=pass boiler=pass crane=pass drill=pass engine=pass")
	s.run(0, "gate").free()

	answersAs("mock-3") // this time the gate of one changed kind finds it out
	s.Kind("engine").Guide += " It is loud."
	s.run(0, "gate").kinds("alarm=pass boiler=pass crane=pass drill=pass engine=pass")
	s.run(0, "gate").free()
}

func TestAWithdrawalBeatsAPassFromAFastClock(t *testing.T) {
	s := newSite(t, 1)
	elsewhere, night := s.checkout(), s.checkout()
	elsewhere.run(0, "gate")
	tomorrow := `"` + time.Now().AddDate(0, 0, 1).UTC().Format(time.DateOnly) + "T"
	s.Files["ledger.jsonl"] = regexp.MustCompile(`"\d{4}-\d\d-\d\dT`).ReplaceAllString(elsewhere.text(0, "versions export").stdout, tomorrow)
	s.on("alarm chart", steps())
	night.run(1, "confusion")
	night.text(0, "versions export --withdrawals -o night.jsonl")
	s.run(0, "versions import ledger.jsonl", night.path("night.jsonl"))
	s.run(1, "versions check")
	s.model(testspace.Answer)
	s.run(0, "gate").kinds("alarm=pass")
	s.run(0, "versions check")
}

func TestACappedGateAfterARevocationIsResumed(t *testing.T) {
	s := newSite(t, 2)
	s.run(0, "gate")
	s.run(0, "versions revoke alarm")
	s.run(3, "gate --max-calls 5")
	s.run(0, "gate --resume").kinds("alarm=pass boiler=skipped")
}

func TestTheLedgerStaysSmall(t *testing.T) {
	s := newSite(t, 2)
	for _, k := range s.Kinds {
		k.Asks = append(k.Asks, k.MoreAsks(497)...)
		for _, ask := range k.Asks {
			ask["first_call"] = true
		}
	}
	s.on("for day 7.", steps())
	var sizes []int
	for attempt := range 5 {
		if attempt == 4 {
			s.model(testspace.Answer)
		}
		for _, k := range s.Kinds {
			k.Tools[0].Description += fmt.Sprintf(" It has %d parts.", attempt)
		}
		s.run(1-attempt/4, "gate")
		sizes = append(sizes, len(s.text(0, "versions export").stdout))
	}
	if t.Log(sizes); slices.Max(sizes) > 500_000 || sizes[3] > sizes[2]*101/100 {
		t.Errorf("the export has %v bytes after four failed Versions and a pass", sizes)
	}
}

func TestAFailingNightOnAFullDiskIsStillPrinted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs ulimit to stand in for a full disk")
	}
	s := newSite(t, 2)
	s.run(0, "gate")
	s.on("alarm chart", steps())
	s.on("boiler", amended(func(r *reply) { r.Text, r.Delay = strings.Repeat("many words ", 20_000), 200*time.Millisecond }))
	night := exec.CommandContext(t.Context(), "sh", "-c", "trap '' XFSZ; ulimit -f 400; exec thinkyeval confusion")
	night.Dir, night.Env = s.dir, cleanEnv()
	out, _ := night.CombinedOutput() // the exit code says it all
	equal(t, "exit code", night.ProcessState.ExitCode(), 1)
	holds(t, string(out), "FAIL alarm/chart", "could not be stored")
	s.run(1, "versions check alarm")
}

func TestAChangeIsHeldToItsLastPass(t *testing.T) {
	t.Parallel()
	const vague = " It is vague."
	for name, change := range map[string]func(*site){
		"Version": func(s *site) { s.Kind("alarm").Tools[0].Description += vague },
		"posture": func(s *site) { s.Assistant["posture"] = testspace.Posture + vague },
		"core":    func(s *site) { s.Assistant["core_tools"].([]obj)[0]["description"] = "Gives it all." + vague },
		"model":   func(s *site) { s.Model["model"] = "mock" + vague },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(6)...)
			s.Files["suites/release.json"] = obj{"min_pass_rate": 0.6}
			s.on("alarm chart", when(vague, cycle("pppf")))
			s.run(0, "gate")
			change(s)
			r := s.run(1, "gate --concurrency 1")
			holds(t, r.reasons("alarm"), "the asks of alarm_read_chart pass 7", "against 100% with the texts that last passed")
			holds(t, r.stdout, `"edits"`, vague)
			s.run(1, "gate --concurrency 1")
			s.run(0, "gate --force --concurrency 1")
			s.text(0, "versions list").says("forced", "loss accepted", "alarm_read_chart")
			s.run(0, "gate").free()
		})
	}
}

func TestAFallThatTheLastPassSharesIsModelDrift(t *testing.T) {
	s := newSite(t, 1)
	s.Files["suites/release.json"] = obj{"min_pass_rate": 0.6}
	s.run(0, "gate")
	s.Kind("alarm").Tools[0].Description += " It is quick."
	s.on("alarm chart", when("It is quick.", cycle("pppf")))
	old, changed := cycle("pppf"), s.mock.answer
	s.on("alarm chart", func(req *request) reply {
		return map[bool]answer{true: changed, false: old}[strings.Contains(string(req.Body), "It is quick.")](req)
	})
	s.run(0, "gate --concurrency 1").says("model drift")

	s.Kind("alarm").Tools[0].Description += " It is neat."
	s.on("alarm chart", steps())
	holds(t, s.run(1, "gate").reasons("alarm"), "1 ask does not hold", "model drift")
}

func TestALossThatCannotBeCheckedIsUndecided(t *testing.T) {
	s := newSite(t, 1)
	s.Files["suites/release.json"] = obj{"min_pass_rate": 0.6}
	s.run(0, "gate")
	s.Model["base_url"] = s.mock.URL + "/elsewhere"
	s.on("alarm chart", cycle("ppf"))
	holds(t, s.run(3, "gate --concurrency 1").reasons("alarm"), "cannot be played", "--force")
	s.run(0, "gate --force --concurrency 1")
}

func TestWhatNoModelSeesCostsNoCall(t *testing.T) {
	s, _ := tenCases(t, 3)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, obj{"id": "spare", "ask": "Show me the alarm notes now.", "must_pick": "alarm_read_notes"})
	s.run(0, "gate --concurrency 20")
	s.Kind("boiler").Guide += " It is hot." // from here on, alarm's scenes have another neighbour than its samples had
	s.run(0, "gate")
	for _, edit := range []func(){
		func() { alarm.Asks[0]["tags"] = "smoke" },
		func() { alarm.Asks[1]["id"] = "renamed" },
		func() { alarm.Tools[0].Title = "Chart" },
		func() { alarm.Asks = alarm.Asks[:3] },
		func() { s.Model["price"] = obj{"input": 2, "output": 2} },
		func() { s.Files["suites/release.json"] = obj{"margins": obj{"choice": 0.06, "cost": 0.2}} },
	} {
		edit()
		equal(t, "planned calls", s.run(0, "gate --plan").Calls, 0)
		s.run(0, "gate").free()
		s.run(0, "versions check")
	}
	s.Files["suites/release.json"] = obj{"margins": obj{"choice": 0.02}}
	if r := s.run(0, "gate --concurrency 20"); r.turns("for day") == 0 || r.turns("for day") != r.turns("") {
		t.Errorf("a narrower margin took %d turns, %d of them cases", r.turns(""), r.turns("for day"))
	}
	alarm.Asks = append(alarm.Asks, obj{"id": "new", "ask": "Show me the alarm chart now.", "must_pick": "alarm_read_chart"})
	r := s.run(0, "gate")
	equal(t, "turns once an ask is added, and those of it", []int{r.turns(""), r.turns("chart now")}, []int{2, 2})
}

func TestANewPriceIsJudgedOnTheStoredTokens(t *testing.T) {
	s, old := tenCases(t, 1)
	old["model"], s.Models["legacy"] = "legacy", obj{"base_url": s.mock.URL, "model": "legacy", "price": obj{"input": 1, "output": 1}}
	s.Model["price"] = obj{"input": 1, "output": 1}
	s.run(0, "gate --concurrency 20")
	s.Model["price"] = obj{"input": 100, "output": 100}
	s.run(1, "gate").free().comparisons("reading=pass ttfw=pass cost=fail")
}

func TestARepeatIsPricedAsANewMessage(t *testing.T) {
	s, _ := tenCases(t, 1)
	s.Model["price"] = obj{"input": 10, "cached_input": 1, "output": 10}
	var sent sync.Map
	s.sides(func(req *request) reply { // 20% dearer than the baseline, but for the provider's cache of whole requests
		r := testspace.Answer(req)
		r.Usage = &mockmodel.Usage{Input: 6000, Output: 10}
		if _, repeat := sent.LoadOrStore(fmt.Sprint(req.Ask, req.Step), true); repeat {
			r.Usage.CachedInput = 6000
		}
		return r
	}, testspace.Answer)
	s.run(1, "gate --concurrency 20").comparisons("reading=pass ttfw=pass cost=fail")
}

func TestFloors(t *testing.T) {
	s := newSite(t, 1)
	s.on("alarm chart", cycle("ppf"))
	s.on("alarm notes", cycle("ppf"))
	holds(t, s.run(1, "gate").reasons("alarm"), "min_pass_rate is 0.85")
	s.Files["suites/release.json"] = obj{"min_pass_rate": 0.6}
	s.run(0, "gate")
	s.Kind("alarm").Asks[0]["min_pass_rate"] = 0.9
	holds(t, s.run(1, "gate").reasons("alarm"), "1 ask does not hold: chart")
	s.Kind("alarm").Asks[0]["min_pass_rate"] = 90
	s.run(1, "gate").kinds("alarm=refused").says("such as 0.9")
}

func TestAWaivedAskRunsAndCoversNothing(t *testing.T) {
	s := newSite(t, 2)
	s.on("alarm chart.", steps())
	s.Files["suites/release.json"] = obj{"waive": []obj{{"ask": "alarm/chart", "reason": "known to be hard"}}}
	holds(t, s.run(1, "gate").reasons("alarm"), "alarm_read_chart has no must-pick ask")
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(1)...)
	for _, command := range []string{"gate", "confusion", "run"} {
		equal(t, command, s.run(0, command).ask("alarm/chart").Verdict, "fail")
		for _, format := range []string{"text", "markdown", "html", "junit", "json", "csv"} {
			s.text(0, "report --format", format).says("known to be hard")
		}
	}
	s.Files["suites/release.json"] = nil
	s.run(1, "gate")
}

func TestANightHoldsAKindToItsFloor(t *testing.T) {
	s := newSite(t, 8)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(10)...)
	s.run(0, "gate")
	s.on("the alarm", cycle("ppf"))
	r := s.run(1, "confusion --concurrency 1")
	equal(t, "failed", r.failed(), []string{"alarm"})
	holds(t, r.reasons("alarm"), "min_pass_rate")
}

func TestANightFlagsDriftInTimeAndCost(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(30)...)
	var got struct {
		Drifts []struct{ Kind, Metric string }
	}
	s.run(0, "confusion")
	s.model(amended(func(r *reply) { *r = slow(*r); r.Usage = &mockmodel.Usage{Input: 9000, Output: 10} }))
	s.run(0, "confusion --concurrency 32").decode(&got)
	equal(t, "drifts", fmt.Sprint(got.Drifts), "[{alarm ttfw} {alarm cost}]")
}

func TestANightThatSpendsItsBudgetOnAMissIsNotGreen(t *testing.T) {
	s := newSite(t, 12)
	s.Files["suites/nightly.json"] = obj{"max_calls": 12}
	s.model(steps())
	s.run(3, "confusion")
	s.model(testspace.Answer)
	s.run(3, "confusion --max-calls 100")
	s.Files["suites/nightly.json"] = obj{"max_cost": 5}
	equal(t, "turns without a price", s.run(3, "confusion").says("price").turns(""), 1)
	s.Files["suites/nightly.json"] = obj{"max_calls": 200}
	folders, _ := s.shards("confusion", 2)
	s.checkout().run(0, "merge", folders...).says(`"budget_spent": true`)
}

func TestACapIsNoWayToBeRidOfAMiss(t *testing.T) {
	s := newSite(t, 8)
	s.run(0, "gate")
	s.Kind("hopper").Guide += " It is deep."
	s.takes("f")
	s.run(3, "gate --concurrency 1 --max-calls", fmt.Sprint(s.run(0, "gate --plan").Calls)) // in another order, the cap may leave room to prove the miss
	s.takes("pf")
	s.run(1, "gate")
}

func TestKillingAGateIsNoWayToBeRidOfAMiss(t *testing.T) {
	s := newSite(t, 1)
	var failed atomic.Int64
	s.on("alarm chart", func(*request) reply {
		return reply{Text: fmt.Sprintf("Miss %d.", failed.Add(1)), Hang: failed.Load() > 5}
	})
	p := s.start("gate")
	await(t, "the fifth miss to land", func() bool { return failed.Load() > 5 && len(s.filesWith("Miss 5.")) > 0 })
	p.kill()
	s.on("alarm chart", cycle("ppf"+strings.Repeat("f", 20)))
	s.run(1, "gate")
}

func TestAToolThatTheProviderRejectsRefusesItsKindAlone(t *testing.T) {
	s := newSite(t, 3)
	s.model(whileBound("boiler_read_notes", always(reply{
		Status: 400, Body: `{"error":{"message":"Invalid schema for function 'boiler_read_notes': array schema missing items.","type":"invalid_request_error","code":"invalid_function_parameters"}}`,
	}), testspace.Answer))
	r := s.run(1, "gate").kinds("alarm=pass boiler=refused crane=pass")
	equal(t, "tool", r.kind("boiler").Refusals[0].Tool, "boiler_read_notes")
	s.run(1, "run").kinds("alarm=pass boiler=refused crane=pass")
}

func TestAVariantGetsOneAnswer(t *testing.T) {
	s := newSite(t, 2)
	for _, k := range s.Kinds {
		k.Asks = append(k.Asks, k.MoreAsks(17)...)
	}
	price := obj{"input": 1, "output": 1}
	s.Model["price"], s.Models["small"] = price, obj{"base_url": s.mock.URL, "model": "small", "price": price}
	today := func(req *request) reply { return slow(testspace.Answer(req)) }
	for exit, small := range []answer{testspace.Answer, except("boiler notes for", steps())} {
		s.model(func(req *request) reply { return map[bool]answer{true: small, false: today}[req.Model == "small"](req) })
		s.run(exit, "compare --with-model small --concurrency 40").says([]string{"Yes: small does as well", "No: small does worse"}[exit], "against 100.0%")
	}
}

func TestPlanAllowsForTheCache(t *testing.T) {
	s := newSite(t, 3)
	s.Assistant["posture"] = strings.Repeat("Be kind. ", 1000)
	s.Model["price"] = obj{"input": 10, "output": 10}
	uncached := *s.run(0, "gate --plan").CostUSD
	s.Model["price"] = obj{"input": 10, "cached_input": 1, "output": 10}
	if cached := *s.run(0, "gate --plan").CostUSD; cached > uncached/4 || cached < uncached/10 {
		t.Errorf("$%v with a cache at a tenth of the price, and $%v without", cached, uncached)
	}
}
