package suite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/junitxml"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// cases makes a case of the test s::t for each letter: passed, skipped or failed.
func cases(letters string) (all []suite.Case) {
	outcomes := map[rune]sdk.Outcome{'p': sdk.TestPassed, 's': sdk.TestSkipped, 'f': sdk.TestFailed}
	for _, letter := range letters {
		all = append(all, suite.Case{Case: junitxml.Case{Class: "s", Name: "t", Outcome: outcomes[letter]}})
	}
	return all
}

func TestCasesOfOneNameKeepTheirOwnResultsInAnyOrder(t *testing.T) {
	want := map[string]suite.Case{"s::t": cases("p")[0], "s::t #2": cases("f")[0]}
	require.Equal(t, want, suite.ByID(cases("pf")))
	require.Equal(t, want, suite.ByID(cases("fp")))
	require.Equal(t, "s::t", suite.Unnumbered("s::t #2"))
}

func TestARewrittenReportHidesNoFailureOrSkip(t *testing.T) {
	for _, c := range []struct{ earlier, final, want string }{
		{"f", "p", "f"}, {"s", "p", "s"}, {"s", "f", "f"}, {"p", "f", "f"},
		{"f", "", "f"}, {"p", "", ""},
		{"f", "pf", "pf"}, {"ff", "ppf", "pff"}, {"pf", "p", "f"}, {"sf", "f", "sf"},
	} {
		require.ElementsMatch(t, cases(c.want), suite.KeepWorst(cases(c.final), cases(c.earlier)), "%+v", c)
	}
}

func TestTheWorseOutcomeOfAnIDStands(t *testing.T) {
	tests := map[string]sdk.Outcome{}
	for _, step := range [][2]sdk.Outcome{
		{sdk.TestPassed, sdk.TestPassed}, {sdk.TestSkipped, sdk.TestSkipped}, {sdk.TestPassed, sdk.TestSkipped},
		{"unheard of", sdk.TestFailed}, {sdk.TestSkipped, sdk.TestFailed},
	} {
		suite.Record(tests, "t", step[0])
		require.Equal(t, step[1], tests["t"])
	}
}

func FuzzEveryCaseGetsAnID(f *testing.F) {
	f.Add(`<testsuite><testcase name="t"/><testcase name="t #2"/><testcase name="t"/></testsuite>`)
	f.Add(`<testsuite><testcase name="t"/><testcase name="t"/><testcase name="t #2"/></testsuite>`)
	f.Fuzz(func(t *testing.T, report string) {
		all, _ := suite.ReadCases(strings.NewReader(report), "")
		require.Len(t, suite.ByID(all), len(all))
	})
}
