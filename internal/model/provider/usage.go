package provider

import (
	"cmp"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// usage holds every spelling of a token count, in chat completions and Responses.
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
	CacheRead         number       `json:"cache_read_input_tokens"`
	Cost              number       `json:"cost"`
	OwnKey            text         `json:"is_byok"` // OpenRouter: the provider bills the user's own key
	CostDetails       struct {
		Upstream number `json:"upstream_inference_cost"`
	} `json:"cost_details"`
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
	if thought := int(out.Reasoning.value); thought > d.usage.Output && !u.Total.known { // so it cannot be a part of the output
		d.usage.Output += thought
	}
	// A gateway may pass on Anthropic's counts, in which the input leaves out the cache's tokens.
	if read := int(cmp.Or(u.CacheRead, in.Cached).value); read > d.usage.Input {
		d.usage.Input += read
	}
	if written := int(u.CacheCreation.value); written > 0 && written+int(u.CacheRead.value) > d.usage.Input {
		d.usage.Input += written
	}
	cached := cmp.Or(in.Cached, u.CacheHit, u.CacheRead)
	d.usage.CachedInput = cached.atMost(d.usage.Input)
	d.usage.CacheWrite = cmp.Or(in.CacheWrite, u.CacheCreation).atMost(max(d.usage.Input-int(cached.value), 0))
	d.usage.Reasoning = out.Reasoning.atMost(d.usage.Output)
	d.usage.CostUSD = u.cost()
}

// cost returns what the provider says the request cost, or nil. With the user's own
// key, OpenRouter's cost is only its fee; otherwise it includes the upstream cost.
func (u *usage) cost() *float64 {
	switch upstream := u.CostDetails.Upstream; {
	case u.OwnKey == "true" && upstream.known:
		return new(u.Cost.value + upstream.value)
	case u.OwnKey != "true" && u.Cost.known:
		return new(u.Cost.value)
	}
	return nil
}
