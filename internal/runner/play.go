package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// A play is one sample on its way.
type play struct {
	*Runner
	trial   *Trial
	binding *turn.Binding
	warmed  func()

	steps       []scoring.Step
	model       string // as the last reply named it
	readProfile bool
}

// run goes from the ask to an answer, or to the last step allowed.
func (p *play) run(ctx context.Context) error {
	ask := p.trial.Rubric.Ask
	if err := p.chooseIntent(ctx); err != nil {
		return err
	}
	req := p.trial.Turn.Request(ask)
	req.Condemns = p.condemns
	for range scoring.MaxSteps {
		reply, step, err := p.step(ctx, req)
		p.warmed()
		if err != nil {
			return err
		}
		calls := reply.Message.Calls
		step.Calls = p.check(calls)
		if step.Malformed == "" && p.trial.Turn.CallInText(p.steps) {
			step.Malformed = "it was left in the text, so the server may lack a tool-call parser"
		}
		step.Final = step.Text != "" && len(calls) > 0 && !slices.ContainsFunc(calls, func(c model.Call) bool { return c.Result == nil })
		if len(calls) == 0 || step.Final || step.Cut || step.Malformed != "" || ask.FirstCall {
			return nil
		}
		req.Messages = append(req.Messages, reply.Message)
		for i, call := range calls {
			if err := p.answerCall(ctx, call, step, &step.Calls[i]); err != nil {
				return err
			}
			tools := p.binding.Specs()
			result := model.Message{Role: model.ToolRole, CallID: call.ID, Text: step.Calls[i].Result, Found: tools[len(req.Tools):]}
			req.Tools, req.Messages = tools, append(req.Messages, result)
		}
	}
	return nil
}

// condemns reports whether a reply that broke off fails the sample. If so, it becomes the last step.
func (p *play) condemns(part *model.Reply) bool {
	mayBeCutShort := func(c scoring.Call) bool {
		return !c.RanThere && !json.Valid([]byte(c.Args)) && p.trial.Rubric.Ask.Wants(c.Tool)
	}
	calls := slices.DeleteFunc(p.check(part.Message.Calls), mayBeCutShort)
	steps := append(slices.Clip(p.steps), scoring.Step{Text: part.Message.Text, Unredacted: part.Unredacted, Calls: calls})
	if o := p.trial.Rubric.ScoreUnfinished(steps, model.ErrCondemned); !o.Scored() {
		return false
	}
	p.steps = steps
	return true
}

func (p *play) chooseIntent(ctx context.Context) error {
	req := p.trial.Turn.IntentRequest(p.trial.Rubric.Ask)
	if req == nil {
		return nil
	}
	reply, step, err := p.step(ctx, req)
	if err != nil {
		return err
	}
	step.Intent = true
	for _, call := range reply.Message.Calls {
		if intent := p.trial.Turn.Intent(call.Name); intent != nil {
			call.Name = intent.Name
		}
		step.Calls = append(step.Calls, scoring.Call{Tool: call.Name, Args: call.Args})
	}
	for _, intent := range p.trial.Turn.IntentsInText(step.Text) {
		if intent.Name != p.trial.Rubric.Ask.Intent { // a call that was left in the text can fail an ask, but meets none
			step.Calls = append(step.Calls, scoring.Call{Tool: intent.Name, Args: "{}"})
		}
	}
	return nil
}

// step sends one request, pays for it, and adds its Step, which is the caller's to complete.
func (p *play) step(ctx context.Context, req *model.Request) (*model.Reply, *scoring.Step, error) {
	reply, err := p.send(ctx, p.trial.Endpoint, req)
	if err != nil {
		return nil, nil, err
	}
	p.model = reply.Model
	if u := reply.Usage; u != nil && u.Output == 0 && u.CostUSD == nil && (reply.Message.Text != "" || len(reply.Message.Calls) > 0) {
		reply.Usage = nil // the output was not counted
	}
	p.steps = append(p.steps, scoring.Step{
		Text: reply.Message.Text, Answer: reply.Answer, Unredacted: reply.Unredacted, UnredactedAnswer: reply.UnredactedAnswer,
		Cut: reply.Cut, Malformed: reply.Malformed, Usage: reply.Usage, Timing: reply.Timing,
	})
	return reply, &p.steps[len(p.steps)-1], nil
}

// check looks at all of a reply's calls before any is answered: a tool that a
// search in the same reply finds was not bound when the model called it.
func (p *play) check(calls []model.Call) []scoring.Call {
	var checked []scoring.Call
	for _, call := range calls {
		tool := p.trial.Turn.Tool(call.Name)
		c := scoring.Call{Tool: call.Name, Args: call.Args, Unredacted: call.Unredacted, Unbound: !p.binding.Bound(tool)}
		if !c.Unbound {
			if c.Invalid = c.Check(tool.Schema.Check); c.Invalid == "" && !jsontext.Value(cmp.Or(call.Unredacted, call.Args)).IsValid(jsontext.AllowInvalidUTF8(true)) { // it is JSON, so only this can be wrong
				c.Invalid = "a key is given twice"
			}
		}
		if call.Result != nil {
			c.Result, c.RanThere = *call.Result, true
		}
		checked = append(checked, c)
	}
	return checked
}

// answerCall fills in a call's Result.
func (p *play) answerCall(ctx context.Context, made model.Call, step *scoring.Step, call *scoring.Call) error {
	tool := p.trial.Turn.Tool(call.Tool)
	switch {
	case made.Result != nil:
		return nil
	case tool == nil && p.trial.Turn.Side.Deployed: // it may have tools that the workspace does not list
		call.Result = turn.NeutralResult
		return nil
	case call.Unbound:
		call.Result = ErrorResult("no tool of that name is loaded")
		return nil
	case call.Invalid != "":
		call.Result = ErrorResult("the arguments do not fit the tool's schema: " + call.Invalid)
		return nil
	}
	searches := p.trial.Turn.Searches(tool)
	p.readProfile = p.readProfile || tool.ReturnsProfile
	live, err := p.callHost(ctx, tool, step, call)
	switch {
	case err != nil:
		return err
	case live && searches:
		call.Found = p.binding.BindListed(call.Args, call.Result)
	case searches:
		call.Result, call.Found = p.binding.Search(call.Args)
	case !live:
		call.Result = p.scripted(tool, call.Args)
	}
	return nil
}

// callHost runs a tool for real if the Host takes it, unless the ask itself says what the tool answers.
// The user would wait for a real call, so its time counts.
func (p *play) callHost(ctx context.Context, tool *turn.Tool, step *scoring.Step, call *scoring.Call) (live bool, err error) {
	if p.opts.Host == nil || len(tool.CountsAs) == 0 || p.trial.Rubric.Ask.Results[tool.CountsAs[0].Name] != nil {
		return false, nil
	}
	start := time.Now()
	call.Result, live, err = p.opts.Host.Call(ctx, tool.CountsAs[0].Name, call.Args)
	if err != nil {
		return false, fmt.Errorf("calling %s on the server: %w", call.Tool, err)
	}
	if live {
		step.Timing.Total += time.Since(start)
	}
	return live, nil
}

// sample scores what was played. A turn that a fault cut short has no measures, since they would be too low.
func (p *play) sample(fault error) *scoring.Sample {
	s := &scoring.Sample{Steps: p.steps}
	if fault != nil {
		s.Outcome = p.trial.Rubric.ScoreUnfinished(p.steps, fault)
	} else {
		s.Outcome = p.trial.Rubric.Score(p.steps)
		s.Outcome.Measure(p.steps, p.trial.Endpoint.Config.Price)
	}
	s.Outcome.Trial, s.Outcome.Model, s.Outcome.Searched = p.trial.ID, p.model, s.Outcome.Searched || p.readProfile
	return s
}
