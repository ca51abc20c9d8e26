package pytestsuite

import (
	"slices"
	"strings"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
	"assay/plugins/suite"
)

var till = files{
	"till.py": "def pay(amount):\n    if amount < 0:\n        raise ValueError(amount)\n    return amount\n\n" +
		"def legacy():\n    return 'old'\n\ndef label(unit='EUR'):\n    return 'in ' + unit\n\n" +
		"def drawer():\n    return []\n",
	"conftest.py":      "import pytest\nimport till\n\n@pytest.fixture\ndef coins():\n    return till.drawer()\n",
	"golden/label.txt": "in EUR",
	"test_till.py": "import pytest\nimport till\n\n" +
		"def test_refused():\n    with pytest.raises(ValueError):\n        till.pay(-1)\n\n" +
		"@pytest.mark.parametrize('n', [0, 2])\ndef test_paid(n):\n    assert till.pay(n) == n\n\n" + legacyTest +
		"def test_drawer(coins):\n    assert coins == []\n\n" +
		"def test_label():\n    assert till.label() == open('golden/label.txt').read()\n",
}

const legacyTest = "def test_legacy():\n    assert till.legacy() == 'old'\n\n"

func sourceOf(patch files) files { return files{"till.py": patch["till.py"]} }

func TestTestsThatTheTaskChanges(t *testing.T) {
	slow.Test(t)
	baseline := run(t, request(t, till, nil, nil))
	newError := edited(till, "ValueError", "TypeError")
	removal := edited(till, legacyTest, "", "def legacy():\n    return 'old'\n\n", "")
	newLabel := edited(till, "EUR", "euros")
	noZero := edited(till, "amount < 0", "amount <= 0", "[0, 2]", "[2]")
	explicit := edited(till, "label() ==", "label(unit='eur'.upper()) ==")
	newTill := edited(till, "def drawer():", "def drawer(size):", "till.drawer()", "till.drawer(len('abc'))")
	successor := edited(till, legacyTest, "class TestAge:\n    def test_word(self):\n        word = till.legacy()\n"+
		"        self.seen = [word]\n        assert self.seen.count('new')\n\n", "'old'", "'new'")
	unchecked := edited(till, "raise ValueError(amount)", "pass", "pytest.raises(ValueError)", "open(__file__)")
	for name, tt := range map[string]struct {
		reference, patch files
		want, changed    string
	}{
		"the test is not updated": {newError, sourceOf(newError), "true", "test_refused"},
		"the check is gone":       {newError, unchecked, "false", ""},
		"the test is renamed too": {
			edited(till, "ValueError", "TypeError", "test_refused", "test_refused_sum"), newError, "true",
			"test_refused",
		},
		"a test goes with its subject": {removal, removal, "true", "test_legacy"},
		"the patch alone drops it":     {newError, edited(till, legacyTest, ""), "false", ""},
		"a case goes":                  {noZero, noZero, "true", "test_paid[0]"},
		"the output is not updated":    {newLabel, sourceOf(newLabel), "true", "test_label"},
		"a new expected output":        {newLabel, newLabel, "true", ""},
		"another output":               {newLabel, edited(till, "EUR", "USD"), "false", ""},
		"a needless edit hides a break": {
			explicit, with(explicit, sourceOf(edited(till, "unit='EUR'", "unit"))), "null", "",
		},
		"only a fixture needs an edit": {newTill, newTill, "true", "test_drawer"},
		"the fixture stays stale": {
			newTill, with(sourceOf(newTill), files{"test_till.py": "# Tills\n" + till["test_till.py"]}), "false", "",
		},
		"the test's successor fails": {successor, edited(till, "'old'", "'wrong'"), "null", "test_legacy"},
	} {
		t.Run(name, func(t *testing.T) {
			got, first := preservedBy(t, baseline, func() sdk.Request {
				req := request(t, till, tt.patch, nil)
				req.Reference = &sdk.Reference{
					Changes: request(t, till, tt.reference, nil).Changes, Dir: write(t, tt.reference),
				}
				return req
			})
			if len(suite.Covered(suite.Having(baseline.Tests, sdk.TestPassed), first.Withdrawn)) > 0 {
				got = "false"
			}
			var changed []string
			for _, name := range strings.Fields(tt.changed) {
				changed = append(changed, "test_till.py::"+name)
			}
			if got != tt.want || !slices.Equal(first.ChangedByTask, changed) {
				t.Errorf("preserved is %s, want %s with %v changed: %+v", got, tt.want, changed, first)
			}
		})
	}
}
