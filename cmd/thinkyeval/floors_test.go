package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// missing answers rightly, but for a share of the turns. Which those are depends only on the ask and on its number of turns so far.
func missing(share float64) answer {
	var mu sync.Mutex
	dice := map[string]*rand.Rand{}
	return func(req *request) reply {
		mu.Lock()
		defer mu.Unlock()
		if dice[req.Ask] == nil {
			dice[req.Ask] = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(req.Ask))))
		}
		if req.Step == 0 && dice[req.Ask].Float64() < share {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	}
}

func TestAnAskWithTwoScenesCountsOnceForItsKindsFloor(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Tools[1].Load = "search"
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(40)...)
	for n := range 30 {
		alarm.Asks = append(alarm.Asks, obj{"ask": fmt.Sprint("Thanks ", n), "must_not_pick": "*"})
	}
	s.on("for day", missing(0.3))
	s.run(1, "gate").says("of the time together")
}

func TestAGateTestsTheFloorOfAnUnchangedKindWhoseScreensFallUnderIt(t *testing.T) {
	onBothPlatforms(t, 2, func(_ *testing.T, s *site) {
		alarm := s.Kind("alarm")
		alarm.Asks = append(alarm.Asks, alarm.MoreAsks(30)...)
		s.run(0, "gate")
		s.on("for day", missing(0.3))
		s.Kind("boiler").Guide += " It is hot."
		s.run(1, "gate").kinds("alarm=fail boiler=pass").says("of the time together")
		s.run(1, "versions check alarm")
	})
}

func TestAChangeThatTakesAnotherKindJustUnderItsFloorFailsEachTime(t *testing.T) {
	s := newSite(t, 2)
	alarm, guide := s.Kind("alarm"), s.Kind("boiler").Guide
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(60)...)
	s.Files["suites/release.yaml"] = "min_pass_rate: 0.98"
	s.run(0, "gate")
	s.on("for day", when("It is hot.", missing(0.05)))
	s.Kind("boiler").Guide += " It is hot."
	for range 2 {
		s.run(1, "gate").kinds("alarm=skipped boiler=fail").says("beside its change the asks of alarm")
	}
	s.Kind("boiler").Guide = guide
	s.run(0, "gate")
}

func TestAnAskThatHasMissedMustClearAHigherBarWhenItIsGivenAFloor(t *testing.T) {
	t.Parallel()
	for key, value := range (obj{"critical": true, "min_pass_rate": 0.95}) {
		t.Run(key, func(t *testing.T) {
			s := newSite(t, 1)
			ask := s.Kind("alarm").MoreAsks(1)[0]
			s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, ask)
			turns := 0
			s.on("for day", func(req *request) reply {
				if req.Step == 0 {
					turns++
				}
				if turns == 1 || turns > 30 && turns%2 == 0 {
					return reply{Text: "I cannot."}
				}
				return testspace.Answer(req)
			})
			s.run(0, "gate --concurrency 1")
			ask[key] = value
			s.run(1, "gate --concurrency 1")
		})
	}
}

func TestAGateThatSparesAsksDoesNotCallThemRemoved(t *testing.T) {
	s := newSite(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks = append(alarm.Asks, alarm.MoreAsks(10)...)
	s.run(0, "gate")
	alarm.Asks[len(alarm.Asks)-1]["ask"] = testspace.ShowMe("alarm", "notes", 99)
	lacks(t, s.text(0, "gate").says("12 asks passed before").stdout, "ask removed")
}

func TestALostBaselineIsPlayedAgainOnceTheKindThatWasBlamedIsGone(t *testing.T) {
	t.Parallel()
	for name, drifted := range map[string]bool{"the model drifted": true, "that kind was the cause": false} {
		t.Run(name, func(t *testing.T) {
			s, _ := tenCases(t, 1)
			s.run(0, "gate --concurrency 20")
			s.sides(except("for day", func(req *request) reply {
				if drifted || strings.Contains(req.System, "boiler") {
					return reply{Text: "I cannot."}
				}
				return testspace.Answer(req)
			}), testspace.Answer)
			s.Add(2)
			s.run(1, "gate --concurrency 20").kinds("alarm=skipped boiler=fail")
			s.Kinds = s.Kinds[:1]
			s.run(1, "versions check")
			if drifted {
				s.run(1, "gate --concurrency 20").kinds("alarm=fail").says("against old")
				return
			}
			s.run(0, "gate --concurrency 20")
			s.run(0, "gate").free()
		})
	}
}
