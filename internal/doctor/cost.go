package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// This file has the checks on which a run's costs depend.

// largestMinimum is the longest that any provider wants a prefix to be before it caches it, in tokens.
const largestMinimum = 4096

// caching checks that the provider caches a prefix. It sends the prefix of a request that was just answered, with another ending.
func (x *exam) caching(ctx context.Context) Check {
	if x.accepted == nil {
		return Check{Status: Unchecked, Detail: notReached}
	}
	reply, err := x.send(ctx, x.accepted)
	if err != nil {
		return x.failure(err)
	}
	u := reply.Usage
	if u == nil {
		return Check{Status: Warning, Detail: "it shows only in the usage"}
	}
	if positive(u.CachedInput) {
		read := fmt.Sprintf("%d of %d input tokens came from the cache", *u.CachedInput, u.Input)
		if *u.CachedInput < u.Input/2 {
			return Check{Status: Warning, Detail: "only " + read + "; the prefix may be short, or the chat template may put the tools after it"}
		}
		return Check{Status: OK, Detail: read}
	}
	const missed = "a second request with the same prefix read nothing from the cache"
	switch setting := x.cacheSetting(positive(u.CacheWrite)); {
	case setting != "":
		return Check{Status: Failed, Detail: missed + ", so costs would be higher than in production", Fixes: x.fix(setting)}
	case u.CachedInput == nil:
		return Check{Status: Warning, Detail: "the server does not report cached tokens, so all input is priced in full"}
	case u.Input < largestMinimum:
		return Check{Status: Warning, Detail: fmt.Sprintf("%s; its %d tokens may be below the provider's minimum", missed, u.Input)}
	}
	return Check{Status: Warning, Detail: missed + "; the provider may not cache, or not so soon"}
}

// cacheSetting returns the line that an entry lacks if its provider is known to cache
// only what is marked, or "". A provider that wrote to its cache and read nothing from it is taken to need marks.
func (x *exam) cacheSetting(wrote bool) string {
	cfg := x.endpoint.Config
	messages := cfg.API == workspace.APIMessages
	claude := strings.Contains(strings.ToLower(cfg.Model+" "+x.first.Model), "claude")
	switch {
	case !messages && strings.Contains(cfg.BaseURL, "//api.anthropic.com"), claude && cfg.API == workspace.APIResponses:
		return "api: " + workspace.APIMessages
	case cfg.CacheMark != workspace.MarkNone && (messages || cfg.CacheMark != ""):
		return ""
	case claude:
		return "cache_mark: " + workspace.MarkAnthropic
	case wrote && !messages:
		return "cache_mark: " + workspace.MarkBreakpoint
	}
	return ""
}

func (x *exam) usage(context.Context) Check {
	if len(x.replies) == 0 {
		return Check{Status: Unchecked, Detail: notReached}
	}
	if !slices.ContainsFunc(x.replies, func(r *model.Reply) bool { return r.Usage == nil }) {
		return Check{Status: OK, Detail: "every reply counted its tokens"}
	}
	check := Check{Status: x.withoutCost(), Detail: "a reply did not count its tokens, so " + costUnknown}
	if x.endpoint.Config.NoUsage {
		check.Fixes = x.fix("no_usage: false")
	}
	return check
}

const costUnknown = "cost is unknown: it can be neither capped nor compared"

// withoutCost is the status of a check that leaves cost unknown. That matters only if there is a baseline to compare it with.
func (x *exam) withoutCost() Status {
	if len(x.ws.Baselines) > 0 {
		return Failed
	}
	return Warning
}

func (x *exam) price(context.Context) Check {
	price := x.endpoint.Config.Price
	total, counted := new(0.0), 0
	var read, wrote bool // in a request that is priced by the entry
	for _, r := range x.replies {
		if u := r.Usage; u != nil {
			counted++
			scoring.AddKnown(&total, scoring.Cost(u, price))
			read, wrote = read || u.CostUSD == nil && positive(u.CachedInput), wrote || u.CostUSD == nil && positive(u.CacheWrite)
		}
	}
	rates := "input: USD"
	if read {
		rates += ", cached_input: USD"
	}
	if wrote {
		rates += ", cache_write: USD"
	}
	line := "price: {" + rates + ", output: USD}"
	switch {
	case len(x.replies) == 0:
		return Check{Status: Unchecked, Detail: notReached}
	case counted == 0:
		return Check{Status: Warning, Detail: "it needs the usage"}
	case total == nil:
		return Check{Status: x.withoutCost(), Detail: "the entry has no price per million tokens, so " + costUnknown, Fixes: x.fix(line)}
	case price != nil && price.Input > 0 && (read && price.CachedInput == nil || wrote && price.CacheWrite == nil):
		return Check{Status: Failed, Detail: "the provider uses its cache, but the entry prices those tokens as plain input", Fixes: x.fix(line)}
	}
	return Check{Status: OK, Detail: fmt.Sprintf("these calls cost $%.4f", *total)}
}

func positive(count *int) bool { return count != nil && *count > 0 }
