package copies

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/slow"
)

func jdk(t *testing.T, program string) string {
	return filepath.Join(tooltest.Get(t, toolchain.Maven).Dir, "lib/jvm/bin", program)
}

// javac returns the class files of sources.
func javac(t *testing.T, sources files) files {
	dir, out := sources.folder(t), t.TempDir()
	args := []string{"-J-XX:TieredStopAtLevel=1", "-d", out}
	for name := range sources {
		args = append(args, filepath.Join(dir, name))
	}
	output(t, nil, jdk(t, "javac"), args...)
	return filesIn(os.DirFS(out))
}

// classesIn makes a source file of each declaration, by the name of its class.
func classesIn(pkg string, declarations map[string]string) files {
	sources := files{}
	for name, declaration := range declarations {
		sources[strings.ReplaceAll(pkg, ".", "/")+"/"+name+".java"] = "package " + pkg + "; public " + declaration
	}
	return sources
}

func (f files) under(prefix string) files {
	part := maps.Clone(f)
	maps.DeleteFunc(part, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	return part
}

func TestAJarKeepsOnlyTheReleasesClassesThatItsUsersNeed(t *testing.T) {
	slow.Test(t)
	own := map[string]string{
		"Cart":  `class Cart { public static String who() { return "own"; } }`,
		"Till":  `class Till { public static String who() { return "own"; } }`,
		"Safe":  `class Safe { static String who() { return "own"; } }`,
		"Offer": `abstract class Offer { public abstract int rate(); public static String who() { return "own"; } }`,
		"Sale":  `class Sale extends Offer { public int rate() { return 1; } }`,
	}
	released := map[string]string{
		"Cart":   `class Cart { static final long MAX = 1L << 40; public static String who() { return "answer"; } }`,
		"Till":   `class Till { public static String added() { return "release"; } }`,
		"Safe":   `class Safe { public static String who() { return "release"; } }`,
		"Offer":  `abstract class Offer { public int rate() { return 2; } }`,
		"Sale":   `class Sale extends Offer { public Sale(int added) {} }`,
		"Answer": `class Answer {}`,
	}
	// Enough classes for a shaded copy to be told from chance.
	for i := range 3 {
		name := fmt.Sprint("Item", i)
		own[name], released[name] = "class "+name+" {}", "class "+name+" {}"
	}
	sources := files{}
	for _, pkg := range []string{"org.shop", "shaded.org.shop"} {
		maps.Copy(sources, classesIn(pkg, released))
		maps.Copy(sources, classesIn("user."+pkg+"s", map[string]string{"Main": strings.ReplaceAll(`class Main {
			public static void main(String[] args) {
				System.out.print(P.Cart.who() + " " + P.Till.added() + " " + P.Safe.who() + " " + new P.Sale(0).rate());
			} }`, "P.", pkg+".")}))
	}
	built, ownSources := javac(t, sources), classesIn("org.shop", own)
	ownClasses := javac(t, ownSources)
	p, _ := ownSources.project(t)
	compile := func(_ context.Context, names []string, _ []byte) (classes [][]byte, _ error) {
		require.Equal(t, slices.Sorted(maps.Keys(ownSources)), names)
		for _, class := range ownClasses {
			classes = append(classes, []byte(class))
		}
		return classes, nil
	}

	release := built.under("org/")
	release["META-INF/SHOP.SF"] = "a signature that no longer holds"
	content := files{
		"shop-2.jar": release.zip(t), "shaded.jar": built.under("shaded/").zip(t),
		"user.jar":           built.under("user/").zip(t),
		"shop-2-sources.jar": sources.under("org/").zip(t),
	}
	seen, hidden := hide(t, p, content, Folder{}, compile)
	require.ElementsMatch(t, []string{
		"shop-2.jar (4 of the project's classes)", "shaded.jar (4 of the project's classes)",
	}, hidden.Readable)
	require.ElementsMatch(t, slices.Collect(maps.Keys(ownClasses)),
		slices.Collect(maps.Keys(unzip(t, seen["shop-2.jar"]))))
	require.Empty(t, unzip(t, seen["shop-2-sources.jar"]))
	for _, main := range []string{"user.org.shops.Main", "user.shaded.org.shops.Main"} {
		require.Equal(t, "own release release 2", output(t, nil, jdk(t, "java"), "-cp", seen.folder(t)+"/*", main))
	}

	seen, _ = hide(t, p, files{"app.war": files{"lib/shop.jar": content["shop-2.jar"]}.zip(t)}, Folder{Unused: true},
		nil)
	require.Equal(t, files{"app.war": ""}, seen)
}

func TestALibraryOfWhichTheProjectOverridesOneClassStays(t *testing.T) {
	p, _ := classesIn("org.lib", map[string]string{"A": "class A {}"}).project(t)
	library := files{"org/lib/A.class": "", "org/lib/B.class": "", "org/lib/C.class": "", "org/lib/D.class": ""}
	_, hidden := hide(t, p, files{"lib.jar": library.zip(t)}, Folder{}, nil)
	require.Empty(t, hidden.StandIns)
}
