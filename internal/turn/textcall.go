package turn

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

const nameInJSON = `["'](?:name|tool|tool_name|function|action|recipient_name)["']\s*:\s*["']NAME["']\s*`

// A server with no parser for its model's tool calls hands them on as text.
// These patterns find such a call, and leave prose about a tool alone.
var (
	// callOpeners start a call in some family of models, whatever tool it names.
	callOpeners = patterns(
		`(?i)<[^\s<>]{0,20}(?:tool|function)[_▁-]?(?:call|use\b|code)`, // <tool_call>, <|tool▁calls▁begin|>
		`<[|｜]+(?:python_tag|DSML|action_start)[|｜]`,
		`\[TOOL_(?:CALLS|REQUEST)\]`,
		`<function=`,
		`<(?:\w+:)?invoke name=`,
		`to=functions\.`,
		"```tool_(?:code|call)",
		`^\W*(?:json\W*)?\{\s*"name"\s*:\s*"[^"]*"\s*,\s*"(?:arguments|parameters)"`,
	)

	// callShapes are ways of writing a call around the NAME of a real tool. They also hold for markup that no list has.
	callShapes = patterns(
		nameInJSON+`(?:}|,\s*["'](?:arg|param|input|action_|tool_|id|type))`,
		nameInJSON+`,[^{}]*["'](?:arg|param|input)\w*["']\s*:`, // with other keys before the arguments
		`(?:to=functions\.|<function=)NAME`,
		`\{\s*["']NAME["']\s*:\s*\{`,                                                           // {"NAME": {"id": 1}}
		`<[^<>]*\b(?:name|tool)\s*=\s*["']?NAME`,                                               // <call name="NAME">
		`<(?:name|tool|tool_name)>\s*NAME`,                                                     // <name>NAME</name>
		`(?m)^\s*<NAME(?:\s*/?>|\s+\w+=)`,                                                      // <NAME id="1"/>
		`<NAME(?:>\s*(?:<\w+>|\{|</)|(?:\s+\w+=[^<>]*)?/>)`,                                    // the same within a line
		`(?m)(?:^|\[)[\s\x60]*(?:print\()?NAME\((?:\s*\w+\s*[=:]|\s*["'{\d]|\)[\])\x60;\s]*$)`, // NAME(id=1)
		`(?m)(?:^|[>\]:])\s*NAME\s*(?:\[ARGS\]|<[^<>\s]+>|\x60+json)?\s*\{\s*(?:["'}]|\w+:)`,   // NAME {"id": 1}
		`(?mi)^[\s-]*(?:action|tool|name):\s*NAME\s*\n\s*(?:action input|arg|param|input)\w*:`, // Action: NAME, and its input below
	)

	// callsInProse may stand anywhere in a line. Each captures arguments that start with a value, which a signature's do not.
	callsInProse = patterns(
		`NAME\((\s*\{?\s*(?:["']?\w+["']?\s*[=:]\s*(?:["'\d\[{-]|(?i:true|false)\b)|["'\d])[^()]*)`, // x = NAME(id=1)
		`NAME\x60? with (?:\w+:? )?\x60?(\{\s*["']\w+["']\s*:[^{}]*)`,                               // NAME with {"id": 1}
		nameInJSON+`,\s*("\w+"\s*:\s*\d+)`,                                                          // {"name": "NAME", "order": 1}
	)
)

// patterns compiles regular expressions when they are first needed. NAME in one captures a tool's name.
func patterns(sources ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, source := range sources {
			all = append(all, regexp.MustCompile(strings.ReplaceAll(source, "NAME", `([\w.:-]+)`)))
		}
		return all
	})
}

// CallInText reports whether the last of a turn's steps holds, in its text, a tool call that was not made.
// Such a step can earn no pass: the model chose a tool, and nothing ran.
func (t *Turn) CallInText(steps []scoring.Step) bool {
	step := &steps[len(steps)-1]
	if !strings.ContainsAny(step.Text, "<[{(=`\n") {
		return false
	}
	if len(step.Calls) == 0 && opensCall(step.Text) {
		return true
	}
	return t.namesATool(step.Text) && (t.hasCallShape(step) || t.hasCallInProse(step.Text, steps) || t.hasNameAndArguments(step.Text, steps))
}

func opensCall(text string) bool {
	return slices.ContainsFunc(callOpeners(), func(re *regexp.Regexp) bool { return re.MatchString(text) })
}

// namesATool is a quick test that lets most texts skip the slower patterns.
func (t *Turn) namesATool(text string) bool {
	isTool := func(name string) bool { return len(t.spelt(name)) > 0 }
	return slices.ContainsFunc(namesIn(text), isTool) ||
		slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) && r != '.' && r != '-' }), isTool)
}

// written returns the tools that a name in a text could mean. A plain word must be a tool's
// exact name, since in another case it is more likely prose or someone else's code.
func (t *Turn) written(name string) []*Tool {
	return slices.DeleteFunc(t.meant(name), func(tool *Tool) bool { return isPlainWord(tool) && !slices.Contains(namesIn(name), tool.Spec.Name) })
}

func isPlainWord(tool *Tool) bool {
	return !strings.ContainsFunc(tool.Spec.Name[min(1, len(tool.Spec.Name)):], func(r rune) bool { return !unicode.IsLower(r) })
}

// hasCallShape looks for callShapes. Some servers make a call and leave its text too,
// so each call of the step accounts for one, if the text has the values of its arguments.
func (t *Turn) hasCallShape(step *scoring.Step) bool {
	for _, shape := range callShapes() {
		made := slices.Clone(step.Calls)
		for _, at := range shape.FindAllStringSubmatchIndex(step.Text, -1) {
			tools := t.written(step.Text[at[2]:at[3]])
			if len(tools) == 0 || strings.Contains(step.Text[at[0]:at[1]], `"description"`) { // that is a tool's definition
				continue
			}
			start := at[0]
			if i := strings.IndexAny(step.Text[:start], "<[{"); i >= 0 { // the arguments may come before the name
				start = i
			}
			i := slices.IndexFunc(made, func(c scoring.Call) bool { return t.isCallOf(c, tools) && holdsValues(step.Text[start:], c.Args) })
			if i < 0 {
				return true
			}
			made = slices.Delete(made, i, i+1)
		}
	}
	return false
}

// hasCallInProse looks for callsInProse. A model may tell of any call that it has made in this turn.
func (t *Turn) hasCallInProse(text string, steps []scoring.Step) bool {
	for _, shape := range callsInProse() {
		for _, found := range shape.FindAllStringSubmatch(text, -1) {
			name, args := found[1], found[2]
			tools := slices.DeleteFunc(t.written(name), func(tool *Tool) bool { // re.search("a") is not the tool search
				return isPlainWord(tool) && (name != tool.Spec.Name || !strings.ContainsAny(args, "=:"))
			})
			told := func(c scoring.Call) bool { return t.isCallOf(c, tools) && holdsWords(c.Args, args) }
			if len(tools) > 0 && !anyCall(steps, told) {
				return true
			}
		}
	}
	return false
}

func (t *Turn) isCallOf(c scoring.Call, tools []*Tool) bool {
	return slices.ContainsFunc(t.meant(c.Tool), func(tool *Tool) bool { return slices.Contains(tools, tool) })
}

// holdsValues reports whether a text has the words of each string and number in a call's arguments.
func holdsValues(text, args string) bool {
	return holdsWords(text, keyOrConstant.ReplaceAllString(args, " "))
}

var (
	keyOrConstant = regexp.MustCompile(`"[^"]*"\s*:|\b(?:true|false|null)\b`)
	// spelledApart is what two writings of the same value may differ in: escapes, other letters than ASCII's, and a fraction of zero.
	spelledApart = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\[nrt]|\.0+\b|\b(?:None|null)\b|\W`)
)

// holdsWords reports whether each word of part is in text.
func holdsWords(text, part string) bool {
	words := func(s string) []string { return strings.Fields(strings.ToLower(spelledApart.ReplaceAllString(s, " "))) }
	held := map[string]bool{}
	for _, word := range words(text) {
		held[word] = true
	}
	return !slices.ContainsFunc(words(part), func(word string) bool { return !held[word] })
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
