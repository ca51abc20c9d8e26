package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A slowProvider replies to each method after its delay.
type slowProvider struct {
	post, get time.Duration
	status    int
}

func (p slowProvider) RoundTrip(r *http.Request) (*http.Response, error) {
	select {
	case <-time.After(map[string]time.Duration{http.MethodPost: p.post, http.MethodGet: p.get}[r.Method]):
		return &http.Response{
			StatusCode: p.status, Body: io.NopCloser(strings.NewReader(`{"choices":[{"message":{"content":"x"}}]}`)),
		}, nil
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

// keepAlive streams a comment each minute, and never an answer.
type keepAlive struct{}

func (keepAlive) RoundTrip(r *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	go func() {
		for {
			select {
			case <-time.After(time.Minute):
				fmt.Fprint(w, ": processing\n\n")
			case <-r.Context().Done():
				w.CloseWithError(r.Context().Err())
				return
			}
		}
	}()
	header := http.Header{"Content-Type": {"text/event-stream"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: body}, nil
}

func TestTheDefaultTimeouts(t *testing.T) {
	const never = 24 * time.Hour
	for name, c := range map[string]struct {
		provider http.RoundTripper
		stream   string
		took     time.Duration
		failed   bool
	}{
		"down":                   {slowProvider{0, 0, 503}, "true", 14 * time.Minute, true},
		"dead":                   {slowProvider{never, never, 200}, "true", 30 * time.Second, true},
		"slow":                   {slowProvider{3 * time.Minute, 0, 200}, "true", 3 * time.Minute, false},
		"alive, but silent":      {slowProvider{never, 0, 200}, "true", 4 * time.Minute, true},
		"only keeping alive":     {keepAlive{}, "true", 12 * time.Minute, true},
		"silent, with no stream": {slowProvider{never, 0, 200}, "false", 12 * time.Minute, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := New(t.Context(), Options{Upstream: Upstream{BaseURL: "http://provider.invalid"}})
			g.client.Transport = c.provider
			req := httptest.NewRequest(http.MethodPost, "/v1/chat/completions",
				strings.NewReader(`{"stream":`+c.stream+`}`))
			req.Header.Set("X-Api-Key", g.Token())
			start := time.Now()
			g.ServeHTTP(httptest.NewRecorder(), req)
			a, took := g.Close(), time.Since(start)
			require.GreaterOrEqual(t, took, c.took, name)
			require.LessOrEqual(t, took, c.took+c.took/4, name) // jitter
			require.Equal(t, c.failed, a.Failure != "", name)
		})
	}
}
