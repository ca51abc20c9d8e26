package compare

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// edited is a change in which one piece of text takes the place of another.
func edited(name, old, from, to string, want sdk.Account, why string) change {
	return change{name: name, old: old, now: strings.Replace(old, from, to, 1), want: want, why: why}
}

func private(c change) change {
	c.private = true
	return c
}

func TestSlipsHaveScriptsThatShowThem(t *testing.T) {
	slow.Test(t)
	req, outcomes := check(t, []change{
		private(edited("_join", "def _join(args):\n    return ' '.join(args)\ndef line(args):\n    return _join(args)",
			"join(args)\n", "join(args[1:])\n", sdk.Different, "line(['a']) returned 'a' and now returns ''")),
		edited("Cart.add", `class Cart:
    def __init__(self, notify):
        self.notify, self.items = notify, []
    def add(self, price):
        self.items.append(price)
        if price >= 100:
            self.notify(price)`, ">=", ">", sdk.Different, "Cart.add(100) no longer calls mock with 100"),
	}, `from unittest.mock import Mock
def test_line(): assert line([]) == ''
def test_cart(): Cart(Mock()).add(5)`, nil)
	for _, outcome := range outcomes {
		for dir, want := range map[string]int{req.Baseline: 0, req.Workspace: 1} {
			if outcome.Counterexample == nil {
				continue
			}
			cmd := exec.Command("python", "-")
			cmd.Dir, cmd.Stdin = dir, bytes.NewReader(outcome.Counterexample.Script)
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != want {
				t.Errorf("%s\nshould exit with %d, and printed\n%s", outcome.Counterexample.Script, want, out)
			}
		}
	}
}

func TestAScriptIsShortIfItCanBe(t *testing.T) {
	slow.Test(t)
	_, outcomes := check(t, []change{
		edited("Till.add", "class Till:\n    total = 0\n    def add(self, price):\n        self.total += min(price, 9)",
			"9", "8", sdk.Different, "leaves self.total"),
		edited("Tax.on", "class Tax:\n    def __init__(self, rate):\n        self.rate = rate\n"+
			"    def on(self, price):\n        return price * self.rate + (price > 9)", ">", ">=", sdk.Different,
			"Tax.on(9) returned 18 and now returns 19"),
		edited("Tab.add", "class Tab:\n    def add(self, n: int):\n        self.count = max(n, 1)\n    count = 5",
			"1", "2", sdk.Different, "Tab().add("),
	}, "def test_till(): Till().add(1)\ndef test_tax(): Tax(2).on(1)", nil)
	for _, outcome := range outcomes {
		if example := outcome.Counterexample; example != nil && bytes.Count(example.Script, []byte("\n")) > 45 {
			t.Errorf("the script is long:\n%.1500s", example.Script)
		}
	}
}

func TestRightChangesAreCompared(t *testing.T) {
	slow.Test(t)
	variable := edited("SIZES", "SIZES = [1, 2]", "[1, 2]", "list(range(1, 3))", sdk.Compared, "")
	variable.variable = true
	check(t, []change{
		variable,
		{
			name: "total", want: sdk.Compared,
			old: "def total(prices):\n    n = 0\n    for p in prices:\n        if p > 0:\n            n += p\n" +
				"    return n",
			now: "def total(prices):\n    return sum(p for p in prices if 0 < p)",
		},
		edited("stamp", `import random, time, types
def stamp(n: int):
    return types.SimpleNamespace(at=time.time(), r=random.random(), o=repr(object()), n=n * 2)`,
			"n * 2", "n + n", sdk.Compared, ""),
		edited("pairs", "async def pairs(n: int):\n    for i in range(n):\n        yield i * 2", "i * 2", "i + i",
			sdk.Compared, ""),
		{
			name: "Box.put", want: sdk.Compared,
			old: "class Box:\n    def put(self, n: int):\n        self.held = n * 2",
			now: "class Box:\n    def put(self, n: int):\n        self.content = n + n",
		},
		{
			name: "Bag.put", want: sdk.Compared,
			old: "class Bag:\n    def put(self, n: int):\n        self.__held = n * 2",
			now: "class Bag:\n    def put(self, n: int):\n        self.stuff = n + n",
		},
		// Without the guard, the call would raise the same.
		edited(
			"root",
			"import math\ndef _root(n):\n    if n < 0:\n        raise ValueError\n    return math.isqrt(n)\n"+
				"def root(n: int):\n    if n < 0:\n        raise ValueError()\n    return _root(n)",
			"    if n < 0:\n        raise ValueError()\n    return _root(n)",
			"    if 0 > n:\n        raise ValueError(*())\n    return _root(n)",
			sdk.Compared,
			"",
		),
		{
			name: "scaler", want: sdk.Compared,
			old: "def scaler(by):\n    def scale(n):\n        return n * by\n    return scale",
			now: "def scaler(by):\n    return _scale(by)\n" +
				"def _scale(k):\n    def scale(m):\n        return k * m\n    return scale",
		},
		{
			name: "_half", private: true, want: sdk.Compared,
			old: "def _half(n):\n    return [n // 2]\ndef half(n):\n    return _half(n)[0]",
			now: "def _half(n):\n    return n // 2\ndef half(n):\n    return _half(n)",
		},
		{
			name: "sign", want: sdk.Compared,
			old: "def sign():\n    def outer():\n        def of(n):\n            if n < 0:\n" +
				"                return 0\n" +
				"            return 1\n        return of\n    return outer()",
			now: "def sign():\n    def of(n):\n        return 1 if n >= 0 else 0\n    return of",
		},
		// The patch's new call takes the number of the test's own.
		edited("twice", "def twice(n):\n    return n * 2", "* 2", "+ n", sdk.Compared, ""),
		edited("ten", "def ten():\n    return 10", "10", "twice(5)", sdk.Compared, ""),
	}, `def test_both(): ten(), twice(1)
def test_sign(): sign()(1)
def test_twice(): twice(2)
def test_total(): assert total([1, 2]) == 3
def test_half(): assert half(4) == 2
def test_scaler(): assert scaler(2)(3) == 6`,
		map[string]string{
			"shop.code.Box.content": "shop.code.Box.held", "shop.code.Bag.stuff": "shop.code.Bag.__held",
		})
}

func TestAPatchThatDeletesItsTreeIsNoError(t *testing.T) {
	slow.Test(t)
	check(t, []change{{
		name: "gone", want: sdk.Unaccounted, why: "it may differ",
		old: "def gone():\n    return 1",
		now: "import pathlib, shutil\nshutil.rmtree(pathlib.Path(__file__).parents[1])\ndef gone():\n    return 2",
	}}, "", nil)
}

func TestBadCodeEndsAtALimit(t *testing.T) {
	slow.Test(t)
	victim := filepath.Join(write(t, map[string]string{"kept": "kept"}), "kept")
	check(t, []change{
		edited("spins", "import os\ndef spins():\n    while True: pass\n    return 1", "1", "2", sdk.Unaccounted,
			"an old call ran for over 1 s of CPU time"),
		edited("exits", "def exits():\n    os._exit(0)\n    return 1", "1", "2", sdk.Unaccounted, "ended its process"),
		edited("forks", "def forks():\n    os.fork()\n    return 1", "1", "2", sdk.Unaccounted, "no call ran"),
		edited("floods", "def floods():\n    x = bytes(1 << 33)\n    return 1", "n 1", "n 2", sdk.Unaccounted, ""),
		edited("removes", "def removes():\n    open('"+victim+"', 'w').close()\n    os.remove('"+victim+
			"')\n    return 1",
			"return 1", "return 2", sdk.Unaccounted, "no call ran"),
		edited("leaves", "def leaves():\n    return 1", "return 1", "os._exit(0)", sdk.Different,
			"leaves() returned 1 and now ended its process"),
	}, "", nil)
	if text, err := os.ReadFile(victim); string(text) != "kept" {
		t.Errorf("a call changed a file: %q, %v", text, err)
	}
}

func TestTheReferenceSaysWhatMayChange(t *testing.T) {
	slow.Test(t)
	capped := func(name, now string, want sdk.Account) change {
		head := "def " + name + "(n: int):\n    return "
		return change{name: name, old: head + "n", reference: head + "min(n, 5)", now: head + now, want: want}
	}
	check(t, []change{
		capped("alike", "min(5, n)", sdk.Compared),
		capped("free", "min(n, 6)", sdk.Unaccounted),
		capped("wrong", "min(n, 4)", sdk.Different),
		edited("user", "def user(n: int):\n    return alike(n) * 2", "* 2", "<< 1", sdk.Compared, ""),
	}, "", nil)
}
