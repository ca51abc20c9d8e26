package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A script stands in for Junie, so this shows what it would be given, and not that it accepts it.
func TestJunieComesFromTheUsersOwnCopy(t *testing.T) {
	h := newHome(t)
	h.useModelSwitch()
	run := toy("--agent", "junie", "--provider", "custom", "--model", "acme/free-text-1", "--stages", quick)
	h.refused("ASSAY_JUNIE_DIR", run...)

	h.write("junie", "#!/bin/sh\necho \"$@\"; cat - \"$JUNIE_HOME/models/assay.json\"\n")
	h.write(".env", `ASSAY_JUNIE_DIR="`+filepath.Join(h.dir, "junie")+"\"\n")
	terminal := h.artifact(parse[document](t, h.assay(run...).stdout).Trials[0], "terminal.log")
	for _, want := range []string{
		"--model custom:assay", "Rename _total to _sum_of.", `"id": "acme/free-text-1"`, `/v1/chat/completions"`,
	} {
		require.Contains(t, terminal, want)
	}
}
