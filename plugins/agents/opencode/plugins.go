package opencode

import (
	"fmt"
	"io/fs"
	"regexp"
)

var pluginList = regexp.MustCompile(`"plugins?"\s*:\s*\[\s*[^\s\]]`)

// refusePlugins fails if the repository has plugins for opencode. It runs them
// even when told to read no project configuration and to load no plugin.
func refusePlugins(repository fs.FS) error {
	for _, rule := range []struct {
		pattern string
		content *regexp.Regexp
	}{
		{".opencode/plugin/*.[jt]s", nil}, {".opencode/plugins/*.[jt]s", nil},
		{"opencode.json*", pluginList}, {".opencode/opencode.json*", pluginList},
	} {
		names, _ := fs.Glob(repository, rule.pattern) // the patterns are well formed
		for _, name := range names {
			text, err := fs.ReadFile(repository, name)
			if err == nil && (rule.content == nil || rule.content.Match(text)) {
				return fmt.Errorf("the repository's %s gives opencode a plugin, which would change the setup and "+
					"cannot be switched off", name)
			}
		}
	}
	return nil
}
