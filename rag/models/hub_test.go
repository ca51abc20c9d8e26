package models

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADownloadGoesOnFromTheFileThatWasCutShort(t *testing.T) {
	asked := make(chan string, 10)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Header.Get("Authorization") + " " + r.URL.Path
		if len(asked) == 2 {
			w.Header().Set("Content-Length", "100")
		}
		fmt.Fprint(w, path.Base(r.URL.Path))
	}))
	defer hub.Close()
	m := New(Options{Dir: t.TempDir(), HubURL: hub.URL + "/", HubToken: "token"})
	defer m.Close()
	w, files := Weights{Hub: "lab/model", Revision: "abc"}, []string{"a", "b"}

	require.ErrorContains(t, m.fetch(t.Context(), w, files, nil), "get b of lab/model")
	require.NoError(t, m.fetch(t.Context(), w, files, nil))
	require.Len(t, asked, 3)
	for _, name := range []string{"a", "b", "b"} {
		require.Equal(t, "Bearer token /lab/model/resolve/abc/"+name, <-asked)
	}
	content, err := os.ReadFile(filepath.Join(m.folder(w), "b"))
	require.NoError(t, err)
	require.Equal(t, "b", string(content))
}

func TestALocalModelIsKnownByItsContent(t *testing.T) {
	m := New(Options{Dir: t.TempDir()})
	defer m.Close()
	fingerprintWith := func(dir, content string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "weights"), []byte(content), 0o644))
		sum, err := m.fingerprint(Weights{Path: dir}, []string{"weights"})
		require.NoError(t, err)
		return sum
	}
	dir := t.TempDir()
	first := fingerprintWith(dir, "first")
	require.Equal(t, first, fingerprintWith(t.TempDir(), "first"))
	require.NotEqual(t, first, fingerprintWith(dir, "retrained"))
}
