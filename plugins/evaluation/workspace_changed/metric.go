// Package workspacechanged is the metric that passes if the patch changes anything.
package workspacechanged

import (
	"context"
	"fmt"
	"io"

	"assay/plugins/sdk"
)

// Run is the metric's module.
func Run(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	n := len(req.Changes)
	v := &sdk.Verdict{Passed: n > 0, Outputs: map[string]any{"filesChanged": n}}
	switch n {
	case 0:
		v.Reason, v.Message = "no_change", "The agent changed nothing."
	case 1:
		v.Message = "1 file changed."
	default:
		v.Message = fmt.Sprintf("%d files changed.", n)
	}
	return sdk.Response{Verdict: v}, nil
}
