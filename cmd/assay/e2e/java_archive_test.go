package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func zipOf(t *testing.T, files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(w, text)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.String()
}

func TestSWERefactorFromAnArchiveWithTheReleasesLayout(t *testing.T) {
	h, commit, rows := javaHome(t, "gson", "mvn -U clean package")
	const (
		name        = "pure_refactoring_data.json"
		appleDouble = "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"
	)
	bare := parse[map[string]any](t, marshal(rows[0]))
	delete(bare, "projectName")
	delete(bare, "compileCommand")
	files := map[string]string{
		"SWE-Refactor/":                                                           "",
		"SWE-Refactor/" + name:                                                    marshal(rows),
		"SWE-Refactor/.DS_Store":                                                  "\x00\x00\x00\x01Bud1",
		"__MACOSX/._SWE-Refactor":                                                 appleDouble,
		"__MACOSX/SWE-Refactor/._" + name:                                         appleDouble,
		"__MACOSX/SWE-Refactor/code/data/zxing/._zxing_" + name:                   appleDouble,
		"SWE-Refactor/code/data/zxing/zxing_" + name:                              marshal([]any{bare}),
		"SWE-Refactor/code/data/tools/RefactoringMiner-3.0.10/lib/a.jar":          "PK",
		"SWE-Refactor/experimental result/simple prompt/gson_codellama:7b_0.json": "[1]",
	}
	archive := filepath.Join(h.dir, "SWE-Refactor.zip")
	keys := func() (all []string) {
		for _, task := range parse[client.TaskList](t, h.ok("tasks", "--benchmark", "swe-refactor", "--json")).Items {
			require.Nil(t, task.Unavailable)
			require.NotEmpty(t, task.Facets["build"])
			all = append(all, strings.Replace(task.TaskKey, commit+"_", "", 1))
		}
		return all
	}
	six := []string{
		"gson/extract",
		"gson/inline",
		"gson/move",
		"gson/extractmove",
		"gson/moverename",
		"gson/moveinline",
	}

	whole := zipOf(t, files)
	h.write("SWE-Refactor.zip", whole)
	out := h.assay("provision", "swe-refactor", "--from", archive)
	require.Zero(t, out.code, out.stderr)
	require.Contains(t, out.stderr, "and the known release", "these are not the published rows")
	require.Equal(t, six, keys(), "the top-level file has every task, so the others are passed over")

	h.write("SWE-Refactor.zip", whole[:len(whole)/2])
	h.refused("zip", "provision", "swe-refactor", "--from", archive)
	require.Equal(t, six, keys(), "an archive that was cut short replaces nothing")

	delete(files, "SWE-Refactor/"+name)
	h.write("SWE-Refactor.zip", zipOf(t, files))
	h.ok("provision", "swe-refactor", "--from", archive)
	require.Equal(t, []string{"zxing/extract"}, keys())
}
