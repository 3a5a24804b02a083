package main

import "testing"

func TestThePageShowsEachAsksOwnSystemMessage(t *testing.T) {
	s := newSite(t, 1)
	s.Assistant["bare"] = true
	s.Kinds[0].Asks[0]["system"], s.Kinds[0].Asks[1]["system"] = "Answer as a pilot.", "Answer as a baker."
	s.run(0, "run --samples 1")
	s.text(0, "report --format html").says("Answer as a pilot.", "Answer as a baker.")
}
