package rag

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"assay/deploy/local"
	"assay/deploy/toolchain/tooltest"
	"assay/rag/models"
	"assay/rag/ragtest"
)

// Shared by the tests, each of which has a database of its own.
var (
	servicesDir string
	postgres    *local.Handle
	manager     *models.Manager
)

func TestMain(m *testing.M) {
	local.MaybeKeep()
	var err error
	if servicesDir, err = os.MkdirTemp("", "assay-rag-"); err != nil {
		panic(err)
	}
	manager = models.New(ragtest.Options())
	code := m.Run()
	manager.Close()
	if postgres != nil {
		postgres.Close()
	}
	os.RemoveAll(servicesDir)
	os.Exit(code)
}

func quiet(string) {}

func newDatabase(t testing.TB) *pgxpool.Pool {
	var err error
	if postgres == nil {
		postgres, err = local.Acquire(t.Context(), local.Postgres, local.Options{
			Dir: servicesDir, Tools: tooltest.Store(), Progress: quiet,
		})
		require.NoError(t, err)
	}
	admin, name := connect(t, postgres.DatabaseURL(), ""), "t"+strings.ToLower(rand.Text())
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name)
	require.NoError(t, err)
	return connect(t, postgres.DatabaseURL(), name)
}

func connect(t testing.TB, url, database string) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	if database != "" {
		config.ConnConfig.Database = database
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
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
