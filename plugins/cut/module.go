package cut

import (
	"context"
	"io"

	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// ModuleName is what a sandbox knows [Run] by.
const ModuleName = "cut"

// Run is [Make] as a module, so that a repository's code is parsed in a sandbox.
// It is called like a metric on the whole commit, with [Options], and [Read] reads its answer.
func Run(ctx context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	var asked struct{ Cut sdk.Cut }
	if err := req.Options.Decode(&asked); err != nil {
		return sdk.Response{}, err
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer done()
	made, err := Make(change, asked.Cut)
	return sdk.Response{Verdict: &sdk.Verdict{Passed: true, Outputs: map[string]any{"result": made}}}, err
}

// Options puts a refactoring into a request to [Run].
func Options(want sdk.Cut) sdk.Options { return sdk.Options{"cut": want} }

// Read returns the result in an answer of [Run].
func Read(resp sdk.Response) (Result, error) {
	var answer struct{ Result Result }
	err := sdk.Options(resp.Verdict.Outputs).Decode(&answer)
	return answer.Result, err
}
