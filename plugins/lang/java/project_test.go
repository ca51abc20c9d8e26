package java_test

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
)

// files maps paths to texts. An empty text is no file.
type files map[string]string

func (f files) fs() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		if text != "" {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return tree
}

func project(t *testing.T, f files) *java.Project {
	return java.NewProject(lang.NewTree(t.Context(), f.fs(), languages.Of))
}

func patch(t *testing.T, baseline, edits files) *java.Patch {
	patched := maps.Clone(baseline)
	maps.Copy(patched, edits)
	paths := slices.Sorted(maps.Keys(edits))
	return java.NewPatch(lang.Compare(t.Context(), baseline.fs(), patched.fs(), paths, languages.Of))
}

func TestNamesResolveAsTheCompilerDoes(t *testing.T) {
	p := project(t, files{
		"one/a/Use.java": `package a; import b.Named; import b.*; import static b.Base.*; import java.util.List;
			class Use extends Base { class Own {} }`,
		"one/a/Near.java":                    "package a; class Near {}",
		"one/a/Named.java":                   "package a; class Named {}",
		"one/a/List.java":                    "package a; class List {}",
		"one/b/Base.java":                    "package b; public class Base { static int n; class Inherited {} }",
		"one/b/Named.java":                   "package b; public class Named { class Part {} }",
		"one/b/Near.java":                    "package b; public class Near {}",
		"another/b/Base.java":                "package b; public class Base {}",
		"one/src/test/resources/a/Gold.java": "package a; class Gold {}",
	})
	use := p.Class("a.Use", "")
	for name, want := range map[string]string{
		"Own": "a.Use$Own", "Inherited": "b.Base$Inherited", "Named": "b.Named", "Named.Part": "b.Named$Part",
		"Near": "a.Near", "b.Near": "b.Near", "List": "", "Gold": "",
	} {
		got := ""
		if c := use.File.Resolve(name, use); c != nil {
			got = c.BinaryName
		}
		assert.Equal(t, want, got, name)
	}
	assert.Equal(t, "one/b/Base.java", use.Field("n").Class.File.Path)
	assert.Equal(t, use.Lineage()[1:], use.File.StaticOwners("n"))
}

func TestAClassThatExtendsItselfHasALineage(t *testing.T) {
	p := project(t, files{"A.java": "class A extends B {} class B extends A {}"})
	assert.Len(t, p.Class("A", "").Lineage(), 2)
}

func TestPickingAnOverload(t *testing.T) {
	c := project(t, files{"A.java": `class A extends B { void f(long n) {} void f(Runnable r) {} void f(int... n) {} }
		class B { void f(long hidden) {} void f(String s) {} }`}).Class("A", "")
	for want, args := range map[string][]java.Argument{
		"A.f(long)": {{Type: "Long"}}, "B.f(String)": {{Type: "String"}}, "A.f(Runnable)": {{Lambda: true}},
		"A.f(int[])": {{Type: "int"}, {Type: "int"}}, "": {{Type: "String"}, {Type: "String"}},
	} {
		got := ""
		if m := java.Pick(c.Overloads("f"), args, func(*java.Method) bool { return false }); m != nil {
			got = m.Class.Name + "." + m.Signature()
		}
		assert.Equal(t, want, got)
	}
}

func TestWhatAPatchDoesToMethods(t *testing.T) {
	p := patch(t,
		files{"A.java": "class A { int kept() { return 1; } int sum(int a, int b) { return a + b; } void gone() {} }"},
		files{"A.java": `class A { int kept() {
			return 1; } int sum(int a, int b) { return B.add(a, b); } } class B { static int add(int a, int b) {} }`})
	old := p.Before.Class("A", "").Methods
	assert.False(t, p.IsChanged(old[0]))
	assert.True(t, p.IsChanged(old[1]))
	assert.Equal(t, "add", p.Counterpart(old[1]).DelegatesTo())
	assert.Nil(t, p.Counterpart(old[2]))
	assert.True(t, p.AddsMethod("add") && !p.AddsMethod("sum"))
	assert.Equal(t, map[string]bool{"gone": true, "B": true, "add": true}, p.ChangedNames())
}

func TestFilesThatCannotBeRead(t *testing.T) {
	const broken = "class A { void f() { g(1 +); } }"
	p := patch(t, files{"A.java": "class A {}", "Odd.java": broken, "Gone.java": "class Gone {}"},
		files{
			"A.java": broken, "Odd.java": broken + " ", "Gone.java": "",
			"Big.java": strings.Repeat(" ", lang.MaxBytes+1),
		})
	assert.Len(t, p.After.Classes(p.ChangedFiles()), 1, "only what was broken before is read")
	assert.Equal(t, map[string]bool{"A.java": true, "Big.java": true}, p.Unread)
	_, err := p.After.Parse("Big.java")
	require.ErrorIs(t, err, lang.ErrLimit)
	_, err = p.After.Parse("Gone.java")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestDependentsComeNearestFirst(t *testing.T) {
	p := patch(t, files{
		"Shape.java": "interface Shape {}", "Square.java": "class Square implements Shape {}",
		"Canvas.java": "class Canvas { Shape s; }", "ATest.java": "class ATest { Canvas c; }",
		"Other.java": "class Other { Squares s; }",
	}, files{"Square.java": "class Square implements Shape { int n; }"})
	assert.Equal(t, []string{"Square.java", "Canvas.java", "Shape.java", "ATest.java"}, p.Dependents(java.IsSource))
	assert.Empty(t, p.Dependents(java.IsTest))
}

func TestATextIsParsedOnceThoughAFileIsPutBack(t *testing.T) {
	before, after := files{"A.java": "class A {}"}.fs(), files{"A.java": "class A { int n; }"}.fs()
	change := lang.Compare(t.Context(), before, after, []string{"A.java"}, languages.Of)
	old := java.NewPatch(change).Before.File("A.java")
	maps.Copy(after, before)
	assert.Same(t, old.Root, java.NewPatch(change.Reread()).After.File("A.java").Root)
}

func TestASampleCopyIsNotTakenForTheClass(t *testing.T) {
	const built, sample = "core/src/main/java/a/Parser.java", "checks/src/test/samples/a/Parser.java"
	p := project(t, files{built: "package a; class Parser {}", sample: "package a; class Parser {}"})
	require.Equal(t, built, p.Class("a.Parser", "checks/src/test/java/b/ParserTest.java").File.Path)
	require.Equal(t, sample, p.Class("a.Parser", "checks/src/test/samples/a/Lexer.java").File.Path)
}
