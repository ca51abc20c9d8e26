package rag

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/plugins/lang/languages"
	"assay/rag/chunk"
	"assay/rag/models"
	"assay/rag/ragtest"
)

var shop = map[string]string{
	"shop/money.py": "def round_price(x):\n    return round(x, 2)\n\n\nclass Till:\n    def open(self):\n" +
		"        pass\n",
	"shop/cart.py": "from shop.money import round_price\n\n\ndef total(prices):\n" +
		"    return round_price(sum(prices))\n",
	"shop/post.py":  "def dispatch(parcel, courier):\n    courier.deliver(parcel)\n",
	"shop/login.py": "def authenticate(user, password):\n    return user.secret == password\n",
}

func count(t testing.TB, e *Engine, query string) (n int) {
	require.NoError(t, e.pool.QueryRow(t.Context(), "SELECT "+query).Scan(&n))
	return n
}

func ensure(t testing.TB, e *Engine, source Source, chunker chunk.Chunker, p models.Profile) *Index {
	ix, err := e.Ensure(t.Context(), source, chunker, p, quiet)
	require.NoError(t, err)
	return ix
}

func retrieve(t testing.TB, ix *Index, text string) SearchResult {
	found, err := ix.Retrieve(t.Context(), text, MaxHits, quiet)
	require.NoError(t, err)
	return found
}

func TestTheModelsFindCodeThatSharesNoWord(t *testing.T) {
	slow.Test(t)
	ix := ensure(t, New(newDatabase(t), manager), newSource(t, shop), chunk.AST, ragtest.Profile(t, "light"))
	for text, want := range map[string]string{
		"shipping packages by mail": "dispatch", "sign-on credentials check": "authenticate",
	} {
		found := retrieve(t, ix, text)
		require.Equal(t, want, found.Hits[0].Symbol)
		require.Zero(t, found.Hits[0].Scores.BM25)
		require.Greater(t, found.Hits[0].Scores.Dense, found.Hits[1].Scores.Dense)
		require.Equal(t, "corpus", found.Stages.DenseScope)
	}
}

func TestNothingCachedUnderOtherSettingsIsReused(t *testing.T) {
	slow.Test(t)
	engine, source, light := New(newDatabase(t), manager), newSource(t, shop), ragtest.Profile(t, "light")
	const task = "Rename round_price."
	ix := ensure(t, engine, source, chunk.AST, light)
	first := retrieve(t, ix, task)
	require.False(t, ix.Reused)
	require.Equal(t, ix.Stats.Chunks+1, first.Stages.Embedded)

	same := ensure(t, New(engine.pool, manager), source, chunk.AST, light)
	second := retrieve(t, same, task)
	require.True(t, same.Reused)
	require.Zero(t, second.Stages.Embedded)
	require.Equal(t, first.Hits, second.Hits)

	changed := maps.Clone(shop)
	changed["shop/post.py"] += "    return parcel\n"
	neighbour := ensure(t, engine, newSource(t, changed), chunk.AST, light)
	require.Equal(t, 1, retrieve(t, neighbour, task).Stages.Embedded, "a neighbouring commit costs what changed")
	require.Equal(t, len(shop)+1, count(t, engine, "count(*) FROM rag_files"))

	prefixed, pooled := light, light
	prefixed.Embedder.QueryPrefix, pooled.Pool, pooled.Candidates = "query: ", 2, 2
	others := []*Index{
		neighbour, ensure(t, engine, source, chunk.Window, light), ensure(t, engine, source, chunk.AST, prefixed),
		ensure(t, engine, source, chunk.AST, pooled),
	}
	for _, other := range others {
		require.False(t, other.Reused)
		require.NotEqual(t, ix.Key, other.Key)
	}
	require.Equal(t, 1, retrieve(t, others[2], task).Stages.Embedded)
	stages := retrieve(t, others[3], task).Stages
	require.Equal(t, "lexical-pool 2", fmt.Sprint(stages.DenseScope, " ", stages.Pool))

	require.NoError(t, ix.Hold(t.Context()))
	for _, other := range append(others, ix) {
		require.NoError(t, engine.Delete(t.Context(), other.Key[:8]))
	}
	require.ErrorIs(t, engine.Delete(t.Context(), ix.Key), ErrNoIndex)
	require.Zero(t, count(t, engine, "(SELECT count(*) FROM rag_files) + (SELECT count(*) FROM rag_embeddings)"))
	require.Equal(t, first.Hits, retrieve(t, ix, task).Hits, "a trial's index outlives its deletion")
}

func TestAStoppedBuildLeavesNothing(t *testing.T) {
	slow.Test(t)
	engine, source, light := New(newDatabase(t), manager), newSource(t, shop), ragtest.Profile(t, "light")
	require.NoError(t, engine.migrate(t.Context()))
	// The build gets as far as its last table, and waits there.
	blocker, err := engine.pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = blocker.Exec(t.Context(), "LOCK rag_index_files")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := engine.Ensure(ctx, source, chunk.AST, light, quiet)
		ended <- err
	}()
	// Postgres sends no signal when a session starts to wait, so this has to ask.
	require.Eventually(t, func() bool {
		return len(ended) > 0 || count(t, engine, "count(*) FROM pg_locks WHERE NOT granted") > 0
	}, 10*time.Minute, 20*time.Millisecond)
	stop()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.NoError(t, blocker.Rollback(t.Context()))
	require.Zero(t, count(t, engine, "(SELECT count(*) FROM rag_indexes) + (SELECT count(*) FROM rag_files)"))
	require.False(t, ensure(t, engine, source, chunk.AST, light).Reused)
}

func TestBadInput(t *testing.T) {
	slow.Test(t)
	engine, light := New(newDatabase(t), manager), ragtest.Profile(t, "light")
	_, err := engine.Ensure(t.Context(), newSource(t, map[string]string{"a.py": "\x00", "b.txt": "words"}),
		chunk.AST, light, quiet)
	require.ErrorContains(t, err, "no "+languages.Names("or")+" code to index (skipped: map[binary:1])")

	ix := ensure(t, engine, newSource(t, shop), chunk.AST, light)
	long := strings.Repeat("price ", MaxQueryCharacters)
	for want, query := range map[string]string{"the query is empty": " \n", "the limit is 20000": long} {
		_, err = ix.Search(t.Context(), query, 1)
		require.ErrorContains(t, err, want)
	}
	require.True(t, retrieve(t, ix, long).Stages.QueryCut)
	require.NotEmpty(t, retrieve(t, ix, "'; DROP TABLE rag_files; \x00 \xff").Hits)

	_, err = engine.pool.Exec(t.Context(), "INSERT INTO rag_db_version (version_id, is_applied) VALUES (999, true)")
	require.NoError(t, err)
	_, err = New(engine.pool, manager).List(t.Context())
	require.ErrorContains(t, err, "from a newer Assay")
}

func TestRenderKeepsToItsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(rapid.SampledFrom([]string{"é", "x ", "`"}).Draw(t, "piece"),
				rapid.IntRange(0, 300).Draw(t, "n"))
		})
		var hits []Hit
		for _, lines := range rapid.SliceOfN(rapid.SliceOfN(line, 1, 30), 0, MaxHits).Draw(t, "hits") {
			hits = append(hits, Hit{
				Path: "a.py", StartLine: 990, EndLine: 989 + len(lines), lines: lines, focus: len(lines) / 2,
			})
		}
		budget := rapid.IntRange(0, 30000).Draw(t, "budget")
		require.LessOrEqual(t, utf8.RuneCountInString(Render(hits, budget)), budget)
	})
}

func TestALongHitIsCutAroundItsName(t *testing.T) {
	long := Hit{
		Path: "b.py", StartLine: 1, EndLine: 100,
		lines: strings.Fields(strings.Repeat("other ", 70) + "needle " + strings.Repeat("other ", 29)),
	}
	long.focusOn("needle")
	short := Hit{Path: "a.py", StartLine: 5, EndLine: 5, lines: []string{"```"}}
	require.Equal(t, "b.py:70-73 (cut from 1-100)\n```\nother\nneedle\nother\nother\n```\n\na.py:5-5\n``````\n```\n"+
		"``````\n\n", Render([]Hit{long, short}, 96))
}
