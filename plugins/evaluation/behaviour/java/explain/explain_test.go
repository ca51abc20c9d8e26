package explain_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExamples(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	var text strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		text.Write(data)
	}
	// Java 8 has accessors and StringBuilder, where later ones have nests and invokedynamic.
	for _, release := range []string{"8", "17"} {
		examples := slices.DeleteFunc(readExamples(t, text.String()), func(e *example) bool {
			return release == "8" && strings.HasPrefix(e.name, "Java 17")
		})
		var outs [3]string
		for side := range outs {
			outs[side] = compileAll(t, examples, side, release)
		}
		for _, e := range examples {
			t.Run(release+"/"+e.name, func(t *testing.T) {
				got := e.explain(t, e.compiler(t, outs))
				assert.Equal(t, e.wants[0], summary(got), "%+v", got.Ranges)
				if back := e.undone(); !e.hasReference {
					got = back.explain(t, back.compiler(t, [3]string{outs[1], outs[0]}))
					assert.Equal(t, e.wants[1], summary(got), "undone: %+v", got.Ranges)
				}
			})
		}
	}
}
