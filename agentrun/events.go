package agentrun

import (
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"assay/artifacts/result"
)

// eventLog writes events.jsonl.
type eventLog struct {
	mu   sync.Mutex
	file *os.File
	err  error
}

type event struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Type    string    `json:"type"`
	Data    any       `json:"data"`
}

func newEventLog(path string) (*eventLog, error) {
	f, err := os.Create(path)
	return &eventLog{file: f}, err
}

// add keeps a failure for Close, so that a full disk does not end an agent.
func (l *eventLog) add(kind string, data any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = json.NewEncoder(l.file).Encode(event{result.FormatVersion, time.Now().UTC(), kind, data})
	}
}

func (l *eventLog) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.err, l.file.Close())
}
