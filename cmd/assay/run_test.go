package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// fakeServer answers with a handler, in the test's own goroutine, so that synctest's clock can run.
type fakeServer http.HandlerFunc

func (f fakeServer) Do(req *http.Request) (*http.Response, error) {
	resp := httptest.NewRecorder()
	f(resp, req)
	return resp.Result(), nil
}

func followOn(t *testing.T, handler fakeServer) (err error) {
	s, err := client.NewClient("http://localhost", client.WithHTTPClient(handler))
	require.NoError(t, err)
	return follow(t.Context(), s, client.Run{ID: "r"})
}

func TestFollowingGoesOnFromTheLastEventAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var resumedAt []string
		err := followOn(t, func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/events") {
				fmt.Fprintf(w, `{"status":%q}`, map[int]string{1: "running", 3: "completed"}[len(resumedAt)])
				return
			}
			resumedAt = append(resumedAt, r.Header.Get("Last-Event-ID"))
			if len(resumedAt) == 2 {
				w.WriteHeader(http.StatusBadGateway)
			}
			fmt.Fprint(w, "data: {\"id\":7}\n\n")
		})
		require.NoError(t, err)
		require.Equal(t, []string{"0", "7", "7"}, resumedAt)
	})
}

func TestFollowingEndsAtARefusalAtOnceAndAtAnOutageInTheEnd(t *testing.T) {
	for status, wait := range map[int]time.Duration{http.StatusNotFound: 0, http.StatusBadGateway: reconnectLimit} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := followOn(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
			require.ErrorContains(t, err, http.StatusText(status))
			require.WithinRange(t, time.Now(), start.Add(wait), start.Add(wait+time.Second))
		})
	}
}

func TestOnlyACompletedRunWithoutErrorsSucceeds(t *testing.T) {
	require.NoError(t, shortfall(client.Run{Status: client.RunStatusCompleted}))
	require.ErrorContains(t, shortfall(client.Run{Status: client.RunStatusPaused, Message: "Why."}), "paused. Why.")
	inError := client.Run{Status: client.RunStatusCompleted, Counts: client.Counts{Planned: 3, Error: 1}}
	require.ErrorContains(t, shortfall(inError), "1 of 3")
}

func TestAnAgentsTextCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	(&table{&out}).row("a\x1b[2Jb", "two\tcells\r\nor lines")
	require.Equal(t, "a\ufffd[2Jb\ttwo cells or lines\n", out.String())
}
