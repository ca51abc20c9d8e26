package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestOverridesAreFrozenRecordedAndReset(t *testing.T) {
	s := newHome(t).serve()
	const path = "/api/benchmarks/toy/settings"
	for body, want := range map[string]string{
		`{"prompt": "{{.Nothing}}"}`:                  "body.prompt",
		`{"passed": "nothing"}`:                       "body.passed",
		`{"options": {"pyrefactor": {"nothing": 1}}}`: "has no option",
		`{"options": {"nothing": {"a": 1}}}`:          "has no stage",
	} {
		require.Contains(t, s.expect(http.StatusUnprocessableEntity, "PUT", path, body), want)
	}
	s.expect(http.StatusOK, "PUT", path, `{"prompt": "Be brief. {{.Instruction}}", "passed": "workspace_changed", "options": {"pyrefactor": {"newName": "_other"}}}`)
	s.expect(http.StatusOK, "PUT", "/api/settings", `{"timeoutSeconds": 777}`)
	changed := s.submit(rename, 1, quick, "pyrefactor")
	s.expect(http.StatusOK, "DELETE", path, "")
	s.expect(http.StatusOK, "PUT", "/api/settings", `{}`)
	plain := s.submit(rename, 1, quick, "pyrefactor")

	trial := s.finish(changed)[0]
	require.Contains(t, verdicts(trial), "judged true false", trial.Message)
	require.Len(t, *trial.Provenance.Overrides, 3)
	require.True(t, strings.HasPrefix(s.artifact(trial, "prompt.md"), "Be brief. Rename"))
	require.EqualValues(t, 777, parse[client.Run](t, s.get("/api/runs/"+changed)).TimeoutSeconds)

	trial = s.finish(plain)[0]
	require.True(t, *trial.Performed)
	require.Nil(t, trial.Provenance.Overrides)
	require.EqualValues(t, 1800, parse[client.Run](t, s.get("/api/runs/"+plain)).TimeoutSeconds)

	for query, want := range map[string]int{"q=TOY+command": 2, "q=" + plain[24:]: 1, "q=%25": 0, "q=%00": 0, "status=queued": 0, "agent=noop": 0, "benchmark=toy": 2} {
		require.Len(t, parse[client.RunPage](t, s.get("/api/runs?"+query)).Items, want, query)
	}
}

func TestABrowserTradesTheTokenForACookie(t *testing.T) {
	h := newHome(t)
	h.env = append(h.env, "ASSAY_TOKEN=open sesame")
	s := h.serve("--role", "api").stranger()
	for _, path := range []string{"/api/runs", "/mcp", "/openapi.json", "/x/../api/runs", "/%61pi/runs", "/api/trials/x/artifacts/..%2F..%2F..%2F..%2Fx"} {
		s.expect(http.StatusUnauthorized, "GET", path, "")
	}
	require.Equal(t, client.Session{Required: true}, parse[client.Session](t, s.get("/api/session")))
	s.expect(http.StatusUnauthorized, "POST", "/api/session", `{"token": "guess"}`)

	resp, err := http.Post(s.url+"/api/session", "application/json", strings.NewReader(`{"token": "open sesame"}`))
	require.NoError(t, err)
	defer resp.Body.Close()
	cookie := resp.Cookies()[0]
	require.True(t, cookie.HttpOnly)
	header := cookie.Name + "=" + cookie.Value
	require.Contains(t, s.expect(http.StatusOK, "GET", "/api/services", "", "Cookie", header), "no process has the role scheduler or agent or evaluator")
	s.expect(http.StatusForbidden, "POST", "/api/runs", "{}", "Cookie", header, "Origin", "http://127.0.0.1:1")
	s.expect(http.StatusForbidden, "GET", "/api/runs", "", "Cookie", header, "Sec-Fetch-Site", "same-site")
}
