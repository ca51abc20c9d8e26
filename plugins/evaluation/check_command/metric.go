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

type options struct {
	Command string            `json:"command"`
	Files   map[string]string `json:"files"`
}

func readOptions(raw sdk.Options) (opts options, err error) {
	if err := raw.Decode(&opts); err != nil {
		return opts, err
	} else if strings.TrimSpace(opts.Command) == "" {
		return opts, errors.New("the option command is needed")
	}
	for name := range opts.Files {
		if !fs.ValidPath(name) || name == "." {
			return opts, fmt.Errorf("option files: %q is not a path inside the repository", name)
		}
	}
	return opts, nil
}

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(raw)
	return err
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	shell.Env = []string{"ASSAY_BASELINE=" + req.Baseline}
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()
	for name, text := range opts.Files {
		if err := process.Place(root, name, []byte(text), 0o755); err != nil {
			return sdk.Response{}, err
		}
	}

	var end process.Tail
	exit, err := shell.Run(ctx, io.MultiWriter(log, &end), opts.Command)
	v := sdk.Verdict{
		Passed: exit.Code == 0, Message: "The task's check passes.", Outputs: map[string]any{"exitCode": exit.Code},
	}
	switch {
	case err != nil:
		return sdk.Response{}, err
	// A check that can never pass would otherwise fail every agent.
	case len(req.Changes) == 0 && (exit.NotFound() || exit.Killed()):
		return sdk.Response{}, fmt.Errorf("the check cannot run (code %d): %s", exit.Code, &end)
	case exit.TimedOut:
		v.Reason, v.Message = "check_failed", "The task's check was stopped at the stage's time limit."
	case !v.Passed:
		v.Reason = "check_failed"
		v.Message = strings.TrimSpace(fmt.Sprintf("The task's check ends with code %d. %s", exit.Code, &end))
	}
	return sdk.Response{Verdict: &v}, nil
}
