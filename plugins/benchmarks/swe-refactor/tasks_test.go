package swerefactor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

type fields = map[string]any

// In each sentence, what only the answer has is called secret.
var sentences = map[string]string{
	"Extract Method": "private secret() : int extracted from public read(b byte[], m Map<A,B>) : " +
		"int in class a.B",
	"Inline Method": "public read(b byte[], m Map<A,B>) : int inlined to public secret() : int in class a.B",
	"Move Method": "public read(b byte[], m Map<A,B>) : int from class a.B to public read() : int from " +
		"class a.secret",
	extractAndMove: "private secret() : int extracted from public read(b byte[], m Map<A,B>) : " +
		"int in class a.B & moved to class a.secret",
	"Move And Rename Method": "public read(b byte[], m Map<A,B>) : int from class a.B to public secret() : int from " +
		"class a.secret",
	moveAndInline: "public read(b byte[], m Map<A,B>) : int moved from class a.B to class a.secret " +
		"& inlined to public secret() : int",
}

// newRow is a sound row, with changes. A nil value removes a field.
func newRow(kind, id string, changes fields) fields {
	r := fields{
		"uniqueId": commit + "_" + id, "type": kind, "description": kind + "\t" + sentences[kind],
		"projectName": "gson", "commitId": commit,
		"filePathBefore": "src/main/java/a/B.java", "filePathAfter": "secret.java", "methodNameBefore": "a.B#read",
		"compileJDK":     1.8,
		"compileCommand": "mvn clean package", "sourceCodeAfterRefactoring": "secret and more",
		"sourceCodeAfterForWhole": "one\n  secret\nthree",
		"diffLocations": []fields{
			{"startLine": 10, "endLine": 12}, {"startLine": 2, "endLine": 2}, {"startLine": 30, "endLine": 31},
		},
	}
	for name, value := range changes {
		r[name] = value
		if value == nil {
			delete(r, name)
		}
	}
	return r
}

func file(rows ...any) *fstest.MapFile {
	data, _ := json.Marshal(rows)
	return &fstest.MapFile{Data: data}
}

func loadRows(t *testing.T, rows ...any) sdk.TaskSet {
	set, err := load(fstest.MapFS{topLevelName: file(rows...)})
	require.NoError(t, err)
	return set
}

func TestEachTypeHasItsPromptAndGivesNothingAway(t *testing.T) {
	prompts, compound := map[string]bool{}, 0
	for kind := range sentences {
		changes := fields{}
		if kind == moveAndInline {
			changes["filePathBefore"] = "src/main/java/a/secret.java"
		}
		set := loadRows(t, newRow(kind, "1", changes))
		task := set.Tasks[0]
		require.Empty(t, task.Unavailable)
		require.Contains(t, task.Instruction, "`read(byte[] b, Map<A,B> m)`")
		require.NotRegexp(t, "secret|"+commit[:7],
			task.Instruction+task.Label+fmt.Sprint(set.Repositories[task.Repository].Setup.Env))
		prompts[strings.ReplaceAll(task.Instruction, kind, "")] = true
		if task.Facets["compound"] == "true" {
			compound++
		}
		line := 10
		if strings.Contains(kind, "Inline") {
			line = 30
		}
		require.Equal(t, line, task.Options["refactoring_miner"]["line"], kind)
		require.Equal(t, line, task.Cut.Source.Line, kind)
		require.Equal(t, !strings.Contains(kind, "Inline"), strings.Contains(task.Cut.Made.Method, "secret") ||
			strings.Contains(task.Cut.Made.Class, "secret"), kind)
		require.Equal(t, sdk.Source{Git: "https://github.com/google/gson.git", Ref: commit + "^"},
			set.Repositories[task.Repository].Source)
	}
	require.Len(t, prompts, 6)
	require.Equal(t, 3, compound)
}

func TestKnownDefectsAreRepairedAndRecorded(t *testing.T) {
	io, _ := findProject(func(p project) bool { return p.Name == "commons-io" })
	set := loadRows(t,
		newRow("Extract Method", "sound", nil),
		newRow("Extract Method", "quote", fields{
			"projectName": "commons-io", "compileCommand": strings.TrimSuffix(io.Command, "'"),
		}),
		newRow("Extract Method", "bare", fields{
			"projectName": nil, "compileCommand": nil, "methodNameBefore": "org.apache.commons.io.B#read",
		}),
		newRow(extractAndMove, "snippet", nil),
		newRow(moveAndInline, "file", nil))
	for i, repairs := range []int{0, 1, 2, 1, 1} {
		require.Empty(t, set.Tasks[i].Unavailable)
		require.Len(t, set.Tasks[i].Repairs, repairs, set.Tasks[i].Key)
	}
	require.Equal(t, set.Tasks[1].Repository, set.Tasks[2].Repository,
		"both have the repaired command, so they share a baseline")
	require.Equal(t, "secret", set.Tasks[3].Options["codebleu"]["reference"])
	require.NotContains(t, set.Tasks[4].Options["refactoring_miner"], "file")
	require.Len(t, set.Warnings, 1, "this is not the release's file")
	require.False(t, *set.Tasks[0].File.MatchesPin)
}

func TestABrokenRowIsUnavailableAndTheRestLoad(t *testing.T) {
	for want, broken := range map[string]any{
		"does not parse":                newRow("Move Method", "2", fields{"compileCommand": "mvn -Dtest='A"}),
		"more than one call":            newRow("Move Method", "2", fields{"compileCommand": "mvn package && rm x"}),
		"its compileJDK is 1.7":         newRow("Move Method", "2", fields{"compileJDK": 1.7}),
		"its commitId is a JSON number": newRow("Move Method", "2", fields{"commitId": 5}),
		"not a full commit id":          newRow("Move Method", "2", fields{"commitId": "--upload-pack=x"}),
		"not one of the six":            newRow("Rename Class", "2", nil),
		"its description":               newRow("Move Method", "2", fields{"description": nil}),
		"not a Java file":               newRow("Move Method", "2", fields{"filePathBefore": "../B.java"}),
		"benchmark's projects":          newRow("Move Method", "2", fields{"projectName": "../x"}),
		"an earlier row":                newRow("Move Method", "1", nil),
		"its uniqueId":                  newRow("Move Method", "2/../x", nil),
		"a JSON string, not an object":  "text",
	} {
		tasks := loadRows(t, newRow("Move Method", "1", nil), broken, newRow("Move Method", "3", nil)).Tasks
		require.Len(t, tasks, 3)
		require.Empty(t, tasks[0].Unavailable+tasks[2].Unavailable)
		require.Regexp(t, "^row 2 of .*"+want, tasks[1].Unavailable)
		require.Regexp(t, `^\w+/[\w-]+$`, tasks[1].Key)
	}
}

func TestTheFormsOfTheData(t *testing.T) {
	bare := newRow("Move Method", "1", fields{"projectName": nil, "compileCommand": nil})
	line, _ := json.Marshal(newRow("Move Method", "2", nil))
	perProject := fstest.MapFS{
		"code/zxing_" + topLevelName: file(bare), "code/junit4_" + topLevelName: file(bare),
		"copy/zxing_" + topLevelName: file(bare),
	}
	for want, data := range map[string]fstest.MapFS{
		"junit4 zxing": perProject,
		"gson":         {"top/" + topLevelName: {Data: line}, "top/code/zxing_" + topLevelName: file(bare)},
		"gson zxing": {
			"any.jsonl": {Data: []byte("\ufeff\r\n" + string(line) + "\r\n\r\n")}, "zxing_.json": file(bare),
		},
	} {
		set, err := load(data)
		require.NoError(t, err)
		var projects []string
		for _, task := range set.Tasks {
			projects = append(projects, task.Facets["project"]+task.Unavailable)
		}
		require.Equal(t, want, strings.Join(projects, " "))
	}
	for text, want := range map[string]string{
		"[" + string(line): "cut short", "[" + string(line[:50]): "in row 1", "[]": "no row", "<html>": "not JSON",
		"[{}]]": "not JSON",
	} {
		_, err := load(fstest.MapFS{topLevelName: {Data: []byte(text)}})
		require.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	for kind := range sentences {
		f.Add(file(newRow(kind, "1", nil), nil, newRow(kind, "1", fields{"diffLocations": 1})).Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set, _ := load(fstest.MapFS{topLevelName: {Data: data}})
		seen := map[string]bool{}
		for _, task := range set.Tasks {
			require.False(t, seen[task.Key])
			seen[task.Key] = true
			require.True(t, task.Unavailable != "" || set.Repositories[task.Repository].Setup != nil)
		}
	})
}

// BenchmarkLoad reads 1,099 rows on 445 commits, in 67 MB, as the release has.
// The aim is 3 s and 300 MB.
func BenchmarkLoad(b *testing.B) {
	dir := b.TempDir()
	out, err := os.Create(filepath.Join(dir, topLevelName))
	require.NoError(b, err)
	source := strings.Repeat("        assertEquals(\"a line\", of.java(code));\n", 603)
	for i := range 1099 {
		require.NoError(b, json.NewEncoder(out).Encode(newRow("Extract Method", fmt.Sprint(i), fields{
			"commitId": fmt.Sprintf("%012d%028d", i%445, 0), "sourceCodeBeforeForWhole": source,
			"sourceCodeAfterForWhole": source, "sourceCodeAfterRefactoring": source[:1000],
		})))
	}
	info, _ := out.Stat()
	require.NoError(b, out.Close())
	b.SetBytes(info.Size())
	for b.Loop() {
		set, err := load(os.DirFS(dir))
		require.NoError(b, err)
		_, err = json.Marshal(set)
		require.NoError(b, err)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	b.ReportMetric(float64(info.Size())/1e6, "file-MB")
}
