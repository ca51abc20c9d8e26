package gateway_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/wire"
)

func TestTheCausesOfProvidersErrors(t *testing.T) {
	type stated struct {
		status int
		error  string
	}
	for want, errors := range map[gateway.Cause][]stated{
		gateway.CauseKey: {
			{400, `{"message":"API key expired.","details":[{"reason":"API_KEY_INVALID"}]}`},
			{400, `"API key not valid. Please pass a valid API key."`},
			{401, `"User not found."`},
		},
		gateway.CauseAccess: {{403, `"Forbidden"`}, {400, `"User location is not supported for the API use."`}},
		gateway.CauseBalance: {
			{
				400,
				`{"type":"invalid_request_error","message":"You have reached your specified workspace API ` +
					`usage limits."}`,
			},
			{400, `"Your credit balance is too low to access the Anthropic API."`},
			{429, `{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}`},
			{429, `{"type":"insufficient_quota","code":"credit_balance_exhausted"}`},
			{429, `"Your prepayment credits are depleted."`},
			{429, `"Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: m"`},
			{400, `{"code":"spend_limit_reached"}`},
			{403, `"Key limit exceeded (total limit)."`},
			{402, `"This request requires more credits, or fewer max_tokens."`},
		},
		gateway.CauseModel: {
			{404, `{"type":"not_found_error","message":"model: m"}`},
			{404, `{"code":"DeploymentNotFound"}`},
			{404, `"models/m is not found for API version v1main"`},
			{400, `"The supported API model names are a or b, but you passed m."`},
			{404, `{"message":"It was a stealth model.","availability":{"code":"model_deprecated"}}`},
		},
		gateway.CauseTools: {
			{404, `"No endpoints found that support tool use."`},
			{400, "\"`tool calling` is not supported with this model\""},
			{400, `"Function calling is not enabled for models/m"`},
			{400, `"m does not support tools"`},
		},
		gateway.CauseAddress: {{404, `"Invalid URL"`}, {308, `""`}},
		gateway.CauseRateLimit: {
			{
				429,
				`"You exceeded your current quota, please check your plan and billing details. Please retry in 34s."`,
			},
			{
				429,
				`"Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 free model requests per day"`,
			},
			{429, `"Reduce the length of the messages, or try again later."`},
			{402, `{"metadata":{"reason":"in_flight_budget_exhausted"}}`},
		},
		gateway.CauseRequest: {
			{400, `"messages.2: property 'refusal' is unsupported"`},
			{
				400,
				`{"message":"Provider returned error","metadata":{"raw":"Function call is missing ` +
					`a thought_signature"}}`,
			},
			{400, `"Function tools with reasoning_effort are not supported for m in /v1/chat/completions."`},
			{400, "\"the maximum value for `max_tokens` is less than the `context_window` for this model\""},
			{404, `"No endpoints found that support image input"`},
			{404, `"Item with id 'rs_1' not found."`},
			{413, `{"type":"request_too_large"}`},
		},
		gateway.CauseTooLarge: {
			{413, `{"code":"rate_limit_exceeded"}`},
			{
				429,
				`{"code":"rate_limit_exceeded","message":"Request too large for m on tokens per min (TPM): ` +
					`Limit 30000"}`,
			},
		},
		gateway.CauseFilter: {
			{400, `{"code":"content_filter"}`},
			{
				400,
				`{"code":"invalid_prompt","message":"your prompt was flagged as potentially violating our ` +
					`usage policy"}`,
			},
			{403, `"Request blocked: prompt injection patterns detected"`},
		},
		gateway.CauseOverloaded: {{529, `{"type":"overloaded_error"}`}, {498, `""`}, {408, `""`}},
		gateway.CauseOverflow: {
			{400, `{"code":"invalid_prompt","error_type":"context_length_exceeded"}`},
			{403, `"Input token count + max_tokens parameter must be less than the context length"`},
			{400, `"The input token count (9) exceeds the maximum number of tokens allowed (8)."`},
		},
		gateway.CauseOutput: {
			{400, `{"code":"tool_use_failed"}`},
			{502, `{"message":"Provider returned error","metadata":{"raw":"finishReason: MALFORMED_FUNCTION_CALL"}}`},
			{400, `{"message":"x","metadata":{"error_type":"refusal"}}`},
			{400, `"Output blocked by content filtering policy"`},
			{500, `"error parsing tool call"`},
		},
	} {
		for _, e := range errors {
			require.Equal(t, want, gateway.CauseOf(wire.ReadError(e.status, []byte(`{"error":`+e.error+`}`))), e)
		}
	}
}

func TestAForbiddenRequestAfterAnAnswerIsParticular(t *testing.T) {
	for want, provider := range map[gateway.Cause]http.Handler{
		gateway.CauseAccess: reply(403, "<html>"), gateway.CauseRequest: inTurn(hello(), reply(403, "<html>")),
	} {
		r := newRig(t, provider)
		r.chat("{}")
		r.chat("{}")
		require.Equal(t, want, r.Close().Cause)
	}
}

func TestARefusedAsideVoidsNoTrialUnlessItIsTheAccounts(t *testing.T) {
	for status, want := range map[int]gateway.Cause{400: "", 402: gateway.CauseBalance} {
		r := newRig(t, inTurn(failure(status, "no"), hello()), func(o *gateway.Options) {
			o.Aside = func(system, _ string) bool { return system == "titles" }
		})
		r.chat(ask("titles", "", 0, "task"))
		r.chat(ask("main", "sh", 0, "task"))
		require.Equal(t, want, r.Close().Cause)
	}
}

func TestAWaitIsToldWithoutSecrets(t *testing.T) {
	waits := make(chan gateway.Wait, 1)
	r := newRig(t, inTurn(failure(429, "slow down, "+key, "Retry-After-Ms", "4"), hello()), func(o *gateway.Options) {
		o.OnWait = func(w gateway.Wait) { waits <- w }
	})
	r.chat("{}")
	w := <-waits
	require.GreaterOrEqual(t, w.Length, 4*time.Millisecond)
	require.Equal(t, gateway.CauseRateLimit, w.Cause)
	require.Equal(t, "429 Too Many Requests: slow down, [redacted]", w.Error)
}
