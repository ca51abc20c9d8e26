package explain_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/java/explain"
)

func TestExamples(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	var text strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		text.Write(data)
	}
	// Java 8 has accessors and StringBuilder, where later ones have nests and invokedynamic.
	for _, release := range []string{"8", "17"} {
		examples := slices.DeleteFunc(readExamples(t, text.String()), func(e *example) bool {
			return release == "8" && strings.HasPrefix(e.name, "Java 17")
		})
		var outs [3]string
		for side := range outs {
			outs[side] = compileAll(t, examples, side, release)
		}
		for _, e := range examples {
			t.Run(release+"/"+e.name, func(t *testing.T) {
				got := e.explain(t, e.compiler(t, outs))
				assert.Equal(t, e.wants[0], summary(got), "%+v", got.Ranges)
				if back := e.undone(); !e.hasReference {
					got = back.explain(t, back.compiler(t, [3]string{outs[1], outs[0]}))
					assert.Equal(t, e.wants[1], summary(got), "undone: %+v", got.Ranges)
				}
			})
		}
	}
}

// one compiles a single example.
func one(t testing.TB, text string) (*example, *compiler) {
	t.Helper()
	e := readExamples(t, "== a => b\n"+text)[0]
	var outs [3]string
	for side := range outs {
		if side < 2 || e.hasReference {
			outs[side] = compileAll(t, []*example{e}, side, "17")
		}
	}
	return e, e.compiler(t, outs)
}

func uncompiled(t *testing.T, text string) (*example, *compiler) {
	t.Helper()
	e := readExamples(t, "== a => b\n"+text)[0]
	return e, &compiler{}
}

func TestTestsCommentsAndDocumentsNeedNoCompiler(t *testing.T) {
	e, c := uncompiled(t, `class A { «/* One. */¦// Two.
» }
-- src/test/java/ATest.java --
class ATest { «¦int n;» }
-- src/test/resources/expected.txt --
«a¦b»
-- src/site/index.xml --
«a¦b»
-- README.md --
«a¦b»`)
	assert.Equal(t, "inert", summary(e.explain(t, c)))
	assert.Empty(t, c.asked)
}

func TestWhatCannotBeCompiled(t *testing.T) {
	const path = "src/main/java/p0/A.java"
	refusal := &explain.CompileError{Path: path, Line: 2, Message: "cannot find symbol"}
	noRecord := errors.New("no record")
	for name, tc := range map[string]struct {
		text, want, why string
		errors          [3]error
	}{
		"the patch":        {"«1¦2»", "different", "cannot find symbol", [3]error{1: refusal}},
		"the baseline too": {"«1¦2»", "unaccounted", "the baseline cannot", [3]error{refusal, refusal}},
		"only a test": {
			"«1¦2»", "unaccounted", "a test does not compile",
			[3]error{1: &explain.CompileError{Path: "src/test/java/ATest.java"}},
		},
		"a generated source": {
			"«1¦2»", "unaccounted", "the rest of the build",
			[3]error{1: &explain.CompileError{Path: "target/generated-sources/Parser.java"}},
		},
		"with a new dependency": {
			"«1¦2»\n-- pom.xml --\n«a¦b»", "unaccounted", "", [3]error{1: refusal},
		},
		"any tree":               {"«1¦2»", "unaccounted", "no record", [3]error{1: noRecord}},
		"the reference's tokens": {"«1¦2¦ 2»", "reference", "as in the reference", [3]error{1: noRecord}},
		"half the reference":     {"«1¦2¦2»\n-- B.java --\n«1¦1¦2»", "unaccounted", "no record", [3]error{1: noRecord}},
		"another encoding":       {"\"«\xe9¦é»\"", "unaccounted", "no record", [3]error{1: noRecord}},
	} {
		t.Run(name, func(t *testing.T) {
			e, c := uncompiled(t, tc.text)
			c.errors = tc.errors
			got := e.explain(t, c)
			assert.Equal(t, tc.want, summary(got))
			assert.Contains(t, got.Ranges[0].Why, tc.why)
			assert.NotContains(t, c.asked, 2)
		})
	}
}

const slipInHelper = `public class A {
  public int f(int n) {
    int k = n + 1;
    return «k * 2¦twice(k)¦k * 4»;
  }
«¦  private int twice(int k) {
    return k * 3;
  }
¦»  static int «half¦halve¦half»(int n) { return n / 2; }
}`

func TestTargetsAndDamagedClasses(t *testing.T) {
	const path = "src/main/java/p0/A.java"
	e, c := one(t, slipInHelper)
	got := e.explain(t, c)
	version := func(lines ...int) account.Version {
		return account.Version{Path: path, Module: "p0.A", Name: "f(I)I", Line: 3, Lines: map[string][]int{path: lines}}
	}
	assert.Equal(t, []account.Target{{Public: true, Old: version(5), New: version(5, 8), Reference: new(version(5))}},
		got.Targets)
	assert.Equal(t, map[string]string{"p0.A#halve": "p0.A#half"}, got.Renamed)

	e.trees[2] = e.trees[1]
	c.asked = nil
	assert.Equal(t, "reference", summary(e.explain(t, c)))
	assert.NotContains(t, c.asked, 2, "its tokens are the patch's")

	e.hasReference = false
	require.NoError(t, os.Truncate(c.trees[1].ClassFiles(path)[0], 100))
	got = e.explain(t, c)
	assert.Equal(t, "unaccounted", summary(got))
	assert.Contains(t, got.Ranges[0].Why, "A.class cannot be read")
}

func TestALostLabelOrElseMustBeRun(t *testing.T) {
	const path = "src/main/java/p0/A.java"
	e, c := one(t, `class A { int f(int n) {
  switch (n) {
«    case 1:
¦»    case 2:
      n += 9;
  }
  if (n > 3)
    n--;
«  else
¦»    n *= 2;
  return «n¦-(-n)»; } }`)
	assert.Equal(t, []int{3, 8, 9, 12}, e.explain(t, c).Targets[0].Old.Lines[path])
}

func TestWhatIsNotReadLeavesARefactoringOpen(t *testing.T) {
	e, c := one(t, `class A extends InputStream { public int read() { return «1¦g()»; } «¦int g() { return 1; }» }`)
	assert.Equal(t, "refactoring", summary(e.explain(t, c)))
	c.unread = "a step of the build changes classes"
	assert.Equal(t, "unaccounted", summary(e.explain(t, c)))
	// Without the JDK, a method may override anything.
	c.unread, c.jdk = "", t.TempDir()
	assert.Equal(t, "unaccounted", summary(e.explain(t, c)))
}

// BenchmarkExplain sets reading beside the compiling that it needs.
func BenchmarkExplain(b *testing.B) {
	e, c := one(b, slipInHelper)
	b.Run("reading", func(b *testing.B) {
		for b.Loop() {
			e.explain(b, c)
		}
	})
	b.Run("javac", func(b *testing.B) {
		for b.Loop() {
			compileAll(b, []*example{e}, 1, "17")
		}
	})
}
