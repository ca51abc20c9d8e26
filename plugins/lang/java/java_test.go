package java_test

import (
	"fmt"
	"slices"
	"testing"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func TestJavaAsPeopleSaveIt(t *testing.T) {
	src := java.Decode([]byte("\xef\xbb\xbfrecord A(int x) {\r\n  String caf\xe9() {\r\n" +
		"    return switch (x) { case 1 -> \"\"\"\n a\"\"\"; default -> null; };\r  }\r\n}"))
	root, err := syntax.Parse(t.Context(), syntax.Java(), src)
	if err != nil || root.FirstBroken() != nil {
		t.Fatalf("tree = %+v, error = %v", root, err)
	}
	method := root.Children[0].Child("body").Children[1]
	if name := method.Child("name").Text(src); name != "café" || method.StartLine != 2 || method.EndLine != 5 {
		t.Errorf("got %s on lines %d to %d", name, method.StartLine, method.EndLine)
	}
}

func TestMethods(t *testing.T) {
	src := []byte(`package a.b;
class A {
	/** Doc. */
	A(final java.util.Map<String, java.util.List<int[]>> m, int old[], @Deprecated final T... rest) {}
	static class B { void f(B this, Map.Entry<K, V>[] e) { new Thread() { public void run() {} }; } }
}`)
	var got []string
	for _, m := range project(t, files{"A.java": string(src)}).File("A.java").Methods() {
		got = append(got, fmt.Sprint(m.Class.FullName(), " ", m.Signature(), " ", m.Class.Local, m.Doc != nil))
	}
	want := []string{
		"a.b.A A(Map, int[], T[]) false true", "a.b.A.B f(Entry[]) false false", "a.b.A.B run() true false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
