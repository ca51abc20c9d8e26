package jobs

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/agentrun/gateway"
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
		return p, fmt.Errorf("the provider %s needs %s; set it in .env or the environment, and restart assay serve "+
			"if it is running", name, p.Missing)
	}
	return p, nil
}
