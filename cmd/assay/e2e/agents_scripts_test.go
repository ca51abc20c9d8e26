package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"assay/agentrun/gateway/scripted"
)

const (
	subtask       = "Say which file defines the checkout."
	subtaskAnswer = "The sub-agent found it in the shop module."
	lastWords     = "That is all."
	// copilotWait is in seconds. After it, Copilot leaves a command running and answers without its output.
	copilotWait = 600
)

// cli is how a model has to talk to one of the shipped agents.
type cli struct {
	id string
	// translated is true if it does not speak Chat Completions.
	translated bool
	// bash is nil if the model cannot run commands.
	bash func(command string) scripted.Answer
	// search is set where the agent's search needs a program from Assay.
	search   *scripted.Answer
	hover    scripted.Answer
	delegate scripted.Answer
	// searchTool is its name for the search of the retrieval setups.
	searchTool string
	// summarize is part of its request for a compaction.
	summarize string
}

type arguments = map[string]any

func callTool(name string, args arguments) scripted.Answer {
	return scripted.Answer{Tool: name, Arguments: args}
}

// hoverAt points at the call of _total in the toy repository.
func hoverAt(tool, fileArgument string) scripted.Answer {
	return callTool(tool, arguments{
		"operation": "hover", fileArgument: "/workspace/shop.py", "line": 9, "character": 14,
	})
}

var clis = []cli{
	{id: "aider", summarize: "summarize this partial conversation"},
	{
		id: "claude", searchTool: "mcp__retrieval__search_code", translated: true,
		summarize: "create a detailed summary",
		bash:      func(command string) scripted.Answer { return callTool("Bash", arguments{"command": command}) },
		hover:     hoverAt("LSP", "filePath"),
		delegate: callTool("Agent", arguments{
			"description": "find", "prompt": subtask, "subagent_type": "general-purpose", "run_in_background": false,
		}),
	},
	{
		id: "codex", searchTool: "mcp__retrieval__search_code", translated: true, summarize: "Create a handoff summary",
		// The shortest wait, so that a quick machine has to poll a self-check as a slow one does.
		bash: func(command string) scripted.Answer {
			wait := 30_000
			if strings.HasSuffix(command, "eval.sh") {
				wait = 250
			}
			return callTool("exec_command", arguments{"cmd": command, "yield_time_ms": wait})
		},
		delegate: callTool("multi_agent_v1__spawn_agent", arguments{"message": subtask}),
	},
	{
		id: "copilot", searchTool: "retrieval-search_code", summarize: "create a detailed summary",
		bash: func(command string) scripted.Answer {
			return callTool("bash", arguments{"command": command, "description": "run", "initial_wait": copilotWait})
		},
		hover: hoverAt("lsp", "file"),
		delegate: callTool("task", arguments{
			"name": "find", "description": "find", "prompt": subtask, "agent_type": "general-purpose", "mode": "sync",
		}),
	},
	{
		id: "opencode", searchTool: "retrieval_search_code", summarize: "Create a new anchored summary",
		bash: func(command string) scripted.Answer {
			return callTool("bash", arguments{"command": command, "description": "run"})
		},
		search:   new(callTool("grep", arguments{"pattern": "def checkout"})),
		hover:    hoverAt("lsp", "filePath"),
		delegate: callTool("task", arguments{"description": "find", "prompt": subtask, "subagent_type": "general"}),
	},
}

// edit replaces whole lines, given as pairs of old and new, and then runs eval.sh if asked.
func (c cli) edit(file string, lines []string, check bool) scripted.Answer {
	var blocks, command strings.Builder
	for pair := range slices.Chunk(lines, 2) {
		fmt.Fprintf(&blocks, "%s\n```\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n```\n", file, pair[0], pair[1])
		fmt.Fprintf(&command, "sed -i 's/^%s$/%s/' %s; ", pair[0], pair[1], file)
	}
	if c.bash == nil {
		return scripted.Answer{Text: blocks.String()}
	}
	if check {
		command.WriteString("./eval.sh")
	}
	return c.bash(command.String())
}

var (
	codexCommandRuns = regexp.MustCompile(`Process running with session ID (\d+)`)
	codexAgentRuns   = regexp.MustCompile(`^\{"agent_id":"([^"]+)"`)
)

// await waits for what Codex has left running. It reads all the results of the
// last answer, since news of what has ended meanwhile comes after them.
func await(req scripted.Request) (scripted.Answer, bool) {
	for _, said := range slices.Backward(req.Messages) {
		if said.Role == "assistant" {
			break
		}
		if m := codexCommandRuns.FindStringSubmatch(said.Text); m != nil {
			return scripted.Answer{
				Tool: "write_stdin", Arguments: json.RawMessage(`{"yield_time_ms":30000,"session_id":` + m[1] + `}`),
			}, true
		}
		if m := codexAgentRuns.FindStringSubmatch(said.Text); m != nil {
			return callTool("multi_agent_v1__wait_agent", arguments{
				"targets": []string{m[1]}, "timeout_ms": waitLimit.Milliseconds(),
			}), true
		}
	}
	return scripted.Answer{}, false
}

// play gives the main agent the steps in order, and answers side requests by their content.
func (c cli) play(steps ...scripted.Answer) *scripted.Model {
	var mu sync.Mutex
	return &scripted.Model{Script: func(req scripted.Request) (next scripted.Answer) {
		if c.compacts(req) {
			return scripted.Answer{
				Text: "<summary>" + strings.Repeat("The work is under way, and goes well. ", 20) + "</summary>",
			}
		}
		if answer, ok := await(req); ok {
			return answer
		}
		if last := lastSaid(req); last.Role == "user" && strings.Contains(last.Text, subtask) {
			return scripted.Answer{Text: subtaskAnswer}
		}
		mu.Lock()
		defer mu.Unlock()
		if len(steps) == 0 {
			return scripted.Answer{Text: lastWords}
		}
		next, steps = steps[0], steps[1:]
		return next
	}}
}

func (c cli) compacts(req scripted.Request) bool {
	return strings.Contains(lastSaid(req).Text, c.summarize) || strings.Contains(req.Messages[0].Text, c.summarize)
}

// lastSaid skips the reminders that some agents put last.
func lastSaid(req scripted.Request) scripted.Message {
	for _, m := range slices.Backward(req.Messages) {
		if m.Role != "system" && !strings.HasPrefix(m.Text, "<command_sessions>") {
			return m
		}
	}
	return scripted.Message{}
}

// heard joins the messages of some roles that reached the model.
func heard(model *scripted.Model, roles ...string) string {
	var texts []string
	for _, req := range model.Requests() {
		for _, m := range req.Messages {
			if slices.Contains(roles, m.Role) && !slices.Contains(texts, m.Text) {
				texts = append(texts, m.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// modelSwitch is one provider, whose model changes between runs.
type modelSwitch struct {
	atomic.Pointer[scripted.Model]
	url string
}

func (h *home) useModelSwitch() *modelSwitch {
	s := &modelSwitch{}
	s.Store(&scripted.Model{})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Load().ServeHTTP(w, r)
	}))
	h.t.Cleanup(provider.Close)
	s.url = provider.URL + "/v1"
	h.env = append(h.env, "ASSAY_CUSTOM_BASE_URL="+s.url, "ASSAY_CUSTOM_API_KEY="+providerKey)
	return s
}
