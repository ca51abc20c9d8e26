// Package toolchain installs pinned programs from conda-forge, PyPI, npm and Maven,
// once, under one folder that several processes may share.
//
// Every tool is built for a fixed path under [MountRoot], where sandboxes see
// it, and not for the folder that holds it. So that folder's path may be long
// or have spaces, an install appears by one rename, and no host path reaches
// a log.
package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// MountRoot is the folder in which a sandbox sees tools.
const MountRoot = "/opt/assay"

const (
	receiptName    = "assay-tool.json"
	receiptVersion = 1
)

// Spec pins the packages of one tool.
type Spec struct {
	Name  string   `json:"name"`
	Conda []string `json:"conda,omitempty"`
	PyPI  []string `json:"pypi,omitempty"`
	NPM   []string `json:"npm,omitempty"`
	Maven []string `json:"maven,omitempty"`
	// Prefix is the path to build it for. The default is one under [MountRoot].
	Prefix string `json:"prefix,omitempty"`
}

// PostgresFD is the descriptor on which PostgreSQL expects its own folder. It
// finds its files only at the path that it was built for, and for an ordinary
// user it runs outside any sandbox, where nothing can be mounted.
const PostgresFD = 4

// The programs that Assay itself needs.
var (
	Postgres = Spec{
		Name: "postgres", Conda: []string{"postgresql=18.6", "pgvector=0.8.1"},
		Prefix: fmt.Sprint("/proc/self/fd/", PostgresFD),
	}
	MinIO = Spec{
		Name: "minio", Conda: []string{"minio-server=2025.01.20.14.49.07", "minio-client=2025.08.13.08.35.41"},
	}
	Bubblewrap = Spec{Name: "bubblewrap", Conda: []string{"bubblewrap=0.11.1"}}
	// Pip downloads source distributions through the user's own pip settings.
	Pip = Spec{Name: "python", Conda: []string{"python=3.12.15", "pytest=8.4.2", "pip=26.2.1"}}
)

func (s Spec) String() string {
	return strings.Join(slices.Concat(s.Conda, s.PyPI, s.NPM, s.Maven), " ")
}

func (s Spec) folder() string {
	return s.Name + "-" + shortDigest(fmt.Sprint(s.Conda, s.PyPI, s.NPM)+strings.Join(s.Maven, " ")+s.Prefix)
}

func (s Spec) target() string { return cmp.Or(s.Prefix, filepath.Join(MountRoot, s.folder())) }

// Tool is an installed [Spec].
type Tool struct {
	Name string
	// Dir is the prefix on the host, and Target the prefix in a sandbox.
	Dir, Target string
	// Version holds the pins and a digest of every package that they resolved to.
	Version string
	// Env is set wherever the tool is on PATH. ${PREFIX} in a value is its prefix.
	Env map[string]string
	Redirect
}

// BuiltFolder is the folder in a tool that holds the files of [Redirect.Built].
const BuiltFolder = ".assay-built"

// Redirect is what a tool needs of a sandbox after its copy of the project was
// replaced by the workspace's.
type Redirect struct {
	// Built are the paths in the workspace of what the install generated or compiled.
	Built []string `json:"built,omitempty"`
	// BuiltFrom are the files that those may be made from. Nothing builds them again after a change.
	BuiltFrom []string `json:"builtFrom,omitempty"`
	// Links has, for each link in the tool that leads into the workspace, the path there.
	Links map[string]string `json:"links,omitempty"`
	// NodeModules is the folder in the tool with the packages that the project imports.
	NodeModules string `json:"nodeModules,omitempty"`
}

// Bin returns the host path of one of the tool's programs.
func (t Tool) Bin(name string) string { return filepath.Join(t.Dir, "bin", name) }

type receipt struct {
	FormatVersion int      `json:"formatVersion"`
	Spec          Spec     `json:"spec"`
	Packages      []string `json:"packages"`
}

// Store is a folder of installed tools.
type Store struct{ Dir string }

// Lookup returns the tool, or an error that wraps [fs.ErrNotExist].
func (s Store) Lookup(spec Spec) (Tool, error) {
	dir := filepath.Join(s.Dir, spec.folder())
	data, err := os.ReadFile(filepath.Join(dir, receiptName))
	if err != nil {
		return Tool{}, err
	}
	var r receipt
	if err := json.Unmarshal(data, &r); err != nil {
		return Tool{}, fmt.Errorf("%s is damaged; delete it to have it installed again: %w", dir, err)
	}
	return Tool{
		Name:    spec.Name,
		Dir:     dir,
		Target:  spec.target(),
		Version: fmt.Sprintf("%s (%s)", spec, shortDigest(strings.Join(r.Packages, "\n"))),
	}, nil
}

// Ensure returns the tool, installing it first if needed. It calls progress
// only when there is something to wait for.
func (s Store) Ensure(ctx context.Context, spec Spec, progress func(string)) (Tool, error) {
	if tool, err := s.Lookup(spec); !errors.Is(err, fs.ErrNotExist) {
		return tool, err
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return Tool{}, err
	}
	if len(spec.Maven) > 0 {
		if _, err := s.Ensure(ctx, Maven, progress); err != nil {
			return Tool{}, err
		}
	}
	progress(fmt.Sprintf("installing %s (%s)", spec.Name, spec))
	// One lock for all tools, since they share a package cache.
	lock := flock.New(filepath.Join(s.Dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return Tool{}, fmt.Errorf("wait for another install: %w", err)
	}
	defer lock.Close()
	if tool, err := s.Lookup(spec); !errors.Is(err, fs.ErrNotExist) {
		return tool, err
	}

	start := time.Now()
	if err := s.install(ctx, spec); err != nil {
		return Tool{}, fmt.Errorf("install %s: %w", spec.Name, err)
	}
	progress(fmt.Sprintf("installed %s in %s", spec.Name, time.Since(start).Round(time.Second)))
	return s.Lookup(spec)
}

func (s Store) install(ctx context.Context, spec Spec) error {
	staging := filepath.Join(s.Dir, ".staging")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	target := spec.target()
	if err := s.installConda(ctx, spec.Conda, staging, target); err != nil {
		return err
	}
	if err := installPyPI(ctx, spec.PyPI, staging, target); err != nil {
		return err
	}
	if err := s.installNPM(ctx, spec.NPM, staging); err != nil {
		return err
	}

	jars, err := s.installMaven(ctx, spec.Maven, staging)
	if err != nil {
		return err
	}

	r := receipt{FormatVersion: receiptVersion, Spec: spec, Packages: jars}
	for _, pattern := range []string{"conda-meta/*.json", "lib/python*/site-packages/*.dist-info"} {
		names, _ := fs.Glob(os.DirFS(staging), pattern) // the patterns are well formed
		r.Packages = append(r.Packages, names...)
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staging, receiptName), data, 0o644); err != nil {
		return err
	}
	final := filepath.Join(s.Dir, spec.folder())
	if err := os.RemoveAll(final); err != nil {
		return err
	}
	return os.Rename(staging, final)
}

func shortDigest(s string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s)))[:12]
}
