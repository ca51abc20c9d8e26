package gateway

import (
	"errors"
	"net/http"
	"regexp"
	"time"

	"assay/agentrun/gateway/wire"
	"assay/plugins/lazy"
)

// A Cause is the kind of a failed call. It says who is to blame, and so what follows.
type Cause string

// These would hit every trial of a run.
const (
	// CauseKey is a key that is missing, wrong or expired.
	CauseKey Cause = "key"
	// CauseAccess is a good key that may not use this model, or not from here.
	CauseAccess Cause = "access"
	// CauseBalance is an empty balance, a spend limit, or no quota at all.
	CauseBalance Cause = "balance"
	// CauseModel is a model that the provider does not know, or does not serve as asked.
	CauseModel Cause = "model"
	// CauseTools is a model that takes no tools.
	CauseTools Cause = "tools"
	// CauseAddress is a base URL with no such API under it, or one that redirects.
	CauseAddress Cause = "address"
	// CauseUnreachable is a provider that gave no reply at all.
	CauseUnreachable Cause = "unreachable"
	// CauseRateLimit is a limit that time lifts.
	CauseRateLimit Cause = "rate_limit"
	// CauseUnmetered is an answer that lacks the figure that a budget needs, or came about against a pin.
	CauseUnmetered Cause = "unmetered"
)

// These may be particular to one request.
const (
	// CauseRequest is a request that was refused for its shape.
	CauseRequest Cause = "request"
	// CauseTooLarge is a request with more tokens than the account may use in a minute.
	CauseTooLarge Cause = "too_large"
	// CauseFilter is a request that a content filter kept from the model.
	CauseFilter Cause = "content_filter"
	// CauseOverloaded is a failure that the provider calls its own, such as 500, 503 or 529.
	CauseOverloaded Cause = "overloaded"
	// CauseBroken is a reply that broke off, fell silent, or was no answer.
	CauseBroken Cause = "broken_reply"
)

// These are the agent's or the model's doing, so the trial is judged.
const (
	// CauseOverflow is a request that does not fit the model's context.
	CauseOverflow Cause = "overflow"
	// CauseOutput is what the model wrote: a garbled tool call, a refusal, or something that a filter stopped.
	CauseOutput Cause = "model_output"
)

// Judged reports whether the agent or the model brought it about.
func (c Cause) Judged() bool { return c == CauseOverflow || c == CauseOutput }

// Particular reports whether the provider may well serve the run's other trials.
func (c Cause) Particular() bool {
	switch c {
	case CauseRequest, CauseTooLarge, CauseFilter, CauseOverloaded, CauseBroken:
		return true
	default:
		return false
	}
}

// transient reports whether the same request may succeed later.
func (c Cause) transient() bool {
	return c == CauseRateLimit || c == CauseOverloaded || c == CauseBroken || c == CauseUnreachable
}

// adaptable reports whether a request that lacks something may succeed. An error about the model's output
// quotes it, and so may name any setting.
func (c Cause) adaptable() bool {
	return !c.transient() && c != CauseKey && c != CauseBalance && c != CauseTooLarge && c != CauseOutput
}

// Statuses mislead: Anthropic's spend limit and Gemini's wrong key are 400, and OpenAI's empty balance is 429.
// So an error's labels and words come first.
var (
	badKey = lazy.Regexp(`(?i)invalid.api.key|api.key.(not.valid|invalid|expired)|incorrect api key` +
		`|pass a valid api key|(missing|invalid) authorization header`)
	noBalance = lazy.Regexp(`(?i)insufficient.(quota|balance|credits)|credit.(balance|limit)|spend.limit` +
		`|reached your specified (\w+ )?API usage limits|billing_(hard_limit|not_active)|blocked_api_access` +
		`|usage_limit_(reached|exceeded)|(key|budget) limit exceeded` +
		`|(daily|weekly|monthly|lifetime) budget| token_limit_exceeded ` +
		`|spending (cap|limit)|credits are depleted|, limit: 0\b` +
		`|budget has been exceeded|exceeded budget|budget_exceeded|arrearage|account is in good standing`)
	noAccess = lazy.Regexp(`(?i)location is not supported|not available in your (country|region)` +
		`|must be verified|organization_restricted|organization has been (disabled|restricted)|model_terms_required` +
		`|not allowed to access model`)
	noTools = lazy.Regexp(
		`(?i)(not|n't|no endpoints found that) supports? (tools|tool.(use|call)|function.call)` +
			`|(tools|tool.(use|calling)|function.calling)\W{1,2}(is |are )?not (supported|enabled)` +
			`|not supported for (JSON mode/)?function calling|requires --(enable-auto-tool-choice|jinja)`)
	noModel = lazy.Regexp(`(?i)model_(not_found|not_available|decommissioned|deprecated|unavailable)` +
		`|(invalid|unknown|no such) model\b|not a valid model|model not exist|model (\S+ )?(not found|does not exist)` +
		`|deploymentnotfound|unknown_model|models/\S+ is not found|supported API model names|non-serverless model` +
		`| not_found_error .*\bmodel: | (wrong_endpoint|no_endpoints|privacy_restricted|free_variant_ended) ` +
		`|no (allowed providers|endpoints)\b`)
	badOutput = lazy.Regexp(`(?i)tool_use_failed|output_parse_failed|json_validate_failed` +
		`|(error parsing|failed to parse) tool call|malformed.?function.?call|malformed_response` +
		`|unexpected_tool_call\b|failed to parse input at pos|tokens remaining in message header` +
		`|while expecting start token|too_many_tool_calls|model produced invalid content|invalid_model_output` +
		`|token repeat limit|output blocked by content filter` +
		`|^[^:]* (refusal|max_tokens_exceeded|safety|recitation) [^:]*:`)
	filtered = lazy.Regexp(
		`(?i)content.?(filter|policy|management policy)|responsibleaipolicy|(bio|cyber)_policy` +
			`|(was|been) flagged|requires moderation|request blocked|content exists risk|prohibited_content` +
			`|may contain inappropriate content`)
	// badTemplate is a conversation that the model's chat template refuses. llama.cpp says so with 500.
	badTemplate = lazy.Regexp(`(?i)jinja (exception|template)`)
	overMinute  = lazy.Regexp(`(?i)request too large`)
	// badPart is a 404 for something in the request, rather than for the model or the address.
	badPart = lazy.Regexp(
		`(?i)(item|response) with id|image_not_found|requested parameters|support the provided`)
	inFlight = lazy.Regexp(`(?i)in.flight`)
)

// CauseOf classifies an error that a provider stated.
func CauseOf(e *wire.Error) Cause {
	status := e.Status
	says := func(wording func() *regexp.Regexp) bool {
		return wording().MatchString(e.Labels + " " + e.Code + " : " + e.Words())
	}
	// Groq sends its limit of tokens per minute as 413.
	limited := status == http.StatusTooManyRequests || e.Code == "rate_limit_exceeded"
	switch {
	// The message may quote the model anywhere.
	case badOutput().MatchString(e.Labels + ":"):
		return CauseOutput
	// OpenRouter holds credit back for each request under way, and frees it when that ends.
	case status == http.StatusPaymentRequired && says(inFlight):
		return CauseRateLimit
	case status == http.StatusPaymentRequired, says(noBalance):
		return CauseBalance
	case limited && (status == http.StatusRequestEntityTooLarge || says(overMinute)):
		return CauseTooLarge
	case limited:
		return CauseRateLimit
	case says(badKey), status == http.StatusUnauthorized && !says(noModel) && !says(noAccess):
		return CauseKey
	case e.Overflow():
		return CauseOverflow
	case says(badOutput):
		return CauseOutput
	case says(noTools):
		return CauseTools
	case e.RefusesImages(), says(badTemplate), status == http.StatusNotFound && says(badPart):
		return CauseRequest
	case says(noAccess):
		return CauseAccess
	case says(noModel):
		return CauseModel
	case says(filtered):
		return CauseFilter
	}
	return causeOfStatus(status)
}

func causeOfStatus(status int) Cause {
	switch {
	case status == http.StatusForbidden, status == http.StatusProxyAuthRequired:
		return CauseAccess
	case status < http.StatusBadRequest, status == http.StatusNotFound, status == http.StatusMethodNotAllowed,
		status == http.StatusGone:
		return CauseAddress
	// 498 is Groq's for a tier that is full.
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 498:
		return CauseOverloaded
	}
	return CauseRequest
}

// classify gives the cause of a failed try. cutOff is the error of the transport, if the provider stated none.
func (t try) classify(cutOff error) Cause {
	switch {
	case cutOff != nil && t.status == 0 && !errors.Is(cutOff, errSilent):
		return CauseUnreachable
	case cutOff != nil:
		return CauseBroken
	case t.err.Status == http.StatusPaymentRequired && namedWait(t.header, t.err, time.Now()) > 0:
		return CauseRateLimit
	}
	cause := CauseOf(t.err)
	if cause == CauseOverloaded && t.status == http.StatusOK && t.err.Labels == "" {
		return CauseBroken
	}
	return cause
}
