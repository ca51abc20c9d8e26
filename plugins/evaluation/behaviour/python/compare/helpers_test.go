package compare

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

const source = "shop/code.py"

// change is one definition, in a module that has them all.
type change struct {
	name, old, now, reference string
	private, variable         bool
	// whole has every line differ, as when reading could not pair any.
	whole bool
	want  sdk.Account
	// why is a part of the outcome's.
	why string
}

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// add appends a version to its module. Its lines that differ are those that the other lacks.
func add(module *string, name, text, other string) account.Version {
	v := account.Version{Path: source, Module: "shop.code", Name: name, Lines: map[string][]int{}}
	for i, line := range strings.Split(text, "\n") {
		number := strings.Count(*module, "\n") + i + 1
		if strings.Contains(line, "def "+lastPart(name)+"(") || strings.HasPrefix(line, name+" =") {
			v.Line = number
		}
		if !slices.Contains(strings.Split(other, "\n"), line) {
			v.Lines[source] = append(v.Lines[source], number)
		}
	}
	*module += text + "\n"
	return v
}

// check compares all the changes in one run.
func check(t *testing.T, changes []change, tests string, renamed map[string]string) (sdk.Request, []account.Outcome) {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(tooltest.Get(t, tooltest.Python).Bin("python"))+":"+os.Getenv("PATH"))
	explanation := account.Explanation{Renamed: renamed}
	var old, now, reference string
	referenced := false
	for _, c := range changes {
		besideOld, besideNow := c.now, c.old
		if c.whole {
			besideOld, besideNow = "", ""
		}
		target := account.Target{
			Variable: c.variable, Public: !c.private,
			Old: add(&old, c.name, c.old, besideOld), New: add(&now, c.name, c.now, besideNow),
		}
		if c.reference == "" {
			reference += c.old + "\n"
		} else {
			v := add(&reference, c.name, c.reference, c.now)
			target.Reference, referenced = &v, true
		}
		explanation.Targets = append(explanation.Targets, target)
	}
	tree := func(code string) string {
		return write(t, map[string]string{
			"shop/__init__.py": "", source: code, "tests/test_code.py": "from shop.code import *\n" + tests,
			"shop/noisy.py": "import warnings\nwarnings.warn('old')\n",
		})
	}
	req := sdk.Request{
		Baseline: tree(old), Workspace: tree(now), Changes: []sdk.Change{{Path: source, Status: sdk.Modified}},
	}
	if referenced {
		req.Reference = &sdk.Reference{Changes: req.Changes, Dir: write(t, map[string]string{source: reference})}
	}
	outcomes, err := Run(t.Context(), req, explanation, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range changes {
		if got := outcomes[i]; got.Account != c.want || !strings.Contains(got.Why, c.why) {
			t.Errorf("%s is %s: %s\nwant %s, with %q", c.name, got.Account, got.Why, c.want, c.why)
		}
	}
	return req, outcomes
}
