package testspace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
)

// NewNoisy returns a workspace for a Noisy model. Each kind has three tools with eight, six
// and two must-pick asks, of which the last tool proposes a change, and four must-not asks.
func NewNoisy(kinds int, baseURL string) *Space {
	s := New(0, baseURL)
	for range kinds {
		s.AddNoisy()
	}
	return s
}

// AddNoisy adds one more kind like those of NewNoisy.
func (s *Space) AddNoisy() *Kind {
	k := s.Add(3)
	k.Tools[2].Effect, k.Results[freeTool], k.Asks = "propose", freeResult, nil
	for tool, asks := range []int{8, 6, 2} {
		for day := range asks {
			k.Asks = append(k.Asks, Obj{"id": fmt.Sprint(nouns[tool], "-", day), "ask": ShowMe(k.Name, nouns[tool], day), "must_pick": k.Tools[tool].Name})
		}
	}
	for day := range 4 {
		k.Asks = append(k.Asks, Obj{"id": fmt.Sprint("thanks-", day), "ask": fmt.Sprintf("Thanks for the %s help on day %d.", k.Name, day), "must_not_pick": "*"})
	}
	return k
}

// ShowMe is the text of an ask that must pick the tool KIND_read_NOUN.
func ShowMe(kind, noun string, day int) string {
	return fmt.Sprintf("Show me the %s %s for day %d.", kind, noun, day)
}

const (
	freeTool   = "read_docs"
	freeResult = "the docs"
	quirkMark  = " It has the mark "
)

// Renamed may be added to a tool's name. A Noisy still knows the tool.
const Renamed = "_v2"

// Noisy plays a model with ordinary noise. Nine asks in ten pass 97 to 99 times in 100, and the
// tenth 70 to 90. A third of the misses call the tool of some rival that is bound, although no
// rival lowers any pass rate. In 15 turns of 100 it calls a free tool first.
type Noisy struct {
	// Perfect takes all that noise away, but not the quirks.
	Perfect bool

	seed   uint64
	mu     sync.Mutex
	rng    *rand.Rand
	rates  map[string]float64
	quirks []Quirk
	drift  Quirk
}

// A Quirk changes how the model does on the asks that hold a text.
type Quirk struct {
	Asks  string
	Rate  func(usual float64) float64 // their pass rate; nil to leave it
	Taker string                      // a tool that, if it is bound, takes a share of them
	Takes float64
}

// At is the Rate of a Quirk that sets the pass rate.
func At(rate float64) func(float64) float64 { return func(float64) float64 { return rate } }

// NewModel returns a Noisy. The seed fixes each ask's pass rate, and the luck of a run that takes one sample at a time.
func NewModel(seed uint64) *Noisy {
	return &Noisy{seed: seed, rng: rand.New(rand.NewPCG(seed, 0)), rates: map[string]float64{}}
}

// Mark returns a sentence for a description, a guide or the posture. The quirk holds whenever the model is sent that sentence.
func (n *Noisy) Mark(q Quirk) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.quirks = append(n.quirks, q)
	return quirkMark + strconv.Itoa(len(n.quirks)-1) + "."
}

// Drift makes a quirk hold whatever the model is sent. The zero Quirk ends that.
func (n *Noisy) Drift(q Quirk) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.drift = q
}

// rate is an ask's usual pass rate. It depends only on the seed and the ask.
func (n *Noisy) rate(ask string) float64 {
	if n.Perfect {
		return 1
	}
	if n.rates[ask] == 0 {
		var key uint64
		for _, b := range []byte(ask) {
			key = key*1099511628211 + uint64(b)
		}
		dice := rand.New(rand.NewPCG(n.seed, key))
		if n.rates[ask] = 0.97 + 0.02*dice.Float64(); dice.IntN(10) == 0 {
			n.rates[ask] = 0.7 + 0.2*dice.Float64()
		}
	}
	return n.rates[ask]
}

// Answer is Pick for a mock server.
func (n *Noisy) Answer(req *mockmodel.Request) mockmodel.Reply {
	if tool := n.Pick(req.Ask, req.Results, req.Tools, string(req.Body)); tool != "" {
		return mockmodel.Reply{Calls: []mockmodel.Call{{Name: tool}}}
	}
	return mockmodel.Reply{Text: "Here you are."}
}

// Complete is Pick for a run in memory. It implements model.Model.
func (n *Noisy) Complete(_ context.Context, req *model.Request) (*model.Reply, error) {
	if err := req.Admit(); err != nil {
		return nil, err
	}
	tools, texts := make([]string, len(req.Tools)), make([]string, len(req.Tools), len(req.Tools)+1)
	for i, t := range req.Tools {
		tools[i], texts[i] = t.Name, t.Description
	}
	var results []string
	for _, m := range req.Messages {
		if m.Role == model.ToolRole {
			results = append(results, m.Text)
		}
	}
	reply := &model.Reply{Message: model.Message{Role: model.Assistant, Text: "Here you are."}}
	if tool := n.Pick(req.Messages[0].Text, results, tools, append(texts, req.System)...); tool != "" {
		reply.Message = model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "c", Name: tool, Args: "{}"}}}
	}
	return reply, nil
}

// Pick returns the tool to call next, or "" to answer. It is given the ask, the results of the turn's calls so far, the bound tools and the texts that were sent.
func (n *Noisy) Pick(ask string, results, tools []string, texts ...string) string {
	if len(results) > 0 && !strings.Contains(results[len(results)-1], freeResult) {
		return ""
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(results) == 0 && !n.Perfect && n.rng.Float64() < 0.15 && slices.Contains(tools, freeTool) {
		return freeTool
	}
	rate := n.rate(ask)
	for _, q := range n.quirksIn(texts) {
		switch {
		case !strings.Contains(ask, q.Asks):
		case q.Rate != nil:
			rate = q.Rate(rate)
		case slices.Contains(tools, q.Taker) && n.rng.Float64() < q.Takes:
			return q.Taker
		}
	}
	words := strings.Fields(ask)
	kind, right, wrong := words[3], words[3]+"_read_"+words[4], ""
	if words[0] == "Thanks" {
		right, wrong = "", kind+"_read_"+nouns[0]
	}
	if renamed := right + Renamed; slices.Contains(tools, renamed) {
		right = renamed
	}
	if n.rng.Float64() < rate {
		return right
	}
	// Only a call that proposes a change can fail another kind's must-not ask.
	rivals := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return !strings.Contains(tool, "_read_") || strings.HasPrefix(tool, kind+"_") || right == "" && !strings.HasSuffix(tool, nouns[2])
	})
	if len(rivals) > 0 && n.rng.IntN(3) == 0 {
		return rivals[n.rng.IntN(len(rivals))]
	}
	return wrong
}

func (n *Noisy) quirksIn(texts []string) []Quirk {
	quirks := []Quirk{n.drift}
	for _, text := range texts {
		for _, rest, found := strings.Cut(text, quirkMark); found; _, rest, found = strings.Cut(rest, quirkMark) {
			number, _, _ := strings.Cut(rest, ".")
			if i, err := strconv.Atoi(number); err == nil && i < len(n.quirks) {
				quirks = append(quirks, n.quirks[i])
			}
		}
	}
	return quirks
}
