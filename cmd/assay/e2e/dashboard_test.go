package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/deploy/devtools/webtools"
)

const dashboardSource = "../../../api/dashboard"

// dashboardServer has what the browser's tests expect: the benchmarks toy, many
// and broken, and the agent own with a scripted model.
func dashboardServer(t testing.TB) *server {
	h := newHome(t)
	h.ownAgent("  setups: [s1, s1_eval]\n")
	model := calls("sh", rename, "until [ -e go ]; do touch waiting; sleep 0.1; done; rm -f go waiting", "./eval.sh")
	h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/models" {
			fmt.Fprintf(w, `{"data": [{"id": %q}]}`, scripted.ServedModel)
		} else {
			model.ServeHTTP(w, r)
		}
	}))
	h.write("plugins/benchmarks/broken/plugin.yaml", "apiVersion: [")
	h.write("plugins/benchmarks/many/repo/a.py", "a = 1\n")
	var tasks strings.Builder
	for i := range 1099 {
		size := "small"
		if i >= 1000 {
			size = "large"
		}
		fmt.Fprintf(&tasks,
			"    - {key: %s/%04d, repository: one, instruction: Task number %[2]d., facets: {size: %[1]s}}\n", size, i)
	}
	h.write("plugins/benchmarks/many/plugin.yaml", `apiVersion: 1
version: "1"
description: As many tasks as the largest benchmark has.
benchmark:
  stages: [{metric: git_diff, capture: true}, {metric: workspace_changed}]
  performed: workspace_changed
  repositories: {one: {source: {path: repo}}}
  tasks:
`+tasks.String())
	s := h.serve()
	require.Contains(t, s.get("/"), `<div id="root">`, "the dashboard is not built: run make dashboard")
	return s
}

// playwright runs the tests in api/dashboard/tests against the server, and returns what they print.
func (s *server) playwright(env []string, args ...string) string {
	progress := func(text string) { s.t.Log(text) }
	node, err := webtools.Node(s.t.Context(), progress)
	require.NoError(s.t, err)
	chromium, err := webtools.Chromium(s.t.Context(), progress)
	require.NoError(s.t, err)
	cmd := exec.CommandContext(s.t.Context(), filepath.Join(node, "npm"),
		append([]string{"exec", "--no", "--", "playwright", "test"}, args...)...)
	cmd.Dir = dashboardSource
	cmd.Env = append(os.Environ(), "PATH="+webtools.Path(node), "ASSAY_URL="+s.url, "ASSAY_HOME="+s.dir,
		"ASSAY_TEST_CHROMIUM="+chromium)
	cmd.Env = append(append(cmd.Env, "ASSAY_TEST_TOKEN="+s.token), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestDashboardInChromium(t *testing.T) {
	s := dashboardServer(t)
	require.Contains(t, s.expect(http.StatusNotFound, "GET", "/api/nothing", ""), "no such route")

	env := []string{"ASSAY_TEST_LINK=" + s.link, "ASSAY_TEST_SEARCH=" + searchOverMCP}
	t.Log(s.playwright(env, `\.spec\.ts`))
}

// BenchmarkDashboard reports the figures of api/dashboard/tests/speed.bench.ts,
// which repeats each measurement itself.
func BenchmarkDashboard(b *testing.B) {
	out := sync.OnceValue(func() string { return dashboardServer(b).playwright(nil, `\.bench\.ts`) })
	for b.Loop() {
		out()
	}
	b.ReportMetric(0, "ns/op")
	for _, figure := range regexp.MustCompile(`(?m)^figure (\S+) (\S+)$`).FindAllStringSubmatch(out(), -1) {
		value, err := strconv.ParseFloat(figure[2], 64)
		require.NoError(b, err)
		b.ReportMetric(value, figure[1])
	}
}
