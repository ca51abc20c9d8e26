package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/archive"
	"assay/deploy/local"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
	"assay/rag/ragtest"
)

// testdata/released is what the first release stored and answered. Never make it again: every later build must open it.
const (
	releasedPaidRun    = "01a2cb72-ce35-7e78-ad1b-7ef1d4758d0d"
	releasedStoppedRun = "01a2cb72-dac3-717f-9993-613bbdf56dd2"
	// releasedOpenRun was under way at shutdown: its first agent had finished, and its second had not begun.
	releasedOpenRun  = "01a2cb72-eee8-751d-88ed-8b369a4cfb17"
	releasedCampaign = "01a2cb72-dc23-7f3f-9658-99697e5bb44d"
	releasedArchive  = "01a2cb72-e323-75c3-a737-0d04846077d5"
	releasedIndex    = "67d81092"
	// releasedAudit is the one answer that must differ: a finding holds only for the version that made it.
	releasedAudit = "/api/benchmarks/toy/audit"
)

func releasedPath(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata/released", name))
	require.NoError(t, err)
	return path
}

func releasedFile(t *testing.T, name string) string {
	data, err := os.ReadFile(releasedPath(t, name))
	require.NoError(t, err)
	return string(data)
}

// releasedHome unpacks the home, and loads its database. No Assay of today has opened it.
func releasedHome(t *testing.T) *home {
	h := newHome(t).onPath()
	require.NoError(t, os.RemoveAll(filepath.Join(h.dir, "plugins")))
	h.script(`tar -xzpf "$1" -C "$ASSAY_HOME"`, releasedPath(t, "home.tar.gz"))
	options := local.Options{Dir: filepath.Join(h.dir, "services"), Tools: tooltest.Store(), Progress: func(string) {}}
	postgres, err := local.Acquire(t.Context(), local.Postgres, options)
	require.NoError(t, err)
	defer postgres.Close()
	h.script(`pg_restore --exit-on-error --dbname "$1" "$2"`, postgres.DatabaseURL(), releasedPath(t, "database.dump"))
	return h
}

// withoutNewFields removes from a JSON value the fields that the release's did not have.
func withoutNewFields(today, released any) any {
	switch today := today.(type) {
	case map[string]any:
		fields, _ := released.(map[string]any)
		for name := range today {
			if old, known := fields[name]; known {
				today[name] = withoutNewFields(today[name], old)
			} else {
				delete(today, name)
			}
		}
	case []any:
		items, _ := released.([]any)
		for i := range min(len(today), len(items)) {
			today[i] = withoutNewFields(today[i], items[i])
		}
	}
	return today
}

func requireAsReleased(t *testing.T, released, today, what string) {
	t.Helper()
	want := parse[any](t, released)
	require.Equal(t, want, withoutNewFields(parse[any](t, today), want), what)
}

// requireAnswers asks again what the release was asked about a subject, or about all.
// It also downloads every file that a trial lists, and returns how many there were.
func (s *server) requireAnswers(t *testing.T, about string) (files int) {
	type rawFields = map[string]json.RawMessage
	for path, released := range parse[rawFields](t, releasedFile(t, "answers.json")) {
		if !strings.Contains(path, about) || path == releasedAudit {
			continue
		}
		today := s.get(path)
		if strings.HasSuffix(path, "/events") {
			var events []string
			for line := range strings.Lines(today) {
				if data, ok := strings.CutPrefix(line, "data: "); ok {
					events = append(events, data)
				}
			}
			today = "[" + strings.Join(events, ",") + "]"
		}
		if strings.HasSuffix(path, "/settings") {
			// The rest of the answer is today's defaults and help texts.
			released = fmt.Appendf(nil, `{"overrides": %s}`, parse[rawFields](t, string(released))["overrides"])
		}
		requireAsReleased(t, string(released), today, path)
		if !strings.HasSuffix(path, "/trials") {
			continue
		}
		for _, trial := range parse[client.TrialPage](t, today).Items {
			for _, a := range trial.Artifacts {
				content := s.get("/api/trials/" + trial.ID + "/artifacts/" + a.Name)
				require.Equal(t, a.Sha256, fmt.Sprintf("%x", sha256.Sum256([]byte(content))), a.Name)
				files++
			}
		}
	}
	return files
}

func TestAHomeOfTheReleaseOpensWholeAndItsRunsGoOn(t *testing.T) {
	h := releasedHome(t)
	models := ragtest.Manager(t, ragtest.Options())
	require.NoError(t, models.Provision(t.Context(), ragtest.Profile(t, "light"), func(string) {}))
	models.Close()

	// No worker runs yet, so nothing moves.
	s := h.serve("--role", "api")
	require.Equal(t, 78, s.requireAnswers(t, ""))
	require.Contains(t, s.get(releasedAudit), "Not audited.")
	findings, err := (&cluster{home: h}).database().Audits(t.Context(), "toy")
	require.NoError(t, err)
	require.Len(t, findings, 2)
	require.True(t, releasedFile(t, "run.zip") == s.get("/api/archives/"+releasedArchive+"/zip"))
	const query = `{"query": "sum of the prices", "limit": 3}`
	type hits struct {
		Hits []struct {
			Path, Symbol       string
			StartLine, EndLine int
		}
	}
	require.Equal(t, parse[hits](t, releasedFile(t, "search.json")),
		parse[hits](t, s.expect(http.StatusOK, "POST", "/api/indexes/"+releasedIndex+"/search", query)))
	written := s.trials(releasedOpenRun)[0]

	worker := h.serve("--role", "scheduler,agent,evaluator")
	defer worker.signal(syscall.SIGINT)
	s.ok("resume", releasedStoppedRun)
	require.Equal(t, "skipped judged", statuses(s.finish(releasedStoppedRun)))
	trials := s.finish(releasedOpenRun)
	for _, trial := range trials {
		require.Equal(t, "judged null true null null not_measured", verdicts(trial), trial.Message)
	}
	require.Equal(t, written.AgentSeconds, trials[0].AgentSeconds, "the agent that had finished did not run again")

	again := parse[document](t, s.ok("rescore", releasedPaidRun, "--json")).Trials[0]
	require.Equal(t, verified, verdicts(again), again.Message)
	require.Nil(t, s.trials(releasedPaidRun)[0].Changes)
	require.NotEmpty(t, *again.Changes, "a rescore gets the stages of today")
	require.Regexp(t, `differ in evaluator`, s.ok("compare", releasedPaidRun, again.RunID))
}

func TestArchivesOfTheReleaseImportWholeAndVerify(t *testing.T) {
	s := newHome(t).serve()
	for name, id := range map[string]string{"run.zip": releasedPaidRun, "campaign.zip": releasedCampaign} {
		path := releasedPath(t, name)
		findings := s.verify(0, path).Items
		require.NotEmpty(t, findings)
		for _, finding := range findings {
			require.Equal(t, archive.Reproduced, finding.Outcome, "%+v", finding)
		}
		s.ok("import", path)
		_, exported := s.export(id, name)
		require.True(t, releasedFile(t, name) == string(exported), "%s is exported as it came", name)
	}
	require.Positive(t, s.requireAnswers(t, releasedPaidRun+"/"))
}
