package scoring

import (
	"math"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func TestTimeRunsThroughToolStepsAndLeavesOutWaiting(t *testing.T) {
	const ms = time.Millisecond
	var o Outcome
	o.Measure([]Step{
		{Intent: true, Timing: model.Timing{FirstToken: new(5 * ms), FirstWord: new(5 * ms), Total: 10 * ms}},
		{Timing: model.Timing{FirstToken: new(20 * ms), FirstCall: new(30 * ms), Total: 100 * ms, Waited: 2000 * ms}},
		{Timing: model.Timing{FirstToken: new(10 * ms), FirstWord: new(50 * ms), Total: 900 * ms}},
	}, nil)
	if *o.FirstTokenMs != 30 || *o.FirstCallMs != 40 || *o.TTFWMs != 160 || o.WaitedMs != 2000 {
		t.Errorf("token %v, call %v, word %v, waited %v", *o.FirstTokenMs, *o.FirstCallMs, *o.TTFWMs, o.WaitedMs)
	}
}

func TestCost(t *testing.T) {
	price := &workspace.Price{Input: 3, CachedInput: new(0.30), CacheWrite: new(3.75), Output: 15}
	cached := &model.Usage{Input: 10000, CachedInput: new(9000), Output: 100}
	unknown := math.NaN()
	for _, c := range []struct {
		name   string
		usages []*model.Usage
		price  *workspace.Price
		want   float64
	}{
		{"1,000 at 3, 9,000 at 0.30 and 100 at 15", []*model.Usage{cached}, price, 0.0072},
		{"every step", []*model.Usage{cached, cached}, price, 0.0144},
		{"cache writes", []*model.Usage{{Input: 1000, CacheWrite: new(800)}}, price, 0.0036},
		{"no cached price", []*model.Usage{cached}, &workspace.Price{Input: 3, Output: 15}, 0.0315},
		{"the provider's figure", []*model.Usage{{Input: 1, CostUSD: new(0.5)}, cached}, price, 0.5072},
		{"a figure of 0", []*model.Usage{{Input: 1000, CostUSD: new(0.0)}}, price, 0.003},
		{"a figure of 0 and no price", []*model.Usage{{Input: 1000, CostUSD: new(0.0)}}, nil, unknown},
		{"no price", []*model.Usage{cached}, nil, unknown},
		{"a step without usage", []*model.Usage{cached, nil}, price, unknown},
	} {
		var steps []Step
		for _, u := range c.usages {
			steps = append(steps, Step{Usage: u})
		}
		var o Outcome
		o.Measure(steps, c.price)
		if (o.CostUSD == nil) != math.IsNaN(c.want) || math.Abs(orElse(o.CostUSD, unknown)-c.want) > 1e-12 || o.TTFWMs != nil {
			t.Errorf("%s: got %v, want %v, and no time", c.name, orElse(o.CostUSD, unknown), c.want)
		}
	}
}
