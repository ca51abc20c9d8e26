package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs/jobstest"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

// call sends a request with the token "secret", unless headers, given as pairs, say otherwise.
func call(handler http.Handler, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	req := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer secret")
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	resp := httptest.NewRecorder()
	handler.ServeHTTP(resp, req)
	return resp
}

func serve(d *jobstest.Deployment) http.Handler {
	return New(Options{Library: d.Library, Runs: d.Service, Token: "secret", Log: d.Log, Progress: d.Progress})
}

func TestOnlyTheTokensHolderGetsInAndNoOtherSite(t *testing.T) {
	handler := New(Options{Token: "secret"})
	for _, c := range []struct {
		path    string
		headers []string
		want    int
	}{
		{"/api/providers", nil, http.StatusOK},
		{"/api/providers", []string{"Authorization", "Bearer wrong"}, http.StatusUnauthorized},
		{"/api/providers", []string{"Origin", "https://other.example"}, http.StatusForbidden},
		{"/api/providers", []string{"Sec-Fetch-Site", "cross-site"}, http.StatusForbidden},
		{"/api/providers", []string{"Host", "other.example"}, http.StatusForbidden},
		{"/healthz", []string{"Authorization", ""}, http.StatusOK},
		{"/api/absent", nil, http.StatusNotFound},
		{"/api/retrieval/ablation", nil, http.StatusMethodNotAllowed},
	} {
		require.Equal(t, c.want, call(handler, "GET", c.path, "", c.headers...).Code, c)
	}
}

func TestEachKindOfFailureHasItsStatusAndItsField(t *testing.T) {
	d := jobstest.New(t)
	handler, queued := serve(d), d.Shell("true").ID
	for _, c := range []struct {
		method, path, body string
		status             int
		text               string
	}{
		{"POST", "/api/runs", `{"benchmark":"toy","agent":"x"}`, 422, `"location":"body.agent"`},
		{"POST", "/api/runs", `{"benchmark":"toy","agent":"noop","task":1}`, 422, "unknown field; valid: agent"},
		{"POST", "/api/runs", `{"benchmark":"toy","agent":"noop","tasks":[]}`, 422, "the list is empty"},
		{"GET", "/api/runs.csv?runs=", "", 422, "the list is empty"},
		{"GET", "/api/runs?cursor=x", "", 422, `"location":"query.cursor"`},
		{"GET", "/api/runs/x", "", 404, "not found"},
		{"DELETE", "/api/runs/" + queued, "", 409, "stop it first"},
		{"PUT", "/api/settings", `{"revision":"old"}`, 409, `"location":"body.revision"`},
	} {
		resp := call(handler, c.method, c.path, c.body)
		require.Equal(t, c.status, resp.Code, resp.Body)
		require.Contains(t, resp.Body.String(), c.text)
	}
}

func TestARunIsSubmittedFollowedAndRead(t *testing.T) {
	handler := serve(jobstest.New(t).Work())
	read := func(resp *httptest.ResponseRecorder, into any) {
		require.NoError(t, json.Unmarshal(resp.Body.Bytes(), into), resp.Body)
	}
	var run Run
	read(call(handler, "POST", "/api/runs", "\ufeff"+`{"benchmark":"toy","agent":"oracle","tasks":["a/lazy"]}`), &run)
	events := call(handler, "GET", "/api/runs/"+run.ID+"/events", "", "Last-Event-ID", "2").Body.String()
	require.Regexp(t, `(?s)^:\n\nid: 3\n.*"status":"completed"`, events)

	read(call(handler, "GET", "/api/runs/"+run.ID, ""), &run)
	require.Equal(t, Counts{Planned: 1, Judged: 1, Passed: 1, Performed: 1, Unmeasured: 1}, run.Counts)
	var trials TrialPage
	read(call(handler, "GET", "/api/runs/"+run.ID+"/trials", ""), &trials)
	part := call(handler, "GET", "/api/trials/"+trials.Items[0].ID+"/artifacts/diff.patch", "", "Range", "bytes=0-3")
	require.Equal(t, "diff", part.Body.String())
	require.Equal(t, "sandbox", part.Header().Get("Content-Security-Policy"))
}
