package compare

import (
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestABranchThatNoInputReachesIsSteeredInto(t *testing.T) {
	slow.Test(t)
	behind := func(name, to string, want sdk.Account, why string) change {
		return edited(name, "def "+name+"(n: int):\n    if "+rarely+":\n        return n * 2", "* 2", to, want, why)
	}
	handled := func(name, from, to string, want sdk.Account, why string) change {
		return edited(name, "def "+name+"(n: int):\n    try:\n        return abs(n)\n"+
			"    except (ValueError, OSError):\n        return n * 2", from, to, want, why)
	}
	check(t, []change{
		behind("alike", "+ n", sdk.Compared, ""),
		// No caller may get there, so it is not shown as a difference.
		behind("unlike", "+ 2", sdk.Unaccounted, "if hash((n, n)) == hash((n, 0, n)) is True"),
		handled("caught", "* 2", "+ n", sdk.Compared, ""),
		handled("miscaught", "* 2", "+ 2", sdk.Unaccounted, "abs(n)"),
		handled("uncaught", "(ValueError, OSError)", "ValueError", sdk.Unaccounted, "OSError"),
		// The condition has the same text, and reads another value.
		edited(
			"stale",
			"def stale(n: int):\n    n = m = n * 2\n    if "+rarely+":\n        return m + 1\n    return m",
			"n = m = n * 2\n    if "+rarely+":\n        return m + 1",
			"m = n * 2\n    if "+rarely+":\n        return 1 + m",
			sdk.Unaccounted,
			"that code read 6, and now reads 3",
		),
		{
			name: "widened", want: sdk.Unaccounted, why: "if abs(v) raises KeyError",
			old: "def widened(k: int):\n    try:\n        v = {3: 1}[k]\n    except KeyError:\n        return 0\n" +
				"    return abs(v)",
			now: "def widened(k: int):\n    try:\n        v = {3: 1}[k]\n        return abs(v)\n" +
				"    except KeyError:\n        return 0",
		},
		edited(
			"halved",
			"def halved(n: int):\n    return int(n / 2)",
			"int(n / 2)",
			"n // 2",
			sdk.Unaccounted,
			"halved(-",
		),
		// Only one version has this condition, so there is nothing to steer alike.
		edited("added", "def added(n: int):\n    return n", "    return n",
			"    if "+rarely+":\n        return 0\n    return n", sdk.Unaccounted, "no call ran"),
	}, "", nil)
}

func TestAFieldThatOnlyTheChangedCodeUsesIsJudgedByItsEffects(t *testing.T) {
	slow.Test(t)
	counter := func(class, step string, want sdk.Account) []change {
		field := "self._" + class
		return []change{
			edited(class+".__init__", "class "+class+":\n    def __init__(self, n: int):\n        "+field+" = n",
				"= n", "= [n]", want, ""),
			edited(class+".next", "    def next(self):\n        return "+field+" + 1", " + 1", "[0] + "+step, want, ""),
		}
	}
	check(t, append(counter("Right", "1", sdk.Compared), counter("Wrong", "2", sdk.Unaccounted)...),
		"def test_right(): assert Right(1).next() == 2\ndef test_wrong(): assert Wrong(1).next()", nil)
}

func TestStatementsThatDependOnEachOtherMustKeepTheirOrder(t *testing.T) {
	slow.Test(t)
	swapped := func(name, first, second string, want sdk.Account, why string) change {
		head := "def " + name + "(a: list, b: list):\n    "
		return change{
			name: name, want: want, why: why, whole: true,
			old: head + first + "\n    " + second, now: head + second + "\n    " + first,
		}
	}
	check(t, []change{
		swapped("apart", "a.append(1)", "b.append(2)", sdk.Compared, ""),
		swapped("linked", "a.append(1)", "b.append(len(a) > 500)", sdk.Unaccounted, "changed places"),
	}, "", nil)
}

func TestAStateThatNoCallerCanMakeShowsNoDifference(t *testing.T) {
	slow.Test(t)
	check(t, []change{
		// The constructor never leaves the parts empty, though it has a parameter of their name.
		edited("Path.first", "class Path:\n    def __init__(self, parts):\n        self.parts = list(parts) or ['.']\n"+
			"    def first(self):\n        return self.parts[0] if self.parts else None",
			" if self.parts else None", "", sdk.Unaccounted, ""),
		// Whoever reads the settings may allow only these words.
		edited(
			"ending",
			"def ending(conf):\n    if conf['type'] == 'dos':\n        return 2\n    else:\n        return 1",
			"else:",
			"elif conf['type'] == 'unix':",
			sdk.Unaccounted,
			"only where no caller can tell",
		),
		edited("at", "def at(n: int):\n    return 'abcdefghijk'[n % 11:][:1] if n < 0 else 'abc'[n:][:1]",
			"'abcdefghijk'[n % 11:][:1]", "''", sdk.Unaccounted, "only where no caller can tell: at(-"),
		// Each tree has its own folder, so this path would be foreign to the other.
		edited("is_here", "def is_here(path):\n    return path == __file__", "path == __file__", "not path != __file__",
			sdk.Compared, ""),
	}, "import shop.code\ndef test_ending(): ending({'type': 'unix'})\ndef test_path(): Path(['a']).first()\n"+
		"def test_here(): is_here(shop.code.__file__), is_here('a')", nil)
}
