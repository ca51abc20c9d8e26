// Package tooltest gives tests real programs, installed once per machine.
package tooltest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"assay/deploy/toolchain"
)

// Python is an interpreter with pytest.
var Python = toolchain.Pip

// Store is the folder that all tests share. ASSAY_TEST_TOOLS moves it.
func Store() toolchain.Store {
	if dir := os.Getenv("ASSAY_TEST_TOOLS"); dir != "" {
		return toolchain.Store{Dir: dir}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return toolchain.Store{Dir: filepath.Join(cache, "assay-test", "toolchains")}
}

// Get installs a tool if needed. A tool that cannot be had fails the test.
func Get(t testing.TB, spec toolchain.Spec) toolchain.Tool {
	t.Helper()
	tool, err := Store().Ensure(context.Background(), spec, func(text string) { t.Log(text) })
	if err != nil {
		t.Fatal(err)
	}
	return tool
}
