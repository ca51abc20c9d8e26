package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// maxNamed is how many ranges a message names.
const maxNamed = 5

// decide gives the verdict on what reading and running showed. There is an outcome for each target.
func decide(explanation account.Explanation, outcomes []account.Outcome) *sdk.Verdict {
	v := &sdk.Verdict{Changes: merge(explanation, outcomes)}
	different, unaccounted := having(v.Changes, sdk.Different), having(v.Changes, sdk.Unaccounted)
	switch {
	case len(different) > 0:
		v.Reason, v.Message = "behaviour_differs", "Behaviour differs at "+name(different)
		example := explanation.Counterexample
		for _, outcome := range outcomes {
			example = cmp.Or(example, outcome.Counterexample)
		}
		if example != nil {
			v.Message = example.Summary
		}
		if example != nil && len(example.Script) > 0 {
			v.Counterexample = &sdk.Counterexample{Extension: "py", Script: string(example.Script)}
		}
	case len(unaccounted) > 0:
		v.Passed, v.Inconclusive, v.Reason = true, true, "change_unaccounted"
		v.Message = "No difference was found, but these changed lines are not accounted for: " + name(unaccounted)
	default:
		v.Passed, v.Message = true, "Every changed line is accounted for."
	}
	return v
}

// merge gives each range the worst outcome of its targets.
func merge(explanation account.Explanation, outcomes []account.Outcome) (ranges []sdk.Range) {
	hasRange := map[int]bool{}
	for _, r := range explanation.Ranges {
		worst := account.Outcome{}
		for _, i := range r.Targets {
			hasRange[i] = true
			if gravity[outcomes[i].Account] > gravity[worst.Account] {
				worst = outcomes[i]
			}
		}
		if (r.Account == sdk.Unaccounted && len(r.Targets) > 0) || gravity[worst.Account] > gravity[r.Account] {
			r.Account, r.Why = worst.Account, worst.Why
		}
		ranges = append(ranges, r.Range)
	}
	// A difference counts even if no changed line leads to its target.
	for i, outcome := range outcomes {
		if at := explanation.Targets[i].New; outcome.Account == sdk.Different && !hasRange[i] {
			ranges = append(ranges, sdk.Range{
				Path: at.Path, StartLine: at.Line, EndLine: at.Line, Account: sdk.Different, Why: outcome.Why,
			})
		}
	}
	return ranges
}

var gravity = map[sdk.Account]int{sdk.Compared: 1, sdk.Unaccounted: 2, sdk.Different: 3}

func having(ranges []sdk.Range, account sdk.Account) []sdk.Range {
	return slices.DeleteFunc(slices.Clone(ranges), func(r sdk.Range) bool { return r.Account != account })
}

// name ends a sentence with the first few ranges.
func name(ranges []sdk.Range) string {
	var names []string
	for _, r := range ranges[:min(len(ranges), maxNamed)] {
		text := r.Path
		if r.StartLine > 0 {
			text += fmt.Sprintf(":%d", r.StartLine)
		}
		if r.EndLine > r.StartLine {
			text += fmt.Sprintf("-%d", r.EndLine)
		}
		if r.Deleted {
			text += " at baseline"
		}
		if r.Why != "" {
			text += fmt.Sprintf(" (%.120s)", r.Why)
		}
		names = append(names, text)
	}
	if more := len(ranges) - maxNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ") + "."
}
