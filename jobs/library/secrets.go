package library

import (
	"fmt"
	"slices"

	"assay/plugins"
	"assay/plugins/sdk"
)

// Secrets are the variables that an agent may name.
type Secrets map[string]string

// For looks up those that an agent names.
func (s Secrets) For(agent sdk.Agent) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range agent.Secrets {
		values[name] = s[name]
		if values[name] == "" {
			return nil, fmt.Errorf("the agent needs the secret %s; set it in .env or the environment. "+
				"A provider's key, Assay's own variables, and AWS's where they open the object store, are "+
				"never given to an agent", name)
		}
	}
	return values, nil
}

// AgentMissing says what this process lacks to run an agent: a local program or a secret.
func (l *Library) AgentMissing(agent *plugins.Plugin, secrets Secrets) error {
	for _, tool := range agent.Tools {
		if _, err := l.LocalPath(tool); err != nil && len(tool.Conda)+len(tool.Maven) == 0 {
			return err
		}
	}
	_, err := secrets.For(*agent.Agent)
	return err
}

// Credential names the token that a repository needs, or is "". Only a
// manifest's count, since a worker would have to run a module to learn of the others.
func (r Repository) Credential() string {
	if r.Source.TokenEnv == "" || r.Benchmark.HasModule() {
		return ""
	}
	return fmt.Sprintf("%s for %s/%s", r.Source.TokenEnv, r.Benchmark.ID, r.Name)
}

// Credentials lists the tokens that this process has, or no longer needs.
func (l *Library) Credentials(benchmark *plugins.Plugin) (offers []string) {
	for name, repository := range benchmark.Benchmark.Repositories {
		r := Repository{Benchmark: benchmark, Name: name, Repository: repository}
		if offer := r.Credential(); offer != "" {
			if _, provisioned := l.Stored(r); provisioned || l.Env[r.Source.TokenEnv] != "" {
				offers = append(offers, offer)
			}
		}
	}
	slices.Sort(offers)
	return offers
}
