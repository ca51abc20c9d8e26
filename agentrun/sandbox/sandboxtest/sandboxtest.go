// Package sandboxtest gives tests a real sandbox.
package sandboxtest

import (
	"testing"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain/tooltest"
)

// Runtime returns a working runtime that ends with the test. The package's
// TestMain must call [sandbox.MaybeInit].
func Runtime(t testing.TB, isolation sandbox.Isolation) *sandbox.Runtime {
	t.Helper()
	r, err := sandbox.NewRuntime(sandbox.Options{Isolation: isolation, Tools: tooltest.Store(), Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	if err := r.Check(t.Context(), func(text string) { t.Log(text) }); err != nil {
		t.Fatal(err)
	}
	return r
}
