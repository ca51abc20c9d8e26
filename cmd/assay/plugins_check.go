package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/openapi/client"
	"assay/plugins"
	"assay/plugins/sdk"
)

// pluginCheck runs one drop-in in a home of its own, the way that a run would.
type pluginCheck struct {
	doctor
	plugin *plugins.Plugin
	// home is the scratch home.
	home string
	// options and repository are for a metric, and task for a benchmark.
	options          sdk.Options
	repository, task string
}

func (c *cli) pluginsCheckCommand() *cobra.Command {
	k := &pluginCheck{}
	var options string
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Verify a drop-in against its contract, by running it",
		Long: "Verify a drop-in against its contract, by running it in the sandbox on a sample task.\n\n" +
			"It need not be installed. An agent talks to a scripted model. The home's runs are left alone.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := json.Unmarshal([]byte(options), &k.options); err != nil {
				return fmt.Errorf("--options takes a JSON object: %w", err)
			}
			if err := k.run(cmd.Context(), c, args[0]); err != nil {
				return err
			}
			return c.printChecks(k.checks)
		},
	}
	cmd.Flags().StringVar(&options, "options", "{}", "a metric's options, as `JSON`")
	cmd.Flags().StringVar(&k.repository, "repository", "", "a `folder` to try it on, in place of a small Python sample")
	cmd.Flags().StringVar(&k.task, "task", "", "a `glob` for the tasks of a benchmark to audit (default: the first)")
	return cmd
}

func (k *pluginCheck) run(ctx context.Context, c *cli, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; name the one that holds plugin.yaml", dir)
	}
	if k.plugin = plugins.Open("", dir); k.plugin.Err != nil {
		k.judge("manifest", k.plugin.Err, "", "docs/extending.md lists the keys.")
		return nil
	}
	if err := os.MkdirAll(filepath.Join(c.config.Home, "toolchains"), 0o755); err != nil {
		return err
	}
	if k.home, err = os.MkdirTemp(c.config.Home, "check-"); err != nil {
		return err
	}
	defer sandbox.RemoveAll(k.home) //nolint:errcheck // the findings matter more
	if err := k.furnish(c.config.Home); err != nil {
		return err
	}
	if !k.judge("manifest", k.catalogError(), k.plugin.Name()+" "+k.plugin.Revision(), "") {
		return nil
	}

	settings := *c.config
	settings.Home, settings.Env = k.home, maps.Clone(settings.Env)
	maps.DeleteFunc(settings.Env, func(name, _ string) bool {
		return name == "ASSAY_URL" || name == "ASSAY_DATABASE_URL" || strings.HasPrefix(name, "ASSAY_S3_") || strings.HasPrefix(name, "OTEL_")
	})
	stop, err := useSampleModel(&settings)
	if err != nil {
		return err
	}
	defer stop() //nolint:errcheck // the check is over by then
	scratch := *c
	scratch.config = &settings
	return scratch.withServer(ctx, needWorkers, map[sdk.Kind]func(context.Context, server) error{
		sdk.KindBenchmark: k.benchmark, sdk.KindAgent: k.agent, sdk.KindMetric: k.metric, sdk.KindLSP: k.languageServer,
	}[k.plugin.Kind])
}

// catalogError is why the plugin, or the sample that uses it, would not load beside the shipped ones.
func (k *pluginCheck) catalogError() error {
	for _, p := range plugins.Load(filepath.Join(k.home, "plugins")).All() {
		if !p.Shipped && p.Err != nil && (p.Name() == k.plugin.Name() || p.ID == sampleID) {
			return p.Err
		}
	}
	return nil
}

// try runs the sample task, and returns its trial if that was judged. Otherwise it notes the problem.
func (k *pluginCheck) try(ctx context.Context, s server, name string, req client.RunRequest, log string) (*client.Trial, error) {
	req.Benchmark, req.TimeoutSeconds = sampleID, new(int64(sampleSeconds))
	run, err := decode[client.Run](s.CreateRun(ctx, req))
	if refusal, refused := errors.AsType[*problem](err); refused && refusal.status < http.StatusInternalServerError {
		k.judge(name, err, "", "")
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(follow(ctx, s, run), context.Cause(ctx)); err != nil {
		return nil, err
	}
	list, err := decode[client.TrialPage](s.ListTrials(ctx, run.ID, nil))
	if err != nil {
		return nil, err
	}
	trial := &list.Items[0]
	if trial.Status != client.TrialStatusJudged {
		k.add(name, checkProblem, trial.Message, endOf(ctx, s, trial, log))
		return nil, nil
	}
	return trial, nil
}

// endOf quotes the end of an artifact, which goes with the scratch home.
func endOf(ctx context.Context, s server, trial *client.Trial, name string) string {
	resp, err := s.GetArtifact(ctx, trial.ID, name)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, 16<<20))
	if err != nil || resp.StatusCode != http.StatusOK || len(text) == 0 {
		return ""
	}
	return "The end of " + name + ": " + strings.ToValidUTF8(string(text[max(0, len(text)-800):]), "")
}

func (k *pluginCheck) metric(ctx context.Context, s server) error {
	log := "eval/" + k.plugin.ID + ".log"
	var first client.Stage
	for i, patch := range samplePatches {
		trial, err := k.try(ctx, s, patch.name, client.RunRequest{Agent: "command", Command: &patch.command}, log)
		if trial == nil {
			if i == 0 || err != nil {
				return err
			}
			continue
		}
		stage := trial.Stages[0]
		switch {
		case stage.Status == client.StageStatusError:
			k.add(patch.name, checkProblem, stage.Message, endOf(ctx, s, trial, log))
		case i == len(samplePatches)-1 && stage.Status != first.Status:
			k.add(patch.name, checkProblem, fmt.Sprintf("%s, where it had %s", stage.Status, first.Status), "A verdict must rest on the task and the patch alone.")
		default:
			k.add(patch.name, checkOK, fmt.Sprintf("%s: %s", stage.Status, stage.Message), "")
		}
		if i == 0 {
			first = stage
		}
	}
	return nil
}

func (k *pluginCheck) agent(ctx context.Context, s server) error {
	a := k.plugin.Agent
	req := client.RunRequest{Agent: k.plugin.ID, Setup: &a.Setups[0]}
	if a.Model != sdk.NeedNone {
		req.Provider, req.Model = new(sampleID), new(sampleID)
	}
	if a.TakesCommand {
		req.Command = new("true")
	}
	trial, err := k.try(ctx, s, "run", req, "terminal.log")
	if trial == nil {
		return err
	}
	terminal := endOf(ctx, s, trial, "terminal.log")
	switch {
	case trial.TimedOut:
		k.add("run", checkProblem, fmt.Sprintf("it had not ended after %d s, although the model had finished", sampleSeconds), terminal)
	case result.OrZero(trial.AgentExitCode) != 0:
		k.add("run", checkProblem, fmt.Sprintf("it exited with code %d", *trial.AgentExitCode), terminal)
	default:
		k.add("run", checkOK, "it starts, and ends by itself", "")
	}
	switch called := result.OrZero(trial.TokensInput) > 0; {
	case called:
		k.add("model", checkOK, "it calls the model through the gateway", "")
	case a.Model == sdk.NeedRequired:
		k.add("model", checkProblem, "it never called the gateway", "Point it at "+sdk.VarGatewayURL+", with "+sdk.VarGatewayKey+".")
	}
	if stage := trial.Stages[0]; stage.Status == client.StageStatusPassed {
		k.add("workspace", checkNote, "it changed files although the model asked for nothing", "List files of its own under agent.ignore, or they are part of every patch.")
	}
	return nil
}

func (k *pluginCheck) languageServer(ctx context.Context, s server) error {
	trial, err := k.try(ctx, s, "initialize", client.RunRequest{Agent: sampleID, Setup: new(sdk.SetupLSP)}, "lsp.log")
	switch {
	case trial == nil:
	case trial.Provenance.Plugins[k.plugin.Name()] == "":
		k.add("initialize", checkProblem, "another server suits that repository better", "Leave out --repository.")
	default:
		k.add("initialize", checkOK, "it answers, with capabilities", "")
	}
	return err
}

func (k *pluginCheck) benchmark(ctx context.Context, s server) error {
	id := k.plugin.ID
	tasks, err := decode[client.TaskList](s.ListTasks(ctx, id, nil))
	if !k.judge("tasks", err, fmt.Sprintf("%d listed", len(tasks.Items)), "") || len(tasks.Items) == 0 {
		return nil
	}
	globs := []string{k.task}
	if k.task == "" {
		globs[0] = tasks.Items[0].TaskKey
	}
	runs, err := decode[client.RunList](s.StartAudit(ctx, id, client.AuditRequest{Tasks: &globs}))
	if err != nil {
		k.judge("audit", err, "", "")
		return nil
	}
	why := "It was not audited."
	for _, run := range runs.Items {
		if err := errors.Join(follow(ctx, s, run), context.Cause(ctx)); err != nil {
			return err
		}
		trials, err := decode[client.TrialPage](s.ListTrials(ctx, run.ID, nil))
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(trials.Items, func(t client.Trial) bool { return t.Status == client.TrialStatusError }); i >= 0 {
			why = trials.Items[i].Message
		}
	}
	audits, err := decode[client.AuditList](s.GetAudit(ctx, id, &client.GetAuditParams{Task: &globs}))
	for _, a := range audits.Items {
		switch result.OrZero(a.Status) {
		case "controlled":
			k.add(a.TaskKey, checkOK, a.Message, "")
		case "uncontrolled":
			k.add(a.TaskKey, checkNote, a.Message, "")
		case "":
			k.add(a.TaskKey, checkProblem, why, "")
		default:
			k.add(a.TaskKey, checkProblem, a.Message, "")
		}
	}
	return err
}
