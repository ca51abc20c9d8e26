package cutlog_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/artifacts/cutlog"
)

func TestKeepsTheStartAndTheEndAndMarksTheCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 64).Draw(t, "limit")
		size := limit + rapid.OneOf(rapid.IntRange(-1, 1), rapid.IntRange(-limit, 300)).Draw(t, "over")
		data := rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "data")

		var out bytes.Buffer
		w := cutlog.New(&out, int64(limit))
		for chunk := range slices.Chunk(data, rapid.IntRange(1, 100).Draw(t, "chunk")) {
			n, err := w.Write(chunk)
			require.NoError(t, err)
			require.Len(t, chunk, n)
		}
		require.NoError(t, w.Close())

		want := string(data)
		if size > limit {
			tail := limit / 4
			want = fmt.Sprintf("%s\r\n[assay: %d bytes cut here; the limit for this log is %d bytes]\r\n%s",
				data[:limit-tail], size-limit, limit, data[size-tail:])
		}
		require.Equal(t, want, out.String())
	})
}
