package refactoringminer

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

const (
	shop  = "src/shop/Shop.java"
	money = "src/shop/Money.java"
)

var baseline = files{
	shop: `package shop;

import java.util.*;

public class Shop {
    private final List<String> log = new ArrayList<>();

    public Shop(int shelves) {
        log.add("open");
        log.add("shelves " + shelves);
        log.add("ready");
    }

    /** Sums. */
    public <T extends Number> int total(Map<String, List<T>> prices, int... fees) {
        int sum = fees.length;
        for (List<T> list : prices.values()) {
            sum += list.size() * 3;
        }
        return sum;
    }

    public int total(int[] prices) {
        int sum = 0;
        for (int price : prices) {
            sum += price;
        }
        return sum;
    }

    String receipt(int cents) {
        String whole = String.valueOf(cents / 100);
        String text = whole + "." + cents % 100;
        log.add("receipt");
        return text;
    }

    static int round(double value) {
        double shifted = value + 0.5;
        return (int) Math.floor(shifted);
    }

    static boolean cheap(long amount) {
        long limit = 1000L;
        return amount < limit && amount > 0;
    }

    void close() {
        sweep();
        log.add("closed");
    }

    void pause() {
        log.add("paused");
    }

    private void sweep() {
        log.remove("dust");
        log.remove("crumbs");
    }

    void tax(int net) {
        Money.report(net);
        log.clear();
    }

    static class Till {
        int total(int[] prices) {
            System.out.println("counting");
            System.out.println(prices.length);
            return 7;
        }
    }
}
`,
	money: `package shop;

class Money {
    static String currency() {
        return "EUR";
    }

    static void report(int net) {
        System.err.println("net " + net);
        System.err.flush();
    }
}
`,
}

// edit returns the baseline with pairs of old and new text replaced in one file.
func (f files) edit(t testing.TB, path string, pairs ...string) files {
	t.Helper()
	edited := maps.Clone(f)
	for i := 0; i < len(pairs); i += 2 {
		if strings.Count(edited[path], pairs[i]) != 1 {
			t.Fatalf("%s does not hold %q once", path, pairs[i])
		}
		edited[path] = strings.Replace(edited[path], pairs[i], pairs[i+1], 1)
	}
	return edited
}

// between returns the baseline's text from one mark up to the next.
func between(path, from, to string) string {
	_, rest, _ := strings.Cut(baseline[path], from)
	text, _, _ := strings.Cut(rest, to)
	return from + text
}

func extractFromTill(t testing.TB, f files) files {
	body := between(shop, `System.out.println("counting")`, "return 7;")
	return f.edit(t, shop, body+"return 7;", "announce(prices);\nreturn 7;\n}\nvoid announce(int[] prices) {\n"+body)
}

// everyType is the baseline after one or more refactorings of each type.
func everyType(t testing.TB) files {
	round, cheap := between(shop, "static int round", "static boolean"), between(shop, "static boolean", "void close")
	loop, opening := between(shop, "for (List<T>", "return sum;"), between(shop, `log.add("open")`, `log.add("ready")`)
	format := between(shop, "String whole", `log.add("receipt")`)
	return extractFromTill(t, baseline).edit(t, shop,
		loop, "sum = weigh(prices, sum);\n",
		opening, "open(shelves);\n",
		format, "String text = Money.format(cents);\n",
		round, "<T> int weigh(Map<String, List<T>> prices, int sum) {\n"+loop+"return sum;\n}\n",
		cheap, "void open(int shelves) {\n"+opening+"}\n",
		between(shop, "private void sweep", "void tax"), "",
		"sweep();", `log.remove("dust");`+"\n"+`log.remove("crumbs");`,
		"Money.report(net);", `System.err.println("net " + net);`+"\nSystem.err.flush();",
	).edit(t, money,
		between(money, "static void report", "\n}"),
		round+strings.Replace(cheap, "cheap", "isSmall", 1)+"static String format(int cents) {\n"+format+
			"return text;\n}",
	)
}

// One run of the detector serves all of these tasks, since a run costs seconds.
func TestEachTypeIsFoundOnItsOwnMethodOnly(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	req := request(t, baseline, everyType(t), nil)
	change, done, err := languages.Open(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	defer done()
	tr := trial{change: change, baseline: change.Before, patched: change.After}
	miner, err := findDetector(req.Tools)
	if err != nil {
		t.Fatal(err)
	}
	changed, err := readSources(change)
	if err != nil {
		t.Fatal(err)
	}
	if tr.report, err = miner.detect(t.Context(), changed, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ kind, class, method, caller, reason string }{
		{"Extract Method", "shop.Shop", "public total(prices Map<String,List<T>>, fees int...) : int", "", ""},
		{"Extract Method", "shop.Shop", "total(java.util.Map, int[])", "", ""},
		{"Extract Method", "shop.Shop", "total(int[])", "", reasonWrongTarget},
		{"Extract Method", "shop.Shop.Till", "total(int[])", "", ""},
		{"Extract Method", "shop.Shop", "public Shop(shelves int)", "", ""},
		{"Extract Method", "shop.Shop", "pause", "", reasonWrongTarget},
		{"Extract And Move Method", "shop.Shop", "receipt", "", ""},
		{"Extract And Move Method", "shop.Shop.Till", "total", "", reasonWrongType},
		{"Move Method", "shop.Shop", "round", "", ""},
		{"Move Method", "shop.Shop", "cheap", "", reasonWrongType},
		{"Move And Rename Method", "shop.Shop", "cheap", "", ""},
		{"Inline Method", "shop.Shop", "sweep", "package close() : void", ""},
		{"Inline Method", "shop.Shop", "sweep", "pause()", reasonWrongTarget},
		{"Inline Method", "shop.Shop", "sweep", "renamedByTheDevelopers()", ""},
		{"Inline Method", "shop.Shop", "close", "", reasonWrongTarget},
		{"Move And Inline Method", "shop.Money", "report(int)", "tax(int)", ""},
		{"Move And Inline Method", "shop.Money", "currency", "", reasonWrongTarget},
	} {
		tr.options = options{Type: c.kind, Class: c.class, Method: c.method, Caller: c.caller}
		if tr.targets, err = findTargets(tr.baseline, tr.options); err != nil {
			t.Fatal(err)
		}
		v, match, err := tr.judge()
		if err != nil || v.Reason != c.reason || v.Passed != (c.reason == "") ||
			tr.outputs(miner, match)["typeDetected"] != true {
			t.Errorf("%v: %+v, %v", c, v, err)
		}
	}
	for _, d := range tr.Detections {
		if described, err := ReadDescription(d.Description); types[d.Type].role != "" &&
			(err != nil || described.Type != d.Type || !strings.HasPrefix(described.Class, "shop.")) {
			t.Errorf("%s reads as %+v, %v", d.Description, described, err)
		}
	}
}

var tillTask = sdk.Options{"type": "Extract Method", "class": "shop.Shop.Till", "method": "total(int[])", "file": shop}

func TestPerformedWhateverElseDoesNotParse(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	after := extractFromTill(t, baseline).edit(t, money, `"EUR";`, `"EUR"`)
	after[shop] = "\ufeff" + strings.ReplaceAll(after[shop], "\n", "\r\n")
	req := request(t, baseline, after, tillTask)
	v := evaluate(t, req)
	if !v.Passed || v.Outputs["pure"] != true || v.Outputs["detector"] != "RefactoringMiner 3.0.10" ||
		len(v.Outputs["syntaxErrors"].(map[string]string)) != 1 {
		t.Errorf("%+v", v)
	}
	if data, err := os.ReadFile(filepath.Join(req.OutputDir, "detections.json")); !strings.Contains(string(data),
		roleSource) {
		t.Errorf("detections.json: %s, %v", data, err)
	}
}

func TestBrokenFileIsThePatchsFault(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	v := evaluate(t, request(t, baseline, baseline.edit(t, shop, "static class Till {", "static class ((( {"),
		tillTask))
	if v.Reason != reasonSyntax || !strings.Contains(v.Message, shop) || v.Outputs["typeDetected"] != false {
		t.Errorf("%+v", v)
	}
}

// The detector skips a file with this comment, so it sees the original vanish.
const generated = "// generated using freemarker\npackage shop;"

func TestCopyIsNotAMove(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	after := baseline.edit(t, shop, "package shop;", generated).
		edit(t, money, "static String currency", between(shop, "static int round", "static boolean")+
			"static String currency")
	v := evaluate(t,
		request(t, baseline, after, sdk.Options{"type": "Move Method", "class": "shop.Shop", "method": "round"}))
	if v.Reason != reasonCopied || v.Outputs["typeDetected"] != true {
		t.Errorf("%+v", v)
	}
}

func TestDetectorThatFailsOnSoundCodeIsAnError(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	marked := baseline.edit(t, shop, "package shop;", generated)
	req := request(t, marked, extractFromTill(t, marked), tillTask)
	if _, err := Run(t.Context(), req, io.Discard); err == nil || !strings.Contains(err.Error(), "left out "+shop) {
		t.Errorf("a file that it skips: %v", err)
	}
	req.Tools["refactoring-miner"] = files{"lib/RefactoringMiner-9.jar": ""}.write(t)
	if _, err := Run(t.Context(), req, io.Discard); err == nil ||
		!strings.Contains(err.Error(), "RefactoringMiner 9 failed") {
		t.Errorf("a damaged copy: %v", err)
	}
	req.Tools["refactoring-miner"] = t.TempDir()
	if _, err := Run(t.Context(), req, io.Discard); err == nil ||
		!strings.Contains(err.Error(), "ASSAY_REFACTORING_MINER") {
		t.Errorf("another folder: %v", err)
	}
}

func TestPatchesThatNeedNoDetector(t *testing.T) {
	t.Parallel()
	if v := evaluate(t, request(t, baseline, baseline, tillTask)); v.Reason != reasonNotFound ||
		v.Outputs["typeDetected"] != false {
		t.Errorf("no change: %+v", v)
	}
	huge := baseline.edit(t, money, "class Money", strings.Repeat(" ", lang.MaxBytes)+"class Money")
	if v := evaluate(t, request(t, baseline, huge, tillTask)); v.Reason != reasonTooLarge ||
		v.Outputs["typeDetected"] != false {
		t.Errorf("a huge file: %+v", v)
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]sdk.Options{
		"valid: Extract And Move": {"type": "Extract", "class": "shop.Shop", "method": "round"},
		"method is needed":        {"type": "Move Method", "class": "shop.Shop"},
		"outside the repository":  {"type": "Move Method", "file": "../A.java", "method": "round"},
		"caller is not for":       {"type": "Move Method", "class": "shop.Shop", "method": "round", "caller": "close"},
		"has no method round()":   {"type": "Move Method", "class": "shop.Shop", "method": "round()"},
		"has no method round in":  {"type": "Move Method", "class": "other.Shop", "method": "round"},
		"has 2 methods total":     {"type": "Move Method", "class": "shop.Shop", "method": "total"},
	} {
		if _, err := Run(t.Context(), request(t, baseline, baseline, options), io.Discard); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%v: error = %v, want %q", options, err, want)
		}
	}
}

func FuzzReadDescription(f *testing.F) {
	f.Add("Inline Method\tprivate a(b Map<K,V>, c int...) : T inlined to package d() : void in class e.F")
	f.Add("Move Method a((<,) from class b to c from class d")
	f.Fuzz(func(t *testing.T, text string) {
		readSignature(text)
		if d, err := ReadDescription(text); err == nil &&
			(d.Method == "" || d.Class == "" || types[d.Type].role == "") {
			t.Errorf("%q reads as %+v", text, d)
		}
	})
}

// tooDeep nests the shop past the parser's limit.
func tooDeep(t testing.TB, f files) files {
	return f.edit(t, shop, "static class Till",
		"int deep = 1"+strings.Repeat("+1", syntax.MaxDepth)+";\nstatic class Till")
}

func TestCopyInAFileThatCannotBeSearchedIsNotAMove(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	after := tooDeep(t, baseline).edit(t, shop, "package shop;", generated).
		edit(t, money, "static String currency", between(shop, "static int round", "static boolean")+
			"static String currency")
	v := evaluate(t,
		request(t, baseline, after, sdk.Options{"type": "Move Method", "class": "shop.Shop", "method": "round"}))
	if v.Passed || v.Reason != reasonTooLarge {
		t.Errorf("%+v", v)
	}
}

func TestCallerThatCannotBeReadGivesNoVerdict(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	before := tooDeep(t, baseline)
	after := before.edit(t, shop, "Money.report(net);", `System.err.println("net " + net);`+"\nSystem.err.flush();").
		edit(t, money, between(money, "static void report", "\n}"), "")
	task := sdk.Options{
		"type": "Move And Inline Method", "class": "shop.Money", "method": "report(int)", "caller": "pause()",
	}
	res, err := Run(t.Context(), request(t, before, after, task), io.Discard)
	if !errors.Is(err, lang.ErrLimit) {
		t.Errorf("%+v, %v", res.Verdict, err)
	}
}
