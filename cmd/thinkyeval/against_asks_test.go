package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// loudly answers the probe with now once the alarm's guide says that it is loud, and with before until then.
func loudly(s *site, before, now answer) {
	s.on("Probe", func(req *request) reply {
		if strings.Contains(req.System, "It is loud.") {
			return now(req)
		}
		return before(req)
	})
}

func TestAgainstDoesNotExcuseAnAskThatChangedWithItsTool(t *testing.T) {
	t.Parallel()
	const chart = "alarm_read_chart"
	limit := func(req *request) reply { return steps(call(chart, `{"limit":`+req.Ask[len(req.Ask)-1:]+`}`))(req) }
	wanting := func(n string) obj {
		return obj{"ask": "Probe " + n, "must_pick": chart, "args": obj{"limit": json.Number(n)}}
	}
	friday := steps(call(chart), reply{Text: "On Friday."})
	for name, c := range map[string]struct {
		was, is     obj
		before, now answer
		exit        int
	}{
		"reworded, and now wrong":        {wanting("3"), wanting("4"), limit, steps(call(chart, `{"limit":1}`)), 1},
		"reworded, and right on both":    {wanting("3"), wanting("4"), limit, limit, 0},
		"unedited, and wrong on both":    {wanting("3"), wanting("3"), steps(), steps(), 0},
		"a phrase is mended, and missed": {obj{"must_pick": chart, "says": "Firday"}, obj{"must_pick": chart, "says": "Friday"}, friday, steps(call(chart)), 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			alarm := s.Kind("alarm")
			s.probe(c.was)
			loudly(s, c.before, c.now)
			s.commitAll()
			alarm.Asks = alarm.Asks[:len(alarm.Asks)-1]
			s.probe(c.is)
			alarm.Guide += " It is loud."
			alarm.Tools[0].Schema = json.RawMessage(`{"type":"object","properties":{"limit":{"type":"integer"},"verbose":{"type":"boolean"}}}`)
			lacks(t, s.text(c.exit, againstHead).stdout, " won ")
		})
	}
}

func TestAgainstHoldsANewToolToItsFloorThoughItsAskReusesAnID(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	s.commitAll()
	alarm.Tools[1].Name, alarm.Asks[1]["must_pick"], alarm.Asks[1]["ask"] = "alarm_read_bell", "alarm_read_bell", "Probe the bell."
	s.on("Probe", steps())
	s.run(1, againstHead).says("cannot show that it failed before")
}

func TestATagDoesNotSpareANewToolItsAsk(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	alarm.Asks[0]["tags"] = "smoke"
	s.commitAll()
	bell := *alarm.Tools[0]
	bell.Name, alarm.Tools = "alarm_read_bell", append(alarm.Tools, &bell)
	s.run(3, againstHead+" --tag smoke").says("alarm_read_bell has no must-pick ask")
}

func TestAgainstTellsOneUnaskedCallFromAnother(t *testing.T) {
	t.Parallel()
	read, change := call("alarm_read_chart"), call("alarm_read_notes")
	for name, c := range map[string]struct {
		key         string
		before, now answer
		exit        int
	}{
		"a read twice, and now a proposal twice":   {"exactly", steps(read, read, change), steps(read, change, change), 1},
		"a proposal twice, and now three times":    {"exactly", steps(read, change, change), steps(read, change, change, change), 1},
		"a proposal that ran, and now does not":    {"critical", steps(call("alarm_read_totals")), steps(call("alarm_read_totals", `{"limit":"x"}`)), 0},
		"a proposal that was turned away now runs": {"critical", steps(call("alarm_read_totals", `{"limit":"x"}`)), steps(call("alarm_read_totals")), 1},
		"a read twice on both sides":               {"exactly", steps(read, read, change), steps(read, read, change), 0},
		"no call, and now the proposal first":      {"in_order", steps(), steps(change, read), 1},
		"no call, and now only the read":           {"in_order", steps(), steps(read), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			totals := *s.Kind("alarm").Tools[1]
			totals.Name, totals.Effect, s.Kind("alarm").Tools = "alarm_read_totals", "propose", append(s.Kind("alarm").Tools, &totals)
			s.Kind("alarm").Tools[1].Effect = "propose"
			s.probe(obj{"must_pick": []string{"alarm_read_chart", "alarm_read_notes"}, c.key: true})
			loudly(s, c.before, c.now)
			s.commitAll()
			s.Kind("alarm").Guide += " It is loud."
			s.run(c.exit, againstHead)
		})
	}
}

func TestAgainstTellsOneWrongArgumentFromAnother(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, now string
		exit        int
	}{
		"a second one is wrong":      {`{"order":7,"sum":{"cents":1}}`, `{"order":8,"sum":{"cents":1}}`, 1},
		"it was missing, and is now": {`{"sum":{"cents":5}}`, `{"order":8,"sum":{"cents":5}}`, 1},
		"a part is now wrong":        {`{"order":7}`, `{"order":7,"sum":{"cents":1}}`, 1},
		"it is wrong in another way": {`{"order":8,"sum":{"cents":5}}`, `{"order":9,"sum":{"cents":5}}`, 0},
		"one of two is mended":       {`{"order":8,"sum":{"cents":1}}`, `{"order":7,"sum":{"cents":1}}`, 0},
		"less is missing":            {`{"order":7}`, `{"order":7,"sum":{}}`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			refund := s.Kind("alarm").Tools[1]
			refund.Effect, refund.Schema = "propose", json.RawMessage(`{"type":"object","properties":{"order":{"type":"integer"},"sum":{"type":"object"}}}`)
			s.probe(obj{"must_pick": refund.Name, "args": obj{"order": 7, "sum": obj{"cents": 5}}})
			loudly(s, steps(call(refund.Name, c.before)), steps(call(refund.Name, c.now)))
			s.commitAll()
			s.Kind("alarm").Guide += " It is loud."
			s.run(c.exit, againstHead)
		})
	}
}

func TestAgainstIsUndecidedIfAnErrorHidesHowAnAskNowFails(t *testing.T) {
	s := newBranch(t, 1)
	s.Model["limits"], s.Kind("alarm").Tools[1].Effect = obj{"attempts": 1}, "propose"
	s.probe(obj{"must_pick": "alarm_read_chart"})
	loudly(s, steps(call("alarm_read_notes"), call("alarm_read_chart")), steps(call("alarm_read_notes"), reply{Status: 400}))
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	s.run(3, againstHead)
}

func TestAgainstIsUndecidedOnAChangedToolThatIsNeverPicked(t *testing.T) {
	s := newBranch(t, 1)
	s.on("alarm notes", steps())
	s.commitAll()
	s.Kind("alarm").Tools[0].Description += " It is loud."
	s.run(0, againstHead)
	s.Kind("alarm").Tools[1].Description += " It is loud."
	s.run(3, againstHead).says("alarm_read_notes has changed, and none of its asks passes")
}

func TestAKindThatIsRefusedOnBothSidesExcusesNoChange(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	alarm.Tools[0].Description = "Reads."
	s.commitAll()
	s.run(0, againstHead)
	s.Assistant["posture"] = "You are loud."
	s.run(3, againstHead)
	alarm.Fields["context"] = obj{"nodeLookup": "alarm-2"}
	s.run(1, againstHead)
}

func TestReadsOutOfOrderDoNotExcuseAnEarlyProposal(t *testing.T) {
	s := newBranch(t, 1)
	s.Kind("alarm").Tools[1].Effect = "propose"
	s.probe(obj{"must_pick": []string{"read_docs", "alarm_read_chart", "alarm_read_notes"}, "in_order": true})
	docs, chart, change := call("read_docs"), call("alarm_read_chart"), call("alarm_read_notes")
	loudly(s, steps(chart, docs, change), steps(change, docs, chart))
	s.commitAll()
	s.Kind("alarm").Guide += " It is loud."
	s.run(1, againstHead)
}

func TestOneWrongProposalDoesNotExcuseAnother(t *testing.T) {
	t.Parallel()
	docs, first, second := call("read_docs"), call("alarm_read_chart"), call("alarm_read_notes")
	either := obj{"any": []string{"alarm_read_chart", "alarm_read_notes"}}
	for name, c := range map[string]struct {
		ask         obj
		before, now answer
	}{
		"too early":                 {obj{"must_pick": []string{"read_docs", "alarm_read_chart", "alarm_read_notes"}, "in_order": true}, steps(docs, second, first), steps(first, second, docs)},
		"once too often, under any": {obj{"must_pick": either}, steps(first, first), steps(first, second)},
		"too early, under any":      {obj{"must_pick": []any{"read_docs", either}, "in_order": true}, steps(first, docs), steps(second, docs)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t, 1)
			alarm := s.Kind("alarm")
			alarm.Tools[0].Effect, alarm.Tools[1].Effect = "propose", "propose"
			s.probe(c.ask)
			loudly(s, c.before, c.now)
			s.commitAll()
			alarm.Guide += " It is quiet."
			s.run(0, againstHead)
			alarm.Guide += " It is loud."
			s.run(1, againstHead)
		})
	}
}

func TestAgainstSaysThatItDoesNotPlayANewAskOfAnUnchangedKind(t *testing.T) {
	s := newBranch(t, 1)
	s.commitAll()
	s.probe(obj{"must_pick": "alarm_read_chart"})
	s.text(0, againstHead).says("new asks are not played")
}

func TestAgainstTakesAReorderedMustPickForTheSameAsk(t *testing.T) {
	s := newBranch(t, 1)
	alarm := s.Kind("alarm")
	s.probe(obj{"must_pick": []string{"alarm_read_chart", "alarm_read_notes"}})
	s.on("Probe", steps())
	s.commitAll()
	alarm.Asks[len(alarm.Asks)-1]["must_pick"] = []string{"alarm_read_notes", "alarm_read_chart"}
	alarm.Guide += " It is loud."
	s.run(0, againstHead)
}
