package compare

import (
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestAContainerThatLaterCallsShareIsADifference(t *testing.T) {
	slow.Test(t)
	check(t, []change{
		edited("hoisted", "_COLUMNS = ['id']\ndef hoisted():\n    return ['id']", "return ['id']", "return _COLUMNS",
			sdk.Unaccounted, "shares with later calls"),
		edited("copied", "def copied():\n    return ['id']", "['id']", "list(_COLUMNS)", sdk.Compared, ""),
		edited("defaulted", "def collect(x, to=[]):\n    to.append(x)\n    return to\n"+
			"def defaulted(x: int):\n    return [x]", "return [x]", "return collect(x)",
			sdk.Unaccounted, "shares with later calls"),
	}, "", nil)
}

func TestAnOwnFieldMustServeLaterCallsAlike(t *testing.T) {
	slow.Test(t)
	check(t, []change{
		edited("Tally.__init__", "class Tally:\n    def __init__(self):\n        self._seen = []", "[]", "set()",
			sdk.Compared, ""),
		edited("Tally.add", "    def add(self, x):\n        self._seen.append(x)", "append", "add",
			sdk.Unaccounted, "then call"),
		edited("Tally.count", "    def count(self):\n        return len(self._seen) * 1", " * 1", "", sdk.Compared, ""),
	}, "def test_tally(): t = Tally(); t.add(1); t.add(2); assert t.count() == 2", nil)
}

func TestAFieldThatOtherCodeCanSeeIsNotOwn(t *testing.T) {
	slow.Test(t)
	check(t, []change{{
		name: "User.__init__", want: sdk.Unaccounted, why: "leaves self.login",
		old: "class User:\n    def all(self): return vars(self)\n    def __init__(self, name: str):\n        pass",
		now: "class User:\n    def all(self): return vars(self)\n    def __init__(self, name: str):\n" +
			"        self.login = name",
	}}, "def test_user(): User('a')", nil)
	check(t, []change{{
		name: "Tags.add", want: sdk.Unaccounted, why: "leaves self._tags",
		old: "class Tags:\n    def add(self, tag):\n        self._tags = [tag]\n        return len(self._tags)",
		now: "class Tags:\n    _all = []\n    def add(self, tag):\n        self._all[:] = [tag]\n" +
			"        return len(self._all)",
	}}, "def test_tags(): Tags().add('a')", nil)
}

func TestWhatAConstructorSetsCountsThoughNoTestCallsIt(t *testing.T) {
	slow.Test(t)
	check(t, []change{
		edited("Facts.__init__", "from types import SimpleNamespace as Tag\n"+
			"class Base:\n    def keep(self, tag): self.tag = tag\n"+
			"class Facts(Base):\n    def __init__(self):\n        self.keep(Tag(name='ohai'))",
			"'ohai'", "'ohais'", sdk.Different, "self.tag.name"),
		edited("Count.reset", "class Count:\n    def __init__(self): self.reset()\n    def reset(self):\n"+
			"        self.start = 0", "= 0", "= 1", sdk.Different, "self.start"),
		edited("Same.__init__", "class Same:\n    def __init__(self, n: int = 0):\n        self.n = n + n",
			"n + n", "2 * n", sdk.Compared, ""),
	}, "def test_nothing(): pass", nil)
}
