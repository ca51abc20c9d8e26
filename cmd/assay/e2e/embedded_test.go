package e2e

import (
	"io/fs"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/deploy/local"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

func TestAnOrdinaryUserStartsFromNothingInAnAwkwardHome(t *testing.T) {
	t.Parallel()
	h := emptyHome(t, strings.Repeat("a long name ", 15)+"/"+strings.Repeat("and another ", 10)+"é")
	h.env = append(h.env, "HOME="+h.cwd)
	model := httptest.NewServer(&scripted.Model{Script: func(scripted.Request) scripted.Answer {
		return scripted.Answer{Text: "Nothing to do."}
	}})
	defer model.Close()
	h.write("config.yaml", "providers: {own: {baseUrl: "+model.URL+"/v1}}")
	if os.Geteuid() == 0 {
		const daemon = 1
		h.user = &syscall.Credential{Uid: daemon, Gid: daemon}
		require.NoError(t, filepath.WalkDir(h.cwd, func(path string, _ fs.DirEntry, _ error) error {
			return os.Lchown(path, daemon, daemon)
		}))
	}
	outputs := make(chan output)
	for _, script := range []string{
		rename + "; mkdir -p __pycache__/x; chmod 0 __pycache__/x __pycache__ shop.py", rename,
	} {
		go func() {
			outputs <- h.assay(toy("--agent", "command", "--command", script, "--provider", "own", "--model",
				"unused")...)
		}()
	}
	for _, out := range []output{<-outputs, <-outputs} {
		require.Zero(t, out.code, out.stderr)
		require.Equal(t, verified, verdicts(parse[document](t, out.stdout).Trials[0]))
	}
	require.False(t, h.servicesRunning())
	require.Empty(t, h.glob("work/p*"))
	require.Contains(t, h.ok("doctor"), "bubblewrap starts")
}

// pathOf is a PATH with only these programs on it.
func pathOf(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, program := range programs {
		path, err := exec.LookPath(program)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(dir, filepath.Base(path))))
	}
	return "PATH=" + dir
}

func TestWithNoInstallerOneMessageSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	h := emptyHome(t, "home")
	h.env = append(h.env, pathOf(t, "git"), "MAMBA_EXE=", "CONDA_EXE=")
	out := h.assay(toy("--agent", "noop")...)
	require.Equal(t, 1, out.code)
	require.Equal(t, 1, strings.Count(out.stderr, "micromamba, mamba or conda is needed"), out.stderr)
	out = h.assay("doctor")
	require.Equal(t, 1, out.code)
	require.Regexp(t, `problem +installer +micromamba, mamba or conda`, out.stdout)
}

func TestMambaInstallsToo(t *testing.T) {
	t.Parallel()
	mamba := tooltest.Get(t, toolchain.Spec{Name: "mamba", Conda: []string{"mamba=2"}})
	h := emptyHome(t, "a home")
	h.env = append(h.env, pathOf(t, "git", mamba.Bin("mamba")), "MAMBA_EXE=")
	if roots := os.Getenv("SSL_CERT_FILE"); roots != "" {
		h.env = append(h.env, "MAMBA_SSL_VERIFY="+roots) // it trusts only its own otherwise
	}
	h.write("plugins/benchmarks/toy/plugin.yaml", `{apiVersion: 1, version: 1, benchmark: {stages: [{metric: git_diff}],
		repositories: {r: {source: {path: repo}}}, tasks: [{key: k, repository: r, instruction: i}]}}`)
	h.ok("provision", "toy")
	require.Len(t, h.glob("toolchains/bubblewrap-*/bin/bwrap"), 1)
}

func TestAFailedInstallSaysWhy(t *testing.T) {
	t.Parallel()
	_, err := tooltest.Store().Ensure(t.Context(), toolchain.Spec{Name: "absent", Conda: []string{"python=2.99"}},
		func(string) {})
	require.ErrorContains(t, err, "2.99")
}

func TestOutsideServicesTakeThePlaceOfEmbeddedOnes(t *testing.T) {
	provider := newHome(t).serve()
	postgres := parse[local.Endpoint](t, provider.read("services/postgres/endpoint.json"))
	minio := parse[local.Endpoint](t, provider.read("services/minio/endpoint.json"))

	h := emptyHome(t, "home")
	require.NoError(t, os.Symlink(tooltest.Store().Dir, filepath.Join(h.dir, "toolchains")))
	h.env = append(h.env, "ASSAY_DATABASE_URL="+postgres.DatabaseURL(), "ASSAY_S3_ENDPOINT=http://"+minio.Address(),
		"ASSAY_S3_ACCESS_KEY="+minio.User, "ASSAY_S3_SECRET_KEY="+minio.Password, "ASSAY_S3_BUCKET=other")
	trial := h.shell("echo hello", "--stages", quick)
	require.Empty(t, h.glob("services/*"))
	require.Equal(t, "hello\r\n",
		provider.ok("storage", "mc", "cat", "assay/other/"+trial.ArtifactPrefix+"terminal.log"))

	psql := exec.Command(tooltest.Get(t, toolchain.Postgres).Bin("psql"), "-Atc",
		"SELECT '[1,2]'::vector <-> '[1,5]'", postgres.DatabaseURL())
	out, err := psql.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, "3\n", string(out))

	h.env = append(h.env, "ASSAY_URL="+provider.url, "ASSAY_TOKEN="+provider.token)
	require.Contains(t, h.ok("runs"), trial.RunID)
}

func TestARunGoesOnWhenPostgresRestarts(t *testing.T) {
	s := newHome(t).serve()
	run := s.submit(waitForGo+"; "+rename, 1)
	s.awaitFile("started")
	postmaster := func() string {
		data, _ := os.ReadFile(filepath.Join(s.dir, "services/postgres/data/18/postmaster.pid"))
		first, _, _ := strings.Cut(string(data), "\n")
		return first
	}
	before := postmaster()
	pid, err := strconv.Atoi(before)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGINT))
	s.letGo()
	require.Eventually(t, func() bool {
		status, _ := s.request("GET", "/readyz", "")
		return postmaster() != before && postmaster() != "" && status == 200
	}, waitLimit, 100*time.Millisecond)

	doc := document{}
	require.Eventually(t, func() bool {
		out := s.assay("runs", "show", run, "--json")
		if out.code == 0 {
			doc = parse[document](t, out.stdout)
		}
		return doc.FinishedAt != nil
	}, waitLimit, 500*time.Millisecond)
	require.Equal(t, verified, verdicts(doc.Trials[0]))
}

func TestAServerReplacesKeepersThatWereKilled(t *testing.T) {
	c := newCluster(t)
	postgres, minio := c.postgresPID(), c.minioPID()
	keepers := processesWith(`"Dir":` + strings.TrimSuffix(marshal(filepath.Join(c.dir, "services")), `"`))
	require.Len(t, keepers, 2)
	for _, pid := range keepers {
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	require.Eventually(t, func() bool {
		replaced := !slices.Contains([]int{0, postgres}, c.postgresPID()) &&
			!slices.Contains([]int{0, minio}, c.minioPID())
		status, _ := c.api.request("GET", "/readyz", "")
		return replaced && status == 200
	}, waitLimit, 100*time.Millisecond)
}

func TestAReplacementKeeperWaitsForThePortThatItsUsersKnow(t *testing.T) {
	c := newCluster(t)
	keepers := processesWith(`"Dir":` + marshal(filepath.Join(c.dir, "services/minio")))
	require.Len(t, keepers, 1)
	// The server is held still, so that it cannot start a keeper before the port is taken.
	require.NoError(t, c.api.cmd.Process.Signal(syscall.SIGSTOP))
	thaw := func() { require.NoError(t, c.api.cmd.Process.Signal(syscall.SIGCONT)) }
	defer thaw()
	require.NoError(t, syscall.Kill(keepers[0], syscall.SIGKILL))
	var squatter net.Listener
	require.Eventually(t, func() bool {
		squatter, _ = net.Listen("tcp", c.minio.Address())
		return squatter != nil
	}, waitLimit, 50*time.Millisecond)
	thaw()
	require.Eventually(t, func() bool {
		return strings.Contains(c.read("services/minio/server.log"), "another program has port")
	}, waitLimit, 100*time.Millisecond)
	require.NoError(t, squatter.Close())
	require.Eventually(t, func() bool {
		status, _ := c.api.request("GET", "/readyz", "")
		return status == 200
	}, waitLimit, 100*time.Millisecond)
}
