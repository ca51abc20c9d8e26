package python_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/langtest"
	"assay/plugins/lang/python"
	"assay/plugins/suite/reach"
)

func TestATestThatExtendsTheSearchPathReachesTheChange(t *testing.T) {
	const extends, imports = "import sys\nsys.path.insert(0, 'tools')\n", "import mail, report\n"
	before := map[string]string{
		"tax.py": "RATE = 1\n", "mail.py": "", "tools/report.py": "import tax\n", "tests/test_tax.py": "import tax\n",
		"tests/test_itself.py":  extends + imports,
		"tests/a/conftest.py":   "def path(monkeypatch): monkeypatch.syspath_prepend('tools')\n",
		"tests/a/test_below.py": imports,
		"tests/test_library.py": imports,
	}
	after := maps.Clone(before)
	after["tax.py"] = "RATE = 2\n"
	change := langtest.Compare(t.Context(), before, after)
	isTest := func(file string) bool { return python.Language{}.Role(file) == lang.Test }
	project, err := reach.Load(change, reach.Layout{Languages: []lang.Language{python.Language{}}, IsTest: isTest})
	require.NoError(t, err)

	tests := []string{"tests/test_tax.py", "tests/test_itself.py", "tests/a/test_below.py", "tests/test_library.py"}
	dependents, _, err := project.Dependents(tests)
	require.NoError(t, err)
	require.Equal(t, tests[:3], dependents, "the last one means a library's module of that name")
}
