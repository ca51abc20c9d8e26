package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/providers"
	"assay/plugins/sdk"
)

// Provider is an entry under providers.
type Provider struct {
	BaseURL string `json:"baseUrl"`
	// BaseURLEnv names a variable that overrides BaseURL.
	BaseURLEnv string `json:"baseUrlEnv"`
	// KeyEnv is empty for a provider that needs no key.
	KeyEnv string `json:"keyEnv"`
	// Dialect defaults to that of the provider at the address. "" is the plain one, at any address.
	Dialect *gateway.Dialect `json:"dialect"`
	// Wires are best first, and default to chat.
	Wires       []sdk.Wire               `json:"wires"`
	Prices      map[string]gateway.Price `json:"prices"`
	ReportsCost bool                     `json:"reportsCost"`
	Silence     Duration                 `json:"silence"`
}

func (p Provider) check(name string) error {
	switch {
	case p.BaseURL == "" && p.BaseURLEnv == "":
		return fmt.Errorf("providers.%s needs baseUrl or baseUrlEnv", name)
	case p.BaseURL != "" && !IsHTTP(p.BaseURL):
		return fmt.Errorf("providers.%s.baseUrl must start with http:// or https://", name)
	case !variableName.MatchString(p.KeyEnv) || !variableName.MatchString(p.BaseURLEnv):
		return fmt.Errorf(
			"providers.%s: keyEnv and baseUrlEnv take the name of a variable; its value goes into .env", name)
	}
	for _, wire := range p.Wires {
		if wire != sdk.WireChat && wire != sdk.WireResponses && wire != sdk.WireMessages {
			return fmt.Errorf("providers.%s.wires has %q; valid: chat, responses, messages", name, wire)
		}
	}
	for model, price := range p.Prices {
		for _, dollars := range []*float64{&price.Input, &price.Output, price.CacheRead, price.CacheWrite} {
			if dollars != nil && !(*dollars >= 0 && *dollars < 1e6) {
				return fmt.Errorf("providers.%s.prices.%s takes dollars per million tokens, from 0 up", name, model)
			}
		}
	}
	if err := result.OrZero(p.Dialect).Check(); err != nil {
		return fmt.Errorf("providers.%s.dialect: %w", name, err)
	}
	return nil
}

// ResolveProviders looks up each provider's address and key.
func (c *Config) ResolveProviders() providers.Providers {
	all := providers.Providers{}
	for name, p := range c.Providers {
		address := cmp.Or(c.Env.Get(p.BaseURLEnv), p.BaseURL)
		dialect := *cmp.Or(p.Dialect, new(gateway.DialectAt(address)))
		resolved := providers.Provider{
			BaseURL: p.base(address), Key: c.Env.Get(p.KeyEnv), Dialect: dialect,
			Wires: p.Wires, Prices: p.Prices, ReportsCost: p.ReportsCost, Silence: time.Duration(p.Silence),
			KeyEnv: p.KeyEnv,
		}
		if len(p.Wires) == 0 {
			resolved.Wires = []sdk.Wire{sdk.WireChat}
		}
		var missing []string
		if address == "" {
			missing = append(missing, p.BaseURLEnv)
		} else if !IsHTTP(address) {
			missing = append(missing, p.BaseURLEnv+" to start with http:// or https://")
		}
		if p.KeyEnv != "" && resolved.Key == "" {
			missing = append(missing, p.KeyEnv)
		}
		resolved.Missing = strings.Join(missing, " and ")
		all[name] = resolved
	}
	return all
}

// base allows for what people paste: a whole endpoint, or any address that Azure's portal shows for a resource.
func (p Provider) base(address string) string {
	u, err := url.Parse(address)
	if result.OrZero(p.Dialect) == gateway.Azure && err == nil && u.Host != "" {
		before, _, _ := strings.Cut(u.Path+"/", "/openai/")
		u.Path, u.RawQuery = strings.TrimRight(before, "/")+"/openai/v1", ""
		return u.String()
	}
	address = strings.TrimRight(address, "/")
	for _, route := range []string{"/chat/completions", "/responses", "/messages"} {
		address = strings.TrimSuffix(address, route)
	}
	return address
}
