// Package eventsmetrics is the metric that counts what the agent did.
package eventsmetrics

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"assay/plugins/sdk"
)

// Run is the metric's module.
func Run(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	counts, tools := map[string]int{}, map[string]int{}
	if req.EventsFile != "" {
		f, err := os.Open(req.EventsFile)
		if err != nil {
			return sdk.Response{}, err
		}
		defer f.Close()
		lines := bufio.NewScanner(f)
		lines.Buffer(nil, 16<<20)
		for lines.Scan() {
			var e struct {
				Type string
				Data struct{ Name string }
			}
			if json.Unmarshal(lines.Bytes(), &e) != nil {
				continue
			}
			counts[e.Type]++
			if e.Type == sdk.EventToolCall {
				tools[e.Data.Name]++
			}
		}
		if err := lines.Err(); err != nil {
			return sdk.Response{}, err
		}
	}
	if counts[sdk.EventModelCall] == 0 {
		return sdk.Response{
			Verdict: &sdk.Verdict{Passed: true, Message: "No model was called, so there is nothing to count."},
		}, nil
	}
	return sdk.Response{Verdict: &sdk.Verdict{
		Passed:  true,
		Message: fmt.Sprintf("Model calls: %d; tool calls: %d.", counts[sdk.EventModelCall], counts[sdk.EventToolCall]),
		Outputs: map[string]any{
			"modelCalls": counts[sdk.EventModelCall], "messages": counts[sdk.EventMessage],
			"toolCalls":   counts[sdk.EventToolCall],
			"toolResults": counts[sdk.EventToolResult], "subagents": counts[sdk.EventSubagent],
			"toolCallsByName": tools,
		},
	}}, nil
}
