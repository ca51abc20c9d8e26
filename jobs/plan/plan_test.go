package plan_test

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/plan"
	"assay/jobs/providers"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func withProviders(url string) func(*jobs.Options) {
	return func(o *jobs.Options) {
		o.Providers = providers.Providers{
			"ready":   {BaseURL: url, Key: "dummy", Wires: []sdk.Wire{sdk.WireChat}},
			"keyless": {Missing: "SOME_KEY"},
		}
	}
}

func TestARequestThatCannotWorkIsRefusedByItsField(t *testing.T) {
	d := jobstest.New(t, withProviders("http://localhost/v1"))
	type request = domain.RunRequest
	for _, c := range []struct {
		field, text string
		req         request
	}{
		{"benchmark", "toy", request{Benchmark: "tyo", Agent: "noop"}},
		{"agent", "oracle", request{Agent: "nope"}},
		{"agent", "a/base has none", request{Agent: "oracle"}},
		{"tasks", "z*", request{Agent: "noop", Tasks: []string{"z*"}}},
		{"stages", "valid: git_diff, workspace_changed", request{Agent: "noop", Stages: []string{"x"}}},
		{"setup", "unknown setup", request{Agent: "noop", Setup: "s9"}},
		{"setup", "no check of behaviour", request{Agent: "command", Command: "true", Setup: "s1_eval"}},
		{"selfCheck", "s1_eval", request{Agent: "noop", SelfCheck: &domain.SelfCheck{Grader: true}}},
		{"command", "needs a command", request{Agent: "command", Command: " "}},
		{"command", "takes no command", request{Agent: "noop", Command: "true"}},
		{"command", "NUL", request{Agent: "command", Command: "a\x00"}},
		{"repeats", "100005 trials", request{Agent: "noop", Repeats: new(20_001)}},
		{"model", "uses no model", request{Agent: "noop", Provider: "ready", Model: "m"}},
		{"model", "a model is needed", request{Agent: "aider", Provider: "ready"}},
		{"provider", "valid: keyless, ready", request{Agent: "aider", Model: "m"}},
		{"provider", "SOME_KEY", request{Agent: "aider", Provider: "keyless", Model: "m"}},
		{"budget", "needs a price", request{
			Agent: "aider", Provider: "ready", Model: "m", Budget: &domain.Budget{RunUSD: new(1.0)},
		}},
	} {
		c.req.Benchmark = cmp.Or(c.req.Benchmark, "toy")
		_, err := d.Planner.Plan(t.Context(), c.req)
		jobstest.RequireRefusal(t, err, c.field, c.text)
	}
}

func TestEveryTaskRunsOnceBeforeAnyRunsTwice(t *testing.T) {
	d := jobstest.New(t)
	req := domain.RunRequest{Benchmark: "toy", Agent: "noop", Tasks: []string{"a/*"}, Repeats: new(2)}
	p, err := d.Planner.Review(t.Context(), req)
	require.NoError(t, err)
	run, trials, err := p.Build(t.Context(), p.Repeated)
	require.NoError(t, err)

	require.Equal(t, "s1", run.Settings.Request.Setup)
	require.Equal(t, 3600, *run.Settings.Request.TimeoutSeconds)
	var order []string
	for _, trial := range trials {
		order = append(order, fmt.Sprint(trial.Position, " ", trial.Record.TaskKey, " ", trial.Record.Repeat))
	}
	require.Equal(t, []string{"1 a/lazy 1", "2 a/base 1", "3 a/lazy 2", "4 a/base 2"}, order)
	require.NotEqual(t, trials[0].ID, trials[2].ID)
}

func TestThePreflightTriesAModelOnceForRunsThatAskTheSame(t *testing.T) {
	model := &scripted.Model{}
	provider := httptest.NewServer(model)
	defer provider.Close()
	d := jobstest.New(t, withProviders(provider.URL+"/v1"))
	var plans []*plan.Plan
	for _, task := range []string{"a/lazy", "b/lazy"} {
		p, err := d.Planner.Plan(t.Context(), domain.RunRequest{
			Benchmark: "toy", Tasks: []string{task}, Agent: "aider", Provider: "ready", Model: "m",
		})
		require.NoError(t, err)
		plans = append(plans, p)
	}

	refused, err := d.Planner.Preflight(t.Context(), domain.Allowance{}, plans...)
	require.NoError(t, err)
	require.Nil(t, refused[plans[0]])
	first, second := plans[0].Settings.Preflight, plans[1].Settings.Preflight
	require.Equal(t, domain.PreflightPassed, second.Status)
	require.NotEmpty(t, model.Preflights())
	require.EqualValues(t, len(model.Preflights()), first.ModelCalls)
	require.Zero(t, second.ModelCalls, "the cost stands in one run")
}
