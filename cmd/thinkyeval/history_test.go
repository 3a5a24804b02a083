package main

import (
	"os"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/history"
)

func (s *site) history(args ...string) (h history.History) {
	s.t.Helper()
	s.text(0, "history --json", args...).decode(&h)
	return h
}

func TestHistoryOutlivesRunsAndJoinsTheLedgersOfGatesAndNights(t *testing.T) {
	gates := newSite(t, 2)
	gates.Model["price"] = obj{"input": 1, "output": 2}
	holds(t, gates.text(0, "history").stdout, "no night is on record", "The monthly cost of nights and gates is unknown")
	calls := len(gates.run(0, "gate").requests)
	gates.run(0, "gate") // it spends nothing, so it is not counted

	nights := gates.checkout()
	calls += len(nights.run(0, "confusion").requests)
	nights.Assistant["posture"] = "Be brief."
	nights.Kind("boiler").Guide += " It is hot."
	nights.on("alarm chart", steps())
	calls += len(nights.run(1, "confusion").requests) + len(nights.run(1, "confusion").requests)
	nights.text(0, "versions export -o", gates.path("night.jsonl"))
	gates.run(0, "versions import night.jsonl night.jsonl")
	must(t, os.RemoveAll(gates.path("results/runs")))

	h := gates.history()
	equal(t, "format, nights, gates and calls", []int{h.Format, len(h.Nights), h.Month.Gates.Runs, h.Month.Gates.Calls + h.Month.Nights.Calls}, []int{1, 3, 1, calls})
	equal(t, "pass rates", []float64{h.Nights[0].PassRate.Value, h.Nights[1].PassRate.Value}, []float64{1, 6.0 / 7})
	equal(t, "changes", h.Nights[1].Changes, []history.Change{{What: "posture"}, {What: "version", Kind: "boiler", To: h.Kinds[1].Version}})
	equal(t, "failures", h.Failures, []history.Failure{{Kind: "alarm", Ask: "chart", Since: h.Nights[1].At, Run: h.Nights[1].Run, Last: h.Nights[2].At, Times: 2}})
	equal(t, "the pass rate at its gate", h.Versions[0].Gate.PassRate.Value, 1)
	equal(t, "the ask's pass rate", gates.history("alarm/chart").Nights[2].PassRate.Value, 0)
	holds(t, gates.text(0, "history alarm").stdout, "alarm/chart", "2 times. New that night: posture.", "withdrawn")

	gates.text(0, "history -o out/history.html")
	holds(t, gates.read("out/history.html"), "<svg", "Spend per day", "alarm/chart")
	holds(t, gates.text(2, "history -o history.csv").stderr, "end history.csv in .html")
	holds(t, gates.text(2, "history alram").stderr, "it has alarm, boiler")
}

func TestAResumedNightIsOneNightAndItsSpendAddsUp(t *testing.T) {
	s := newSite(t, 2)
	calls := len(s.run(3, "confusion --max-calls 4 --concurrency 1").requests)
	equal(t, "the cut night is partial", s.history().Nights[0].Partial, true)
	calls += len(s.run(0, "confusion --resume").requests)
	h := s.history()
	equal(t, "nights and calls", []int{len(h.Nights), h.Month.Nights.Calls}, []int{1, calls})
	equal(t, "the resumed night is partial", h.Nights[0].Partial, false)
	equal(t, "its cost per turn, with no price", h.Nights[0].TurnUSD, nil)
}
