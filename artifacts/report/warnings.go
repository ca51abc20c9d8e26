package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/artifacts/result"
)

// fewClusters is the number below which clustered intervals and tests are weak.
const fewClusters = 20

func (c *comparer) warn(code, format string, args ...any) {
	c.Warnings = append(c.Warnings, ComparisonWarning{code, fmt.Sprintf(format, args...)})
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// joinFirst joins the first few items.
func joinFirst(items []string, separator string, most int) string {
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(items, separator)
}

func keysOf(arms []*arm) string {
	var keys []string
	for _, a := range arms {
		keys = append(keys, a.Key)
	}
	return joinFirst(keys, ", ", 12)
}

func (c *comparer) warnOfRun(a *arm) {
	n := a.Reported.Trials
	var left []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{count(a.rows, func(r *Row) bool { return r.Status == result.Error && !r.evaluated() }), "in error"},
		{n.Skipped, "skipped"}, {n.Stopped, "stopped"}, {n.Unfinished, "unfinished"},
	} {
		if part.n > 0 {
			left = append(left, fmt.Sprint(part.n, " ", part.what))
		}
	}
	if left != nil {
		c.warn("without_verdict", "%s: of %s, its rate leaves out %s.", a.Key, plural(n.Planned, "trial"),
			strings.Join(left, ", "))
	}
	if open := a.Reported.Rate(c.Verdict).Open; open > 0 {
		c.warn("without_verdict", "%s: %s is open in %s, which its rate counts as not %[2]s.", a.Key, c.Verdict,
			plural(open, "trial"))
	}
	if n.NonConformant > 0 {
		c.warn("non_conformant", "%s: in %s the setup did not happen as it was meant. "+
			"Judged ones count in its rates.", a.Key, plural(n.NonConformant, "trial"))
	}
	lacking := count(a.rows, func(r *Row) bool { return r.Tokens != nil && (r.Uncounted || r.Retried) })
	if lacking > 0 {
		c.warn("incomplete_usage", "%s: tokens and cost may be too low, since %s had an earlier try or an answer "+
			"that was cut before its count.", a.Key, plural(lacking, "trial"))
	}
	for _, t := range a.Totals {
		if t.Stated != t.Computed {
			c.warn("total_disagrees", "%s: for %s, %s gives %d, and the rows give %d.", a.Key, t.What, t.Source,
				t.Stated, t.Computed)
		}
	}
	for _, note := range a.notes {
		c.warn("file", "%s: %s", a.Key, note)
	}
}

// leftOut says, in a sentence for each set of runs, which tasks their rates leave out.
func (c *Comparison) leftOut() (sentences []string) {
	texts, alike := groupBy(c.Runs, func(r ComparedRun) string {
		amounts, names := groupBy(verdicts, func(verdict string) string {
			if s := r.Reported.Rate(verdict); s.TasksLeftOut > 0 {
				return plural(s.TasksLeftOut, "task")
			}
			return ""
		})
		var parts []string
		for _, amount := range slices.DeleteFunc(amounts, func(amount string) bool { return amount == "" }) {
			parts = append(parts, fmt.Sprintf("%s (%s)", amount, strings.Join(names[amount], ", ")))
		}
		return strings.Join(parts, " and ")
	})
	for _, text := range slices.DeleteFunc(texts, func(text string) bool { return text == "" }) {
		var keys []string
		for _, r := range alike[text] {
			keys = append(keys, r.Key)
		}
		sentences = append(sentences, fmt.Sprintf(
			"%s: the rates leave out %s, where the verdict is open for every patch.", joinFirst(keys, ", ", 12), text))
	}
	return sentences
}

func (c *comparer) warnOfGroups() {
	_, harnesses := groupBy(c.arms, func(a *arm) string { return a.Harness })
	if others := harnesses[OtherHarness]; others != nil {
		c.warn("other_harness", "%s: another harness judged these rows, by rules of its own. "+
			"They are not tested against Assay's.", keysOf(others))
	}
	if names, _ := groupBy(c.arms, func(a *arm) string { return a.Benchmark }); len(names) > 1 {
		c.warn("different_benchmarks", "The runs are on different benchmarks (%s). Only those on the same one are "+
			"matched and tested.", joinFirst(names, ", ", 6))
	}
}

func shareOneState(rows []*Row) bool {
	states, _ := groupBy(rows, byState)
	return len(rows) > 1 && len(states) == 1 && states[0] != ""
}

func (c *comparer) warnOfFewClusters() {
	var few, single []*arm
	fewest := fewClusters
	for _, a := range c.arms {
		r := a.Reported.Rate(c.Verdict)
		if r.Of > 0 && r.Clusters < fewClusters {
			few, fewest = append(few, a), min(fewest, r.Clusters)
		}
		if a.inOneState || shareOneState(rated(a.rows, c.Verdict)) {
			single = append(single, a)
		}
	}
	if few != nil {
		c.warn("few_clusters", "%s: the rates rest on as few as %s, so their intervals are wide and rough.",
			keysOf(few), plural(fewest, "independent cluster"))
	}
	if single != nil {
		c.warn("one_repository", "%s: the tasks of a rate or a test share one repository state, so its interval and "+
			"its p speak of that one only.", keysOf(single))
	}
	if len(c.Differences) == 0 {
		return
	}
	d := slices.MinFunc(c.Differences, func(a, b PairedDifference) int { return a.Clusters - b.Clusters })
	if d.Clusters < fewClusters {
		c.warn("few_clusters",
			"A test rests on only %s, with which p cannot be below %s. A large p is then no sign that the "+
				"runs are alike.",
			plural(d.Clusters, "cluster"), pValue(math.Pow(2, float64(1-d.Clusters))))
	}
}
