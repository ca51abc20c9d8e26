package parsecache_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang/parsecache"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// call answers with a message, after it has asked the cache in dir for a value.
func call(t *testing.T, dir, value, message string) (resp sdk.Response, computed bool) {
	module := func(ctx context.Context, _ sdk.Request, _ io.Writer) (sdk.Response, error) {
		got, err := parsecache.Once(ctx, "kind", []byte("input"), func() (string, error) {
			computed = true
			return value, nil
		})
		require.Equal(t, value, got)
		return sdk.Response{Verdict: &sdk.Verdict{Message: message}}, err
	}
	resp, err := parsecache.Around(module)(t.Context(), sdk.Request{ParsedDir: dir}, io.Discard)
	require.NoError(t, err)
	return resp, computed
}

func TestAFileThatWasCutShortOnlyCostsTime(t *testing.T) {
	first, _ := call(t, "", "value", "")
	for length, wantComputed := range map[int]bool{len(first.Parsed): false, len(first.Parsed) - 1: true, 0: true} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "1"), first.Parsed[:length], 0o644))
		_, computed := call(t, dir, "value", "")
		require.Equal(t, wantComputed, computed, "%d bytes", length)
	}
}

func TestTheCacheNeverTakesAnAnswerOverItsLimit(t *testing.T) {
	slow.Test(t)
	const size = 1 << 20
	resp, _ := call(t, "", strings.Repeat("v", size), strings.Repeat("m", sdk.MaxResponseBytes-size))
	answer, err := json.Marshal(resp)
	require.NoError(t, err)
	require.LessOrEqual(t, len(answer), sdk.MaxResponseBytes)
}
