package e2e

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/deploy/local"
	"assay/openapi/client"
)

func (s *server) database() *pgx.Conn {
	conn, err := pgx.Connect(s.t.Context(),
		parse[local.Endpoint](s.t, s.read("services/postgres/endpoint.json")).DatabaseURL())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close(s.t.Context()) })
	return conn
}

// BenchmarkStoredTrials reads from 91 runs of 1,099 trials, each a copy of a real
// record. The CSV's baseline is Postgres giving the same records as they are.
func BenchmarkStoredTrials(b *testing.B) {
	s := newHome(b).serve()
	s.ok(toy("--agent", "oracle")...)
	db := s.database()
	for _, sql := range []string{
		`INSERT INTO runs (id, status, queue, settings, traceparent)
			SELECT gen_random_uuid(), status, queue, settings, traceparent FROM runs, generate_series(1, 91)`,
		`INSERT INTO trials (id, run_id, position, task, phase, record)
			SELECT gen_random_uuid(), r.id, n, task, phase, record || jsonb_build_object(
				'id', gen_random_uuid(), 'runId', r.id, 'taskKey', 'task/' || n, 'pairKey', 'task/' || n,
			'clusterKey', (n / 3)::text,
				'facets', jsonb_build_object('repository', (n % 18)::text, 'type', (n % 6)::text),
			'verified', random() < 0.5)
			FROM trials t, runs r, generate_series(1, 1099) n WHERE r.id <> t.run_id ORDER BY r.seq, n`,
		"VACUUM ANALYZE",
	} {
		_, err := db.Exec(b.Context(), sql)
		require.NoError(b, err)
	}
	runs := parse[client.RunPage](b, s.get("/api/runs")).Items
	for _, c := range [][2]string{
		{"page-of-runs", "/api/runs"}, {"compare-two-runs", "/api/compare?runs=" + runs[0].ID + "," + runs[1].ID},
		{"whole-csv", "/api/runs.csv"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				resp, err := s.client().Get(s.url + c[1])
				require.NoError(b, err)
				require.Equal(b, http.StatusOK, resp.StatusCode)
				n, err := io.Copy(io.Discard, resp.Body)
				require.NoError(b, err)
				require.NoError(b, resp.Body.Close())
				b.SetBytes(n)
			}
		})
	}
	b.Run("baseline-postgres-copy", func(b *testing.B) {
		for b.Loop() {
			_, err := db.PgConn().CopyTo(b.Context(), io.Discard, "COPY trials (record) TO STDOUT")
			require.NoError(b, err)
		}
	})
}

// BenchmarkArchiveMemory imports a run and exports it again, once whatever the
// benchtime, and reports the peak resident memory of the server and of the
// command. Its logs hardly compress. The baseline is a run of 2 MB.
func BenchmarkArchiveMemory(b *testing.B) {
	for _, c := range []struct {
		name     string
		logBytes int64
	}{{"baseline-2MB", 50_000}, {"2GB", 50_000_000}} {
		b.Run(c.name, func(b *testing.B) {
			h := newHome(b)
			in, out := filepath.Join(h.cwd, "in.zip"), filepath.Join(h.cwd, "out.zip")
			id := writeLargeArchive(b, in, 40, c.logBytes)
			for _, args := range [][]string{{"import", in}, {"export", id, "--zip", out}} {
				s, cmd, start := h.serve(), h.command(args...), time.Now()
				output, err := cmd.CombinedOutput()
				require.NoError(b, err, "%s", output)
				b.ReportMetric(time.Since(start).Seconds(), args[0]+"-s")
				b.ReportMetric(s.memoryMB("VmHWM"), args[0]+"-server-MB")
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6,
					args[0]+"-command-MB")
				s.signal(syscall.SIGINT)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func writeLargeArchive(b *testing.B, path string, trials int, logBytes int64) (id string) {
	id = uuid.NewString()
	log := func(string, string) (io.ReadCloser, error) {
		r, w := io.Pipe()
		go func() {
			buffered := bufio.NewWriter(w)
			_, err := io.CopyN(base64.NewEncoder(base64.StdEncoding, buffered), rand.NewChaCha8([32]byte{}),
				logBytes/4*3)
			w.CloseWithError(errors.Join(err, buffered.Flush()))
		}()
		return r, nil
	}
	hash := sha256.New()
	text, _ := log("", "")
	_, err := io.Copy(hash, text)
	require.NoError(b, err)
	file, err := os.Create(path)
	require.NoError(b, err)
	defer file.Close()
	_, err = archive.Write(file, archive.Source{
		Runs: []archive.Run{
			{
				ID: id, Status: "completed", Evidence: archive.Whole,
				Settings: []byte(`{"request": {"repeats": 1, "timeoutSeconds": 1}}`),
			},
		},
		Imported: map[string]bool{id: true}, Open: log,
		Events: func(string, func(json.RawMessage) error) error { return nil },
		Trials: func(_ string, each func(archive.Trial) error) (err error) {
			for i := 1; i <= trials && err == nil; i++ {
				err = each(archive.Trial{Phase: "agent", Task: []byte("{}"), Record: []byte(marshal(result.Trial{
					ID: uuid.NewString(), RunID: id, TaskKey: "task", Repeat: i, Status: result.Stopped,
					ArtifactPrefix: artifacts.TryPrefix(id, "task", i, 1),
					Artifacts: []result.Artifact{
						{Name: result.TerminalFile, Size: logBytes, SHA256: fmt.Sprintf("%x", hash.Sum(nil))},
					},
					Provenance: result.Provenance{Plugins: map[string]string{}, Toolchain: map[string]string{}},
				}))})
			}
			return err
		},
	}, archive.Options{Scratch: b.TempDir()})
	require.NoError(b, err)
	return id
}
