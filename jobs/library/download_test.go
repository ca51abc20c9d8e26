package library

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/plugins/slow"
)

// flakyHost serves a file, and hangs up after cut bytes of each answer.
type flakyHost struct {
	mu      sync.Mutex
	content []byte
	cut     int
	// status, if set, is the answer to all requests but the first.
	status int
	ranges []string
}

func (h *flakyHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ranges = append(h.ranges, r.Header.Get("Range"))
	if h.status != 0 && len(h.ranges) > 1 {
		w.WriteHeader(h.status)
		return
	}
	whole := httptest.NewRecorder()
	whole.Header().Set("ETag", strconv.Quote(string(h.content[:1])))
	http.ServeContent(whole, r, "", time.Time{}, bytes.NewReader(h.content))
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:min(h.cut, whole.Body.Len())])
}

func TestADownloadGoesOnWhereItStopped(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	first, second := []byte("a"+strings.Repeat("0123456789", 25)), []byte("b"+strings.Repeat("9876543210", 25))
	for name, c := range map[string]struct {
		later  []byte
		ranges []string
	}{
		"the same file": {first, []string{"", "bytes=100-", "bytes=100-", "bytes=200-"}},
		"a changed one": {second, []string{"", "bytes=100-", "bytes=100-", "bytes=100-", "bytes=200-"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := &flakyHost{content: first, cut: 100, status: http.StatusForbidden}
			server := httptest.NewServer(host)
			defer server.Close()
			dir := t.TempDir()
			get := func(ctx context.Context) (string, error) {
				return download(ctx, server.URL+"/Data.zip?download=1", dir, t.TempDir(), func(string) {})
			}
			_, err := get(t.Context())
			require.ErrorContains(t, err, "403 Forbidden; the next try goes on from 100 B")

			host.mu.Lock()
			host.status, host.content = 0, c.later
			host.mu.Unlock()
			path, err := get(t.Context())
			require.NoError(t, err)
			got, _ := os.ReadFile(path)
			require.Equal(t, c.later, got)
			require.Equal(t, "Data.zip", filepath.Base(path))
			require.Equal(t, c.ranges, host.ranges)
			left, _ := filepath.Glob(filepath.Join(dir, "*.part"))
			require.Empty(t, left)
		})
	}
}

func TestADownloadEndsWhenItMakesNoProgress(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for status, want := range map[int]struct {
		tries     int
		transient bool
	}{http.StatusServiceUnavailable: {1 + maxTriesWithoutProgress, true}, http.StatusNotFound: {2, false}} {
		host := &flakyHost{content: []byte("0123456789"), cut: 5, status: status}
		server := httptest.NewServer(host)
		_, err := download(t.Context(), server.URL, t.TempDir(), t.TempDir(), quiet)
		server.Close()
		require.ErrorContains(t, err, http.StatusText(status))
		require.Equal(t, want.transient, errors.Is(err, ErrTryAgain))
		require.Len(t, host.ranges, want.tries)
	}
}
