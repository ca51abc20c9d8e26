package pytestsuite

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lang/python"
	"assay/plugins/sdk"
	"assay/plugins/suite/reach"
)

// options are described in plugin.yaml.
type options struct {
	Args               []string          `json:"args"`
	Script             string            `json:"script"`
	Env                map[string]string `json:"env"`
	Selected           bool              `json:"selected"`
	Select             *selection        `json:"select"`
	PythonPath         []string          `json:"pythonPath"`
	ImportSetup        string            `json:"importSetup"`
	Loaders            []string          `json:"loaders"`
	TestFiles          []string          `json:"testFiles"`
	TimeoutSeconds     int               `json:"timeoutSeconds"`
	TestTimeoutSeconds int               `json:"testTimeoutSeconds"`
}

type selection struct {
	reach.Budget
	// Smoke are the test files that stand for the suite when the patch is empty.
	Smoke []string `json:"smoke"`
}

func readOptions(req sdk.Request) (options, error) {
	opts := options{TimeoutSeconds: 600, TestTimeoutSeconds: 120}
	if err := req.Options.Decode(&opts); err != nil {
		return opts, err
	}
	if opts.TimeoutSeconds <= 0 || opts.TestTimeoutSeconds <= 0 {
		return opts, errors.New("timeoutSeconds and testTimeoutSeconds must be above 0")
	}
	if opts.PythonPath == nil && req.Baseline != "" {
		opts.PythonPath = importRoots(req.Baseline)
	}
	patterns := slices.Concat(opts.Loaders, opts.TestFiles)
	if s := opts.Select; s != nil {
		if len(s.Files) == 0 || len(s.Smoke) == 0 || s.MaxTests <= 0 {
			return opts, errors.New("select needs files, smoke, and a maxTests above 0")
		}
		patterns = append(patterns, s.Patterns()...)
	}
	for _, pattern := range patterns {
		if !glob.Valid(pattern) {
			return opts, fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	opts.TestFiles = slices.Concat(testedits.ConfiguredTests(req.Baseline, opts.Args), opts.TestFiles)
	if opts.Script != "" {
		opts.TestFiles = append(opts.TestFiles, "/"+path.Clean(opts.Script))
	}
	return opts, nil
}

// driver is the one that runs the tests.
func (o options) driver() string {
	if o.Script != "" {
		return "run_script"
	}
	return "run_pytest"
}

func (o options) layout() reach.Layout {
	roots := o.PythonPath
	if o.Script != "" {
		roots = append(slices.Clone(roots), path.Dir(o.Script))
	}
	return reach.Layout{
		Languages: []lang.Language{python.Language{}}, Roots: roots, Loaders: o.Loaders,
		IsTest: func(name string) bool { return testedits.IsTestFile(name, o.TestFiles) },
	}
}
