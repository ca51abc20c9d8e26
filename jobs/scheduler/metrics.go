package scheduler

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"assay/artifacts/result"
)

// Making an instrument fails only on a malformed name, and still gives one.
var (
	meter         = otel.Meter("assay/jobs")
	queueDepth, _ = meter.Int64ObservableGauge("assay.queue.depth", metric.WithUnit("{trial}"),
		metric.WithDescription("Trials that wait or are under way."))
	trialsEnded, _ = meter.Int64Counter("assay.trials", metric.WithUnit("{trial}"),
		metric.WithDescription("Trials that ended, but for those stopped while they waited."))
	triesLost, _ = meter.Int64Counter("assay.tries.lost", metric.WithUnit("{try}"),
		metric.WithDescription("Tries lost to a fault of the platform."))
)

func (s *Scheduler) observeQueue() (stop func()) {
	registration, err := meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		waiting, active, err := s.Store.Depth(ctx)
		if err == nil {
			o.ObserveInt64(queueDepth, waiting, metric.WithAttributes(attribute.String("state", "waiting")))
			o.ObserveInt64(queueDepth, active, metric.WithAttributes(attribute.String("state", "active")))
		}
		return err
	}, queueDepth)
	if err != nil {
		s.Log.Warn("the queue's depth is not measured", "error", err)
		return func() {}
	}
	return func() { registration.Unregister() } //nolint:errcheck // the process is ending
}

func countTrial(ctx context.Context, r *result.Trial) {
	trialsEnded.Add(ctx, 1, metric.WithAttributes(
		attribute.String("benchmark", r.Benchmark),
		attribute.String("status", string(r.Status)),
		attribute.String("reason", result.OrZero(r.Reason))))
}

func countFault(ctx context.Context, reason string) {
	triesLost.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", reason)))
}
