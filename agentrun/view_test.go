package agentrun

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/artifacts/result"
)

func TestAViewShowsTheWorkSoFarWithoutSecrets(t *testing.T) {
	t.Parallel()
	r := newRig(t, `echo "key = $TOKEN" > shop.py; touch "$TOKEN"; ask "$(user look)"; echo later > shop.py`)
	r.View, r.Secrets = &View{}, map[string]string{"TOKEN": secret}
	// The agent waits for this answer, so its workspace stands still meanwhile.
	r.useModel(func(scripted.Request) scripted.Answer {
		file, err := r.View.Browse("shop.py")
		assert.NoError(t, err)
		assert.Equal(t, "key = "+redacted+"\n", file.Content)
		top, err := r.View.Browse(".")
		assert.NoError(t, err)
		assert.Equal(t, redacted, top.Entries[0].Name)
		patch, whole, err := r.View.Diff(t.Context(), 1000)
		assert.NoError(t, err)
		assert.True(t, whole)
		assert.Contains(t, string(patch), "+key = "+redacted)
		_, whole, err = r.View.Diff(t.Context(), 5)
		assert.NoError(t, err)
		assert.False(t, whole)
		return scripted.Answer{Text: "seen"}
	})
	r.run()

	require.Equal(t, "seen", r.artifact(result.ResponseFile))
	require.Contains(t, r.artifact(result.PatchFile), "+later\n")
	_, err := r.View.Browse(".")
	require.ErrorIs(t, err, ErrNoWorkspace)
}
