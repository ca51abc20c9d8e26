package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func pip(ctx context.Context, prefix string, args ...string) error {
	base := []string{"-I", "-m", "pip", "--disable-pip-version-check", "--no-input", "--no-cache-dir", "--quiet"}
	return run(ctx, nil, filepath.Join(prefix, "bin", "python"), append(base, args...)...)
}

func installPyPI(ctx context.Context, specs []string, dir, target string) error {
	if len(specs) == 0 {
		return nil
	}
	if err := pip(ctx, dir,
		append([]string{"install", "--no-user", "--no-warn-script-location"}, specs...)...); err != nil {
		return err
	}
	// pip writes the interpreter's present path into each script.
	entries, err := os.ReadDir(filepath.Join(dir, "bin"))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if info, err := e.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			continue
		}
		path := filepath.Join(dir, "bin", e.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(data, []byte("#!")) && bytes.Contains(data, []byte(dir)) {
			if err := os.WriteFile(path, bytes.ReplaceAll(data, []byte(dir), []byte(target)), 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

// DownloadSdist puts the source distribution name==version into the empty
// folder dir and returns its path. pip checks the hash before it runs any of
// the archive's code.
func (s Store) DownloadSdist(
	ctx context.Context, requirement, sha256, dir string, progress func(string),
) (string, error) {
	python, err := s.Ensure(ctx, Pip, progress)
	if err != nil {
		return "", err
	}
	list := filepath.Join(dir, "requirements.txt")
	if err := os.WriteFile(list, fmt.Appendf(nil, "%s --hash=sha256:%s\n", requirement, sha256), 0o644); err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(requirement, "==")
	out := filepath.Join(dir, "sdist")
	if err := pip(ctx, python.Dir, "download", "--no-deps", "--no-binary", name, "--dest", out, "--requirement",
		list); err != nil {
		return "", fmt.Errorf("download %s: %w", requirement, err)
	}
	files, err := os.ReadDir(out)
	if err != nil || len(files) != 1 {
		return "", fmt.Errorf("download %s: pip left %d files, not one", requirement, len(files))
	}
	return filepath.Join(out, files[0].Name()), nil
}
