package agentrun

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

// Whatever a model and an agent say to each other, each event is one line of JSON, and holds no secret.
func FuzzTranscript(f *testing.F) {
	f.Add("id", "delegate", `{"command": "ls"}`, "text\nwith lines\u2028")
	f.Add("s3cr3t-0123456789", "s3cr3t-0123456789", "{}", "")
	f.Add("", "", "\xff{", "Summarize \x00")
	f.Fuzz(func(t *testing.T, id, tool, arguments, text string) {
		const secret = "s3cr3t-0123456789"
		secrets := NewRedactor(map[string]string{"S": secret})
		path := filepath.Join(t.TempDir(), "events.jsonl")
		events, err := newEventLog(path, secrets, func(e Event) { e.Summary() })
		if err != nil {
			t.Fatal(err)
		}
		script := newTranscript(sdk.Signals{SubagentTools: []string{"delegate"}, Compaction: "^Summarize"}, events,
			secrets)
		call := gateway.ToolCall{ID: id, Name: tool, Arguments: arguments + secret}
		script.add(gateway.Call{}, gateway.Exchange{
			Tools: []string{tool}, LastUser: text, Text: secret + text, ToolCalls: []gateway.ToolCall{call, call},
		})
		script.add(gateway.Call{}, gateway.Exchange{
			Results: []gateway.ToolResult{{CallID: id, Content: text + secret}},
		})
		if err := events.Close(); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(path)
		counts := map[string]int{}
		for line := range strings.Lines(string(data)) {
			var e Event
			if err := json.Unmarshal([]byte(line), &e); err != nil || strings.Contains(line, secret) {
				t.Fatalf("%s: %v", line, err)
			}
			counts[e.Type]++
		}
		if counts[sdk.EventModelCall] != 2 || counts[sdk.EventToolResult] != counts[sdk.EventToolCall]/2 {
			t.Errorf("events: %v", counts)
		}
	})
}

func FuzzLanguageServerAnswer(f *testing.F) {
	f.Add("Content-Length: 2\r\n\r\n{}Content-Length: 44\r\n\r\n" + `{"id":1,"result":{"capabilities":{"a":true}}}`)
	f.Add("Content-Length: -1\r\n\r\n")
	f.Fuzz(func(t *testing.T, output string) {
		if answer, err := readInitialized(strings.NewReader(output)); err == nil && !json.Valid(answer) {
			t.Errorf("accepted %q", answer)
		}
	})
}
