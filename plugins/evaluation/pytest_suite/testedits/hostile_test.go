package testedits_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/pytest_suite/testedits"
)

func TestSourceThatOnlyPythonReadsCannotHideTheSuccessor(t *testing.T) {
	usePython(t)
	slipped := strings.NewReplacer("discount", "rebate", "=10", "=20").Replace(discount)
	for name, text := range map[string]string{
		"an encoding that Assay lacks": "# coding: utf-7\n" + slipped,
		"a file past the limit":        slipped + strings.Repeat("# padding\n", 110_000),
	} {
		t.Run(name, func(t *testing.T) {
			result, workspace := reconcile(t, tiny, tiny.with(t, write(prices, text), write("shop/spare.py", discount),
				replace(priceTests, "prices", "spare")))
			require.Equal(t, []testedits.Edit{{File: priceTests, Kind: "unreadable"}}, result.Rejected)
			require.Equal(t, tiny[priceTests], contentOf(t, workspace, priceTests))
			require.Equal(t, []string{priceTests}, result.Unanalysed)
		})
	}
}

func TestATestThatOnlyPythonReadsMayLeaveTheVerdictOpen(t *testing.T) {
	usePython(t)
	before := tiny.with(t, replace(priceTests, "import shop", "# coding: utf-7\nimport shop"),
		replace(priceTests, "é", "e"))
	result, workspace := reconcile(t, before, before.with(t, rename))
	require.Equal(t, []string{priceTests}, result.Unanalysed)
	require.Equal(t, before[priceTests], contentOf(t, workspace, priceTests))
}

func TestWhatOnlyPythonRefusesIsUnreadable(t *testing.T) {
	usePython(t)
	const invalid = "sum(n for n in [1],)\n"
	result, _ := reconcile(t, tiny, tiny.with(t, rename, appendTo(priceTests, invalid)))
	require.Equal(t, []testedits.Edit{{File: priceTests, Kind: "unreadable"}}, result.Rejected)
	require.Empty(t, result.Unshown())
	require.Empty(t, result.Unanalysed)

	result, _ = reconcile(t, tiny, tiny.with(t, rename, appendTo(prices, invalid)))
	require.Empty(t, result.Accepted)
}

func TestABrokenSampleInTheSourceTakesNoEditWithIt(t *testing.T) {
	usePython(t)
	after := tiny.with(t, rename, write("shop/sample.py", "print 'old'\n"))
	result, workspace := reconcile(t, tiny, after)
	require.Empty(t, result.Rejected)
	require.Equal(t, after[priceTests], contentOf(t, workspace, priceTests))
}

func TestCyclesInThePatchEnd(t *testing.T) {
	usePython(t)
	const call = "assert ('é', shop.prices.discount(100))"
	before := tiny.with(t, write(cartTests, tiny[priceTests]))
	for name, edits := range map[string][]edit{
		"an object that is made of itself": {
			replace(prices, "def discount(amount,",
				"class Sum:\n  def __init__(self, a, b): pass\ndef discount(total,"),
			replace(priceTests, call, "x = shop.prices.Sum(x, x); assert ('é', shop.prices.discount(x))"),
		},
		"an argument that is the call's own result": {
			replace(prices, "percent=10", "percent=10, extra=0"),
			replace(priceTests, call, "x = shop.prices.discount(100, extra=x); assert ('é', x)"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, workspace := reconcile(t, before, before.with(t, append(edits, appendTo(cartTests, "X = 1\n"))...))
			require.Empty(t, result.Accepted)
			require.Contains(t, result.Rejected, testedits.Edit{File: cartTests, Kind: "changed"})
			require.Equal(t, before[priceTests], contentOf(t, workspace, priceTests))
		})
	}
}
