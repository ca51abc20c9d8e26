package swerefactor_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins"
	swerefactor "assay/plugins/benchmarks/swe-refactor"
	"assay/plugins/sdk"
)

func benchmark(t *testing.T) *plugins.Plugin {
	p, err := plugins.Load(t.TempDir()).Get(sdk.KindBenchmark, "swe-refactor")
	require.NoError(t, err)
	return p
}

func rowWith(id string, jdk int) map[string]any {
	return map[string]any{
		"uniqueId": id, "commitId": id[:40], "type": "Inline Method", "compileJDK": jdk,
		"description":    "Inline Method\tprivate a() : int inlined to public b() : int in class a.B",
		"filePathBefore": "src/main/java/a/B.java", "methodNameBefore": "a.B#a",
	}
}

// subjects loads rows from a file of that name, and gives each task's key and what a finding on it is made on.
func subjects(t *testing.T, p *plugins.Plugin, name string, rows ...any) (keys []string, all []plugins.Subject) {
	dir := t.TempDir()
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	resp, err := swerefactor.Run(t.Context(), sdk.Request{DataDir: dir}, io.Discard)
	require.NoError(t, err)
	for _, task := range resp.TaskSet.Tasks {
		require.Empty(t, task.Unavailable)
		subject, err := p.Subject(resp.TaskSet.Repositories[task.Repository], task)
		require.NoError(t, err)
		keys, all = append(keys, task.Key), append(all, subject)
	}
	return keys, all
}

func TestFindingsHoldWhicheverFileTheRowsCameFrom(t *testing.T) {
	const topLevel = "pure_refactoring_data.json"
	p, row := benchmark(t), rowWith(strings.Repeat("1", 40)+"_1", 17)
	key, madeOn := subjects(t, p, "commons-io_"+topLevel, row)

	// As the release has it, without the closing quote.
	row["projectName"], row["compileCommand"] = "commons-io", "mvn clean package -Drat.skip=true "+
		"-Dmaven.javadoc.skip=true -Dtest='!FileUtilsDeleteDirectoryLinuxTestCase,!ObservableInputStreamTest"
	sameKey, same := subjects(t, p, topLevel, row)
	require.Equal(t, key, sameKey)
	require.Equal(t, madeOn, same)

	row["compileCommand"] = "mvn verify"
	_, other := subjects(t, p, topLevel, row)
	require.NotEqual(t, madeOn, other)

	// The rows are not here, but all that a finding's repository depends on is in its key, except for the JDK.
	for _, f := range p.Findings {
		project, id, _ := strings.Cut(f.Task, "/")
		var rows []any
		for _, jdk := range []int{8, 11, 17, 21} {
			row := rowWith(id, jdk)
			row["uniqueId"] = strconv.Itoa(jdk)
			rows = append(rows, row)
		}
		_, today := subjects(t, p, project+"_"+topLevel, rows...)
		require.True(t,
			slices.ContainsFunc(today, func(s plugins.Subject) bool { return s.Benchmark == f.MadeOn.Benchmark }),
			"%s is now set up or judged otherwise; audit it, and run assay audit swe-refactor --save", f.Task)
	}
}
