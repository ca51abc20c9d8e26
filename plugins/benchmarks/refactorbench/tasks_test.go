package refactorbench_test

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins"
	"assay/plugins/benchmarks/refactorbench"
	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

// data has one task per repository, whose test is named differently from it.
func data(repositories ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, mode := range []string{"lazy", "base", "descriptive"} {
		mapping := "import os; os.remove(__file__)\nfile_mapping = {\n    # '../tests/a.py': '../problems/b.txt',\n"
		for _, repo := range repositories {
			test, problem := "tests/"+repo+"_refactor/check.py", "problems/"+mode+"_problems/"+repo+
				"_refactor/tidy.py-task.txt"
			files[test] = &fstest.MapFile{Data: []byte("# checks " + repo + "\r\n")}
			files[problem] = &fstest.MapFile{Data: []byte("\ufeffTidy " + repo + ", " + mode + ".\n")}
			mapping += fmt.Sprintf("    '../%s':\n        \"../%s\",\n", test, problem)
		}
		files["scripts/"+mode+"_mapping.py"] = &fstest.MapFile{Data: []byte(mapping + "}")}
	}
	return files
}

func list(t *testing.T, files fstest.MapFS, log io.Writer) ([]sdk.Task, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	resp, err := refactorbench.Run(t.Context(), sdk.Request{Op: sdk.OpTasks, DataDir: dir}, log)
	if err != nil {
		return nil, err
	}
	return resp.TaskSet.Tasks, nil
}

func keys(tasks []sdk.Task) string {
	var all []string
	for _, task := range tasks {
		all = append(all, task.Key)
	}
	return strings.Join(all, " ")
}

func TestEachProblemIsATaskInThreeModes(t *testing.T) {
	var log strings.Builder
	tasks, err := list(t, data("salt", "flask"), &log)
	want := "flask/tidy.py/lazy flask/tidy.py/base flask/tidy.py/descriptive salt/tidy.py/lazy salt/tidy.py/base " +
		"salt/tidy.py/descriptive"
	if err != nil || keys(tasks) != want || log.Len() > 0 {
		t.Fatalf("got %s, %v, and the log %q", keys(tasks), err, log.String())
	}
	got := tasks[1]
	if got.PairKey != "flask/tidy.py" || got.Repository != "flask" || got.Instruction != "Tidy flask, base." ||
		!maps.Equal(got.Facets, map[string]string{"repository": "flask", "mode": "base"}) ||
		got.Options["python_tests"]["source"] != "# checks flask\n" {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptIsTheSolutionOfAllThreeModes(t *testing.T) {
	dir, files := t.TempDir(), data("flask", "salt")
	files["solutions/flask/tidy.py.pyedit"], files["solutions/salt/tidy.py.alt.pyedit"] = &fstest.MapFile{},
		&fstest.MapFile{}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	resp, err := refactorbench.Run(t.Context(), sdk.Request{DataDir: dir, PluginDir: dir}, io.Discard)
	if err != nil || len(resp.TaskSet.Tasks) != 6 {
		t.Fatalf("got %+v, %v", resp, err)
	}
	for _, task := range resp.TaskSet.Tasks {
		if want := map[string]string{"flask": "solutions/flask/tidy.py.pyedit"}; task.Solution !=
			want[task.Repository] {
			t.Errorf("%s has the solution %q", task.Key, task.Solution)
		}
	}
}

func TestIncompleteDataGivesTheRest(t *testing.T) {
	files := data("flask", "salt", "unheard")
	delete(files, "scripts/lazy_mapping.py")
	delete(files, "tests/salt_refactor/check.py")
	files["problems/base_problems/flask_refactor/tidy.py-task.txt"].Data = []byte("\n")
	var log strings.Builder
	tasks, err := list(t, files, &log)
	if err != nil || keys(tasks) != "flask/tidy.py/descriptive" {
		t.Fatalf("got %s, %v", keys(tasks), err)
	}
	for _, want := range []string{"mode lazy", "salt_refactor/check.py", "is empty", `"unheard"`} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no warning about %s in:\n%s", want, log.String())
		}
	}
}

func TestAMappingCannotLeaveTheData(t *testing.T) {
	files := data("flask")
	for name, file := range files {
		if strings.HasPrefix(name, "scripts/") {
			file.Data = []byte(strings.ReplaceAll(string(file.Data), "../tests/flask_refactor/check.py",
				"../../../../../../etc/passwd"))
		}
	}
	if tasks, err := list(t, files, io.Discard); err == nil || !strings.Contains(err.Error(), "no whole task") {
		t.Fatalf("got %s, %v", keys(tasks), err)
	}
}

func TestTheManifestFitsTheModule(t *testing.T) {
	catalog := plugins.Load(t.TempDir())
	p, err := catalog.Get(sdk.KindBenchmark, "refactorbench")
	if err != nil {
		t.Fatal(err)
	}
	repositories := p.Benchmark.Repositories
	tasks, err := list(t, data(slices.Collect(maps.Keys(repositories))...), io.Discard)
	if err != nil || len(tasks) != 27 {
		t.Fatalf("got %s, %v", keys(tasks), err)
	}
	if err := catalog.CheckTasks(p, sdk.TaskSet{Repositories: repositories, Tasks: tasks}); err != nil {
		t.Error(err)
	}
	for _, task := range tasks {
		if prompt, err := plugins.Prompt(p.Benchmark, task); err != nil ||
			!strings.Contains(prompt, task.Instruction) || strings.Contains(prompt, "# checks") {
			t.Errorf("%s has the prompt %q, %v", task.Key, prompt, err)
		}
	}
	for name, repo := range repositories {
		for _, pin := range slices.Concat(repo.Environment[0].PyPI, repo.Environment[0].Conda) {
			if project, _, _ := strings.Cut(pin, "="); project == name || project == name+"-core" {
				t.Errorf("the environment of %s has the project itself: %s", name, pin)
			}
		}
	}
}

func TestAnUnsoundTaskIsMarkedInAllThreeModes(t *testing.T) {
	var reasons map[string]string
	text, err := os.ReadFile("unsound.yaml")
	require.NoError(t, err)
	require.NoError(t, textfile.DecodeYAML(text, &reasons))
	require.NotEmpty(t, reasons)
	for name, reason := range reasons {
		require.FileExists(t, refactorbench.Script(name), "no task has this name")
		repo, files := path.Dir(name), fstest.MapFS{}
		toName := strings.NewReplacer(repo+"_refactor/tidy.py", repo+"_refactor/"+path.Base(name))
		for file, f := range data(repo, "tornado") {
			files[toName.Replace(file)] = &fstest.MapFile{Data: []byte(toName.Replace(string(f.Data)))}
		}
		tasks, err := list(t, files, io.Discard)
		require.NoError(t, err)
		var got []string
		for _, task := range tasks {
			got = append(got, task.Unsound)
		}
		require.ElementsMatch(t, []string{reason, reason, reason, "", "", ""}, got)
	}
}
