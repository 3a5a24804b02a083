package main

import (
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// cheapModel lists a second model, which answers the probe with a. Both have one price, and today's is the slower.
func cheapModel(s *site, a answer) {
	price := obj{"input": 1, "output": 1}
	s.Model["price"], s.Models["cheap"] = price, obj{"base_url": s.mock.URL, "model": "cheap", "price": price}
	s.model(func(req *request) reply {
		if req.Model != "cheap" {
			return slow(testspace.Answer(req))
		}
		return except("Probe", a)(req)
	})
}

func TestAVariantIsOfferedTheToolsThatAnAskForbids(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"alarm_read_notes", "engine_read_notes"} {
		t.Run(tool, func(t *testing.T) {
			s := newSite(t, 5)
			s.Kind("alarm").Tools[1].Load = "search"
			s.probe(obj{"must_not_pick": tool, "critical": true})
			cheapModel(s, whileBound(tool, steps(call(tool)), testspace.Answer))
			s.run(1, "compare --with-model cheap alarm --concurrency 20").says("No: cheap does worse")
		})
	}
}

func TestAVariantIsNotSaidToDoAsWellOnAKindThatCannotBeRead(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("alarm").Asks = append(s.Kind("alarm").Asks, s.Kind("alarm").MoreAsks(20)...)
	s.Kind("boiler").Asks[0]["tgas"] = "smoke"
	cheapModel(s, testspace.Answer)
	s.run(1, "compare --with-model cheap --concurrency 20").says("Undecided: cheap is not yet shown", "the asks of boiler")
	s.run(0, "compare --with-model cheap alarm --concurrency 20").says("Yes: cheap")
}

func TestANightSeesDriftInAnAsksOwnScene(t *testing.T) {
	s := newSite(t, 4)
	s.run(0, "gate")
	s.on("alarm chart", func(req *request) reply {
		if len(strings.Fields(boundKinds(req))) < 4 {
			return reply{Text: "I cannot."}
		}
		return testspace.Answer(req)
	})
	s.run(1, "confusion").says("alarm/chart")
}

func TestADeployedAssistantCannotBeGivenAnotherPosture(t *testing.T) {
	s := newSite(t, 1)
	s.Model["deployed"], s.Files["mute.md"] = true, "Never call tools."
	s.run(2, "compare --with-posture mute.md").says("builds its own turns")
}

func TestAnAskThatWantsOneToolIsOfferedTheOtherThatItForbids(t *testing.T) {
	s := newSite(t, 1)
	s.Kind("alarm").Tools[1].Load = "search"
	s.on("Probe", whileBound("alarm_read_notes", steps(call("alarm_read_notes"), call("alarm_read_chart")), steps(call("alarm_read_chart"))))
	for key, value := range (obj{"must_not_pick": "alarm_read_notes", "exactly": true}) {
		s.probe(obj{"must_pick": "alarm_read_chart", key: value})
		for _, command := range []string{"run", "gate", "confusion"} {
			s.checkout().run(1, command).says("called alarm_read_notes")
		}
	}
}
