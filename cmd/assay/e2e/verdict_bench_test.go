package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// dataHome has a published benchmark's task, from the folder that a variable names.
func dataHome(b *testing.B, benchmark, variable, task string, config ...string) *server {
	dir := os.Getenv(variable)
	require.NotEmpty(b, dir, "set %s to the data of %s", variable, benchmark)
	h := newHome(b)
	h.write("config.yaml", strings.Join(config, "\n"))
	s := h.serve()
	s.ok("provision", benchmark, "--from", dir, "--task", task)
	return s
}

// harmless runs a command that must leave behaviour as it was.
func (s *server) harmless(benchmark, task, command string) client.Trial {
	trial := parse[document](s.t, s.ok("run", "--json", "--benchmark", benchmark, "--task", task, "--agent",
		"command", "--command", command)).Trials[0]
	require.Equal(s.t, new(true), trial.Preserved, trial.Message)
	return trial
}

// BenchmarkPythonVerdict adds a function to the module that a task changes.
// The baseline is the first verdict, which has no cached baselines.
func BenchmarkPythonVerdict(b *testing.B) {
	for _, c := range [][3]string{
		{"flask", "stream-template-str", "src/flask/templating.py"},
		{"django", "rename-file-move-safe", "django/core/files/move.py"},
		{"salt", "namecheap-xmlutil", "salt/utils/namecheap.py"},
	} {
		b.Run(c[0], func(b *testing.B) {
			task, change := c[0]+"/"+c[1]+"/base", `printf '\n\ndef added():\n    pass\n' >> `+c[2]
			s := dataHome(b, "refactorbench", "REFACTORBENCH", task)
			first, total := s.harmless("refactorbench", task, change), 0.0
			for b.Loop() {
				total += *s.harmless("refactorbench", task, change).EvaluateSeconds
			}
			report(b, total/float64(b.N), "s/verdict")
			report(b, *first.BaselineSeconds+*first.EvaluateSeconds, "baseline-s/first-verdict")
		})
	}
}

// BenchmarkJavaVerdict has the agent change a file and run the project's build,
// which is the baseline for the stage that runs the same tests warm.
func BenchmarkJavaVerdict(b *testing.B) {
	const task = "junit4/d9861ecd*"
	const work = `sed -i '/return self();/,/private T self() {/d' ` +
		`src/main/java/org/junit/runners/model/FrameworkMember.java && mvn clean package`
	s := dataHome(b, "swe-refactor", "SWEREFACTOR", task)
	seconds := map[string]float64{}
	for b.Loop() {
		trial := s.harmless("swe-refactor", task, work)
		require.Zero(b, *trial.AgentExitCode, "the build failed")
		seconds["baseline-build"] += *trial.AgentSeconds
		seconds["verdict"] += *trial.EvaluateSeconds
		for _, stage := range trial.Stages {
			seconds[stage.ID] += *stage.Seconds
		}
	}
	for name, total := range seconds {
		report(b, total/float64(b.N), name+"-s")
	}
}

// BenchmarkJavaSelection has the agent add a comment to the file of each of some tasks of commons-io, which
// compiles it and selects the tests that a refactoring within that file would. The baseline is the project's own
// command, which the agent then runs on the first task.
func BenchmarkJavaSelection(b *testing.B) {
	const command = "mvn clean package -Drat.skip=true -Dmaven.javadoc.skip=true -Dmaven.test.failure.ignore=true " +
		"-Dtest='!FileUtilsDeleteDirectoryLinuxTestCase,!ObservableInputStreamTest'"
	// As among all its tasks, three in five are about a test.
	tasks := [][2]string{
		{"c28eff3b*", "WindowsLineEndingInputStream"}, {"d18e8148*", "CharSequenceInputStreamTest"},
		{"d6e836d4*_46_51__51_56", "UncheckIOTest"}, {"e95c77c4*_279_300", "FileCleaningTrackerTestCase"},
		{"d269f164*", "UncheckedFilterReader"},
	}
	s := dataHome(b, "swe-refactor", "SWEREFACTOR", "commons-io/"+tasks[0][0])
	verdicts := func() (seconds []float64) {
		for _, task := range tasks {
			change := "echo '// changed' >> $(find src -name " + task[1] + ".java)"
			trial := s.harmless("swe-refactor", "commons-io/"+task[0], change)
			require.Equal(b, true, (*stageOf(trial, "java_build").Outputs)["warm"], task[0])
			seconds = append(seconds, *trial.EvaluateSeconds)
		}
		return seconds
	}
	verdicts() // for their baselines
	var seconds []float64
	for b.Loop() {
		seconds = append(seconds, verdicts()...)
	}
	slices.Sort(seconds)
	report(b, seconds[len(seconds)/2], "median-s/verdict")

	whole := parse[document](b, s.ok(swe("commons-io/"+tasks[0][0], "--stages", "workspace_changed", "--timeout", "1h",
		"--agent", "command", "--command", command)...)).Trials[0]
	require.Zero(b, *whole.AgentExitCode, "the build failed")
	report(b, *whole.AgentSeconds, "baseline-s/whole-command")
}
