package pytestsuite

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"assay/plugins/sdk"
)

// event is one line of a driver's report.
type event struct {
	Event, ID, Message string
	Outcome            sdk.Outcome
	Count              int
	// For a failed import: the module at fault, whether that is absent, and the traceback.
	Source string
	Absent bool
	Trace  string
}

// report is what the processes of one run have said.
type report struct {
	outcomes map[string]sdk.Outcome
	failures map[string]event
	// current is the test that is running or, with loading, the file being imported.
	current string
	loading bool
	// count is the number of tests that were collected.
	count                         int
	collected, finished, timedOut bool
	// ending says why the run did not finish.
	ending string

	uncollected, hung, crashed, shadows []string
	dangling                            []event
	// partial is a line that is still being written.
	partial []byte
}

func newReport() *report {
	return &report{outcomes: map[string]sdk.Outcome{}, failures: map[string]event{}}
}

// restart prepares for the next process, which collects the tests again.
func (r *report) restart() { r.partial, r.uncollected = nil, nil }

// read takes in what is new, and reports whether there was any.
func (r *report) read(lines io.Reader) bool {
	const most = 64 << 20
	fresh, _ := io.ReadAll(io.LimitReader(lines, most)) // what cannot be read counts as not run
	r.partial = append(r.partial, fresh...)
	end := bytes.LastIndexByte(r.partial, '\n') + 1
	for line := range bytes.Lines(r.partial[:end]) {
		var e event
		if json.Unmarshal(line, &e) == nil {
			r.add(e)
		}
	}
	if r.partial = r.partial[end:]; len(r.partial) > most {
		r.partial = nil
	}
	return len(fresh) > 0
}

func (r *report) add(e event) {
	switch e.Event {
	case "start", "loading":
		r.current, r.loading = e.ID, e.Event == "loading"
	case "loaded":
		r.current = ""
	case "abandoned":
		if r.current != "" {
			r.abandon("it ended the process")
		}
	case "uncollected":
		if text := e.ID + ": " + e.Message; !slices.Contains(r.uncollected, text) {
			r.uncollected = append(r.uncollected, text)
		}
	case "collected":
		r.collected, r.count, r.current = true, e.Count, ""
	case "test":
		if record(r.outcomes, e.ID, e.Outcome); e.Message != "" {
			r.failures[e.ID] = e
		}
		if e.ID == r.current {
			r.current = ""
		}
	case "shadow":
		r.shadows = append(r.shadows, e.ID)
	case "dangling":
		r.dangling = append(r.dangling, e)
	case "finished":
		r.finished = true
	}
}

// abandon fails what was running.
func (r *report) abandon(why string) {
	if !r.loading {
		r.outcomes[r.current] = sdk.TestFailed
	}
	r.failures[r.current], r.current = event{Message: why}, ""
}

// record keeps the worse of two outcomes for one id.
func record(tests map[string]sdk.Outcome, id string, outcome sdk.Outcome) {
	if outcome != sdk.TestPassed && outcome != sdk.TestSkipped {
		outcome = sdk.TestFailed
	}
	if before, seen := tests[id]; !seen || before == sdk.TestPassed || outcome == sdk.TestFailed {
		tests[id] = outcome
	}
}
