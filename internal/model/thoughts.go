package model

import "strings"

// ThoughtTags are the marks between which families of models write their thoughts, if no server takes them out of the text.
var ThoughtTags = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"<reasoning>", "</reasoning>"},
	{"<THINK>", "</THINK>"}, {"<mm:think>", "</mm:think>"}, {"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<seed:think>", "</seed:think>"}, {"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"}, {"<|START_THINKING|>", "<|END_THINKING|>"},
	{"<|channel|>analysis", "<|channel|>final<|message|>"}, {"<|channel>thought", "<channel|>"},
}

// WithoutThoughts returns a text without anything that stands between ThoughtTags. If a line
// then starts with a tag that is never closed, the rest is thought. So is all before a closing tag that nothing opened.
func WithoutThoughts(text string) string {
	for _, tag := range ThoughtTags {
		if !strings.Contains(text, tag[0]) && !strings.Contains(text, tag[1]) {
			continue
		}
		var kept strings.Builder
		for {
			before, inside, _ := strings.Cut(text, tag[0])
			_, after, closed := strings.Cut(inside, tag[1])
			if !closed {
				break
			}
			kept.WriteString(before + " ")
			text = after
		}
		if text = kept.String() + text; strings.HasPrefix(strings.TrimSpace(text), tag[0]) {
			return ""
		}
		text, _, _ = strings.Cut(text, "\n"+tag[0])
		if i := strings.LastIndex(text, tag[1]); i >= 0 {
			text = text[i+len(tag[1]):]
		}
	}
	return text
}
