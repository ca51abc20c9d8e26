// Package agentrun runs one agent on one task under one setup: in a clean
// workspace, in a sandbox, under a PTY, behind the gateway. It leaves the
// evidence and the patch in a folder, and names no agent.
package agentrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/agentrun/gateway"
	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/plugins/sdk"
)

// Spec is everything about one attempt.
type Spec struct {
	Plugin sandbox.Plugin
	Agent  sdk.Agent
	// Command is the run's command, for an agent that takes one.
	Command string
	// Secrets has the values of those that the agent names.
	Secrets map[string]string
	// Gateway is nil if the run has no model. Run sets its callbacks.
	Gateway *gateway.Options

	Setup string
	// Each of these is set under its own setup only.
	LanguageServer *LanguageServer
	SelfCheck      *SelfCheck
	Retrieval      *Retrieval

	SessionID   string
	TaskKey     string
	Prompt      string
	Snapshot    *workspace.Snapshot
	Environment []toolchain.Tool
	// Covers hide the releases of the project that the agent could read.
	Covers []sandbox.Cover
	Ignore []string
	// Solution is the reference patch. Only an agent that asks sees it.
	Solution []byte

	Timeout          time.Duration
	MaxTerminalBytes int64
	MaxPatchBytes    int64
	// OutDir gets the artifacts, under their names in [result].
	OutDir string
	// OnEvent, if set, gets each line of events.jsonl as it is written. It must not block.
	OnEvent func(Event)
	// View, if set, shows the workspace while the agent runs.
	View *View
}

// Outcome is how an attempt went. A crash or a timeout is an outcome, not an error.
type Outcome struct {
	// Ran is true if the agent was started.
	Ran      bool
	ExitCode int
	TimedOut bool
	// Interrupted is true if the caller's context ended the agent.
	Interrupted bool
	// Duration is on the agent's clock, which is paused during SelfCheckTime.
	Duration, SelfCheckTime time.Duration
	SelfChecks              *int
	RetrievalCalls          *int
	Setup                   result.Setup
	Conditions              result.Conditions
	gateway.Account
	workspace.Captured
}

var errTimeLimit = errors.New("the agent's time is up")

type attempt struct {
	Spec
	scratch string
	tree    *workspace.Checkout
	box     *sandbox.Box
	// lspStarted exists once the agent has started its language server.
	lspStarted string
	mcpURL     string
	ignore     []string
	// patchSecrets redacts patches, and secrets everything else.
	secrets, patchSecrets *Redactor
	events                *eventLog
	transcript            *transcript
	clock                 *clock
}

// Run makes the attempt. If ctx ends, it stops the agent, and still collects
// the evidence. An error is the platform's, and may come with evidence too.
//
// Restoring the workspace is slow, so it is left to cleanup. The caller must always
// call that, once the evidence is stored.
func Run(ctx context.Context, runtime *sandbox.Runtime, spec Spec) (out Outcome, cleanup func(), err error) {
	a := &attempt{
		Spec: spec, secrets: NewRedactor(spec.Secrets),
		ignore: slices.Concat(workspace.DefaultIgnore(), spec.Ignore, spec.Agent.Ignore),
	}
	a.patchSecrets = a.secrets.forPatch(a.Snapshot.Files())
	out, err = a.runAndCollect(ctx, runtime)
	return out, a.cleanup, a.secrets.Err(err)
}

func (a *attempt) cleanup() {
	if a.box != nil {
		a.box.Close()
	}
	if a.tree != nil {
		a.tree.Release()
	}
	if a.scratch != "" {
		sandbox.RemoveAll(a.scratch) //nolint:errcheck // the runtime sweeps what is left
	}
}

// runAndCollect prepares the workspace, runs the agent, and collects what it left.
func (a *attempt) runAndCollect(ctx context.Context, runtime *sandbox.Runtime) (out Outcome, err error) {
	if a.scratch, err = runtime.TempDir("agent"); err != nil {
		return out, err
	}
	if err := os.WriteFile(filepath.Join(a.OutDir, result.PromptFile), []byte(a.Prompt), 0o644); err != nil {
		return out, err
	}
	if a.events, err = newEventLog(filepath.Join(a.OutDir, result.EventsFile), a.secrets, a.OnEvent); err != nil {
		return out, err
	}
	defer func() { err = errors.Join(err, a.events.Close()) }()
	a.transcript = newTranscript(a.Agent.Signals, a.events, a.secrets)

	if a.SelfCheck != nil {
		a.ignore = append(a.ignore, "/"+setup.SelfCheckScript)
	}
	if a.LanguageServer != nil {
		a.ignore = append(a.ignore, a.LanguageServer.Ignore...)
		if err := a.checkLSP(ctx, runtime); err != nil {
			return out, err
		}
	}
	tree, err := runtime.Workspaces.ForAgent(ctx, a.Snapshot, a.ignore)
	if err != nil {
		return out, fmt.Errorf("make the workspace: %w", err)
	}
	a.tree = tree
	endView := a.showWorkspace()
	out, err = a.serveAgent(ctx, runtime)
	endView()
	if !out.Ran {
		return out, err
	}
	var captureErr error
	out.Captured, captureErr = a.capture(context.WithoutCancel(ctx))
	return out, errors.Join(err, captureErr, a.writeTrajectory(out.Usage))
}

// serveAgent runs the agent beside the servers that its setup gives it, and sums up what it did.
func (a *attempt) serveAgent(ctx context.Context, runtime *sandbox.Runtime) (out Outcome, err error) {
	box, err := runtime.NewBox()
	if err != nil {
		return out, err
	}
	a.box = box
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	var startClock func()
	a.clock, startClock = newClock(a.Timeout, func() { end(errTimeLimit) })

	var checker *selfChecker
	if a.SelfCheck != nil {
		if checker, err = a.serveSelfCheck(running, box); err != nil {
			return out, err
		}
	}
	var retriever *retriever
	if a.Retrieval != nil {
		if retriever, err = a.serveRetrieval(running, box); err != nil {
			return out, err
		}
	}
	var gw *gateway.Gateway
	if a.Gateway != nil {
		opts := *a.Gateway
		opts.OnCall, opts.Pause, opts.End, opts.Hide = a.transcript.add, a.clock.pause, end, a.secrets.Replace
		opts.Refund, opts.OnWait, opts.Aside = a.clock.refund, a.logWait, a.transcript.isAside
		gw = gateway.New(ctx, opts)
	}
	command, err := a.command(running, box, gw)
	if err == nil {
		startClock()
		out, err = a.execute(running, box, command)
	}
	end(nil)

	if gw != nil {
		out.Account = gw.Close()
		out.Conditions = a.transcript.conditions(a.Gateway.Serving.Told(a.Gateway.Sampling))
		if a.Agent.Signals.Compaction != "" {
			out.Usage.CompactionCount = &a.transcript.compactions
		}
	}
	evidence := a.transcript.evidence()
	if a.LanguageServer != nil && evidence[setup.LanguageServer].Used {
		if _, err := os.Lstat(a.lspStarted); err != nil {
			evidence[setup.LanguageServer] = setup.Use{Withheld: true}
		}
	}
	if checker != nil {
		evidence[setup.SelfCheck] = checker.finish(&out)
	}
	if retriever != nil {
		var logErr error
		evidence[setup.Retrieval], logErr = retriever.finish(&out)
		err = errors.Join(err, logErr)
	}
	if out.Ran {
		out.Setup = setup.Get(a.Setup).Compliance(evidence)
	}
	return out, err
}

func (a *attempt) execute(ctx context.Context, box *sandbox.Box, command sandbox.Command) (Outcome, error) {
	terminal, err := newTerminalLog(a.OutDir, a.MaxTerminalBytes)
	if err != nil {
		return Outcome{}, err
	}
	redacting := a.secrets.Writer(terminal)
	command.Terminal = redacting
	a.events.add(sdk.EventAgentStarted, map[string]any{
		"agent": a.Plugin.Name, "setup": a.Setup, "timeoutSeconds": a.Timeout.Seconds(),
	})
	exit, err := box.Run(ctx, command)

	out := Outcome{Ran: true, ExitCode: exit.Code, Duration: a.clock.stop()}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTimeLimit):
		out.TimedOut = exit.Interrupted
	case !errors.Is(cause, gateway.ErrProvider) && !errors.Is(cause, gateway.ErrBudget):
		out.Interrupted = exit.Interrupted
	}
	if err = errors.Join(err, redacting.Close()); err == nil {
		a.events.add(sdk.EventAgentExited, map[string]any{
			"exitCode": out.ExitCode, "timedOut": out.TimedOut, "terminalBytesCut": terminal.Cut(),
		})
	}
	return out, errors.Join(err, terminal.Close())
}
