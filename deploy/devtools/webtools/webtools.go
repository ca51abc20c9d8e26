// Package webtools finds the programs that build and test the dashboard, and
// installs those that are missing.
package webtools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

// NodeSpec pins Node.js.
var NodeSpec = toolchain.Spec{Name: "node", Conda: []string{"nodejs=24.16.0"}}

// Node returns the folder that holds node and npm: the pinned ones or, on a
// machine that cannot install those, its own.
func Node(ctx context.Context, progress func(string)) (string, error) {
	tool, err := tooltest.Store().Ensure(ctx, NodeSpec, progress)
	if own, missing := exec.LookPath("npm"); errors.Is(err, toolchain.ErrNoInstaller) && missing == nil {
		return filepath.Dir(own), nil
	}
	return filepath.Dir(tool.Bin("npm")), err
}

// Path is PATH with a folder in front. npm and its scripts find node there.
func Path(dir string) string { return dir + string(os.PathListSeparator) + os.Getenv("PATH") }

const chromiumSetting = "ASSAY_TEST_CHROMIUM"

var errNoChromium = errors.New(
	"the dashboard's tests need Chromium: install it (on Debian, sudo apt-get install chromium), " +
		"or set " + chromiumSetting + " to the path of Chromium or Chrome")

// Chromium returns the browser's path. If there is none, root gets Debian's.
func Chromium(ctx context.Context, progress func(string)) (string, error) {
	if path := os.Getenv(chromiumSetting); path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("%s: %w", chromiumSetting, err)
		}
		return found, nil
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if _, err := exec.LookPath("apt-get"); err != nil || os.Geteuid() != 0 {
		return "", errNoChromium
	}
	progress("installing chromium with apt-get")
	// One source that is down fails the update, and the install may still work.
	_ = aptGet(ctx, "update")
	if err := aptGet(ctx, "install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"); err != nil {
		return "", errors.Join(errNoChromium, err)
	}
	return exec.LookPath("chromium")
}

func aptGet(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "apt-get", append([]string{"-o", "DPkg::Lock::Timeout=600"}, args...)...)
	cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("apt-get %s: %w\n%s", args[0], err, out[max(0, len(out)-2000):])
	}
	return nil
}
