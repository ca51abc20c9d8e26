// Command solutions tries RefactorBench's edit scripts without the projects'
// environments: it applies each to a copy of its repository, runs the hidden
// test, and checks names and imports. Run it from the root of Assay's source.
//
//	go run ./cmd/assay/solutions -data ~/RefactorBench [-diff] [-predictions FILE] ['flask/*']...
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/benchmarks/refactorbench"
	"assay/plugins/editscript"
	pythontests "assay/plugins/evaluation/python_tests"
	"assay/plugins/glob"
	"assay/plugins/sdk"
)

// failure is the start of each line of a traceback that says where a test failed, or why.
var failure = regexp.MustCompile(`(?m)^(  File "|\w+Error\b).{0,300}`)

type trier struct {
	data, plugin string
	diff         bool
	out          io.Writer
	// predictions may be nil.
	predictions *json.Encoder
}

func main() {
	log.SetFlags(0)
	t := trier{plugin: "plugins/benchmarks/refactorbench", out: os.Stdout}
	flag.StringVar(&t.data, "data", "", "a checkout of RefactorBench, which is only read")
	flag.BoolVar(&t.diff, "diff", false, "print each patch")
	flag.Func("predictions", "write the patches to this `file`, for assay score", func(name string) error {
		file, err := os.Create(name)
		t.predictions = json.NewEncoder(file)
		return err
	})
	flag.Parse()
	if t.data == "" {
		log.Fatal("usage: solutions -data DIR [-diff] [-predictions FILE] [REPOSITORY/TASK]...")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := t.tryAll(ctx, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// tryAll tries the scripts whose names, such as flask/tidy or flask/tidy.alt, match a pattern.
func (t trier) tryAll(ctx context.Context, patterns []string) error {
	listed, err := refactorbench.Run(ctx, sdk.Request{DataDir: t.data, PluginDir: t.plugin}, t.out)
	if err != nil {
		return err
	}
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	tried, failed := map[string]bool{}, 0
	for _, pattern := range patterns {
		matched := false
		for _, task := range listed.TaskSet.Tasks {
			for _, name := range []string{task.PairKey, task.PairKey + refactorbench.Alternative} {
				script := filepath.Join(t.plugin, refactorbench.Script(name))
				if _, err := os.Stat(script); errors.Is(err, fs.ErrNotExist) || !glob.Match(pattern, name) {
					continue
				}
				matched = true
				if tried[name] || ctx.Err() != nil {
					continue
				}
				tried[name] = true
				if err := t.try(ctx, task, script); err != nil {
					failed++
					fmt.Fprintf(t.out, "FAIL %s: %v\n", name, err)
				} else {
					fmt.Fprintln(t.out, "ok  ", name)
				}
			}
		}
		if !matched {
			return fmt.Errorf("%q matches no task that has a script in %s", pattern, t.plugin)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d scripts failed", failed, len(tried))
	}
	return ctx.Err()
}

func (t trier) try(ctx context.Context, task sdk.Task, script string) error {
	interpreter, _ := editscript.For(script)
	spec := toolchain.Spec{Name: interpreter.Tool.Name, Conda: interpreter.Tool.Conda}
	tool, err := tooltest.Store().Ensure(ctx, spec, func(text string) { log.Print(text) })
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "assay-solution-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	old, tree := filepath.Join(scratch, "a"), filepath.Join(scratch, "b")
	original, originalErr := filepath.Abs(filepath.Join(t.data, "repositories", task.Repository+"_refactor"))
	script, err = filepath.Abs(script)
	err = errors.Join(err, originalErr, os.Symlink(original, old), os.CopyFS(tree, os.DirFS(original)),
		os.CopyFS(scratch, interpreter.Files))
	if err != nil {
		return err
	}
	run := func(out io.Writer, program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, out, out
		return cmd.Run()
	}
	interpret := func(out io.Writer, command []string, args ...string) error {
		return run(out, tool.Bin(command[0]), slices.Concat(command[1:], args)...)
	}

	var said bytes.Buffer
	if err := interpret(&said, interpreter.Apply, tree, script); err != nil {
		return fmt.Errorf("%s (%w)", bytes.TrimSpace(said.Bytes()), err)
	}
	if t.diff {
		args := []string{"--no-pager", "diff", "--no-index", "-M", "-D", "-U2", "--no-prefix", "a/", "b/"}
		run(t.out, "git", args...) //nolint:errcheck // it fails if they differ
	}
	if t.predictions != nil {
		var patch strings.Builder
		args := []string{"diff", "--no-index", "--no-renames", "--no-color", "--binary", "--no-prefix", "a/", "b/"}
		run(&patch, "git", args...) //nolint:errcheck // as above
		if err := t.predictions.Encode(map[string]string{
			"instance_id": task.PairKey + "/descriptive", "model_name_or_path": "scripts",
			"model_patch": patch.String(),
		}); err != nil {
			return err
		}
	}
	var faults []string
	if interpret(t.out, interpreter.Check, old, tree) != nil {
		faults = append(faults, "It breaks what is listed above.")
	}
	hidden, err := pythontests.Run(ctx, sdk.Request{
		Workspace: tree, Options: task.Options["python_tests"], Tools: map[string]string{"python": tool.Dir},
	}, &said)
	if err != nil {
		return err
	} else if !hidden.Verdict.Passed {
		faults = append(faults, strings.Join(
			append([]string{hidden.Verdict.Message}, failure.FindAllString(said.String(), -1)...), "\n"))
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(faults, " "))
	}
	return nil
}
