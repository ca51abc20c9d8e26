package testedits

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// declaration is a name that a file defines for other files to use.
type declaration struct {
	name, file string
	// signature is what a caller must know besides the name, such as the parameters.
	signature string
	// class is the one that has a method, and convention what else decides how it is called.
	class, convention string
	// parameter is true for a name that callers write only as a keyword.
	parameter bool
}

// conventions are the modifiers and decorators that change how a function is called.
var conventions = strings.Fields("property cached_property staticmethod classmethod static async get set")

// declarations lists the file's symbols, and the parameters and attributes that no outline has.
// A name that the source merely uses is none: exchanging max for min is no renaming.
func (c code) declarations() (found []declaration) {
	// uses has the positions of each name that no symbol has been found at yet.
	uses := map[string][]int{}
	var attributes []declaration
	for i, t := range c.tokens {
		if t.kind == name && at(c.tokens, i-1) != "." {
			uses[t.text] = append(uses[t.text], i)
		} else if t.kind == name && assignsAttribute(c.tokens, i) {
			d := declaration{name: t.text, file: c.path, convention: assignedParameters(c.tokens, i)}
			attributes = append(attributes, d)
		}
	}
	for _, s := range c.file.Symbols() {
		if s.Kind == lang.Module {
			continue
		}
		var i int
		i, uses[s.Name] = c.locate(s, uses[s.Name])
		found = c.declare(found, s, i)
	}
	return append(found, attributes...)
}

func assignsAttribute(tokens []token, i int) bool {
	after := at(tokens, i+1)
	return among(at(tokens, i-2), "self", "this", "exports", "prototype") &&
		(after == "=" || (after == ":" && startsLine(tokens, i-2)))
}

// locate returns the position of a symbol's name, of those given, and the ones after it.
func (c code) locate(s *lang.Symbol, positions []int) (position int, rest []int) {
	for len(positions) > 0 && c.tokens[positions[0]].line < s.Start {
		positions = positions[1:]
	}
	for n, i := range positions {
		if c.tokens[i].line > s.End {
			break
		}
		// A function's name may also be that of its receiver or result, which come first.
		if s.Kind != lang.Function || at(c.tokens, i+1) == "(" {
			return i, positions[n+1:]
		}
	}
	return len(c.tokens), positions
}

// declare adds a symbol whose name is at a position, or past the end if it was not found.
func (c code) declare(found []declaration, s *lang.Symbol, i int) []declaration {
	d, class := declaration{name: s.Name, file: c.path}, lang.LastName(s.Owner)
	if at(c.tokens, i+1) != "(" {
		// A dataclass takes its fields as parameters.
		if s.Kind == lang.Variable && hashComments(c.path) && at(c.tokens, i+1) == ":" {
			addToConstructor(found, class, s.Name)
		}
		d.convention = assignedParameters(c.tokens, i)
		return append(found, d)
	}
	end := closing(c.tokens, i+1)
	found = append(found, keywordParameters(c.path, c.tokens[i+1:end+1])...)
	// The result's type follows the parameters.
	for end+1 < len(c.tokens) && !startsLine(c.tokens, end+1) && !among(at(c.tokens, end+1), "{", ":", "=>", "=", ";") {
		end++
	}
	d.signature, d.convention = spell(c.tokens[i+1:end+1]), conventionOf(c.tokens, i)
	if s.Parent.Kind != lang.Function {
		d.class = class
	}
	if among(d.name, "__init__", "__new__", "constructor", "initialize") {
		addToConstructor(found, d.class, d.signature)
	}
	return append(found, d)
}

// addToConstructor adds to how a class is called.
func addToConstructor(found []declaration, class, parameters string) {
	for i, d := range slices.Backward(found) {
		if d.name == class && !d.parameter {
			found[i].convention += parameters + " "
			return
		}
	}
}

// assignedParameters spells those of a function that is assigned to the name at i, as JavaScript has it.
func assignedParameters(tokens []token, i int) string {
	if at(tokens, i+1) != "=" {
		return ""
	}
	start := i + 2
	for among(at(tokens, start), "async", "function") {
		start++
	}
	end := closing(tokens, start)
	if start <= end && (at(tokens, start-1) == "function" || among(at(tokens, end+1), "=>", ":")) {
		return spell(tokens[i+2 : end+1])
	}
	return ""
}

// conventionOf reads the words before a function's name, and the decorators above them.
func conventionOf(tokens []token, i int) (convention string) {
	first := fromLine(tokens, tokens[i].line)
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
		if among(t.text, conventions...) {
			convention += t.text + " "
		}
	}
	return convention
}

// keywordParameters takes a list with its brackets. Only languages with keyword arguments have any.
func keywordParameters(file string, list []token) (found []declaration) {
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
