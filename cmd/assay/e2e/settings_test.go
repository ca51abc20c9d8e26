package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
	s.expect(http.StatusOK, "PUT", path, `{"prompt": "Be brief. {{.Instruction}}", "passed": "workspace_changed",`+
		` "options": {"pyrefactor": {"newName": "_other"}}}`)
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

	for query, want := range map[string]int{
		"q=TOY+command": 2, "q=" + plain[24:]: 1, "q=%25": 0, "q=%00": 0, "status=queued": 0, "agent=noop": 0,
		"benchmark=toy": 2,
	} {
		require.Len(t, parse[client.RunPage](t, s.get("/api/runs?"+query)).Items, want, query)
	}
}

func TestABrowserTradesTheTokenForACookie(t *testing.T) {
	h := newHome(t)
	h.env = append(h.env, "ASSAY_TOKEN=open sesame")
	s := h.serve("--role", "api").stranger()
	for _, path := range []string{
		"/api/runs", "/mcp", "/openapi.json", "/x/../api/runs", "/%61pi/runs",
		"/api/trials/x/artifacts/..%2F..%2F..%2F..%2Fx",
	} {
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
	require.Contains(t, s.expect(http.StatusOK, "GET", "/api/services", "", "Cookie", header),
		"no process has the role scheduler or agent or evaluator")
	s.expect(http.StatusForbidden, "POST", "/api/runs", "{}", "Cookie", header, "Origin", "http://127.0.0.1:1")
	s.expect(http.StatusForbidden, "GET", "/api/runs", "", "Cookie", header, "Sec-Fetch-Site", "same-site")
}

func TestOverridesThatWouldSpoilARunAreRefused(t *testing.T) {
	h := newHome(t)
	h.write("plugins/evaluation/own/plugin.yaml", "{apiVersion: 1, version: '1', module: run.sh, metric: {options: "+
		"{most: A limit., other: Anything., depth: A count.}, optionTypes: {depth: integer}}}")
	h.write("plugins/evaluation/own/run.sh", "#!/bin/sh\n")
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest,
		strings.Replace(h.read(manifest), "  performed:", "    - {metric: own, options: {most: 3}}\n  performed:", 1))
	s := h.serve("--role", "api")
	const path = "/api/benchmarks/toy/settings"
	for body, want := range map[string]string{
		`{"prompt": ""}`:                                       "the prompt is blank",
		`{"prompt": "\ufeff \r\n\t"}`:                          "the prompt is blank",
		`{"prompt": "{{/* all */}} "}`:                         "for the task shop/rename the prompt is blank",
		`{"prompt": "{{if .PairKey}}{{.Instruction}}{{end}}"}`: "for the task shop/rename the prompt is blank",
		`{"options": {"pytest_suite": {"timeoutSeconds": "60"}}}`: "pytest_suite: option timeoutSeconds has a JSON " +
			"string where it needs a whole number",
		`{"options": {"pytest_suite": {"args": "-x"}}}`: "option args has a JSON string where it " +
			"needs a list",
		`{"options": {"pytest_suite": {"env": {"A": 1}}}}`:     "has a JSON number where it needs a string",
		`{"options": {"pytest_suite": {"timeoutSeconds": 0}}}`: "must be above 0",
		`{"options": {"pyrefactor": {"type": "Rename"}}}`:      "for the task shop/rename: option type",
		`{"options": {"pyrefactor": {"newName": null}}}`:       "newName",
		`{"options": {"own": {"most": "3"}}}`: "own: option most is a string where the " +
			"benchmark has a number",
		`{"options": {"own": {"depth": 1.5}}}`: "own: option depth is a number where it needs " +
			"a whole number",
		`{"passed": "pyrefactor.detectons == 1"}`: "detectons",
	} {
		status, text := s.request("PUT", path, body)
		if assert.Equal(t, http.StatusUnprocessableEntity, status, body) {
			assert.Contains(t, text, want)
		}
	}
	require.Contains(t, s.get(path), `"overrides":{}`)
	s.expect(http.StatusOK, "PUT", path, `{"options": {"own": {"most": 4.5, "other": [], "depth": 2},`+
		` "pytest_suite": {"args": ["-x"], "timeoutSeconds": null}}}`)

	// An earlier release stored these.
	c := &cluster{home: h}
	for value, want := range map[string]string{
		`{"prompt": " "}`: "blank", `{"prompt": "{{\"\"}}"}`: "blank",
		`{"options": {"pytest_suite": {"args": 1}}}`: "needs a list",
	} {
		_, err := c.database().Pool.Exec(t.Context(), "UPDATE overrides SET value = $1",
			`{"formatVersion": 1, "value": `+value+`}`)
		require.NoError(t, err)
		require.Contains(t, s.expect(http.StatusUnprocessableEntity, "POST", "/api/runs",
			`{"benchmark": "toy", "agent": "noop"}`), want)
		s.get(path)
	}
	s.expect(http.StatusOK, "DELETE", path, "")
}

func TestSettingsAreNotSavedOverAChangeThatWasNotSeen(t *testing.T) {
	s := newHome(t).serve("--role", "api")
	for path, field := range map[string]string{
		"/api/settings": `"repeats": 3`, "/api/benchmarks/toy/settings": `"prompt": "Go."`,
	} {
		revision := func() string { return parse[struct{ Revision string }](t, s.get(path)).Revision }
		put := func(status int, revision string) {
			s.expect(status, "PUT", path, fmt.Sprintf(`{%s, "revision": %q}`, field, revision))
		}
		first := revision()
		put(http.StatusConflict, "0123")
		put(http.StatusOK, first)
		put(http.StatusConflict, first)
		seen := revision()
		s.expect(http.StatusOK, "PUT", path, "{}")
		put(http.StatusConflict, seen)
		require.Contains(t, s.get(path), `"overrides":{}`)
		put(http.StatusOK, revision())
		require.Len(t, parse[struct{ Overrides map[string]any }](t, s.get(path)).Overrides,
			1, "the revision is not stored")
	}
}

func TestALowerCapNamesWhatWouldGoAndNeedsConsent(t *testing.T) {
	h := newHome(t)
	s := h.serve()
	var runs []string
	for range 3 {
		runs = append(runs, s.shell("yes | head -c 1000000", "--stages", quick).RunID) // about 1.5 MB
	}
	put := func(status int, limit int, discard ...string) string {
		return s.expect(status, "PUT", "/api/settings",
			marshal(map[string]any{"retentionBytes": limit, "discard": discard}))
	}
	s.expect(http.StatusOK, "PUT", "/api/settings", `{"retentionBytes": 100000000}`)
	refusal := s.expect(http.StatusConflict, "PUT", "/api/settings", `{"retentionBytes": 4000000}`)
	require.Contains(t, refusal, runs[0])
	require.NotContains(t, refusal, runs[1])
	put(http.StatusConflict, 1, runs[:2]...)
	require.EqualValues(t, 100000000, parse[client.PreferenceLayers](t, s.get("/api/settings")).
		Effective.RetentionBytes)

	loss := parse[client.EvidenceLoss](t,
		s.expect(http.StatusOK, "POST", "/api/settings/check", `{"retentionBytes": 1}`))
	require.Len(t, loss.Runs, 3)
	require.Greater(t, loss.Bytes, int64(4000000))
	for i, run := range loss.Runs {
		require.Equal(t, runs[i], run.ID)
		require.Equal(t, i == 2, run.Later)
	}

	// A reset lowers the cap too, if config.yaml has a lower one.
	h.write("config.yaml", "retention: {evidence: 1KiB}")
	h.serve("--role", "api").expect(http.StatusConflict, "PUT", "/api/settings", "{}")
	require.NotContains(t, put(http.StatusOK, 4000000, runs[0]), "discard")
	put(http.StatusOK, 4000000)
}
