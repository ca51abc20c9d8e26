package replay_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/cut/replay"
	"assay/plugins/lang"
)

// shop is a program whose result is what Cart.run returns, and all that it has said.
func shop(members string) files {
	return files{
		"src/main/java/shop/Cart.java": `package shop;

import static java.lang.Math.max;

import java.io.IOException;
import java.util.*;
import java.util.function.Supplier;

public class Cart {
    private static final StringBuilder LOG = new StringBuilder();
    private int count = 2;

    private static int say(Object o) { LOG.append(o).append(' '); return LOG.length(); }
    private static void risk(int n) throws IOException { if (n > 1) throw new IOException("io"); }
    public static String result() throws Exception { return new Cart().run() + " " + LOG; }

    ` + members + "\n}\n",
		"src/main/java/shop/Prices.java": "package shop;\n\nclass Prices {\n    static int base() { return 4; }\n}\n",
		"src/main/java/shop/front/Till.java": "package shop.front;\n\nimport java.awt.List;\n\n" +
			"public class Till {\n    List unused;\n}\n",
	}
}

type example struct {
	kind, source, class, made string
	parent                    files
	// want is in the result, with white space as single spaces.
	want string
}

func extraction(run, made, want string) example {
	return example{
		lang.ExtractMethod,
		"Cart.run",
		"Cart",
		made,
		shop("Object run() throws Exception { " + run + " }"),
		want,
	}
}

func inlining(members, want string) example {
	return example{kind: lang.InlineMethod, source: "Cart.fee", parent: shop(members), want: want}
}

func move(class, members, want string) example {
	return example{lang.MoveMethod, "Cart.fee", class, "int fee() { return 99; }", shop(members), want}
}

var examples = map[string]example{
	"the old code, not the commit's": extraction(
		`int n = 3; say("a" + n); say("b"); return n;`,
		`void part(int n) { say("a" + n); say("changed"); }`,
		`part(int n) throws Exception { say("a" + n); say("b"); }`,
	),
	"a variable that is declared": extraction(`int n = say(1); final int m = n * count; return m + 1;`,
		`int part() { int n = say(1); int m = n * count; return m; }`, "final int m = part();"),
	"a variable that is assigned": extraction(
		`int n = 1; for (int i = 0; i < 3; i++) { n += say(n); n *= 2; } return 0;`,
		`void part() { n += say(n); n *= 2; }`,
		"n = part(n);",
	),
	"a variable without a value": extraction(`int n; if (count > 1) { n = say(1); } else { n = say(2); } return n;`,
		`int part() { if (count > 1) { n = say(1); } else { n = say(2); } }`, "n = part();"),
	"returns": extraction(`say(0); if (count > 5) { return "many"; } return "few";`,
		`Object part() { if (count > 5) { return "many"; } return "few"; }`, "return part();"),
	"only a part can be": extraction(`for (int i = count * count - 4, k = count + 7; i < k + count; i++) {
		say(i); say("x"); if (i > 1) break; } return 0;`,
		`void part() { say(i); say("x"); if (i > 1) break; }`, "part(i); if (i > 1) break;"),
	"the rest of a chain": extraction(`if (count > 5) { return 0; } else if (count > 1) { say(1); } else { say(2); }
		return count * count + count * 7;`,
		`void part() { if (count > 1) { say(1); } else { say(2); } }`, "else { part(); }"),
	"inside a try": extraction(
		`Supplier<Object> s = null; try { risk(1); risk(count); } catch (IOException e) { say(e); } return s;`,
		`void part() { risk(1); risk(count); }`,
		"part() throws IOException, Exception",
	),
	"a value": extraction(`List<String> all = new ArrayList<>(Arrays.asList("a")); return all;`,
		`Object part() { return new ArrayList<>(Arrays.asList("b")); }`, "private List<String> part()"),
	"a name that is taken": extraction(`int n = 1; say(n + 1); say(n + 2); return n;`,
		`void say(int n, int m) { say(n + 1); say(n + 2); }`, "doSay(n);"),
	"into another package, with its object": {
		lang.ExtractAndMoveMethod, "Cart.run", "Till", "void part() { List<Integer> all = List.of(count); say(all); }",
		shop(`Object run() { Supplier<Integer> s = () -> max(count, 1); say(s.get()); return count; }`), "Till.part(",
	},
	"into a class that is there": {
		lang.ExtractAndMoveMethod, "Cart.run", "Fresh", "void part() { count++; say(count); }",
		shop(`Object run() { count++; say(count); return count; }`), "Prices.part(this);",
	},

	"a static method": move("Till", `static int fee(int n) { return n < 1 ? 0 : say(max(n, 2)) + fee(n - 1); }
		Object run() { java.util.function.IntUnaryOperator f = Cart::fee;
		return fee(2) + f.applyAsInt(1); }`, "Till::fee"),
	"a method with its object": move("Prices", `private int fee(int n) { this.count += n; return count; }
		Object run() { return fee(1) + new Cart().fee(say(2)) + count; }`, "Prices.fee(new Cart(), say(2))"),
	"a receiver whose type is inferred": move("Till", `static int fee() {
		return Optional.of(1).map(n -> new Cart()).map(cart -> cart.twice()).get(); }
		private int twice() { return 2 * count; } Object run() { return fee(); }`, "public int twice()"),
	"one of two overloads": move(
		"Prices",
		`static int fee(int n) { return say(n); } static int fee(String s) { return 7; }
		Object run() { return fee(1) + fee("x"); }`,
		`Prices.fee(1) + fee("x")`,
	),
	"into a new class": move(
		"Fees",
		`private int fee() { return count * Prices.base(); } Object run() { return fee(); }`,
		"public final class Fees",
	),

	"an expression": inlining(`int fee(int n) { return n + count; } Object run() { int m = 2; return 3 * fee(m); }`,
		"3 * (m + count)"),
	"an argument with an effect": inlining(
		`int fee(int n) { return n + n; } Object run() { int m = fee(say(1)); return m; }`,
		"int n = say(1); int m = n + n;",
	),
	"a wider parameter": inlining(`double fee(double n) { return n / 2; } Object run() { return fee(1); }`,
		"double n = 1;"),
	"a wider result": inlining(`double fee() { return count; } Object run() { return fee() / 4; }`, "(double) count"),
	"names that clash": inlining(`void fee() { int n = count; say(n); }
		Object run() { int n = 5, count = 6; if (n > 1) fee(); fee(); return n + count; }`, "int n2 = this.count;"),
	"another object": inlining(`int fee() { return count++; } Object run() { Cart c = new Cart(); c.count = 7;
		int n = c.fee(); return n + c.count + count; }`, "int n = c.count++;"),
	"variable arguments": inlining(
		`void fee(int... all) { say(all.length); } Object run() { fee(1, 2); fee(); return 0; }`,
		"int[] all = new int[] {1, 2};",
	),
}

// Each example is compiled and run before and after, all in one JVM.
func TestARefactoredProgramDoesWhatItDid(t *testing.T) {
	dir, names := t.TempDir(), slices.Sorted(maps.Keys(examples))
	var sources []string
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		sources = append(sources, name)
	}
	main := ""
	for i, name := range names {
		e := examples[name]
		done, err := replay.Do(e.parent.order(t, e.kind, e.source, e.class, e.made))
		require.NoError(t, err, name)
		text := strings.Join(slices.Collect(maps.Values(done.Files)), "")
		require.Contains(t, strings.Join(strings.Fields(text), " "), e.want, name)
		for side, tree := range map[string]files{"old": e.parent, "now": e.parent.with(done.Files)} {
			pkg := fmt.Sprint(side, i)
			for path, text := range tree {
				write(strings.Replace(path, "shop", pkg, 1), strings.ReplaceAll(text, "shop", pkg))
			}
		}
		main += fmt.Sprintf("System.out.println(old%d.Cart.result()); System.out.println(now%[1]d.Cart.result());\n", i)
	}
	write("Main.java", "class Main { public static void main(String[] a) throws Exception {\n"+main+"} }")

	bin := filepath.Join(tooltest.Get(t, toolchain.Maven).Dir, "lib/jvm/bin")
	out, err := exec.CommandContext(t.Context(), bin+"/javac",
		append([]string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", dir}, sources...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	out, err = exec.CommandContext(t.Context(), bin+"/java", "-XX:+UseSerialGC", "-cp", dir, "Main").CombinedOutput()
	require.NoError(t, err, "%s", out)
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	require.Len(t, lines, 2*len(names))
	for i, name := range names {
		require.Equal(t, lines[2*i], lines[2*i+1], name)
	}
}

func TestWhatCouldChangeItsMeaningIsRefused(t *testing.T) {
	for reason, e := range map[string]example{
		"no code like that of part": extraction(`return count;`, `void part() { say("new"); say("code"); }`, ""),
		"Big overrides it": move("Prices", `int fee() { return 1; } Object run() { return fee(); }
			static class Big extends Cart { int fee() { return 2; } }`, ""),
		"@Subscribe": move("Prices", `@Subscribe int fee() { return 1; }`, ""),
		"more than one overload": move("Prices", `int fee(Map m) { return 1; }
			int fee(Set s) { return fee(Lib.get()); }`, ""),
		"more than one place": inlining(`int fee() { if (count > 1) { return 1; } return 2; }
			Object run() { return 1 + fee(); }`, ""),
		"in the middle of an expression": inlining(`int fee() { say(1); return 2; }
			Object run() { return count > 5 && fee() > 1; }`, ""),
	} {
		_, err := replay.Do(e.parent.order(t, e.kind, e.source, e.class, e.made))
		require.ErrorContains(t, err, reason)
	}
}
