package worker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func TestAnAgentThatABudgetEndedDidNotCrash(t *testing.T) {
	r := result.Trial{OverBudget: true, AgentExitCode: new(143)}
	explainNoChange(&r)
	require.Equal(t, "agent_over_budget", *r.Reason)
}
