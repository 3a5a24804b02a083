package turn

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const intentPrompt = "Decide what sort of turn the user's last message starts. " +
	"Call the one tool that describes it. If none does, answer with the word: other"

// An Intent is one choice in the step before a turn. It is offered as a tool,
// since that is the one way of choosing that every model under test has.
type Intent struct {
	Name string
	Spec *model.Tool

	kind *Kind // nil for the platform's own
}

func newIntents(platform []workspace.Intent, c *Catalog) []Intent {
	var all []Intent
	taken := map[string]bool{}
	add := func(k *Kind, declared []workspace.Intent) {
		for _, intent := range declared {
			description := intent.Description
			if len(intent.Examples) > 0 {
				description += "\nExamples:\n- " + strings.Join(intent.Examples, "\n- ")
			}
			spec := model.NewTool(toolName(intent.Name, taken), description, workspace.JSON(workspace.EmptySchema))
			all = append(all, Intent{intent.Name, spec, k})
		}
	}
	add(nil, platform)
	for _, k := range c.Kinds {
		add(k, k.Contribution.Intents)
	}
	return all
}

// toolName spells an intent's name as providers want a tool's: short, in plain characters, and like no other.
func toolName(intent string, taken map[string]bool) string {
	name := strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.56s", intent))
	if strings.IndexAny(name, "0123456789-") == 0 { // Gemini wants a letter or "_" first
		name = "_" + name
	}
	for stem, n := name, 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	taken[name] = true
	return name
}

// IntentRequest returns the request that chooses an ask's intent, or nil if there are no intents.
func (t *Turn) IntentRequest(ask *workspace.Ask) *model.Request {
	if len(t.Intents) == 0 {
		return nil
	}
	req := &model.Request{System: intentPrompt, Shared: len(intentPrompt), Messages: t.messages(ask, false)}
	for _, intent := range t.Intents {
		req.Tools = append(req.Tools, intent.Spec)
	}
	return req
}

// Intent returns the intent that a call in the intent step chose, or nil. Like a tool, it counts under any spelling of its name.
func (t *Turn) Intent(called string) *Intent {
	i := slices.IndexFunc(t.Intents, func(intent Intent) bool { return intent.Name == called || intent.Spec.Name == called })
	for _, name := range readings(called) {
		if key := spelling(name); i < 0 && key != "" {
			i = slices.IndexFunc(t.Intents, func(intent Intent) bool { return spelling(intent.Spec.Name) == key })
		}
	}
	if i < 0 {
		return nil
	}
	return &t.Intents[i]
}

// IntentsInText returns the intents that the text of the intent step chooses without a call: by writing one out, or by naming one.
// In a sentence, a name that is a plain word counts only beside the word "intent".
func (t *Turn) IntentsInText(text string) (chosen []*Intent) {
	names := namesIn(text)
	prose := len(names) > 1 && !strings.ContainsAny(text, "<{") && !opensCall(text) && !strings.Contains(strings.ToLower(text), "intent")
	for i := range t.Intents {
		if intent := &t.Intents[i]; slices.Contains(names, intent.Spec.Name) && (!prose || strings.ContainsAny(intent.Spec.Name, "_-")) {
			chosen = append(chosen, intent)
		}
	}
	return chosen
}

// IntentKind implements scoring.Toolbox.
func (t *Turn) IntentKind(name string) string {
	if intent := t.Intent(name); intent != nil && intent.kind != nil {
		return intent.kind.Name
	}
	return ""
}
