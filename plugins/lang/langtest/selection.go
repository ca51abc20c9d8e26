package langtest

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/suite/reach"
)

// Shop is a repository in which a function has a caller in another package. One file, that of
// the function, has the text "1.2". Each test file has one of these words in its name:
//
//	tax      tests the function
//	invoice  tests the caller, and never names the function or its package
//	mail     tests other code of the product
type Shop map[string]string

func (s suite) selectsTests(t *testing.T) {
	before, after := fstest.MapFS{}, fstest.MapFS{}
	var changed, tests []string
	isTest := func(file string) bool { return languages.Of(file) != nil && s.language.Role(file) == lang.Test }
	for _, file := range slices.Sorted(maps.Keys(s.Shop)) {
		text := s.Shop[file]
		before[file] = &fstest.MapFile{Data: []byte(text)}
		after[file] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "1.2", "1.3"))}
		if strings.Contains(text, "1.2") {
			changed = append(changed, file)
		} else if isTest(file) {
			tests = append(tests, file)
		}
	}
	subjects := func(files []string) (found []string) {
		for _, file := range files {
			for _, subject := range []string{"tax", "invoice", "mail"} {
				if strings.Contains(strings.ToLower(path.Base(file)), subject) {
					found = append(found, subject)
				}
			}
		}
		return found
	}
	require.Len(t, changed, 1)
	require.ElementsMatch(t, []string{"tax", "invoice", "mail"}, subjects(tests))

	change := lang.Compare(t.Context(), before, after, changed, languages.Of)
	project, err := reach.Load(change, reach.Layout{Languages: languages.All, IsTest: isTest})
	require.NoError(t, err)
	dependents, unreached, err := project.Dependents(tests)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"tax", "invoice"}, subjects(dependents))
	require.Empty(t, unreached)

	choose := func(most int) []string {
		return subjects(project.Choose(reach.Budget{Files: tests, MaxTests: most}).Files)
	}
	require.Equal(t, []string{"tax", "invoice"}, choose(100)[:2], "the nearest tests are first")
	require.Equal(t, []string{"tax"}, choose(1))
}
