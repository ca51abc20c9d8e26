// Package behaviour is the metric that accounts for every changed line: by reading
// the code where that settles it, and else by running old and new side by side.
package behaviour

import (
	"context"
	"io"
	"slices"
	"time"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// language is the two halves of the metric, for one language.
type language interface {
	explain(ctx context.Context, change *lang.Change) (account.Explanation, error)
	compare(ctx context.Context, explanation account.Explanation, log io.Writer) ([]account.Outcome, error)
	isTest(path string) bool
	// extension is that of a counterexample.
	extension() string
	close()
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	// Running ends before the stage does, so that what reading settled is not lost.
	deadline := time.Now().Add(time.Duration(req.LimitSeconds) * time.Second * 9 / 10)
	open := openPython
	if isJava(req) {
		open = openJava
	}
	l, err := open(req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer l.close()
	explanation, err := read(ctx, req, l)
	if err != nil {
		return sdk.Response{}, err
	}
	// Running could not change such a verdict, but the patch's code could end this process and lose it.
	if slices.ContainsFunc(explanation.Ranges, func(r account.Range) bool { return r.Account == sdk.Different }) {
		outcomes := notRun(explanation, "a difference was found already")
		return sdk.Response{Verdict: decide(explanation, outcomes, l.extension())}, nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	outcomes, err := l.compare(ctx, explanation, log)
	if err != nil {
		return sdk.Response{}, err
	}
	return sdk.Response{Verdict: decide(explanation, outcomes, l.extension())}, nil
}

func notRun(explanation account.Explanation, since string) []account.Outcome {
	unrun := account.Outcome{Account: sdk.Unaccounted, Why: "it was not run, since " + since}
	return slices.Repeat([]account.Outcome{unrun}, len(explanation.Targets))
}

func read(ctx context.Context, req sdk.Request, l language) (account.Explanation, error) {
	if len(req.Changes) == 0 {
		return account.Explanation{}, nil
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
	explanation, err := l.explain(ctx, change)
	for _, c := range req.Changes {
		// A name that is not UTF-8 does not survive the request, so neither tree seems to have the file.
		if change.Before.File(c.Path) == nil && change.After.File(c.Path) == nil && !l.isTest(c.Path) {
			unread := sdk.Range{Path: c.Path, Account: sdk.Unaccounted, Why: "it cannot be read"}
			explanation.Ranges = append(explanation.Ranges, account.Range{Range: unread})
		}
	}
	return explanation, err
}
