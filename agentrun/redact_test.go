package agentrun

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASecretIsHiddenHoweverTheWritesFall(t *testing.T) {
	const short, long = "s3cret", "s3cret-and-more"
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{short, long, "s3", "s3cret-and", "x", "\xff"})).
			Draw(t, "parts"), "")
		var out bytes.Buffer
		w := NewRedactor(map[string]string{"A": short, "B": long}).Writer(&out)
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 20).Draw(t, "chunk")) {
			_, err := w.Write(chunk)
			require.NoError(t, err)
		}
		require.NoError(t, w.Close())
		require.Equal(t, strings.ReplaceAll(strings.ReplaceAll(text, long, redacted), short, redacted), out.String())
	})
}
