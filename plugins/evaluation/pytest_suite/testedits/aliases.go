package testedits

import (
	"maps"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// maxAliasPairs bounds the work for a patch that rewrites a great deal.
const maxAliasPairs = 2500

var definition = lazy.Regexp(`(?m)^[ \t]*(?:async +def|def|class) +(\w+)`)

// AddAliases covers the cases of a test that are named after the source's own
// functions and classes, whose ids change in a rename with no edit to any test.
// Such a case is also listed under each name that the same file has lost.
func AddAliases(req sdk.Request, morePatterns []string, tests map[string]sdk.Outcome) {
	_, sources := classify(req, morePatterns)
	var renames []idRename
	for _, name := range sources {
		before, after := definitions(textOf(req.Baseline, name)), definitions(textOf(req.Workspace, name))
		for old := range before {
			for now := range after {
				if !after[old] && !before[now] && len(renames) < maxAliasPairs {
					renames = append(renames, idRename{File: "conftest.py", Old: old, New: now})
				}
			}
		}
	}
	ran := maps.Clone(tests)
	for id, outcome := range ran {
		for _, r := range renames {
			if !strings.Contains(id, r.New) {
				continue
			}
			// If several cases could be the old one, all must pass.
			alias := Result{idRenames: []idRename{r}}.BaselineID(id)
			if ran[alias] == "" && (tests[alias] == "" || tests[alias] == sdk.TestPassed) {
				tests[alias] = outcome
			}
		}
	}
}

func definitions(text string) map[string]bool {
	names := map[string]bool{}
	for _, m := range definition().FindAllStringSubmatch(text, -1) {
		names[m[1]] = true
	}
	return names
}
