package suite

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"assay/plugins/junitxml"
	"assay/plugins/sdk"
)

// maxFailures bounds the failures whose messages are kept.
const maxFailures = 50

// Case is one run of one test, as a report has it.
type Case struct {
	junitxml.Case
	// Module is the part of a larger build that it ran in, if that is not the root.
	Module string
}

// ID is "class::name", and " @module" if there is one.
func (c Case) ID() string {
	if c.Module == "" {
		return c.Class + "::" + c.Name
	}
	return c.Class + "::" + c.Name + " @" + c.Module
}

// ReadCases reads a JUnit report. With an error, it returns the cases that were whole before it.
func ReadCases(report io.Reader, module string) (cases []Case, err error) {
	read, err := junitxml.Read(report)
	for _, c := range read {
		cases = append(cases, Case{c, module})
	}
	return cases, err
}

// KeepWorst adds to the final cases the failures and skips of an earlier version of
// a report, so that code which rewrites the report cannot hide them.
func KeepWorst(final, earlier []Case) []Case {
	worstFirst := func(a, b Case) int { return severity(b.Outcome) - severity(a.Outcome) }
	unmatched := map[string][]int{}
	for i, c := range final {
		unmatched[c.ID()] = append(unmatched[c.ID()], i)
	}
	// Cases of one name are paired worst with worst, so that no failure counts twice.
	for _, c := range slices.SortedStableFunc(slices.Values(earlier), worstFirst) {
		if c.Outcome == sdk.TestPassed {
			break
		}
		same := unmatched[c.ID()]
		if len(same) == 0 {
			final = append(final, c)
			continue
		}
		slices.SortStableFunc(same, func(i, j int) int { return worstFirst(final[i], final[j]) })
		if severity(c.Outcome) > severity(final[same[0]].Outcome) {
			final[same[0]] = c
		}
		unmatched[c.ID()] = same[1:]
	}
	return final
}

// ByID gives each case an id of its own. Where several have the same, the later ones end
// in " #2" and so on. Those that passed come first, so the order in which they ran plays no part.
func ByID(cases []Case) map[string]Case {
	bestFirst := func(a, b Case) int { return severity(a.Outcome) - severity(b.Outcome) }
	byID, seen := map[string]Case{}, map[string]int{}
	for _, c := range slices.SortedStableFunc(slices.Values(cases), bestFirst) {
		id := c.ID()
		// A test's own name may end like a number of ours.
		for taken := true; taken; _, taken = byID[id] {
			seen[c.ID()]++
			if n := seen[c.ID()]; n > 1 {
				id = fmt.Sprintf("%s #%d", c.ID(), n)
			}
		}
		byID[id] = c
	}
	return byID
}

// Failures gives the messages of the first cases that failed, by id.
func Failures(cases map[string]Case) map[string]string {
	failures := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		if cases[id].Outcome == sdk.TestFailed && len(failures) < maxFailures {
			failures[id] = cases[id].Message
		}
	}
	return failures
}
