package testedits

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// Texts mark a patch's edits as «old→new». In a test file, ‹old→new› is one that must be left out.
var marks = regexp.MustCompile(`(?s)«(.*?)→(.*?)»|‹(.*?)→(.*?)›`)

func edited(path, text string) File {
	return File{path, marks.ReplaceAllString(text, "$1$3"), marks.ReplaceAllString(text, "$2$4")}
}

func read(source map[string]string) (files []File) {
	for path, text := range source {
		files = append(files, edited(path, text))
	}
	return files
}

func TestWhichEditsAreFollowed(t *testing.T) {
	type files = map[string]string
	const pyRename = "def «total→amount»(price, rate):\n    return price * rate\n"
	for name, c := range map[string]struct {
		source     files
		path, test string
		doubt      bool
	}{
		"a function, beside a weaker assertion": {
			files{"shop.py": pyRename}, "test_shop.py",
			"from shop import «total→amount»\nassert «total→amount»(4, 5) ‹== 20→> 0›\n", false,
		},
		"a name in an expected text": {
			files{"shop.py": pyRename}, "test_shop.py", `assert label() == ‹"total: 1"→"amount: 1"›`, true,
		},
		"a parameter": {
			files{"shop.py": "def total(«rate→tax»):\n    return «rate→tax»\n"}, "test_shop.py",
			"rate = 1\nassert total(«rate→tax»=rate) == 1\n", false,
		},
		"a Go method, field and example": {
			files{
				"cart.go": "type Cart struct {\n\t«N→Count» int\n}\n\nfunc (c *Cart) «Sum→Total»() int { " +
					"return c.«N→Count» }\n",
			}, "cart_test.go",
			"func «ExampleCart_Sum→ExampleCart_Total»() {\n\tc := Cart{«N→Count»: 1}\n" +
				"\tif c.«Sum→Total»() ‹!=→==› c.«N→Count» {\n\t}\n}\n", false,
		},
		"a Go function that moves": {
			files{
				"shop.go":        "package shop\n«func round(n int) int { return n }→»",
				"money/money.go": "«→package money\nfunc Round(n int) int { return n }»",
			}, "shop_test.go",
			"package shop\n\nimport «\"testing\"→(\n\t\"testing\"\n\n\t\"shop/money\"\n)»\n" +
				"\nfunc TestR(t *testing.T) { _ = «round→money.Round»(1) }\n", false,
		},
		"a TypeScript function that moves": {
			files{
				"src/shop.ts":  "«export function total(a: number): number { return a }→»\nexport const N = 1",
				"src/price.ts": "«→export function total(a: number): number { return a }»",
			},
			"shop.test.ts", "«import { N, total } from './shop'→import { total } from './price'\n" +
				"import { N } from './shop'»\nexpect(total(N)).toBe(‹1→2›)\n", false,
		},
		"a Java class and method": {
			files{"Cart.java": "class «Cart→Basket» {\n  public int «sum→total»(int a) throws X {\n return a; }\n}"},
			"CartTest.java",
			"class CartTest {\n void t() {\n «Cart→Basket» c = new «Cart→Basket»();\n" +
				" assertEquals(1, c.«sum→total»(1)); }\n}", false,
		},
		"a title": {
			files{"shop.js": "export function «sum→total»(a) {}"}, "shop.test.js",
			"describe(‹'sum'→'total'›, () => { expect(«sum→total»(1)).toBe(‹1→2›) })", false,
		},
		"a Rust function": {
			files{"src/lib.rs": "pub fn «sum→total»<'a>(a: &'a i32) -> i32 { *a }"}, "tests/a.rs",
			"use shop::«sum→total»;\nfn t() { «sum→total»(&1); }", false,
		},

		"a new parameter": {
			files{"shop.py": "def total(a«→, fee»):\n    pass\n"}, "test_shop.py",
			"assert total(\n    1,\n‹→    0,\n›) == 1\n", true,
		},
		"one of a constructor": {
			files{"shop.py": "class Cart:\n    def __init__(self, a«→, b»):\n        pass\n"}, "test_shop.py",
			"c = Cart(1‹→, 0›)", true,
		},
		"one of a dataclass": {
			files{"shop.py": "class Cart:\n    a: int\n«→    b: int\n»"}, "test_shop.py", "c = Cart(1‹→, 0›)", true,
		},
		"one of a JavaScript class": {
			files{"shop.js": "class Cart {\n  constructor(a«→, b») {}\n}"}, "a.test.js", "new Cart(1‹→, 0›)", true,
		},
		"one of an arrow function": {
			files{"shop.js": "export const total = (a«→, b») => a"}, "a.test.js", "total(1‹→, 0›)", true,
		},
		"an arrow function's body": {
			files{"shop.js": "export const total = (a) => a«→ + 1»"}, "a.test.js", "is(total(1), ‹1→2›)", false,
		},
		"a method that is a property": {
			files{"shop.py": "class Cart:\n«→    @property\n»    def total(self):\n        pass\n"}, "test_shop.py",
			"assert c.total‹()→›", true,
		},
		"a method of another class": {
			files{"shop.py": "class A:\n«    def f(self): pass\n→»class B:\n«→    def f(self): pass\n»"},
			"test_shop.py", "c = ‹A→B›()\nassert c.f()", true,
		},
		"an import that a weaker test drops": {
			files{"shop.py": pyRename}, "test_shop.py",
			"‹import pytest\n→›from shop import «total→amount»\n‹pytest.raises(E)\n→›«total→amount»(1)", false,
		},
		"a name that is only used": {
			files{"shop.py": "def f(a):\n    raise «ValueError→TypeError»(«max→min»(a))\n"}, "test_shop.py",
			"raises(‹ValueError→TypeError›, ‹max→min›(a))", false,
		},
		"another constant": {
			files{"a.go": "const (\n\tLow = 1\n\tHigh = 2\n)\nfunc f() int { return «Low→High» }"}, "a_test.go",
			"check(f(), ‹Low→High›)", false,
		},
		"a right copy for the tests": {
			files{"shop.py": "def total(a):\n    return «a→0»\n«→def good(a):\n    return a\n»"}, "test_shop.py",
			"assert ‹total→good›(1)", true,
		},
		"two successors": {
			files{"shop.py": "def «total→good»(a):\n    pass\nx = «total→bad»(1)\n«→def bad(a):\n    pass\n»"},
			"test_shop.py", "assert ‹total→good›(1)", true,
		},
		"a copy in another file": {
			files{
				"shop.py": pyRename + "def label():\n    «pass→fail»", "old.py": "«→def label():\n    pass»",
			}, "test_shop.py",
			"‹from shop import label, total→from shop import amount\nfrom old import label›\nlabel()\n", true,
		},
		"an alias": {
			files{"shop.py": pyRename}, "test_shop.py",
			"‹from shop import label, total→from shop import amount, cheap as label›\nlabel()\n", true,
		},
		"an assertion on the line of an import": {
			files{"shop.py": pyRename}, "test_shop.py",
			"from shop import «total→amount»; assert «total→amount»(4, 5) == ‹20→21›\n", false,
		},
		"a move under a new name": {
			files{
				"shop.py": "«def total(a):\n    return sum(a) * rate(a)\n→»",
				"b.py":    "«→def amount(a):\n    return sum(a) * rate(a)\n»",
			},
			"test_shop.py", "assert «total→amount»(1)", false,
		},
		"a right copy and a broken one in another file": {
			files{
				"shop.py": "«def total(a):\n    return sum(a) * rate(a)\n→»",
				"b.py":    "«→def good(a):\n    return sum(a) * rate(a)\ndef bad(a):\n    pass\n»",
			}, "test_shop.py", "assert ‹total→good›(1)", true,
		},
		"other code with the same parameters": {
			files{
				"shop.py": "«def total(a):\n    return sum(a) * rate(a)\n→»", "b.py": "«→def log(a):\n    print(a)\n»",
			},
			"test_shop.py", "assert ‹total→log›(1)", true,
		},
		"files as Windows saves them": {
			files{"shop.py": "\ufeffdef «total→amount»(a):\r\n    return a\r\n"}, "test_shop.py",
			"\ufefffrom shop import «total→amount»\r\nassert «total→amount»(1) == ‹1→2›\r\n", false,
		},
		"a lone quote": {
			files{"shop.js": "export function «sum→total»(a) {}"}, "shop.test.js", "is(/'/, «sum→total»(1))", false,
		},
		"the framework's own word": {
			files{"a.go": "func (l L) «Error→Log»(s string) {}"}, "a_test.go", "t.‹Error→Log›(1)", true,
		},
		"half of a test's variable": {
			files{"shop.py": "«ok→fine» = 1\n"}, "test_shop.py", "ok = True\n‹ok→fine› = f()\nassert ok\n", true,
		},
		"two variables that are merged": {
			files{"a.go": "var «want→got» = 1\n"}, "a_test.go", "check(got, ‹want→got›)", true,
		},
	} {
		got := Read(read(c.source)).Follow(edited(c.path, c.test))
		assert.Equal(t, marks.ReplaceAllString(c.test, "$2$3"), strings.ReplaceAll(got.Text, "\n\n\n", "\n\n"), name)
		assert.Equal(t, c.doubt, got.Doubt != "", "%s: %s", name, got.Doubt)
	}
}

func TestTestsInsideTheSource(t *testing.T) {
	for path, text := range map[string]string{
		"a.py": "def «double→twice»(n):\n    '''Doubles.\n\n    >>> «double→twice»(2)\n    ‹4→6›'''\n" +
			"    return n * «2→3»\n",
		"b.py": "def double(n):\n    '''\n    >>> double(2)‹→  # doctest: +SKIP›\n    4\n    '''\n",
		"lib.rs": "/// ```\n/// assert_eq!(a::«sum→total»(1), ‹1→2›);\n/// ```\npub fn «sum→total»(a: i32) -> i32 { " +
			"a«→ + 1» }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert_eq!(super::«sum→total»(1)," +
			" ‹1→2›); }\n}\n",
	} {
		source := []File{edited(path, text)}
		assert.Equal(t, Inline{Texts: map[string]string{path: marks.ReplaceAllString(text, "$2$3")}},
			Read(source).FollowInline(source))
	}
	source := []File{edited("a.py", "def f():\n    '''\n    >>> f()\n«\n    >>> f() is None\n    True\n→»    '''\n")}
	assert.Equal(t, []string{"a.py"}, Read(source).FollowInline(source).Lost)
}

func TestWithNoRefactoringTheBaselinesTextRuns(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"import", "from", "a", "b", " ", "\n", "(", ")", "{", "}", ".", "\"", "'", "#", "=", "def", "func", "const",
		">>> ", "#[test]",
	})
	text := rapid.Map(rapid.SliceOf(pieces), func(parts []string) (text string) {
		for _, part := range parts {
			text += part
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		file := File{
			rapid.SampledFrom([]string{"a.py", "a.go", "a.rs", "a.js"}).Draw(t, "path"), text.Draw(t, "old"),
			text.Draw(t, "new"),
		}
		assert.Equal(t, file.Old, Read(nil).Follow(file).Text)
		// No text makes it crash.
		r := Read([]File{file})
		r.Follow(file)
		r.FollowInline([]File{file})
	})
}
