package toolchain

import (
	"context"
	"os"
	"path/filepath"
)

func (s Store) installNPM(ctx context.Context, specs []string, dir string) error {
	if len(specs) == 0 {
		return nil
	}
	cache := filepath.Join(s.Dir, ".cache", "npm")
	defer os.RemoveAll(cache)
	args := []string{
		filepath.Join(dir, "lib/node_modules/npm/bin/npm-cli.js"), "install", "--global", "--prefix", dir,
		"--cache", cache, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier",
	}
	return run(ctx, nil, filepath.Join(dir, "bin", "node"), append(args, specs...)...)
}
