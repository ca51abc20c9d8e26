package pythontests

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"assay/plugins/sdk"
)

// report is what the driver saw.
type report struct {
	ids    []string
	passed map[string]bool
	// clean is false after an error outside any test, as in tearDownClass.
	finished, clean bool
}

// readReport gives an error only where no patch can be the cause.
func readReport(text []byte) (report, error) {
	r := report{passed: map[string]bool{}}
	started := false
	for data := range bytes.Lines(text) {
		var line struct {
			Event, ID, Message string
			IDs                []string
			Clean              bool
		}
		if json.Unmarshal(data, &line) != nil {
			continue // a killed driver leaves half a line
		}
		switch line.Event {
		case "invalid":
			return r, fmt.Errorf("the hidden test does not compile: %s", line.Message)
		case "started":
			started = true
		case "collected":
			if r.ids = line.IDs; len(r.ids) == 0 {
				return r, errors.New("the hidden test defines no unittest case")
			}
		case "passed":
			r.passed[line.ID] = true
		case "finished":
			r.finished, r.clean = true, line.Clean
		}
	}
	if !started {
		return r, errors.New("the driver did not start; see the stage's log")
	}
	return r, nil
}

func (r report) verdict() *sdk.Verdict {
	failed := []string{}
	for _, id := range r.ids {
		if !r.passed[id] {
			failed = append(failed, id)
		}
	}
	v := &sdk.Verdict{Reason: "hidden_test_failed", Outputs: map[string]any{"testsTotal": nil, "testsPassed": nil, "failed": failed}}
	if r.ids != nil {
		v.Outputs["testsTotal"], v.Outputs["testsPassed"] = len(r.ids), len(r.ids)-len(failed)
	}
	const named = 3
	switch {
	case len(failed) > 0:
		v.Message = fmt.Sprintf("Of %d hidden tests, %d did not pass: %s", len(r.ids), len(failed), strings.Join(failed[:min(named, len(failed))], ", "))
		if len(failed) > named {
			v.Message += ", and others"
		}
		v.Message += "."
	case !r.clean:
		v.Message = "The hidden tests passed, but the code around them failed."
	default:
		v.Passed, v.Reason, v.Message = true, "", fmt.Sprintf("All %d hidden tests pass.", len(r.ids))
	}
	return v
}
