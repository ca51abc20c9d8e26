package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/deploy/retry"
	"assay/openapi/client"
)

// reconnectLimit is how long a command waits for a server that is restarting.
const reconnectLimit = 2 * time.Minute

func (c *cli) runCommand() *cobra.Command {
	var req client.RunRequest
	var tasks, stages []string
	var provider, model, setup, command string
	var repeats int64
	var timeout time.Duration
	var skipPreflight bool
	var applyTuning func(*client.RunRequest)
	cmd := &cobra.Command{
		Use:   "run --benchmark B --agent A",
		Short: "Run an agent on a benchmark's tasks, and print the verdicts",
		Long: "Run an agent on a benchmark's tasks, and print the verdicts.\n\n" +
			"The exit code is 0 if the run completes with no trial in error, whatever its verdicts.\n" +
			"Ctrl-C stops the run and keeps what it has.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			req.Tasks, req.Stages = &tasks, &stages
			if cmd.Flags().Changed("repeats") {
				req.Repeats = &repeats
			}
			req.Provider, req.Model = result.OrNull(provider), result.OrNull(model)
			req.Setup, req.Command = result.OrNull(setup), result.OrNull(command)
			req.SkipPreflight = result.OrNull(skipPreflight)
			applyTuning(&req)
			if cmd.Flags().Changed("timeout") {
				req.TimeoutSeconds = new(int64(math.Ceil(timeout.Seconds())))
			}
			return c.start(cmd.Context(), func(ctx context.Context, s server) (*http.Response, error) {
				defer explainWait(provider != "" && !skipPreflight)()
				return createRun(ctx, s, req)
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Benchmark, "benchmark", "", "the benchmark's `id`")
	f.StringArrayVar(&tasks, "task", nil, "run the tasks that match this `glob`, in which * also matches /; repeatable")
	f.StringVar(&req.Agent, "agent", "", "the agent's `id`")
	f.StringVar(&provider, "provider", "", "the `name` of a provider in config.yaml")
	f.StringVar(&model, "model", "", "the provider's `id` for the model")
	f.StringVar(&setup, "setup", "", "the setup's `id` (default s1)")
	f.Int64Var(&repeats, "repeats", 1, "trials per task")
	f.DurationVar(&timeout, "timeout", 0, "the agent's time per trial, such as 30m (default from config.yaml)")
	f.StringSliceVar(&stages, "stages", nil,
		"run only these `metrics`, or all in full; a verdict that needs another is null")
	f.StringVar(&command, "command", "", "the `shell` command of the command agent")
	f.BoolVar(&skipPreflight, "skip-preflight", false, "do not first try the model in a short exchange")
	applyTuning = tuningFlags(cmd)
	required(cmd, "benchmark", "agent")
	return cmd
}

// tuningFlags adds the flags for sampling, budgets, self-checks and retrieval, and returns
// what puts those that were given into a request.
func tuningFlags(cmd *cobra.Command) func(*client.RunRequest) {
	f := cmd.Flags()
	var sampling client.Sampling
	var budget client.Budget
	var check client.SelfCheck
	var given []func()
	bind := func(name string, set func()) {
		given = append(given, func() {
			if f.Changed(name) {
				set()
			}
		})
	}
	number := func(field **float64, name, usage string) {
		value := f.Float64(name, 0, usage)
		bind(name, func() { *field = value })
	}
	whole := func(field **int64, name, usage string) {
		value := f.Int64(name, 0, usage)
		bind(name, func() { *field = value })
	}
	number(&sampling.Temperature, "temperature", "pin the temperature")
	number(&sampling.TopP, "top-p", "pin top_p")
	whole(&sampling.MaxOutputTokens, "max-output-tokens", "pin the most tokens in one answer")
	whole(&sampling.ContextTokens, "context-tokens",
		"the context window that the agent is told of (default 128000, or the model's if that is smaller)")
	host := f.String("host", "", "on OpenRouter, pin the `host` that serves the model, such as deepinfra")
	quantization := f.String("quantization", "", "pin the model's `quantization`, such as fp8")
	effort := f.String("reasoning-effort", "", "pin the reasoning `effort`, such as low or high")
	whole(&budget.TrialTokens, "trial-tokens", "end an agent that has used this many tokens")
	number(&budget.TrialUsd, "trial-usd", "end an agent that has cost this many dollars")
	whole(&budget.RunTokens, "run-tokens", "stop the run when it has used this many tokens")
	number(&budget.RunUsd, "run-usd", "stop the run when it has cost this many dollars")
	whole(&check.Attempts, "self-checks", "under s1_eval, how often eval.sh may run (default 3)")
	grader := f.Bool("self-check-grader", false,
		"under s1_eval, also tell the agent whether the benchmark's rule passes")
	profile := f.String("profile", "", "under s2, the `name` of the retrieval profile (default from config.yaml)")
	navigation := f.Bool("navigation", false, "under s2, also give the agent tools for definitions and references")

	return func(req *client.RunRequest) {
		for _, set := range given {
			set()
		}
		sampling.ReasoningEffort, check.Grader = result.OrNull(*effort), result.OrNull(*grader)
		sampling.Host, sampling.Quantization = result.OrNull(*host), result.OrNull(*quantization)
		req.Sampling, req.Budget, req.SelfCheck = result.OrNull(sampling), result.OrNull(budget), result.OrNull(check)
		req.Retrieval = result.OrNull(client.Retrieval{
			Profile: result.OrNull(*profile), Navigation: result.OrNull(*navigation),
		})
	}
}

// start submits a run, follows it to its end, and prints it.
func (c *cli) start(ctx context.Context, submit func(context.Context, server) (*http.Response, error)) error {
	return c.withServer(ctx, needWorkers, func(ctx context.Context, s server) error {
		run, err := decode[client.Run](submit(ctx, s))
		if err != nil {
			return err
		} else if run.OtherRuns != nil {
			return c.followModels(ctx, s, append([]string{run.ID}, *run.OtherRuns...))
		}
		warnOf(run)
		return c.followRun(ctx, s, run)
	})
}

// warnOf says once what the runs were warned of when they were submitted.
func warnOf(runs ...client.Run) {
	said := map[string]bool{}
	for _, run := range runs {
		for _, warning := range result.OrZero(run.Warnings) {
			if !said[warning] {
				said[warning] = true
				progress("warning: " + warning)
			}
		}
	}
}

// followRun follows a run to its end, and prints it.
func (c *cli) followRun(ctx context.Context, s server, run client.Run) error {
	if err := await(ctx, s, run); err != nil {
		return err
	}
	doc, err := c.show(context.WithoutCancel(ctx), s, run.ID)
	if err != nil {
		return err
	}
	return shortfall(doc.Run)
}

// shortfall says why an ended run lacks verdicts, if it does.
func shortfall(run client.Run) error {
	switch {
	case run.Status != client.RunStatusCompleted:
		return fmt.Errorf("the run is %s. %s", run.Status, run.Message)
	case run.Counts.Error > 0:
		return fmt.Errorf("%d of %d trials ended in an error, and have no verdict",
			run.Counts.Error, run.Counts.Planned)
	}
	return nil
}

// await follows a run to its end. If ctx ends first, it stops the run.
func await(ctx context.Context, s server, run client.Run) error {
	progress(fmt.Sprintf("run %s: %s on %s, trials: %d", run.ID, run.Agent, run.Benchmark, run.Counts.Planned))
	if check := result.OrZero(run.Preflight); check.Message != nil && run.StartedAt == nil {
		progress(*check.Message + ". Its trials wait for a busy provider, and the run pauses if they keep failing")
	}
	err := follow(ctx, s, run)
	if ctx.Err() != nil {
		progress(fmt.Sprintf("%v: stopping the run", context.Cause(ctx)))
		_, err = decode[client.Run](s.StopRun(context.WithoutCancel(ctx), run.ID))
	}
	if err != nil {
		return fmt.Errorf("follow run %s: %w", run.ID, err)
	}
	return nil
}

// follow shows a run's progress until it is no longer queued or running.
func follow(ctx context.Context, s server, run client.Run) error {
	last, ended := run.LastEventID, run.Counts.Planned-run.Counts.Queued-run.Counts.Active
	show := func(e client.Event) {
		last = e.ID
		switch status := client.TrialStatus(result.OrZero(e.Status)); {
		case e.Type == "progress":
			progress(fmt.Sprintf("%s: %s", result.OrZero(e.TaskKey), result.OrZero(e.Message)))
		case e.Type != "trial" || status == client.TrialStatusRunning:
		case status == client.TrialStatusQueued || status == client.TrialStatusEvaluating:
			progress(fmt.Sprintf("%s: %s", result.OrZero(e.TaskKey), status))
		default:
			ended = min(ended+1, run.Counts.Planned)
			progress(fmt.Sprintf("%s: %s [%d/%d] %s",
				result.OrZero(e.TaskKey), status, ended, run.Counts.Planned, result.OrZero(e.Message)))
		}
	}
	heard := time.Now()
	reconnect := retry.Policy{Limit: retry.Forever, Transient: func(err error) bool {
		p, refused := errors.AsType[*problem](err)
		return (!refused || p.status >= http.StatusInternalServerError) && time.Since(heard) <= reconnectLimit
	}}
	err := reconnect.Do(ctx, func() error {
		resp, err := s.FollowRun(ctx, run.ID, &client.FollowRunParams{LastEventID: &last})
		reached := err == nil && resp.StatusCode == http.StatusOK
		err = eachEvent(resp, err, show)
		if reached {
			heard = time.Now()
		}
		if err != nil {
			return err
		}
		now, err := decode[client.Run](s.GetRun(ctx, run.ID))
		if err == nil && (now.Status == client.RunStatusQueued || now.Status == client.RunStatusRunning) {
			return errors.New("the run's events ended before it did")
		}
		return err
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the caller deals with an interrupt
	}
	return err
}
