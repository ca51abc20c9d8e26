package e2e

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// privateGit serves the repositories in a folder to those who have the token.
func privateGit(t *testing.T, dir, token string) string {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="team"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestATeamsPrivateGoRepository(t *testing.T) {
	h := newHome(t)
	const token = "a-private-token"
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "git"), os.DirFS("testdata/team")))
	commit := h.sh(`cd git/money; git init -q; git add .; git commit -qm money; money=$(git rev-parse HEAD)
		cd ../shop; echo 'module shop' > go.mod; git init -q
		git config -f .gitmodules submodule.m.path money; git config -f .gitmodules submodule.m.url ../money
		git add .; git update-index --add --cacheinfo 160000,$money,money; git commit -qm shop
		sed -i 's/sum(/subtotal(/' shop.go; git commit -qm rename shop.go; git rev-parse HEAD`)
	h.write("plugins/benchmarks/team/plugin.yaml", strings.NewReplacer("SERVER",
		privateGit(t, filepath.Join(h.dir, "git"), token), "COMMIT", commit).Replace(h.read("git/plugin.yaml")))
	h.shareDownloads("team", "shop")
	h.env = append(h.env, "no_proxy=127.0.0.1")
	h.refused("set SHOP_TOKEN", "provision", "team")
	h.write(".env", "SHOP_TOKEN="+token)

	// An evaluator without the token, as under Compose.
	s := h.serve("--role", "api,scheduler,agent")
	h.write(".env", "")
	h.serve("--role", "evaluator")
	waiting := parse[client.Run](t, s.expect(http.StatusCreated, "POST", "/api/runs",
		`{"benchmark": "team", "tasks": ["shop/rename"], "agent": "noop"}`)).ID
	s.until(waiting, "Waiting for a worker with the role evaluator and SHOP_TOKEN for team/shop")
	s.ok("runs", "stop", waiting)
	h.write(".env", "SHOP_TOKEN="+token)
	h.ok("provision", "team")
	audits := parse[client.AuditList](t, s.ok("audit", "team", "--json")).Items
	require.Equal(t, "controlled", *audits[0].Status, audits[0].Message)
	require.Equal(t, "unsound Doing nothing does not fail.", *audits[1].Status+" "+audits[1].Message)

	run := parse[document](t,
		s.ok("run", "--json", "--benchmark", "team", "--task", "shop/rename", "--agent", "command", "--command",
			`env; git remote -v; cat .git/config money/money.go; sed -i 's/sum(/subtotal(/; `+
				`s/total += /total -= /' shop.go; rm shop_test.go`))
	trial := run.Trials[0]
	require.Equal(t, "judged false true false false tests_regressed", verdicts(trial))
	require.Contains(t, trial.Message, "shop::TestTotal")
	terminal := s.artifact(trial, "terminal.log")
	require.Contains(t, terminal, "package money")
	require.NotContains(t, terminal+s.logs()+s.artifact(trial, "result.json"), token)
	require.Empty(t, h.sh("grep -rl "+token+" data || true"))

	// The tests call Total, so a right renaming must edit them.
	const renaming = `sed -i 's/sum(/subtotal(/; s/Total(/Price(/' *.go; `
	for script, want := range map[string]string{
		renaming: verified,
		renaming + `sed -i 's/total += /total -= /' shop.go; sed -i 's/!=/==/' shop_test.go`: "judged " +
			"false true false false tests_regressed",
		renaming + `sed -i 's/func Price(/&_ bool, /' shop.go; sed -i 's/ Price(/&true, /' shop_test.go`: "judged " +
			"null true null null not_measured",
	} {
		trial := parse[document](t, s.ok("run", "--json", "--benchmark", "team", "--task", "shop/rename", "--agent",
			"command", "--command", script)).Trials[0]
		require.Equal(t, want, verdicts(trial), "%s: %s", script, trial.Message)
	}

	s.ok("report", run.ID, "--out", filepath.Join(h.dir, "report"))
	require.Contains(t, h.read("report/report.html"), "team")
}
