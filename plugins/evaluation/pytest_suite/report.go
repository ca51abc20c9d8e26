package pytestsuite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// event is one line of a driver's report.
type event struct {
	Event, ID, Message string
	Outcome            sdk.Outcome
	Count              int
	// At is the driver's clock, in seconds.
	At float64
	// For a failed import: the module at fault, whether that is absent, and the traceback.
	Source string
	Absent bool
	Trace  string

	// Error is the kind of exception that failed a test.
	Error string
	// For what was not collected: whether it skipped itself, and whether only its doctests were wanted.
	Skipped, Doctest bool

	Installed json.RawMessage
}

// report is what the processes of one run have said.
type report struct {
	outcomes map[string]sdk.Outcome
	// failures has the cause of each of failed, where the driver gives one.
	failures map[string]event
	failed   []string
	// errors has the kind of exception that failed each test.
	errors map[string]string
	// current is the test that is running or, with loading, the file being imported.
	current string
	loading bool
	// count is the number of tests that were collected.
	count                         int
	collected, finished, timedOut bool
	// silenced is true if a test that must fail did not, and vouched if they all failed in the last process.
	silenced, vouched bool
	// ending says why the run did not finish, and aborted is the runner's own word on that.
	ending, aborted string
	// seconds has the time of each file's tests, and began that of the current one's start.
	seconds map[string]float64
	began   float64

	hung, crashed, shadows []string
	uncollected            []event
	// strays are the modules of the project that were imported from outside the workspace.
	strays    []string
	installed json.RawMessage
	dangling  []event
}

func newReport() *report {
	return &report{
		outcomes: map[string]sdk.Outcome{}, failures: map[string]event{}, errors: map[string]string{},
		seconds: map[string]float64{},
	}
}

// restart prepares for the next process, which collects the tests again.
func (r *report) restart() { r.uncollected, r.aborted, r.vouched = nil, "", false }

// unvouched reports whether a run that ended has passes, and no sign that a test could fail.
func (r *report) unvouched() bool {
	return r.finished && !r.vouched && slices.Contains(slices.Collect(maps.Values(r.outcomes)), sdk.TestPassed)
}

func (r *report) add(line []byte) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch e.Event {
	case "start", "loading":
		r.current, r.loading, r.began = e.ID, e.Event == "loading", e.At
	case "loaded":
		r.current = ""
	case "abandoned":
		if r.current != "" {
			r.abandon("it ended the process")
		}
	case "uncollected":
		r.uncollected = append(r.uncollected, e)
	case "collected":
		r.collected, r.count, r.current = true, e.Count, ""
	case "test":
		suite.Record(r.outcomes, e.ID, e.Outcome)
		if e.Message != "" {
			r.failures[e.ID], r.failed = e, append(r.failed, e.ID)
		}
		if e.Error != "" {
			r.errors[e.ID] = e.Error
		}
		if e.ID == r.current {
			r.seconds[suite.GroupOf(e.ID)] += e.At - r.began
			r.current = ""
		}
	case "installed":
		r.installed = e.Installed
	case "stray":
		r.strays = append(r.strays, e.Message)
	case "shadow":
		r.shadows = append(r.shadows, e.ID)
	case "dangling":
		r.dangling = append(r.dangling, e)
	case "silenced":
		r.silenced = true
	case "vouched":
		r.vouched = true
	case "aborted":
		r.aborted = e.Message
	case "finished":
		r.finished = true
	}
}

// abandon fails what was running.
func (r *report) abandon(why string) {
	if !r.loading {
		r.outcomes[r.current] = sdk.TestFailed
	}
	r.failures[r.current], r.failed = event{Message: why}, append(r.failed, r.current)
	r.current = ""
}

// causes says why each file was not collected.
func (r *report) causes() []string {
	var texts []string
	for _, e := range r.uncollected {
		if text := e.ID + ": " + e.Message; !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// slowest names the files that took longest, for setting select.slow.
func (r *report) slowest() string {
	const most = 10
	names := slices.SortedFunc(maps.Keys(r.seconds), func(a, b string) int {
		return cmp.Compare(r.seconds[b], r.seconds[a])
	})
	names = names[:min(most, len(names))]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %.1f s", name, r.seconds[name])
	}
	return strings.Join(names, ", ")
}
