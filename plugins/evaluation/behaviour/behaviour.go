// Package behaviour is the metric that accounts for every changed line: by reading
// the code where that settles it, and else by running old and new side by side.
package behaviour

import (
	"context"
	"io"
	"slices"
	"time"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/python/compare"
	"assay/plugins/evaluation/behaviour/python/explain"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	// Running ends before the stage does, so that what reading settled is not lost.
	deadline := time.Now().Add(time.Duration(req.LimitSeconds) * time.Second * 9 / 10)
	explanation, err := read(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	// Running could not change such a verdict, but the patch's code could end this process and lose it.
	if slices.ContainsFunc(explanation.Ranges, func(r account.Range) bool { return r.Account == sdk.Different }) {
		unrun := account.Outcome{Account: sdk.Unaccounted, Why: "it was not run, since a difference was found already"}
		outcomes := slices.Repeat([]account.Outcome{unrun}, len(explanation.Targets))
		return sdk.Response{Verdict: decide(explanation, outcomes)}, nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	outcomes, err := compare.Run(ctx, req, explanation, log)
	if err != nil {
		return sdk.Response{}, err
	}
	return sdk.Response{Verdict: decide(explanation, outcomes)}, nil
}

func read(ctx context.Context, req sdk.Request) (account.Explanation, error) {
	req.Options = req.SuiteOptions
	layout, err := pytestsuite.Layout(req)
	if err != nil || len(req.Changes) == 0 {
		return account.Explanation{}, err
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return account.Explanation{}, err
	}
	defer done()
	hunks, err := lang.ReadHunks(req.PatchFile)
	if err != nil {
		return account.Explanation{}, err
	}
	change.UseHunks(hunks)
	explanation, err := explain.Explain(ctx, change, req.Reference,
		explain.Options{Roots: layout.Roots, IsTest: layout.IsTest, Loaders: layout.Loaders})
	for _, c := range req.Changes {
		// A name that is not UTF-8 does not survive the request, so neither tree seems to have the file.
		if change.Before.File(c.Path) == nil && change.After.File(c.Path) == nil && !layout.IsTest(c.Path) {
			unread := sdk.Range{Path: c.Path, Account: sdk.Unaccounted, Why: "it cannot be read"}
			explanation.Ranges = append(explanation.Ranges, account.Range{Range: unread})
		}
	}
	return explanation, err
}
