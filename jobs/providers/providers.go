// Package providers knows the sources of models that a process has, and gets a local model ready for a run.
package providers

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/deploy/ollama"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

// Provider is a source of models, as this process has it.
type Provider struct {
	BaseURL, Key string
	// KeyEnv is the variable that the key comes from.
	KeyEnv string
	// Missing names the variable that must be set before it can be used.
	Missing string
	Dialect gateway.Dialect
	Wires   []sdk.Wire
	// Prices are by model. ReportsCost is true if its answers say what they cost.
	Prices      map[string]gateway.Price
	ReportsCost bool
	// Silence is how long it may send nothing. Zero is the gateway's default.
	Silence time.Duration
}

// Upstream is the provider as the gateway takes it, without a model.
func (p Provider) Upstream(name string) gateway.Upstream {
	return gateway.Upstream{Provider: name, BaseURL: p.BaseURL, Key: p.Key, Dialect: p.Dialect, Wires: p.Wires}
}

// PublicURL is the address without any credentials in it.
func (p Provider) PublicURL() string {
	u, err := url.Parse(p.BaseURL)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// RunsLocally reports whether an Ollama has to hold the model, and not just pass its requests on.
func (p Provider) RunsLocally(model string) bool {
	return p.Dialect == gateway.Ollama && !ollama.InCloud(model)
}

// Providers are by name.
type Providers map[string]Provider

// Names lists the providers in order.
func (ps Providers) Names() []string { return slices.Sorted(maps.Keys(ps)) }

// Get returns a provider that can be used, or says why not.
func (ps Providers) Get(name string) (Provider, error) {
	p, ok := ps[name]
	switch {
	case !ok:
		return p, fmt.Errorf("unknown provider %q; valid: %s", name, strings.Join(ps.Names(), ", "))
	case p.Missing != "":
		return p, fmt.Errorf("the provider %s needs %s; set it in .env or the environment, "+
			"and restart assay serve if it is running", name, p.Missing)
	}
	return p, nil
}

// GatewayOptions are those of a run's trials, and of the check before it.
func (ps Providers) GatewayOptions(settings domain.Settings) (*gateway.Options, error) {
	req := settings.Request
	provider, err := ps.Get(req.Provider)
	if err != nil {
		return nil, err
	}
	if provider.PublicURL() != settings.ProviderURL {
		return nil, fmt.Errorf("the provider %s was %s when the run was submitted, and is %s now",
			req.Provider, settings.ProviderURL, provider.PublicURL())
	}
	opts := &gateway.Options{Upstream: provider.Upstream(req.Provider), Serving: settings.Serving}
	opts.Timeouts.Silence, opts.DeployedModel = provider.Silence, result.OrZero(settings.Preflight).DeployedModel
	opts.Model, opts.Wires, opts.Price = req.Model, settings.ProviderWires, settings.Price
	if req.Sampling != nil {
		opts.Sampling = *req.Sampling
	}
	return opts, nil
}
