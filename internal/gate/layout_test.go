package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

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
	absent   bool // neither its asks nor its sentences are in the workspace
	hurtFrom site // where the text that harms it stands
}

type toolPlace struct{ kind, name, wording int }

type site string

const (
	inDescription site = "description"
	inGuide       site = "guide"
	inNext        site = "description of the next job's tool"
	inPosture     site = "posture"
)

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
		if j.absent {
			continue
		}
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
		switch harm := fmt.Sprintf(" It blurs job%d.", n); j.hurtFrom {
		case inGuide:
			k.Guide += harm
		case inDescription:
			tool.Description += harm
		case inPosture:
			s.Assistant["posture"] = testspace.Posture + harm
		}
		if before := (n + len(l.jobs) - 1) % len(l.jobs); l.jobs[before].hurtFrom == inNext {
			tool.Description += fmt.Sprintf(" It blurs job%d.", before)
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

// A jobModel calls the tool that says it does the job. It misses 1 ask in 100, and 33 if any text blurs the job.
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
		misses = 0.33
	}
	i := slices.IndexFunc(req.Tools, func(tool *model.Tool) bool { return strings.Contains(tool.Description, "does "+words[1]) })
	if i >= 0 && m.dice.Float64() >= misses {
		reply.Message = model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "c", Name: req.Tools[i].Name, Args: "{}"}}}
	}
	return reply, req.Admit()
}
