package jobs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
)

// listings keeps what providers said while one request is planned, so that a campaign asks once for each model.
type listings map[[2]string]listing

type listing struct {
	offers []gateway.Offer
	err    error
}

// settle works out how a run's model will be served, or refuses a pin that cannot be honoured.
func (s *Service) settle(ctx context.Context, p *plan, known listings) (gateway.Serving, error) {
	req := p.settings.Request
	up, pins := s.Providers[req.Provider].Upstream(req.Provider), result.OrZero(req.Sampling)
	up.Model = req.Model
	if req.Provider == "" {
		return gateway.Serving{}, nil
	}
	if runsLocally(s.Providers[req.Provider], req.Model) {
		// It is checked once the model has been pulled.
		pins.Quantization = ""
	}
	key := [2]string{req.Provider, req.Model}
	l, asked := known[key]
	if !asked {
		l.offers, l.err = gateway.Offers(ctx, up)
		known[key] = l
	}
	// Many servers have no list, and only these two pins mean nothing without one.
	if l.err != nil && up.Dialect == gateway.OpenRouter && (pins.Host != "" || pins.Quantization != "") {
		return gateway.Serving{}, refusef("model", "the pinned host or quantization cannot be checked: %w", l.err)
	}
	serving, err := gateway.Settle(up, pins, l.offers)
	if err != nil {
		return serving, &Refusal{"sampling", err}
	}
	return serving, nil
}

// serving loads a local model, or checks that a hosted one is still served as the run was promised.
func (j *job) serving(ctx context.Context, opts *gateway.Options) error {
	defer j.countSetUp(time.Now())
	local, err := j.serveModel(ctx, j.run.Settings, &opts.Upstream, j.progress(ctx))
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
