package worker

import (
	"context"
	"fmt"
	"time"

	"assay/agentrun"
	"assay/agentrun/gateway"
	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/plugins/sdk"
)

// agent is the phase in which the agent works.
func (j *job) agent(ctx context.Context) error {
	// Trials beside this one may have used up the budget since it was admitted.
	if domain.SpentBudget(j.allowances) != "" {
		lifecycle.MarkCancelled(j.record, result.Stopped, time.Now())
		return nil
	}
	start := time.Now()
	var spec agentrun.Spec
	agent, ready, err := j.plugin(ctx, sdk.KindAgent, j.record.Agent)
	if err == nil {
		spec, err = j.agentSpec(ctx, ready, *agent.Agent)
	}
	j.countSetUp(start)
	if err != nil {
		return j.setupFailure(provisionFailure(err))
	}
	if spec.Gateway != nil {
		if err := j.checkServing(ctx, spec.Gateway); err != nil {
			return err
		}
	}
	if err := j.Library.Runtime.CheckSpace(); err != nil {
		return err
	}
	j.progress(ctx)("the agent is working")
	var stopRelay func()
	spec.OnEvent, stopRelay = j.relayEvents(ctx)
	stopCheckpoints := j.keepCheckpoints(ctx)
	defer stopCheckpoints()
	out, cleanUp, err := agentrun.Run(ctx, j.Library.Runtime, spec)
	defer cleanUp()
	stopRelay()
	j.recordAgent(spec, out)
	countTokens(ctx, j.record)

	switch {
	case err != nil:
		return j.setupFailure(err)
	case out.Interrupted:
		return context.Cause(ctx)
	case out.Failure != "":
		return providerFailure(spec.Gateway.Provider, out.Account)
	// Starting a shipped agent is our job, and a shell exits with 126 or 127 if it
	// cannot run a program. Neither says anything about the model.
	case (agent.Shipped || out.ExitCode == 126 || out.ExitCode == 127) && spec.Agent.Model == sdk.NeedRequired &&
		*out.Usage.ModelCalls == 0 && !out.TimedOut:
		return failure{result.ReasonAgentNotStarted, fmt.Errorf(
			"%s exited with code %d before its first call of the model; see %s",
			agent.ID, out.ExitCode, result.TerminalFile)}
	// A campaign's budget ends whichever agent is at work, so judging this one would bias the comparison.
	case out.OverBudget && !j.ownBudgetSpent():
		lifecycle.MarkCancelled(j.record, result.Stopped, time.Now())
	case out.TooLarge != "":
		if err := j.reject(
			ctx,
			result.ReasonPatchTooLarge,
			"The change cannot be judged: "+out.TooLarge+".",
		); err != nil {
			return err
		}
		lifecycle.MarkEnded(j.record, result.Judged, time.Now())
	}
	j.keepFinished(ctx)
	return nil
}

func (j *job) recordAgent(spec agentrun.Spec, out agentrun.Outcome) {
	if !out.Ran {
		return
	}
	r, p := j.record, &j.record.Provenance
	r.Usage, r.Setup, r.EvalAttempts = out.Usage, out.Setup, out.SelfChecks
	r.AgentSeconds, r.AgentExitCode = result.Seconds(out.Duration), &out.ExitCode
	r.TimedOut, r.OverBudget, r.IgnoredFiles = out.TimedOut, out.OverBudget, out.Ignored
	p.Secrets, p.Hosts = spec.Agent.Secrets, spec.Agent.Hosts
	if spec.SelfCheck != nil {
		r.SelfCheckSeconds = result.Seconds(out.SelfCheckTime)
	}
	if spec.Gateway != nil {
		r.UncountedCalls, r.ProviderWaitSeconds = &out.Uncounted, result.Seconds(out.Waited)
		p.Conditions, p.ServedModels, p.Translated = out.Conditions, out.ServedModels, &out.Translated
	}
	j.recordRetrieval(spec, out)
	j.spent = spendOf(out.Usage)
}

func (j *job) agentSpec(ctx context.Context, plugin sandbox.Plugin, agent sdk.Agent) (agentrun.Spec, error) {
	settings, task := j.run.Settings, j.trial.Task
	req := settings.Request
	spec := agentrun.Spec{
		Plugin: plugin, Agent: agent, Command: req.Command, Setup: req.Setup,
		SessionID: j.trial.ID, TaskKey: j.taskLabel(), Prompt: task.Prompt, Ignore: settings.Ignore,
		OutDir: j.outDir, View: &j.view,
		Timeout: time.Duration(*req.TimeoutSeconds) * time.Second, MaxTerminalBytes: settings.Limits.TerminalBytes,
		MaxPatchBytes: settings.Limits.PatchBytes,
	}
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return spec, err
	}
	spec.Snapshot = snapshot
	if !agent.NoEnvironment {
		if spec.Environment, err = j.environment(ctx); err != nil {
			return spec, err
		}
	}
	if agent.SeesSolution {
		if spec.Solution, err = j.solution(ctx, repo); err != nil {
			return spec, err
		}
	}
	if spec.Secrets, err = j.Secrets.For(agent); err != nil {
		return spec, err
	}
	if req.Provider != "" {
		if spec.Gateway, err = j.gateway(); err != nil {
			return spec, err
		}
	}
	gives := setup.Get(req.Setup).Gives
	switch gives {
	case setup.LanguageServer:
		spec.LanguageServer, err = j.languageServer(ctx, snapshot)
	case setup.Retrieval:
		err = j.offerRetrieval(ctx, &spec)
	}
	if err == nil {
		spec.Covers, err = j.hideReleases(ctx, &spec)
	}
	if err == nil && gives == setup.SelfCheck {
		spec.SelfCheck, err = j.selfCheck(ctx, agent.Secrets, spec.Covers)
	}
	return spec, err
}

func (j *job) gateway() (*gateway.Options, error) {
	opts, err := j.Providers.GatewayOptions(j.run.Settings)
	if err == nil {
		opts.Budget = trialBudget(j.run, j.allowances)
	}
	return opts, err
}
