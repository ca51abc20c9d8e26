package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func fractions(c Comparison, verdict string) (all []string) {
	for _, r := range c.Runs {
		all = append(all, r.Reported.Rate(verdict).fraction())
	}
	return all
}

// judgedBy gives every trial these gates, and has those of some tasks say that they are always open.
func judgedBy(gates string, open ...int) func(int, *result.Trial) {
	return func(task int, t *result.Trial) {
		for id := range strings.FieldsSeq(gates) {
			t.Stages = append(t.Stages, result.Stage{
				ID: id, Gate: true, Status: result.StagePassed, Inconclusive: t.Preserved == nil,
			})
		}
		if slices.Contains(open, task) {
			t.AlwaysOpen = []string{Preserved, Verified}
		}
	}
}

func TestAPatchsOwnNullDoesNotRaiseTheRate(t *testing.T) {
	a, b := trialsOf("a", "v v v v v b b b b b", nil), trialsOf("b", "v v v v v ? ? ? ? ?", judgedBy("suite"))
	c := compared(t, Options{}, a, b)
	require.Equal(t, []string{"5/10", "5/10"}, fractions(c, Verified))
	require.Equal(t, []string{"5/10", "5/10"}, fractions(c, Preserved))
	require.Equal(t, c.Runs[0].Reported.Verified.interval(), c.Runs[1].Reported.Verified.interval())
	require.Equal(t, "3/5", c.Runs[1].Breakdowns[0].Rate.fraction())
	require.Equal(t, []any{10, 0.0}, []any{c.Differences[0].Pairs, c.Differences[0].Difference})
	require.Nil(t, c.Runs[0].Matched)
	files, err := c.Files()
	require.NoError(t, err)
	for _, name := range []string{"report.html", "tables/rates.tex", "tables/differences.md", "figures/rates.svg"} {
		require.Contains(t, string(files[name]), ", 5 open", name)
	}
	require.Equal(t, c, fromText(t, csvOf(t, append(a, b...))))

	c = compared(t, Options{}, trialsOf("a", "vv vv", nil), trialsOf("b", "v? ??", nil))
	require.Equal(t, -0.75, c.Differences[0].Difference)
	k := c.Runs[1].PassAtK[1]
	require.Equal(t, []any{2, 0.5, 0.0}, []any{k.Tasks, k.Any, k.All})
	require.Equal(t, []string{"0/2"},
		fractions(compared(t, Options{}, trialsOf("a", "? ?", judgedBy("suite"))), Verified))

	c = compared(t, Options{}, trialsOf("a", "v e e", func(task int, t *result.Trial) {
		t.Reason = new([]string{result.ReasonVerified, result.ReasonStageError, result.ReasonProviderFailed}[task])
	}))
	require.Equal(t, []string{"1/2"}, fractions(c, Verified), "a patch can break a stage, and not a provider")
	require.Contains(t, warnings(c)["without_verdict"], "leaves out 1 in error")

	foreign := fromText(t, "task_id,passed,ast,compile\na,1,1,1\nb,,1,\nc,error,,\n")
	require.Equal(t, []string{"1/3", "1/3"}, append(fractions(foreign, Passed), fractions(foreign, Verified)...))
}

func TestAnErrorThatTheWorkMayHaveCausedIsOpen(t *testing.T) {
	trials := trialsOf("a", "v e e e e", func(task int, t *result.Trial) {
		t.Reason = new([]string{
			result.ReasonVerified, result.ReasonDiskFull, result.ReasonPlatformError, result.ReasonDiskFull,
			result.ReasonProviderFailed,
		}[task])
		switch task {
		case 1, 4:
			t.AgentSeconds = new(0.0)
		case 2:
			t.EvaluateSeconds = new(1.0)
		}
	})
	c := compared(t, Options{}, trials)
	require.Equal(t, Share{Yes: 1, Of: 3, Open: 2}, c.Runs[0].Reported.Verified.Share)
	require.Equal(t, c, fromText(t, csvOf(t, trials)))
}

func TestATaskThatIsOpenForEveryPatchLeavesAllRuns(t *testing.T) {
	// In b the task's patch was rejected before any stage ran, so its trial cannot tell.
	a, b := trialsOf("a", "v w ?b", judgedBy("one two", 2)), trialsOf("b", "v v w", judgedBy("one two"))
	b[2].Preserved = nil
	c := compared(t, Options{}, a, b)
	require.Equal(t, []string{"1/2", "2/2"}, fractions(c, Verified))
	require.Equal(t, []string{"3/4", "2/3"}, fractions(c, Performed))
	require.Equal(t, Share{Yes: 1, Of: 2, LeftOut: 2, TasksLeftOut: 1}, c.Runs[0].Reported.Verified.Share)
	require.Equal(t, 2, c.Differences[0].Pairs)
	require.Contains(t, warnings(c)["always_open"], "A, B: the rates leave out 1 task (preserved, verified)")
	require.Contains(t, c.Tables()[1].LaTeX(), "leave out 1 task")
	require.Equal(t, c, fromText(t, csvOf(t, a), csvOf(t, b)))

	fewerStages := trialsOf("c", "? ? ?", judgedBy("one", 0, 1, 2))
	require.Equal(t, []string{"0/0", "0/3"},
		fractions(compared(t, Options{}, fewerStages, trialsOf("b", "w w w", judgedBy("one two"))), Verified))
	otherRules := trialsOf("c", "? ? ?", judgedBy("one two", 0, 1, 2))
	require.Equal(t, []string{"0/0", "2/3"}, fractions(compared(t, Options{}, otherRules, b), Verified))
	require.Equal(t, []string{"1/3"},
		fractions(compared(t, Options{}, trialsOf("a", "v? w", judgedBy("one", 0))), Verified), "a patch did settle it")
}

func TestARunThatDoesNotMeasureAVerdictTakesNoTaskFromOneThatDoes(t *testing.T) {
	quick := trialsOf("a", "? ?", judgedBy("suite", 0, 1))
	full := trialsOf("b", "w w v", func(task int, t *result.Trial) {
		judgedBy("suite")(task, t)
		t.AlwaysOpen = []string{}
	})
	require.Equal(t, []string{"0/0", "1/3"}, fractions(compared(t, Options{}, quick, full), Verified))
}

func TestOlderRecordsLoseOnlyWhatNoPatchCouldSettle(t *testing.T) {
	verified := func(words, id string, inconclusive bool, outputs map[string]any) string {
		trials := trialsOf("a", words, func(_ int, t *result.Trial) {
			t.Stages = []result.Stage{{ID: id, Gate: true, Status: result.StagePassed}}
			if t.Preserved == nil {
				t.Stages[0].Inconclusive, t.Stages[0].Outputs = inconclusive, outputs
			}
		})
		return fractions(fromText(t, csvOf(t, trials)), Verified)[0]
	}
	suite := func(scope string, compared, flaky int) map[string]any {
		return map[string]any{"scope": scope, "testsCompared": compared, "testsFlaky": flaky}
	}
	require.Equal(t, "1/1", verified("v ?w", "pytest_suite", true, suite("whole", 0, 0)))
	require.Equal(t, "1/1", verified("v ?", "java_build", true, suite("", 0, 0)))
	require.Equal(t, "1/2", verified("v ?", "pytest_suite", true, suite("reaching", 0, 0)), "the patch chose the tests")
	require.Equal(t, "1/2", verified("v ?", "pytest_suite", true, suite("whole", 0, 3)),
		"the patch may have made them flaky")
	require.Equal(t, "1/2", verified("v ?", "pytest_suite", true, suite("whole", 3, 0)), "the patch edited them")
	require.Equal(t, "0/0", verified("w ?", "detector", false, nil), "the suite was not among the stages")
	require.Equal(t, "0/2", verified("w ?", "detector", false, map[string]any{"score": nil}))

	var runs Runs
	for _, trial := range trialsOf("a", "w ?", nil) {
		trial.Stages, trial.AlwaysOpen = []result.Stage{
			{ID: "detector", Gate: true, Status: result.StagePassed},
		}, []string{}
		runs.Add(trial, nil)
	}
	require.Equal(t, Share{Of: 2, Open: 1}, SharesOf(runs)[0].Verified, "a record that says so itself is believed")
}

func TestOneTaskOrOneRepositoryIsOneCluster(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "vv vvvvvvvv", nil))
	for _, b := range c.Runs[0].Breakdowns {
		require.Equal(t, []any{"100.0 [20.7, 100.0]", Clustering{"task", 1}},
			[]any{b.Rate.interval(), b.Rate.Clustering})
	}
	require.Equal(t, "100.0 [20.7, 100.0]",
		compared(t, Options{Split: "half"}, trialsOf("a", "vv vv", nil)).Runs[0].Reported.Verified.interval())

	inStates := func(task int, t *result.Trial) {
		t.ClusterKey = fmt.Sprint(task / 4)
		t.Facets["repository"], t.Facets["early"] = t.ClusterKey, fmt.Sprint(task < 3)
	}
	a := trialsOf("a", "v v v v v v v v", inStates)
	var units []Clustering
	for _, b := range compared(t, Options{By: []string{"early", "repository"}}, a).Runs[0].Breakdowns {
		units = append(units, b.Rate.Clustering)
	}
	require.Equal(t, []Clustering{{"repository", 2}, {"repository", 1}, {"task", 4}, {"task", 4}}, units)

	c = compared(t, Options{}, a, trialsOf("b", "w w w _ _ _ _ _ w", inStates))
	require.Contains(t, warnings(c)["one_repository"], "A, B", "all that they share is in one repository")
}

func TestACrashedAgentsPatchIsInTheFunnelAsItIs(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "n n w", func(task int, t *result.Trial) {
		t.Reason = new([]string{"no_change", "agent_crashed", "not_found"}[task])
	}))
	require.Equal(t, []FunnelStep{{"judged", 3, 0}, {"changed", 1, 0}}, c.Runs[0].Reported.Funnel[:2])
	require.Contains(t, c.Runs[0].Reasons, ReasonCount{"judged", "agent_crashed", 1})
}
