package gateway_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/wire"
)

func causeOfMessage(status int, message string) gateway.Cause {
	quoted, _ := json.Marshal(message)
	return gateway.CauseOf(wire.ReadError(status, []byte(`{"error":{"message":`+string(quoted)+`}}`)))
}

// The wordings are from users' reports, and the causes are model-labelled.
func TestTheCausesOfOtherServersErrors(t *testing.T) {
	type stated struct {
		server  string
		status  int
		message string
	}
	for want, errors := range map[gateway.Cause][]stated{
		gateway.CauseOverflow: {
			{"LM Studio",
				400, "The number of tokens to keep from the initial prompt is greater than the context length " +
					"(n_keep: 13055>= n_ctx: 4096)."},
			{"LM Studio",
				400, "Trying to keep the first 111490 tokens when context the overflows. However, the model is " +
					"loaded with context length of only 32768 tokens, which is not enough."},
			{
				"llama.cpp", 400,
				"request (5584 tokens) exceeds the available context size (4096 tokens), try increasing it",
			},
			{"vLLM", 400, "max_tokens must be at least 1, got -186."},
			{"vLLM", 400, "This model's maximum context length is 16384 tokens. However, you requested 122946 tokens"},
			{"Mistral", 400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"},
			{"xAI", 400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens"},
			{"Moonshot", 400, "Invalid request: Your request exceeded model token limit: 262144 (requested: 265424)"},
			{"MiniMax", 400, "invalid params, context window exceeds limit"},
			{"Z.ai", 400, "Prompt exceeds max length"},
			{"Copilot", 400, "prompt token count of 140000 exceeds the limit of 128000"},
			{"Alibaba", 400, "Range of input length should be [1, 129024]"},
			{"Ollama", 400, "prompt too long; exceeded max context length by 4096 tokens"},
			{"unnamed", 400, "Requested token count (35000 tokens) exceeds the maximum allowed length (32768 tokens)"},
			{"unnamed", 400, "model_context_window_exceeded"},
		},
		gateway.CauseOutput: {
			{"llama.cpp", 500, "Failed to parse input at pos 12: </tool_call>"},
			{"llama.cpp", 500, "Failed to parse tool call arguments as JSON"},
			{"vLLM", 500, `unexpected tokens remaining in message header: Some("to=functions.web-browsing")`},
			{"vLLM", 400, "Unexpected token 12606 while expecting start token 200006"},
		},
		gateway.CauseRequest: {
			{"Mistral", 400, "Unexpected tool call id auto-explore in tool results"},
			{"llama.cpp", 500, "While executing CallExpression at line 85, column 32 in source:\n" +
				"Error: Jinja Exception: System message must be at the beginning."},
			{"llama.cpp", 400, "Unable to generate parser for this template. Automatic parser generation failed"},
			{"LM Studio", 400, `Error rendering prompt with jinja template: "No user query found in messages."`},
			{"NVIDIA", 400, "This model only supports single tool-calls at once!"},
			{"Cerebras", 400, "property 'messages.1.assistant.reasoning_content' is unsupported"},
			{"vLLM", 400, "Unterminated string starting at: line 1 column 113 (char 112)"},
			{"vLLM", 400, "1 validation error:\n  {'type': 'string_type', 'loc': ('body', 'input', 'str'), " +
				"'msg': 'Input should be a valid string', 'input': [{'role': 'user', 'content': 'hello'}]}"},
		},
		gateway.CauseBalance: {
			{"LiteLLM", 400, "Budget has been exceeded! Current cost: 26.075, Max budget: 0.25"},
			{"LiteLLM", 429, "No deployments available - crossed budget: Exceeded budget for deployment model_name: m"},
			{"xAI", 429, "Your team has either used all available credits or reached its monthly spending limit."},
			{"Alibaba", 400, "Access denied, please make sure your account is in good standing."},
		},
		gateway.CauseAccess: {
			{
				"LiteLLM",
				403, "key not allowed to access model. This key can only access models=['a']. Tried to access b",
			},
			{
				"LiteLLM",
				401, "key not allowed to access model. This key can only access models=['a']. Tried to access b",
			},
		},
		gateway.CauseTools: {{"vLLM", 400, `"auto" tool choice requires --enable-auto-tool-choice`}},
		gateway.CauseRateLimit: {
			{"Mistral", 429, "Service tier capacity exceeded for this model."},
			{"Cerebras", 429, "Tokens per minute limit exceeded - too many tokens processed."},
		},
		gateway.CauseModel:      {{"LiteLLM", 400, "Invalid model name passed in model=m"}},
		gateway.CauseFilter:     {{"Alibaba", 400, "Input data may contain inappropriate content."}},
		gateway.CauseOverloaded: {{"llama.cpp", 500, "Invalid diff: now finding less tool calls!"}},
	} {
		for _, e := range errors {
			assert.Equal(t, want, causeOfMessage(e.status, e.message), "%s: %s", e.server, e.message)
		}
	}
}

func TestWhatAnErrorQuotesDoesNotDecideItsCause(t *testing.T) {
	for _, text := range []string{
		"raise ValueError(insufficient balance)", "invalid API key", "the prompt is too long", "unknown model",
		"tool_use_failed", "does not support images", "content filter", "error parsing tool call",
	} {
		vLLM := "[{'type': 'string_type', 'loc': ('body', 'input'), 'msg': 'No string', 'input': ['" + text + "']}]"
		assert.Equal(t, gateway.CauseRequest, causeOfMessage(400, vLLM), text)
		mistral := `{"object":"error","message":{"detail":[{"type":"extra_forbidden","input":"` + text + `"}]}}`
		assert.Equal(t, gateway.CauseRequest, gateway.CauseOf(wire.ReadError(422, []byte(mistral))), text)

		for _, start := range []string{"Failed to parse input at pos 9: ", "error parsing tool call: raw='"} {
			assert.Equal(t, gateway.CauseOutput, causeOfMessage(500, start+text), text)
		}
		groq := `{"error":{"code":"tool_use_failed","message":"attempted to call tool '` + text + `'"}}`
		assert.Equal(t, gateway.CauseOutput, gateway.CauseOf(wire.ReadError(400, []byte(groq))), text)
	}
}

func TestWhatAnErrorQuotesChangesNoRequest(t *testing.T) {
	upstream := inTurn(failure(400, "[{'type': 'string_type', 'input': 'def ask(max_tokens=100)'}]"), hello())
	r := newRig(t, upstream)
	status, _ := r.chat(`{"max_tokens":9000}`)
	require.Equal(t, http.StatusBadRequest, status)
	require.Len(t, upstream.seen(), 1)
}

func TestABrokenReplyFromUpstreamIsNotTheModels(t *testing.T) {
	require.Equal(t, gateway.CauseOverloaded, causeOfMessage(502, "Malformed response from the upstream server"))
}

func TestAnAnswerThatEndsWithANetworkErrorIsNotJudged(t *testing.T) {
	r := newRig(t, stream(`{"choices":[{"delta":{"content":""},"finish_reason":"network_error"}]}`, "[DONE]"))
	r.chat(withTools)
	require.Equal(t, gateway.CauseBroken, r.Close().Cause)
}

func TestARunThatFrozeNoServingKeepsAllItsHosts(t *testing.T) {
	upstream := inTurn(hello())
	r := newRig(t, upstream, func(o *gateway.Options) {
		o.Dialect, o.Sampling.Temperature = gateway.OpenRouter, new(0.0)
	})
	r.chat(withTools)
	require.NotContains(t, upstream.seen()[0], "require_parameters")
}

func TestAnOldEmptyAnswerExcusesNoRefusal(t *testing.T) {
	blank := stream(`{"choices":[{"delta":{"content":""},"finish_reason":"stop"}]}`, "[DONE]")
	for name, first := range map[string]string{
		"a title": ask("titles", "", 0, "t"), "taken": ask("main", "sh", 0, "t"),
	} {
		r := newRig(t, inTurn(blank, hello(), failure(400, "text content blocks must be non-empty")))
		r.chat(first)
		r.chat(ask("main", "sh", 0, "t", "go on"))
		r.chat(ask("main", "sh", 1, "t", "go on"))
		assert.NotEmpty(t, r.Close().Failure, name)
	}
}

func TestAnOverflowOfASmallerContextThanWasToldIsNotJudged(t *testing.T) {
	run := func(told int64, message string, later ...string) gateway.Account {
		r := newRig(t, inTurn(hello(), failure(400, message), hello()), func(o *gateway.Options) {
			o.Serving.ContextTokens = told
		})
		for _, request := range append([]string{ask("main", "sh", 0, "t"), ask("main", "sh", 9, "t")}, later...) {
			r.chat(request)
		}
		return r.Close()
	}
	for _, message := range []string{
		"request (40000 tokens) exceeds the available context size (32768 tokens), try increasing it",
		"This model's maximum context length is 32768 tokens. However, you requested 40000 tokens",
		"The initial prompt is greater than the context length (n_keep: 40000>= n_ctx: 32768).",
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
		"prompt is too long: 40000 tokens > 32768 maximum",
		"Range of input length should be [1, 32768]",
	} {
		a := run(128_000, message)
		assert.Contains(t, a.Failure, "--context-tokens 32768", message)
		assert.Equal(t, gateway.CauseRequest, a.Cause)
		assert.Empty(t, run(32768, message).Failure, "it was told the truth")
		assert.Empty(t, run(128_000, message, ask("main", "sh", 0, "a summary")).Failure, "it compacted and went on")
		assert.NotEmpty(t, run(128_000, message, ask("titles", "", 0, "t")).Failure, "a title is not going on")
	}
}
