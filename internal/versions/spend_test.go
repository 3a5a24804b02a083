package versions

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/testkit"
)

func spentOn(l *Ledger) Spending {
	var day Day
	for _, e := range testkit.Value(l.Events(Spent)) {
		day = day.Union(Read[Day](&e))
	}
	return day.Total()
}

func gateAt(n int) Event {
	return GateSpent(fmt.Sprintf("run-%03d", n), time.Unix(0, 0), Spend{Calls: 10, USD: new(0.25)})
}

func TestGatesCountOnceHoweverLedgersAreMerged(t *testing.T) {
	rng, ledgers := rand.New(rand.NewPCG(3, 4)), []*Ledger{newLedger(t), newLedger(t), newLedger(t)}
	var exports [][]Event
	for n := range listedGates {
		l := ledgers[rng.IntN(len(ledgers))]
		if n > 0 && rng.IntN(2) == 0 {
			testkit.Value(l.Import(exports[rng.IntN(n)]))
		}
		record(t, l, gateAt(n))
		exports = append(exports, testkit.Value(l.Export()))
	}
	all := newLedger(t)
	for _, i := range rng.Perm(len(exports)) {
		testkit.Value(all.Import(exports[i]))
	}
	if got, want := spentOn(all), (Spending{Runs: listedGates, Calls: 10 * listedGates, USD: 0.25 * listedGates}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestADayOfGatesIsOneLineOfBoundedSize(t *testing.T) {
	l := newLedger(t, GateSpent("run", time.Unix(0, 0), Spend{Calls: 1}))
	early := testkit.Value(l.Export())
	for n := range 2 * listedGates {
		record(t, l, gateAt(n))
	}
	testkit.Value(l.Import(early))
	events := testkit.Value(l.Export())
	if got, want := spentOn(l), (Spending{Runs: 65, Calls: 641, USD: 16, Unpriced: 1}); got != want || len(events) != 1 || len(Read[Day](&events[0]).Gates) != listedGates {
		t.Errorf("got %+v, want %+v, in\n%s", got, want, text(t, l))
	}
}
