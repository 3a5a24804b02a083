package provider

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A chunk is one event of a chat completion. go-openai's own type lacks several of these members,
// cannot tell their absence from zero, and cannot read the forms that some servers send.
type chunk struct {
	Model       ifString       `json:"model"`
	Fingerprint ifString       `json:"system_fingerprint"`
	Choices     []choice       `json:"choices"`
	Usage       *usage         `json:"usage"`
	Error       jsontext.Value `json:"error"`
	Object      isError        `json:"object"` // vLLM sends an error as the chunk itself
	Type        isError        `json:"type"`
	Groq        struct {
		Usage *usage         `json:"usage"`
		Error jsontext.Value `json:"error"`
	} `json:"x_groq"`
	Timings struct { // llama.cpp
		Cached number `json:"cache_n"`
	} `json:"timings"`
}

type choice struct {
	Index  number         `json:"index"`
	Delta  *delta         `json:"delta"`
	Whole  jsontext.Value `json:"message"` // from a gateway that streams a finished completion
	Finish ifString       `json:"finish_reason"`
	// NativeFinish is the provider's own reason, which a gateway may have turned into a plain stop.
	NativeFinish ifString       `json:"native_finish_reason"`
	Error        jsontext.Value `json:"error"`
}

// An executedTool is a call that Groq ran itself. It may come twice, the second time with its output.
type executedTool struct {
	Index  number   `json:"index"`
	Type   ifString `json:"type"`
	Name   ifString `json:"name"`
	Args   text     `json:"arguments"`
	Output text     `json:"output"`
}

// completes reports whether e is the second word of an earlier call. The index alone does not say so, since a service may number each step's calls from 0.
func (e executedTool) completes(earlier executedTool) bool {
	return e.Index.known && e.Index == earlier.Index && earlier.Output == "" &&
		(e.Name == "" || e.Name == earlier.Name) && (e.Args == "" || earlier.Args == "" || e.Args == earlier.Args)
}

type delta struct {
	// A deployed assistant may stream what its tools answered, as messages with the role tool.
	Role   ifString `json:"role"`
	Name   ifString `json:"name"`
	CallID ifString `json:"tool_call_id"`

	Executed         []executedTool  `json:"executed_tools"`
	Content          content         `json:"content"`
	Refusal          ifString        `json:"refusal"`
	ReasoningContent *text           `json:"reasoning_content"`
	Reasoning        *text           `json:"reasoning"`
	ReasoningDetails []thought       `json:"reasoning_details"`
	ThinkingBlocks   []thinkingBlock `json:"thinking_blocks"`
	Calls            []callDelta     `json:"tool_calls"`
	LegacyCall       *functionDelta  `json:"function_call"`
}

type callDelta struct {
	Index    number                    `json:"index"`
	ID       ifString                  `json:"id"`
	Type     ifString                  `json:"type"` // named so that it stays out of Unknown
	Function functionDelta             `json:"function"`
	Unknown  map[string]jsontext.Value `json:",embed"` // such as Gemini's thought signature
}

type functionDelta struct {
	Name text `json:"name"`
	Args text `json:"arguments"`
}

type isError bool

func (e *isError) UnmarshalJSON(value []byte) error {
	*e = string(value) == `"error"`
	return nil
}

// An ifString is a string. It is empty if anything else was sent.
type ifString text

func (s *ifString) UnmarshalJSON(value []byte) error {
	if value[0] != '"' {
		return nil
	}
	return (*text)(s).UnmarshalJSON(value)
}

// content is a text, or a list of parts of which only the text is visible.
type content struct {
	text    text
	hidden  int  // bytes of other parts
	hasCall bool // one of those is a call, or its result
}

func (c *content) UnmarshalJSON(value []byte) error {
	if value[0] != '[' {
		return c.text.UnmarshalJSON(value)
	}
	var parts []struct {
		Type    string   `json:"type"`
		Text    string   `json:"text"`
		Refusal ifString `json:"refusal"`
	}
	err := decode(value, &parts)
	var visible strings.Builder
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" || part.Type == "refusal" {
			visible.WriteString(part.Text + string(part.Refusal))
		} else {
			c.hidden, c.hasCall = c.hidden+len(part.Text)+1, c.hasCall || containsAny(part.Type, "tool", "function")
		}
	}
	c.text = text(visible.String())
	return err
}
