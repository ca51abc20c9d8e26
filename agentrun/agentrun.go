// Package agentrun runs one agent on one task: in a clean workspace, in a
// sandbox, under a PTY, behind the gateway. It leaves the evidence and the
// patch in a folder, and names no agent.
package agentrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/gateway"
	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/plugins/sdk"
)

// DefaultSetup gives the agent the task and nothing else.
const DefaultSetup = "s1"

// Setups lists the setups that the platform can provide.
func Setups() []string { return []string{DefaultSetup} }

// Spec is everything about one attempt.
type Spec struct {
	Plugin sandbox.Plugin
	Agent  sdk.Agent
	// Command is the run's command, for an agent that takes one.
	Command string
	// Upstream is nil if the run has no model.
	Upstream *gateway.Upstream

	TaskKey     string
	Prompt      string
	Snapshot    *workspace.Snapshot
	Environment []toolchain.Tool
	Ignore      []string
	// Solution is the reference patch. Only an agent that asks sees it.
	Solution []byte

	Timeout          time.Duration
	MaxTerminalBytes int64
	MaxPatchBytes    int64
	// OutDir gets the artifacts, under their names in [result].
	OutDir string
}

// Outcome is how an attempt went. A crash or a timeout is an outcome, not an error.
type Outcome struct {
	// Ran is true if the agent was started.
	Ran      bool
	ExitCode int
	TimedOut bool
	// Interrupted is true if the caller's context ended the agent.
	Interrupted bool
	Duration    time.Duration
	gateway.Account
	workspace.Captured
}

// Run makes the attempt. If ctx ends, it stops the agent, and still collects
// the evidence. An error is the platform's, and may come with evidence too.
func Run(ctx context.Context, runtime *sandbox.Runtime, spec Spec) (out Outcome, err error) {
	scratch, err := runtime.TempDir("agent")
	if err != nil {
		return out, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	if err := os.WriteFile(filepath.Join(spec.OutDir, result.PromptFile), []byte(spec.Prompt), 0o644); err != nil {
		return out, err
	}
	events, err := newEventLog(filepath.Join(spec.OutDir, result.EventsFile))
	if err != nil {
		return out, err
	}
	defer func() { err = errors.Join(err, events.Close()) }()

	tree := filepath.Join(scratch, "workspace")
	ignore := append(workspace.DefaultIgnore(), spec.Ignore...)
	if err := spec.Snapshot.Checkout(ctx, tree, ignore); err != nil {
		return out, fmt.Errorf("make the workspace: %w", err)
	}
	a := &attempt{Spec: spec, scratch: scratch, events: events}
	if out, err = a.run(ctx, runtime, tree); !out.Ran {
		return out, err
	}

	patch := filepath.Join(spec.OutDir, result.PatchFile)
	var captureErr error
	out.Captured, captureErr = spec.Snapshot.Capture(context.WithoutCancel(ctx), tree, patch,
		workspace.CaptureOptions{Ignore: ignore, MaxBytes: spec.MaxPatchBytes, Scratch: scratch})
	if captureErr != nil {
		return out, errors.Join(err, fmt.Errorf("capture the patch: %w", captureErr), os.RemoveAll(patch))
	}
	events.add("patch.captured", map[string]any{"tooLarge": out.TooLarge, "unstorable": out.Unstorable})
	if out.TooLarge != "" {
		err = errors.Join(err, os.Rename(patch, filepath.Join(spec.OutDir, result.PartialPatchFile)))
	}
	return out, err
}

var errTimeLimit = errors.New("the agent's time is up")

type attempt struct {
	Spec
	scratch string
	events  *eventLog
}

func (a *attempt) run(ctx context.Context, runtime *sandbox.Runtime, tree string) (out Outcome, err error) {
	box, err := runtime.NewBox()
	if err != nil {
		return out, err
	}
	defer box.Close()
	vars, err := a.furnish(box, tree)
	if err != nil {
		return out, err
	}
	if a.Upstream != nil {
		gw := gateway.New(ctx, gateway.Options{Upstream: *a.Upstream, OnCall: func(c gateway.Call, _ gateway.Exchange) { a.events.add("model.call", c) }})
		defer func() { out.Account = gw.Close() }()
		url, err := box.Serve(gw)
		if err != nil {
			return out, err
		}
		vars[sdk.VarModel], vars[sdk.VarGatewayURL], vars[sdk.VarGatewayKey] = a.Upstream.Model, url+"/v1", gw.Token()
	}
	command, err := a.command(ctx, box, vars)
	if err != nil {
		return out, err
	}
	terminal, err := newTerminalLog(a.OutDir, a.MaxTerminalBytes)
	if err != nil {
		return out, err
	}
	command.Terminal = terminal

	a.events.add("agent.started", map[string]any{"agent": a.Plugin.Name, "timeoutSeconds": a.Timeout.Seconds()})
	limited, cancel := context.WithTimeoutCause(ctx, a.Timeout, errTimeLimit)
	defer cancel()
	start := time.Now()
	exit, err := box.Run(limited, command)
	out = Outcome{Ran: true, ExitCode: exit.Code, Duration: time.Since(start)}
	out.TimedOut = exit.Interrupted && errors.Is(context.Cause(limited), errTimeLimit)
	out.Interrupted = exit.Interrupted && !out.TimedOut
	if err == nil {
		a.events.add("agent.exited", map[string]any{"exitCode": out.ExitCode, "timedOut": out.TimedOut, "terminalBytesCut": terminal.Cut()})
	}
	return out, errors.Join(err, terminal.Close())
}
