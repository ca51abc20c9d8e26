package main

import (
	"encoding/base64"
	"fmt"
	"net/http/httptest"
	"strings"

	"assay/agentrun/gateway/scripted"
	"assay/agentrun/setup"
	"assay/openapi/client"
)

// scriptedAgent is the one whose tools the script knows.
const scriptedAgent = "copilot"

const subtask = "Say which file must change."

type arguments = map[string]any

var solutions = map[string]string{}

// solution is a command that makes a right change.
func solution(t task) (string, error) {
	if edit := t.edit + solutions[t.key]; edit != "" {
		return edit, nil
	}
	trial, err := runOnce(nil, t, "--agent", "oracle", "--stages", "workspace_changed")
	if err == nil && trial.Status != client.TrialStatusJudged {
		err = fmt.Errorf("no reference solution: %s", trial.Message)
	}
	if err != nil {
		return "", err
	}
	patch, err := assay(nil, "artifact", trial.ID, "diff.patch")
	if err == nil {
		solutions[t.key] = "echo " + base64.StdEncoding.EncodeToString(patch) +
			" | base64 -d | git apply --whitespace=nowarn"
	}
	return solutions[t.key], err
}

// serveScript plays a model that uses what its setup gives, and then makes the change.
func serveScript(t task, setupID string) (*httptest.Server, error) {
	command, err := solution(t)
	if err != nil {
		return nil, err
	}
	var steps []scripted.Answer
	switch setup.Get(setupID).Gives {
	case setup.LanguageServer:
		steps = append(steps, scripted.Answer{
			Tool: "lsp", Arguments: arguments{"operation": "documentSymbol", "file": "/workspace/" + t.file},
		})
	case setup.SelfCheck:
		command += " && ./eval.sh"
	case setup.Retrieval:
		steps = append(steps, scripted.Answer{Tool: "search_code", Arguments: arguments{"query": t.file}})
	case setup.Subagents:
		steps = append(steps, scripted.Answer{Tool: "task", Arguments: arguments{
			"name": "find", "description": "find", "prompt": subtask, "agent_type": "general-purpose", "mode": "sync",
		}})
	}
	steps = append(steps, scripted.Answer{
		Tool: "bash", Arguments: arguments{"command": command, "description": "refactor", "initial_wait": 1800},
	})
	return httptest.NewServer(&scripted.Model{Script: func(req scripted.Request) scripted.Answer {
		for _, m := range req.Messages {
			if m.Role == "user" && strings.Contains(m.Text, subtask) {
				return scripted.Answer{Text: t.file}
			}
		}
		if req.ToolResults() >= len(steps) {
			return scripted.Answer{Text: "Done."}
		}
		step := steps[req.ToolResults()]
		// An agent puts its MCP server's name before the tool's.
		for _, name := range req.ToolNames() {
			if strings.HasSuffix(name, "-"+step.Tool) {
				step.Tool = name
			}
		}
		return step
	}}), nil
}
