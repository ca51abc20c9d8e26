package compare

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
)

// The project's text comes after the second line, where a comment cannot set the encoding.
const scriptHead = `# Run this from the root of either tree, with the project's Python.
# It exits with 0 where the behaviour is the old one, and with 1 where it is not.
#
# %s
`

const plainBody = `import itertools, pprint, sys

sys.path[:1] = %s
%s
try:
    got = %q + pprint.saferepr(%s)
except Exception as error:
    got = f"raises {type(error).__name__}%s"
print("got", got)
sys.exit(got != %s)
`

// shown are the driver's modules that show.py needs, each after those that it imports.
var shown = []string{"describe", "isolate", "effects", "hook", "observe", "show"}

var (
	ownImport  = lazy.Regexp(`(?m)^from (\.|__future__).*\n`)
	identifier = lazy.Regexp(`^[\pL_][\pL\pN_.]*$`)
)

// plainScript makes the call as a user would. It is "" if that needs live objects, or the difference is in an effect.
func (c *comparison) plainScript(d *difference) string {
	old, now := d.entry.Places[0], c.places(d.entry, c.project.patched)[0]
	if !d.isStandalone() || d.now.Seen == nil || d.old.Arguments != d.now.Arguments ||
		!slices.Contains([]string{"outcome", "result", "message", "result.value"}, d.path) ||
		!identifier().MatchString(old.Module+now.Module) {
		return ""
	}
	name, _, _ := strings.Cut(old.Name, ".")
	newName, _, _ := strings.Cut(now.Name, ".")
	imports := fmt.Sprintf("from %s import %s\n", old.Module, name)
	if now.Module != old.Module || newName != name {
		imports = fmt.Sprintf("try:\n    from %s import %s as %s\nexcept ImportError:\n    %s",
			now.Module, newName, name, imports)
	}
	settings := c.base.Settings()
	if settings.ImportSetup != "" {
		imports = settings.ImportSetup + "\n" + imports
	}
	verb, expression, message, expected := "returns ", d.expression(), "", outcome(d.old)
	switch {
	case d.entry.Variable:
		verb, expected = "", d.was
	case d.old.Seen["outcome"] == "yields":
		verb, expression = "yields ", "list(itertools.islice("+expression+", 50))"
	case d.old.Seen["message"] != "":
		message = " {str(error)!r}"
	}
	roots, _ := json.Marshal(settings.Roots) // they are only text
	return fmt.Sprintf(scriptHead, d.summary()) +
		fmt.Sprintf(plainBody, roots, imports, verb, expression, message, strconv.Quote(expected))
}

// replayScript makes the call as the driver did, with a copy of the modules that it takes.
func (c *comparison) replayScript(d *difference) string {
	e := d.entry
	e.Places = append(c.places(e, c.project.patched), c.places(e, c.base)[0])
	data, _ := json.MarshalIndent(map[string]any{ // it holds only text and numbers
		"test": d.Test, "ordinal": d.Ordinal, "edits": d.edits, "path": d.path,
		"expected": slices.Compact([]string{d.was, between(c.base, c.project.patched).apply(d.was)}),
		"entry":    e, "settings": c.base.Settings(),
	}, "", " ")
	var script strings.Builder
	fmt.Fprintf(&script, scriptHead, d.summary())
	fmt.Fprintf(&script, "from __future__ import annotations\n\nimport json\n\nCASE = json.loads(r'''%s''')\n\n",
		strings.ReplaceAll(string(data), "'", `\u0027`))
	script.WriteString("# The rest is the same for every case. It finds the call, edits its inputs, and watches it.\n")
	for _, name := range shown {
		source, _ := driver.ReadFile("driver/" + name + ".py") // it is embedded
		script.Write(ownImport().ReplaceAll(source, nil))
		script.WriteString("\n\n")
	}
	return script.String() + "show(CASE)\n"
}
