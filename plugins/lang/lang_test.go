package lang_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/langtest"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

type files = map[string]string

func TestWhatCountsAsAnEdit(t *testing.T) {
	const overloads = "class A {\nint f(int a) {\nreturn 1; }\nint f(long a) {\nreturn 2; }\n}"
	for name, c := range map[string]struct {
		file, before, after string
		want                []string
	}{
		"another indent": {"a.py", "def f():\n  if a:\n    b()\n", "def f():\n\tif a:\n\t\tb(\n)\n", nil},
		"a dedent": {
			"a.py", "def f():\n if a:\n  b()\n  c()\n", "def f():\n if a:\n  b()\n c()\n", []string{"f>f"},
		},
		"a definition leaves a condition": {
			"a.py", "if a:\n b()\n def f(): pass\n", "if a:\n b()\ndef f(): pass\n", []string{"f>f"},
		},
		"a hash in a string": {"a.py", "x = '#a'\n", "x = '#b'\n", []string{"x>x"}},
		"an import":          {"a.py", "import a\nx = 1\n", "import b\nx = 1\n", []string{"a.py>a.py"}},
		"two on a line": {
			"A.java", "class A {\nint a = 1, b;\n}", "class A {\nint a = 2, b;\n}", []string{"a>a", "b>b"},
		},
		"a break before a dot": {
			"A.java", "class A { int a = b.c(); }", "class A { int a = b\n.c(); }", []string{"A>A"},
		},
		"a comment that is code": {"A.java", "class A {\n}", "class A {\n// \\u000a int b;\n}", []string{"A>A"}},
		"a directive": {
			"a.go", "package a\nvar x int", "package a\n//go:embed y\nvar x int", []string{"x>x"},
		},
		"an overload is removed": {
			"A.java", overloads, strings.Replace(overloads, "int f(int a) {\nreturn 1; }\n", "", 1), []string{"f>"},
		},
		"an overload gains a parameter": {
			"A.java", overloads, strings.Replace(overloads, "int a", "int a, int b", 1), []string{"f>f"},
		},
	} {
		change := langtest.Compare(t.Context(), files{c.file: c.before}, files{c.file: c.after})
		require.Equal(t, c.want, langtest.Changed(change), name)
	}
}

func TestARenamedClassTakesItsMembersAlong(t *testing.T) {
	const class = "package p;\nclass A {\nint size;\nA() { grow(); }\nint grow() { return size * 2 + offset(); }\n}\n"
	before := files{"p/A.java": class}
	for file, want := range map[string]string{"p/B.java": lang.RenameClass, "q/B.java": lang.MoveAndRenameClass} {
		m := langtest.Compare(t.Context(), before, files{file: strings.ReplaceAll(class, "A", "B")}).Match()
		require.Equal(t, []lang.Refactoring{{
			Type: want, From: lang.Place{File: "p/A.java", Name: "A", Line: 2, EndLine: 6},
			To: lang.Place{File: file, Name: "B", Line: 2, EndLine: 6},
		}}, m.Refactorings())
		require.Len(t, m.Pairs, 5)
	}
}

func TestAFileThatDoesNotParseIsPairedByName(t *testing.T) {
	const legacy = "def f(:\n  pass\ndef g():\n  return 1\n"
	broken := strings.Repeat(legacy, 9)
	m := langtest.Compare(t.Context(), files{"a.py": broken}, files{"a.py": broken + "def h(): pass\n"}).Match()
	require.Error(t, m.Unread["a.py"])
	require.Len(t, m.Changed(), 1)
	require.Equal(t, "h", m.Changed()[0].After.Name)
	require.True(t, m.Changed()[0].ByNameOnly)
}

func TestAGeneratedLineHasFewSymbolsAndItsEditsAreSeen(t *testing.T) {
	line := strings.Repeat("x = 1; ", 1000)
	change := langtest.Compare(t.Context(), files{"a.py": line + "y = 1"}, files{"a.py": line + "y = 2"})
	require.Len(t, change.Files[0].After.Symbols()[0].Members, lang.MaxSymbolsPerLine)
	require.NotEmpty(t, langtest.Changed(change))
}

func TestHunks(t *testing.T) {
	before := files{"gone": "a\n", "notes": "a\nb\nc\nd\n", "saved": "a\nb\n"}
	after := files{"new": "a\nb", "notes": "x\na\nb\nd\n", "saved": "\ufeffa\r\nb\r\n"}
	got := map[string][][4]int{}
	for _, f := range langtest.Compare(t.Context(), before, after).Files {
		for _, h := range f.Hunks() {
			got[f.Path] = append(got[f.Path], [4]int{h.Before.Start, h.Before.End, h.After.Start, h.After.End})
		}
	}
	require.Equal(t, map[string][][4]int{
		"gone": {{1, 1, 1, 0}}, "new": {{1, 0, 1, 2}}, "notes": {{1, 0, 1, 1}, {3, 3, 4, 3}},
	}, got)
}

func TestATreeReadsOnlyPlainFilesInsideIt(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside.py")
	for file, text := range (files{
		outside: "x = 1", dir + "/large.py": "x = 1" + strings.Repeat("\n", lang.MaxBytes), dir +
			"/latin.py": "x = '\xe9'",
	}) {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	}
	require.NoError(t, os.Symlink(outside, dir+"/link.py"))
	require.NoError(t, syscall.Mkfifo(dir+"/pipe.py", 0o644))
	change, done, err := languages.Open(t.Context(), sdk.Request{Baseline: dir, Workspace: dir})
	require.NoError(t, err)
	defer done()

	tree := change.After
	require.Nil(t, tree.File("absent.py"))
	require.Nil(t, tree.File("latin.py/below.py"))
	require.ErrorIs(t, tree.File("pipe.py").Err, lang.ErrNotRegular)
	require.ErrorIs(t, tree.File("large.py").Err, lang.ErrLimit)
	for file, hasText := range map[string]bool{"link.py": false, "pipe.py": false, "large.py": true, "latin.py": true} {
		require.True(t, tree.File(file).Outline().Broken, file)
		require.Equal(t, hasText, tree.File(file).Mentions("x"), file)
	}
}
