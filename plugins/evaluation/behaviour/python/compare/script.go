package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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
    result = %s
    got = %s
except Exception as error:
    got = f"raises {type(error).__name__}%s"
print("got", got)
sys.exit(%s)
`

const testBody = `import inspect, itertools, os, pprint, sys, types

import pytest

TEST, PATHS, NAMES, NUMBER = %q, %s, %s, %d
sys.path[:1] = map(os.path.abspath, %s)
calls, output = itertools.count(1), os.dup(1)


def watch(frame, event, _):
    """Waits for the test's call of that number, and makes it with the inputs below."""
    code = frame.f_code
    if event != "call" or code.co_name not in NAMES or os.path.relpath(code.co_filename) not in PATHS:
        return
    if next(calls) < NUMBER:
        return
    scope = {**frame.f_globals, **frame.f_locals, "pprint": pprint, "itertools": itertools}
    exec(%q, scope)
    cells = tuple(types.CellType(scope[name]) for name in code.co_freevars)
    function = types.FunctionType(code, frame.f_globals, closure=cells)
    call = inspect.BoundArguments(inspect.signature(function), scope)
    try:
        scope["result"] = function(*call.args, **call.kwargs)
        got = eval(%q, scope)
    except Exception as error:
        got = f"raises {type(error).__name__}%s"
    os.write(output, f"\ngot {got}\n".encode())
    os._exit(%s)


class Plugin:
    def pytest_runtest_logstart(self):
        sys.setprofile(watch)


pytest.main(["-q", TEST], plugins=[Plugin()])
sys.exit(2)
`

// shown are the driver's modules that show.py needs, each after those that it imports.
var shown = []string{"describe", "isolate", "effects", "hook", "observe", "show"}

var (
	ownImport  = lazy.Regexp(`(?m)^from (\.|__future__).*\n`)
	field      = lazy.Regexp(`^\w+(\.\w+|\[\d+\]|\['\w*'\])*$`)
	identifier = lazy.Regexp(`^[\pL_][\pL\pN_.]*$`)
)

// ending is how a short script shows a difference: it prints got, with the message of any exception, and exits.
type ending struct{ got, message, exit string }

// ending is false if the difference is in an effect, or in a value that no literal spells.
func (d *difference) ending() (ending, bool) {
	if d.now.Seen == nil {
		return ending{}, false
	}
	k := ending{got: `"returns " + pprint.saferepr(result)`, exit: "got != " + strconv.Quote(outcome(d.old))}
	value := strings.TrimPrefix(d.path, "leaves ")
	switch {
	case d.entry.Variable:
		return ending{got: "pprint.saferepr(result)", exit: "got != " + strconv.Quote(d.was)}, d.path == "result.value"
	case !slices.Contains([]string{"outcome", "result", "message"}, d.path):
		k = ending{got: "pprint.saferepr(" + value + ")", exit: "got != " + strconv.Quote(d.was)}
		if d.was == "" {
			k.exit = "got == " + strconv.Quote(d.is)
		}
		return k, field().MatchString(value) && !strings.HasPrefix(cmp.Or(d.was, d.is), "a ")
	case d.old.Seen["outcome"] == "yields":
		k.got = `"yields " + pprint.saferepr(list(itertools.islice(result, 50)))`
	case d.old.Seen["message"] != "":
		k.message = " {str(error)!r}"
	case strings.HasPrefix(d.old.Seen["result"], "a "):
		return k, false
	}
	return k, true
}

// assignments are the edits of the paths that pass a test, as statements.
func (d *difference) assignments(passes func(path string) bool) (text string) {
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		if passes(path) {
			text += path + " = " + cmp.Or(d.edits[path], "its default") + "\n"
		}
	}
	return text
}

// plainScript makes the call as a user would. It is "" if that needs live objects.
func (c *comparison) plainScript(d *difference) string {
	old, now := d.entry.Places[0], c.places(d.entry, c.project.patched)[0]
	k, ok := d.ending()
	receiver, made := strings.CutPrefix(d.edits["self"], "Self")
	canCall := d.isStandalone() || made && d.old.Plain
	canShow := !strings.HasPrefix(d.path, "leaves ") || made && strings.HasPrefix(d.path, "leaves self.")
	if !ok || !canCall || !canShow || d.old.Arguments != d.now.Arguments ||
		!identifier().MatchString(old.Module+now.Module) {
		return ""
	}
	name, _, _ := strings.Cut(old.Name, ".")
	newName, _, _ := strings.Cut(now.Name, ".")
	setup := fmt.Sprintf("from %s import %s\n", old.Module, name)
	if now.Module != old.Module || newName != name {
		setup = fmt.Sprintf("try:\n    from %s import %s as %s\nexcept ImportError:\n    %s",
			now.Module, newName, name, setup)
	}
	settings, call := c.base.Settings(), d.expression()
	if settings.ImportSetup != "" {
		setup = settings.ImportSetup + "\n" + setup
	}
	if made {
		method := "." + lastPart(old.Name)
		setup += "\nself = " + strings.TrimSuffix(old.Name, method) + receiver + "\n" + d.assignments(isField)
		call = "self" + method + "(" + d.old.Arguments + ")"
	}
	if lastPart(old.Name) != lastPart(now.Name) && strings.Contains(old.Name, ".") {
		// The old name would fail on the patched tree, whatever the method does.
		return ""
	}
	return fmt.Sprintf(scriptHead, d.summary()) +
		fmt.Sprintf(plainBody, list(settings.Roots...), setup, call, k.got, k.message, k.exit)
}

// testScript takes the live objects from a test that pytest runs. It is "" if the trees spell the inputs differently.
func (c *comparison) testScript(d *difference) string {
	old, now := d.entry.Places[0], c.places(d.entry, c.project.patched)[0]
	k, ok := d.ending()
	settings, edits := c.base.Settings(), d.assignments(func(string) bool { return true })
	names := between(c.base, c.project.patched)
	if !ok || d.Test == "" || settings.Script != "" || len(settings.Env) > 0 || d.entry.Decorated ||
		len(now.Parameters) > 0 || names.apply(edits+k.got+k.exit) != edits+k.got+k.exit ||
		strings.Contains(edits, "callback(") || slices.Contains(slices.Collect(maps.Values(d.edits)), "") {
		return ""
	}
	return fmt.Sprintf(scriptHead, d.summary()) + fmt.Sprintf(testBody, d.Test, list(old.Path, now.Path),
		list(lastPart(old.Name), lastPart(now.Name)), d.Ordinal, list(settings.Roots...), edits, k.got, k.message,
		k.exit)
}

// list is a Python list of texts.
func list(texts ...string) []byte {
	text, _ := json.Marshal(slices.Compact(append([]string{}, texts...))) // they are only text
	return text
}

// steps is a comment that says all that the long script does.
func (d *difference) steps() string {
	at := d.entry.Places[0]
	lines := []string{fmt.Sprintf("It calls %s, of %s.", at.Name, at.Path)}
	if d.Test != "" {
		lines = append(lines, fmt.Sprintf("The inputs are those of call %d in %s.", d.Ordinal, d.Test))
	}
	for edit := range strings.Lines(d.assignments(func(string) bool { return true })) {
		lines = append(lines, "First it sets "+strings.TrimSpace(edit))
	}
	lines = append(lines, "It looks at: "+d.path, "    before: "+cmp.Or(d.was, "no"), "    now:    "+cmp.Or(d.is, "no"),
		"What follows only finds the call and watches it, and need not be read.")
	text := "#\n"
	for _, line := range lines {
		text += "# " + shorten(line, 1000) + "\n"
	}
	return text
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
	script.WriteString(d.steps())
	fmt.Fprintf(&script, "from __future__ import annotations\n\nimport json\n\nCASE = json.loads(r'''%s''')\n\n",
		strings.ReplaceAll(string(data), "'", `\u0027`))
	for _, name := range shown {
		source, _ := driver.ReadFile("driver/" + name + ".py") // it is embedded
		script.Write(ownImport().ReplaceAll(source, nil))
		script.WriteString("\n\n")
	}
	return script.String() + "show(CASE)\n"
}
