package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

// trialsOf makes a run from a word for each task, with a letter for each of its
// trials: v verified, b performed but broken, w wrong, n no change, ? not measured, e error, s skipped.
func trialsOf(id, words string, edit func(task int, t *result.Trial)) (trials []*result.Trial) {
	for task, word := range strings.Fields(words) {
		for repeat, letter := range strings.Trim(word, "_") {
			key := fmt.Sprint("task", task)
			t := &result.Trial{
				FormatVersion: 1, ID: fmt.Sprint(id, key, "/", repeat), RunID: id, TaskKey: key, PairKey: key,
				ClusterKey: key, Repeat: repeat + 1, Try: 1,
				Benchmark: "b", Agent: id, SetupID: "s1", Status: result.Judged,
				Facets:    map[string]string{"half": fmt.Sprint(task % 2)},
				Artifacts: []result.Artifact{{Name: result.PatchFile, Size: 1}},
				Usage:     result.Usage{TokensInput: new(int64(90)), TokensOutput: new(int64(10)), CostUSD: new(0.25)},
				Provenance: result.Provenance{
					AssayVersion: "1", Concurrency: 1, Plugins: map[string]string{
						"agents/" + id: "1", "evaluation/m": "1",
					},
				},
			}
			t.Performed, t.Preserved = new(strings.ContainsRune("vb?", letter)), new(letter != 'b')
			switch letter {
			case 'n':
				t.Artifacts[0].Size = 0
			case '?':
				t.Preserved = nil
			case 'e', 's':
				t.Status, t.Judgement, t.Usage = map[rune]result.Status{
					'e': result.Error, 's': result.Skipped,
				}[letter], result.Judgement{}, result.Usage{}
			}
			t.Passed, t.Verified = t.Performed, result.Both(t.Performed, t.Preserved)
			if edit != nil {
				edit(task, t)
			}
			trials = append(trials, t)
		}
	}
	return trials
}

func compared(t *testing.T, opts Options, runs ...[]*result.Trial) Comparison {
	var all Runs
	for _, trials := range runs {
		for _, trial := range trials {
			all.Add(trial, nil)
		}
	}
	c, err := Compare(all, opts)
	require.NoError(t, err)
	return c
}

func warnings(c Comparison) map[string]string {
	messages := map[string]string{}
	for _, w := range c.Warnings {
		messages[w.Code] += w.Message
	}
	return messages
}

func TestEveryTrialIsAccountedFor(t *testing.T) {
	c := compared(t, Options{}, trialsOf("a", "v v b w n ? e s", func(task int, t *result.Trial) {
		if task == 0 {
			t.SetupCompliance = new(result.SetupNotExercised)
		}
	}))
	s := c.Runs[0].Reported
	require.Equal(t, TrialTally{Tasks: 8, Planned: 8, Judged: 6, Error: 1, Skipped: 1, NonConformant: 1}, s.Trials)
	require.Equal(t, []any{2, 6, 1, 2.0 / 6, 0.25}, []any{
		s.Verified.Yes, s.Verified.Of, s.Verified.Null, *s.Verified.Rate, *s.Verified.OfPlanned,
	})
	require.Equal(t, "33.3 [9.7, 70.0]", s.Verified.interval())
	require.Equal(t, []FunnelStep{
		{"judged", 6, 0}, {"changed", 5, 0}, {"performed", 4, 0}, {"preserved", 2, 1}, {"verified", 2, 1},
	}, s.Funnel)
	require.Equal(t, CostSummary{new(1.5), new(600.0), new(0.75), new(300.0)}, s.Cost)
	require.Equal(t, []string{"1/3", "1/3"}, []string{
		c.Runs[0].Breakdowns[0].Rate.fraction(), c.Runs[0].Breakdowns[1].Rate.fraction(),
	})
	require.Contains(t, warnings(c)["without_verdict"], "1 in error, 1 skipped.A: verified is open in 1 trial")
	require.Contains(t, warnings(c), "non_conformant")
	require.Nil(t, c.Runs[0].Matched)

	s = compared(t, Options{}, trialsOf("a", "v e w", func(task int, t *result.Trial) {
		if task == 2 {
			t.CostUSD = nil
		}
	})).Runs[0].Reported
	require.Nil(t, s.Cost.USDPerVerified, "a sum that lacks a trial would look cheap")
	require.Nil(t, compared(t, Options{}, trialsOf("a", "e e", nil)).Runs[0].Reported.Verified.Rate)
}

func TestRepeatsAndSharedCommitsBuyNoCertainty(t *testing.T) {
	verified := func(words string, edit func(int, *result.Trial)) Rate {
		return compared(t, Options{}, trialsOf("a", words, edit)).Runs[0].Reported.Verified
	}
	once := verified("v w v w", nil)
	require.Equal(t, once.interval(), verified("vvvvv wwwww vvvvv wwwww", nil).interval())
	shared := verified(strings.Repeat("v w ", 10), func(task int, t *result.Trial) {
		t.ClusterKey = fmt.Sprint(task % 4)
	})
	require.Equal(t, once.interval(), shared.interval())
	require.Equal(t, Clustering{"repository", 4}, shared.Clustering)

	curve := compared(t, Options{}, trialsOf("a", "vvw vww ww", nil)).Runs[0].PassAtK
	var got []string
	for _, p := range curve {
		got = append(got, fmt.Sprintf("%d %d %.3f %.3f", p.K, p.Tasks, p.Any, p.All))
	}
	require.Equal(t, []string{"1 3 0.333 0.333", "2 3 0.556 0.111", "3 2 1.000 0.000"}, got)
}

func TestPairedDifferences(t *testing.T) {
	a, b := trialsOf("a", "w w w w w w v v", nil), trialsOf("b", "v v v v v v v e", nil)
	c := compared(t, Options{}, a, b, trialsOf("c", "_ w w w w w w v", nil))
	d := c.Differences[0]
	require.Equal(t, []any{7, 6, 0, 2.0 / 64, 6.0 / 64}, []any{d.Pairs, d.Gained, d.Lost, d.P, d.PAdjusted})
	require.InDelta(t, 6.0/7, d.Difference, 1e-12)
	require.Equal(t, FlippedTask{"task0", 0, 1, 1, 1}, d.Flipped[0])
	require.Equal(t, []string{"2/8", "1/6"}, []string{
		c.Runs[0].Reported.Verified.fraction(), c.Runs[0].Matched.Verified.fraction(),
	})
	require.Contains(t, warnings(c)["different_tasks"], "6 tasks")
	require.Contains(t, warnings(c)["few_clusters"], "cannot be below")
	require.Equal(t, "1/7", compared(t, Options{}, a, b, trialsOf("c", "e", nil)).Runs[0].Matched.Verified.fraction())
	require.Len(t, compared(t, Options{Baseline: "b"}, a, b, trialsOf("c", "v", nil)).Differences, 2)

	// The same six gains are no finding if they all come from one of two repositories.
	together := func(task int, t *result.Trial) { t.ClusterKey = fmt.Sprint(task < 6) }
	d = compared(t, Options{}, trialsOf("a", "w w w w w w v v", together),
		trialsOf("b", "v v v v v v v v", together)).Differences[0]
	require.Equal(t, 1.0, d.P)
	require.Less(t, d.Low, 0.0)
}

func TestPromptModesArePairedAndNeverConfounded(t *testing.T) {
	inMode := func(mode string) func(int, *result.Trial) {
		return func(_ int, t *result.Trial) { t.TaskKey, t.Facets["mode"] = t.TaskKey+"/"+mode, mode }
	}
	mixed := append(trialsOf("a", "v v v", inMode("full")), trialsOf("a", "w w v", inMode("lazy"))...)
	c := compared(t, Options{Split: "mode"}, mixed)
	require.Equal(t, []any{"a:mode=full", "a s1 lazy", 3, 2}, []any{
		c.Runs[0].ID, c.Runs[1].Label, c.Differences[0].Pairs, c.Differences[0].Lost,
	})
	require.Nil(t, c.Runs[0].Matched)

	c = compared(t, Options{}, mixed, trialsOf("b", "v v v", inMode("full")))
	require.Zero(t, c.Differences[0].Difference)
	require.Equal(t, "3/3", c.Runs[0].Matched.Verified.fraction())
}

func TestUnlikeConditionsAreWarnedOf(t *testing.T) {
	run := func(id, settings string, edit func(*result.Provenance)) (runs Runs) {
		for _, trial := range trialsOf(id, "v w", nil) {
			p := &trial.Provenance
			p.DataTree, p.Isolation, p.ServedModels, p.Toolchain = new("tree"), new("bubblewrap"), []string{"m"},
				map[string]string{"python": "3"}
			p.TaskFileSHA256, trial.Provider = new("file"), new("p")
			edit(p)
			runs.Add(trial, result.FactsOf([]byte(`{"request": {`+settings+`}}`), nil))
		}
		return runs
	}
	const usual = `"timeoutSeconds": 60, "selfCheck": {"attempts": 3}`
	alike := func(*result.Provenance) {}
	for _, c := range []struct {
		code, settings string
		edit           func(*result.Provenance)
	}{
		{"few_clusters", usual, alike},
		{"different_prompt", usual, func(p *result.Provenance) { p.Overrides = []string{"prompt (1)"} }},
		{"different_sampling", usual + `, "sampling": {"temperature": 0}`, alike},
		{"different_budget", usual + `, "budget": {"trialUsd": 1}`, alike},
		{"few_clusters", usual + `, "budget": {"runUsd": 1}`, alike},
		{"different_timeout", strings.Replace(usual, "60", "90", 1), alike},
		{"different_self_check", strings.Replace(usual, "3", `3, "grader": true`, 1), alike},
		{"different_data", usual, func(p *result.Provenance) { p.DataTree = new("other") }},
		{"different_data", usual, func(p *result.Provenance) { p.TaskFileSHA256 = new("other") }},
		{"unpinned_data", usual, func(p *result.Provenance) { p.DataMatchesPin = new(false) }},
		{"different_evaluator", usual, func(p *result.Provenance) { p.Plugins["evaluation/m"] = "2" }},
		{"different_evaluator", usual, func(p *result.Provenance) { p.Overrides = []string{"passed (1)"} }},
		{"different_toolchain", usual, func(p *result.Provenance) { p.Toolchain["python"] = "4" }},
		{"different_served_model", usual, func(p *result.Provenance) { p.ServedModels = []string{"m-mini"} }},
		{"different_isolation", usual, func(p *result.Provenance) { p.Isolation = new("none") }},
		{"different_concurrency", usual, func(p *result.Provenance) { p.Concurrency = 4 }},
	} {
		got, err := Compare(append(run("a", usual, alike), run("b", c.settings, c.edit)...), Options{})
		require.NoError(t, err)
		found := warnings(got)
		require.Contains(t, found, c.code)
		maps.DeleteFunc(found, func(code, _ string) bool { return code == c.code || code == "few_clusters" })
		require.Empty(t, found, c.code)
	}
}

func TestSelectedTestsAreNotLikeTheWholeCommand(t *testing.T) {
	run := func(id string, altered bool) (runs Runs) {
		for _, trial := range trialsOf(id, "v w", nil) {
			outputs := map[string]any{"testsCompared": 3, result.OutputAltered: altered}
			trial.Stages = []result.Stage{{ID: "java_build", Gate: true, Outputs: outputs}}
			runs.Add(trial, nil)
		}
		return runs
	}
	got, err := Compare(append(run("a", true), run("b", false)...), Options{})
	require.NoError(t, err)
	require.Contains(t, warnings(got)["different_evaluator"], "the command of java_build")
	got, err = Compare(append(run("a", true), run("b", true)...), Options{})
	require.NoError(t, err)
	require.NotContains(t, warnings(got), "different_evaluator")
}

func TestTextStaysTextInEveryFile(t *testing.T) {
	const hostile = "<script>x</script> | $a_b & 50% [l](u) \\input{f}\x01"
	edit := func(_ int, t *result.Trial) { t.Agent, t.Facets["../"+hostile] = hostile, hostile+t.TaskKey }
	c := compared(t, Options{}, trialsOf("a", "vv wv", edit), trialsOf("b", "ww e", edit))
	files, err := c.Files()
	require.NoError(t, err)
	for name, content := range files {
		require.Regexp(t, `^((figures|tables)/)?[a-z0-9-]+\.[a-z]+$`, name)
		require.NotContains(t, string(content), "<script", name)
		require.NotContains(t, string(content), "NaN", name)
		if strings.HasSuffix(name, ".svg") {
			decoder := xml.NewDecoder(strings.NewReader(string(content)))
			for err = nil; err == nil; {
				_, err = decoder.Token()
			}
			require.ErrorIs(t, err, io.EOF, name)
		}
	}
	require.Contains(t, string(files["tables/rates.tex"]),
		`\textbar{} \$a\_b \& 50\% [l](u) \textbackslash{}input\{f\}`)
	require.Contains(t, string(files["tables/rates.md"]), `\| \$a\_b &amp; 50% [l]\(u)`)
	require.NotRegexp(t, `(src|href)="[^#]|url\(|@import`, string(files["report.html"]))
	require.Subset(t, FilesOf(files[NumbersFile]), []string{"figures/rates.svg", "tables/flipped.tex"})
	require.True(t, json.Valid(files[NumbersFile]))
}
