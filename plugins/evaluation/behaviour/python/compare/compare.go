// Package compare runs old and new Python code on the same inputs.
package compare

import (
	"context"
	"io"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// Run gives an outcome for each target. It rewrites the workspace's tests.
func Run(_ context.Context, _ sdk.Request, explanation account.Explanation, _ io.Writer) ([]account.Outcome, error) {
	outcomes := make([]account.Outcome, len(explanation.Targets))
	for i := range outcomes {
		outcomes[i] = account.Outcome{Account: sdk.Unaccounted, Why: "it was not run"}
	}
	return outcomes, nil
}
