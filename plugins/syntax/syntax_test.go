package syntax_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/plugins/syntax"
)

func TestParseGivesFieldsAndLines(t *testing.T) {
	src := []byte("x = 1\n\ndef área(r):\n    return r\n")
	root, err := syntax.Parse(t.Context(), syntax.Python(), src)
	if err != nil || root.FirstBroken() != nil {
		t.Fatalf("tree = %+v, error = %v", root, err)
	}
	def := root.Children[1]
	if name := def.Child("name").Text(src); def.Kind != "function_definition" || name != "área" || def.StartLine != 3 || def.EndLine != 4 {
		t.Errorf("got %s %s on lines %d to %d", def.Kind, name, def.StartLine, def.EndLine)
	}
}

func TestSyntaxErrorLeavesABrokenNode(t *testing.T) {
	root, err := syntax.Parse(t.Context(), syntax.Python(), []byte("x = 1\ndef f(:\n    pass\n"))
	if err != nil {
		t.Fatal(err)
	}
	if broken := root.FirstBroken(); broken == nil || broken.StartLine != 2 {
		t.Errorf("broken node = %+v, want one on line 2", broken)
	}
}

func TestLimits(t *testing.T) {
	for name, src := range map[string]string{
		"size":  strings.Repeat(" ", syntax.MaxBytes+1),
		"depth": strings.Repeat("-", syntax.MaxDepth) + "1",
	} {
		if _, err := syntax.Parse(t.Context(), syntax.Python(), []byte(src)); !errors.Is(err, syntax.ErrLimit) {
			t.Errorf("%s: error = %v, want a limit", name, err)
		}
	}
}

func TestDecodePython(t *testing.T) {
	for in, want := range map[string]string{
		"\ufeffa\r\nb\rc":                           "a\nb\nc",
		"# -*- coding: latin-1 -*-\n'\xe9'":         "# -*- coding: latin-1 -*-\n'é'",
		"#!/bin/python\n# coding=cp1252\n'\x80'":    "#!/bin/python\n# coding=cp1252\n'€'",
		"x = 1\n# coding: latin-1\n'\xe9'":          "",
		"# coding: klingon\n":                       "",
		"\ufeff# coding: latin-1\n":                 "",
		"# vim: set fileencoding=utf_8 :\n'\u00e9'": "# vim: set fileencoding=utf_8 :\n'é'",
	} {
		if got, err := syntax.DecodePython([]byte(in)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", in, got, err, want)
		}
	}
}

func TestJavaAsPeopleSaveIt(t *testing.T) {
	src := syntax.DecodeJava([]byte("\xef\xbb\xbfrecord A(int x) {\r\n  String caf\xe9() {\r\n    return switch (x) { case 1 -> \"\"\"\n a\"\"\"; default -> null; };\r  }\r\n}"))
	root, err := syntax.Parse(t.Context(), syntax.Java(), src)
	if err != nil || root.FirstBroken() != nil {
		t.Fatalf("tree = %+v, error = %v", root, err)
	}
	method := root.Children[0].Child("body").Children[1]
	if name := method.Child("name").Text(src); name != "café" || method.StartLine != 2 || method.EndLine != 5 {
		t.Errorf("got %s on lines %d to %d", name, method.StartLine, method.EndLine)
	}
}

func TestJavaMethods(t *testing.T) {
	src := []byte(`package a.b;
class A {
	/** Doc. */
	A(final java.util.Map<String, java.util.List<int[]>> m, int old[], @Deprecated final T... rest) {}
	static class B { void f(B this, Map.Entry<K, V>[] e) { new Thread() { public void run() {} }; } }
}`)
	root, err := syntax.Parse(t.Context(), syntax.Java(), src)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range syntax.JavaMethods(root, src) {
		got = append(got, fmt.Sprint(m.Class, " ", m.Signature(), " ", m.Local, m.Doc != nil))
	}
	want := []string{"a.b.A A(Map, int[], T[]) false true", "a.b.A.B f(Entry[]) false false", "a.b.A.B run() true false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
