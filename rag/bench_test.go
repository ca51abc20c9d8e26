package rag

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/benchmarks/refactorbench"
	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/rag/chunk"
	"assay/rag/corpus"
	"assay/rag/models"
	"assay/rag/ragtest"
	"assay/rag/rank"
)

// These benchmarks read a checkout of RefactorBench, which REFACTORBENCH names.

var tunedOn = []string{"celery", "django", "flask", "salt", "scrapy"}

func checkout(b *testing.B) string {
	dir := os.Getenv("REFACTORBENCH")
	require.NotEmpty(b, dir, "set REFACTORBENCH to a checkout of it")
	return dir
}

func benchSource(b *testing.B, repository string) Source {
	return Source{
		Name: repository, Tree: repository, Dir: filepath.Join(checkout(b), "repositories", repository+"_refactor"),
	}
}

func benchTasks(b *testing.B) []sdk.Task {
	resp, err := refactorbench.Run(b.Context(), sdk.Request{DataDir: checkout(b)}, os.Stderr)
	require.NoError(b, err)
	return resp.TaskSet.Tasks
}

func repositories(b *testing.B) []string {
	dirs, err := filepath.Glob(filepath.Join(checkout(b), "repositories", "*_refactor"))
	require.NoError(b, err)
	require.Len(b, dirs, 9)
	return dirs
}

// benchEngine keeps its embeddings between runs if ASSAY_DATABASE_URL is set.
func benchEngine(b *testing.B) *Engine {
	if url := os.Getenv("ASSAY_DATABASE_URL"); url != "" {
		return New(connect(b, url), manager)
	}
	return New(newDatabase(b), manager)
}

var opened = regexp.MustCompile(`["']\.\./([^"']+\.py)["']`)

// neededFiles are those that a task's hidden test opens. Only this measurement reads that test.
func neededFiles(task sdk.Task, dir string) (files []string) {
	for _, m := range opened.FindAllStringSubmatch(task.Options["python_tests"]["source"].(string), -1) {
		if _, err := os.Stat(filepath.Join(dir, m[1])); err == nil && !slices.Contains(files, m[1]) {
			files = append(files, m[1])
		}
	}
	return files
}

// stagesFunc returns the paths of the twelve hits after each stage.
type stagesFunc func(source Source, chunker chunk.Chunker, text string) map[string][]string

// BenchmarkNeededFilesByText measures the stages that need no model.
func BenchmarkNeededFilesByText(b *testing.B) {
	var c *corpus.Corpus
	built := ""
	measureNeeded(b, benchTasks(b), func(source Source, chunker chunk.Chunker, text string) map[string][]string {
		if want := source.Name + string(chunker); built != want {
			var err error
			c, _, err = corpus.Build(b.Context(), source.Dir, chunker)
			require.NoError(b, err)
			built = want
		}
		ranking := rank.New(c, rank.NewPlan(text, nil))
		return map[string][]string{
			"1 plain BM25":            pathsOf(c, rank.Best(c.BM25(corpus.Terms(text)), MaxHits)),
			"2 planner and fusion":    pathsOf(c, rank.Best(ranking.Fused(), MaxHits)),
			"3 definitions and users": pathsOf(c, chunksOf(ranking.Top(MaxHits, nil))),
		}
	})
}

// BenchmarkNeededFilesWithModels takes the tasks in the order of a hash. REFACTORBENCH_SAMPLE stops it after so many
// prompts.
func BenchmarkNeededFilesWithModels(b *testing.B) {
	engine, tasks := benchEngine(b), benchTasks(b)
	slices.SortStableFunc(tasks, func(x, y sdk.Task) int {
		return strings.Compare(models.Digest(x.PairKey), models.Digest(y.PairKey))
	})
	if n, err := strconv.Atoi(os.Getenv("REFACTORBENCH_SAMPLE")); err == nil {
		tasks = tasks[:n]
	}
	measureNeeded(b, tasks, func(source Source, chunker chunk.Chunker, text string) map[string][]string {
		ix, err := engine.Ensure(b.Context(), source, chunker, ragtest.Profile(b, "light"), quiet)
		require.NoError(b, err)
		s, err := ix.newSearch(text, MaxHits)
		require.NoError(b, err)
		tops := map[string][]string{"5 reranking": nil}
		s.afterStage = func(stage string) {
			if name := map[string]string{
				"lexical": "3 definitions and users", "dense": "4 embeddings",
			}[stage]; name != "" {
				tops[name] = pathsOf(ix.corpus, chunksOf(s.ranking.Top(MaxHits, nil)))
			}
		}
		found, err := s.run(b.Context(), ix.Identity.Profile.Pool, quiet)
		require.NoError(b, err)
		for _, h := range found.Hits {
			tops["5 reranking"] = append(tops["5 reranking"], h.Path)
		}
		return tops
	})
}

func pathsOf(c *corpus.Corpus, ids []int) (paths []string) {
	for _, id := range ids {
		paths = append(paths, c.Files[c.Chunks[id].File].Path)
	}
	return paths
}

// measureNeeded prints the mean share of a task's needed files among the hits. With -v it prints each task's too.
func measureNeeded(b *testing.B, tasks []sdk.Task, stages stagesFunc) {
	for _, chunker := range []chunk.Chunker{chunk.AST, chunk.Window} {
		b.Run(string(chunker), func(b *testing.B) {
			shares := map[string][]float64{}
			for _, task := range tasks {
				source, part := benchSource(b, task.Repository), "held out"
				if slices.Contains(tunedOn, task.Repository) {
					part = "tuned on"
				}
				needed := neededFiles(task, source.Dir)
				for stage, paths := range stages(source, chunker, task.Instruction) {
					missed := slices.DeleteFunc(slices.Clone(needed), func(file string) bool {
						return slices.Contains(paths, file)
					})
					share := 1 - float64(len(missed))/float64(len(needed))
					for _, row := range []string{"all nine, " + stage, part + ", " + stage} {
						shares[row+"\t"+task.Facets["mode"]] = append(shares[row+"\t"+task.Facets["mode"]], share)
					}
					if testing.Verbose() {
						fmt.Printf("%s\t%s\t%.4f\n", task.Key, stage, share)
					}
				}
			}
			for _, row := range slices.Sorted(maps.Keys(shares)) {
				sum := 0.0
				for _, share := range shares[row] {
					sum += share
				}
				fmt.Printf("%s, %s\t%.3f\tof %d\n", chunker, row, sum/float64(len(shares[row])), len(shares[row]))
			}
		})
	}
}

func cpuSeconds(who int) (seconds, peakMB float64) {
	var usage syscall.Rusage
	syscall.Getrusage(who, &usage) //nolint:errcheck // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), float64(usage.Maxrss) / 1024
}

// BenchmarkChunkAndBM25 builds all nine corpora. Its baseline is BenchmarkCPythonParse. Run it alone, for the peak.
func BenchmarkChunkAndBM25(b *testing.B) {
	for b.Loop() {
		for _, dir := range repositories(b) {
			_, _, err := corpus.Build(b.Context(), dir, chunk.AST)
			require.NoError(b, err)
		}
	}
	seconds, peak := cpuSeconds(syscall.RUSAGE_SELF)
	b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
	b.ReportMetric(peak, "peak-MB")
}

const parseAll = `
import ast, json, pathlib, sys, warnings
warnings.simplefilter("ignore")
spans = {}
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, OSError):
        continue
    if sys.argv[2] == "spans":
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        spans[str(path)] = [{"Start": n.lineno, "End": n.end_lineno} for n in ast.walk(tree) if isinstance(n, kinds)]
json.dump(spans, sys.stdout)
`

func cpython(b *testing.B, python, what string) (spans map[string][]lang.Span) {
	out, err := exec.Command(python, "-I", "-c", parseAll, filepath.Join(checkout(b), "repositories"), what).Output()
	require.NoError(b, err)
	require.NoError(b, json.Unmarshal(out, &spans))
	return spans
}

func BenchmarkCPythonParse(b *testing.B) {
	python := tooltest.Get(b, tooltest.Python).Bin("python")
	before, _ := cpuSeconds(syscall.RUSAGE_CHILDREN)
	for b.Loop() {
		cpython(b, python, "parse")
	}
	after, _ := cpuSeconds(syscall.RUSAGE_CHILDREN)
	b.ReportMetric((after-before)/float64(b.N), "cpu-s/op")
}

// BenchmarkAblation measures the chunkers against CPython's definitions. assay ablation uses the chunker's own parser.
func BenchmarkAblation(b *testing.B) {
	spans, ablation := cpython(b, tooltest.Get(b, tooltest.Python).Bin("python"), "spans"), chunk.NewAblation()
	for _, dir := range repositories(b) {
		require.NoError(b, chunk.Read(b.Context(), dir, chunk.Options{Everything: true}, func(f *chunk.File) error {
			ablation.Add(f, spans[filepath.Join(dir, f.Path)])
			return nil
		}))
	}
	for _, row := range ablation.Results() {
		b.ReportMetric(float64(row.Definitions), "definitions")
		b.ReportMetric(*row.Integrity, row.Strategy+"-integrity")
		b.ReportMetric(*row.Purity, row.Strategy+"-purity")
	}
}

// BenchmarkDjango opens the index as a process that has not seen it, and queries it with its embeddings cached.
func BenchmarkDjango(b *testing.B) {
	engine, source, profile := benchEngine(b), benchSource(b, "django"), ragtest.Profile(b, "light")
	ix, err := engine.Ensure(b.Context(), source, chunk.AST, profile, quiet)
	require.NoError(b, err)
	b.Run("reuse", func(b *testing.B) {
		for b.Loop() {
			again, err := New(engine.pool, manager).Ensure(b.Context(), source, chunk.AST, profile, quiet)
			require.NoError(b, err)
			require.True(b, again.Reused)
		}
	})
	b.Run("query", func(b *testing.B) {
		tasks := slices.DeleteFunc(benchTasks(b), func(t sdk.Task) bool { return t.Repository != "django" })[:12]
		for _, pass := range []string{"first", "again"} {
			mean := map[string]float64{}
			for _, task := range tasks {
				found, err := ix.Retrieve(b.Context(), task.Instruction, MaxHits, quiet)
				require.NoError(b, err)
				for stage, seconds := range found.Stages.Seconds {
					mean[stage] += 1000 * seconds / float64(len(tasks))
				}
			}
			b.ReportMetric(mean["lexical"]+mean["dense"], "ms-before-rerank-"+pass)
			b.ReportMetric(mean["lexical"], "ms-lexical")
			b.ReportMetric(mean["rerank"], "ms-rerank")
		}
	})
}
