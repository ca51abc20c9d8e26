package agentrun

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// eventLog writes events.jsonl.
type eventLog struct {
	mu      sync.Mutex
	file    *os.File
	secrets *Redactor
	onEvent func(Event)
	err     error
}

// Event is a line of events.jsonl. Package sdk lists the types.
type Event struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Type    string    `json:"type"`
	Data    any       `json:"data"`
}

// Summary is the start of what the event says, for a live view.
func (e Event) Summary() string {
	var words []string
	fields, _ := e.Data.(map[string]any)
	for _, name := range []string{"name", "arguments", "text", "content", "report", "host"} {
		if text, _ := fields[name].(string); text != "" {
			words = append(words, fmt.Sprintf("%.300s", text))
		}
	}
	return strings.Join(words, " ")
}

func newEventLog(path string, secrets *Redactor, onEvent func(Event)) (*eventLog, error) {
	f, err := os.Create(path)
	return &eventLog{file: f, secrets: secrets, onEvent: onEvent}, err
}

// add leaves a write error for Close to report, so that a full disk does not end the agent.
func (l *eventLog) add(kind string, data any) {
	if fields, ok := data.(map[string]any); ok {
		data = l.secrets.Fields(fields)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	e := Event{result.FormatVersion, time.Now().UTC(), kind, data}
	if l.err == nil {
		l.err = json.NewEncoder(l.file).Encode(e)
	}
	if l.onEvent != nil {
		l.onEvent(e)
	}
}

func (l *eventLog) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onEvent = nil // a proxy's handler may still be running
	return errors.Join(l.err, l.file.Close())
}

// logWait tells whoever watches that the agent waits for the provider, and why.
func (a *attempt) logWait(w gateway.Wait) {
	length := max(w.Length.Round(time.Second), time.Second)
	text := fmt.Sprintf("waiting %s for the provider, off the agent's clock: %s", length, w.Error)
	a.events.add(sdk.EventModelWait, map[string]any{
		"seconds": w.Length.Seconds(), "cause": string(w.Cause), "text": text,
	})
}
