package syntax_test

import (
	"errors"
	"strings"
	"testing"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

func TestParseGivesFieldsAndLines(t *testing.T) {
	src := []byte("x = 1\n\ndef área(r):\n    return r\n")
	root, err := syntax.Parse(t.Context(), syntax.Python(), src)
	if err != nil || root.FirstBroken() != nil {
		t.Fatalf("tree = %+v, error = %v", root, err)
	}
	def := root.Children[1]
	if name := def.Child("name").Text(src); def.Kind != "function_definition" || name != "área" ||
		def.StartLine != 3 || def.EndLine != 4 {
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
		"size":  strings.Repeat(" ", lang.MaxBytes+1),
		"depth": strings.Repeat("-", syntax.MaxDepth) + "1",
	} {
		if _, err := syntax.Parse(t.Context(), syntax.Python(), []byte(src)); !errors.Is(err, lang.ErrLimit) {
			t.Errorf("%s: error = %v, want a limit", name, err)
		}
	}
}
