package agentrun

import (
	"errors"
	"fmt"

	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// ErrSetupUnavailable means that the platform could not give the agent its
// setup. The agent then does not run under a weaker one.
var ErrSetupUnavailable = errors.New("the setup is unavailable")

// Setups lists the setups that the platform can provide.
func Setups() []string {
	return []string{sdk.SetupPlain, sdk.SetupLSP, sdk.SetupSelfCheck, sdk.SetupRAGNaive, sdk.SetupRAGAST, sdk.SetupSubagents}
}

// Briefing is what a setup adds to the prompt, for every benchmark and agent.
func Briefing(setup string, selfChecks int) string {
	switch setup {
	case sdk.SetupLSP:
		return "\n\nA language server for this project is available through your tools. Use it to find definitions and references.\n"
	case sdk.SetupSelfCheck:
		return fmt.Sprintf("\n\nRun ./%s in the root of the project to have your change checked, and correct what it reports. "+
			"You may run it up to %d times. It can take several minutes, which do not count against your time.\n", selfCheckScript, selfChecks)
	case sdk.SetupRAGNaive, sdk.SetupRAGAST:
		return "\n\nA search over this project's code is available through your tools. Use it to find the code that must change, " +
			"and all that uses it. Its results for this task follow; they may be incomplete.\n\n"
	case sdk.SetupSubagents:
		return "\n\nYou can start sub-agents. Use them for parts of this task, such as finding what must change or reviewing your change.\n"
	}
	return ""
}

// capability is what the evidence shows of something that a setup can give.
type capability struct {
	// withheld is true if the agent was meant to have it, and did not.
	withheld bool
	used     bool
}

// comply compares what an agent did with what its setup allows and expects.
func comply(setup string, evidence map[string]capability) result.Setup {
	own := evidence[setup]
	s := result.Setup{SetupCompliance: new(result.Conformant), SetupExercised: new(own.used || setup == sdk.SetupPlain)}
	for other, c := range evidence {
		if other != setup && c.used {
			s.SetupCompliance = new(result.UnexpectedCapabilityUse)
			return s
		}
	}
	if own.withheld {
		s.SetupCompliance = new(result.SetupUnavailable)
	} else if !*s.SetupExercised {
		s.SetupCompliance = new(result.SetupNotExercised)
	}
	return s
}
