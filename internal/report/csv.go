package report

import (
	"bufio"
	"encoding/csv"
	"math"
	"strconv"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

const csvColumns = "type,kind,id,verdict,samples,passed,unscored,ttfw_ms,cost_usd,ask,wants,taken_by," +
	"baseline,set,unit,baseline_value,thinky_value,difference,low,high,detail,run"

// csvChars is under the 32,767 that a spreadsheet's cell holds.
const csvChars = 16_000

// A csvRow is one line of the file. What is unknown, or does not apply, stays empty.
type csvRow struct {
	sort, kind, id, verdict                           string
	tally                                             *result.Tally
	ttfw, cost                                        *float64
	ask, wants, takenBy, baseline, set, unit          string
	baselineValue, thinkyValue, difference, low, high *float64
	samples                                           int // where there is no tally
	detail                                            string
}

func writeCSV(w *bufio.Writer, in Input) error {
	v := view.View{Result: in.Result, MaxRows: math.MaxInt}
	out := csv.NewWriter(w)
	_ = out.Write(strings.Split(csvColumns, ",")) // Error reports it
	add := func(r csvRow) { _ = out.Write(append(r.cells(), csvText(v.Run))) }
	for _, a := range v.Asks {
		add(csvRow{
			sort: "ask", kind: a.Kind, id: a.ID, verdict: string(a.Verdict), tally: &a.Tally, ttfw: a.TTFWMs, cost: a.CostUSD,
			ask: a.Text, wants: a.Wants, detail: view.Cause(view.Worst(a)),
		})
	}
	addBaselineRows(v, add)
	for _, c := range v.Confusions {
		add(csvRow{sort: "confusion", kind: c.Kind, id: c.ID, tally: &c.Tally, ask: c.Text, takenBy: c.TakenBy, detail: c.Reproduce})
	}
	for _, waiver := range v.Waivers {
		kind, id, _ := strings.Cut(waiver.Ask, "/")
		add(csvRow{sort: "waiver", kind: kind, id: id, takenBy: waiver.TakenBy, detail: waiver.Reason})
	}
	for _, k := range v.Kinds {
		add(csvRow{sort: "kind", kind: k.Kind, id: k.Version, verdict: string(k.Verdict), detail: strings.Join(view.KindReasons(k), "; ")})
	}
	add(csvRow{sort: "run", id: v.Command, verdict: string(v.Verdict), samples: v.Totals.Samples, cost: v.CostUSD, detail: Closing(v.Result)})
	out.Flush()
	return out.Error()
}

func addBaselineRows(v view.View, add func(csvRow)) {
	for _, c := range v.Cases {
		add(csvRow{
			sort: "case", id: c.ID, tally: &c.Thinky, ask: c.Text, wants: c.Wants, baseline: c.Baseline, set: c.Set,
			unit: "share", baselineValue: passShare(c.Other), thinkyValue: passShare(c.Thinky),
		})
	}
	for _, c := range v.Comparisons {
		row := csvRow{
			sort: "comparison", id: string(c.Metric), verdict: string(c.Verdict), samples: c.Samples, baseline: c.Baseline,
			unit: c.Unit, baselineValue: c.BaselineValue, thinkyValue: c.ThinkyValue,
			difference: c.Difference, low: c.Low, high: c.High, detail: v.Remarks(c),
		}
		if c.Set != nil {
			row.set = *c.Set
		}
		add(row)
	}
}

func passShare(t result.Tally) *float64 {
	if t.Samples == 0 {
		return nil
	}
	return new(float64(t.Passed) / float64(t.Samples))
}

func (r csvRow) cells() []string {
	counts := make([]string, 3)
	if r.tally != nil {
		counts = []string{strconv.Itoa(r.tally.Samples), strconv.Itoa(r.tally.Passed), strconv.Itoa(r.tally.Unscored)}
	} else if r.samples > 0 {
		counts[0] = strconv.Itoa(r.samples)
	}
	return []string{
		r.sort, csvText(r.kind), csvText(r.id), r.verdict, counts[0], counts[1], counts[2], csvNumber(r.ttfw), csvNumber(r.cost),
		csvText(r.ask), csvText(r.wants), csvText(r.takenBy), csvText(r.baseline), csvText(r.set), r.unit,
		csvNumber(r.baselineValue), csvNumber(r.thinkyValue), csvNumber(r.difference), csvNumber(r.low), csvNumber(r.high),
		csvText(r.detail),
	}
}

// csvText keeps a text on one line, and puts an apostrophe before what a spreadsheet would take for a formula.
func csvText(s string) string {
	s = terminal.Line(terminal.Clip(s, csvChars))
	if strings.IndexAny(s, "=+-@＝＋－＠") == 0 {
		return "'" + s
	}
	return s
}

func csvNumber(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(math.Round(*x*1e9)/1e9, 'f', -1, 64)
}
