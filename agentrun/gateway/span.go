package gateway

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	// Later versions lack the GenAI conventions.
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"assay/agentrun/gateway/wire"
)

// wellKnown has the names that the conventions give to providers.
var wellKnown = map[Dialect]attribute.KeyValue{
	Anthropic: semconv.GenAIProviderNameAnthropic, Azure: semconv.GenAIProviderNameAzureAIOpenAI,
	DeepSeek: semconv.GenAIProviderNameDeepseek, Gemini: semconv.GenAIProviderNameGCPGemini,
	Groq: semconv.GenAIProviderNameGroq, OpenAI: semconv.GenAIProviderNameOpenAI,
}

// startSpan begins the span of a call, which covers all its tries.
func (f *forwarder) startSpan(ctx context.Context) (context.Context, trace.Span) {
	provider, known := wellKnown[f.opts.Dialect]
	if !known {
		provider = semconv.GenAIProviderNameKey.String(cmp.Or(string(f.opts.Dialect), f.opts.Provider))
	}
	attributes := []attribute.KeyValue{
		semconv.GenAIOperationNameChat, provider, semconv.GenAIRequestModel(f.opts.Model),
	}
	if base, err := url.Parse(f.opts.BaseURL); err == nil {
		port, _ := strconv.Atoi(cmp.Or(base.Port(), map[string]string{"http": "80", "https": "443"}[base.Scheme]))
		attributes = append(attributes, semconv.ServerAddress(base.Hostname()), semconv.ServerPort(port))
	}
	return otel.Tracer("assay/gateway").Start(ctx, "chat "+f.opts.Model,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attributes...))
}

// describe puts a call that was reported on its span.
func (f *forwarder) describe(span trace.Span) {
	if !span.IsRecording() {
		return
	}
	sent := wire.ReadSent(f.to, f.body)
	span.SetAttributes(semconv.GenAIRequestStream(f.request.Stream))
	for key, value := range map[attribute.Key]*float64{
		semconv.GenAIRequestTemperatureKey: sent.Temperature, semconv.GenAIRequestTopPKey: sent.TopP,
		semconv.GenAIRequestTopKKey: sent.TopK,
	} {
		if value != nil {
			span.SetAttributes(key.Float64(*value))
		}
	}
	for key, value := range map[attribute.Key]*int64{
		semconv.GenAIRequestMaxTokensKey:              sent.MaxOutputTokens,
		semconv.GenAIUsageInputTokensKey:              f.TokensInput,
		semconv.GenAIUsageOutputTokensKey:             f.TokensOutput,
		semconv.GenAIUsageCacheReadInputTokensKey:     f.TokensCacheRead,
		semconv.GenAIUsageCacheCreationInputTokensKey: f.TokensCacheWrite,
		semconv.GenAIUsageReasoningOutputTokensKey:    f.TokensReasoning,
	} {
		if value != nil {
			span.SetAttributes(key.Int64(*value))
		}
	}
	if sent.Seed != nil {
		if seed, err := strconv.ParseInt(*sent.Seed, 10, 64); err == nil {
			span.SetAttributes(semconv.GenAIRequestSeedKey.Int64(seed))
		}
	}
	if f.Status != 0 {
		span.SetAttributes(semconv.HTTPResponseStatusCode(f.Status))
	}
	if f.Retries > 0 {
		span.SetAttributes(semconv.HTTPRequestResendCount(f.Retries))
	}
	if f.ServedModel != "" {
		span.SetAttributes(semconv.GenAIResponseModel(f.ServedModel))
	}
	answer := f.relay.Answer()
	if answer.ID != "" {
		span.SetAttributes(semconv.GenAIResponseID(f.hide(answer.ID)))
	}
	if answer.Stop != "" {
		span.SetAttributes(semconv.GenAIResponseFinishReasons(f.hide(answer.Stop)))
	}
	if f.Error != "" || f.Abandoned {
		span.SetAttributes(semconv.ErrorTypeKey.String(cmp.Or(string(f.Cause), "abandoned")))
		span.SetStatus(codes.Error, f.Error)
	}
}
