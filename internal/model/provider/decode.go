package provider

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

var errGarbled = &retry.Fault{Reason: "the stream held an event that could not be read"}

func decode[T any](data []byte, into *T) error {
	if json.Unmarshal(data, into, lenient...) != nil {
		return errGarbled
	}
	return nil
}

// A text is a string, or the JSON of whatever was sent in its place.
type text string

func (t *text) UnmarshalJSON(value []byte) error {
	switch value[0] {
	case 'n':
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, value) // bad UTF-8 becomes U+FFFD
		*t = text(unquoted)
	default:
		*t = text(value)
	}
	return nil
}

// A number is known only if a plausible one was sent.
type number struct {
	value float64
	known bool
}

func (n *number) UnmarshalJSON(value []byte) error {
	if f, err := strconv.ParseFloat(string(value), 64); err == nil && f >= 0 && f < 1<<31 {
		*n = number{f, true}
	}
	return nil
}

// atMost returns the number, no greater than limit, or nil if it is not known.
func (n number) atMost(limit int) *int {
	if !n.known {
		return nil
	}
	return new(min(int(n.value), limit))
}

// usage holds every spelling of a token count, in both dialects.
type usage struct {
	Prompt            number       `json:"prompt_tokens"`
	Input             number       `json:"input_tokens"`
	Completion        number       `json:"completion_tokens"`
	Output            number       `json:"output_tokens"`
	Total             number       `json:"total_tokens"`
	PromptDetails     usageDetails `json:"prompt_tokens_details"`
	InputDetails      usageDetails `json:"input_tokens_details"`
	CompletionDetails usageDetails `json:"completion_tokens_details"`
	OutputDetails     usageDetails `json:"output_tokens_details"`
	CacheHit          number       `json:"prompt_cache_hit_tokens"`     // DeepSeek
	CacheCreation     number       `json:"cache_creation_input_tokens"` // LiteLLM
	Cost              number       `json:"cost"`
}

type usageDetails struct {
	Cached     number `json:"cached_tokens"`
	CacheWrite number `json:"cache_write_tokens"`
	Reasoning  number `json:"reasoning_tokens"`
}

// setUsage keeps u in place of any earlier usage, which some providers send
// with every chunk. One that lacks a count, or counts no input, says nothing.
func (d *draft) setUsage(u *usage) {
	if u == nil {
		return
	}
	input, output := cmp.Or(u.Prompt, u.Input), cmp.Or(u.Completion, u.Output)
	if input.value < 1 || !output.known && !u.Total.known {
		return
	}
	in, out := cmp.Or(u.PromptDetails, u.InputDetails), cmp.Or(u.CompletionDetails, u.OutputDetails)
	// Gemini and xAI count thinking in the total alone.
	d.usage = &model.Usage{Input: int(input.value), Output: int(max(output.value, u.Total.value-input.value))}
	cached := cmp.Or(in.Cached, u.CacheHit)
	d.usage.CachedInput = cached.atMost(d.usage.Input)
	d.usage.CacheWrite = cmp.Or(in.CacheWrite, u.CacheCreation).atMost(max(d.usage.Input-int(cached.value), 0))
	d.usage.Reasoning = out.Reasoning.atMost(d.usage.Output)
	if u.Cost.known {
		d.usage.CostUSD = new(u.Cost.value)
	}
}
