package rag

import (
	"testing"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"

	"assay/rag/chunk"
	"assay/rag/ragtest"
)

func TestAnIndexCutByOlderRulesStillOpensButIsNotReused(t *testing.T) {
	slow.Test(t)
	engine, source, light := New(newDatabase(t), manager), newSource(t, shop), ragtest.Profile(t, "light")
	set, err := manager.Open(t.Context(), light, quiet)
	require.NoError(t, err)
	store := func(chunkerVersion int) string {
		id := identify(source.Tree, chunk.AST, set)
		id.ChunkerVersion = chunkerVersion
		info, err := engine.build(t.Context(), source, id, quiet)
		require.NoError(t, err)
		return info.Key
	}

	older, err := engine.Open(t.Context(), store(2))
	require.NoError(t, err)
	require.NotEmpty(t, retrieve(t, older, "price").Hits)
	_, err = engine.Open(t.Context(), store(chunk.Version()+1))
	require.ErrorContains(t, err, "create a new one")
	require.False(t, ensure(t, engine, source, chunk.AST, light).Reused)
}
