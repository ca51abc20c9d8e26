package slips

import (
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// symmetric matches the functions to which the order of their arguments is likely to mean nothing.
var symmetric = lazy.Regexp(`(?i)^(min|max|add|mul|sum|and_?|or_?|xor|gcd|lcm|hypot|union|intersection|eq|ne|of)$|` +
	`equal|same|hash|close|swap|anyof|allof|_compare$|compare_`)

// wellKnown are the functions whose order of arguments nobody forgets. A swap would only raise a TypeError.
var wellKnown = words("isinstance issubclass hasattr getattr setattr delattr super map filter")

func swapArguments(s *source, n *syntax.Node) []mistake {
	if !s.calls[n.Kind] || wellKnown[s.callee(n)] || symmetric().MatchString(lastName(s.callee(n))) {
		return nil
	}
	list := n.Child("arguments")
	if list == nil || list.Kind != "argument_list" {
		return nil
	}
	var found []mistake
	args := parts(list)
	for i := 1; i < len(args); i++ {
		a, b := args[i-1], args[i]
		if s.notPositional[a.Kind] || s.notPositional[b.Kind] || s.code(a) == s.code(b) {
			continue
		}
		// A list of names, such as flags, tends to be a set.
		isList := s.strings[a.Kind] && s.strings[b.Kind] && !strings.Contains(s.callee(n), "eplace")
		if !isList && (!s.typed || s.typeOf(a) != "" && s.typeOf(a) == s.typeOf(b)) {
			found = append(found, mistake{SwappedArguments, s.swap(a, b)})
		}
	}
	return found
}

var (
	otherOperator = map[string]string{
		"==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in",
		"and": "or", "or": "and", "&&": "||", "||": "&&", "<": ">", ">": "<", "<=": ">=", ">=": "<=",
		"+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "+=": "-=", "-=": "+=",
	}
	otherBoundary = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
)

// withOperator replaces the operator of a binary expression, if the table has another for it.
func (s *source) withOperator(n *syntax.Node, table map[string]string) (e edit, ok bool) {
	operands := parts(n)
	if !s.binaries[n.Kind] || len(operands) != 2 {
		return e, false
	}
	between := string(s.Text[operands[0].End:operands[1].Start])
	operator := strings.TrimSpace(between)
	other, ok := table[operator]
	return edit{operands[0].End, operands[1].Start, strings.Replace(between, operator, other, 1)}, ok
}

func changeOperator(s *source, n *syntax.Node) []mistake {
	if s.negations[n.Kind] && (n.Children[0].Kind == "not" || n.Children[0].Kind == "!") {
		return []mistake{{ChangedOperator, replace(n, s.code(parts(n)[0]))}}
	}
	e, ok := s.withOperator(n, otherOperator)
	if !ok {
		return nil
	}
	if strings.ContainsAny(e.replacement, "+-") {
		if s.code(parts(n)[1]) == "0" || s.isText(n) {
			return nil
		}
	}
	return []mistake{{ChangedOperator, e}}
}

// isText reports whether an expression looks as if it joined strings, which nobody would subtract.
func (s *source) isText(n *syntax.Node) bool {
	isString := func(n *syntax.Node) bool { return s.typeOf(n) == "string" }
	if s.typed {
		return contains(n, isString)
	}
	// A string that is only a key or an argument says nothing of the result.
	if s.binaries[n.Kind] {
		return slices.ContainsFunc(parts(n), s.isText)
	}
	return contains(n, func(first *syntax.Node) bool { return first.Start == n.Start && isString(first) })
}

func changeBoundary(s *source, n *syntax.Node) []mistake {
	e, ok := s.withOperator(n, otherBoundary)
	// A fraction tends to be a threshold between two ways to one result, or is never met exactly.
	isFraction := func(n *syntax.Node) bool { return strings.Contains(n.Kind, "float") }
	if !ok || s.choosesOperand(n) || contains(n, isFraction) {
		return nil
	}
	return []mistake{{ChangedBoundary, e}}
}

// choosesOperand reports whether a comparison picks one of its two sides, as in
// "if a < b: a = b". It then does not matter which is taken when they are equal.
func (s *source) choosesOperand(comparison *syntax.Node) bool {
	choice := s.parents[comparison]
	if choice.Kind == "parenthesized_expression" {
		choice = s.parents[choice]
	}
	a, b := s.code(parts(comparison)[0]), s.code(parts(comparison)[1])
	return contains(choice, func(n *syntax.Node) bool {
		if n == comparison || !n.Named || s.parents[n] == comparison {
			return false
		}
		parent := s.parents[n]
		isValue := n.Field == "right" && s.assignments[parent.Kind] || parent.Kind == "return_statement" ||
			parent == choice && choice.Kind != "if_statement"
		return isValue && (s.code(n) == a || s.code(n) == b)
	})
}

var (
	otherTruth = map[string]string{"True": "False", "False": "True", "true": "false", "false": "true"}
	// keyLike is a string that a program is likely to look at. Prose is left alone.
	keyLike = lazy.Regexp(`^["'][A-Za-z_][\w.-]+["']$`)
	// tuning names the values that change how fast or how verbose a program is, and not its results.
	tuning = lazy.Regexp(
		`(?i)buf|capacity|cache|chunk_?size|timeout|sleep|delay|stacklevel|flush|\b(log|verbose)\b *[:=]`)
)

func changeConstant(s *source, n *syntax.Node) []mistake {
	code, other := s.Text[n.Start:n.End], ""
	switch {
	case n.Kind == "true" || n.Kind == "false":
		other = otherTruth[string(code)]
	case s.strings[n.Kind] && keyLike().Match(code):
		// Cut short, it might serve as before: as a prefix to look for, or as "utf-" does for "utf-8".
		other = string(code[:len(code)-1]) + "s" + string(code[len(code)-1:])
	case s.numbers[n.Kind]:
		if value, err := strconv.Atoi(string(code)); err == nil {
			other = strconv.Itoa(value + 1)
		}
	}
	if other == "" || tuning().Match(s.Text[s.starts[n.StartLine-1]:n.Start]) || s.isOverwritten(n) {
		return nil
	}
	return []mistake{{ChangedConstant, replace(n, other)}}
}

// isOverwritten reports whether a value goes to a local variable that may get another before it is read.
func (s *source) isOverwritten(value *syntax.Node) bool {
	function, declaration := s.function(value), s.parents[value]
	if declaration.Kind == "expression_list" {
		declaration = s.parents[declaration]
	}
	names := s.declared(declaration)
	if function == nil || len(names) != 1 || value.Kind == "true" || value.Kind == "false" {
		return false
	}
	next := find(function, func(n *syntax.Node) bool {
		return n.Start > value.End && s.isVariable(n) && s.spells(n, s.code(names[0]))
	})
	return next == nil || s.isWritten(next)
}
