package plugins_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/plugins"
	"assay/plugins/sdk"
)

// A metric that gains options, and no check of them, fails here.
func TestEveryShippedOptionHasAType(t *testing.T) {
	for _, p := range plugins.Load(t.TempDir()).All() {
		if p.Kind != sdk.KindMetric {
			continue
		}
		for name := range p.Metric.Options {
			fits := 0
			for _, value := range []any{"text", 1, true, []any{}, map[string]any{}} {
				if p.CheckOptionTypes(sdk.Options{name: value}, nil) == nil {
					fits++
				}
			}
			assert.Equal(t, 1, fits, "%s takes this many types for %s", p.ID, name)
		}
	}
}
