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
	const (
		joined, alone, own = "pytest_suite behaviour git_diff", "pytest_suite git_diff", "behaviour pytest_suite"
		listed             = "stages: [{metric: behaviour}, {metric: pytest_suite}], "
		java               = "stages: [{metric: java_build, options: {command: mvn test}}], "
		both               = "stages: [{metric: java_build, options: {command: mvn test}}, {metric: pytest_suite}], "
		captured           = "stages: [{metric: behaviour, capture: true}, {metric: pytest_suite}], "
	)
	for _, c := range []struct{ manifest, written, stages, preserved string }{
		{suiteFirst, "pytest_suite", joined, "(pytest_suite) && behaviour"},
		{suiteFirst, "git_diff || pytest_suite.green", joined, "(git_diff || pytest_suite.green) && behaviour"},
		{suiteFirst, "pytest_suite // not behaviour", joined, "(pytest_suite // not behaviour\n) && behaviour"},
		{java, "java_build", "java_build behaviour", "(java_build) && behaviour"},
		{
			both, "java_build && pytest_suite", "java_build pytest_suite behaviour",
			"(java_build && pytest_suite) && behaviour",
		},
		{suiteFirst + "passed: pytest_suite, ", "git_diff", alone, "git_diff"},
		{suiteFirst + "without: [behaviour], ", "pytest_suite", alone, "pytest_suite"},
		{listed, "pytest_suite", own, "(pytest_suite) && behaviour"},
		{listed, "pytest_suite || behaviour", own, "pytest_suite || behaviour"},
		{captured, "pytest_suite", own, "pytest_suite"},
	} {
		fields := c.manifest + "preserved: " + c.written
		p, err := loadBenchmark(t, fields)
		require.NoError(t, err, fields)
		var ids []string
		for _, stage := range p.Benchmark.Stages {
			ids = append(ids, stage.Metric)
		}
		require.Equal(t, c.stages, strings.Join(ids, " "), fields)
		require.Equal(t, c.preserved, p.Benchmark.Preserved, fields)
	}
}

func TestOnlyJavaNeedsTheToolsOfBehaviour(t *testing.T) {
	p, err := plugins.Load(t.TempDir()).Get(sdk.KindMetric, "behaviour")
	require.NoError(t, err)
	require.Empty(t, p.Among([]sdk.Stage{{Metric: "pytest_suite"}}).Tools)
	require.Len(t, p.Among([]sdk.Stage{{Metric: "java_build"}}).Tools, 1)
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
