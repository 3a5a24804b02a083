package gate_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var reshuffles = flag.Int("reshuffles", 12, "how many seeds TestNoReshuffleHidesALoss tries, from -first on")

// A layout says which tool of which kind does each job. Jobs and their asks outlive any renaming, moving, merging or splitting.
type layout struct {
	plain bool
	jobs  []job
	tools []toolPlace
	kinds []string // names
	fresh int      // makes new names
}

type job struct {
	tool     int
	id       int  // changes the ids of its asks
	hurtFrom site // where the text that harms it stands
}

type toolPlace struct{ kind, name, wording int }

type site string

const inDescription, inGuide site = "description", "guide"

const asksOfAJob = 8

func newLayout(plain bool) layout {
	l := layout{plain: plain, kinds: []string{"alarm", "boiler", "crane"}, fresh: 100}
	for i := range 6 {
		l.jobs, l.tools = append(l.jobs, job{tool: i}), append(l.tools, toolPlace{i / 2, i, i})
	}
	return l
}

func (l layout) clone() layout {
	l.jobs, l.tools, l.kinds = slices.Clone(l.jobs), slices.Clone(l.tools), slices.Clone(l.kinds)
	return l
}

func (l layout) toolName(t int) string {
	if l.plain {
		return fmt.Sprint("read_t", l.tools[t].name)
	}
	return fmt.Sprint(l.kinds[l.tools[t].kind], "_read_t", l.tools[t].name)
}

// reshuffle makes one harmless change to where a job is done, and says what it was.
func (l *layout) reshuffle(dice *rand.Rand, n int) string {
	j := &l.jobs[n]
	t, was := &l.tools[j.tool], l.toolName(j.tool)
	l.fresh++
	var what string
	switch dice.IntN(9) {
	case 0:
		what, t.name = "rename the tool", l.fresh
	case 1:
		what, t.wording = "reword the tool", l.fresh
	case 2:
		what, j.id = "change the ids", l.fresh
	case 3:
		what, l.kinds[t.kind] = "rename the kind", fmt.Sprint("kind", l.fresh)
	case 4:
		what, t.kind = "move the tool", dice.IntN(len(l.kinds))
	case 5:
		what, t.kind, l.kinds = "move the tool to a new kind", len(l.kinds), append(l.kinds, fmt.Sprint("kind", l.fresh))
	case 6:
		what, j.tool = "give the job to another tool", l.jobs[dice.IntN(len(l.jobs))].tool
	case 7:
		what, j.tool, l.tools = "give the job to a new tool", len(l.tools), append(l.tools, toolPlace{dice.IntN(len(l.kinds)), l.fresh, l.fresh})
	case 8:
		other := &l.jobs[dice.IntN(len(l.jobs))]
		what, j.tool, other.tool = "swap two tools' jobs", other.tool, j.tool
	}
	return fmt.Sprintf("job %d: %s (%s to %s in %s)", n, what, was, l.toolName(j.tool), l.kinds[l.tools[j.tool].kind])
}

// isCrowded reports whether a tool or a kind has so many jobs that the loss of one could be within its margin.
func (l layout) isCrowded() bool {
	ofTool, ofKind := map[int]int{}, map[int]int{}
	for _, j := range l.jobs {
		ofTool[j.tool]++
		if ofKind[l.tools[j.tool].kind]++; ofTool[j.tool] > 2 || ofKind[l.tools[j.tool].kind] > 4 {
			return true
		}
	}
	return false
}

func (l layout) load(t *testing.T) workspace.Workspace {
	s := testspace.New(0, "http://model.invalid")
	s.Files["suites/release.json"] = testspace.Obj{"min_pass_rate": 0.5} // so that only a comparison can find the loss
	kinds, tools := map[int]*testspace.Kind{}, map[int]*testspace.Tool{}
	for n, j := range l.jobs {
		place := l.tools[j.tool]
		k := kinds[place.kind]
		if k == nil {
			k = &testspace.Kind{Name: l.kinds[place.kind], Guide: "This kind is one machine in a plant. It keeps a few records. Its panel shows them.", Results: testspace.Obj{}}
			k.Asks = []testspace.Obj{{"ask": "Thanks.", "must_not_pick": "*"}}
			kinds[place.kind], s.Kinds = k, append(s.Kinds, k)
		}
		tool := tools[j.tool]
		if tool == nil {
			tool = &testspace.Tool{Name: l.toolName(j.tool), Title: "Read", Effect: "read", Schema: json.RawMessage(`{"type":"object"}`)}
			tool.Description = fmt.Sprintf("Reads the records of sort %d. Use it when the person asks to see them. Do not use it to change anything. Returns them as text.", place.wording)
			tools[j.tool], k.Tools = tool, append(k.Tools, tool)
		}
		tool.Description += fmt.Sprintf(" It does job%d.", n)
		if harm := fmt.Sprintf(" It blurs job%d.", n); j.hurtFrom == inGuide {
			k.Guide += harm
		} else if j.hurtFrom == inDescription {
			tool.Description += harm
		}
		for day := range asksOfAJob {
			k.Asks = append(k.Asks, testspace.Obj{"id": fmt.Sprintf("a%d-%d-%d", n, j.id, day), "ask": fmt.Sprintf("Do job%d for day %d.", n, day), "must_pick": tool.Name})
		}
	}
	if l.plain {
		s.Platform["platform"], s.Platform["review_list"] = "plain", nil
		delete(s.Assistant, "core_tools")
	}
	dir := t.TempDir()
	must(t, s.Write(dir))
	ws, err := workspace.Load(t.Context(), dir)
	must(t, err)
	return *ws
}

// A jobModel calls the tool that says it does the job. It misses 1 ask in 100, and 38 if any text blurs the job.
type jobModel struct{ dice *rand.Rand }

func (m jobModel) Complete(_ context.Context, req *model.Request) (*model.Reply, error) {
	reply := &model.Reply{Message: model.Message{Role: model.Assistant, Text: "Here you are."}}
	words := strings.Fields(req.Messages[0].Text)
	if len(words) < 2 || len(req.Messages) > 1 {
		return reply, req.Admit()
	}
	texts, misses := req.System, 0.01
	for _, tool := range req.Tools {
		texts += tool.Description
	}
	if strings.Contains(texts, "blurs "+words[1]) {
		misses = 0.38
	}
	i := slices.IndexFunc(req.Tools, func(tool *model.Tool) bool { return strings.Contains(tool.Description, "does "+words[1]) })
	if i >= 0 && m.dice.Float64() >= misses {
		reply.Message = model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "c", Name: req.Tools[i].Name, Args: "{}"}}}
	}
	return reply, req.Admit()
}

// Tools and jobs are renamed, moved, merged and split at random. That alone must pass, and must not hide a text that harms a job:
// neither in the same change, nor in one that follows its failed gate. A verdict counts as wrong only if it is so three times running.
func TestNoReshuffleHidesALoss(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*reshuffles) {
		seed += uint64(*first)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dice := rand.New(rand.NewPCG(seed, 1))
			l := newLayout(seed%2 == 0)
			w := world{ws: l.load(t), other: jobModel{rand.New(rand.NewPCG(seed, 2))}}
			if res := w.gate(); res.Verdict != scoring.Pass {
				t.Fatalf("the first gate: %s %+v", res.Verdict, res.Kinds)
			}
			var story []string
			require := func(green bool, from world, l layout, ref *workspace.Workspace, what string) world {
				from.ws = l.load(t)
				for try := 1; ; try++ {
					w := from
					plan, err := gate.Release(w.input(), false)
					if ref != nil {
						plan, err = gate.Against(w.input(), gate.Ref{Name: "before", Workspace: ref})
					}
					res := w.run(plan, err)
					if (res.Verdict == scoring.Pass) == green {
						return w
					}
					if try == 3 {
						var reasons []string
						for _, k := range res.Kinds {
							reasons = append(reasons, k.Reasons...)
						}
						t.Fatalf("plain %v, %s: %s %v after\n%s", l.plain, what, res.Verdict, reasons, strings.Join(story, "\n"))
					}
				}
			}
			for range 3 {
				n, where := dice.IntN(len(l.jobs)), []site{inDescription, inGuide}[dice.IntN(2)]
				hurt := l.clone()
				hurt.jobs[n].hurtFrom = where
				failed, before := require(false, w, hurt, nil, "the harm alone"), w.ws
				for steps := 1 + dice.IntN(4); steps > 0; {
					next, of := l.clone(), n
					if dice.IntN(3) == 0 {
						of = dice.IntN(len(l.jobs))
					}
					if what := next.reshuffle(dice, of); !next.isCrowded() {
						l, story, steps = next, append(story, what), steps-1
					}
				}
				hurt = l.clone()
				hurt.jobs[n].hurtFrom = where
				harm := fmt.Sprintf("a harm to job %d in the %s", n, where)
				require(false, w, hurt, &before, "compare with "+harm)
				require(true, w, l, &before, "compare")
				again := require(false, w, hurt, nil, "gate with "+harm)
				require(false, again, hurt, nil, "second gate with "+harm)
				require(true, again, l, nil, "gate with the harm taken back")
				require(false, failed, hurt, nil, "gate, after a failed one, with "+harm)
				w, story = require(true, w, l, nil, "gate"), append(story, "gate")
			}
		})
	}
}
