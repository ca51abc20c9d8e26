package agentrun

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func TestTheTrafficWithTheModelBecomesEventsAndATrajectory(t *testing.T) {
	t.Parallel()
	r := newRig(t, `answer=$(ask "$(user work)"); ask "$(user work),$(result "$answer" shop.py)"
		ask "$(user Summarize)"; ask "$(user Title)"`)
	r.Agent.Signals = sdk.Signals{Compaction: "^Summarize", Aside: "^Title"}
	r.useModel(func(req scripted.Request) scripted.Answer {
		switch {
		case req.Messages[0].Text != "work":
			return scripted.Answer{Text: "on the side"}
		case req.ToolResults() == 0:
			return scripted.Answer{Reasoning: "look first", Tool: "sh", Arguments: map[string]string{"run": "ls"}}
		}
		return scripted.Answer{Text: "Done."}
	})
	out := r.run()

	require.EqualValues(t, 4*scripted.TokensInput, *out.Usage.TokensInput, "side calls cost tokens too")
	require.EqualValues(t, 1, *out.Usage.CompactionCount)
	require.Equal(t, "Done.", r.artifact(result.ResponseFile))
	types, _ := r.events()
	require.Equal(t, "agent.started model.call message tool_call tool_result model.call message "+
		"model.call compaction model.call agent.exited patch.captured", strings.Join(types, " "))

	var trajectory atifTrajectory
	require.NoError(t, json.Unmarshal([]byte(r.artifact(result.TrajectoryFile)), &trajectory))
	require.Equal(t, atifAgent{"script", "1", "pinned"}, trajectory.Agent)
	require.Equal(t, out.Usage.TokensInput, trajectory.FinalMetrics.Prompt)
	steps := trajectory.Steps
	require.Len(t, steps, 4)
	require.Equal(t, r.Prompt, steps[0].Message)
	require.Equal(t, map[string]any{"run": "ls"}, steps[1].ToolCalls[0].Arguments)
	require.Equal(t, []atifResult{{steps[1].ToolCalls[0].ID, "shop.py"}}, steps[1].Observation.Results)
	require.True(t, steps[3].Extra["compaction"])
}

func testTranscript(t *testing.T, signals sdk.Signals) *transcript {
	events, err := newEventLog(filepath.Join(t.TempDir(), result.EventsFile), NewRedactor(nil), nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, events.Close()) })
	return newTranscript(signals, events, NewRedactor(nil))
}

func TestWhatCountsAsUsingASubagent(t *testing.T) {
	offered, call := []string{"delegate"}, []gateway.ToolCall{{ID: "1", Name: "delegate"}}
	byTool := sdk.Signals{SubagentTools: offered}
	byHeader := sdk.Signals{SubagentTools: offered, SubagentHeaders: map[string]string{"Role": "^child$"}}
	for name, c := range map[string]struct {
		signals  sdk.Signals
		exchange gateway.Exchange
		want     setup.Use
	}{
		"offered only":           {byTool, gateway.Exchange{Tools: offered}, setup.Use{}},
		"called":                 {byTool, gateway.Exchange{Tools: offered, ToolCalls: call}, setup.Use{Used: true}},
		"made up by the model":   {byTool, gateway.Exchange{ToolCalls: call}, setup.Use{Withheld: true}},
		"called but not started": {byHeader, gateway.Exchange{Tools: offered, ToolCalls: call}, setup.Use{}},
		"started": {
			byHeader, gateway.Exchange{Tools: offered, Header: http.Header{"Role": {"child"}}}, setup.Use{Used: true},
		},
	} {
		transcript := testTranscript(t, c.signals)
		transcript.add(gateway.Call{}, c.exchange)
		require.Equal(t, c.want, transcript.evidence()[setup.Subagents], name)
	}
}

func TestATranscriptStaysBoundedHoweverMuchIsSaid(t *testing.T) {
	transcript, long := testTranscript(t, sdk.Signals{}), strings.Repeat("x", maxText-1)+"é"
	require.Equal(t, long[:maxText-1]+"\n[assay: 1 bytes cut here]", transcript.clip(long), "no half of a character")
	for range maxAllText / maxText {
		transcript.clip(long)
	}
	require.Less(t, len(transcript.clip(long)), 2*maxTextWhenFull)
}
