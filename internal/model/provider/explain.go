package provider

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

// explain turns what ended an attempt into a *retry.Fault, a *model.Fatal or a
// plain error, in words that are short, stable and free of secrets.
func (e *endpoint) explain(ctx context.Context, err error) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		return e.explainRefusal(r)
	}
	if tooLarge, ok := errors.AsType[model.TooLarge](err); ok {
		return tooLarge
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if fault, ok := errors.AsType[*retry.Fault](err); ok {
		return fault
	}
	return e.explainNetwork(err)
}

func (e *endpoint) explainNetwork(err error) error {
	unreachable := func(why string) string {
		return e.secrets.Brief(fmt.Sprintf("cannot reach %s: %s", e.config.BaseURL, why))
	}
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &model.Fatal{Reason: unreachable(bad.Err.Error())}
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return &model.Fatal{Reason: unreachable("it does not speak TLS; should base_url start with http://?")}
	}
	op, ok := errors.AsType[*net.OpError](err)
	if late, timed := errors.AsType[net.Error](err); !ok && timed && late.Timeout() { // the transport's only other deadline
		return &retry.Fault{Reason: unreachable("it does not finish the TLS handshake"), Unreachable: true, Slow: true}
	}
	if !ok || op.Op != "dial" && op.Op != "proxyconnect" {
		return &retry.Fault{Reason: "the connection broke before the reply ended"}
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	why := err.Error()
	if dns, ok := errors.AsType[*net.DNSError](op); ok {
		why = "its name does not resolve"
		if !dns.IsNotFound {
			why += " (the name server failed)"
		}
	}
	if op.Op == "proxyconnect" {
		why = "the proxy: " + why
	}
	return &retry.Fault{Reason: unreachable(why) + "; check base_url and that the server is up", Unreachable: true, Slow: op.Timeout()}
}

func (e *endpoint) explainRefusal(r *refusal) error {
	reason := e.describe(r)
	switch {
	case r.code == http.StatusPaymentRequired || containsAny(r.facts, "insufficient_quota", "credit_balance", "credit balance",
		"spend_limit", "spend limit", "usage_limit_exceeded", "api usage limits", "billing_hard_limit", "billing_error"):
		return &model.Fatal{Reason: reason + "; the account's credit or spend limit is used up"}
	case r.code == http.StatusUnauthorized || containsAny(r.facts, "invalid_api_key", "authentication_error",
		"api key not valid", "incorrect api key", "api key expired", "pass a valid api key"):
		return &model.Fatal{Reason: reason + e.keyAdvice()}
	case r.code < 500 && unknownModel().MatchString(r.facts):
		return &model.Fatal{Reason: reason + "; check the entry's model"}
	case r.code == http.StatusForbidden && !containsAny(r.facts, "moderation", "flagged", "guardrail"):
		return &retry.Fault{Reason: reason + e.keyAdvice(), Setup: true}
	case r.code == http.StatusNotFound || r.code == http.StatusMethodNotAllowed:
		return &retry.Fault{Reason: reason + "; check base_url (most end in /v1), api and model", Setup: true}
	case r.code/100 == 3:
		target, _, _ := strings.Cut(r.header.Get("Location"), "?")
		return &retry.Fault{Setup: true, Reason: fmt.Sprintf(
			"HTTP %d: redirects are not followed, to keep the key here; it points to %q", r.code, e.secrets.Brief(target))}
	case r.code/100 == 4 && r.code != http.StatusRequestTimeout && r.code != http.StatusTooManyRequests:
		return errors.New(reason + hint(r.facts))
	}
	return &retry.Fault{Reason: reason + hint(r.facts), After: r.after(), Throttled: r.code == http.StatusTooManyRequests}
}

var (
	unknownModel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`model_not_found|model_decommissioned|deploymentnotfound|not a valid model|invalid model|` +
			`unknown model|model not exist|\bmodels?\b[ /:]*\S* (was |is )?(not found|does not exist)`)
	})
	requestID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(req_\w+|chatcmpl-\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,})\b`)
	})
	amount = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(used|requested|again in|retry in|after):? \d[\d.hms]*\b`)
	})
)

// describe quotes the provider, without the IDs and counts that differ between requests.
func (e *endpoint) describe(r *refusal) string {
	said := requestID().ReplaceAllString(e.secrets.Hide(r.Message), "…")
	said = strings.TrimRight(e.secrets.Brief(amount().ReplaceAllString(said, "$1 …")), ".")
	switch {
	case r.status == inStream:
		return "error in the stream: " + said
	case r.status == http.StatusOK && strings.Contains(r.body, `"choices"`) && !r.stated:
		return "HTTP 200 with a completion that is not streamed; the server must support stream: true"
	case r.status == http.StatusOK && !r.stated:
		return "HTTP 200 without a stream: " + said
	case said == "":
		return fmt.Sprintf("HTTP %d", r.status)
	}
	return fmt.Sprintf("HTTP %d: %s", r.status, said)
}

func (e *endpoint) keyAdvice() string {
	if e.keyEnv == "" {
		return "; the entry has no api_key_env"
	}
	return "; check the key in " + e.keyEnv
}

// hint returns the fix for a refusal that is known, to follow its text.
func hint(facts string) string {
	for _, h := range []struct {
		signs []string
		fix   string
	}{
		{[]string{"/v1/responses", "responses api"}, "set api: responses, or params: {reasoning_effort: none}, which changes what is measured"},
		{[]string{"stream_options", "include_usage"}, "set no_usage: true; cost is then unknown unless the server reports usage anyway"},
		{[]string{"thought_signature"}, "set past_call_fields, as docs/providers.md shows for Gemini"},
		{[]string{"reasoning_content"}, "calls in an ask's history have no reasoning; set params: {thinking: {type: disabled}}"},
		{[]string{"enable-auto-tool-choice"}, "start vLLM with --enable-auto-tool-choice and --tool-call-parser"},
		{[]string{"--jinja"}, "start llama-server with --jinja"},
		{[]string{"context_length", "context length", "context size", "context window"}, "give the model a larger context"},
		{[]string{"invalid schema", "invalid_function_parameters", "function_declarations"}, "thinkyeval review names the schemas that providers reject"},
		{[]string{"max_completion_tokens"}, "use whichever of max_tokens and max_completion_tokens the model takes in params"},
		{[]string{"temperature"}, "take temperature out of params"},
		{[]string{"unsupported_parameter", "unknown_parameter", "unrecognized request argument", "unknown name"}, "check the entry's params"},
	} {
		if containsAny(facts, h.signs...) {
			return "; " + h.fix
		}
	}
	return ""
}
