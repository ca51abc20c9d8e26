package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
)

func TestAFailureWithOtherToolsIsForgottenWhenTheRepositoryIsUsed(t *testing.T) {
	const command = `test -z "${BROKEN-}"`
	r := newRig(t, sandbox.None, files{"a.txt": "a"}.write(t, t.TempDir()))
	r.setUp(command, nil)
	other := []toolchain.Tool{{Name: "other", Dir: t.TempDir(), Env: map[string]string{"BROKEN": "yes"}}}
	_, err := r.Dependencies(t.Context(), r.repo, r.snapshot, other, "run", func(string) {})
	require.ErrorIs(t, err, ErrSetupFailed)
	require.NotEmpty(t, r.Unbuilt(r.repo))
	r.setUp(command, nil)
	require.Empty(t, r.Unbuilt(r.repo))
}
