package pyrefactor_test

import (
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang/languages"
)

func detected(t *testing.T, base, patch files) []string {
	t.Helper()
	change, done, err := languages.Open(t.Context(), request(t, base, patch, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer done()
	var got []string
	result, err := detect.Changes(t.Context(), change)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range result.Detections {
		got = append(got, strings.TrimSpace(d.Type+" "+d.From.Name+">"+d.To.Name+" "+d.NewName))
	}
	for _, why := range result.Skipped {
		got = append(got, "skipped "+strings.Split(why, ":")[0])
	}
	slices.Sort(got)
	return got
}

type detection struct {
	base, patch files
	want        []string
}

func expectDetections(t *testing.T, cases map[string]detection) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if got := detected(t, c.base, c.patch); !slices.Equal(got, c.want) {
				t.Errorf("detections = %q, want %q", got, c.want)
			}
		})
	}
}

func TestDetections(t *testing.T) {
	const (
		flat   = "(n):\n    return shuffle(grid(n), SEED)\n"
		square = "(rows, cols):\n    return shuffle(grid(rows, cols), SEED)\n"
		timer  = "    def __init__(self, clock):\n        self.delay = 1\n        self.retries = 2\n"
		send   = "    def send(self, x):\n        return post(URL, encode(x), HEADERS)\n"
		digest = "def key(x):\n    text = dump(x)\n    return md5(text.encode()).hexdigest()\n"
	)
	calling := edit(invoice, pricing, pricingCall)
	store := "class Store:\n" +
		numbered(3, "    def op%d(self):\n        return self.db.run(A%[1]d, B%[1]d, C%[1]d, D%[1]d)\n")
	expectDetections(t, map[string]detection{
		"a chain of renames": {
			shop("def board" + flat + "def board2" + square), shop("def line" + flat + "def board" + square),
			[]string{"Rename Method board2>board", "Rename Method board>line"},
		},
		"a chain of renamed files": {
			files{"a.py": invoice, "b.py": digest}, files{"a.py": digest, "b.py": "", "c.py": invoice},
			[]string{"Move Class >", "Move Class >"},
		},
		"a renamed function that grew": {
			shop("def draw" + flat),
			shop("def paint(n):\n    check(n.size, LOW, HIGH, MODE)\n    return shuffle(grid(n), SEED)\n"),
			[]string{"Rename Method draw>paint"},
		},
		"a reworked class": {
			shop(store), shop(edit(store, "Store", "Vault", "(A", "(E", ", B", ", F", ", C", ", G", ", D", ", H",
				".db.", ".api.")),
			[]string{"Rename Class Store>Vault"},
		},
		"code behind a forwarding helper": {
			shop(invoice), shop(pricingHelper + "def quote(a, b):\n    return price(a, b)\n" +
				edit(calling, "= price", "= quote")),
			[]string{"Extract Method invoice>price"},
		},
		"a copy of the helper": {
			shop(invoice), shop(pricingHelper + edit(pricingHelper, "def price", "def again") +
				edit(calling, pricingCall, pricingCall+"    again(items, 0)\n")),
			[]string{"Extract Method invoice>price"},
		},
		"a helper that grew around the code": {
			shop(edit(digest, "dump(x)", "dump(sort(flat(x)), INDENT)")),
			shop("def key(x):\n    return hashed(x)\ndef hashed(text):\n    audit.log(LEVEL, USER, now(), host())\n" +
				"    return md5(text.encode()).hexdigest()\n"),
			[]string{"Extract Method key>hashed"},
		},
		"a helper that shares only names with a rewrite": {
			shop("def f(x):\n    a = np.tile(np.shape(x)[0], 1)\n    b = np.cast(x.dims()[2], np.flip(x))\n" +
				"    c = np.pad(np.reshape(a, b), MODE)\n    return log(a, b, c)\n"),
			shop("def f(x):\n    return log(heads(x))\ndef heads(y):\n    d = y.dims()\n" +
				"    e = np.split(y, [np.shape(y)[0], d // HEADS])\n    return np.flip(e, AXES)\n"),
			nil,
		},
		"a variable renamed on its way into a helper": {
			shop(invoice), shop(edit(pricingHelper, "tax", "levy") + edit(calling, "tax", "due")),
			[]string{
				"Extract Method invoice>price", "Rename Variable invoice>invoice due",
				"Rename Variable invoice>price levy",
			},
		},
		"two copies moved to one place": {
			files{"a.py": digest + invoice, "b.py": digest + till},
			files{"a.py": invoice, "b.py": till, "c.py": digest},
			[]string{"Move Method key>key", "Move Method key>key"},
		},
		"a function that became a part of a new one": {
			shop("class App:\n" + indent(digest)), shop(
				"class App:\n    pass\ndef install(app):\n    check(app.config, LEVEL, USER, now(), host(), MODE)\n" +
					indent(digest) + "    app.key = key\n"),
			nil,
		},
		"a rename with an extraction": {
			shop(invoice), shop(pricingHelper + edit(calling, "invoice", "bill")),
			[]string{"Extract Method invoice>price", "Rename Method invoice>bill"},
		},
		"a property renamed with its field": {
			shop("class Box:\n    def size(self):\n        return self._size\n"),
			shop("class Box:\n    def length(self):\n        return self._length\n"),
			[]string{"Rename Method Box.size>Box.length"},
		},
		"a class that is passed in": {
			shop("class Client:\n" + timer + send),
			shop("class Client:\n    def __init__(self, clock):\n        self.clock = clock\n" + send +
				"class Backoff:\n" + timer),
			[]string{"Extract Class Client>Backoff"},
		},
		"a variable that wraps the expression": {
			shop("def f(e):\n    show(e.label)\n"),
			shop("def f(e):\n    label = e.label or DEFAULT\n    show(label)\n"),
			[]string{"Extract Variable f>f label"},
		},
		"a statement whose value is now kept": {
			shop("def f(e):\n    len(e)\n"), shop("def f(e):\n    n = len(e)\n    show(n)\n"), nil,
		},
		"a broken line": {
			shop(invoice), shop(edit(invoice, "receipt", "slip") + "def other():\n    x = = 1\n"),
			[]string{"Rename Method receipt>slip", "skipped shop.py"},
		},
		"a file broken throughout": {
			shop(invoice), shop(edit(invoice, "receipt", "slip") + strings.Repeat("x = = 1\n", 20)),
			[]string{"skipped shop.py"},
		},
	})
}

func TestDetectionsInFilesThatDoNotParse(t *testing.T) {
	renamed := func(broken string) detection {
		return detection{
			shop(invoice + broken), shop(edit(invoice, "receipt", "slip") + broken),
			[]string{"Rename Method receipt>slip", "skipped shop.py"},
		}
	}
	expectDetections(t, map[string]detection{
		"Python 2 throughout": renamed(strings.Repeat(
			"try:\n    print 'a', b\nexcept (IOError, OSError), e:\n    raise Stop, e\n", 20)),
		"the head of a block":       renamed("if a:\n    b()\nelif a <> 1:\n    c()\nwhile a <> 2:\n    d()\n"),
		"inside a longer statement": renamed("show(a,\n     b = = 1,\n     c)\n"),
	})
}
