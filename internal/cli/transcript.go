package cli

import (
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// printTranscript shows what the model did in a run's first sample, which is what someone trying an ask wants to know.
func (a *app) printTranscript(id string) error {
	run, err := runs.At(a.dir).Open(id)
	if err != nil {
		return err
	}
	defer run.Close()
	outcomes, err := run.Outcomes()
	if err != nil || len(outcomes) == 0 {
		return err
	}
	samples, err := run.Samples(outcomes[0].Trial)
	if err != nil {
		return err
	}
	line := func(label, text string) { a.say("  %-7s %.600s", label, terminal.Line(text)) }
	a.say("What the model did")
	for _, step := range samples[0].Steps {
		if step.Text != "" && !step.Intent {
			line("said", step.Text)
		}
		for _, call := range step.Calls {
			if step.Intent {
				line("intent", call.Tool)
				continue
			}
			line("called", call.Tool+" "+call.Args)
			line("got", call.Result)
		}
	}
	a.say("")
	return nil
}
