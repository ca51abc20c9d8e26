package suite

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestDataIsTheProductsUnlessOnlyTestsReadIt(t *testing.T) {
	req := sdk.Request{Baseline: t.TempDir(), Workspace: t.TempDir(), Changes: []sdk.Change{{Path: "new.py"}}}
	require.NoError(t, os.CopyFS(req.Baseline, fstest.MapFS{
		"shop.py": {Data: []byte(`open("rates.json"); open(f"words/{language}.txt")`)},
		"test_shop.py": {
			Data: []byte(
				`open("rates.json"); open("label.txt"); open(f"out/{name}.txt"); open("moved.txt"); get("a.html")`),
		},
	}))
	require.NoError(t, os.CopyFS(req.Workspace, fstest.MapFS{"new.py": {Data: []byte(`open("moved.txt")`)}}))
	product := []string{"rates.json", "words/en.txt", "moved.txt", "templates/a.html", "unknown.sql"}
	require.Equal(t, product,
		ProductData(req, append([]string{"label.txt", "out/a.txt", "golden/rates.json", "README.md"}, product...)))
}
