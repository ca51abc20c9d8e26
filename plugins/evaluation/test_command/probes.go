package testcommand

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// breakSource spoils every file of the product's code, and reports whether there was one.
// Shell scripts do not count: they may be all that is known of a project in another language.
func (p *project) breakSource(root *os.Root) (broken bool, err error) {
	for _, name := range p.files() {
		if p.role(name) != lang.Source || p.scripts()[name] && !p.testsImport(name) {
			continue
		}
		// Valid Python, so that a compiling step lets the tests start.
		const text = "raise ImportError('broken on purpose')\n"
		if err := process.Place(root, name, []byte(text), 0o755); err != nil {
			return false, err
		}
		broken = broken || !isShell(name)
	}
	return broken, nil
}

// plant adds a test that must fail to each file of tests in a language that it knows.
// It returns what their names share, which is random so that no code can look for it.
func (p *project) plant(root *os.Root) (mark string, err error) {
	random := strings.ToLower(rand.Text()[:12])
	for i, name := range filesOf(p.req.Workspace) {
		if p.role(name) != lang.Test && path.Ext(name) != ".rs" {
			continue
		}
		text := string(suite.ReadCode(p.req.Workspace, name))
		if planted := withFailingTest(name, text, fmt.Sprint("x", random, i)); planted != text {
			if err := process.Place(root, name, []byte(planted), 0o755); err != nil {
				return "", err
			}
			mark = random
		}
	}
	return mark, nil
}

var (
	pythonTest = lazy.Regexp(`(?m)^\s*(async )?def test`)
	pythonMain = lazy.Regexp(`(?m)^if __name__ ==|\z`)
	scriptTest = lazy.Regexp(`(?m)^\s*(test|it)\(`)
)

func withFailingTest(file, text, name string) string {
	switch ext := path.Ext(file); {
	case ext == ".py" && pythonTest().MatchString(text):
		end := pythonMain().FindStringIndex(text)[0]
		const test = "\n\nclass Test%s(__import__(\"unittest\").TestCase):\n    def test_%[1]s(self):\n" +
			"        self.assertEqual(1, 2)\n\n\n"
		return text[:end] + fmt.Sprintf(test, name) + text[end:]
	case ext == ".go" && strings.HasSuffix(file, "_test.go") && strings.Contains(text, " *testing.T)"):
		return text + fmt.Sprintf("\nfunc TestX%s(t *testing.T) { t.Error(1) }\n", name)
	case ext == ".rs" && strings.Contains(text, "#[test]"):
		return text + fmt.Sprintf("\n#[test]\nfn %s() {\n    assert_eq!(1, 2);\n}\n", name)
	case ext == ".java" && strings.Contains(text, "@Test") && strings.Contains(text, "}"):
		end := strings.LastIndexByte(text, '}')
		return text[:end] + fmt.Sprintf(
			"    @Test\n    public void test%s() {\n        throw new AssertionError();\n    }\n", name) + text[end:]
	case slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, ext) &&
		scriptTest().MatchString(text):
		return text +
			fmt.Sprintf("\n%s(%q, () => {\n  throw new Error();\n});\n", scriptTest().FindStringSubmatch(text)[1], name)
	}
	return text
}

// keepPlanted leaves only the planted tests in a run's results.
func keepPlanted(s *sdk.Suite, mark string) {
	maps.DeleteFunc(s.Tests, func(id string, _ sdk.Outcome) bool {
		return !strings.Contains(strings.ToLower(id), mark)
	})
}
