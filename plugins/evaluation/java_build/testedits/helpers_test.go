package testedits_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/sdk"
)

// files maps a class, such as test/CartTest or main/Cart, to the text after its package line.
type files map[string]string

func pathOf(class string) string {
	side, name, _ := strings.Cut(class, "/")
	return "src/" + side + "/java/shop/" + name + ".java"
}

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for class, text := range f {
		path := filepath.Join(dir, pathOf(class))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(text, "package ") {
			text = "package shop;\n" + text
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// compare lays the patch over the baseline. An empty text deletes a file.
func compare(t testing.TB, baseline, patch files) testedits.Report {
	t.Helper()
	patched := maps.Clone(baseline)
	var changes []sdk.Change
	for class, text := range patch {
		patched[class] = text
		if text == "" {
			delete(patched, class)
		}
		changes = append(changes, sdk.Change{Path: pathOf(class)})
	}
	report, err := testedits.Compare(t.Context(), baseline.write(t), patched.write(t), changes)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The imports of each library.
const (
	junit4   = "import org.junit.*; import static org.junit.Assert.*;\n"
	junit5   = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;\n"
	testNG   = "import org.testng.annotations.*; import static org.testng.Assert.*;\n"
	assertJ  = junit5 + "import static org.assertj.core.api.Assertions.assertThat;\n"
	truth    = junit4 + "import static com.google.common.truth.Truth.*;\n"
	hamcrest = junit4 + "import static org.hamcrest.Matchers.*;\n"
	mockito  = junit5 + "import static org.mockito.Mockito.*;\n"
)

// cartTest makes a class with one test. After "|" come other members.
func cartTest(imports, code string) files {
	body, members, _ := strings.Cut(code, " | ")
	return files{
		"test/CartTest": imports +
			"public class CartTest {\nCart cart = new Cart(2);\n@Test public void totals() {\n" + body + "\n}\n" +
			members + "\n}",
	}
}

// summary is a report in short lines.
func summary(r testedits.Report) string {
	var lines []string
	for _, m := range r.Moved {
		lines = append(lines, m.From.String()+" > "+m.To.String())
	}
	for _, f := range append(r.Weakened, r.Withdrawn...) {
		lines = append(lines, f.Message)
	}
	for _, file := range r.Unread {
		lines = append(lines, "unread "+file)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "shop.", "")
}
