package behaviour

import (
	"context"
	"io"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/python/compare"
	"assay/plugins/evaluation/behaviour/python/explain"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

const pythonSuite = "pytest_suite"

type pythonProject struct {
	// req has the suite's options.
	req     sdk.Request
	options explain.Options
}

func openPython(req sdk.Request) (language, error) {
	req.Options = req.Suites[pythonSuite]
	layout, err := pytestsuite.Layout(req)
	if err != nil {
		return nil, err
	}
	return pythonProject{req, explain.Options{Roots: layout.Roots, IsTest: layout.IsTest, Loaders: layout.Loaders}}, nil
}

func (p pythonProject) explain(ctx context.Context, change *lang.Change) (account.Explanation, error) {
	return explain.Explain(ctx, change, p.req.Reference, p.options)
}

func (p pythonProject) compare(ctx context.Context, e account.Explanation, log io.Writer) ([]account.Outcome, error) {
	return compare.Run(ctx, p.req, e, log)
}

func (p pythonProject) isTest(path string) bool { return p.options.IsTest(path) }
func (pythonProject) extension() string         { return "py" }
func (pythonProject) close()                    {}
