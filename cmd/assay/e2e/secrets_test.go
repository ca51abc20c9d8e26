package e2e

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

const licence = "Licence-0123456789"

// licensedHost has an agent with two secrets. The toy's code holds the value of the second.
func (c *cluster) licensedHost(model http.Handler) (*home, *receiver) {
	h := c.host("")
	h.ownAgent("  secrets: [LICENCE, PLAN]\n  setups: [s1, s1_eval]\n")
	h.env = append(h.env, "LICENCE="+licence, "PLAN=discount")
	return h, h.useProvider(model)
}

func (s *server) submitOwn(setup string) string {
	body := marshal(map[string]any{
		"benchmark": "toy", "agent": "own", "provider": "openrouter", "model": "m", "setup": setup,
	})
	return parse[client.Run](s.t, s.expect(http.StatusCreated, "POST", "/api/runs", body)).ID
}

// requireNoLicence looks in a run's records, events and artifacts.
func (s *server) requireNoLicence(run string) {
	seen := map[string]string{
		"events": s.get("/api/runs/" + run + "/events"), "run": s.get("/api/runs/" + run),
		"records": marshal(s.trials(run)),
	}
	for _, trial := range s.trials(run) {
		for _, a := range trial.Artifacts {
			seen[a.Name] = s.get("/api/trials/" + trial.ID + "/artifacts/" + a.Name)
		}
	}
	for name, text := range seen {
		require.NotContains(s.t, text, licence, name)
	}
}

func TestASecretIsInNoPatchViewOrLogOfAnEvaluatorThatLacksIt(t *testing.T) {
	c := newCluster(t)
	const spill = `echo "KEY = '$LICENCE'" > key.py; printf '\0\1%s\2' "$LICENCE" > key.bin
		mkdir "in-$LICENCE"; echo x > "in-$LICENCE/f"
		ln -s "$LICENCE" link; mkfifo "pipe-$LICENCE"
		mkdir -p "by-$LICENCE/__pycache__"; touch "by-$LICENCE/__pycache__/f"
		(head -c 1048566 /dev/zero | tr '\0' x; echo "$LICENCE") > long.txt
		echo 'import sys; print(open("key.py").read(), open("key.bin", "rb").read(), file=sys.stderr)' >> shop.py
		sed -i 's/- discount/+ discount/' shop.py`
	h, spans := c.licensedHost(calls("sh", spill, waitForGo))
	agent := h.serve("--role", "api,agent")
	evaluator := c.host("").serve("--role", "scheduler,evaluator")
	run := agent.submitOwn("s1")
	agent.awaitFile("started")
	route := "/api/trials/" + c.api.trials(run)[0].ID
	for _, view := range []string{"/diff", "/files", "/files?path=key.py", "/files?path=link"} {
		text := c.api.get(route + view)
		require.NotContains(t, text, licence, view)
		require.Contains(t, text, "[redacted]", view)
	}
	require.NotContains(t, c.api.get(route+"/files?path=long.txt"), licence[:8], "the view ends inside the secret")
	agent.letGo()

	trial := c.api.finish(run)[0]
	require.Equal(t, "judged false false false false", strings.Join(strings.Fields(verdicts(trial))[:5], " "),
		trial.Message)
	c.api.requireNoLicence(run)
	c.write("diff.patch", c.artifact(trial, "diff.patch"))
	applied := c.sh(`cp -r plugins/benchmarks/toy/repo applied; cd applied; git apply ../diff.patch; ` +
		`cat key.py key.bin; readlink link; ls -d in-*; grep '+ d' shop.py`)
	require.Equal(t, "KEY = '[redacted]'\n\x00\x01[redacted]\x02[redacted]\nin-[redacted]\n"+
		"    return _total(prices) + discount", applied)
	require.Contains(t, c.artifact(trial, "eval/pytest_suite.log"), "KEY = '[redacted]'",
		"the tests ran on the stored patch")

	c.ok("export", run, "--zip", filepath.Join(c.dir, "run.zip"))
	archive, err := zip.OpenReader(filepath.Join(c.dir, "run.zip"))
	require.NoError(t, err)
	defer archive.Close()
	for _, f := range archive.File {
		in, err := f.Open()
		require.NoError(t, err)
		text, err := io.ReadAll(in)
		require.NoError(t, err)
		require.NotContains(t, string(text), licence, f.Name)
	}
	agent.signal(syscall.SIGTERM)
	require.NotContains(t, agent.logs()+evaluator.logs()+fmt.Sprint(spans.spans), licence)
}

func TestASecretThatAPatchPutsTogetherOrAProviderQuotesIsHiddenToo(t *testing.T) {
	c := newCluster(t)
	model := calls("sh", `echo "raise Exception('$(echo "$LICENCE" | rev)'[::-1])" >> shop.py; ./eval.sh`)
	refusing := make(chan struct{})
	h, spans := c.licensedHost(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-refusing:
			http.Error(w, "no credit for "+licence, http.StatusPaymentRequired)
		default:
			model.ServeHTTP(w, r)
		}
	}))
	s := h.serve()
	run := s.submitOwn("s1_eval")
	trial := s.finish(run)[0]
	s.requireNoLicence(run)
	for _, log := range []string{"eval/pytest_suite.log", "selfcheck/1/eval/pytest_suite.log"} {
		require.Contains(t, s.artifact(trial, log), "Exception: [redacted]")
	}

	close(refusing)
	run = s.submitOwn("s1")
	require.Contains(t, s.finish(run)[0].Message, "no credit for [redacted]")
	s.requireNoLicence(run)
	s.signal(syscall.SIGTERM)
	require.Contains(t, fmt.Sprint(spans.spans), "no credit for [redacted]")
	require.NotContains(t, s.logs()+fmt.Sprint(spans.spans), licence)
}
