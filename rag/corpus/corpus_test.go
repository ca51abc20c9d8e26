package corpus

import (
	"math"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/rag/chunk"
)

// build also takes the corpus through its stored form.
func build(t *testing.T, files map[string]string) *Corpus {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(dir, tree))
	c, _, err := Build(t.Context(), dir, chunk.AST)
	require.NoError(t, err)
	data, err := c.Encode()
	require.NoError(t, err)
	c, err = Decode(data)
	require.NoError(t, err)
	return c
}

func TestTerms(t *testing.T) {
	require.Equal(t, []string{
		"get", "http", "header", "=getHTTPHeaders", "total", "=_total", "entry", "class", "größe", "utf8",
	},
		Terms("getHTTPHeaders(_total), entries. 42 classes Größe utf8"))
}

func TestBM25IsExact(t *testing.T) {
	c := build(t, map[string]string{"a.py": "red + red + blue\n", "b.py": "red\n", "c.py": "green + blue\n"})
	// The lengths are 3, 1 and 2, so their mean is 2. Two of the three have red.
	idf := math.Log(1 + 1.5/2.5)
	want := []float64{idf * 2 * 2.2 / (2 + 1.2*(0.25+0.75*1.5)), idf * 2.2 / (1 + 1.2*(0.25+0.75*0.5)), 0}
	require.InDeltaSlice(t, want, c.BM25(Terms("red RED unknown")), 1e-12)
}

func TestAMentionIsTheWholeNameInItsCase(t *testing.T) {
	c := build(t, map[string]string{
		"a.py": "total()\n", "b.py": "sub_total(Total)\n", "total.py": "x\n", "z.py": "def broken(:\n", "zz.py": "\x00",
	})
	require.Equal(t, []int{0}, c.Mentions("total"))
	require.Equal(t, IndexStats{
		Files: 4, Bytes: 40, Chunks: 4, Definitions: c.Stats.Definitions, Unparsed: 1,
		Skipped: map[string]int{"binary": 1},
	}, c.Stats)
}

func TestImports(t *testing.T) {
	c := build(t, map[string]string{
		"src/shop/__init__.py": "", "src/shop/json.py": "", "src/shop/tax.py": "import json\n",
		"src/shop/cart.py":             "from . import tax\nfrom .json import load\n",
		"tests/test_cart.py":           "from shop.cart import total\n",
		"src/main/java/shop/Tax.java":  "package shop; class Tax {}",
		"src/test/java/other/Use.java": "import static shop.Tax.rate; class Use {}",
	})
	got := map[string][]string{}
	for _, f := range c.Files {
		for _, i := range f.Imports {
			got[f.Path] = append(got[f.Path], c.Files[i].Path)
		}
	}
	require.Equal(t, map[string][]string{
		"src/shop/cart.py":             {"src/shop/__init__.py", "src/shop/json.py", "src/shop/tax.py"},
		"tests/test_cart.py":           {"src/shop/cart.py"},
		"src/test/java/other/Use.java": {"src/main/java/shop/Tax.java"},
	}, got)
}
