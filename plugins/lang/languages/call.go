package languages

import (
	"context"
	"io"

	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// Call is a function of a change that can be run as a module, so that a repository's code is parsed in a sandbox.
type Call[In, Out any] struct {
	// Name is what a sandbox knows it by.
	Name string
	Do   func(*lang.Change, In) (Out, error)
}

// Options puts the input into a request to [Call.Run].
func (Call[In, Out]) Options(in In) sdk.Options { return sdk.Options{"input": in} }

// Run is called like a metric. It is an [sdk.Module].
func (c Call[In, Out]) Run(ctx context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	var asked struct{ Input In }
	if err := req.Options.Decode(&asked); err != nil {
		return sdk.Response{}, err
	}
	change, done, err := Open(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer done()
	out, err := c.Do(change, asked.Input)
	return sdk.Response{Verdict: &sdk.Verdict{Passed: true, Outputs: map[string]any{"output": out}}}, err
}

// Read returns the output in an answer of [Call.Run].
func (Call[In, Out]) Read(resp sdk.Response) (Out, error) {
	var answer struct{ Output Out }
	err := sdk.Options(resp.Verdict.Outputs).Decode(&answer)
	return answer.Output, err
}
