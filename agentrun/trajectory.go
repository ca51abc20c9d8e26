package agentrun

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"assay/artifacts/result"
)

// The part of Harbor's Agent Trajectory Interchange Format that Assay writes.

const atifVersion = "ATIF-v1.8"

type atifTrajectory struct {
	SchemaVersion string      `json:"schema_version"`
	SessionID     string      `json:"session_id"`
	Agent         atifAgent   `json:"agent"`
	Steps         []atifStep  `json:"steps"`
	FinalMetrics  *atifTotals `json:"final_metrics,omitempty"`
}

type atifAgent struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	ModelName string `json:"model_name,omitempty"`
}

type atifStep struct {
	StepID      int              `json:"step_id"`
	Source      string           `json:"source"`
	Message     string           `json:"message"`
	Timestamp   time.Time        `json:"timestamp,omitzero"`
	Reasoning   string           `json:"reasoning_content,omitempty"`
	ToolCalls   []atifToolCall   `json:"tool_calls,omitempty"`
	Observation *atifObservation `json:"observation,omitempty"`
	Metrics     *atifMetrics     `json:"metrics,omitempty"`
	Extra       map[string]bool  `json:"extra,omitempty"`
}

type atifToolCall struct {
	ID        string         `json:"tool_call_id"`
	Name      string         `json:"function_name"`
	Arguments map[string]any `json:"arguments"`
}

type atifObservation struct {
	Results []atifResult `json:"results"`
}

type atifResult struct {
	CallID  string `json:"source_call_id"`
	Content string `json:"content"`
}

type atifMetrics struct {
	Prompt     *int64   `json:"prompt_tokens,omitempty"`
	Completion *int64   `json:"completion_tokens,omitempty"`
	Cached     *int64   `json:"cached_tokens,omitempty"`
	Cost       *float64 `json:"cost_usd,omitempty"`
}

type atifTotals struct {
	Prompt     *int64   `json:"total_prompt_tokens,omitempty"`
	Completion *int64   `json:"total_completion_tokens,omitempty"`
	Cached     *int64   `json:"total_cached_tokens,omitempty"`
	Cost       *float64 `json:"total_cost_usd,omitempty"`
}

// writeTrajectory leaves the trajectory, and the agent's last words if it had any.
func (a *attempt) writeTrajectory(u result.Usage) error {
	t := atifTrajectory{
		SchemaVersion: atifVersion, SessionID: a.SessionID,
		Agent: atifAgent{Name: path.Base(a.Plugin.Name), Version: a.Plugin.Revision},
		Steps: []atifStep{{StepID: 1, Source: "user", Message: a.Prompt}},
	}
	if a.Gateway != nil {
		t.Agent.ModelName = a.Gateway.Model
		t.FinalMetrics = &atifTotals{u.TokensInput, u.TokensOutput, u.TokensCacheRead, u.CostUSD}
	}
	for _, s := range a.transcript.steps {
		t.Steps = append(t.Steps, s.atif(len(t.Steps)+1))
	}
	data, err := json.MarshalIndent(t, "", " ")
	err = errors.Join(err, os.WriteFile(filepath.Join(a.OutDir, result.TrajectoryFile), data, 0o644))
	if text := a.transcript.response; text != "" {
		err = errors.Join(err,
			os.WriteFile(filepath.Join(a.OutDir, result.ResponseFile), []byte(a.secrets.Replace(text)), 0o644))
	}
	return err
}

func (s *step) atif(id int) atifStep {
	c := s.call
	out := atifStep{
		StepID: id, Source: "agent", Message: s.text, Timestamp: s.time.Truncate(time.Millisecond),
		Reasoning: s.reasoning,
		Metrics:   &atifMetrics{c.TokensInput, c.TokensOutput, c.TokensCacheRead, c.CostUSD},
	}
	if s.subagent || s.compaction {
		out.Extra = map[string]bool{"subagent": s.subagent, "compaction": s.compaction}
	}
	var results []atifResult
	for _, use := range s.tools {
		call := atifToolCall{ID: use.ID, Name: use.Name}
		// The format wants an object, which a free-form tool's text is not.
		if json.Unmarshal([]byte(use.Arguments), &call.Arguments) != nil || call.Arguments == nil {
			call.Arguments = map[string]any{"input": use.Arguments}
		}
		out.ToolCalls = append(out.ToolCalls, call)
		if use.result != nil {
			results = append(results, atifResult{use.ID, *use.result})
		}
	}
	if results != nil {
		out.Observation = &atifObservation{results}
	}
	return out
}
