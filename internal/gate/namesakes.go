package gate

import (
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// This file has the checks for tools of one name in several kinds, which the plain platform allows.

// strandedAsks returns a gap for each ask whose tool the kind has lost, so that its name now means another kind's tool.
func (k *Kind) strandedAsks() (gaps []gap) {
	before := k.texts().Contribution
	for _, ask := range k.asks {
		for _, name := range ask.WantedTools() {
			if !ask.Waived && len(ask.Needs) > 0 && toolOf(&before, k.Prefixed(name)) != nil && toolOf(&k.Contribution, name) == nil {
				gaps = append(gaps, gap{scoring.Undecided, fmt.Sprintf(
					"its tool %s is gone, so its ask %s now wants that of %s: remove the ask, or move it there", name, ask.ID, ask.Needs[0])})
			}
		}
	}
	return gaps
}

// judgeNamesakes leaves a kind undecided if a new tool of its own has put a prefix on another kind's, and that kind has not passed with it.
func (d *Decision) judgeNamesakes() {
	for _, k := range d.Kinds {
		if !k.needsCoverage || !d.recordsPasses {
			continue
		}
		for _, t := range k.Contribution.Tools {
			if t.Name != k.Prefixed(t.OwnName()) || k.lastHad(&t) != nil && k.lastHad(&t).Name == t.Name {
				continue
			}
			for _, other := range d.Kinds {
				if other == k || other.entry == nil || other.passed || other.needsCoverage && d.of(other).verdict == scoring.Pass {
					continue
				}
				if now := toolOf(&other.Contribution, other.Prefixed(t.OwnName())); now != nil && other.lastHad(now) != nil && other.lastHad(now).Name != now.Name {
					d.of(k).add(scoring.Undecided, "its tool %s gives that of %s the name %s, with which %[2]s has not passed", t.OwnName(), other.Name, now.Name)
				}
			}
		}
	}
}
