package e2e

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

const providerKey = "sk-or-the-real-key-0123456789"

func TestTheLiveBenchmarkIsControlled(t *testing.T) {
	s := newHome(t).serve()
	for agent, want := range map[string]string{"oracle": verified, "noop": noChange} {
		trials := parse[document](t, s.ok("run", "--json", "--benchmark", "pyrefactor-live", "--agent", agent)).Trials
		require.Len(t, trials, 4)
		for _, trial := range trials {
			require.Equal(t, want, verdicts(trial), "%s: %s", trial.TaskKey, trial.Message)
			require.True(t, *trial.Provenance.DataMatchesPin)
			require.Equal(t, client.TrialEvidenceFullSuite, trial.Evidence)
		}
	}
	slip := parse[document](t,
		s.ok("run", "--json", "--benchmark", "pyrefactor-live", "--task", "*/rename-*", "--agent", "command",
			"--command", `sed -i "s/_get_factory/_pop_factory/; s/kwargs.pop('factory'/kwargs.get('factory'/" `+
				`toolz/dicttoolz.py`)).Trials[0]
	require.Equal(t, "judged false true false false tests_regressed", verdicts(slip))
}

// receiver is an OTLP endpoint.
type receiver struct {
	mu    sync.Mutex
	spans []*trace.Span
	// metrics has the last point of each, by its name and its attributes' values.
	metrics map[string]int64
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if req.URL.Path == "/v1/metrics" {
		r.takeMetrics(w, req)
		return
	}
	var export collector.ExportTraceServiceRequest
	data, err := io.ReadAll(req.Body)
	if err != nil || req.URL.Path != "/v1/traces" || proto.Unmarshal(data, &export) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range export.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			r.spans = append(r.spans, scope.Spans...)
		}
	}
}

// paths gives each span of a trace by the names that lead to it.
func (r *receiver) paths(traceID string) (paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	byID := map[string]*trace.Span{}
	for _, s := range r.spans {
		if hex.EncodeToString(s.TraceId) == traceID {
			byID[string(s.SpanId)] = s
		}
	}
	for _, s := range byID {
		path := s.Name
		for s = byID[string(s.ParentSpanId)]; s != nil; s = byID[string(s.ParentSpanId)] {
			path = s.Name + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

// useProvider points openrouter at a local server, in files as Windows saves them.
func (h *home) useProvider(model http.Handler) *receiver {
	spans := &receiver{}
	// What Assay asks at submission is kept from the model.
	routes := http.NewServeMux()
	routes.Handle("GET /v1/models/", http.NotFoundHandler())
	routes.Handle("GET /v1/models", model)
	routes.Handle("/", scripted.PastPreflight(model))
	provider, otlp := httptest.NewServer(routes), httptest.NewServer(spans)
	h.t.Cleanup(provider.Close)
	h.t.Cleanup(otlp.Close)
	h.write("config.yaml", "\ufeffproviders:\r\n  openrouter:\r\n    baseUrl: "+provider.URL+"/v1\r\n")
	h.write(".env", "\ufeffOPENROUTER_API_KEY=\""+providerKey+"\"\r\n\r\nexport OTEL_EXPORTER_OTLP_ENDPOINT="+
		otlp.URL+"\r\n")
	return spans
}

func TestCopilotFromTheReadmesCurlLine(t *testing.T) {
	h := newHome(t)
	model := &scripted.Model{Script: func(req scripted.Request) scripted.Answer {
		if req.ToolResults() > 0 {
			return scripted.Answer{Text: "Renamed it."}
		}
		return scripted.Answer{Tool: "bash", Arguments: arguments{
			"description": "rename", "initial_wait": copilotWait,
			"command": "sed -i s/_get_factory/_pop_factory/ toolz/dicttoolz.py && python -m pytest -q | tail -1; env",
		}}
	}}
	spans := h.useProvider(model)
	s := h.serve()

	readme, err := os.ReadFile("../../../README.md")
	require.NoError(t, err)
	line := regexp.MustCompile(`(?m)^bin/assay token .*curl (?:.*\\\n)*.*"copilot".*$`).FindString(string(readme))
	require.Contains(t, line, "http://127.0.0.1:3000")
	submit := exec.Command("sh",
		"-c", strings.NewReplacer("http://127.0.0.1:3000", s.url, "bin/assay", binary).Replace(line))
	submit.Env = h.env
	answer, err := submit.Output()
	require.NoError(t, err)
	trial := s.finish(parse[client.Run](t, string(answer)).ID)[0]
	require.Equal(t, verified, verdicts(trial), "%s\n%s", trial.Message, s.artifact(trial, "terminal.log"))

	requests := model.Requests()
	require.EqualValues(t, len(requests)*scripted.TokensInput, *trial.TokensInput)
	require.EqualValues(t, len(requests)*scripted.TokensOutput, *trial.TokensOutput)
	require.Equal(t, "Bearer "+providerKey, requests[0].Header.Get("Authorization"))
	require.Contains(t, marshal(requests[0].Messages), "_pop_factory")
	require.Contains(t, marshal(requests[len(requests)-1].Messages), "180 passed")
	require.NotContains(t, requests[0].ToolNames(), "task")
	require.NotContains(t, requests[0].ToolNames(), "web_fetch")

	// As a user would: the printed variables, and mc.
	mc := parse[struct{ MC string }](t, s.ok("storage", "--json")).MC
	script := s.ok("storage") + `"$0" --config-dir "$1" --quiet cp --recursive "assay/assay/$2" "$1/out/" ` +
		`>/dev/null; cd "$1/out"; find . -type f | sort; cat diff.patch *.* eval/*.log`
	evidence, err := exec.Command("sh", "-ec", script, mc, t.TempDir(), trial.ArtifactPrefix).CombinedOutput()
	require.NoError(t, err, "%s", evidence)
	for _, want := range []string{
		"./prompt.md", "./terminal.log", "./terminal.timing", "./events.jsonl", "./result.json",
		"./eval/pytest_suite.log", "+def _pop_factory", "Renamed it.",
	} {
		require.Contains(t, string(evidence), want)
	}
	require.NotContains(t, string(evidence), h.cwd, "no path of the host")

	s.signal(syscall.SIGTERM)
	const root = "POST /api/runs > submit run > "
	require.Subset(t, spans.paths(trial.TraceID), []string{
		root + "job baseline > baseline pytest_suite", root + "job agent > chat " + *trial.Model,
		root + "job evaluate > stage pyrefactor", root + "job evaluate > stage pytest_suite",
	})
	require.NotContains(t, string(evidence)+s.logs()+fmt.Sprint(spans.spans), providerKey)
}

func TestAFailedProviderIsAnErrorAndItsKeyStaysHidden(t *testing.T) {
	h := newHome(t)
	spans := h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, `{"error":{"message":"no such key: `+r.Header.Get("Authorization")+`"}}`, http.StatusUnauthorized)
	}))
	out := h.assay(toy("--agent", "copilot", "--provider", "openrouter", "--model", "m", "--stages", quick)...)
	require.Equal(t, 1, out.code)
	trial := parse[document](t, out.stdout).Trials[0]
	require.Contains(t, out.stderr, "the run is paused")
	require.Equal(t, "error null null null null provider_failed", verdicts(trial))
	require.Contains(t, trial.Message, "no such key")
	everything := out.stdout + out.stderr + h.artifact(trial, "terminal.log") + h.artifact(trial, "events.jsonl") +
		fmt.Sprint(spans.spans)
	require.NotContains(t, everything, providerKey)
}
