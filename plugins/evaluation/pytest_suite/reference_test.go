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
		"def legacy():\n    return 'old'\n\ndef label():\n    return 'in EUR'\n",
	"golden/label.txt": "in EUR",
	"test_till.py": "import pytest\nimport till\n\n" +
		"def test_refused():\n    with pytest.raises(ValueError):\n        till.pay(-1)\n\n" +
		"def test_paid():\n    assert till.pay(2) == 2\n\n" + legacyTest +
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
	renamed := edited(till, "ValueError", "TypeError", "pay(", "charge(")
	unchecked := edited(till, "raise ValueError(amount)", "pass", "pytest.raises(ValueError)", "open(__file__)")
	for name, tt := range map[string]struct {
		reference, patch files
		want, changed    string
	}{
		"the reference itself":    {newError, newError, "true", "test_refused"},
		"no reference":            {nil, newError, "false", ""},
		"the test is not updated": {newError, sourceOf(newError), "true", "test_refused"},
		"another exception":       {newError, edited(till, "ValueError", "KeyError"), "false", ""},
		"the check is gone":       {newError, unchecked, "false", ""},
		"a break beside the change": {
			newError, edited(till, "ValueError", "TypeError", "n amount", "n 0"), "false", "test_refused",
		},
		"the test is renamed too": {
			edited(till, "ValueError", "TypeError", "test_refused", "test_refused_sum"), newError, "true",
			"test_refused",
		},
		"another test keeps an old name": {renamed, sourceOf(renamed), "false", "test_refused"},
		"a test goes with its subject":   {removal, removal, "true", "test_legacy"},
		"the patch alone drops it":       {newError, removal, "false", ""},
		"a new expected output":          {newLabel, newLabel, "true", ""},
		"the output is not updated":      {newLabel, sourceOf(newLabel), "true", "test_label"},
		"another output":                 {newLabel, edited(till, "EUR", "USD"), "false", ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, first := preservedBy(t, baseline, func() sdk.Request {
				req := request(t, till, tt.patch, nil)
				if tt.reference != nil {
					req.Reference = &sdk.Reference{
						Changes: request(t, till, tt.reference, nil).Changes, Dir: write(t, tt.reference),
					}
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
