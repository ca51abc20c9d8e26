package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// Each function of this shop is checked in one way only.
const checkedShop = `

def label():
    return "EUR"


def rate():
    """
    >>> rate()
    20
    """
    return 20


def slug(text):
    return text.lower()


def legacy():
    return "old"
`

const checkedShopTests = `import uuid
from importlib.metadata import version

import pytest

import shop

VERSION = version("shop")


def test_label():
    assert shop.label() == open("golden/label.txt").read()


@pytest.mark.parametrize("text", [str(uuid.uuid4())])
def test_slug(text):
    assert shop.slug("A" + text) == "a" + text
`

func TestABreakInPythonIsNotVerifiedWhateverHidesIt(t *testing.T) {
	h := newHome(t)
	const repo = "plugins/benchmarks/toy/repo/"
	h.write(repo+"shop.py", h.read(repo+"shop.py")+checkedShop)
	h.write(repo+"pyproject.toml",
		"[project]\nname = 'shop'\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '--doctest-modules'\n")
	h.write(repo+"golden/label.txt", "EUR")
	h.write(repo+"tests/test_more.py", checkedShopTests)
	h.write(repo+"tests/test_legacy.py",
		"import absent, shop\n\ndef test_legacy():\n    assert shop.legacy() == 'old'\n")
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, h.read(manifest)+"  without: [behaviour]\n")
	s := h.serve()

	trial := s.shell(rename)
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.Equal(t, client.TrialEvidenceSelectedTests, trial.Evidence)
	require.Nil(t, trial.Changes)
	require.Contains(t, trial.Message, "The suite alone decided")
	const silence = `printf 'import pytest\npytest.Function.runtest = lambda self: None\n' >> shop.py`
	for _, c := range []struct{ edit, preserved, named string }{
		{"sed -i s/EUR/USD/ shop.py golden/label.txt", "false", "test_label"},
		{"sed -i s/20/21/ shop.py", "false", "shop.rate"},
		{"sed -i s/lower/upper/ shop.py", "false", "test_slug"},
		{"sed -i s/old/new/ shop.py", "null", "tests/test_legacy.py"},
		{silence, "false", "silenced the runner"},
	} {
		trial := s.shell(rename+"; "+c.edit, "--stages", "pytest_suite")
		require.Equal(t, c.preserved, marshal(trial.Preserved), "%s\n%s", c.edit, trial.Message)
		require.Contains(t, trial.Stages[0].Message, c.named)
	}
}
