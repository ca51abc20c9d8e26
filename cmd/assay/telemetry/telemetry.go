// Package telemetry sets up traces and metrics from the standard OTEL_* variables.
package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
)

// Start installs a tracer and a meter, and returns the function that flushes them. Without
// an exporter, runs still get trace ids and nothing is sent anywhere.
func Start(
	ctx context.Context, env map[string]string, version string, log *slog.Logger,
) (stop func(context.Context) error, err error) {
	// The SDK reads only the process's environment, and these may come from .env.
	for name, value := range env {
		if strings.HasPrefix(name, "OTEL_") {
			if err := os.Setenv(name, value); err != nil {
				return nil, err
			}
		}
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("telemetry failed", "error", err) }))
	res, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "assay"),
			attribute.String("service.version", version)),
		// Or the counters of two workers would overwrite one another.
		resource.WithAttributes(attribute.String("service.instance.id", rand.Text())),
		resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	options := []trace.TracerProviderOption{trace.WithResource(res)}
	spans, err := newExporter(env, "TRACES",
		func() (trace.SpanExporter, error) { return otlptracehttp.New(ctx) }, func() (trace.SpanExporter, error) {
			return otlptracegrpc.New(ctx)
		})
	if err != nil {
		return nil, err
	} else if spans != nil {
		options = append(options, trace.WithBatcher(spans))
	}
	provider := trace.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	otel.SetTextMapPropagator(propagation.TraceContext{})

	metrics, err := newExporter(env, "METRICS",
		func() (metric.Exporter, error) { return otlpmetrichttp.New(ctx) }, func() (metric.Exporter, error) {
			return otlpmetricgrpc.New(ctx)
		})
	if err != nil || metrics == nil {
		return provider.Shutdown, err
	}
	meters := metric.NewMeterProvider(metric.WithResource(res), metric.WithReader(metric.NewPeriodicReader(metrics)))
	otel.SetMeterProvider(meters)
	return func(ctx context.Context) error { return errors.Join(provider.Shutdown(ctx), meters.Shutdown(ctx)) }, nil
}

// newExporter returns nil if the signal is not to be sent.
func newExporter[T any](env map[string]string, signal string, overHTTP, overGRPC func() (T, error)) (none T, _ error) {
	kind := env["OTEL_"+signal+"_EXPORTER"]
	setting := func(name string) string {
		return cmp.Or(env["OTEL_EXPORTER_OTLP_"+signal+"_"+name], env["OTEL_EXPORTER_OTLP_"+name])
	}
	switch {
	case kind == "none" || (kind == "" && setting("ENDPOINT") == "") ||
		strings.EqualFold(env["OTEL_SDK_DISABLED"], "true"):
		return none, nil
	case kind != "" && kind != "otlp":
		return none, fmt.Errorf("OTEL_%s_EXPORTER is %q; valid: otlp, none", signal, kind)
	}
	switch protocol := setting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return overHTTP()
	case "grpc":
		return overGRPC()
	default:
		return none, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; valid: http/protobuf, grpc", protocol)
	}
}
