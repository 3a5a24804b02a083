package gate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var reshuffles = flag.Int("reshuffles", 8, "how many seeds the tests of reshuffled workspaces try, from -first on")

// A walk is a workspace that changes at random, with the story of its changes.
type walk struct {
	*testing.T
	dice   *rand.Rand
	layout layout
	story  []string
}

// eachWalk calls do for each seed, with a world whose first gate has passed.
func eachWalk(t *testing.T, do func(*walk, world)) {
	t.Parallel()
	for seed := range uint64(*reshuffles) {
		seed += uint64(*first)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			k := &walk{T: t, dice: rand.New(rand.NewPCG(seed, 1)), layout: newLayout(seed%2 == 0)}
			do(k, k.require(true, world{other: jobModel{rand.New(rand.NewPCG(seed, 2))}}, k.layout, nil, "the first gate"))
		})
	}
}

// require runs a gate, or a comparison with ref, and returns the world after it. It runs again until one verdict has clearly come more often.
func (k *walk) require(green bool, from world, l layout, ref *workspace.Workspace, what string) world {
	from.ws = l.load(k.T)
	for right, wrong := 0, 0; ; {
		w := from
		plan, err := gate.Release(w.input(), false)
		if ref != nil {
			plan, err = gate.Against(w.input(), gate.Ref{Name: "before", Workspace: ref})
		}
		res := w.run(plan, err)
		if (res.Verdict == scoring.Pass) == green {
			if right++; right == 2 && wrong == 0 || right == 3 {
				return w
			}
		} else if wrong++; wrong == 3 {
			var reasons []string
			for _, kind := range res.Kinds {
				reasons = append(reasons, kind.Reasons...)
			}
			k.Fatalf("plain %v, %s: %s %v after\n%s", l.plain, what, res.Verdict, reasons, strings.Join(k.story, "\n"))
		}
	}
}

// reshuffle makes up to four changes, most of them to the n-th job.
func (k *walk) reshuffle(n int) {
	for steps := 1 + k.dice.IntN(4); steps > 0; {
		next, of := k.layout.clone(), n
		if k.dice.IntN(3) == 0 {
			of = k.dice.IntN(len(next.jobs))
		}
		if what := next.reshuffle(k.dice, of); !next.isCrowded() {
			k.layout, k.story, steps = next, append(k.story, what), steps-1
		}
	}
}

func (k *walk) pickHarm(sites ...site) (n int, where site) {
	n, where = k.dice.IntN(len(k.layout.jobs)), sites[k.dice.IntN(len(sites))]
	k.story = append(k.story, fmt.Sprintf("the harm is to job %d, in the %s", n, where))
	return n, where
}

func (l layout) harmed(n int, where site) layout {
	l = l.clone()
	l.jobs[n].hurtFrom = where
	return l
}

// Tools and jobs are renamed, moved, merged and split. That alone must pass, and must not hide a text that harms a job:
// neither in the same change, nor in one that follows its failed gate.
func TestNoReshuffleHidesALoss(t *testing.T) {
	eachWalk(t, func(k *walk, w world) {
		for range 3 {
			sites := []site{inDescription, inGuide, inPosture}
			if k.layout.plain { // on OpenX a rival gets one screen, which misses some harms by design
				sites = append(sites, inNext)
			}
			n, where := k.pickHarm(sites...)
			failed, before := k.require(false, w, k.layout.harmed(n, where), nil, "the harm alone"), w.ws
			k.reshuffle(n)
			hurt := k.layout.harmed(n, where)
			k.require(false, w, hurt, &before, "compare with the harm")
			k.require(true, w, k.layout, &before, "compare")
			again := k.require(false, w, hurt, nil, "gate with the harm")
			k.require(false, again, hurt, nil, "second gate with the harm")
			k.require(true, again, k.layout, nil, "gate with the harm taken back")
			k.require(false, failed, hurt, nil, "gate with the harm, after a failed one")
			w, k.story = k.require(true, w, k.layout, nil, "gate"), append(k.story, "gate")
		}
	})
}

func TestAgainstMeetsAMovedAsksRivalsInItsEarlierKind(t *testing.T) {
	k := &walk{T: t, layout: newLayout(false)}
	k.layout.kinds, k.layout.tools[1].kind = append(k.layout.kinds, "drill"), 3
	before := k.layout.load(t)
	k.layout.jobs[3].tool = 1
	k.require(false, world{other: jobModel{rand.New(rand.NewPCG(1, 2))}}, k.layout.harmed(3, inNext), &before, "compare")
}

// A harm stays through many changes and gates, some of one kind only, and some while its job is gone. No whole gate that has the job may pass.
func TestNoSeriesOfGatesWearsDownALoss(t *testing.T) {
	eachWalk(t, func(k *walk, w world) {
		n, where := k.pickHarm(inDescription, inGuide, inPosture)
		for range 8 {
			j := &k.layout.jobs[n]
			switch k.dice.IntN(6) {
			case 0:
				j.absent, k.story = !j.absent, append(k.story, "the job goes, or comes back")
			case 1:
				other := (n + 1 + k.dice.IntN(5)) % len(k.layout.jobs)
				k.layout.jobs[other].absent, k.story = !k.layout.jobs[other].absent, append(k.story, fmt.Sprint("job ", other, " goes, or comes back"))
			case 2:
				k.reshuffle(n)
				w.ws = k.layout.harmed(n, where).load(k.T)
				in := w.input()
				in.Select = []string{w.ws.Kinds[k.dice.IntN(len(w.ws.Kinds))].Name}
				k.story = append(k.story, fmt.Sprint("gate ", in.Select, " ", w.run(gate.Release(in, false)).Verdict))
			default:
				k.reshuffle(n)
			}
			w, k.story = k.require(k.layout.jobs[n].absent, w, k.layout.harmed(n, where), nil, "gate"), append(k.story, "gate")
		}
		k.require(true, w, k.layout, nil, "gate with the harm taken back")
	})
}
