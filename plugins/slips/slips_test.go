package slips

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

// make returns slips in the change from before to after.
func (f files) make(t *testing.T, after files, order Order) []Slip {
	t.Helper()
	all := maps.Clone(f)
	maps.Copy(all, after)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return f[name] == after[name] })
	made, err := Make(lang.Compare(t.Context(), f.fs(), after.fs(), paths, languages.Of), order)
	require.NoError(t, err)
	return made
}

// every lists all slips of a kind, each as the lines that its patch removes and adds.
func every(t *testing.T, before, after files, kind Kind) []string {
	t.Helper()
	var found []string
	for _, slip := range before.make(t, after, Order{Count: 1000}) {
		var lines []string
		for _, line := range strings.Split(string(slip.Patch), "\n")[3:] {
			if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
				lines = append(lines, line[:1]+strings.TrimSpace(line[1:]))
			}
		}
		if slip.Kind == kind {
			found = append(found, strings.Join(lines, " "))
		}
	}
	return found
}

func TestEveryLanguageHasAGrammar(t *testing.T) {
	for _, l := range languages.All {
		require.Contains(t, grammars, l.Name())
	}
}

func inPython(body string) files {
	return files{"a.py": "async def f(a, b):\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"}
}

func inJava(body string) files {
	return files{"A.java": "class A {\nvoid f(int a, int b, String s) {\n" + body + "\n}\n}\n"}
}

func inGo(body string) files {
	return files{"a.go": "package a\nfunc f(a, b int, s string) {\n" + body + "\n}\n"}
}

// Each case has code in which a slip would do no harm, or would not compile, beside the slips that it lists.
func TestSlipsInNewCode(t *testing.T) {
	for i, c := range []struct {
		kind Kind
		code files
		want []string
	}{
		{DroppedStatement, inPython("'''Doc.'''\npass\nunread = 1\nlog.debug(a)\nassert a\nsave(a)\nreturn None"),
			[]string{"-save(a)"}},
		{DroppedStatement, inPython("if a:\n    raise E"), []string{"-raise E +pass"}},
		{DroppedStatement, inPython("return a"), nil},
		{DroppedStatement, inPython("c, d = a\nif b:\n    e = c\n    c = e\nelse:\n    e = d\nc + e"),
			[]string{"-c = e"}},
		{DroppedStatement, inPython("for c in a:\n    d = c\n    c = d.e\n    c.e + d"), []string{"-c = d.e"}},
		{DroppedStatement, inJava("int c = a;\nthis.n = 0;\nsave(c);"), []string{"-save(c);"}},
		{DroppedStatement, inGo("c := a\nsave(c)\ndefer end()"), []string{"-defer end()"}},
		{DroppedBranch, inPython("if not a:\n    return []\nif b:\n    pass\nif a.x:\n    g()\nelse:\n    h()"),
			[]string{"-else: -h()"}},
		{DroppedBranch, inPython("try:\n    g()\nexcept E:\n    h()"), nil},
		{DroppedBranch, inJava("if (a > b) { g(); }\nelse { h(); }"), []string{"-else { h(); } +"}},
		{DroppedBranch, inGo("if a > b { g() }\nerr := h()\nif err != nil { return }"), []string{"-if a > b { g() }"}},
		{DroppedDecorator, files{"a.py": "@route\n@functools.cache\n@override\ndef f(): ...\n"}, []string{"-@route"}},
		{DroppedDecorator, files{"A.java": "class A {\n@Override\n@Inject\nvoid f() {}\n}\n"}, []string{"-@Inject"}},
		{DroppedAwait, inPython("await g()"), []string{"-await g() +g()"}},
		{DroppedDefault, files{"a.py": "def f(a: int = 1, b=2): ...\ndef _g(a=1): ...\n" +
			"@overload\ndef h(a=1): ...\n"},
			[]string{"-def f(a: int = 1, b=2): ... +def f(a: int, b=2): ..."}},
		{DroppedDefault, inPython("a.get(b, 5)\na.get(b, None)"), []string{"-a.get(b, 5) +a.get(b)"}},
		{SwappedArguments,
			inPython("g(a, a)\nmax(a, b)\ncompare_digest(a, b)\ng(a, k=b)\ng(a, *b)\nisinstance(a, b)\nh(a, b)"),
			[]string{"-h(a, b) +h(b, a)"}},
		{SwappedArguments, inJava("g(a, b, s);"), []string{"-g(a, b, s); +g(b, a, s);"}},
		{SwappedArguments, inGo("g(a, b, s)"), []string{"-g(a, b, s) +g(b, a, s)"}},
		{ChangedOperator, inPython("g(a is not b)\ng(not a)\ng(a + 0)  # a + b"),
			[]string{"-g(a is not b) +g(a is b)", "-g(not a) +g(a)"}},
		{ChangedOperator, inPython("a += '{}'.format(b)\ng(a + '.' + b)\na['n'] += b"),
			[]string{"-a['n'] += b +a['n'] -= b"}},
		{ChangedOperator, inJava("g(s + a);\na += b;"), []string{"-a += b; +a -= b;"}},
		{ChangedOperator, inGo("g(a == b)"), []string{"-g(a == b) +g(a != b)"}},
		{ChangedConstant, inPython("a: Literal[1] = g(2)\ng('some prose', timeout=5)\nc = 7\nc = g(True)"),
			[]string{"-a: Literal[1] = g(2) +a: Literal[1] = g(3)", "-c = g(True) +c = g(False)"}},
		{
			ChangedConstant, files{
				"a.py": "__all__ = ['ab']\nNames = Literal['ab']\nif TYPE_CHECKING:\n    N = 1\n",
			}, nil,
		},
		{ChangedConstant, inJava("g(new ArrayList<>(8));\ng(\"key\");"), []string{`-g("key"); +g("keys");`}},
		{ChangedConstant, inPython("a.encode('utf-8')\ng(log=True)"),
			[]string{"-a.encode('utf-8') +a.encode('utf-8s')"}},
		{ChangedConstant, inGo("g(make([]int, 0, 8))\ng(1)"), []string{"-g(1) +g(2)"}},
		{ChangedBoundary, inPython("if a < b:\n    a = b\ng(a >= b)\ng(a[:b], a < .6)"),
			[]string{"-g(a >= b) +g(a > b)", "-g(a[:b], a < .6) +g(a[:b - 1], a < .6)"}},
		{ChangedBoundary, inJava("g(a < b ? a : b);\ng(a < b);"), []string{"-g(a < b); +g(a <= b);"}},
		{ChangedBoundary, inGo("g(a <= b)"), []string{"-g(a <= b) +g(a < b)"}},
		{ReorderedEffects, inPython("a.x = 1\na.y = 2\nb.add(1)\nb.add(2)\nb += 1\nb += 2"), nil},
		{ReorderedEffects, inPython("g(a.x)\na.x = b"), []string{"+a.x = b -a.x = b"}},
		{ReorderedEffects, inPython("c = a\ng(c)\nimport d.e\ne = d.e"), nil},
		{ReorderedEffects, inPython("if a:\n    raise E\nself.x = b\nif b:\n    g()"),
			[]string{"+self.x = b -self.x = b"}},
		{ReorderedEffects, files{"a.py": "def __init__(self, a):\n    if a:\n        raise E\n    self.x = 1\n"}, nil},
		{ReorderedEffects, inJava("out.write(a);\nout.write(b);"), []string{"+out.write(b); -out.write(b);"}},
		{ReorderedEffects, inGo("c := a\ng(c)\ng(b)\nb = 1"), []string{"+b = 1 -b = 1"}},
		{RewrittenBody, inPython("# Why.\nn = []\nif n < a:\n    pass\ng(n=n.n)"), []string{
			"-# Why. -n = [] -if n < a: +result = [] +if result <= a: -g(n=n.n) +g(n=result.n)",
		}},
		{
			RewrittenBody, inJava("int n = a;\ng(n, 1);"), []string{
				"-int n = a; -g(n, 1); +int result = a; +g(result, 2);",
			},
		},
		{
			RewrittenBody, inGo("n := a\ng(n)\nif ok { h() }"), []string{
				"-n := a -g(n) -if ok { h() } +result := a +g(result)",
			},
		},
	} {
		t.Run(fmt.Sprint(i, " ", c.kind), func(t *testing.T) {
			require.ElementsMatch(t, c.want, every(t, files{}, c.code, c.kind))
		})
	}
}

func TestStaleUses(t *testing.T) {
	const (
		total   = "def total(items):\n    return sum(i.price for i in items)\n"
		renamed = "def cost(items):\n    return sum(i.price for i in items)\n"
		user    = "from shop import total\n\n\ndef bill(x):\n    return total(x)\n"
	)
	updated := strings.ReplaceAll(user, "total", "cost")
	before := files{"shop.py": total, "user.py": user}
	javaWith := func(name string) files {
		return files{"A.java": "class A {\nint " + name + "(int a) { return a * size(); }\n" +
			"int g() {\nreturn this." + name + "(n);\n}\n}\n"}
	}
	methodIn := func(name string) files {
		return files{"a.py": "class A:\n    def " + name + "(self, a):\n        return a * self.size()\n" +
			"    def g(self):\n        return type(self)." + name + " is A." + name + "\n"}
	}
	goWith := func(parameters, arguments string) files {
		return files{"a.go": "package a\nfunc f(" + parameters + ") {}\nfunc g() {\nf(" + arguments + ")\n}\n"}
	}
	for name, c := range map[string]struct {
		before, after    files
		callers, imports []string
	}{
		"renamed": {before, files{"shop.py": renamed, "user.py": updated},
			[]string{"-return cost(x) +return total(x)"},
			[]string{"-from shop import cost +from shop import total", "-from shop import cost"}},
		"an alias serves it": {before, files{"shop.py": renamed + "total = cost\n", "user.py": updated},
			nil, []string{"-from shop import cost"}},
		"moved": {before,
			files{"shop.py": "", "sums.py": total, "user.py": strings.Replace(user, "shop", "sums", 1)},
			nil, []string{"-from sums import total +from shop import total"}},
		"the old module imports it": {before, files{
			"shop.py": "from sums import total\n", "sums.py": total,
			"user.py": strings.Replace(user, "shop", "sums", 1),
		}, nil, nil},
		"inlined": {
			files{"a.py": total + "def bill(x):\n    return total(x)\n"},
			files{"a.py": "def bill(x):\n    return sum(i.price for i in x)\n"},
			[]string{"-return sum(i.price for i in x) +return total(x)"}, nil,
		},
		"a parameter with a default": {
			files{"a.py": "def f(a): ...\ndef g():\n    f(x)\n"},
			files{"a.py": "def f(a, b=None): ...\ndef g():\n    f(x, None)\n"}, nil, nil,
		},
		"a method that is named in two ways": {methodIn("scale"), methodIn("times"), []string{
			"-return type(self).times is A.times +return type(self).scale is A.times",
			"-return type(self).times is A.times +return type(self).times is A.scale",
		}, nil},
		"a parameter in Go": {goWith("a int", "x"), goWith("a int, b int", "x, y"), []string{"-f(x, y) +f(x)"}, nil},
		"renamed in Java": {javaWith("scale"), javaWith("times"),
			[]string{"-return this.times(n); +return this.scale(n);"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			require.ElementsMatch(t, c.callers, every(t, c.before, c.after, StaleCaller))
			require.ElementsMatch(t, c.imports, every(t, c.before, c.after, StaleImport))
		})
	}
}

const (
	movedCode = "def tax(a, rate):\n    if a < rate:\n        note(a, rate)\n    return a * rate + 1\n"
	untouched = "def other(a):\n    return a - 2\n"
)

var (
	shopBefore = files{"shop.py": movedCode + "def bill(a):\n    b = a // 3\n    return b == 4\n" + untouched}
	shopAfter  = files{
		"shop.py":            "def part(a):\n    return a // 3\ndef bill(a):\n    return part(a) == 4\n" + untouched,
		"taxes.py":           movedCode,
		"tests/test_shop.py": untouched, "pkg/test/util.py": untouched, "docs/conf.py": untouched,
		"demos/chat.py": untouched, "docs_src/first.py": untouched,
		"setup.py": untouched, "broken.py": "def f(:\n    return 1 + 1\n", "notes.txt": "1 + 1\n",
	}
)

func TestSlipsLandInProductCodeAtEverySite(t *testing.T) {
	places := map[string]bool{}
	for _, s := range shopBefore.make(t, shopAfter, Order{Count: 1000}) {
		places[fmt.Sprint(s.Site, " ", s.Path, ":", s.Line)] = true
		require.Equal(t, s.Site == Untouched, s.Kind == UnrelatedEdit)
	}
	require.Equal(t, []string{
		"edited shop.py:4", "moved taxes.py:2", "moved taxes.py:3", "moved taxes.py:4", "new shop.py:2",
		"untouched shop.py:6",
	}, slices.Sorted(maps.Keys(places)))
}

func TestASeedGivesTheSameSlipsOfDifferentKinds(t *testing.T) {
	name := func(seed string) (names []string) {
		for _, s := range shopBefore.make(t, shopAfter, Order{Count: 4, Seed: seed}) {
			names = append(names, fmt.Sprint(s.Kind, " ", s.Path, ":", s.Line))
		}
		return names
	}
	// Published figures name their seed, so these may change only with a line in the changelog.
	require.Equal(t, []string{
		"changed_constant shop.py:4", "changed_operator taxes.py:4", "unrelated_edit shop.py:6",
		"dropped_statement taxes.py:4",
	}, name("1"))
	require.NotEqual(t, name("1"), name("2"))
}

func TestAPatchKeepsLineEndsAndEncodings(t *testing.T) {
	order := Order{Count: 9}
	made := files{}.make(t, files{"a.py": "\ufeff# Shop.\r\nN = 1\r\n"}, order)
	require.Len(t, made, 1)
	require.Contains(t, string(made[0].Patch), " \ufeff# Shop.\r\n-N = 1\r\n+N = 2\r\n")
	made = files{}.make(t, files{"a.py": "# coding: latin-1\nN = 1\nM = 5  # \xe9\n"}, order)
	require.Len(t, made, 1)
	require.Contains(t, string(made[0].Patch), "+N = 2\n M = 5  # \xe9\n")
}

func TestSpread(t *testing.T) {
	spread := func(count int, seed int64) (counts map[string]int, kinds map[Kind]bool) {
		changes := map[string]files{
			"none": {"notes.txt": "x"}, "one": {"a.py": "N = 1\n"}, "same as one": {"a.py": "N = 1\n"},
			"many": {"b.py": movedCode}, "more": {"c.py": movedCode},
		}
		made, err := Spread(slices.Sorted(maps.Keys(changes)), count, seed, func(task string, o Order) ([]Slip, error) {
			return files{}.make(t, changes[task], o), nil
		})
		require.NoError(t, err)
		counts, kinds = map[string]int{}, map[Kind]bool{}
		for task, slips := range made {
			counts[task] = len(slips)
			for _, slip := range slips {
				kinds[slip.Kind] = true
			}
		}
		return counts, kinds
	}
	counts, kinds := spread(6, 1)
	require.Equal(t, 1, counts["one"], "and its twin gets no copy of it")
	require.Len(t, counts, 3)
	require.ElementsMatch(t, []int{2, 3}, []int{counts["many"], counts["more"]})
	require.Len(t, kinds, 5, "one task has only a kind that another gave before")
	counts, _ = spread(1000, 1)
	require.Equal(t, counts["many"], counts["more"], "both have given all that they have")

	_, err := Spread([]string{"a"}, 1, 1, func(string, Order) ([]Slip, error) { return nil, errors.New("no data") })
	require.EqualError(t, err, "make slips for a: no data")
}
