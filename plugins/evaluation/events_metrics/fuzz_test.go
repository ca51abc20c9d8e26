package eventsmetrics_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	eventsmetrics "assay/plugins/evaluation/events_metrics"
	"assay/plugins/sdk"
)

// Whatever lies between two sound events, both are counted.
func FuzzEvents(f *testing.F) {
	const call = `{"v":1,"type":"model.call","data":{}}` + "\n"
	f.Add([]byte(`{"v":1,"type":"tool_call","data":{"name":"sh"}}`))
	f.Add([]byte("{\"type\":\"tool_call\",\"data\":7}\r\n\n\xff{\"type\":"))
	f.Fuzz(func(t *testing.T, between []byte) {
		path := filepath.Join(t.TempDir(), "events.jsonl")
		if err := os.WriteFile(path, []byte(call+string(between)+"\n"+call), 0o644); err != nil {
			t.Fatal(err)
		}
		resp, err := eventsmetrics.Run(t.Context(), sdk.Request{EventsFile: path}, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		if n, _ := resp.Verdict.Outputs["modelCalls"].(int); n < 2 || n > 3+bytes.Count(between, []byte("\n")) {
			t.Errorf("%d model calls", n)
		}
	})
}
