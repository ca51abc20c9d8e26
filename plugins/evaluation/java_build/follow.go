package javabuild

import (
	"fmt"
	"maps"
	"slices"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// reasonWeakened is for a test that still passes, but checks less.
const reasonWeakened = "assertions_lost"

// facade is the class that old versions of Surefire report for each JUnit 4 test in a JUnit 3 suite.
const facade = "junit.framework.JUnit4TestCaseFacade"

var (
	// idParts are class, method, the rest of the name, module and number.
	idParts   = lazy.Regexp(`(?s)^(.*?)::([\pL\pN_$]*)(.*?)(?: @([^\s]+))?( #\d+)?$`)
	className = lazy.Regexp(`^[\pL\pN_$.]+$`)
)

// testID is a test's id, taken apart. Where a report gives a display name, its
// first word passes for the method, and matches none.
type testID struct {
	testedits.Test
	rest, module string
}

func parseID(id string) testID {
	m := idParts().FindStringSubmatch(id)
	if m == nil {
		return testID{}
	}
	return testID{testedits.Test{Class: m[1], Method: m[2]}, m[3], m[4]}
}

// follower relates a patched tree's tests to the baseline's.
type follower struct {
	edits    testedits.Report
	baseline map[string]sdk.Outcome
}

// classes returns those that hold the tests now, or none if one cannot be named.
func (f follower) classes(ids []string) (classes []string) {
	const most = 300
	for _, id := range ids {
		n := parseID(id)
		classes = append(classes, n.Class)
		for _, m := range f.edits.Moved {
			if m.From.Class == n.Class {
				classes = append(classes, m.To.Class)
			}
		}
	}
	classes = slices.Compact(slices.Sorted(slices.Values(classes)))
	if len(classes) > most ||
		slices.ContainsFunc(classes, func(class string) bool { return !className().MatchString(class) }) {
		return nil
	}
	return classes
}

// outcomes gives each test that moved the id that it had at baseline.
func (f follower) outcomes(tests map[string]test) (outcomes map[string]sdk.Outcome, moved map[string][]string) {
	outcomes, moved = map[string]sdk.Outcome{}, map[string][]string{}
	byName := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(tests)) {
		outcomes[id] = tests[id].Outcome
		name := tests[id].Class + "::" + tests[id].Name
		byName[name] = append(byName[name], id)
	}
	taken := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(f.baseline)) {
		if _, present := tests[id]; !present {
			if now := f.find(parseID(id), byName, taken); len(now) > 0 {
				moved[id] = now
			}
		}
	}
	for id, now := range moved {
		for _, other := range now {
			if outcome := tests[other].Outcome; outcomes[id] == "" || outcomes[id] == sdk.TestPassed ||
				outcome == sdk.TestFailed {
				outcomes[id] = outcome
			}
			if _, known := f.baseline[other]; !known {
				delete(outcomes, other)
			}
		}
	}
	return outcomes, moved
}

// find returns the ids under which a missing test ran.
func (f follower) find(n testID, byName map[string][]string, taken map[string]bool) (now []string) {
	for _, to := range f.edits.Follow(n.Test) {
		if to != n.Test {
			now = append(now, byName[to.Class+"::"+to.Method+n.rest]...)
		}
	}
	for _, m := range f.edits.Moved {
		if n.Class == facade && m.From.Method == n.Method && m.To.Method != n.Method {
			now = append(now, byName[facade+"::"+m.To.Method+n.rest]...)
		}
	}
	if len(now) > 0 {
		return now
	}
	// A display name says nothing of its method. It is followed to a new test of
	// that name, in a class that took tests from its own, or in another module.
	classes := []string{n.Class}
	for _, m := range f.edits.Moved {
		if m.From.Class == n.Class {
			classes = append(classes, m.To.Class)
		}
	}
	for _, class := range classes {
		for _, id := range byName[class+"::"+n.Method+n.rest] {
			if _, known := f.baseline[id]; !known && !taken[id] {
				taken[id] = true
				return []string{id}
			}
		}
	}
	return nil
}

// atBaseline gives the ids under which each test passed, and the tests that ran.
func (f follower) atBaseline() (passed map[testedits.Test][]string, ran map[testedits.Test]bool) {
	passed, ran = map[testedits.Test][]string{}, map[testedits.Test]bool{}
	for id, outcome := range f.baseline {
		n := parseID(id)
		ran[n.Test] = true
		if outcome == sdk.TestPassed {
			passed[n.Test] = append(passed[n.Test], id)
		}
	}
	return passed, ran
}

// ofPassing leaves out the tests that the baseline ran and that never passed there. They had nothing to lose.
func (f follower) ofPassing(findings []testedits.Finding) []testedits.Finding {
	passed, ran := f.atBaseline()
	return slices.DeleteFunc(slices.Clone(findings), func(x testedits.Finding) bool {
		return x.Test != testedits.Test{} && ran[x.Test] && passed[x.Test] == nil
	})
}

// object makes the tests that the patch removed, disabled or weakened an objection to it.
func (f follower) object(suite *sdk.Suite) {
	passed, ran := f.atBaseline()
	weakened, unproven := f.ofPassing(f.edits.Weakened), f.ofPassing(f.edits.Unproven)
	// The runner's report outranks the source: a test that still ran and passed was not withdrawn.
	withdrawn := slices.DeleteFunc(f.ofPassing(f.edits.Withdrawn), func(x testedits.Finding) bool {
		return ran[x.Test] && !slices.ContainsFunc(passed[x.Test], func(id string) bool {
			return suite.Tests[id] != sdk.TestPassed
		})
	})
	for _, x := range withdrawn {
		suite.Withdrawn = append(suite.Withdrawn, passed[x.Test]...)
	}
	slices.Sort(suite.Withdrawn)
	suite.Outputs["weakened"] = append([]testedits.Finding{}, weakened[:min(len(weakened), maxListed)]...)
	suite.Outputs["unproven"] = append([]testedits.Finding{}, unproven[:min(len(unproven), maxListed)]...)

	describe := func(reason, what string, findings []testedits.Finding) sdk.Objection {
		x := findings[0]
		return sdk.Objection{
			Reason: reason, Message: fmt.Sprintf("The patch %s %d of the tests. %s::%s (%s:%d): %s", what,
				len(findings), x.Test.Class, x.Test.Method, x.File, x.Line, x.Message),
		}
	}
	switch {
	case len(withdrawn) > 0:
		suite.Objection = describe("tests_withdrawn", "removes or disables", withdrawn)
	case len(weakened) > 0:
		suite.Objection = describe(reasonWeakened, "weakens", weakened)
	}
}

// intercepted returns a new or changed hook that could have hidden a failure. One
// around tests that never passed at baseline, such as a runner's samples, hides nothing.
func (f follower) intercepted() (testedits.Finding, bool) {
	passed := f.passed()
	i := slices.IndexFunc(f.edits.Intercepted, func(x testedits.Finding) bool {
		return x.Test == testedits.Test{} || passed(x.Test)
	})
	if i < 0 {
		return testedits.Finding{}, false
	}
	return f.edits.Intercepted[i], true
}

// reachesARunningTest reports whether the patch touches a test class in which something passed at baseline.
func (f follower) reachesARunningTest() bool { return slices.ContainsFunc(f.edits.Reached, f.passed()) }

// passed tells whether something in a test's class passed at baseline. The class
// decides, since a report may give a display name for the method.
func (f follower) passed() func(testedits.Test) bool {
	passed := map[testedits.Test]bool{}
	for id, outcome := range f.baseline {
		if outcome == sdk.TestPassed {
			n := parseID(id)
			passed[n.Test], passed[testedits.Test{Class: n.Class}] = true, true
		}
	}
	return func(t testedits.Test) bool {
		return passed[testedits.Test{Class: t.Class}] || passed[testedits.Test{Class: facade, Method: t.Method}]
	}
}
