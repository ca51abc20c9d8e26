package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

const (
	// maxCauses is how many causes a message names.
	maxCauses = 4
	// maxPhrase is how many characters of a range's Why are stored.
	maxPhrase = 200
)

// decide gives the verdict on what reading and running showed. There is an outcome for each target.
func decide(explanation account.Explanation, outcomes []account.Outcome, extension string) *sdk.Verdict {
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
			v.Counterexample = &sdk.Counterexample{Extension: extension, Script: string(example.Script)}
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
		r.Why = cut(r.Why)
		ranges = append(ranges, r.Range)
	}
	// A difference counts even if no changed line leads to its target.
	for i, outcome := range outcomes {
		if outcome.Account == sdk.Different && !hasRange[i] {
			at := explanation.Targets[i].New
			ranges = append(ranges, sdk.Range{
				Path: at.Path, StartLine: at.Line, EndLine: at.Line, Account: sdk.Different, Why: cut(outcome.Why),
			})
		}
	}
	return ranges
}

var gravity = map[sdk.Account]int{sdk.Compared: 1, sdk.Unaccounted: 2, sdk.Different: 3}

func having(ranges []sdk.Range, account sdk.Account) []sdk.Range {
	return slices.DeleteFunc(slices.Clone(ranges), func(r sdk.Range) bool { return r.Account != account })
}

// name ends a sentence with the first few causes, each after its lines.
func name(ranges []sdk.Range) string {
	var causes, parts []string
	lines := map[string]map[file][]int{}
	for _, r := range ranges {
		if lines[r.Why] == nil {
			causes, lines[r.Why] = append(causes, r.Why), map[file][]int{}
		}
		in := file{r.Path, r.Deleted}
		for line := r.StartLine; line <= max(r.StartLine, r.EndLine); line++ {
			lines[r.Why][in] = append(lines[r.Why][in], line)
		}
	}
	for _, why := range causes[:min(len(causes), maxCauses)] {
		var places []string
		for in, numbers := range lines[why] {
			text := strings.TrimSuffix(in.path+":"+account.Spans(numbers), ":0")
			if in.deleted {
				text += " at baseline"
			}
			places = append(places, text)
		}
		slices.Sort(places)
		text := cut(strings.Join(places, ", "))
		if why != "" {
			text += " (" + why + ")"
		}
		parts = append(parts, text)
	}
	if more := len(causes) - maxCauses; more > 0 {
		parts = append(parts, fmt.Sprintf("and others, for %d more reasons", more))
	}
	return strings.Join(parts, "; ") + "."
}

type file struct {
	path    string
	deleted bool
}

// cut shortens a text to whole words and line numbers.
func cut(text string) string {
	const more = " ..."
	runes := []rune(text)
	if len(runes) <= maxPhrase {
		return text
	}
	text = string(runes[:maxPhrase-len(more)])
	if end := strings.LastIndexAny(text, " ,"); end > 0 {
		text = strings.TrimRight(text[:end], ",;:")
	}
	return text + more
}
