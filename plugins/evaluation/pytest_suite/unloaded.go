package pytestsuite

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// notLoaded turns what a runner could not collect, which may be a class or a
// whole folder, into the files of the run's scope.
func notLoaded(ctx context.Context, req sdk.Request, r *runner, rep *report, scope []string) ([]string, error) {
	var names []string
	for _, e := range rep.uncollected {
		name := path.Clean(suite.GroupOf(e.ID))
		if info, err := os.Stat(filepath.Join(req.Baseline, name)); err == nil && info.IsDir() {
			project, err := r.project(ctx, req)
			if err != nil {
				return nil, err
			}
			names = append(names, project.TestsUnder(name)...)
		} else if !e.Doctest || bytes.Contains(suite.ReadCode(req.Baseline, name), []byte(">>>")) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return scope != nil && !slices.Contains(scope, name)
	}), nil
}

// unloadedReach says which of the files that did not load at baseline reach the change, if any.
func unloadedReach(ctx context.Context, req sdk.Request, r *runner) (string, error) {
	if len(req.BaselineNotLoaded) == 0 || req.Only != nil {
		return "", nil
	}
	project, err := r.project(ctx, req)
	if err != nil {
		return "", err
	}
	ran := suite.Groups(suite.Having(req.BaselineTests, sdk.TestPassed))
	reaching := project.Reaching(req.BaselineNotLoaded, ran)
	if len(reaching) == 0 {
		return "", nil
	}
	return fmt.Sprintf("test files that reach the change do not load, even without the patch: %s.",
		sample(reaching)), nil
}

func sample(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
