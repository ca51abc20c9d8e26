package behaviour

import (
	"context"
	"io"
	"path"
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/java"
	"assay/plugins/evaluation/behaviour/java/compare"
	"assay/plugins/evaluation/behaviour/java/explain"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

const javaSuite = "java_build"

// isJava goes by the benchmark's suite. If it has one for each language, the patch decides.
func isJava(req sdk.Request) bool {
	_, hasJava := req.Suites[javaSuite]
	_, hasPython := req.Suites[pythonSuite]
	return hasJava && (!hasPython || slices.ContainsFunc(req.Changes, func(c sdk.Change) bool {
		return path.Ext(c.Path) == ".java"
	}))
}

type javaProject struct {
	req   sdk.Request
	trees *java.Trees
}

func openJava(req sdk.Request) (language, error) {
	trees, err := java.Open(req)
	return javaProject{req, trees}, err
}

func (p javaProject) explain(ctx context.Context, change *lang.Change) (account.Explanation, error) {
	return explain.Explain(ctx, change, p.req.Reference, p.trees)
}

func (p javaProject) compare(ctx context.Context, e account.Explanation, log io.Writer) ([]account.Outcome, error) {
	if p.req.Refuted {
		return notRun(e, "the patch has failed already"), nil
	}
	return compare.Run(ctx, p.trees.Project(ctx), e, log)
}

func (javaProject) isTest(path string) bool { return explain.IsTest(path) }
func (javaProject) extension() string       { return "java" }
func (p javaProject) close()                { p.trees.Close() }
