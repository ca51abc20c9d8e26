package javabuild

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/junitxml"
	"assay/plugins/lazy"
	"assay/plugins/suite"
)

// reportPath gives a report's module.
var reportPath = lazy.Regexp(
	`^(?:(.*?)/)??(?:target|build)/(?:surefire-reports|failsafe-reports|test-results)/(?:.*/)?TEST-[^/]*\.xml$`)

// copied is where a build puts a resource that only looks like a report.
var copied = lazy.Regexp(`(^|/)(target|build/(resources|classes|tmp))/(.*/)?` +
	`(target|build)/(surefire-reports|failsafe-reports|test-results)/`)

// outputs are the files that a build writes, and that a verdict rests on.
type outputs struct{ reports, classes []string }

// findOutputs lists a tree's reports, and its classes with one of the names.
func findOutputs(root *os.Root, classNames map[string]bool) (found outputs) {
	//nolint:errcheck // tests leave folders that cannot be read
	fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || !d.Type().IsRegular() || !inOutput(name):
		case classNames[d.Name()]:
			found.classes = append(found.classes, name)
		case isReport(name):
			found.reports = append(found.reports, name)
		}
		return nil //nolint:nilerr // see above
	})
	return found
}

func isReport(name string) bool {
	return strings.HasPrefix(path.Base(name), "TEST-") && inOutput(name) && reportPath().MatchString(name) &&
		!copied().MatchString(name)
}

// inOutput reports whether a path is under a build's own folder, and not under a package of that name.
func inOutput(name string) bool {
	for folder := range strings.SplitSeq(name, "/") {
		if folder == "target" || folder == "build" || folder == "src" {
			return folder != "src"
		}
	}
	return false
}

// test is one case of a report.
type test = suite.Case

// identity is what an object's default name holds. It differs between two builds,
// and for a lambda or an anonymous class it also changes when that is moved.
var identity = lazy.Regexp(`[\w.$]*\$\$Lambda[$/][0-9a-fx/]*|[\w.$]+\$\d+@[0-9a-f]{5,8}\b|@[0-9a-f]{5,8}\b`)

// readReport returns the cases of one version of a report. With an error, they are those that were whole.
func readReport(name string, data []byte) (all []test, err error) {
	all, err = suite.ReadCases(bytes.NewReader(data), reportPath().FindStringSubmatch(name)[1])
	for i := range all {
		all[i].Name = identity().ReplaceAllString(all[i].Name, "@")
	}
	return all, err
}

// readReports returns every case, the class paths that they ran with, and a report that is damaged, if one is.
func readReports(root *os.Root, reports []string) (all []test, classPaths []string, damaged string) {
	for _, name := range reports {
		f, err := root.Open(name)
		if err == nil {
			data, unread := io.ReadAll(io.LimitReader(f, junitxml.MaxBytes+1))
			cases, unparsed := readReport(name, data)
			all, err = append(all, cases...), errors.Join(unread, unparsed, f.Close())
			if classPath := classPathOf(data); !slices.Contains(classPaths, classPath) {
				classPaths = append(classPaths, classPath)
			}
		}
		if err != nil {
			damaged = fmt.Sprintf("the report %s cannot be read: %v.", name, err)
		}
	}
	return all, classPaths, damaged
}
