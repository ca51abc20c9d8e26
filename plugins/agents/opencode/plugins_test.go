package opencode

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestOnlyARepositoryWithPluginsIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		".opencode/plugin/a.js":   "",
		".opencode/plugins/a.ts":  "",
		"opencode.jsonc":          `{"plugin": ["./a.js"]}`,
		".opencode/opencode.json": `{"plugins":[{"package":"a"}]}`,
	} {
		require.ErrorContains(t, refusePlugins(fstest.MapFS{name: {Data: []byte(text)}}), name)
	}
	require.NoError(t, refusePlugins(fstest.MapFS{
		"opencode.json": {Data: []byte(`{"plugin": [ ], "mcp": {}}`)}, "plugins/a.js": {}, ".opencode/agents/a.md": {},
	}))
}
