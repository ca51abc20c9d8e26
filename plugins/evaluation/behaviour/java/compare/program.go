package compare

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/plugins/lazy"
	"assay/plugins/process"
)

const programTime = time.Minute

var (
	importLine = lazy.Regexp(`(?m)^(package|import) .*\n+`)
	plainText  = lazy.Regexp(`^returned "[^\\]*"$`)
)

// program is the counterexample, from the driver's answer to the request of that name.
func program(answer []row, summary, key, expected string) string {
	var body []string
	for _, r := range named(answer, "statement") {
		body = append(body, r.at(1))
	}
	body = append(body, observe(answer, key, expected)...)
	if key == "files" || strings.Contains(strings.Join(body, ""), "Inputs.file(") {
		body = slices.Insert(body, 0, `Show.folder = java.nio.file.Files.createTempDirectory("case").toString();`)
	}
	body = append(body,
		"String expected = "+strconv.Quote(expected)+";",
		`System.err.println("expected " + expected + "\ngot      " + got);`,
		"System.exit(got.equals(expected) ? 0 : 1);")
	code := strings.Join(body, "\n        ")

	var imports []string
	var support string
	for _, class := range []string{"Inputs", "Show"} {
		if strings.Contains(code+support, class+".") {
			source, _ := driverFiles.ReadFile("driver/" + class + ".java") // it is embedded
			imports = append(imports, strings.Fields(strings.ReplaceAll(
				strings.Join(importLine().FindAllString(string(source), -1)[1:], ""), "import ", ""))...)
			support += "\n" + strings.Replace(importLine().ReplaceAllString(string(source), ""), "public ", "", 1)
		}
	}
	var head string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		head += "import " + name + "\n"
	}
	// javac reads \u as an escape even in a comment.
	return fmt.Sprintf(`// %s
// It exits with 0 on the old code, and with 1 on the patched code. CLASSES is the project's class path:
//   javac -cp CLASSES counterexample.java && java -cp CLASSES:. Counterexample
%s
class Counterexample {
    public static void main(String[] args) throws Throwable {
        %s
    }
}
%s`, strings.ReplaceAll(summary, `\u`, `\ u`), head, code, support)
}

// observe makes the call, and sets got to what the driver has under a key.
func observe(answer []row, key, expected string) []string {
	call, kind := field(answer, "call", 1), field(answer, "call", 2)
	guarded := func(statements ...string) []string {
		lines := []string{"String got;", "try {"}
		for _, statement := range statements {
			lines = append(lines, "    "+statement)
		}
		return append(lines, "} catch (Throwable e) {", `    got = "threw " + e.getClass().getName();`, "}")
	}
	if key == "outcome" {
		switch {
		case kind == "void":
			return guarded(call+";", `got = "returned";`)
		case slices.Contains(strings.Fields("boolean byte short int long float double"), kind):
			return guarded(`got = "returned " + ` + call + ";")
		case kind == "String" && plainText().MatchString(expected) && !strings.Contains(expected, "FOLDER"):
			return guarded("String result = "+call+";",
				`got = "returned " + (result == null ? null : '"' + result + '"');`)
		}
		return guarded(`got = "returned " + Show.of(` + call + ");")
	}
	lines := []string{"Object result = null, message = null;"}
	if key == "output" {
		lines = append(lines, "ByteArrayOutputStream output = new ByteArrayOutputStream();",
			`System.setOut(new PrintStream(output, true, "UTF-8"));`)
	}
	if kind != "void" {
		call = "result = " + call
	}
	lines = append(lines, "try {", "    "+call+";", "} catch (Throwable e) {", "    message = e.getMessage();", "}")
	return append(lines, guarded("got = Show.of("+field(answer, "observed", 1)+");")...)
}

// compile gives the folder with a program's classes.
func (c *comparison) compile(ctx context.Context, d *driver, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, programTime)
	defer cancel()
	cmd, err := c.command(ctx, "javac", "-proc:none", "-implicit:none", "-nowarn", "-encoding", "UTF-8",
		"-classpath", strings.Join(d.classPath, ":"), "counterexample.java")
	if err != nil {
		return "", err
	} else if err := os.WriteFile(filepath.Join(cmd.Dir, "counterexample.java"), []byte(text), 0o644); err != nil {
		return "", err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w by a program, which does not compile: %.600s", errNotShown, out)
	}
	return cmd.Dir, nil
}

// check runs a program on a version's classes as javac wrote them. It must pass, but on the patched version fail.
func (c *comparison) check(ctx context.Context, d *driver, classes string) error {
	ctx, cancel := context.WithTimeout(ctx, programTime)
	defer cancel()
	cmd, err := c.command(ctx, "java", "-classpath", classes+":"+strings.Join(d.classPath, ":"), "Counterexample")
	if err != nil {
		return err
	}
	var end process.Tail
	cmd.Stderr = &end
	passed := cmd.Run() == nil
	// Without that word, it did not get as far as the call.
	if passed == (d == c.patched) || !passed && !strings.Contains(end.String(), " got ") {
		return fmt.Errorf("%w by a program on the %s code: %s", errNotShown, d.name, &end)
	}
	return nil
}
