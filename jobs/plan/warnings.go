package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"assay/plugins/sdk"
)

// Warnings say which of the chosen tasks may well fail to be set up.
func (p *Plan) Warnings() []string {
	var untried, unbuilt []string
	for _, task := range p.Tasks {
		switch cause := p.unbuilt(task.Repository); {
		case cause != "":
			unbuilt = append(unbuilt, cause)
		case p.untried(task):
			untried = append(untried, task.Untried)
		}
	}
	var warnings []string
	if len(untried) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s untried, and may not build. One that does not ends in an error "+
			"before its agent starts. To find out first, run assay audit %s. %s",
			p.share(untried), p.benchmark.ID, commonest(untried)))
	}
	if len(unbuilt) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s on a repository that could not be set up here. The run tries "+
			"again, before any agent starts. %s", p.share(unbuilt), commonest(unbuilt)))
	}
	return warnings
}

// untried is false once an audit has run the task's baseline.
func (p *Plan) untried(task sdk.Task) bool {
	if task.Untried == "" {
		return false
	}
	sound := p.audit(task).BaselineSound
	return sound == nil || !*sound
}

func (p *Plan) share(some []string) string {
	return fmt.Sprintf("%d of %s %s", len(some), english.Plural(len(p.Tasks), "task", ""),
		english.PluralWord(len(some), "is", "are"))
}

// commonest lists the causes that most tasks have, each with their number.
func commonest(causes []string) string {
	const most = 5
	counts := map[string]int{}
	for _, cause := range causes {
		counts[cause]++
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(causes)))
	slices.SortStableFunc(distinct, func(a, b string) int { return counts[b] - counts[a] })
	var parts []string
	for _, cause := range distinct[:min(most, len(distinct))] {
		line := strings.TrimSuffix(strings.Join(strings.Fields(cause), " "), ".")
		parts = append(parts, fmt.Sprintf("%.500s (%s)", line, english.Plural(counts[cause], "task", "")))
	}
	if more := len(distinct) - most; more > 0 {
		parts = append(parts, "and "+english.Plural(more, "other cause", ""))
	}
	return "Why: " + strings.Join(parts, "; ") + "."
}
