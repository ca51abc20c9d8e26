package gateway_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"assay/agentrun/gateway"
)

func TestSpansFollowTheGenAIConventions(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	t.Cleanup(func() { otel.SetTracerProvider(noop.NewTracerProvider()) })
	answer := reply(200,
		`{"id":"r1","model":"served","choices":[{"message":{"content":"x"},"finish_reason":"length"}],`+
			`"usage":{"prompt_tokens":100,"completion_tokens":20,"total_tokens":120,`+
			`"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},`+
			`"completion_tokens_details":{"reasoning_tokens":5}}}`)
	r := newRig(t, inTurn(failure(503, "busy"), answer, failure(400, "API key not valid")), func(o *gateway.Options) {
		o.Dialect, o.Sampling.Temperature = gateway.Gemini, new(0.5)
	})
	r.chat(`{"temperature":1,"top_p":0.9,"max_tokens":20}`)
	r.chat(`{}`)
	r.Close()

	var attributes []map[string]string
	for i, span := range spans.Ended() {
		require.Equal(t, "chat pinned", span.Name())
		attributes = append(attributes, map[string]string{"status": span.Status().Code.String()})
		for _, a := range span.Attributes() {
			attributes[i][string(a.Key)] = a.Value.String()
		}
	}
	require.Subset(t, attributes[0], map[string]string{
		"status": "Unset", "gen_ai.operation.name": "chat", "gen_ai.provider.name": "gcp.gemini",
		"server.address":       "127.0.0.1",
		"gen_ai.request.model": "pinned", "gen_ai.request.temperature": "0.5", "gen_ai.request.top_p": "0.9",
		"gen_ai.request.max_tokens": "20", "http.request.resend_count": "1",
		"gen_ai.response.id": "r1", "gen_ai.response.model": "served", "gen_ai.response.finish_reasons": `["length"]`,
		"gen_ai.usage.input_tokens": "100", "gen_ai.usage.output_tokens": "20",
		"gen_ai.usage.reasoning.output_tokens": "5",
		"gen_ai.usage.cache_read.input_tokens": "60", "gen_ai.usage.cache_creation.input_tokens": "30",
	})
	require.NotContains(t, attributes[0], "error.type")
	require.Subset(t, attributes[1], map[string]string{
		"status": "Error", "error.type": "key", "http.response.status_code": "400",
	})
	require.NotContains(t, attributes[1], "gen_ai.usage.input_tokens")
}
