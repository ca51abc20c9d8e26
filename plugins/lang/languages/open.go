package languages

import (
	"context"
	"fmt"
	"os"

	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// Open returns the change that a metric is asked about. No link can lead out of
// its trees. Call done when neither is needed any more.
func Open(ctx context.Context, req sdk.Request) (change *lang.Change, done func(), err error) {
	baseline, err := os.OpenRoot(req.Baseline)
	if err != nil {
		return nil, nil, fmt.Errorf("read baseline: %w", err)
	}
	workspace, err := os.OpenRoot(req.Workspace)
	if err != nil {
		baseline.Close()
		return nil, nil, fmt.Errorf("read workspace: %w", err)
	}
	var paths []string
	for _, c := range req.Changes {
		paths = append(paths, c.Path)
	}
	done = func() {
		baseline.Close()
		workspace.Close()
	}
	return lang.Compare(ctx, baseline.FS(), workspace.FS(), paths, Of), done, nil
}
