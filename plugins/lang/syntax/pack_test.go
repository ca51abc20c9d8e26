package syntax

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPackedTreeComesBackTheSame(t *testing.T) {
	for _, src := range []string{"", "\n\nx = 1\n\ndef área(r):\n    return r\n", "def f(:\n    pass\n", "f(1"} {
		root, err := Parse(t.Context(), Python(), []byte(src))
		require.NoError(t, err)
		require.Equal(t, root, pack(root, []byte(src)).unpack([]byte(src)), src)
	}
}
