package pytestsuite

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"assay/plugins/sdk"
)

// The exit codes of a pytest that reached its end.
const (
	exitPassed  = 0
	exitFailed  = 1
	exitNoTests = 5
)

// readReport turns the driver's lines into a suite. ended says how the process ended.
func readReport(report io.Reader, ended string) *sdk.Suite {
	suite := &sdk.Suite{Tests: map[string]sdk.Outcome{}, Message: fmt.Sprintf("pytest ended early (%s).", ended)}
	var uncollected string
	lines := bufio.NewScanner(report)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var line struct {
			Event, ID, Message string
			Outcome            sdk.Outcome
			Count, Code        int
		}
		if json.Unmarshal(lines.Bytes(), &line) != nil {
			continue // a killed driver leaves half a line
		}
		switch line.Event {
		case "uncompiled":
			return &sdk.Suite{Message: line.Message}
		case "uncollected":
			if uncollected == "" {
				uncollected = fmt.Sprintf("%s: %s", line.ID, line.Message)
			}
		case "collected":
			if suite.Built = line.Count > 0 || uncollected == ""; !suite.Built {
				return &sdk.Suite{Message: "no test file imports; the first is " + uncollected}
			}
		case "test":
			if line.Outcome != sdk.TestPassed && line.Outcome != sdk.TestSkipped {
				line.Outcome = sdk.TestFailed
			}
			// Of two tests with one id, the worse stands.
			if before, seen := suite.Tests[line.ID]; !seen || before == sdk.TestPassed {
				suite.Tests[line.ID] = line.Outcome
			}
		case "finished":
			suite.Complete = suite.Built && (line.Code == exitPassed || line.Code == exitFailed || line.Code == exitNoTests)
		}
	}
	if suite.Complete {
		suite.Message = ""
	}
	return suite
}
