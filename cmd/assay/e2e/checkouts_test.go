package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatTheRepositoryIgnoresStaysOutOfThePatch(t *testing.T) {
	h := newHome(t)
	h.write("plugins/benchmarks/toy/repo/.gitignore", ".venv\n.coverage\nlib/\n")
	trial := h.shell(`mkdir .venv lib; echo x | tee .venv/x.py .coverage; mv shop.py lib/; `+
		`echo 'from lib.shop import *' > shop.py`, "--stages", quick)
	patch := h.artifact(trial, "diff.patch")
	require.Equal(t, 2, strings.Count(patch, "diff --git"), patch)
	require.Contains(t, patch, "+++ b/lib/shop.py")
	require.Equal(t, []string{".coverage", ".venv"}, *trial.IgnoredFiles)
	require.Contains(t, h.artifact(trial, "events.jsonl"), `"keptThoughIgnored":["lib/shop.py"]`)
}

func TestAnAgentCannotTellWhichFilesTheLastOneTouched(t *testing.T) {
	s := newHome(t).serve()
	// The files in the order of their change times, and then all else that stat has.
	const look = `stat -c '%.9Z %n' shop.py tests/* | sort | cut -d' ' -f2; find . -exec stat -c '%n %i %w %y %s ` +
		`%b %h %a' {} +; `
	trials := s.finish(s.submit(look+rename+"; git commit -qam done", 2, quick))
	first := s.artifact(trials[0], "terminal.log")
	require.Contains(t, first, "./shop.py ")
	second := s.artifact(trials[1], "terminal.log")
	require.True(t, strings.HasPrefix(second, "shop.py"), second)
	// Where the file system would show the edit, the second trial gets another checkout.
	if top := regexp.MustCompile(`(?m)^\. .*`); top.FindString(first) == top.FindString(second) {
		require.Equal(t, first, second)
	}
}
