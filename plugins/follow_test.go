package plugins_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins"
	"assay/plugins/sdk"
)

func loadBenchmark(t *testing.T, fields string) (*plugins.Plugin, error) {
	return plugins.Load(drop(t, map[string]string{
		"benchmarks/b/plugin.yaml": head + "benchmark: {repositories: {r: {source: {path: r}}}, " +
			"tasks: [{key: k, repository: r, instruction: i}], " + fields + "}",
	})).Get(sdk.KindBenchmark, "b")
}

const suiteFirst = "stages: [{metric: pytest_suite}, {metric: git_diff}], "

func TestAMetricJoinsTheSuiteThatItFollows(t *testing.T) {
	const joined, alone = "pytest_suite behaviour git_diff: ", "pytest_suite git_diff: "
	listed := func(more string) string { return "stages: [{metric: behaviour" + more + "}, {metric: pytest_suite}], " }
	for fields, want := range map[string]string{
		suiteFirst + "preserved: pytest_suite": joined + "(pytest_suite) && behaviour",
		suiteFirst + "preserved: git_diff || pytest_suite.green": joined +
			"(git_diff || pytest_suite.green) && behaviour",
		suiteFirst + "preserved: pytest_suite // not behaviour": joined +
			"(pytest_suite // not behaviour\n) && behaviour",
		suiteFirst + "preserved: git_diff, passed: pytest_suite":     alone + "git_diff",
		suiteFirst + "preserved: pytest_suite, without: [behaviour]": alone + "pytest_suite",
		listed("") +
			"preserved: pytest_suite": "behaviour pytest_suite: (pytest_suite) && behaviour",
		listed("") +
			"preserved: pytest_suite || behaviour": "behaviour pytest_suite: pytest_suite || behaviour",
		listed(", capture: true") + "preserved: pytest_suite": "behaviour pytest_suite: pytest_suite",
	} {
		p, err := loadBenchmark(t, fields)
		require.NoError(t, err, fields)
		var ids []string
		for _, stage := range p.Benchmark.Stages {
			ids = append(ids, stage.Metric)
		}
		require.Equal(t, want, strings.Join(ids, " ")+": "+p.Benchmark.Preserved, fields)
	}
}

func TestWithoutNamesOnlyWhatWouldJoin(t *testing.T) {
	_, err := loadBenchmark(t, suiteFirst+"without: [behavior]")
	require.ErrorContains(t, err, `"behavior", which never joins by itself; valid: behaviour`)
	_, err = loadBenchmark(t, "stages: [{metric: behaviour}], without: [behaviour]")
	require.ErrorContains(t, err, "is both in")
}

func TestAnAttachedStageComesWithItsSuiteAndLapsesNoFinding(t *testing.T) {
	var subjects []plugins.Subject
	for more, want := range map[string]string{"": "pytest_suite behaviour", ", without: [behaviour]": "pytest_suite"} {
		p, err := loadBenchmark(t, suiteFirst+"preserved: pytest_suite"+more)
		require.NoError(t, err)
		require.Equal(t, strings.Fields(want), p.WithAttached([]string{"pytest_suite"}))
		require.Equal(t, []string{"git_diff"}, p.WithAttached([]string{"git_diff"}))
		subject, err := p.Subject(sdk.Repository{}, sdk.Task{})
		require.NoError(t, err)
		subjects = append(subjects, subject)
	}
	require.Equal(t, subjects[0], subjects[1])
}
