// Command devtools runs one of the project's pinned linters, or npm, installing it first.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"syscall"

	"assay/deploy/devtools/webtools"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

var linters = map[string]toolchain.Spec{
	"golangci-lint": {Name: "golangci-lint", Conda: []string{"golangci-lint=2.12.2"}},
	"ruff":          {Name: "ruff", Conda: []string{"ruff=0.16.9"}},
	// With pytest, whose types the test driver uses.
	"mypy": {Name: "mypy", Conda: []string{"python=3.11", "mypy=2.3.0", "pytest=8.4.2"}},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "npm" {
		log.Fatal(npm(os.Args[2:]))
	}
	if len(os.Args) < 2 || linters[os.Args[1]].Name == "" {
		log.Fatal("usage: devtools golangci-lint|ruff|mypy|npm [ARG]...")
	}
	name := os.Args[1]
	tool, err := tooltest.Store().Ensure(context.Background(), linters[name], progress)
	if err != nil {
		log.Fatal(err)
	}
	argv := append([]string{tool.Bin(name)}, os.Args[2:]...)
	if name == "mypy" {
		// Its script names the interpreter by the path inside a sandbox.
		argv = append([]string{tool.Bin("python"), "-m", name}, os.Args[2:]...)
	}
	if name == "golangci-lint" && os.Getenv("GOLANGCI_LINT_CACHE") == "" {
		// Cached findings carry the paths of the checkout that made them, and
		// in another checkout no exclusion would match those.
		dir, err := os.Getwd()
		if err == nil {
			err = os.Setenv("GOLANGCI_LINT_CACHE", filepath.Join(dir, ".cache", name))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	log.Fatal(syscall.Exec(argv[0], argv, os.Environ()))
}

func progress(text string) { log.Print(text) }

// npm returns only if it could not start.
func npm(args []string) error {
	dir, err := webtools.Node(context.Background(), progress)
	if err != nil {
		return err
	}
	if err := os.Setenv("PATH", webtools.Path(dir)); err != nil {
		return err
	}
	path := filepath.Join(dir, "npm")
	return syscall.Exec(path, append([]string{path}, args...), os.Environ())
}
