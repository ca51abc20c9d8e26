package rag

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"assay/deploy/local/localtest"
	"assay/rag/models"
	"assay/rag/ragtest"
)

// manager is shared by the tests, each of which has a database of its own.
var manager = models.New(ragtest.Options())

func TestMain(m *testing.M) {
	defer manager.Close()
	localtest.Main(m)
}

func quiet(string) {}

func newDatabase(t testing.TB) *pgxpool.Pool { return connect(t, localtest.Empty.Copy(t).URL(t)) }

func connect(t testing.TB, url string) *pgxpool.Pool {
	pool, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func newSource(t testing.TB, files map[string]string) Source {
	s := Source{Name: "shop", Tree: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, files))), Dir: t.TempDir()}
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(s.Dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o644))
	}
	return s
}
