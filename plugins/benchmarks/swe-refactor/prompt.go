package swerefactor

import (
	"fmt"
	"regexp"
	"strings"

	javabuild "assay/plugins/evaluation/java_build"
)

// kind is one of the six types of refactoring.
type kind struct {
	compound bool
	// inlines is true if the task's method is the one that is called.
	inlines bool
	// goal says what to do, but not which part, under which name or to where.
	goal string
}

const (
	extractAndMove = "Extract And Move Method"
	moveAndInline  = "Move And Inline Method"
)

var kinds = map[string]kind{
	"Extract Method": {goal: "Take a coherent part of its body out into a new method of the same class, and call " +
		"that in its place. " +
		"Choose the part and the new method's name."},
	"Inline Method": {
		inlines: true, goal: "Put its body in place of the calls to it in its own class, and remove the method.",
	},
	"Move Method": {goal: "Move it, under the same name, to the class where it belongs best, which may be a new one " +
		"but not a superclass or subclass of this one. " +
		"Remove it from this class, and update what uses it."},
	extractAndMove: {compound: true,
		goal: "Take a coherent part of its body out into a new method of another class, which may be a new one, " +
			"and call that in its place. Choose the part, the new method's name and its class."},
	"Move And Rename Method": {compound: true,
		goal: "Move it to the class where it belongs best, which may be a new one but not a superclass or subclass " +
			"of this one, " +
			"and give it a better name. " +
			"Remove it from this class, and update what uses it."},
	moveAndInline: {
		compound: true, inlines: true,
		goal: "Put its body in place of the calls to it that other classes make, and remove the method.",
	},
}

// instruction has only what the parent commit shows. The file may be unknown.
func instruction(refactoring, class, method, file string, command javabuild.Command) string {
	var b strings.Builder
	fmt.Fprintf(&b, "You are working in a checkout of a Java project, which is your current directory.\n\n"+
		"Apply the refactoring %s to this method:\n\n- Method: `%s`\n- Class: `%s`\n", refactoring, asJava(method),
		class)
	if file != "" {
		fmt.Fprintf(&b, "- File: `%s`\n", file)
	}
	fmt.Fprintf(&b, "\n%s\n\n"+
		"Behaviour must not change. The project must still build, and every test must still run, pass and check all "+
		"that it did. "+
		"Change nothing that the refactoring does not need.\n\n"+
		"There is no network. The dependencies are installed, and the project is built with `%s`.\n",
		kinds[refactoring].goal, command)
	return b.String()
}

var (
	detectorSignature = regexp.MustCompile(`([^\s(]+)\((.*)\)`)
	detectorParameter = regexp.MustCompile(`^\s*(\S+) (.+)$`)
)

// asJava turns the detector's "public read(b byte[], n int) : int" into "read(byte[] b, int n)".
func asJava(signature string) string {
	m := detectorSignature.FindStringSubmatch(signature)
	if m == nil {
		return signature
	}
	var parameters []string
	depth, start := 0, 0
	for i, c := range m[2] + "," {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case c == ',' && depth == 0:
			parameters, start = append(parameters, detectorParameter.ReplaceAllString(m[2][start:i], "$2 $1")), i+1
		}
	}
	return m[1] + "(" + strings.Join(parameters, ", ") + ")"
}
