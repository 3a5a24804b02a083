package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func (o *outcome) asks(want string) {
	o.t.Helper()
	var got []string
	for _, a := range o.Asks {
		got = append(got, a.Kind+"/"+a.ID)
	}
	o.same("asks", got, want)
}

func TestChoosingWhichAsksRun(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks[1]["tags"], s.Kind("boiler").Asks[0]["tags"] = "smoke", []string{"slow", "smoke"}
	s.run(0, "run alarm").asks("alarm/chart alarm/notes alarm/thanks")
	s.run(0, "run alarm/chart boiler/thanks").asks("alarm/chart boiler/thanks")
	s.run(0, "run --tag smoke").asks("alarm/notes boiler/chart")
	s.run(0, "run boiler --tag smoke").asks("boiler/chart")
	for line, named := range map[string]string{
		"run alram": "alram", "gate alarm bolier": "bolier", "confusion alram": "alram", "versions check alram": "alram",
		"run alarm/chrat": "chrat", "run --tag smok": "smok", "gate --tag smok": "smok", "run alarm --tag slow": "slow",
	} {
		s.run(2, line).says(named)
	}

	s.on("notes", steps())
	s.run(1, "run")
	s.on("alarm notes", testspace.Answer)
	s.run(1, "run --failed").asks("alarm/notes boiler/notes")
	s.model(testspace.Answer)
	s.run(0, "run --failed").asks("boiler/notes")
}

func TestAnAskThatIsInNoFile(t *testing.T) {
	s := newSite(t, 2)
	const text = "Show me the alarm chart for today."
	r := s.text(0, "run alarm --ask", text).says("alarm_read_chart")
	equal(t, "turns of other asks", r.turns("")-r.turns(text), 0)
	s.run(0, "run alarm --must-pick alarm_read_chart --ask", text)
	s.run(1, "run alarm --must-pick alarm_read_notes --ask", text)
	s.run(1, "run alarm --must-not-pick * --ask", text)
	s.run(2, "run alarm --must-pick alarm_read_chrat --ask", text).says("alarm_read_chart")
}

func TestDerivedIDsSurviveReordering(t *testing.T) {
	s := newSite(t, 1)
	asks := s.Kind("alarm").Asks
	for _, ask := range asks {
		delete(ask, "id")
	}
	s.on("notes", steps())
	before := s.run(1, "run")
	asks[0], asks[1] = asks[1], asks[0]
	equal(t, "verdicts by id", s.run(1, "run").verdicts(), before.verdicts())
}

func TestWatchRerunsOnlyWhatAnEditTouched(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C")
	}
	s := newSite(t, 2)
	s.Kind("alarm").Asks[1]["ask"] = "Anything written down?"
	p := s.start("run alarm --watch")
	await(t, "the first run", func() bool { return strings.Contains(p.stderr.String(), "Watching") })
	s.mock.drain()
	s.Kind("alarm").Asks[1]["ask"] = "Show me the alarm notes."
	s.save()
	await(t, "the fix to be seen", func() bool { return strings.Contains(strings.ToLower(p.stdout.String()), "fixed") })
	must(t, p.Process.Signal(os.Interrupt))
	r := p.wait(130)
	equal(t, "turns, and those of the edited ask", []int{r.turns(""), r.turns("alarm notes")}, []int{2, 2})
}

func TestAModelCanBeTriedWithNoEdit(t *testing.T) {
	s := newSite(t, 1)
	s.Assistant["model"] = "builtin"
	equal(t, "model", s.run(0, "run --model tiny --base-url", s.mock.URL).requests[0].Model, "tiny")
	s.env = []string{"OPENAI_BASE_URL=" + s.mock.URL, "OPENAI_API_KEY=sk-0123456789"}
	equal(t, "key", s.run(0, "run --model tiny").requests[0].Header.Get("Authorization"), "Bearer sk-0123456789")
}

func TestRunOffersAForbiddenToolThatIsNotOnTheReviewListYet(t *testing.T) {
	s := newSite(t, 2)
	s.ReviewList["boiler_read_chart"] = nil
	s.probe(obj{"must_not_pick": "boiler_read_chart"})
	s.on("Probe", whileBound("boiler_read_chart", steps(call("boiler_read_chart")), steps()))
	s.run(1, "run alarm").says("called boiler_read_chart")
}
