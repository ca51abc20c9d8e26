package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/local"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

const checkout = "../../.."

func runMake(t *testing.T, args ...string) {
	output, err := exec.Command("make", append([]string{"-C", checkout}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// script runs a shell script as the home's user, in its working directory, and returns its stdout.
func (h *home) script(script string, args ...string) string {
	h.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr = h.cwd, h.env, &stderr, &syscall.SysProcAttr{Credential: h.user}
	stdout, err := cmd.Output()
	require.NoError(h.t, err, "%s\n%s%s", script, stdout, &stderr)
	return string(stdout)
}

func TestTheMainJobRunsFromAnInstallAndFromTheTarball(t *testing.T) {
	t.Parallel()
	h := emptyHome(t, "home")
	runMake(t, "install", "dist", "PREFIX="+filepath.Join(h.cwd, "my prefix"), "DIST="+h.cwd, "VERSION=v0-test")
	h.env = append(h.env, "HOME="+h.cwd)
	if os.Geteuid() == 0 {
		const daemon = 1
		h.user = &syscall.Credential{Uid: daemon, Gid: daemon}
		require.NoError(t, os.Chown(h.cwd, daemon, daemon))
		require.NoError(t, filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, _ error) error {
			return os.Lchown(path, daemon, daemon)
		}))
	}
	h.script(`sha256sum --check assay-v0-test-*.sha256
		mkdir unpacked; tar -xzf assay-v0-test-*.tar.gz -C unpacked --strip-components 1`)
	for _, prefix := range []string{"my prefix", "unpacked"} {
		const run = `"$1/bin/assay" run --json --benchmark pyrefactor-live --task 'toolz/rename-*' --agent oracle`
		trial := parse[document](t, h.script(run, prefix)).Trials[0]
		require.Equal(t, verified, verdicts(trial), trial.Message)
		require.Contains(t, trial.Provenance.AssayVersion, "v0-test")
		manual := filepath.Join(h.cwd, prefix, "share/doc/assay")
		h.script(`cd "$1"; cat docs/deployment.md plugins/examples/agents/example-agent/plugin.yaml`, manual)
		assertLinksLeadSomewhere(t, manual)
	}
}

func TestTheGeneratedClientsSubmitFollowAndDownload(t *testing.T) {
	h := newHome(t)
	runMake(t, "sdk", "SDK="+h.cwd)
	require.NoError(t, os.CopyFS(h.cwd, os.DirFS(checkout+"/openapi/sdk/examples")))
	python := tooltest.Get(t, tooltest.Python)
	node := tooltest.Get(t, toolchain.Spec{Name: "node", Conda: []string{"nodejs=24.16.0"}})
	h.env = append(h.env, "ASSAY_TOKEN=a-token-0123456789",
		"PATH="+python.Bin("")+":"+node.Bin("")+":"+os.Getenv("PATH"))
	h.env = append(h.env, "ASSAY_URL="+h.serve().url)
	for language, script := range map[string]string{
		"python": `python -m pip install --quiet --target lib assay_client-*.whl
			PYTHONPATH=lib python run.py toy python`,
		"typescript": `echo '{}' > package.json
			npm install --silent ./assay-client-*.tgz typescript@5.9.3 @types/node@24.19.5
			npx tsc --strict --noEmit --target es2022 --module nodenext run.mts; node run.mts toy typescript`,
	} {
		require.Regexp(t, `(?is)shop/rename running.*shop/rename judged.*shop/rename verified: true`,
			h.script(script), language)
		require.Contains(t, h.script(`cat "$1"/*.patch`, language), "+def _sum_of", language)
	}
}

// documented returns the script in docs/deployment.md that starts with a comment.
func documented(t *testing.T, comment string) string {
	page, err := os.ReadFile(checkout + "/docs/deployment.md")
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)# " + comment + "\n.*?\n(\n|```)").FindString(string(page))
	require.NotEmpty(t, script, comment)
	return strings.TrimSuffix(script, "```")
}

// onPath lets the home's scripts call assay, and PostgreSQL's clients.
func (h *home) onPath() *home {
	clients := tooltest.Get(h.t, toolchain.Postgres).Bin("")
	h.env = append(h.env, "PATH="+filepath.Dir(binary)+":"+clients+":"+os.Getenv("PATH"))
	return h
}

// anotherHome has only the machine's tools, and works in the same folder.
func anotherHome(t *testing.T, beside *home) *home {
	h := emptyHome(t, "home")
	require.NoError(t, os.RemoveAll(filepath.Join(h.dir, "plugins")))
	require.NoError(t, os.Symlink(tooltest.Store().Dir, filepath.Join(h.dir, "toolchains")))
	h.cwd = beside.cwd
	return h.onPath()
}

// requireRestored also judges the old patch again, which needs the plugins, a working queue and the evidence.
func requireRestored(t *testing.T, h *home, run, before string) {
	require.JSONEq(t, before, h.ok("runs", "show", run, "--json"))
	require.Contains(t, h.artifact(parse[document](t, before).Trials[0], "diff.patch"), "+def _sum_of")
	require.True(t, *parse[document](t, h.ok("rescore", run, "--json")).Trials[0].Performed)
}

func TestTheDocumentedBackupOfAHomeRestores(t *testing.T) {
	h := newHome(t).onPath()
	run := h.shell(rename, "--stages", "pyrefactor").RunID
	before := h.ok("runs", "show", run, "--json")
	require.False(t, h.servicesRunning())
	h.script(documented(t, "Back up a home"))
	restored := anotherHome(t, h)
	restored.script(documented(t, "Restore a home"))
	requireRestored(t, restored, run, before)
}

// guest is another home, whose outside services are a new database and bucket of this server's.
func (s *server) guest(t *testing.T, name string) *home {
	postgres := parse[local.Endpoint](t, s.read("services/postgres/endpoint.json"))
	minio := parse[local.Endpoint](t, s.read("services/minio/endpoint.json"))
	h := anotherHome(t, s.home)
	h.script(`psql "$1" -c "CREATE DATABASE $2"`, postgres.DatabaseURL(), name)
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "plugins/benchmarks/toy"), os.DirFS("testdata/toy")))
	h.env = append(h.env,
		"ASSAY_DATABASE_URL="+strings.Replace(postgres.DatabaseURL(), "/postgres?", "/"+name+"?", 1),
		"ASSAY_S3_ENDPOINT=http://"+minio.Address(), "ASSAY_S3_BUCKET="+name,
		"ASSAY_S3_ACCESS_KEY="+minio.User, "ASSAY_S3_SECRET_KEY="+minio.Password,
		"HOME="+h.dir)
	return h
}

// testdata/older is what an earlier build stored for one run. Never make it again: every later build must open it.
func TestUpgradeAndTheDocumentedBackupOfOutsideServices(t *testing.T) {
	provider := newHome(t).serve()
	older, err := filepath.Abs("testdata/older")
	require.NoError(t, err)
	upgraded := provider.guest(t, "upgraded")
	upgraded.script(`psql --quiet --set ON_ERROR_STOP=1 --file "$1/database.sql" "$ASSAY_DATABASE_URL"
		assay storage mc mirror "$1/objects" assay/upgraded`, older)
	run := parse[struct{ Items []document }](t, upgraded.ok("runs", "--json")).Items[0].ID
	before := upgraded.ok("runs", "show", run, "--json")
	require.Equal(t, "judged null true null null not_measured", verdicts(parse[document](t, before).Trials[0]))

	upgraded.script(documented(t, "Back up outside services"))
	restored := provider.guest(t, "restored")
	// As on a managed server, whose administrator has enabled pgvector for a user who may not.
	url := restored.script(`psql --quiet --set ON_ERROR_STOP=1 "$ASSAY_DATABASE_URL" -c 'CREATE EXTENSION vector' \
			-c "CREATE ROLE team LOGIN PASSWORD 'secret'" -c 'ALTER DATABASE restored OWNER TO team'
		printf 'postgres://team:secret@%s' "${ASSAY_DATABASE_URL#*@}"`)
	restored.env = append(restored.env, "ASSAY_DATABASE_URL="+url)
	restored.script(documented(t, "Restore outside services"))
	requireRestored(t, restored, run, before)

	restored.script(
		`psql "$ASSAY_DATABASE_URL" -c 'INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)'`)
	restored.refused("from a newer Assay", "runs")
}
