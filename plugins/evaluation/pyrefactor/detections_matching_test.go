package pyrefactor_test

import (
	"fmt"
	"strings"
	"testing"
)

// Each case here has a near miss beside it.

const (
	packing = `def pack(self, request):
    data = zlib.compress(request.body.encode(CHARSET), LEVEL)
    request.headers[LENGTH] = str(len(data))
    return data
`
	crate = `class Crate:
    def __init__(self):
        self._n = Counter()
    def size(self):
        return self._n
`
)

func TestDetectedRenames(t *testing.T) {
	const (
		getter = "class App:\n    @property\n    def debug(self):\n        return self.config[DEBUG]\n"
		store  = "(self, value):\n        self.config[DEBUG] = value\n"
	)
	local := "def test_a():\n    class Fake:\n" + indent(indent(packing)) + "    run(Fake)\n"
	series := func(names, inputs string) files {
		var text string
		for i := range names {
			text += fmt.Sprintf("def test%c():\n    assert show(load(PATH), WIDTH) == %c\n", names[i], inputs[i])
		}
		return shop(text)
	}
	expectDetections(t, map[string]detection{
		"of a series, to make room": {
			series("123", "ABC"), series("1234", "AXBC"),
			[]string{"Rename Method test2>test3", "Rename Method test3>test4"},
		},
		"of a series with a repeated name": {
			series("112", "ABC"), series("123", "ABC"),
			[]string{"Rename Method test1>test2", "Rename Method test2>test3"},
		},
		"of swapped bodies": {series("12", "AB"), series("123", "BAC"), nil},
		"with a field": {
			shop(crate), shop(edit(crate, "size", "length", "_n", "_tally")),
			[]string{"Rename Method Crate.size>Crate.length"},
		},
		"with a field of another value": {
			shop(crate), shop(edit(crate, "size", "length", "_n", "_tally", "Counter", "Queue")), nil,
		},
		"to a setter": {
			shop(getter + "    def _set_debug" + store), shop(getter + "    @debug.setter\n    def debug" + store),
			[]string{"Rename Method App._set_debug>App.debug"},
		},
		"of a getter to a setter": {
			shop(getter), shop("class App:\n    @trace.setter\n    def trace" + store), nil,
		},
		"of a function with a class in it": {
			shop(local), shop(edit(local, "test_a", "test_b")), []string{"Rename Method test_a>test_b"},
		},
		"of a class in a function": {
			shop(local), shop(edit(local, "Fake", "Stub")), []string{"Rename Class test_a.Fake>test_a.Stub"},
		},
	})
}

func TestDetectedMoves(t *testing.T) {
	const rest = "class Shop:\n    pass\n"
	moved := func(function string, want ...string) detection {
		return detection{files{"a.py": till + packing}, files{"a.py": till, "b.py": function}, want}
	}
	reworked := edit(packing, "zlib.compress", "lz.squeeze", "CHARSET), LEVEL", "UTF), FAST", "LENGTH", "SIZE",
		"headers", "meta", "str(", "repr(")
	edited := edit(packing, "zlib.compress", "lz.squeeze", "LEVEL", "FAST", "LENGTH", "SIZE")
	billing, _, _ := strings.Cut(invoice, "def receipt")
	others := numbered(4, "def op%d():\n    return A%[1]d\n")
	trio := numbered(3, "def op%d():\n    return A%[1]d\n")
	child := "from lib import Base\nclass Shop(Base):\n    rate = 1\n"
	expectDetections(t, map[string]detection{
		"reworked":                       moved(reworked, "Move Method pack>pack"),
		"reworked with other parameters": moved(edit(reworked, "request", "message")),
		"edited under a like name": moved(edit(edited, "def pack", "def pack_body"),
			"Move And Rename Method pack>pack_body"),
		"edited under an unlike name": moved(edit(edited, "def pack", "def shrink")),
		"into a factory": moved("def make_pack(self, request):\n"+indent(packing)+"    return pack\n",
			"Move And Rename Method pack>make_pack"),
		"with an extraction": {
			files{"a.py": till + edit(billing, pricing, audit+pricing)},
			files{
				"a.py": till,
				"b.py": edit(pricingHelper, pricing, audit+pricing) + edit(billing, pricing, pricingCall),
			},
			[]string{"Extract Method invoice>price", "Move Method invoice>invoice"},
		},
		"to two places": {
			files{"a.py": till + packing}, files{"a.py": till, "b.py": packing, "c.py": packing},
			[]string{"Move Method pack>pack", "Move Method pack>pack"},
		},
		"beside a namesake": {
			files{"a.py": till + packing}, files{"a.py": till, "b.py": packing, "c.py": edit(packing, "LEVEL", "FAST")},
			[]string{"Move Method pack>pack"},
		},
		"of a module": {files{"a.py": packing}, files{"a.py": "", "b.py": packing}, []string{"Move Class >"}},
		"out of a module that is gone": {
			files{"a.py": packing}, files{"a.py": "", "b.py": packing + others}, []string{"Move Method pack>pack"},
		},
		"out of a class that is gone": {
			files{"a.py": till + "class Zip:\n" + indent(packing)},
			files{"a.py": till, "b.py": "class Zip:\n" + indent(packing+others)},
			[]string{"Move Method Zip.pack>Zip.pack"},
		},
		"to a base whose import is out of sight": {
			files{"a.py": child + indent(packing), "b.py": "class Base:\n    pass\n"},
			files{"a.py": child, "b.py": "class Base:\n" + indent(packing)},
			[]string{"Pull Up Method Shop.pack>Base.pack"},
		},
		"to the base of a class that is gone": {
			files{"a.py": till + "class Base:\n    pass\nclass Shop(Base):\n" + indent(packing)},
			files{"a.py": till + "class Base:\n" + indent(packing)},
			[]string{"Pull Up Method Shop.pack>Base.pack"},
		},
		"to the subclass of a class that is gone": {
			files{"a.py": till + "class Base:\n" + indent(packing) + "class Shop(Base):\n    pass\n"},
			files{"a.py": till + "class Shop:\n" + indent(packing)},
			[]string{"Push Down Method Base.pack>Shop.pack"},
		},
		"of a class that leaves most of its methods to a new base": {
			files{"a.py": till + "class Zip:\n" + indent(packing+trio)},
			files{"a.py": till, "b.py": "class Base:\n" + indent(trio) + "class Zip(Base):\n" + indent(packing)},
			[]string{"Move Class Zip>Zip", "Pull Up Method Zip.op0>Base.op0", "Pull Up Method Zip.op1>Base.op1",
				"Pull Up Method Zip.op2>Base.op2"},
		},
		"to a namesake of the base": {
			files{
				"a.py":   child + indent(packing),
				"b.py":   "class Base:\n    pass\n",
				"lib.py": edit(rest, "Shop", "Base"),
			},
			files{"a.py": child, "b.py": "class Base:\n" + indent(packing)},
			[]string{"Move Method Shop.pack>Base.pack"},
		},
	})
}

func TestDetectedExtractions(t *testing.T) {
	const (
		stub    = "def run(job):\n    raise NotImplementedError\n"
		handsOn = "def run(job):\n    step(job)\ndef step(job):\n    raise NotImplementedError\n"
	)
	const (
		outer = "def ask(text):\n    def once():\n        return read(text.strip(), PROMPT)\n    return retry(once)\n"
		names = "def show(self):\n    return join(self.choices)\n"
		setup = "        self.rows = load(PATH, MODE)\n"
		dump  = "def main(env, job):\n    try:\n        out = env.stdout.buffer\n    except AttributeError:\n" +
			"        out = env.stdout\n    for chunk in job.result.chunks:\n        out.send(chunk)\n" +
			"    log(job.name, LEVEL, now())\n"
		write = "def main(env, job):\n    dump(job.result.chunks, env.stdout)\n" +
			"def dump(stream, file):\n    try:\n        raw = file.buffer\n    except AttributeError:\n" +
			"        raw = file\n    for part in stream:\n        raw.send(part)\n" +
			"        raw.flush()\n    raw.close()\n"
	)
	child := "from lib import Base\nclass Shop(Base):\n    def __init__(self):\n"
	bases := "class Base:\n    def __init__(self):\n" + setup + "class Other:\n    def __init__(self):\n" + setup
	calling := func(call string, want ...string) detection {
		return detection{
			files{"a.py": child + setup},
			files{"a.py": child + "        " + call + "\n", "b.py": bases},
			want,
		}
	}
	const intoBase = "Extract And Move Method Shop.__init__>Base.__init__"
	expectDetections(t, map[string]detection{
		"from a nested function": {
			shop(outer), shop(edit(outer, "read(text.strip(), PROMPT)", "line(text)") +
				"def line(text):\n    return read(text.strip(), PROMPT)\n"),
			[]string{"Extract Method ask.once>line"},
		},
		"of a scrap": {
			shop(
				names,
			),
			shop(edit(names, "self.choices", "names(self)") + "def names(self):\n    return self.choices\n"),
			[]string{"Extract Method show>names"},
		},
		"of a scrap into new work": {
			shop(names), shop(edit(names, "self.choices", "names(self)") +
				"def names(self):\n    return [clean(c) for c in self.choices]\n" +
				"def clean(c):\n    return fold(c.strip(), LOCALE)\n"),
			nil,
		},
		"whose arguments stay behind": {
			shop(dump), shop(write),
			[]string{"Extract Method main>dump", "Rename Variable main>dump part"},
		},
		"with other arguments": {shop(dump), shop(edit(write, "job.result.chunks, env.stdout", "job, env")), nil},
		"into a named base":    calling("Base.__init__(self)", intoBase),
		"through super":        calling("super().__init__()", intoBase),
		"into no known class":  calling("Third.__init__(self)"),
		"into the only new constructor, of another class": {
			files{"a.py": child + setup},
			files{
				"a.py": child + "        Base.__init__(self)\n",
				"b.py": "class Other:\n    def __init__(self):\n" + setup,
			},
			nil,
		},
		"of a stub that got a body": {
			shop(stub),
			shop(edit(handsOn, "run(job):\n", "run(job):\n    job.open()\n")),
			nil,
		},
		"of a stub":         {shop(stub), shop(handsOn), []string{"Extract Method run>step"}},
		"undone, of a stub": {shop(handsOn), shop(stub), []string{"Inline Method step>run"}},
	})
}
