package providers

import (
	"context"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Listings keeps what providers said while one request is planned, so that a campaign asks once for each model.
type Listings map[[2]string]listing

type listing struct {
	offers []gateway.Offer
	err    error
}

// Settle works out how a run's model will be served, or refuses a pin that cannot be honoured.
func (ps Providers) Settle(ctx context.Context, req domain.RunRequest, known Listings) (gateway.Serving, error) {
	if req.Provider == "" {
		return gateway.Serving{}, nil
	}
	up, pins := ps[req.Provider].Upstream(req.Provider), result.OrZero(req.Sampling)
	up.Model = req.Model
	if ps[req.Provider].RunsLocally(req.Model) {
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
		return gateway.Serving{}, domain.Refusef("model",
			"the pinned host or quantization cannot be checked: %w", l.err)
	}
	serving, err := gateway.Settle(up, pins, l.offers)
	if err != nil {
		return serving, domain.Refuse("sampling", err)
	}
	return serving, nil
}
