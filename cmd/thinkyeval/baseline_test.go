package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// baselineDelay keeps Thinky ahead on time however busy the machine is.
const baselineDelay = 300 * time.Millisecond

func slow(r reply) reply {
	if r.Text != "" {
		r.Delay = baselineDelay
	}
	return r
}

func isBaseline(req *request) bool { return strings.Contains(req.System, testspace.BaselinePrompt) }

// addBaseline gives alarm a baseline that picks as well as Thinky, but is slower and dearer.
func (s *site) addBaseline(sets obj) obj {
	old := s.Kind("alarm").Baseline(sets)
	s.Files["suites/baselines/old.json"] = old
	s.sides(testspace.Answer, testspace.Answer)
	return old
}

// sides scripts Thinky and the baseline. Unless a reply says otherwise, the baseline's is slower and dearer.
func (s *site) sides(thinky, old answer) {
	s.model(func(req *request) reply {
		if !isBaseline(req) {
			return thinky(req)
		}
		r := slow(old(req))
		if r.Usage == nil {
			r.Usage = &mockmodel.Usage{Input: 5000, Output: 10}
		}
		return r
	})
}

// except answers rightly, but for the asks that hold text.
func except(text string, a answer) answer {
	return func(req *request) reply {
		if strings.Contains(req.Ask, text) {
			return a(req)
		}
		return testspace.Answer(req)
	}
}

// amended answers rightly, and then changes the reply.
func amended(change func(*reply)) answer {
	return func(req *request) reply {
		r := testspace.Answer(req)
		change(&r)
		return r
	}
}

func tenCases(t *testing.T, kinds int) (*site, obj) {
	s := newSite(t, kinds)
	return s, s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(10)})
}

func TestABaselineIsMatched(t *testing.T) {
	s, old := tenCases(t, 4)
	s.Assistant["now"], s.Kind("alarm").Results["alarm_read_chart"] = "2031-01-04T09:00:00Z", "peak at 80"
	old["kinds"] = []string{"alarm", "boiler"}
	r := s.run(0, "gate").comparisons("reading=pass ttfw=pass cost=pass")
	equal(t, "with no price, the unit", r.Comparisons[2].Unit, "tokens")
	equal(t, "samples a side", r.Comparisons[0].Samples, 40)
	equal(t, "turns of a baseline that two kinds share", r.turns("for day"), 80)
	for _, req := range r.requests {
		if !strings.Contains(req.Ask, "day 0") {
			continue
		}
		holds(t, req.System, "alarm-1", "2031-01-04")
		equal(t, "results", req.Results, []string{"peak at 80"}[:req.Step])
		if isBaseline(req) {
			equal(t, "the baseline's tools", req.Tools, []string{"Old_alarm_read_chart", "Old_alarm_read_notes"})
		} else {
			equal(t, "kinds in Thinky's scene", len(strings.Fields(boundKinds(req))), 3)
		}
	}
	s.run(0, "gate").free()
	old["prompt"] = testspace.BaselinePrompt + " Be brief."
	s.run(0, "versions check crane drill")
	s.run(1, "versions check alarm")
	s.run(1, "versions check boiler")
	lacks(t, s.run(0, "run alarm").stdout, "day-0")
	equal(t, "cases at night", s.run(0, "confusion").turns("for day"), 0)
}

func TestALostCaseIsNotPaidForByGainsElsewhere(t *testing.T) {
	s := newSite(t, 2)
	cases := s.Kind("alarm").MoreAsks(30)
	s.addBaseline(obj{"reading": cases[:20], "later": cases[20:]})
	s.sides(except("day 3.", steps()), func(req *request) reply {
		if strings.Contains(req.Ask, "day 1") || strings.Contains(req.Ask, "day 2") {
			return reply{Text: "No idea."}
		}
		return testspace.Answer(req)
	})
	r := s.run(1, "gate").kinds("alarm=fail boiler=pass").comparisons("reading=fail later=pass ttfw=pass cost=pass")
	equal(t, "lost", slices.Concat(r.Comparisons[0].Lost, r.Comparisons[1].Lost), []string{"day-3"})
	s.text(0, "report").says("day-3")
}

func TestWhatAComparisonDecides(t *testing.T) {
	t.Parallel()
	const right = "reading=pass ttfw=pass "
	tokens := func(n int) answer {
		return amended(func(r *reply) { r.Usage = &mockmodel.Usage{Input: n, Output: 10} })
	}
	outage := always(reply{Status: 500})
	for name, c := range map[string]struct {
		thinky, old answer
		exit        int
		want        string
	}{
		"20% dearer":              {tokens(6000), testspace.Answer, 1, right + "cost=fail"},
		"dearer within a margin":  {tokens(5300), testspace.Answer, 1, right + "cost=fail"},
		"as dear":                 {tokens(5000), testspace.Answer, 0, right + "cost=pass"},
		"no output is not free":   {amended(func(r *reply) { r.Usage = &mockmodel.Usage{Input: 10} }), testspace.Answer, 3, right + "cost=undecided"},
		"no usage is not free":    {amended(func(r *reply) { r.NoUsage = true }), testspace.Answer, 3, right + "cost=undecided"},
		"both sides score nought": {except("for day", steps()), steps(), 3, "reading=undecided ttfw=pass cost=pass"},
		"one case is down":        {except("day 3.", outage), testspace.Answer, 3, "reading=undecided ttfw=undecided cost=undecided"},
		"the baseline is down":    {testspace.Answer, outage, 3, "reading=undecided ttfw=undecided cost=undecided"},
		"slower": {
			except("for day", amended(func(r *reply) { r.Delay = 2 * baselineDelay })), testspace.Answer, 1, "reading=pass ttfw=fail cost=pass",
		},
		"arguments against the schema": {
			except("day 0.", steps(call("alarm_read_chart", `{"limit":"x"}`))), testspace.Answer, 1, "reading=fail ttfw=pass cost=pass",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := tenCases(t, 1)
			s.Model["limits"] = obj{"attempts": 1}
			s.sides(c.thinky, c.old)
			s.run(c.exit, "gate --concurrency 20").comparisons(c.want)
			s.run(min(c.exit, 1), "versions check alarm")
		})
	}
}

func TestBothSidesAreScoredOnNamesAlone(t *testing.T) {
	s := newSite(t, 1)
	cases := s.Kind("alarm").MoreAsks(10)
	for _, c := range cases {
		c["args"] = obj{"limit": 99}
	}
	old := s.addBaseline(obj{"reading": cases})
	old["tools"] = []obj{
		{"name": "GetAll", "counts_as": []string{"alarm_read_chart", "alarm_read_notes"}, "input_schema": obj{"type": "object", "required": []string{"name"}}},
		{"name": "Ping"},
	}
	s.sides(except("day 3.", steps()), steps(call("Ping"), call("GetAll", `{"name":"x"}`)))
	equal(t, "lost", s.run(1, "gate --concurrency 20").Comparisons[0].Lost, []string{"day-3"})
}

func TestCostOnAnotherModelNeedsAPrice(t *testing.T) {
	s, old := tenCases(t, 1)
	s.Models["legacy"], s.Models["next"] = obj{"base_url": s.mock.URL, "model": "legacy"}, obj{"base_url": s.mock.URL, "model": "next"}
	old["model"] = "legacy"
	r := s.run(3, "gate --model next --concurrency 20").comparisons("reading=pass ttfw=pass cost=undecided")
	for _, req := range r.requests {
		equal(t, "model", req.Model, map[bool]string{true: "legacy", false: "next"}[isBaseline(req)])
	}
	delete(old, "model")
	for _, req := range s.run(0, "gate --model next --concurrency 20").requests {
		equal(t, "model", req.Model, "next")
	}
}

func TestTooFewCasesProveNothing(t *testing.T) {
	s := newSite(t, 1)
	s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(2)})
	s.Files["suites/release.json"] = obj{"max_samples": 3}
	s.run(3, "gate").kinds("alarm=undecided")
}

func TestASetThatNeedsARefusedKindIsUndecided(t *testing.T) {
	s := newSite(t, 2)
	old := s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(10), "steam": s.Kind("boiler").MoreAsks(10)})
	old["tools"] = append(old["tools"].([]obj), s.Kind("boiler").Baseline(nil)["tools"].([]obj)...)
	s.ReviewList["boiler_read_chart"] = nil
	equal(t, "alarm", s.run(3, "gate alarm --concurrency 20").kind("alarm").Verdict, "undecided")
}

func TestABaselineThatCouldNeverPassIsAnError(t *testing.T) {
	s, old := tenCases(t, 1)
	old["tools"] = old["tools"].([]obj)[:1]
	s.run(2, "gate").says("alarm_read_notes")
}

func TestARequiredBaseline(t *testing.T) {
	s := newSite(t, 2)
	holds(t, strings.Join(strings.Fields(s.text(0, "gate").stdout), " "), "no baseline")
	s.Files["suites/release.json"] = obj{"require_baseline": "alarm"}
	equal(t, "alarm", s.run(1, "gate").kind("alarm").Verdict, "fail")
	s.run(0, "versions check boiler")
}

func TestAChangedKindAnswersForABaselineThatItShares(t *testing.T) {
	s := newSite(t, 2)
	old := s.addBaseline(obj{"reading": s.Kind("alarm").MoreAsks(20)})
	old["kinds"] = []string{"alarm", "boiler"}
	s.run(0, "gate --concurrency 20")
	s.Kind("boiler").Guide += " It is large."
	s.sides(except("day 3.", steps()), testspace.Answer)
	s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
}

func TestInCIABaselineOnTheBuiltInModelIsRefused(t *testing.T) {
	s, old := tenCases(t, 1)
	old["model"], s.env = "builtin", []string{"CI=true"}
	s.run(2, "gate").says("builtin")
}

func TestAMistypedKindCannotDetachABaseline(t *testing.T) {
	s, old := tenCases(t, 1)
	old["kinds"] = "alram"
	s.run(2, "gate").says("alram")
}

func TestAWrongThinkyIsNotHiddenByItsOwnOutages(t *testing.T) {
	s, _ := tenCases(t, 1)
	s.Model["limits"] = obj{"attempts": 1}
	s.sides(except("day 0.", func(req *request) reply {
		if req.Step == 0 {
			return call("read_docs")
		}
		return reply{Status: 400, Body: `{"error":{"message":"Too long."}}`}
	}), testspace.Answer)
	s.run(3, "gate --concurrency 20").kinds("alarm=undecided")
}

func TestTimeOfAWordlessThinkyIsUnknown(t *testing.T) {
	s := newSite(t, 1)
	cases := s.Kind("alarm").MoreAsks(20)
	for _, c := range cases {
		c["first_call"] = true
	}
	s.addBaseline(obj{"reading": cases})
	s.run(3, "gate --concurrency 20").comparisons("reading=pass ttfw=undecided cost=pass")
}

func TestZeroUsageIsNotFree(t *testing.T) {
	s, _ := tenCases(t, 1)
	s.sides(amended(func(r *reply) { r.Usage = &mockmodel.Usage{} }), testspace.Answer)
	s.run(3, "gate --concurrency 20").comparisons("reading=pass ttfw=pass cost=undecided")
}

func TestAForbiddenCallDoesNotTieWithAMiss(t *testing.T) {
	t.Parallel()
	forbidden := steps(call("alarm_read_notes"))
	for name, c := range map[string]struct {
		thinky, old answer
		exit        int
	}{
		"only the assistant makes it":                {forbidden, steps(), 1},
		"both make it":                               {forbidden, steps(call("Old_alarm_read_notes")), 0},
		"the baseline only says too much":            {forbidden, steps(reply{Text: "A zebra."}), 1},
		"the baseline picks well, and says too much": {steps(), steps(call("Old_alarm_read_chart"), reply{Text: "A zebra."}), 0},
		"both only miss":                             {steps(), steps(), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Kind("alarm").Tools[1].Effect = "propose"
			hard := obj{"id": "hard", "ask": "Probe this.", "must_pick": "alarm_read_chart", "must_not_pick": "alarm_read_notes", "never_says": "zebra"}
			s.addBaseline(obj{"reading": append(s.Kind("alarm").MoreAsks(10), hard)})
			s.sides(except("Probe", c.thinky), except("Probe", c.old))
			if o := s.text(c.exit, "gate --concurrency 20"); c.exit == 1 {
				o.says("Lost cases", "which the ask forbids")
			}
		})
	}
}

func TestANeighbourCannotTurnABaselinesMissedCaseIntoAForbiddenCall(t *testing.T) {
	s := newSite(t, 2)
	hard := obj{"id": "hard", "ask": "Probe this.", "must_pick": "alarm_read_chart", "must_not_pick": "alarm_read_notes"}
	s.addBaseline(obj{"reading": append(s.Kind("alarm").MoreAsks(10), hard)})
	s.sides(except("Probe", when("It is loud.", steps(call("alarm_read_notes")))), except("Probe", steps()))
	s.run(0, "gate --concurrency 20")
	s.Kind("boiler").Guide += " It is loud."
	s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
}

func TestAVariantThatIsNotListedIsSentToTheBaseURL(t *testing.T) {
	s := newSite(t, 1)
	s.try("compare --with-model other --base-url", s.mock.URL)
	if !slices.ContainsFunc(s.mock.drain(), func(req *request) bool { return req.Model == "other" }) {
		t.Error("no request named the variant's model")
	}
}

func TestWhatBothSidesMissDoesNotHideAMissingCall(t *testing.T) {
	s := newSite(t, 1)
	s.addBaseline(obj{"reading": append(s.Kind("alarm").MoreAsks(10), obj{"id": "hard", "ask": "Probe this.", "must_pick": []string{"alarm_read_chart", "alarm_read_notes"}, "says": "80"})})
	s.sides(except("Probe", steps()), except("Probe", steps(call("Old_alarm_read_chart"))))
	s.run(1, "gate --concurrency 20").says("on hard both miss")
}
