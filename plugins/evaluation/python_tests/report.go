package pythontests

import (
	"encoding/json"
	"errors"
	"fmt"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// report is what the driver saw.
type report struct {
	ids   []string
	tests map[string]sdk.Outcome
	// clean is false after an error outside any test, as in tearDownClass.
	finished, clean bool
	// vouched is true if a test that must fail did.
	vouched bool
}

// readReport gives an error only where no patch can be the cause.
func readReport(lines [][]byte) (report, error) {
	r := report{tests: map[string]sdk.Outcome{}}
	started := false
	for _, data := range lines {
		var line struct {
			Event, ID, Message string
			IDs                []string
			Clean, Vouched     bool
		}
		if err := json.Unmarshal(data, &line); err != nil {
			return r, err
		}
		switch line.Event {
		case "invalid":
			return r, fmt.Errorf("the hidden test does not compile: %s", line.Message)
		case "started":
			started = true
		case "collected":
			r.ids = line.IDs
			if len(r.ids) == 0 {
				return r, errors.New("the hidden test defines no unittest case")
			}
		case "passed":
			suite.Record(r.tests, line.ID, sdk.TestPassed)
		case "finished":
			r.finished, r.clean, r.vouched = true, line.Clean, line.Vouched
		}
	}
	if !started {
		return r, errors.New("the driver did not start; see the stage's log")
	}
	return r, nil
}

func (r report) verdict() *sdk.Verdict {
	failed := append([]string{}, suite.NotPassed(r.tests, r.ids)...)
	v := &sdk.Verdict{
		Reason: "hidden_test_failed", Outputs: map[string]any{"testsTotal": nil, "testsPassed": nil, "failed": failed},
	}
	if r.ids != nil {
		v.Outputs["testsTotal"], v.Outputs["testsPassed"] = len(r.ids), len(r.ids)-len(failed)
	}
	switch {
	case r.finished && !r.vouched:
		v.Reason, v.Message = "runner_silenced",
			"A test that must fail did not, so the project's code has silenced the runner."
	case len(failed) > 0:
		v.Message = fmt.Sprintf("Of %d hidden tests, %d did not pass: %s", len(r.ids), len(failed),
			suite.Sample(failed))
	case !r.clean:
		v.Message = "The hidden tests passed, but the code around them failed."
	default:
		v.Passed, v.Reason, v.Message = true, "", fmt.Sprintf("All %d hidden tests pass.", len(r.ids))
	}
	return v
}
