package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

// secondHome is another deployment within one test.
func secondHome(t testing.TB) *home {
	h := emptyHome(t, "second home")
	require.NoError(t, os.Symlink(tooltest.Store().Dir, filepath.Join(h.dir, "toolchains")))
	return h
}

// export returns the path and the bytes of an archive.
func (h *home) export(id, name string, flags ...string) (string, []byte) {
	h.t.Helper()
	path := filepath.Join(h.cwd, name)
	h.ok(append([]string{"export", id, "--zip", path}, flags...)...)
	data, err := os.ReadFile(path)
	require.NoError(h.t, err)
	return path, data
}

// unzipped is the text of all of an archive's files.
func unzipped(t testing.TB, data []byte) string {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	var all strings.Builder
	for _, f := range z.File {
		in, err := f.Open()
		require.NoError(t, err)
		_, err = io.Copy(&all, in)
		require.NoError(t, err)
	}
	return all.String()
}

type verification struct {
	Digest string
	Items  []archive.Finding
	Kept   []string
}

func (h *home) verify(code int, path string) verification {
	h.t.Helper()
	out := h.assay("verify", path, "--json")
	require.Equal(h.t, code, out.code, out.stderr)
	return parse[verification](h.t, out.stdout)
}

func TestAnArchiveMovesToAnotherDeployment(t *testing.T) {
	h := newHome(t)
	const manifest, key = "plugins/benchmarks/toy/plugin.yaml", "sk-a-key-of-this-host"
	plain, repo := h.read(manifest), filepath.Join(h.cwd, "private repo")
	require.NoError(t, os.CopyFS(repo, os.DirFS("testdata/toy/repo")))
	h.write(manifest, strings.Replace(plain, "path: repo", "path: "+repo, 1))
	h.write(".env", "OPENAI_API_KEY="+key)
	first := h.serve()
	run := parse[document](t,
		first.ok(toy("--agent", "command", "--command", rename+"; cat shop.py; echo "+key+" '"+h.dir+"'")...))
	path, data := first.export(run.ID, "run.zip")
	for _, private := range []string{key, h.cwd} {
		require.NotContains(t, unzipped(t, data), private)
	}
	require.Contains(t, unzipped(t, data), "def _sum_of")
	kept := parse[client.Archive](t, first.expect(http.StatusAccepted, "POST", "/api/runs/"+run.ID+"/archive", ""))
	require.Equal(t, string(data), first.get("/api/archives/"+kept.ID+"/zip"))
	require.True(t, parse[client.ImportedArchive](t, first.ok("import", path, "--json")).AlreadyHere)

	// This one has no such benchmark.
	other := secondHome(t)
	toyDir := filepath.Join(other.dir, "plugins/benchmarks/toy")
	require.NoError(t, os.Rename(toyDir, filepath.Join(other.cwd, "toy")))
	v := other.verify(0, path)
	require.Equal(t, *kept.Digest, v.Digest)
	require.Equal(t, archive.NotJudged, v.Items[0].Outcome)
	require.NoDirExists(t, filepath.Join(other.dir, "services"))
	other.refused("another archive than the one cited", "verify", path, "--digest", "sha256:00")

	second := other.serve()
	damaged := bytes.Clone(data)
	damaged[len(data)/2] ^= 0xff
	for i := range 300 {
		damaged[len(data)/3+i] ^= 0xff
	}
	for want, body := range map[string][]byte{
		"truncated": data[:len(data)-100], "damaged": damaged, "not a ZIP": []byte("a,b"),
	} {
		require.Contains(t, second.expect(http.StatusUnprocessableEntity, "POST", "/api/import", string(body)), want)
	}
	require.Empty(t, parse[client.RunPage](t, second.get("/api/runs")).Items)
	require.Empty(t, second.ok("storage", "mc", "ls", "--recursive", "assay/assay/"))

	// Without source first: its rows are all there, and it says how to get the rest.
	lean, leanData := first.export(run.ID, "lean.zip", "--without-source")
	require.NotContains(t, unzipped(t, leanData), "_sum_of")
	require.EqualValues(t,
		1, parse[client.ImportedArchive](t, second.ok("import", lean, "--json")).Items[0].Counts.Verified)
	_, again := second.export(run.ID, "lean.zip")
	require.True(t, bytes.Equal(leanData, again))
	second.refused("here without its evidence", "import", path)
	second.ok("runs", "delete", run.ID)

	for _, wasHere := range []bool{false, true} {
		require.Equal(t, wasHere, parse[client.ImportedArchive](t, second.ok("import", path, "--json")).AlreadyHere)
	}
	trial := second.trials(run.ID)[0]
	require.Equal(t, run.Trials[0].Stages, trial.Stages)
	require.Equal(t, first.artifact(trial, "diff.patch"), second.artifact(trial, "diff.patch"))
	require.Contains(t, second.artifact(trial, "terminal.log"), strings.Repeat("*", len(key)))
	second.until(run.ID, `"status":"completed"`)
	second.refused("imported run cannot be", "runs", "restart", run.ID)
	_, again = second.export(run.ID, "again.zip")
	require.True(t, bytes.Equal(data, again))

	// A new column must go into the archive, or be named here as this deployment's own.
	rows, _ := first.database().Query(t.Context(),
		"SELECT column_name FROM information_schema.columns WHERE table_name IN ('runs', 'campaigns')")
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	known := strings.ToLower(marshal([]any{archive.Run{}, archive.Campaign{}}))
	require.ElementsMatch(t, strings.Fields("seq seq stop_requested queue owner_expires_at last_event campaign_id "+
		"imported pruned_at agent_needs evaluator_needs"),
		slices.DeleteFunc(columns, func(name string) bool {
			return strings.Contains(known, `"`+strings.ReplaceAll(name, "_", "")+`"`)
		}))

	first.ok("runs", "delete", run.ID)
	require.Empty(t, first.ok("storage", "mc", "ls", "--recursive", "assay/assay/"), "a run's archives go with it")
}

func TestVerifyTellsADifferentVerdictFromADifferentEvaluator(t *testing.T) {
	h := newHome(t)
	s := h.serve()
	// The Latin-1 byte would not survive a detour through JSON.
	run := parse[document](t, s.ok(toy("--agent", "command", "--command", rename+`; printf 'caf\351' > note`)...))
	path, _ := s.export(run.ID, "run.zip")
	require.Equal(t, archive.Reproduced, s.verify(0, path).Items[0].Outcome)
	require.Len(t, parse[client.RunPage](t, s.get("/api/runs")).Items, 1, "the run that judged it again is gone")

	s.expect(http.StatusOK, "PUT", "/api/benchmarks/toy/settings", `{"options": {"pyrefactor": {"newName": "_other"}}}`)
	v := s.verify(2, path)
	require.Equal(t, archive.DifferentEvaluator, v.Items[0].Outcome)
	require.Contains(t, v.Items[0].Differences[0], "options of pyrefactor")
	require.False(t, *s.trials(v.Kept[0])[0].Performed)

	// A forger has the right hashes and tables, and the options that would bear the verdict out.
	s.request("DELETE", "/api/benchmarks/toy/settings", "")
	idle := parse[document](t, s.ok(toy("--agent", "noop")...))
	_, data := s.export(idle.ID, "idle.zip")
	forged := filepath.Join(s.cwd, "forged.zip")
	forge(t, data, forged, strings.NewReplacer(
		`"passed":false`, `"passed":true`, `"performed":false`, `"performed":true`, `"verified":false`,
		`"verified":true`,
		`"name":"result.json"`, `"name":"result.txt"`, `"performed": "pyrefactor"`, `"performed": "true"`))
	s.ok("verify", forged, "--offline")
	v = s.verify(1, forged)
	require.Equal(t, archive.DifferentVerdict, v.Items[0].Outcome)
	require.Contains(t, v.Items[0].Now, "performed=false")
	s.refused("here with other results", "import", forged)
}

// forge writes an archive again, with its rows edited.
func forge(t *testing.T, data []byte, path string, edit *strings.Replacer) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	a, err := archive.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	a.Runs[0].Settings = []byte(edit.Replace(string(a.Runs[0].Settings)))
	var out bytes.Buffer
	_, err = archive.Write(&out, archive.Source{
		Runs: a.Runs, Events: a.Events,
		Trials: func(id string, each func(archive.Trial) error) error {
			return a.Trials(id, func(t archive.Trial, _ *result.Trial) error {
				t.Record = []byte(edit.Replace(string(t.Record)))
				return each(t)
			})
		},
		Open: func(prefix, name string) (io.ReadCloser, error) {
			return z.Open(prefix + strings.Replace(name, "result.txt", "result.json", 1))
		},
	}, archive.Options{Scratch: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o644))
}

func TestRetentionPrunesOldEvidenceOnly(t *testing.T) {
	h := newHome(t)
	s := h.serve()
	var trials []client.Trial
	for range 4 {
		trials = append(trials, s.shell("yes | head -c 1000000", "--stages", quick))
	}
	imported, old, recent, last := trials[0], trials[1], trials[2], trials[3]
	path, _ := s.export(imported.RunID, "run.zip")
	s.ok("runs", "delete", imported.RunID)
	s.ok("import", path)
	before := s.get("/api/runs.csv")

	// Each run has about 1.5 MB. A scheduler prunes when it starts.
	prunedUnder := func(limit string, trial client.Trial) {
		s.expect(http.StatusOK, "PUT", "/api/settings",
			`{"retentionBytes": `+limit+`, "discard": `+marshal([]string{old.RunID, recent.RunID, last.RunID})+`}`)
		h.serve("--role", "scheduler")
		require.Eventually(t, func() bool { return s.assay("artifact", trial.ID, "terminal.log").code == 1 },
			waitLimit, 100*time.Millisecond)
		require.NotNil(t, parse[client.Run](t, s.get("/api/runs/"+trial.RunID)).PrunedAt)
	}
	prunedUnder("4000000", old)
	require.NotEmpty(t, s.artifact(recent, "terminal.log"))
	prunedUnder("1", recent)
	require.NotEmpty(t, s.artifact(last, "terminal.log"))
	require.NotEmpty(t, s.artifact(imported, "terminal.log"))
	require.Equal(t, before, s.get("/api/runs.csv"))
	s.refused("patches were pruned", "rescore", old.RunID)
	path, _ = s.export(old.RunID, "pruned.zip")
	require.Contains(t, s.verify(0, path).Items[0].Message, "pruned")
}

func TestACampaignTravelsWhole(t *testing.T) {
	h := newHome(t)
	h.withModes()
	first, second := h.serve(), secondHome(t).serve()
	campaign := parse[client.Campaign](t,
		first.ok(h.campaign("agents: [noop]\npromptModes: [lazy, full]\ntasks: {sample: 2}\nbudget: {tokens: 5}")...))
	path, data := first.export(campaign.ID, "campaign.zip")

	// Its last run is there before the others.
	part, partData := first.export(campaign.Runs[1].ID, "part.zip")
	second.ok("import", part)
	require.Equal(t, campaign.ID, parse[client.ImportedArchive](t, second.ok("import", path, "--json")).ID)
	require.Equal(t, first.get("/api/runs.csv"), second.get("/api/runs.csv"))
	require.Equal(t, first.ok("compare", campaign.ID), second.ok("compare", campaign.ID))
	require.Len(t, parse[client.Comparison](t, second.get("/api/compare?verdict=passed&runs="+campaign.ID)).Runs, 2)
	_, again := second.export(campaign.ID, "campaign.zip")
	require.True(t, bytes.Equal(data, again))
	_, again = second.export(campaign.Runs[1].ID, "part.zip")
	require.True(t, bytes.Equal(partData, again))
	require.Len(t, second.verify(0, path).Items, 4)
}
