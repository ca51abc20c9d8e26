package explain_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/java/explain"
	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// example is a patch, as testdata/README.md describes it. Its trees are the old, the new and the reference's.
type example struct {
	name, pkg    string
	wants        [2]string
	trees        [3]map[string]string
	hasReference bool
}

const imports = "import java.util.*; import java.util.function.*; import java.io.*;\n"

var change = regexp.MustCompile(`«([^¦]*)¦([^¦»]*)(¦([^»]*))?»`)

func readExamples(t testing.TB, text string) (all []*example) {
	t.Helper()
	for i, part := range strings.Split("\n"+text, "\n== ")[1:] {
		head, body, _ := strings.Cut(part, "\n")
		name, wants, _ := strings.Cut(head, " => ")
		forward, backward, differs := strings.Cut(wants, " / ")
		e := &example{name: name, pkg: fmt.Sprint("p", i), wants: [2]string{forward, forward}}
		if differs {
			e.wants[1] = backward
		}
		for side := range e.trees {
			e.trees[side] = e.files(change.ReplaceAllStringFunc(body, func(found string) string {
				parts := change.FindStringSubmatch(found)
				e.hasReference = e.hasReference || parts[3] != ""
				if side == 2 && parts[3] != "" {
					return parts[4]
				}
				return parts[min(side+1, 2)]
			}))
		}
		all = append(all, e)
	}
	require.NotEmpty(t, all)
	return all
}

func (e *example) files(text string) map[string]string {
	files := map[string]string{}
	for _, part := range strings.Split("A.java --\n"+strings.ReplaceAll(text, "PKG", e.pkg), "\n-- ") {
		name, content, _ := strings.Cut(part+"\n", " --\n")
		if strings.TrimSpace(content) == "" {
			continue
		} else if !strings.Contains(name, "/") && strings.HasSuffix(name, ".java") {
			name = "src/main/java/" + e.pkg + "/" + name
			content = "package " + e.pkg + "; " + imports + content
		}
		files[name] = content
	}
	return files
}

func write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// compileAll compiles one tree of every example in one call of javac, and returns the folder of classes.
func compileAll(t testing.TB, examples []*example, side int, release string) string {
	t.Helper()
	dir, out := t.TempDir(), t.TempDir()
	args := []string{
		"-J-XX:TieredStopAtLevel=1",
		"-J-XX:+UseSerialGC",
		"-g",
		"-proc:none",
		"--release",
		release,
		"-d",
		out,
	}
	for _, e := range examples {
		if side == 2 && !e.hasReference {
			continue
		}
		for name, text := range e.trees[side] {
			if strings.HasPrefix(name, "src/main/java/"+e.pkg) && strings.HasSuffix(name, ".java") {
				args = append(args, filepath.Join(write(t, dir, map[string]string{name: text}), name))
			}
		}
	}
	output, err := exec.CommandContext(t.Context(), "javac", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return out
}

// classes is one example's part of a folder of classes.
type classes struct {
	out, pkg string
	files    map[string]string
}

var declaration = regexp.MustCompile(`(?m)^(?:[\w@]+ )*(?:class|interface|enum|record|@interface) (\w+)`)

func (c classes) ClassFiles(source string) (files []string) {
	for _, top := range declaration.FindAllStringSubmatch(c.files[source], -1) {
		for _, pattern := range []string{".class", "$*.class"} {
			found, _ := filepath.Glob(
				filepath.Join(c.out, strings.TrimPrefix(path.Dir(source), "src/main/java/"), top[1]+pattern),
			)
			files = append(files, found...)
		}
	}
	return files
}

func (c classes) ClassPath(string) []string { return []string{c.out} }
func (c classes) Recompiled() []string      { return slices.Sorted(maps.Keys(c.files)) }

// compiler hands out what was compiled before, and notes what it was asked for.
type compiler struct {
	trees  [3]classes
	errors [3]error
	jdk    string
	unread string
	asked  []int
}

func (c *compiler) tree(side int) (explain.Classes, error) {
	c.asked = append(c.asked, side)
	return c.trees[side], c.errors[side]
}

func (c *compiler) Baseline(context.Context) (explain.Classes, error)  { return c.tree(0) }
func (c *compiler) Patched(context.Context) (explain.Classes, error)   { return c.tree(1) }
func (c *compiler) Reference(context.Context) (explain.Classes, error) { return c.tree(2) }
func (c *compiler) Unread() string                                     { return c.unread }
func (c *compiler) JDK() string                                        { return c.jdk }

func (e *example) compiler(t testing.TB, outs [3]string) *compiler {
	t.Helper()
	javac, err := exec.LookPath("javac")
	require.NoError(t, err)
	javac, err = filepath.EvalSymlinks(javac)
	require.NoError(t, err)
	c := &compiler{jdk: filepath.Dir(filepath.Dir(javac))}
	for side, out := range outs {
		c.trees[side] = classes{out, e.pkg, e.trees[side]}
	}
	return c
}

func (e *example) undone() *example {
	back := *e
	back.trees[0], back.trees[1] = e.trees[1], e.trees[0]
	return &back
}

func changed(before, after map[string]string) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(
		slices.Sorted(maps.Keys(all)),
		func(name string) bool { return before[name] == after[name] },
	)
}

// explain also checks that each changed line of the product is in one range.
func (e *example) explain(t testing.TB, c *compiler) account.Explanation {
	t.Helper()
	patch := lang.Compare(t.Context(), os.DirFS(write(t, t.TempDir(), e.trees[0])),
		os.DirFS(write(t, t.TempDir(), e.trees[1])), changed(e.trees[0], e.trees[1]), languages.Of)
	var reference *sdk.Reference
	if e.hasReference {
		reference = &sdk.Reference{Dir: write(t, t.TempDir(), e.trees[2])}
		for _, name := range changed(e.trees[0], e.trees[2]) {
			reference.Changes = append(reference.Changes, sdk.Change{Path: name})
		}
	}
	got, err := explain.Explain(t.Context(), patch, reference, c)
	require.NoError(t, err)
	for _, f := range patch.Files {
		for _, at := range ledger.Changed(f) {
			holding := slices.DeleteFunc(slices.Clone(got.Ranges), func(r account.Range) bool {
				return r.Path != at.Path || r.Deleted != at.Deleted || at.Number < r.StartLine || at.Number > r.EndLine
			})
			assert.Len(t, holding, map[bool]int{false: 1}[explain.IsTest(f.Path)], "%v", at)
		}
	}
	for _, r := range got.Ranges {
		assert.NotRegexp(t, "reading the change failed|cannot be followed", r.Why)
	}
	return got
}

// summary is the worst account, or the names of the targets if running them could settle all.
func summary(e account.Explanation) string {
	order := []string{"inert", "refactoring", "reference", "run", "unaccounted", "different"}
	worst, targets := 0, map[string]bool{}
	for _, r := range e.Ranges {
		name := string(r.Account)
		for _, i := range r.Targets {
			method, _, _ := strings.Cut(e.Targets[i].New.Name, "(")
			name, targets[method] = "run", true
		}
		worst = max(worst, slices.Index(order, name))
	}
	if order[worst] == "run" {
		return "run " + strings.Join(slices.Sorted(maps.Keys(targets)), " ")
	}
	return order[worst]
}
