package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/ollama/ollamatest"
	"assay/jobs/providers"
	"assay/openapi/client"
)

// asksTwice is an agent that sends a short prompt, and then one whose first message no longer fits.
const asksTwice = `python - <<'END'
import json, os, urllib.error, urllib.request
told = int(os.environ["ASSAY_CONTEXT_TOKENS"])
print("told", told)
for words in (1, told):
    messages = [{"role": "user", "content": "word " * words}, {"role": "assistant", "content": "Yes?"},
        {"role": "user", "content": "Hi"}]
    request = urllib.request.Request(os.environ["ASSAY_GATEWAY_URL"] + "/chat/completions",
        json.dumps({"messages": messages, "max_tokens": 2}).encode(),
        {"Authorization": "Bearer " + os.environ["ASSAY_GATEWAY_KEY"]})
    try:
        print("wrote", json.load(urllib.request.urlopen(request))["usage"]["completion_tokens"])
    except urllib.error.HTTPError as refusal:
        print("refused", json.load(refusal)["error"]["code"])
END
` + rename

// withoutOllama gives a home a folder of models of its own, and an address at which no Ollama listens.
func (h *home) withoutOllama(t *testing.T) {
	h.write("config.yaml", fmt.Sprintf("providers: {ollama: {baseUrl: %q}}\nretrieval: {modelDir: %q}\n",
		ollamatest.Nowhere(t), filepath.Join(h.dir, "models")))
}

func onOllama(model, script string, flags ...string) []string {
	return toy(append(flags, "--agent", "command", "--command", script, "--provider", "ollama", "--model", model)...)
}

func TestACommandStartsOllamaPullsTheModelAndKeepsItsContext(t *testing.T) {
	h := newHome(t)
	h.withoutOllama(t)
	open := make(chan struct{})
	close(open)
	model := ollamatest.Registry(t, ollamatest.Start(t), open)

	out := h.assay(onOllama(model, asksTwice)...)
	require.Zero(t, out.code, out.stderr)
	require.Contains(t, out.stderr, "[####################] 100% of ")
	trial := parse[document](t, out.stdout).Trials[0]
	require.Equal(t, verified, verdicts(trial))
	require.Equal(t, "told 8192\r\nwrote 2\r\nrefused context_length_exceeded\r\n", h.artifact(trial, "terminal.log"))
	require.Contains(t, marshal(trial.Provenance), "Q8_0")

	require.Equal(t, strings.TrimPrefix(model, "http://"), strings.TrimSpace(h.ok("models", "ollama")))
	require.Contains(t, h.ok("ollama", "list"), ollamatest.Model)
}

func TestAServerPullsInTheBackgroundAndKeepsARunToItsWeights(t *testing.T) {
	h := newHome(t)
	h.withoutOllama(t)
	release := make(chan struct{})
	model := ollamatest.Registry(t, ollamatest.Start(t), release)
	// No process runs agents yet, so the run waits.
	s := h.serve("--role", "api,scheduler,evaluator")

	s.refused("check the name and its tag", onOllama(model+"0", "true")...)
	request := marshal(map[string]any{
		"benchmark": "toy", "agent": "command", "command": "true", "provider": "ollama", "model": model,
	})
	refusal := s.expect(http.StatusUnprocessableEntity, "POST", "/api/runs", request)
	require.Contains(t, refusal, providers.ErrNotPulled.Error())

	// A command follows the server's pull, and then submits again.
	cmd := h.command(onOllama(model, "true", "--context-tokens", "9000")...)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, cmp.Or(err, cmd.Start()))
	lines := bufio.NewReader(stderr)
	first, _ := lines.ReadString('\n')
	require.Equal(t, "pulling "+model+"\n", first)
	close(release)
	rest, _ := io.ReadAll(lines)
	require.Error(t, cmd.Wait())
	require.Contains(t, string(rest), "has a context of 8192 tokens")
	s.refused("cannot think", onOllama(model, "true", "--reasoning-effort", "high")...)
	s.refused("is quantized as Q8_0", onOllama(model, "true", "--quantization", "fp8")...)
	run := parse[client.Run](t, s.expect(http.StatusCreated, "POST", "/api/runs", request))

	h.write("Modelfile", "FROM "+model+"\nSYSTEM Another model.\n")
	h.ok("ollama", "create", model, "--file", filepath.Join(h.dir, "Modelfile"))
	h.serve("--role", "agent")
	trial := s.finish(run.ID)[0]
	require.Equal(t, "error null null null null provider_failed", verdicts(trial))
	require.Contains(t, marshal(trial), "when the run was submitted")
}
