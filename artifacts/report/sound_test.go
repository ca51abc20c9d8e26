package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func unsound(tasks ...int) func(int, *result.Trial) {
	return func(task int, t *result.Trial) {
		t.Facets[result.AuditFacet] = "controlled"
		if slices.Contains(tasks, task) {
			t.Facets[result.AuditFacet] = result.Unsound
		}
	}
}

// soundFractions gives each run's verified trials on sound tasks, and how many tasks that leaves out.
func soundFractions(c Comparison) (all []string) {
	for _, r := range c.Runs {
		text := none
		if r.Sound != nil {
			text = fmt.Sprint(r.Sound.Reported.Verified.fraction(), " without ", r.Sound.UnsoundTasks)
		}
		all = append(all, text)
	}
	return all
}

func filesOf(t *testing.T, c Comparison) map[string][]byte {
	files, err := c.Files()
	require.NoError(t, err)
	return files
}

func TestATaskThatIsUnsoundInOneRunLeavesAllOfItsBenchmark(t *testing.T) {
	older := trialsOf("a", "v v v v v w w w w w v v", nil)
	audited := trialsOf("b", "v v v v v v v v ? b w s", unsound(10, 11))
	elsewhere := trialsOf("c", "v v v v v v v v v v v v", func(_ int, t *result.Trial) { t.Benchmark = "other" })
	c := compared(t, Options{}, older, audited, elsewhere)
	require.Equal(t, []string{"7/12", "8/11", "12/12"}, fractions(c, Verified))
	require.Equal(t, []string{"5/10 without 2", "8/10 without 2", none}, soundFractions(c))
	require.Equal(t, "6/11", c.Runs[0].Matched.Verified.fraction())
	require.Nil(t, c.Runs[0].Sound.Matched, "the runs differ only in an unsound task")
	require.Equal(t, c, fromText(t, csvOf(t, older), csvOf(t, audited), csvOf(t, elsewhere)))

	// Wilson's intervals for 5 and for 8 of 10.
	files := filesOf(t, c)
	for _, name := range []string{"report.html", "tables/sound.md", "tables/sound.tex"} {
		require.Contains(t, string(files[name]), "5/10 = 50.0 [23.7, 76.3]", name)
		require.Contains(t, string(files[name]), "8/10 = 80.0 [49.0, 94.3], 1 open", name)
	}
	require.Contains(t, string(files["tables/sound.md"]), "| A: a s1 | 2 | ")
	require.Contains(t, string(files["figures/sound.svg"]), "80.0 [49.0, 94.3]  8/10")
	require.Contains(t, FilesOf(files[NumbersFile]), "tables/sound.md")
}

func TestWithoutAnUnsoundTaskNothingIsAdded(t *testing.T) {
	for name, text := range filesOf(t, compared(t, Options{}, trialsOf("a", "v w", unsound()))) {
		require.NotContains(t, name+string(text), "sound")
	}
}

func TestAnUnsoundTaskLeavesWithAllItsModesAndRepeats(t *testing.T) {
	inMode := func(mode, words string, tasks ...int) []*result.Trial {
		return trialsOf("a", words, func(task int, t *result.Trial) {
			unsound(tasks...)(task, t)
			t.ID, t.TaskKey, t.Facets["mode"] = t.ID+mode, t.TaskKey+"/"+mode, mode
		})
	}
	trials := append(inMode("base", "vv vw ww", 2), inMode("lazy", "vw ww vv")...)
	require.Equal(t, []string{"4/8 without 1"}, soundFractions(compared(t, Options{}, trials)))
	require.Equal(t, []string{"3/4 without 1", "1/4 without 1"},
		soundFractions(compared(t, Options{Split: "mode"}, trials)))
}

func TestSoundTasksAreMatchedToo(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "v v w v", nil), trialsOf("b", "v e v w", unsound(3)))
	require.Equal(t, []string{"2/3 without 1", "2/2 without 1"}, soundFractions(c))
	require.Equal(t, []string{"1/2", "2/2"},
		[]string{c.Runs[0].Sound.Matched.Verified.fraction(), c.Runs[1].Sound.Matched.Verified.fraction()})
	require.Equal(t, "2/3", c.Runs[0].Matched.Verified.fraction())
	require.Contains(t, string(filesOf(t, c)["tables/sound-matched.md"]), "1/2 = 50.0 [9.5, 90.5]")
}

func TestAnAlwaysOpenTaskStaysOutOfTheSoundRates(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "v ? ? ?", func(task int, t *result.Trial) {
		judgedBy("suite", 2, 3)(task, t)
		unsound(3)(task, t)
	}))
	require.Equal(t, Share{Yes: 1, Of: 2, Open: 1, LeftOut: 2, TasksLeftOut: 2}, c.Runs[0].Reported.Verified.Share)
	require.Equal(t, Share{Yes: 1, Of: 2, Open: 1, LeftOut: 1, TasksLeftOut: 1},
		c.Runs[0].Sound.Reported.Verified.Share)
}

func TestWithOnlyUnsoundTasksThereIsNoSoundRate(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "v w", unsound(0, 1)), trialsOf("b", "v v", nil))
	require.Equal(t, []string{"0/0 without 2", "0/0 without 2"}, soundFractions(c))
	require.Contains(t, string(filesOf(t, c)["tables/sound.md"]), "| A: a s1 | 2 | – | – | – | – |")
}

func TestSoundTasksOfOneRepositoryGetAWarning(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "v w v", func(task int, t *result.Trial) {
		unsound(2)(task, t)
		t.ClusterKey = fmt.Sprint(task / 2)
	}))
	require.Contains(t, warnings(c), "one_repository")
}
