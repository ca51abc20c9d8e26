// Package refactorbench lists the tasks of RefactorBench from its own files.
package refactorbench

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

// modes are the prompts of a task, from the least detail to the most.
var modes = []string{"lazy", "base", "descriptive"}

// repositories are those that the manifest declares.
var repositories = []string{"ansible", "celery", "django", "fastapi", "flask", "requests", "salt", "scrapy", "tornado"}

var (
	// A mapping is a Python dict of plain strings, and is never run.
	entry   = regexp.MustCompile(`["']([^"'\n]+)["']\s*:\s*["']([^"'\n]+)["']`)
	comment = regexp.MustCompile(`(?m)^\s*#.*$`)
	keyPart = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9._+-]{0,199}$`)
)

// unsoundTasks maps <repository>/<task> to the reason why it is unsound.
//
//go:embed unsound.yaml
var unsoundTasks []byte

// Alternative follows a task's name in that of its second solution, which is in another style.
const Alternative = ".alt"

// Script is where the edit script for <repository>/<task> lies in the plugin's folder, if there is one.
func Script(name string) string { return "solutions/" + name + ".pyedit" }

// Run is the benchmark's module.
func Run(_ context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	root, err := os.OpenRoot(req.DataDir)
	if err != nil {
		return sdk.Response{}, fmt.Errorf("open the data: %w", err)
	}
	defer root.Close()
	data := root.FS()

	var unsound map[string]string
	if err := textfile.DecodeYAML(unsoundTasks, &unsound); err != nil {
		return sdk.Response{}, fmt.Errorf("unsound.yaml: %w", err)
	}

	var tasks []sdk.Task
	seen := map[string]bool{}
	for _, mode := range modes {
		mapping, err := fs.ReadFile(data, "scripts/"+mode+"_mapping.py")
		if err != nil {
			fmt.Fprintf(log, "warning: the mode %s is left out: %v\n", mode, err)
			continue
		}
		for _, pair := range entry.FindAllStringSubmatch(comment.ReplaceAllString(string(mapping), ""), -1) {
			task, err := readTask(data, mode, path.Join("scripts", pair[1]), path.Join("scripts", pair[2]))
			if err == nil && seen[task.Key] {
				err = errors.New("it has a test already")
			}
			if err != nil {
				fmt.Fprintf(log, "warning: %s is left out: %v\n", pair[2], err)
				continue
			}
			seen[task.Key], task.Unsound = true, unsound[task.PairKey]
			if _, err := fs.Stat(os.DirFS(req.PluginDir), Script(task.PairKey)); err == nil {
				task.Solution = Script(task.PairKey)
			}
			tasks = append(tasks, task)
		}
	}
	if len(tasks) == 0 {
		return sdk.Response{}, errors.New(
			"the data has no whole task: each needs a line in scripts/<mode>_mapping.py, a problem and a test")
	}
	slices.SortStableFunc(tasks, func(a, b sdk.Task) int { return cmp.Compare(a.PairKey, b.PairKey) })
	return sdk.Response{TaskSet: &sdk.TaskSet{Tasks: tasks}}, nil
}

func readTask(data fs.FS, mode, testFile, problemFile string) (sdk.Task, error) {
	repo := strings.TrimSuffix(path.Base(path.Dir(problemFile)), "_refactor")
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(problemFile), ".txt"), "-task")
	if !slices.Contains(repositories, repo) {
		return sdk.Task{}, fmt.Errorf("the repository %q is not one of the benchmark's", repo)
	}
	if !keyPart().MatchString(name) {
		return sdk.Task{}, fmt.Errorf("%q cannot be part of a task key", name)
	}
	instruction, problemErr := readText(data, problemFile)
	test, testErr := readText(data, testFile)
	pair := repo + "/" + name
	return sdk.Task{
		Key: pair + "/" + mode, PairKey: pair, Repository: repo, Instruction: strings.TrimSpace(instruction),
		Facets:  map[string]string{"repository": repo, "mode": mode},
		Options: map[string]sdk.Options{"python_tests": {"name": path.Base(testFile), "source": test}},
	}, errors.Join(problemErr, testErr)
}

func readText(data fs.FS, name string) (string, error) {
	content, err := textfile.ReadFS(data, name)
	text := string(content)
	if err == nil && strings.TrimSpace(text) == "" {
		err = fmt.Errorf("%s is empty", name)
	}
	return text, err
}
