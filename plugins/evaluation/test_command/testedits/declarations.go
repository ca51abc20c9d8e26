package testedits

import (
	"path"
	"slices"
	"strings"
)

// declaration is a name that a file defines for other files to use.
type declaration struct {
	name, file string
	// shape is what a caller must know besides the name, such as the parameters.
	shape string
	// class is the one that has a method, and manner what else decides how it is called.
	class, manner string
	// parameter is true for a name that callers write only as a keyword.
	parameter bool
}

var (
	defining = strings.Fields(
		"def defp func function fn fun sub class type struct enum interface trait record module object")
	binding   = strings.Fields("const let var val static")
	modifiers = strings.Fields("public private protected internal readonly pub export")
	manners   = strings.Fields("property cached_property staticmethod classmethod static async get set")
	control   = strings.Fields(
		"if else for while switch catch return new match select go defer await throw case when with try func function")
)

// declarations finds definitions by the forms that the common languages share. A
// name that the source merely uses is none: exchanging max for min is no renaming.
func declarations(file, text string) (found []declaration) {
	tokens := lex(file, text)
	// open has the positions of the brackets around the present token, and
	// functions the indentation of Python's functions around it.
	var open, functions []int
	first := 0
	for i, t := range tokens {
		if startsLine(tokens, i) {
			first = i
			if indent := t.start - strings.LastIndexByte(text[:t.start], '\n'); len(open) == 0 && hashComments(file) {
				for len(functions) > 0 && functions[len(functions)-1] >= indent {
					functions = functions[:len(functions)-1]
				}
				if among(t.text, "def", "async") {
					functions = append(functions, indent)
				}
			}
		}
		if change := depthChange(t.text); change > 0 {
			open = append(open, i)
		} else if change < 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if t.kind != name || among(t.text, defining...) || among(t.text, binding...) || among(t.text, control...) {
			continue
		}
		switch {
		case isFunction(file, tokens, i, first):
			end := closing(tokens, i+1)
			found = append(found, parameters(file, tokens[i+1:end+1])...)
			// The result's type follows the parameters.
			for end+1 < len(tokens) && !startsLine(tokens, end+1) && !among(at(tokens, end+1), "{", ":", "=>", "=") {
				end++
			}
			d := declaration{
				name: t.text, file: file, shape: spell(tokens[i+1 : end+1]), class: classOf(text, tokens, first),
				manner: mannerOf(tokens, first, i),
			}
			found = append(found, d)
			if among(d.name, "__init__", "__new__", "constructor", "initialize") {
				constructs(found, d.class, d.shape)
			}
		case among(at(tokens, i-1), defining...) && at(tokens, i-2) != ".",
			isField(file, tokens, i, first, open, len(functions) > 0):
			// A dataclass takes its fields as parameters.
			if hashComments(file) && i == first && at(tokens, i+1) == ":" {
				constructs(found, classOf(text, tokens, first), t.text)
			}
			found = append(found, declaration{name: t.text, file: file, manner: assignedParameters(tokens, i)})
		}
	}
	return found
}

// constructs adds to how a class is called.
func constructs(found []declaration, class, parameters string) {
	for i, d := range slices.Backward(found) {
		if d.name == class && !d.parameter {
			found[i].manner += parameters + " "
			return
		}
	}
}

// assignedParameters spells those of a function that is assigned to the name at i, as JavaScript has it.
func assignedParameters(tokens []token, i int) string {
	start := i + 2
	for among(at(tokens, start), "async", "function") {
		start++
	}
	end := closing(tokens, start)
	if at(tokens, i+1) == "=" && start <= end &&
		(at(tokens, start-1) == "function" || among(at(tokens, end+1), "=>", ":")) {
		return spell(tokens[i+2 : end+1])
	}
	return ""
}

// classOf names the class under which the line of the token at first is indented, if any.
func classOf(text string, tokens []token, first int) string {
	indent := func(i int) int { return tokens[i].start - strings.LastIndexByte(text[:tokens[i].start], '\n') }
	for i := first - 1; i >= 0 && indent(first) > 1; i-- {
		if !startsLine(tokens, i) || tokens[i].kind != name || indent(i) >= indent(first) {
			continue
		}
		for j := i; j < first && tokens[j].line == tokens[i].line; j++ {
			if tokens[j].text == "class" {
				return at(tokens, j+1)
			}
		}
		break
	}
	return ""
}

// mannerOf reads the words before a function's name, and the decorators above them.
func mannerOf(tokens []token, first, i int) (manner string) {
	for above := first - 1; above >= 0; above-- {
		if startsLine(tokens, above) {
			if tokens[above].text != "@" {
				break
			}
			first = above
		}
	}
	// Minified code is all on one line.
	for _, t := range tokens[max(first, i-50):i] {
		if among(t.text, manners...) {
			manner += t.text + " "
		}
	}
	return manner
}

// isFunction takes the positions of a name, and of the first token of its line.
func isFunction(file string, tokens []token, i, first int) bool {
	switch before := at(tokens, i-1); {
	case at(tokens, i+1) != "(" || before == ".":
		return false
	case among(before, defining...):
		return true
	case path.Ext(file) == ".go":
		return at(tokens, first) == "func" && at(tokens, first+1) == "(" && closing(tokens, first+1) == i-1
	case hashComments(file) || path.Ext(file) == ".rs" || among(before, control...) ||
		among(at(tokens, first), control...):
		return false
	}
	after := at(tokens, closing(tokens, i+1)+1)
	return among(after, "{", "throws", "const") || (after == ":" && (i == first || tokens[i-1].kind == name))
}

func isField(file string, tokens []token, i, first int, open []int, inFunction bool) bool {
	before, after := at(tokens, i-1), at(tokens, i+1)
	opener := ""
	if len(open) > 0 {
		opener = at(tokens, open[len(open)-1]-1)
	}
	switch {
	case before == "." && among(at(tokens, i-2), "self", "this", "exports", "prototype"):
		return after == "=" || (after == ":" && i-2 == first)
	case hashComments(file):
		return i == first && len(open) == 0 && !inFunction && among(after, "=", ":") &&
			!among(tokens[i].text, "finally", "except")
	case among(before, binding...):
		return len(open) == 0
	case path.Ext(file) == ".go":
		return i == first && among(opener, "struct", "interface", "const", "var", "type")
	case len(open) > 0 && among(at(tokens, open[len(open)-1]-2), "struct", "interface", "enum", "class"):
		return among(after, "=", ";", ":", ",", "?", "}") && before != "=" && before != ":"
	}
	return among(at(tokens, first), modifiers...) && among(after, "=", ";") && i > first && tokens[i-1].text != "="
}

// parameters takes a list with its brackets. Only languages with keyword arguments have any.
func parameters(file string, list []token) (found []declaration) {
	if !hashComments(file) && !among(path.Ext(file), ".kt", ".scala", ".swift") {
		return nil
	}
	for i := 1; i < len(list); i = closing(list, i) + 1 {
		if list[i].kind == name && among(at(list, i-1), "(", ",") {
			found = append(found, declaration{name: list[i].text, file: file, parameter: true})
		}
	}
	return found
}

func spell(tokens []token) string {
	var text []string
	for _, t := range tokens {
		text = append(text, t.text)
	}
	return strings.Join(text, " ")
}
