// Package checkcommand is the metric check_command: a script that says whether
// one task's refactoring was performed, in any language.
package checkcommand

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"assay/plugins/process"
	"assay/plugins/sdk"
)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	shell.Env = []string{"ASSAY_BASELINE=" + req.Baseline}
	var opts struct {
		Command string            `json:"command"`
		Files   map[string]string `json:"files"`
	}
	if err := req.Options.Decode(&opts); err != nil {
		return sdk.Response{}, err
	} else if strings.TrimSpace(opts.Command) == "" {
		return sdk.Response{}, errors.New("the option command is needed")
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()
	for name, text := range opts.Files {
		if !fs.ValidPath(name) || name == "." {
			return sdk.Response{}, fmt.Errorf("option files: %q is not a path inside the repository", name)
		}
		if err := process.Place(root, name, []byte(text), 0o755); err != nil {
			return sdk.Response{}, err
		}
	}

	var end process.Tail
	exit, err := shell.Run(ctx, io.MultiWriter(log, &end), opts.Command)
	v := sdk.Verdict{Passed: exit.Code == 0, Message: "The task's check passes.", Outputs: map[string]any{"exitCode": exit.Code}}
	switch {
	case err != nil:
		return sdk.Response{}, err
	// A check that can never pass would otherwise fail every agent.
	case len(req.Changes) == 0 && (exit.NotFound() || exit.Killed()):
		return sdk.Response{}, fmt.Errorf("the check cannot run (code %d): %s", exit.Code, &end)
	case exit.TimedOut:
		v.Reason, v.Message = "check_failed", "The task's check was stopped at the stage's time limit."
	case !v.Passed:
		v.Reason, v.Message = "check_failed", strings.TrimSpace(fmt.Sprintf("The task's check ends with code %d. %s", exit.Code, &end))
	}
	return sdk.Response{Verdict: &v}, nil
}
