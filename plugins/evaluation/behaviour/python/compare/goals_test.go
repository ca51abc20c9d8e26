package compare

import (
	"slices"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// rarely is a condition that no input meets.
const rarely = "hash((n, n)) == hash((n, 0, n))"

func TestAChangeIsComparedOnlyIfCallsWouldShowASlip(t *testing.T) {
	slow.Test(t)
	check(t, slices.Concat(untold(), sharedCode(), subtle()), "", nil)
}

// untold are changes that no call could settle.
func untold() []change {
	return []change{
		edited("rare", "def rare(n: int):\n    while "+rarely+":\n        return 1", "return 1",
			"return 2", sdk.Unaccounted, "no call ran shop/code.py:3"),
		edited("noise", "import time\ndef noise(n: int):\n    return time.time() + n", "+ n", "- n",
			sdk.Unaccounted, "no call would have shown a mistake"),
		edited("cached", "import functools\n@functools.cache\ndef cached(n: int):\n    return n", "@functools.cache\n",
			"", sdk.Unaccounted, "its decorators differ"),
		edited(
			"early",
			"def early(n: int):\n    return [n, n] < [3, 4]",
			"<",
			"<=",
			sdk.Unaccounted,
			"not every branch",
		),
		edited("real", "def real(n: int):\n    return getattr(n, 'real', {})", ", {}", "", sdk.Unaccounted,
			"no call would have shown a mistake at old"),
		private(edited("_alone", "def _alone(n: int):\n    return n > 3", ">", ">=", sdk.Unaccounted, "_alone(3)")),
	}
}

// sharedCode has right changes whose branches need not all run, each with a slip beside it.
func sharedCode() []change {
	guarded := func(name, passed string, want sdk.Account) change {
		guard := "    if " + rarely + ":\n        raise ValueError(m)\n"
		return change{
			name: name, want: want, whole: true,
			old: "def " + name + "(n: int, m: int):\n" + guard + "    return n * 2",
			now: "def " + name + "(n: int, m: int):\n    _" + name + "(" + passed + ")\n    return n + n\n" +
				"def _" + name + "(n, m):\n" + guard,
		}
	}
	whole := func(c change) change {
		c.whole = true
		return c
	}
	return []change{
		whole(edited("kept", "def kept(n: int):\n    if "+rarely+":\n        return 0\n    return n * 2", "* 2", "+ n",
			sdk.Compared, "")),
		guarded("crossed", "n, n", sdk.Unaccounted),
		whole(edited("swapped",
			"def swapped(n: int, to: list):\n    if "+rarely+":\n        return 0\n    to.append(n)"+
				"\n    return n * 2", "if "+rarely+":\n        return 0\n    to.append(n)\n    return n * 2",
			"to.append(n)\n    if "+rarely+":\n        return 0\n    return n + n", sdk.Unaccounted, "leaves to")),
		whole(edited("always", "def always(n: int):\n    if not "+rarely+":\n        n *= 2\n    return n", "*= 2",
			"+= n", sdk.Compared, "")),
		whole(edited("indented",
			"def indented(n: int):\n    if not "+rarely+":\n        n *= 2\n    n += 1\n    return n",
			"*= 2\n", "+= n\n    ", sdk.Unaccounted, "returned 4 and now returns 3")),
		edited("python2", "import sys\ndef python2(n: int):\n    if sys.version_info[0] < 3:\n        return 1\n"+
			"    return n", "    if sys.version_info[0] < 3:\n        return 1\n", "", sdk.Compared, ""),
		edited("python38", "def python38(n: int):\n    if sys.version_info < (3, 9):\n        return 8\n    return n",
			"return 8", "return 9", sdk.Unaccounted, "returned 8 and now returns 9"),
	}
}

// subtle has changes that do not show in a plain result.
func subtle() []change {
	kinded := func(name, kind string, want sdk.Account) change {
		head := "def " + name + "(x: 'Any'):\n"
		tail := ":\n        raise AssertionError(x)\n    return 1"
		return change{
			name: name, want: want,
			old: head + "    if isinstance(x, type) and issubclass(x, int)" + tail,
			now: head + "    k = x\n    if isinstance(k, type) and issubclass(k, " + kind + ")" + tail,
		}
	}
	tagged := func(name, to string, want sdk.Account) change {
		return edited(name, "def "+name+"(n: int):\n    def mark(f):\n        f.tag = n * 2\n        return f\n"+
			"    return mark", "* 2", to, want, "")
	}
	return []change{
		tagged("tagged", "+ n", sdk.Compared),
		edited("doubled", "def doubled():\n    def wrap(f):\n        return lambda n: f(n * 2)\n    return wrap",
			"* 2", "+ n", sdk.Compared, ""),
		kinded("kinded", "int", sdk.Compared),
		kinded("miskinded", "float", sdk.Unaccounted),
		tagged("mistagged", "+ 2", sdk.Unaccounted),
		edited(
			"guard",
			"import contextlib\ndef guard():\n    return contextlib.ExitStack()",
			"ExitStack",
			"nullcontext",
			sdk.Unaccounted,
			"only where no caller can tell",
		),
		edited("view", "def view(n: int):\n    return {'k': n * 2}.values()", "* 2", "+ 2", sdk.Unaccounted, "differs"),
		edited("refuses", "def refuses(text: str):\n    return text.index('a')", "index", "find", sdk.Unaccounted,
			"raised ValueError and now returns -1"),
		edited("narrowed", "def narrowed(text: str):\n    try:\n        return int(text)\n"+
			"    except (ValueError, OSError):\n        return 0", "(ValueError, OSError)", "ValueError",
			sdk.Unaccounted, "if int(text) raises OSError returned 0"),
		// This set has one order under the first few hash seeds.
		edited("unique", "def unique():\n    return list({'a', 'f'})", "list(", "sorted(",
			sdk.Unaccounted, "it may differ"),
		edited("lazily", "import shop.noisy\ndef lazily(n: int):\n    return n * 2",
			"import shop.noisy\ndef lazily(n: int):",
			"def lazily(n: int):\n    import shop.noisy", sdk.Unaccounted, "warns"),
	}
}
