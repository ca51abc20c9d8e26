// Package pythontests is the metric that runs a task's hidden unittest script.
package pythontests

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"assay/plugins/sdk"
	"assay/plugins/suite/channel"
)

//go:embed driver.py
var driver string

type options struct {
	Source         string `json:"source"`
	Name           string `json:"name"`
	TimeoutSeconds int    `json:"timeoutSeconds"`
}

func readOptions(raw sdk.Options) (options, error) {
	opts := options{Name: "hidden_test.py", TimeoutSeconds: 60}
	if err := raw.Decode(&opts); err != nil {
		return opts, err
	}
	if strings.TrimSpace(opts.Source) == "" || opts.TimeoutSeconds <= 0 {
		return opts, errors.New("the options need the hidden test's source, and a timeoutSeconds above 0")
	}
	return opts, nil
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	scratch, err := os.MkdirTemp("", "assay-hidden-")
	if err != nil {
		return sdk.Response{}, err
	}
	defer os.RemoveAll(scratch)
	dir, err := workingDir(req.Workspace, filepath.Join(scratch, "tree"))
	if err != nil {
		return sdk.Response{}, fmt.Errorf("mirror the workspace: %w", err)
	}

	limit := time.Duration(opts.TimeoutSeconds) * time.Second
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// -I and -S leave only the standard library on the path. The source goes
	// through a pipe, so there is no file for a link in the workspace to name.
	python := filepath.Join(req.Tools["python"], "bin", "python")
	cmd := exec.CommandContext(limited, python, "-I", "-S", "-B", "-X", "utf8", "-c", driver)
	results, err := channel.Open(cmd)
	if err != nil {
		return sdk.Response{}, err
	}
	// Text always marshals.
	job, _ := json.Marshal(map[string]string{"name": opts.Name, "source": opts.Source, "key": results.Key})
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, bytes.NewReader(job), log, log, time.Second
	if err := cmd.Start(); err != nil {
		results.End()
		return sdk.Response{}, fmt.Errorf("start Python: %w", err)
	}
	received := make(chan [][]byte, 1)
	go func() {
		var lines [][]byte
		for line := range results.Lines {
			lines = append(lines, line)
		}
		received <- lines
	}()
	cmd.Wait() //nolint:errcheck // only the report counts
	results.End()
	if ctx.Err() != nil {
		return sdk.Response{}, context.Cause(ctx)
	}

	r, err := readReport(<-received)
	if err != nil {
		return sdk.Response{}, err
	}
	v := r.verdict()
	if !r.finished && limited.Err() != nil {
		v.Reason = "hidden_test_timed_out"
		v.Message = fmt.Sprintf("The hidden test was stopped at its limit of %s.", limit)
	} else if !r.finished {
		v.Message = fmt.Sprintf("The hidden test ended early (%s).", cmd.ProcessState)
	}
	return sdk.Response{Verdict: v}, nil
}
