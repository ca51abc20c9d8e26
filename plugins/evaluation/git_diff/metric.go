// Package gitdiff is the metric that records the size of the patch.
package gitdiff

import (
	"context"
	"fmt"
	"io"

	"assay/plugins/sdk"
)

// maxListed keeps the trial record small. The log lists every file.
const maxListed = 200

// Run is the metric's module.
func Run(_ context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	var added, removed int
	for _, c := range req.Changes {
		added += c.LinesAdded
		removed += c.LinesRemoved
		fmt.Fprintf(log, "%-8s +%d -%d %q\n", c.Status, c.LinesAdded, c.LinesRemoved, c.Path)
	}
	return sdk.Response{Verdict: &sdk.Verdict{
		Passed: true,
		Message: fmt.Sprintf("Files changed: %d; lines added: %d; lines removed: %d.", len(req.Changes),
			added, removed),
		Outputs: map[string]any{
			"filesChanged": len(req.Changes),
			"linesAdded":   added,
			"linesRemoved": removed,
			"files":        req.Changes[:min(len(req.Changes), maxListed)],
		},
	}}, nil
}
