// Command clients generates the Python and TypeScript clients from the OpenAPI
// document, as a wheel and an npm tarball. It runs at the top of the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"assay/deploy/devtools/webtools"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

var (
	pythonTools = toolchain.Spec{
		Name: "python-client", Conda: []string{"python=3.12.15", "pip=26.2.1"},
		PyPI: []string{"openapi-python-client==0.29.1"},
	}
	node = webtools.NodeSpec
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: clients FOLDER")
	}
	if err := generate(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context, out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "assay-clients-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	document, err := os.ReadFile("openapi/openapi.json")
	if err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(work, os.DirFS("openapi/sdk")),
		os.WriteFile(filepath.Join(work, "openapi.json"), document, 0o644), os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	python, npm := []string{"python", "-I", "-m"}, []string{"npm", "--prefix", "typescript", "--loglevel", "error"}
	for _, step := range []struct {
		tool    toolchain.Spec
		command []string
	}{
		// A warning means that an operation or a model was left out.
		{
			pythonTools, append(python, "openapi_python_client", "generate", "--path", "openapi.json", "--config",
				"python.yaml", "--meta", "setup", "--output-path", "python", "--fail-on-warning"),
		},
		{
			pythonTools, append(python, "pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps",
				"--wheel-dir", out, "./python"),
		},
		{node, append(npm, "install", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")},
		{node, append(npm, "run", "build")},
		{node, append(npm, "pack", "./typescript", "--pack-destination", out)},
	} {
		tool, err := tooltest.Store().Ensure(ctx, step.tool, func(text string) { log.Print(text) })
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, tool.Bin(step.command[0]), step.command[1:]...)
		cmd.Dir, cmd.Env = work, append(os.Environ(), "PATH="+tool.Bin("")+":"+os.Getenv("PATH"))
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", step.command, err, output)
		}
	}
	log.Print("the clients are in ", out)
	return nil
}
