package scoring

// A Tally counts samples.
type Tally struct {
	Samples  int `json:"samples"` // scored
	Passed   int `json:"passed"`
	Unscored int `json:"unscored,omitempty"`
}

// Count tallies outcomes.
func Count(outcomes []*Outcome) Tally {
	var t Tally
	for _, o := range outcomes {
		t.Add(o)
	}
	return t
}

// Add counts one more outcome.
func (t *Tally) Add(o *Outcome) {
	switch {
	case !o.Scored():
		t.Unscored++
	case o.Passed:
		t.Samples++
		t.Passed++
	default:
		t.Samples++
	}
}

// Failed is the number of scored samples that did not pass.
func (t Tally) Failed() int { return t.Samples - t.Passed }

// Sampling says how many samples one ask takes in one scene.
type Sampling struct {
	Min, Max int
	Critical bool // no sample may fail
	// Screen is for a scene that is one among thousands. One passed sample is
	// enough; and a failure must lead by four, or chance alone would give some every night.
	Screen bool
	// Suspect is for an ask that has failed much like this before. Its passes
	// must lead by six, or be all that the cap allows, so that luck does not clear it.
	Suspect bool
}

// Holds decides one ask in one scene, or says Undecided if it needs another sample.
//
// Sampling until one side leads by two decides about as well as a majority of
// five, in little over two samples for an ask that is nearly sure.
func (s Sampling) Holds(t Tally) Verdict {
	lead, deficit := t.Passed-t.Failed(), 2
	if s.Screen {
		deficit = 4
	}
	switch {
	case s.Critical && t.Failed() > 0:
		return Fail
	case s.Suspect:
		return s.clears(lead, s.Max-t.Samples)
	case s.Screen && t.Passed > 0 && t.Failed() == 0:
		return Pass
	case t.Samples < min(s.Min, s.Max):
		return Undecided
	case lead >= 2, lead >= 1 && t.Samples >= s.Max:
		return Pass
	case lead <= -deficit, t.Samples >= s.Max:
		return Fail
	}
	return Undecided
}

func (s Sampling) clears(lead, left int) Verdict {
	switch needed := min(6, s.Max); {
	case lead >= needed:
		return Pass
	case lead <= -2, lead+left < needed:
		return Fail
	}
	return Undecided
}

// Worst returns the verdict that stands when both apply: a failure over a doubt, and a doubt over a pass.
func Worst(a, b Verdict) Verdict {
	switch {
	case a == Fail, b == Fail, a == Refused, b == Refused:
		return Fail
	case a == Undecided, b == Undecided:
		return Undecided
	}
	return Pass
}
