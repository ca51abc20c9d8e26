package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"assay/plugins/sdk"
)

var (
	secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	hostName   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?$`)
)

// checkAgent also fills in the defaults.
func (p *Plugin) checkAgent() error {
	a := p.Agent
	a.Model = cmp.Or(a.Model, sdk.NeedNone)
	if len(a.Setups) == 0 {
		a.Setups = []string{sdk.SetupPlain}
	}
	if a.Model != sdk.NeedNone && len(a.Wires) == 0 {
		a.Wires = []sdk.Wire{sdk.WireChat}
	}
	signals := a.Signals
	switch {
	case (len(a.Command) == 0) != p.HasModule():
		return errors.New("an agent needs either agent.command or a module")
	case a.SeesSolution && !p.Shipped:
		return errors.New("only a shipped agent may see reference solutions")
	// Without these, no trial under the setup could ever be shown conformant.
	case slices.Contains(a.Setups, sdk.SetupLSP) && len(signals.LSPTools) == 0:
		return fmt.Errorf("the setup %s needs agent.signals.lspTools", sdk.SetupLSP)
	case slices.Contains(a.Setups, sdk.SetupSubagents) && len(signals.SubagentTools)+len(signals.SubagentHeaders) == 0:
		return fmt.Errorf("the setup %s needs agent.signals.subagentTools or subagentHeaders", sdk.SetupSubagents)
	}
	patterns := append(slices.Collect(maps.Values(signals.SubagentHeaders)), signals.Compaction, signals.Aside)
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("agent.signals: %w", err)
		}
	}
	return cmp.Or(
		checkRequests(a),
		oneOf("agent.model", []sdk.Need{a.Model}, sdk.NeedNone, sdk.NeedOptional, sdk.NeedRequired),
		oneOf("agent.wires", a.Wires, sdk.WireChat, sdk.WireResponses, sdk.WireMessages),
		oneOf("agent.setups", a.Setups, sdk.SetupPlain, sdk.SetupLSP, sdk.SetupSelfCheck, sdk.SetupRAGNaive,
			sdk.SetupRAGAST, sdk.SetupSubagents),
		allMatch("agent.secrets takes the names of variables, whose values go into .env", a.Secrets, secretName),
		allMatch("agent.hosts takes host or host:port, with no scheme, path or wildcard", a.Hosts, hostName),
		p.checkVariables(a.Command, a.Env,
			sdk.VarPrompt, sdk.VarPromptFile, sdk.VarWorkspace, sdk.VarTaskKey, sdk.VarPluginDir, sdk.VarCommand,
			sdk.VarSolutionFile, sdk.VarSetup, sdk.VarLSPCommand, sdk.VarLSPLanguages, sdk.VarMCPURL,
			sdk.VarModel, sdk.VarGatewayURL, sdk.VarGatewayOrigin, sdk.VarGatewayKey, sdk.VarWire,
			sdk.VarContextTokens),
	)
}

func checkRequests(a *sdk.Agent) error {
	for _, shape := range a.Requests {
		_, listed := shape.Fields["tools"].([]any)
		switch _, err := regexp.Compile(shape.Models); {
		case err != nil:
			return fmt.Errorf("agent.requests: %w", err)
		case shape.Wire != "" && !slices.Contains(a.Wires, shape.Wire):
			return fmt.Errorf("agent.requests has the wire %q; valid: %v", shape.Wire, a.Wires)
		case shape.Fields["tools"] != nil && !listed:
			return errors.New("agent.requests: fields.tools must be a list")
		}
	}
	return nil
}

func oneOf[T ~string](key string, values []T, valid ...T) error {
	for _, value := range values {
		if !slices.Contains(valid, value) {
			return fmt.Errorf("%s has %q; valid: %v", key, value, valid)
		}
	}
	return nil
}

func allMatch(rule string, values []string, pattern *regexp.Regexp) error {
	if i := slices.IndexFunc(values, func(v string) bool { return !pattern.MatchString(v) }); i >= 0 {
		return fmt.Errorf("%s; entry %d is not one", rule, i+1)
	}
	return nil
}
