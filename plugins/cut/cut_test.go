package cut

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

type files map[string]string

const (
	cart   = "src/shop/Cart.java"
	prices = "src/shop/Prices.java"
	till   = "src/front/Till.java"
	taxes  = "src/shop/Taxes.java"
)

var parent = files{
	"pom.xml": "<project/>\n",
	cart: `package shop;

import java.util.List;
import java.util.Objects;

public class Cart {
    private final List<Integer> items;

    public Cart(List<Integer> items) {
        this.items = items;
    }

    int total(int discount) {
        System.out.println("adding");
        System.out.println(discount);
        return items.size() - discount;
    }

    /** Of a net price. */
    public static int tax(Integer net) {
        return Objects.requireNonNull(net) / 5;
    }

    String size() {
        return isLarge() ? "large" : "small";
    }

    private boolean isLarge() {
        return items.size() > 9;
    }

    int postage() {
        return Prices.shipping(2);
    }

    String name() {
        return "cart"; // for receipts
    }
}
`,
	prices: `package shop;

public class Prices {
    private static int base() {
        return 4;
    }

    static int shipping(int parcels) {
        return parcels * base();
    }
}
`,
	till: `package front;

import static shop.Cart.tax;

class Till {
    int gross(int net) {
        return net + tax(net);
    }

    int drawers() {
        return 1;
    }
}
`,
}

// with replaces pairs of old and new text in one file. An empty old text makes the file.
func (f files) with(t *testing.T, path string, pairs ...string) files {
	t.Helper()
	edited := maps.Clone(f)
	for pair := range slices.Chunk(pairs, 2) {
		require.Equal(t, 1, strings.Count(edited[path], pair[0]), "%s: %q", path, pair[0])
		edited[path] = strings.Replace(edited[path], pair[0], pair[1], 1)
	}
	return edited
}

// busy adds what else a commit does.
func (f files) busy(t *testing.T) files {
	return f.with(t, cart, `"cart";`, `new java.io.File("cart").getName();`, "import java.util.List;",
		"import java.io.File;\nimport java.util.List;",
		"    int postage", "    File log() {\n        return null;\n    }\n\n    int postage").
		with(t, till, "return 1;", "return 2;").with(t, "README.md", "", "A shop.\n")
}

func (f files) fs() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func changeOf(t *testing.T, old, commit files) *lang.Change {
	t.Helper()
	all := maps.Clone(old)
	maps.Copy(all, commit)
	paths := slices.DeleteFunc(
		slices.Sorted(maps.Keys(all)),
		func(name string) bool { return old[name] == commit[name] },
	)
	return lang.Compare(t.Context(), old.fs(), commit.fs(), paths, languages.Of)
}

func cutOf(t *testing.T, old, commit files, want sdk.Cut) Result {
	t.Helper()
	made, err := Make(changeOf(t, old, commit), want)
	require.NoError(t, err)
	return made
}

// cutInto returns the parent with the whole declarations applied.
func cutInto(t *testing.T, old, commit files, want sdk.Cut) files {
	t.Helper()
	c, err := declarations(changeOf(t, old, commit), want)
	require.NoError(t, err)
	patch, err := c.patch()
	require.NoError(t, err)
	return applied(t, old, patch)
}

func applied(t *testing.T, old files, patch []byte) files {
	t.Helper()
	patches, _, err := gitdiff.Parse(bytes.NewReader(patch))
	require.NoError(t, err)
	patched := maps.Clone(old)
	for _, p := range patches {
		var text bytes.Buffer
		require.NoError(t, gitdiff.Apply(&text, strings.NewReader(old[p.OldName]), p))
		if delete(patched, p.OldName); !p.IsDelete {
			patched[p.NewName] = text.String()
		}
	}
	return patched
}

func method(class, name string) sdk.Method { return sdk.Method{Class: "shop." + class, Method: name} }

const (
	printing = "        System.out.println(\"adding\");\n        System.out.println(discount);\n"
	taxing   = "    /** Of a net price. */\n    public static int tax(Integer net) {\n" +
		"        return Objects.requireNonNull(net) / 5;\n    }\n"
	large = "    private boolean isLarge() {\n        return items.size() > 9;\n    }\n\n"
)

var (
	extraction = sdk.Cut{Type: lang.ExtractMethod, Source: method("Cart", "total"), Made: method("Cart", "announce")}
	inlining   = sdk.Cut{Type: lang.InlineMethod, Source: method("Cart", "isLarge")}
)

func extracted(t *testing.T, f files) files {
	return f.with(
		t,
		cart,
		printing,
		"        announce(discount);\n",
		"    /** Of",
		"    private void announce(int off) {\n"+
			strings.ReplaceAll(printing, "discount", "off")+"    }\n\n    /** Of",
	)
}

func inlined(t *testing.T, f files) files {
	return f.with(t, cart, large, "", "isLarge() ?", "items.size() > 9 ?")
}

func movedTax(t *testing.T, name string) files {
	return parent.with(t, cart, taxing+"\n", "", "import java.util.Objects;\n", "").
		with(t, till, "Cart.tax", "Taxes."+name, "tax(net)", name+"(net)").
		with(t, taxes, "", "package shop;\n\nimport java.util.Objects;\n\npublic class Taxes {\n"+
			strings.Replace(taxing, "tax(", name+"(", 1)+"}\n")
}

func TestEachTypeIsCutOutOfABusyCommit(t *testing.T) {
	for name, c := range map[string]struct {
		want  sdk.Cut
		alone files
	}{
		"extract": {extraction, extracted(t, parent)},
		"inline":  {inlining, inlined(t, parent)},
		"move, with a caller that changes only its import": {
			sdk.Cut{Type: lang.MoveMethod, Source: method("Cart", "tax"), Made: method("Taxes", "tax")},
			movedTax(t, "tax"),
		},
		"move and rename": {
			sdk.Cut{Type: lang.MoveAndRenameMethod, Source: method("Cart", "tax"), Made: method("Taxes", "on")},
			movedTax(t, "on"),
		},
		"extract and move, with a new field": {
			sdk.Cut{Type: lang.ExtractAndMoveMethod, Source: method("Cart", "total"), Made: method("Prices", "say")},
			parent.with(t, cart, printing, "        Prices.say(discount);\n").with(t, prices, "class Prices {\n",
				"class Prices {\n    private static final String WORD = \"adding\";\n\n"+
					"    static void say(int discount) {\n"+
					strings.Replace(printing, `"adding"`, "WORD", 1)+"    }\n\n"),
		},
		"move and inline, with wider access": {
			sdk.Cut{Type: lang.MoveAndInlineMethod, Source: method("Prices", "shipping")},
			parent.with(t, cart, "Prices.shipping(2)", "2 * Prices.base()").with(t, prices, "private static", "static",
				"\n    static int shipping(int parcels) {\n        return parcels * base();\n    }\n", ""),
		},
	} {
		t.Run(name, func(t *testing.T) {
			commit := c.alone.busy(t).with(t, prices, "return 4;", "return 5;")
			if commit[taxes] != "" {
				commit = commit.with(t, taxes, "class Taxes {\n", "class Taxes {\n    static void unused() {}\n\n")
			}
			require.Equal(t, c.alone, cutInto(t, parent, commit, c.want))
		})
	}
}

func TestTheReferenceIsTheRefactoringAloneWhereItCanBe(t *testing.T) {
	alone := extracted(t, parent)
	made := cutOf(t, parent, alone.busy(t), extraction)
	require.Equal(t, alone, applied(t, parent, made.Patch), "the developers' own method has the very code")
	require.Equal(t, "The reference solution is the refactoring alone.", made.Provenance())

	made = cutOf(t, parent, alone.with(t, cart, `"adding"`, `"summing"`), extraction)
	require.Equal(t, alone.with(t, cart, "int off", "int discount", "println(off)", "println(discount)"),
		applied(t, parent, made.Patch), "their other word stays out")
	require.Equal(t, "The reference solution is the refactoring alone.", made.Provenance())

	made = cutOf(t, parent, movedTax(t, "tax").with(t, taxes, "/ 5", "/ 4"),
		sdk.Cut{Type: lang.MoveMethod, Source: method("Cart", "tax"), Made: method("Taxes", "tax")})
	moved := applied(t, parent, made.Patch)
	require.Contains(t, moved[taxes], taxing, "their other rate stays out")
	require.Equal(t, parent.with(t, till, "static shop.Cart.tax", "shop.Taxes", "tax(net)", "Taxes.tax(net)")[till],
		moved[till])

	rewritten := alone.with(t, cart, strings.ReplaceAll(printing, "discount", "off"), "        assert off > 0;\n")
	made = cutOf(t, parent, rewritten, extraction)
	require.Equal(t, rewritten, applied(t, parent, made.Patch))
	require.Contains(t, made.Provenance(), "in whole declarations")
	require.Contains(t, made.Provenance(), "no code like that of announce")
}

func TestTheSourceMethodGetsOnlyTheCall(t *testing.T) {
	alone := extracted(t, parent)
	commit := alone.with(t, cart, "items.size() - discount", "Math.max(0, items.size() - discount)")
	require.Equal(t, alone, cutInto(t, parent, commit, extraction))

	// This call would not compile in the parent's method, so that is taken whole.
	commit = commit.with(t, cart, "announce(int off)", "announce(int off) throws Exception",
		"total(int discount)", "total(int discount) throws Exception")
	require.Equal(t, commit, cutInto(t, parent, commit, extraction))
}

func TestARenamedCallerBringsItsOwnCallers(t *testing.T) {
	old := parent.with(
		t,
		prices,
		"class Prices {\n",
		"class Prices {\n    String label(Cart c) { return c.size(); }\n\n",
	)
	alone := inlined(t, old).with(t, cart, "String size()", "String bulk()").with(t, prices, "c.size()", "c.bulk()")
	want := inlining
	want.Edited = sdk.Method{File: cart, Line: 25}
	require.Equal(t, alone, cutInto(t, old, alone.busy(t), want))
}

func TestANewFinalFieldBringsItsConstructorAndThoseWhoCallIt(t *testing.T) {
	old := parent.with(t, prices, "class Prices {\n", "class Prices {\n    Cart none = new Cart(null);\n\n")
	alone := extracted(t, old).with(t, prices, "Cart(null)", `Cart(null, "adding")`).with(t, cart,
		`println("adding")`, "println(word)", "> items;\n", "> items;\n    private final String word;\n",
		"items) {\n", "items, String word) {\n        this.word = word;\n")
	require.Equal(t, alone, cutInto(t, old, alone.busy(t), extraction))
}

func TestANewAbstractMethodBringsItsImplementations(t *testing.T) {
	old := parent.with(t, taxes, "", `package shop;

abstract class Taxes {
    int due(int net) {
        return net / 5;
    }

    static class Low extends Taxes {
    }

    static final Taxes NONE = new Taxes() {
    };
}
`)
	alone := old.with(t, taxes, "net / 5;\n    }\n", "share(net);\n    }\n\n    int share(int net) {\n"+
		"        return net / rate();\n    }\n\n    abstract int rate();\n",
		"extends Taxes {\n", "extends Taxes {\n        int rate() { return 5; }\n",
		"new Taxes() {\n", "new Taxes() {\n        int rate() { return 5; }\n")
	want := sdk.Cut{Type: lang.ExtractMethod, Source: method("Taxes", "due"), Made: method("Taxes", "share")}
	require.Equal(t, alone, cutInto(t, old, alone.busy(t), want))
}

func TestAFirstConstructorBringsThoseWhoUsedTheImplicitOne(t *testing.T) {
	old := parent.with(t, cart, "Prices.shipping(2)", "new Prices().hashCode()").
		with(t, prices, "return 4;", "return new Prices().hashCode();")
	alone := old.with(t, cart, "new Prices()", "Prices.of(0)").
		with(t, prices, "new Prices()", "of(1)", "class Prices {\n",
			"class Prices {\n    private Prices(int n) {}\n\n    static Prices of(int n) { return new Prices(n); }\n\n")
	want := sdk.Cut{Type: lang.ExtractAndMoveMethod, Source: method("Cart", "postage"), Made: method("Prices", "of")}
	require.Equal(t, alone, cutInto(t, old, alone.busy(t), want))
}

func TestAMoveIntoAFormerSubclassIsNoPushDown(t *testing.T) {
	const rate = "    int rate() { return 5; }\n"
	old := parent.with(t, taxes, "", "package shop;\n\nclass Taxes {\n"+rate+"}\n").
		with(t, prices, "class Prices {", "class Prices extends Taxes {")
	alone := old.with(t, taxes, rate, "").with(t, prices, " extends Taxes {\n", " {\n"+rate+"\n")
	want := sdk.Cut{Type: lang.MoveMethod, Source: method("Taxes", "rate"), Made: method("Prices", "rate")}
	require.Equal(t, alone, cutInto(t, old, alone.busy(t), want))
}

func TestLineEndsAndEncodingStay(t *testing.T) {
	stored := func(f files) files {
		f = f.with(t, cart, "for receipts", "f\xfcr Belege")
		f[cart] = strings.ReplaceAll(f[cart], "\n", "\r\n")
		return f
	}
	alone := inlined(t, parent)
	require.Equal(t, stored(alone), cutInto(t, stored(parent), stored(alone.busy(t)), inlining))
	made := cutOf(t, stored(parent), stored(alone.busy(t)), inlining)
	require.Equal(t, stored(alone), applied(t, stored(parent), made.Patch))
}

func TestWhatCannotBeCutIsRefusedWithTheReason(t *testing.T) {
	for reason, commit := range map[string]files{
		"the method announce of shop.Cart cannot be found in the commit": inlined(t, parent).
			with(t, cart, "- discount", "+ discount"),
		"the commit does not change the method total of shop.Cart": parent.busy(t),

		till + " cannot be parsed": extracted(t, parent).with(t, till, "class Till {", "class ((( {"),

		"imports org.log.Log, which may need the commit's change to the build": extracted(t, parent).
			with(t, cart, strings.ReplaceAll(printing, "discount", "off"), "Log.say(off);\n",
				"Objects;\n", "Objects;\nimport org.log.Log;\n").
			with(t, "pom.xml", "<project/>", "<project>log</project>"),
	} {
		made := cutOf(t, parent, commit, extraction)
		require.Contains(t, made.Refusal, reason)
		require.Empty(t, made.Patch)
	}
}
