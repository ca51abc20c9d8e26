package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// MaxRuns is how many runs one comparison takes, after any split.
	MaxRuns = 256
	// maxRunsForAllPairs is how many runs are still each tested against each.
	maxRunsForAllPairs = 12
	// maxFacetValues is how many values a facet may have and get a breakdown unasked.
	maxFacetValues = 24
)

// Options choose what a comparison is about.
type Options struct {
	// Verdict is that of differences, breakdowns and repeats. The default is
	// verified, or passed if some run has only that.
	Verdict string
	// By names the facets to break down. The default is those with a few values.
	By []string
	// Split names a facet, each of whose values then counts as a run of its own.
	Split string
	// Baseline is the id or key of the run that the others are tested against.
	// The default is each against each.
	Baseline string
}

// arm is a run as it is compared.
type arm struct {
	*ComparedRun
	rows  []*Row
	notes []string
	// inOneState is true if one of its tests, or its rate on sound tasks, rests on the tasks of one repository state.
	inOneState bool
}

type comparer struct {
	Comparison
	arms []*arm
}

// Compare computes a comparison. An error is always about the options or the runs given.
func Compare(runs []*Run, opts Options) (Comparison, error) {
	c := &comparer{Comparison: Comparison{
		FormatVersion: FormatVersion, Facets: []string{}, Differences: []PairedDifference{},
		Warnings: []ComparisonWarning{},
	}}
	values := map[string]map[string]bool{}
	for _, run := range runs {
		for _, row := range run.Rows {
			for name, value := range row.Facets {
				if values[name] == nil {
					values[name], c.Facets = map[string]bool{}, append(c.Facets, name)
				}
				values[name][value] = true
			}
		}
	}
	slices.Sort(c.Facets)
	for _, name := range append([]string{opts.Split}, opts.By...) {
		if name != "" && values[name] == nil {
			return Comparison{}, fmt.Errorf("no task has the facet %.100q; valid: %s", name,
				cmp.Or(strings.Join(c.Facets, ", "), "none"))
		}
	}
	if len(opts.By) == 0 {
		opts.By = slices.DeleteFunc(slices.Clone(c.Facets), func(name string) bool {
			return len(values[name]) < 2 || len(values[name]) > maxFacetValues || name == opts.Split
		})
	}
	if err := c.addArms(runs, opts.Split); err != nil {
		return Comparison{}, err
	}
	if err := c.chooseVerdict(opts.Verdict); err != nil {
		return Comparison{}, err
	}
	named := func(a *arm) bool { return strings.EqualFold(a.ID, opts.Baseline) || a.Key == opts.Baseline }
	if opts.Baseline != "" && !slices.ContainsFunc(c.arms, named) {
		return Comparison{}, fmt.Errorf("the baseline %.100q is not the id or the letter of one of the runs",
			opts.Baseline)
	}

	for _, a := range c.arms {
		a.Reported, a.Reasons = score(a.rows), reasons(a.rows)
		a.Breakdowns, a.PassAtK = breakdowns(a.rows, opts.By, c.Verdict), passAtK(a.rows, c.Verdict)
		a.Conditions = runConditions(a.rows)
		c.warnOfRun(a)
		c.warnOfProviderErrors(a)
	}
	// Only rows of one harness and one benchmark are matched and tested.
	names, groups := groupBy(c.arms, func(a *arm) string { return a.Harness + "/" + a.Benchmark })
	slices.SortFunc(names, func(a, b string) int {
		return slices.Index(c.arms, groups[a][0]) - slices.Index(c.arms, groups[b][0])
	})
	c.warnOfGroups()
	for _, name := range names {
		if arms, tasks := c.match(groups[name]); arms != nil {
			c.warn("different_tasks", "%s do not have %s for the same tasks, so each is scored twice: as reported, "+
				"and on the %s that all have.", keysOf(arms), c.Verdict, plural(tasks, "task"))
		}
		c.scoreSound(groups[name])
		c.warnOfConditions(groups[name])
		c.warnOfCalls(groups[name])
		c.differences(groups[name], slices.IndexFunc(groups[name], named))
	}
	c.adjust()
	for _, a := range c.arms {
		c.Runs = append(c.Runs, *a.ComparedRun)
	}
	for _, sentence := range c.leftOut() {
		c.warn("always_open", "%s", sentence)
	}
	return c.Comparison, nil
}

func (c *comparer) addArms(runs []*Run, split string) error {
	var distinct []*Run
	seen := map[string]bool{}
	for _, run := range runs {
		if seen[run.ID] {
			c.warn("given_twice", "%s was given more than once. Only the first counts.", run.ID)
			continue
		}
		seen[run.ID] = true
		distinct = append(distinct, run)
		values, parts := groupBy(run.rows(), func(r *Row) string { return r.Facets[split] })
		for i, value := range values {
			a := &arm{rows: parts[value], ComparedRun: &ComparedRun{
				ID: run.ID, Key: letters(len(c.arms)), Label: run.Name, Harness: run.Harness,
				Benchmark: run.Benchmark, Totals: []StatedTotal{},
			}}
			if value != "" {
				a.ID, a.Label = a.ID+":"+split+"="+value, a.Label+" "+value
			}
			if modes, _ := groupBy(a.rows, func(r *Row) string { return r.Facets["mode"] }); len(modes) == 1 &&
				split != "mode" {
				a.Label = strings.TrimSpace(a.Label + " " + modes[0])
			}
			if i == 0 {
				a.Totals, a.notes = append(a.Totals, run.Totals...), run.Notes
			}
			c.arms = append(c.arms, a)
		}
	}
	if len(c.arms) == 0 {
		return errors.New("there are no trials to compare")
	} else if len(c.arms) > MaxRuns {
		return fmt.Errorf("that makes %d runs; the limit for one comparison is %d", len(c.arms), MaxRuns)
	}
	leaveOut(distinct)
	_, alike := groupBy(c.arms, func(a *arm) string { return a.Label })
	for arms := range maps.Values(alike) {
		for _, a := range arms {
			// The start of a run's id is its time, which neighbours share.
			if len(arms) > 1 && a.Harness == OurHarness {
				id, _, _ := strings.Cut(a.ID, ":")
				a.Label += " …" + id[max(0, len(id)-6):]
			} else if a.Harness != OurHarness {
				a.Label += " (another harness)"
			}
		}
	}
	return nil
}

// letters counts as a spreadsheet's columns do.
func letters(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letters(i/26-1) + letters(i%26)
}

func (c *comparer) chooseVerdict(name string) error {
	if name != "" && !slices.Contains(verdicts, name) {
		return fmt.Errorf("there is no verdict %.100q; valid: %s", name, strings.Join(verdicts, ", "))
	}
	c.Verdict = cmp.Or(name, Verified)
	onlyPassed := func(a *arm) bool {
		return len(rated(a.rows, Verified)) == 0 && len(rated(a.rows, Passed)) > 0
	}
	if name == "" && slices.ContainsFunc(c.arms, onlyPassed) {
		c.Verdict = Passed
	}
	return nil
}
