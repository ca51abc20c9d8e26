package dashboard

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func get(files fstest.MapFS, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	serve(files).ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func TestEveryViewGetsThePageAndOnlyHashedFilesAreCached(t *testing.T) {
	files := fstest.MapFS{page: {Data: []byte("the page")}, "assets/a-1.js": {Data: []byte("the script")}}
	for _, path := range []string{"/", "/runs/1", "/trials/1/files?path=a.py", "/settings/benchmarks/v1.2", "/assets"} {
		w := get(files, path)
		require.Equal(t, "the page", w.Body.String(), path)
		require.Equal(t, "no-cache", w.Header().Get("Cache-Control"))
		require.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	}
	w := get(files, "/assets/a-1.js")
	require.Equal(t, "the script", w.Body.String())
	require.Contains(t, w.Header().Get("Content-Type"), "javascript")
	require.Contains(t, w.Header().Get("Cache-Control"), "immutable")
	require.Equal(t, http.StatusNotFound, get(files, "/assets/a-0.js").Code)
}

func TestABinaryWithoutTheAppSaysSo(t *testing.T) {
	w := get(fstest.MapFS{}, "/")
	require.Equal(t, http.StatusOK, w.Code)
	require.Contains(t, w.Body.String(), "built without its dashboard")
	require.Equal(t, http.StatusNotFound, get(fstest.MapFS{}, "/runs/1").Code)
}

func TestTheLockFileNamesNoRegistry(t *testing.T) {
	lock, err := os.ReadFile("package-lock.json")
	require.NoError(t, err)
	require.Contains(t, string(lock), `"integrity"`)
	require.NotContains(t, string(lock), `"resolved"`, "it would pass over the user's own mirror")
}
