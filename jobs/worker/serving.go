package worker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
)

// checkServing loads a local model, or checks that a hosted one is still served as the run was promised.
func (j *job) checkServing(ctx context.Context, opts *gateway.Options) error {
	defer j.countSetUp(time.Now())
	local, err := j.Local.Serve(ctx, j.run.Settings, &opts.Upstream, j.progress(ctx))
	if err != nil {
		return cmp.Or[error](context.Cause(ctx), failure{result.ReasonProviderFailed, err})
	}
	if local.ContextTokens > 0 {
		opts.Serving = gateway.Serving{ContextTokens: local.ContextTokens, Offers: []gateway.Offer{{
			Host: "Ollama " + local.Version, Quantization: local.Quantization,
			ContextTokens: local.ContextTokens, Digest: local.Digest,
		}}}
		return nil
	}
	frozen := j.run.Settings.Serving
	opts.Serving = frozen
	// A run that an older Assay stored was promised nothing.
	if frozen.ContextTokens == 0 || len(frozen.Offers) == 0 && opts.Dialect != gateway.OpenRouter {
		return nil
	}
	offers, err := gateway.Offers(ctx, opts.Upstream)
	if err != nil || len(offers) == 0 {
		j.log.DebugContext(ctx, "the listing from the run's submission stands", "error", err)
		return nil
	}
	pins := opts.Sampling
	pins.ContextTokens = new(frozen.Told(pins))
	if opts.Serving, err = gateway.Settle(opts.Upstream, pins, offers); err != nil {
		return failure{result.ReasonProviderFailed, fmt.Errorf("the run cannot go on as it was submitted: %w", err)}
	}
	return nil
}
