package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

// shareDownloads lets a project's setup download once per machine, as tools are installed.
func (h *home) shareDownloads(benchmark, project string) {
	shared, dir := filepath.Join(tooltest.Store().Dir, ".cache", "setup", project), filepath.Join(h.dir,
		"data/dependencies", benchmark, project)
	require.NoError(h.t, errors.Join(os.MkdirAll(shared, 0o755), os.MkdirAll(dir, 0o755),
		os.Symlink(shared, filepath.Join(dir, "downloads"))))
}

func TestASetupCommandAloneHasTheNetwork(t *testing.T) {
	h := newHome(t)
	var calls atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 || r.URL.RawQuery != "hidden-token" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "#!/bin/sh\necho from the registry\n")
	}))
	defer registry.Close()
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	plain := h.read(manifest)
	setup := func(script string) {
		h.write(manifest,
			strings.Replace(plain, "source: {path: repo}", "source: {path: repo}\n      setup: "+marshal(map[string]any{
				"command": script, "env": map[string]string{"SHOP": "${PREFIX}/shop"}, "userVariables": []string{
					"SHOP_TOKEN",
				},
			}), 1))
	}
	h.env = append(h.env, "SHOP_TOKEN=hidden-token", "no_proxy=127.0.0.1")
	fetch := fmt.Sprintf(`python -c 'import os, urllib.request as r; r.urlretrieve("%s?" + os.getenv("SHOP_TOKEN",`+
		` ""), "bin/dep")'`, registry.URL)
	setup(`test -f shop.py; touch left-in-the-tree; cd "$ASSAY_DEPENDENCIES"; mkdir -p bin home; echo try >> tries
		` + fetch + ` 2>/dev/null || exit 75; chmod +x bin/dep; ln -s ../tries home/tries; echo "assay: a note"`)

	first := parse[document](t, h.assay(toy("--agent", "noop")...).stdout).Trials[0]
	require.Equal(t, noChange, verdicts(first))
	require.Contains(t, marshal(first.EarlierTries), "provision_failed")
	s := h.serve()
	for range 2 {
		trial := s.shell(
			`dep; cat ~/tries; echo "$SHOP $SHOP_TOKEN."; ls; rm "$ASSAY_DEPENDENCIES/tries" 2>/dev/null || echo sealed
			cd; mkdir bin; `+fetch+` 2>/dev/null || echo offline`, "--stages", quick)
		require.Regexp(t, `^from the registry\s+try\s+try\s+/opt/assay/dependencies/shop `+
			`\.\s+shop.py\s+tests\s+sealed\s+offline\s+$`, s.artifact(trial, "terminal.log"))
		require.Regexp(t, `^sha256:\w+; a note$`, trial.Provenance.Toolchain["dependencies"])
	}
	require.EqualValues(t, 2, calls.Load(), "it went on after the failure, and then never ran again")
	s.signal(syscall.SIGINT)

	setup("echo it does not compile; exit 1")
	h.refused("it does not compile", "provision", "toy")
	audit := parse[client.AuditList](t, h.ok("audit", "toy", "--json")).Items[0]
	require.Equal(t, "unsound", *audit.Status)
	require.Contains(t, audit.Message, "it does not compile")
}
