package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"assay/agentrun/gateway"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/providers"
	"assay/plugins"
	"assay/plugins/sdk"
)

// maxCommandBytes is within what Linux allows one argument.
const maxCommandBytes = 120 << 10

// checkAgent refuses an agent that cannot do what the request asks.
func (pl *Planner) checkAgent(agent *plugins.Plugin, req domain.RunRequest) error {
	a, asked := agent.Agent, setup.Get(req.Setup)
	switch {
	case asked.ID == "":
		return domain.Refusef("setup", "unknown setup %q; valid: %s", req.Setup, strings.Join(setup.IDs(), ", "))
	case !slices.Contains(a.Setups, req.Setup):
		return domain.Refusef("setup", "the setup %s needs %s, which the agent %s lacks; valid for it: %s",
			req.Setup, asked.Needs(), agent.ID, strings.Join(a.Setups, ", "))
	case asked.Gives != setup.SelfCheck && result.OrZero(req.SelfCheck) != (domain.SelfCheck{}):
		return domain.Refusef("selfCheck", "selfCheck is for the setup %s",
			strings.Join(setup.IDs(setup.SelfCheck), " and "))
	case asked.Gives != setup.Retrieval && result.OrZero(req.Retrieval) != (domain.Retrieval{}):
		return domain.Refusef("retrieval", "retrieval is for the setups %s",
			strings.Join(setup.IDs(setup.Retrieval), " and "))
	case a.TakesCommand && strings.TrimSpace(req.Command) == "":
		return domain.Refusef("command", "the agent %s needs a command", agent.ID)
	case !a.TakesCommand && req.Command != "":
		return domain.Refusef("command", "the agent %s takes no command; the agent command does", agent.ID)
	case len(req.Command) > maxCommandBytes:
		return domain.Refusef("command", "the command is over the limit of %d KiB", maxCommandBytes>>10)
	case strings.ContainsRune(req.Command, 0):
		return domain.Refusef("command", "the command holds a NUL byte")
	}
	if err := pl.Library.AgentMissing(agent, pl.Secrets); err != nil {
		return domain.Refuse("agent", err)
	}
	return nil
}

// checkModel refuses a provider and a model that the agent cannot use, and
// returns what the run freezes of them.
func (pl *Planner) checkModel(agent *plugins.Plugin, req domain.RunRequest) (*providers.Provider, error) {
	need, budget := agent.Agent.Model, result.OrZero(req.Budget)
	if req.Provider == "" && req.Model == "" && need != sdk.NeedRequired {
		if budget != (domain.Budget{}) || result.OrZero(req.Sampling) != (gateway.Sampling{}) {
			return nil, domain.Refusef("model", "a budget and sampling settings need a provider and a model")
		}
		return nil, nil
	}
	provider, err := pl.Providers.Get(req.Provider)
	_, known := pl.Providers[req.Provider]
	_, priced := provider.Prices[req.Model]
	switch {
	case req.Provider != "" && !known:
		return nil, domain.Refuse("provider", err)
	case need == sdk.NeedNone:
		return nil, domain.Refusef("model", "the agent %s uses no model; leave out provider and model", agent.ID)
	case req.Provider == "":
		return nil, domain.Refusef("provider", "the agent %s needs a provider with its model; valid: %s",
			agent.ID, strings.Join(pl.Providers.Names(), ", "))
	case err != nil:
		return nil, domain.Refuse("provider", err)
	case strings.TrimSpace(req.Model) == "":
		return nil, domain.Refusef("model", "a model is needed: any id that %s serves", req.Provider)
	case strings.ContainsFunc(req.Model, unicode.IsControl):
		return nil, domain.Refusef("model", "the model id %q holds a control character", req.Model)
	case cmp.Or(budget.TrialUSD, budget.RunUSD) != nil && !priced && !provider.ReportsCost:
		return nil, domain.Refusef("budget", "%s reports no cost, so a budget in dollars needs a price for %q under "+
			"providers.%[1]s.prices in config.yaml", req.Provider, req.Model)
	}
	provider.Wires = provider.Dialect.WiresFor(req.Model, provider.Wires)
	return &provider, nil
}
