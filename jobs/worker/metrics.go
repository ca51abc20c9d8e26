package worker

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"assay/artifacts/result"
)

var (
	tracer = otel.Tracer("assay/jobs")
	meter  = otel.Meter("assay/jobs")
	// Making an instrument fails only on a malformed name, and still gives one.
	tokensUsed, _ = meter.Int64Counter("assay.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Tokens that providers reported."))
	jobSeconds, _ = meter.Float64Histogram("assay.job.duration", metric.WithUnit("s"),
		metric.WithDescription("The time of one phase of a trial."),
		metric.WithExplicitBucketBoundaries(0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000))
)

func countJob(ctx context.Context, j *job) {
	jobSeconds.Record(ctx, time.Since(j.started).Seconds(), metric.WithAttributes(
		attribute.String("benchmark", j.record.Benchmark),
		attribute.String("phase", string(j.trial.Phase))))
}

func countTokens(ctx context.Context, r *result.Trial) {
	for kind, n := range map[string]*int64{"input": r.TokensInput, "output": r.TokensOutput} {
		if n != nil {
			tokensUsed.Add(ctx, *n, metric.WithAttributes(
				attribute.String("type", kind),
				attribute.String("agent", r.Agent),
				attribute.String("model", result.OrZero(r.Model))))
		}
	}
}
