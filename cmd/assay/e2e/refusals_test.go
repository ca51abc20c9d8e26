package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestBadRequestsAreRefusedBeforeAnythingIsQueued(t *testing.T) {
	s := newHome(t).serve()
	for fields, want := range map[string]string{
		`"benchmark":"nope","agent":"noop"`: `unknown benchmark "nope"; ` +
			`valid: pyrefactor-live`,
		`"agent":"nope"`:              `unknown agent "nope"; valid: `,
		`"agent":"noop","setup":"s9"`: `unknown setup "s9"; valid: s1`,
		`"agent":"copilot","provider":"nope","model":"m"`: `unknown provider "nope"; ` +
			`valid: anthropic, azure, custom`,
		`"agent":"copilot","provider":"openai","model":"m"`: "needs OPENAI_API_KEY",
		`"agent":"copilot","provider":"custom","model":"m"`: "needs ASSAY_CUSTOM_BASE_URL " +
			"and ASSAY_CUSTOM_API_KEY",
		`"agent":"copilot"`:                              "needs a provider",
		`"agent":"copilot","provider":"ollama"`:          "a model is needed",
		`"agent":"noop","provider":"ollama","model":"m"`: "uses no model",
		`"agent":"command"`:                              "needs a command",
		`"agent":"command","command":"a\u0000"`:          "NUL",
		`"agent":"noop","command":"true"`:                "takes no command",
		`"agent":"noop","tasks":["shop/*","x*"]`: `"x*" matches no task; ` +
			`valid: shop/rename`,
		`"agent":"noop","tasks":["["]`:     "not a valid pattern",
		`"agent":"noop","stages":["nope"]`: `no stage "nope"; valid: git_diff`,
		`"agent":"noop","timeout":5`: "timeout: unknown field; " +
			"valid: agent, benchmark, budget, command",
		`"agent":"noop","repeats":0`:                                          "repeats: expected number >= 1",
		`"agent":"noop","repeats":"2"`:                                        "repeats: expected integer",
		`"agent":"command","command":"` + strings.Repeat("x", 200<<10) + "\"": "over the limit of 120 KiB",
	} {
		if !strings.Contains(fields, "benchmark") {
			fields += `,"benchmark":"toy"`
		}
		problem := parse[client.ErrorModel](t,
			s.expect(http.StatusUnprocessableEntity, "POST", "/api/runs", "{"+fields+"}"))
		require.Contains(t, *problem.Detail, want)
	}
	good := `{"benchmark":"toy","agent":"noop","stages":["git_diff"]}`
	s.expect(http.StatusBadRequest, "POST", "/api/runs", "{")
	s.expect(http.StatusRequestEntityTooLarge, "POST", "/api/runs", strings.Repeat(" ", 1<<20)+good)
	s.expect(http.StatusForbidden, "POST", "/api/runs", good, "Origin", "https://a-page.example")
	s.expect(http.StatusForbidden, "POST", "/api/runs", good, "Origin", "null")
	s.expect(http.StatusForbidden, "POST", "/api/runs", good, "Host", "rebound.example")
	s.expect(http.StatusNotFound, "GET", "/api/runs/not-an-id/events", "")
	s.expect(http.StatusNotFound, "GET", "/api/nothing", "")
	s.expect(http.StatusMethodNotAllowed, "PUT", "/api/runs", "")
	s.expect(http.StatusUnprocessableEntity, "GET", "/api/runs?cursor=x", "")
	s.refused(`unknown agent "nope"`, toy("--agent", "nope")...)
	s.refused("timeoutSeconds", toy("--agent", "noop", "--timeout", "0s")...)
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)

	s.expect(http.StatusCreated, "POST", "/api/runs", "\ufeff"+good, "Origin", s.url, "Content-Type",
		"application/x-www-form-urlencoded")
}

func TestAnOpenAddressNeedsAToken(t *testing.T) {
	h := newHome(t)
	h.refused("set ASSAY_TOKEN", "serve", "--listen", "0.0.0.0:0")
	h.write(".env", "ASSAY_TOKEN=a-token")
	s := h.serve().stranger()
	s.expect(http.StatusUnauthorized, "GET", "/api/runs", "")
	s.expect(http.StatusUnauthorized, "GET", "/api/runs", "", "Authorization", "Bearer another")
	s.expect(http.StatusUnauthorized, "GET", "/api/runs", "", "Authorization", "Basic a-token")
	s.expect(http.StatusOK, "GET", "/api/runs", "", "Authorization", "bearer a-token")

	// As a proxy on this machine would pass it on.
	const list = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`
	proxied := []string{
		"Host", "assay.example", "Content-Type", "application/json", "Accept", "application/json, text/event-stream",
	}
	s.expect(http.StatusUnauthorized, "POST", "/mcp", list, proxied...)
	proxied = append(proxied, "Authorization", "Bearer a-token")
	require.Contains(t, s.expect(http.StatusOK, "POST", "/mcp", list, proxied...), "list_indexes")
	s.expect(http.StatusForbidden, "POST", "/mcp", list, append(proxied, "Origin", "https://a-page.example")...)

	s.get("/readyz")
	s.ok("runs")
}

func TestMistypedSettingsAreRefused(t *testing.T) {
	h := newHome(t)
	for text, want := range map[string]string{
		"sandbox: bubblewrap\nprovders: {}": `config.yaml: line 2: unknown key "provders"; ` +
			`valid here: concurrency, defaults, drain, limits, log, providers,`,
		"sandbox: off":                                          `sandbox is "off"; valid: bubblewrap, none`,
		"defaults: {timeout: 30}":                               "such as 90s or 30m",
		"limits: {patch: '1,5GB'}":                              "such as 64MiB",
		"providers: {mine: {keyEnv: K}}":                        "providers.mine needs baseUrl",
		"providers: {mine: {baseUrl: 'http://h', keyEnv: a-b}}": "its value goes into .env",
		"version: 2\nnewKey: 1":                                 "version is 2",
	} {
		h.write("config.yaml", text)
		h.refused(want, toy("--agent", "noop")...)
	}
	out := h.assay("doctor")
	require.Equal(t, 1, out.code)
	require.Contains(t, out.stdout, "config.yaml")

	h.write("config.yaml", "")
	h.write(".env", "A=b\nsk-a-key-with-no-name\n")
	out = h.assay("plugins")
	require.Contains(t, out.stderr, ".env: line 2 is not of the form NAME=value")
	require.NotContains(t, out.stderr, "sk-a-key")
	h.write(".env", "ASSAY_S3_ENDPOINT=http://127.0.0.1:1")
	h.refused("also needs ASSAY_S3_ACCESS_KEY", "runs")
	require.NoDirExists(t, filepath.Join(h.dir, "services"))
}

func TestTheServedDocumentIsTheCommittedOne(t *testing.T) {
	committed, err := os.ReadFile("../../../openapi/openapi.json")
	require.NoError(t, err)
	require.JSONEq(t, string(committed), newHome(t).serve().get("/openapi.json"), "run make generate")
}
