package slips

import (
	"context"
	"io"

	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// ModuleName is what a sandbox knows [Run] by.
const ModuleName = "slips"

// Run is [Make] as a module, so that a repository's code is parsed in a sandbox.
// It is called like a metric, with [Order.Options], and [Read] reads its answer.
func Run(ctx context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	var asked struct{ Order Order }
	if err := req.Options.Decode(&asked); err != nil {
		return sdk.Response{}, err
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer done()
	made, err := Make(change, asked.Order)
	return sdk.Response{Verdict: &sdk.Verdict{Passed: true, Outputs: map[string]any{"slips": made}}}, err
}

// Options puts the order into a request to [Run].
func (o Order) Options() sdk.Options { return sdk.Options{"order": o} }

// Read returns the slips in an answer of [Run].
func Read(resp sdk.Response) ([]Slip, error) {
	var answer struct{ Slips []Slip }
	err := sdk.Options(resp.Verdict.Outputs).Decode(&answer)
	return answer.Slips, err
}
