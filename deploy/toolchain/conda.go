package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const micromambaPin = "micromamba=2.9.0"

// ErrNoInstaller is the one message for a machine that cannot install tools.
var ErrNoInstaller = errors.New("micromamba, mamba or conda is needed to install Assay's programs from conda-forge, " +
	"and none is on PATH. micromamba is a single file that needs no root: " +
	"get it from https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html and run this again")

// Installer returns the path of micromamba, mamba or conda.
func Installer() (string, error) {
	// Their shell hooks define functions and these variables, and may leave PATH alone.
	for _, name := range []string{"micromamba", os.Getenv("MAMBA_EXE"), "mamba", "conda", os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNoInstaller
}

func (s Store) installConda(ctx context.Context, specs []string, dir, target string) error {
	if len(specs) == 0 {
		return os.Mkdir(dir, 0o755)
	}
	micromamba, err := s.micromamba(ctx)
	if err != nil {
		return err
	}
	return s.create(ctx, micromamba, dir, append([]string{"--relocate-prefix", target}, specs...))
}

// micromamba finds micromamba, or installs it with mamba or conda. Only
// micromamba is sure to have --relocate-prefix.
func (s Store) micromamba(ctx context.Context) (string, error) {
	own := filepath.Join(s.Dir, ".micromamba")
	if _, err := os.Stat(own); err == nil {
		return own, nil
	}
	installer, err := Installer()
	if err != nil || filepath.Base(installer) == "micromamba" {
		return installer, err
	}
	// conda refuses some prefixes that a home may have, so it gets a plain one.
	tmp, err := os.MkdirTemp("", "assay-micromamba-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(tmp)
	prefix := filepath.Join(tmp, "env")
	if err := s.create(ctx, installer, prefix, []string{micromambaPin}); err != nil {
		return "", err
	}
	data, err := os.ReadFile(filepath.Join(prefix, "bin", "micromamba"))
	if err != nil {
		return "", fmt.Errorf("read the micromamba that %s installed: %w", installer, err)
	}
	if err := os.WriteFile(own+".new", data, 0o755); err != nil {
		return "", err
	}
	return own, os.Rename(own+".new", own)
}

func (s Store) create(ctx context.Context, installer, prefix string, args []string) error {
	// A HOME of its own keeps the tool out of the user's list of environments.
	// The user's settings still apply, for mirrors and proxies.
	cache := filepath.Join(s.Dir, ".cache")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return err
	}
	env := []string{"HOME=" + cache, "MAMBA_ROOT_PREFIX=" + cache, "CONDA_PKGS_DIRS=" + filepath.Join(cache, "pkgs")}
	if home, err := os.UserHomeDir(); err == nil {
		for name, file := range map[string]string{"CONDARC": ".condarc", "MAMBARC": ".mambarc"} {
			path := filepath.Join(home, file)
			if _, err := os.Stat(path); err == nil && os.Getenv(name) == "" {
				env = append(env, name+"="+path)
			}
		}
	}
	// Not --quiet, which also hides why it failed.
	base := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	return run(ctx, env, installer, append(base, args...)...)
}
