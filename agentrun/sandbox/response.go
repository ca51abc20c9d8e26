package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"

	"assay/plugins/sdk"
)

func parseResponse(data []byte, op sdk.Op) (sdk.Response, error) {
	var resp sdk.Response
	if err := json.Unmarshal(data, &resp); err != nil {
		return resp, fmt.Errorf("the module's stdout must be one JSON object (logs go to stderr), not %.120q: %w",
			data, err)
	}
	// A forgotten or misspelt field must not read as false, and so as a verdict.
	var given struct {
		Verdict struct{ Passed *bool }
		Suite   struct{ Built, Complete *bool }
	}
	if err := json.Unmarshal(data, &given); err != nil {
		return resp, err
	}
	switch {
	case resp.Protocol != sdk.Version:
		return resp, fmt.Errorf("the module answered with protocol %d; this Assay speaks %d", resp.Protocol,
			sdk.Version)
	case resp.Error != "":
		return resp, errors.New(resp.Error)
	case op == sdk.OpTasks && resp.TaskSet == nil:
		return resp, errors.New("the module's answer lacks taskSet")
	case op == sdk.OpLaunch && (resp.Launch == nil || len(resp.Launch.Command) == 0):
		return resp, errors.New("the module's answer lacks launch.command")
	case op == sdk.OpEvaluate && given.Verdict.Passed == nil:
		return resp, errors.New("the module's answer lacks verdict.passed")
	case op == sdk.OpEvaluate:
		return resp, resp.Verdict.Check()
	case op == sdk.OpPlan && resp.Plan == nil:
		return resp, errors.New("the module's answer lacks plan")
	case op == sdk.OpTest && (given.Suite.Built == nil || given.Suite.Complete == nil):
		return resp, errors.New("the module's answer lacks suite.built or suite.complete")
	case op == sdk.OpTest:
		for id, outcome := range resp.Suite.Tests {
			if outcome != sdk.TestPassed && outcome != sdk.TestFailed && outcome != sdk.TestSkipped {
				return resp, fmt.Errorf("test %q has the outcome %q; valid: passed, failed, skipped", id, outcome)
			}
		}
	}
	return resp, nil
}
