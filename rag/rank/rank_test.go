package rank

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/rag/chunk"
	"assay/rag/corpus"
)

// shop has a name with few users, amid much that has only its words.
func shop(t testing.TB, chunker chunk.Chunker) *corpus.Corpus {
	stopWords := strings.Repeat("    step = other(step)\n", 40)
	files := map[string]string{
		"shop/__init__.py":    "",
		"shop/money/utils.py": "def round_price(x):\n    return round(x)\n",
		"shop/web/utils.py":   "def escape(x):\n    return x\n",
		"shop/web/views.py":   "from shop.web import utils\n",
		"shop/cart.py": "from shop.money import utils\n\ndef total(step):\n" + stopWords +
			"    return utils.round_price(step)\n",
		"shop/bill.py": "from shop.money.utils import *\n\ndef send(step):\n" + stopWords +
			"    return round_price(step)\n",
		"java/Tax.java":  "class Tax { int flatRate() { return 1; } }",
		"java/Till.java": "class Till { int sum(Tax t) { return t.flatRate(); } }",
	}
	for i := range 20 {
		files[fmt.Sprintf("shop/decoy%d.py",
			i)] = "def rounded_price_list(price):\n    'Round a price, and round the next price at a flat rate.'\n"
	}
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(dir, tree))
	c, _, err := corpus.Build(t.Context(), dir, chunker)
	require.NoError(t, err)
	return c
}

func paths(c *corpus.Corpus, choices []Choice) (list []string) {
	for _, choice := range choices {
		list = append(list, c.Files[c.Chunks[choice.Chunk].File].Path)
	}
	return list
}

func TestPlan(t *testing.T) {
	require.Equal(t, []Query{
		{"prose", "round_price money/utils.py Cart.total cheaper"}, {
			"identifiers", "round_price Cart.total",
		}, {"paths", "money/utils"}, {"rewrite", "more"},
	}, NewPlan("Rename `round_price` in money/utils.py, and make Cart.total() cheaper.", []string{"more"}).Queries)
	require.Equal(t, []Query{{"prose", "Rename the function."}}, NewPlan("Rename the function.", nil).Queries)
}

func TestTheDefinitionAndItsUsersComeFirst(t *testing.T) {
	for _, chunker := range []chunk.Chunker{chunk.AST, chunk.Window} {
		c := shop(t, chunker)
		users := []string{"shop/money/utils.py", "shop/cart.py", "shop/bill.py"}
		for text, want := range map[string][]string{
			"Rename round_price, which rounds a price.": users,
			"Move the round price helper.":              users,
			"Delete utils.py in the web folder.":        {"shop/web/utils.py"},
			"Inline flatRate.":                          {"java/Tax.java", "java/Till.java"},
		} {
			got := paths(c, New(c, NewPlan(text, nil)).Top(len(want), nil))
			require.ElementsMatch(t, want, got, text)
			require.Equal(t, want[0], got[0], text)
		}
		top := New(c, NewPlan("Delete web/utils.py.", nil)).Top(4, nil)
		require.Equal(t, "imports shop/web/utils.py", top[slices.Index(paths(c, top), "shop/web/views.py")].Reason)
		plain := Best(c.BM25(corpus.Terms("Move the round price helper.")), 12)
		for _, id := range plain {
			require.NotEqual(t, "shop/cart.py", c.Files[c.Chunks[id].File].Path, "BM25 alone misses the users")
		}
	}
}

func TestAVoteReordersEquals(t *testing.T) {
	c := shop(t, chunk.AST)
	r := New(c, NewPlan("next list", nil))
	top := r.Top(2, nil)
	ids := []int{top[0].Chunk, top[1].Chunk}
	r.Vote(ids, []float64{-1, 1})
	r.Vote(ids, []float64{-1, 1})
	r.Vote(ids, []float64{-1, 1})
	require.Equal(t, ids[1], r.Top(1, ids)[0].Chunk)
}

func FuzzTop(f *testing.F) {
	c := shop(f, chunk.AST)
	for _, seed := range []string{
		"", "round_price", "../a/.py b.java.py __init__.py", "é_ü 'x' \xff", strings.Repeat("a.b/c ", 500),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		top := New(c, NewPlan(text, nil)).Top(12, nil)
		require.Equal(t, top, New(c, NewPlan(text, nil)).Top(12, nil))
		for i, a := range top {
			require.False(t, math.IsNaN(a.Score) || math.IsInf(a.Score, 0))
			for _, b := range top[:i] {
				x, y := c.Chunks[a.Chunk], c.Chunks[b.Chunk]
				require.False(t, x.File == y.File && Repeats(x.Span, y.Span))
			}
		}
	})
}
