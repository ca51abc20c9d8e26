package jobs

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Provider is a Chat Completions service, as this process has it.
type Provider struct {
	BaseURL, Key string
	// Missing names the variable that must be set before it can be used.
	Missing string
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
		return p, fmt.Errorf("the provider %s needs %s; set it in .env or the environment, and restart assay serve if it is running", name, p.Missing)
	}
	return p, nil
}
