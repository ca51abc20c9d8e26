package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"assay/agentrun/gateway"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/plugins"
	"assay/plugins/sdk"
)

// checkAgent refuses an agent that cannot do what the request asks.
func (s *Service) checkAgent(agent *plugins.Plugin, req domain.RunRequest) error {
	a, asked := agent.Agent, setup.Get(req.Setup)
	switch {
	case asked.ID == "":
		return refusef("setup", "unknown setup %q; valid: %s", req.Setup, strings.Join(setup.IDs(), ", "))
	case !slices.Contains(a.Setups, req.Setup):
		return refusef("setup", "the setup %s needs %s, which the agent %s lacks; valid for it: %s",
			req.Setup, asked.Needs(), agent.ID, strings.Join(a.Setups, ", "))
	case asked.Gives != setup.SelfCheck && result.OrZero(req.SelfCheck) != (domain.SelfCheck{}):
		return refusef("selfCheck", "selfCheck is for the setup %s", strings.Join(setup.IDs(setup.SelfCheck), " and "))
	case asked.Gives != setup.Retrieval && result.OrZero(req.Retrieval) != (domain.Retrieval{}):
		return refusef("retrieval", "retrieval is for the setups %s", strings.Join(setup.IDs(setup.Retrieval), " and "))
	case a.TakesCommand && strings.TrimSpace(req.Command) == "":
		return refusef("command", "the agent %s needs a command", agent.ID)
	case !a.TakesCommand && req.Command != "":
		return refusef("command", "the agent %s takes no command; the agent command does", agent.ID)
	case len(req.Command) > MaxCommandBytes:
		return refusef("command", "the command is over the limit of %d KiB", MaxCommandBytes>>10)
	case strings.ContainsRune(req.Command, 0):
		return refusef("command", "the command holds a NUL byte")
	}
	if err := s.AgentMissing(agent); err != nil {
		return &Refusal{"agent", err}
	}
	return nil
}

// secrets looks up those that an agent names.
func (s *Service) secrets(agent sdk.Agent) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range agent.Secrets {
		values[name] = s.Secrets[name]
		if values[name] == "" {
			return nil, fmt.Errorf("the agent needs the secret %s; set it in .env or the environment. "+
				"A provider's key, Assay's own variables, and AWS's where they open the object store, are "+
				"never given to an agent", name)
		}
	}
	return values, nil
}

// checkModel refuses a provider and a model that the agent cannot use, and
// returns what the run freezes of them.
func (s *Service) checkModel(agent *plugins.Plugin, req domain.RunRequest) (*Provider, error) {
	need, budget := agent.Agent.Model, result.OrZero(req.Budget)
	if req.Provider == "" && req.Model == "" && need != sdk.NeedRequired {
		if budget != (domain.Budget{}) || result.OrZero(req.Sampling) != (gateway.Sampling{}) {
			return nil, refusef("model", "a budget and sampling settings need a provider and a model")
		}
		return nil, nil
	}
	provider, err := s.Providers.Get(req.Provider)
	_, known := s.Providers[req.Provider]
	_, priced := provider.Prices[req.Model]
	switch {
	case req.Provider != "" && !known:
		return nil, &Refusal{"provider", err}
	case need == sdk.NeedNone:
		return nil, refusef("model", "the agent %s uses no model; leave out provider and model", agent.ID)
	case req.Provider == "":
		return nil, refusef("provider", "the agent %s needs a provider with its model; valid: %s", agent.ID,
			strings.Join(s.Providers.Names(), ", "))
	case err != nil:
		return nil, &Refusal{"provider", err}
	case strings.TrimSpace(req.Model) == "":
		return nil, refusef("model", "a model is needed: any id that %s serves", req.Provider)
	case strings.ContainsFunc(req.Model, unicode.IsControl):
		return nil, refusef("model", "the model id %q holds a control character", req.Model)
	case cmp.Or(budget.TrialUSD, budget.RunUSD) != nil && !priced && !provider.ReportsCost:
		return nil, refusef("budget", "%s reports no cost, so a budget in dollars needs a price for %q under "+
			"providers.%[1]s.prices in config.yaml", req.Provider, req.Model)
	}
	provider.Wires = provider.Dialect.WiresFor(req.Model, provider.Wires)
	return &provider, nil
}
