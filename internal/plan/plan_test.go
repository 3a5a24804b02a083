package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/turntest"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func all(*turn.Kind) bool { return true }

func planner(t testing.TB, kinds int, loads func(i int) []workspace.Loading) *Planner {
	made := make([]*workspace.Kind, kinds)
	for i := range made {
		made[i] = turntest.Kind(fmt.Sprintf("k%04d", i), loads(i)...)
	}
	return New(turntest.Side(t, 8, made...))
}

func twoOrThree(i int) []workspace.Loading {
	return slices.Repeat([]workspace.Loading{workspace.LoadOpenPanel}, 2+i%2)
}

func mustPick(k *turn.Kind) []*workspace.Ask {
	return []*workspace.Ask{{ID: "a", MustPick: workspace.Picks(k.Tools[0].Spec.Name)}}
}

func TestEveryRivalIsMetOnceWithAllToolsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	choices := []workspace.Loading{workspace.LoadOpenPanel, workspace.LoadOpenPanel, workspace.LoadSelected, workspace.LoadSearch}
	for range 30 {
		p := planner(t, 2+rng.IntN(20), func(int) (loads []workspace.Loading) {
			for range 1 + rng.IntN(1+rng.IntN(14)) {
				loads = append(loads, choices[rng.IntN(len(choices))])
			}
			return loads
		})
		for _, k := range p.side.Catalog.Kinds {
			asks := mustPick(k)
			var met []string
			for _, b := range slices.Concat(p.Staged(k, asks, Staging{}), p.Pairs(k, asks, all, true)) {
				bound := p.side.Bound(p.Scene(k, asks[0], b.Staging))
				for _, name := range b.Meets {
					if unbound(k, bound)+unbound(p.side.Catalog.Kind(name), bound) > 0 {
						t.Fatalf("%s meets %s with tools missing", k.Name, name)
					}
				}
				if len(bound) > workspace.MaxToolsPerTurn && len(b.Meets) > 1 {
					t.Fatalf("%d tools are bound to fit %v in one scene", len(bound), b.Meets)
				}
				met = append(met, b.Meets...)
			}
			slices.Sort(met)
			if want := len(p.side.Catalog.Kinds) - 1; len(met) != want || len(slices.Compact(met)) != want {
				t.Fatalf("%s meets %v, want %d rivals once each", k.Name, met, want)
			}
		}
	}
}

// No packing can beat the rivals' tools divided by the room.
func TestPackingIsWithinATenthOfTheBest(t *testing.T) {
	p := planner(t, 100, twoOrThree)
	for _, k := range p.side.Catalog.Kinds {
		room := 11 - len(k.Tools)
		best := (250 - len(k.Tools) + room - 1) / room
		if got := len(p.Pairs(k, mustPick(k), all, false)); got*10 > best*11 {
			t.Errorf("%s: %d scenes, and the best is at least %d", k.Name, got, best)
		}
	}
}

func TestScenes(t *testing.T) {
	p := planner(t, 8, twoOrThree)
	k := p.side.Catalog.Kind("k0002")
	for staging, want := range map[*Staging]string{
		{}: "k0002 focused, k0001 in view, k0003 in view",
		{Beside: true, Rivals: []string{"k0007"}}: "k0002 focused, k0007 in view",
		{Harder: workspace.RivalFocused}:          "k0001 focused, k0002 in view, k0003 in view",
		{Harder: workspace.BehindTab}:             "k0001 focused, k0003 in view, k0002 behind a tab",
		{Harder: workspace.PanelClosed}:           "k0001 focused, k0003 in view",
		{Harder: workspace.FullList}:              "k0001 in view, k0003 in view, k0005 in view, k0002 in view",
	} {
		if got := p.Scene(k, &workspace.Ask{}, *staging).String(); got != want {
			t.Errorf("%+v:\n got %s\nwant %s", *staging, got, want)
		}
	}
}

func TestRotationKeepsTheLeadersAndMovesTheRest(t *testing.T) {
	batches := make([]Batch, 6)
	for i := range batches {
		batches[i] = Batch{Asks: make([]*workspace.Ask, 10), likeness: float64(i)}
	}
	rotated, next := Rotate(batches, 3, 25, 33)
	var order []string
	for _, b := range rotated {
		order = append(order, fmt.Sprint(b.likeness, ":", len(b.Asks)))
	}
	if want := []string{"0:10", "1:10", "3:7", "4:10", "5:10", "2:10", "3:3"}; next(15) != 33 || next(25) != 38 || next(50) != 23 || !slices.Equal(order, want) {
		t.Errorf("the order is %v, want %v; the next offsets are %d, %d and %d", order, want, next(15), next(25), next(50))
	}
}

func TestShards(t *testing.T) {
	for _, bad := range []string{"0/4", "5/4", "2", "a/b", "1/0", "1/2/3"} {
		if _, err := ParseShard(bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
	if s, err := ParseShard("2/3"); err != nil || s.String() != "2/3" || s.Has(0) || !s.Has(1) || s.Has(2) || !s.Has(4) {
		t.Errorf("2/3: %+v, %v", s, err)
	}
}

func BenchmarkPairsOfAThousandKinds(b *testing.B) {
	p := planner(b, 1000, twoOrThree)
	for b.Loop() {
		for _, k := range p.side.Catalog.Kinds {
			p.Pairs(k, mustPick(k), all, false)
		}
	}
}
