package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/agentrun/gateway"
)

// Subject is what was tried, by the names that the user knows.
type Subject struct {
	gateway.Options
	Agent string
	// KeyEnv is the variable that holds the key, and URL the provider's address without credentials.
	KeyEnv, URL string
}

// Refusal is a failed check in words.
type Refusal struct {
	// Field is the part of the run's request that is most likely at fault.
	Field string
	// Message says what is wrong, what the provider said, and the way out.
	Message string
}

// Skipping ends a refusal that the run may be right to ignore.
const Skipping = "skip this check with --skip-preflight, or skipPreflight in a request or a campaign"

const restart = ", and restart assay serve if it is running"

// Explain words a result that is [Result.Refused]. It may ask the provider for its models.
func (r Result) Explain(ctx context.Context, s Subject) Refusal {
	var listed []string
	// Azure lists the models that could be deployed, and not the deployments.
	if (r.Cause == gateway.CauseModel || r.Cause == gateway.CauseAddress) && s.Dialect != gateway.Azure {
		ctx, cancel := context.WithTimeout(ctx, maxWait)
		defer cancel()
		listed, _ = gateway.Models(ctx, s.Upstream) // it only adds a hint
	}
	// A 404 in unknown words is about the model, if the address has a list and the model is not on it.
	if len(listed) > 0 && !slices.Contains(listed, s.Model) {
		r.Cause = gateway.CauseModel
	}
	field, what, remedy := r.advice(s, listed)
	return Refusal{field, fmt.Sprintf("%s (%s). %s", what, r.Words, remedy)}
}

// advice names the agent only where it matters, so that a campaign says the rest once for all its agents.
func (r Result) advice(s Subject, listed []string) (field, what, remedy string) {
	model, config := fmt.Sprintf("%q", s.Model), "providers."+s.Provider
	switch r.Cause {
	case gateway.CauseKey:
		if s.KeyEnv == "" {
			return "provider", s.Provider + " wants a key",
				"Name its variable as " + config + ".keyEnv in config.yaml" + restart
		}
		return "provider", s.Provider + " refuses the key",
			"Put a valid key into " + s.KeyEnv + " in .env or the environment" + restart
	case gateway.CauseBalance:
		return "provider", "the account at " + s.Provider + " is out of credit, or at its spending limit",
			"Add credit or raise the limit there, or choose another provider"
	case gateway.CauseAccess:
		return "model", s.Provider + " denies this account the use of " + model,
			"Get access to it there, or choose another model"
	case gateway.CauseModel:
		return "model", s.Provider + " does not serve the model " + model, otherModels(s, listed)
	case gateway.CauseTools:
		return "model", model + " on " + s.Provider + " takes no tools, and " + s.Agent + " cannot work without them",
			"Choose a model that calls tools, or an agent that needs none"
	case CauseNoCall:
		remedy = "Choose a model that calls tools, or turn on tool calling in its server"
		if s.Sampling.MaxOutputTokens != nil {
			remedy += ", or pin a higher output limit"
		}
		return "model", fmt.Sprintf("%s on %s made no valid tool call in %d tries, and %s cannot work without tools",
			model, s.Provider, len(toolPrompts), s.Agent), remedy + ". To measure it all the same, " + Skipping
	case gateway.CauseAddress:
		return "provider", s.Provider + " has no such API at " + s.URL,
			"Check its base URL, which often ends in /v1, and " + config + ".wires in config.yaml"
	case gateway.CauseUnreachable:
		return "provider", s.Provider + " does not answer at " + s.URL,
			"Check its base URL, the network, and that it is running. If only the workers can reach it, " + Skipping
	case gateway.CauseUnmetered:
		return "budget", "the budget cannot be kept with " + model + " on " + s.Provider,
			"A budget needs the provider's figures with each answer"
	case gateway.CauseTooLarge:
		what = "one request of " + s.Agent + " is more than the account at " + s.Provider + " may use in a minute"
		return "model", what, "Raise the account's limits there, or pin a lower output limit"
	case gateway.CauseOverflow:
		return "model", "the context of " + model + " is too small for the answers that " + s.Agent + " asks for",
			"Pin its real size with --context-tokens, or sampling.contextTokens"
	}
	remedy = "Choose another model or provider for this agent"
	if pins := s.Sampling; pins != (gateway.Sampling{ContextTokens: pins.ContextTokens}) {
		remedy = "If that is about a setting that the run pins, change the pin. " + remedy + " otherwise"
	}
	return "model", s.Provider + " refuses a request like " + s.Agent + "'s for " + model,
		remedy + ". If the agent itself is known to work there, " + Skipping
}

func otherModels(s Subject, listed []string) string {
	all := "assay models " + s.Provider + " lists its models"
	switch near := nearest(s.Model, listed); {
	case s.Dialect == gateway.Azure:
		return "Give the name of a deployment in your Azure resource"
	case slices.Contains(listed, s.Model):
		return "It lists that model, but not for this account, this API or these pins. Change those, or the model"
	case len(near) > 0:
		return "Did you mean " + strings.Join(near, " or ") + "? " + all
	}
	return "Check the id: " + all
}

// nearest returns up to three ids that are like the given one, by the pairs of letters that they share.
func nearest(id string, listed []string) (near []string) {
	const most, least = 3, 0.4
	pairs := func(text string) map[string]bool {
		text, set := strings.ToLower(text), map[string]bool{}
		for i := range len(text) - 1 {
			set[text[i:i+2]] = true
		}
		return set
	}
	own, likeness := pairs(id), map[string]float64{}
	for _, other := range listed {
		theirs, shared := pairs(other), 0
		for pair := range theirs {
			if own[pair] {
				shared++
			}
		}
		likeness[other] = float64(2*shared) / float64(len(own)+len(theirs))
		if likeness[other] >= least {
			near = append(near, other)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(likeness[b], likeness[a]) })
	near = near[:min(most, len(near))]
	for i := range near {
		near[i] = fmt.Sprintf("%.200q", near[i])
	}
	return near
}
