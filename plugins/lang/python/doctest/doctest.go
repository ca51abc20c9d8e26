// Package doctest finds the examples that Python's module of that name would run.
package doctest

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Example is some code and the output that it must give.
type Example struct{ Source, Want string }

var (
	directive = regexp.MustCompile(`(?m)#\s*doctest:([^\n'"]*)$`)
	noCode    = regexp.MustCompile(`\A *(#.*)?\n\z`)
)

// Options lists the example's directives, such as +SKIP.
func (e Example) Options() (options []string) {
	for _, m := range directive.FindAllStringSubmatch(e.Source, -1) {
		options = append(options, strings.Fields(strings.ReplaceAll(m[1], ",", " "))...)
	}
	return options
}

// Examples lists those of a text. One that Python would refuse is a single example, so that any change to it shows.
func Examples(text string) (found []Example) {
	if !strings.Contains(text, ">>>") {
		return nil
	}
	lines := splitLines(strings.ReplaceAll(text, "\r\n", "\n"))
	starts := func(prompt string) bool {
		return len(lines) > 0 && strings.HasPrefix(strings.TrimLeft(lines[0], " "), prompt)
	}
	for len(lines) > 0 {
		if !starts(">>>") {
			lines = lines[1:]
			continue
		}
		margin, _, _ := strings.Cut(lines[0], ">>>")
		var source, want strings.Builder
		for prompt := ">>>"; starts(prompt); prompt, lines = "...", lines[1:] {
			code, aligned := strings.CutPrefix(lines[0], margin+prompt)
			if !aligned || code != "" && code[0] != ' ' {
				return []Example{{Source: text}}
			}
			source.WriteString(strings.TrimPrefix(code, " ") + "\n")
		}
		for ; len(lines) > 0 && strings.Trim(lines[0], " ") != "" && !starts(">>>"); lines = lines[1:] {
			output, aligned := strings.CutPrefix(lines[0], margin)
			if !aligned {
				return []Example{{Source: text}}
			}
			want.WriteString(output + "\n")
		}
		if !noCode.MatchString(source.String()) {
			found = append(found, Example{source.String(), want.String()})
		}
	}
	return found
}

const tabWidth = 8

// splitLines also expands tabs.
func splitLines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var expanded strings.Builder
		for part := range strings.SplitAfterSeq(line, "\t") {
			part, tabbed := strings.CutSuffix(part, "\t")
			expanded.WriteString(part)
			if tabbed {
				expanded.WriteString(strings.Repeat(" ", tabWidth-utf8.RuneCountInString(part)%tabWidth))
			}
		}
		lines[i] = expanded.String()
	}
	return lines
}

// Text is a docstring without its indentation, and without empty lines around it.
func Text(docstring *pyast.Node) string {
	lines, margin := splitLines(docstring.Text), math.MaxInt
	for _, line := range lines[1:] {
		if content := strings.TrimLeft(line, " "); strings.TrimSpace(content) != "" {
			margin = min(margin, len(line)-len(content))
		}
	}
	lines[0] = strings.TrimLeftFunc(lines[0], unicode.IsSpace)
	for i, line := range lines[1:] {
		lines[i+1] = line[min(margin, len(line)):]
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// Docstrings are those of a module that have examples, by the dotted name of their definition.
// A name has several if it is defined several times, as a property is.
type Docstrings struct {
	// Names are in source order. The module's own is empty.
	Names []string
	Nodes map[string][]*pyast.Node
}

// In reads a module from [project.AsWritten].
func In(module *project.Def) Docstrings {
	found := Docstrings{Nodes: map[string][]*pyast.Node{}}
	module.Walk(func(d *project.Def) bool {
		if body := d.Body.Kids; len(body) > 0 && body[0].IsProse() && len(Of(body[0].Kids[0])) > 0 {
			if found.Nodes[d.Qual] == nil {
				found.Names = append(found.Names, d.Qual)
			}
			found.Nodes[d.Qual] = append(found.Nodes[d.Qual], body[0].Kids[0])
		}
		return true
	})
	return found
}

// Of lists the examples in a node, which has none unless it is a string.
func Of(n *pyast.Node) []Example {
	if n.Kind != pyast.String || !strings.Contains(n.Text, ">>>") {
		return nil
	}
	return Examples(Text(n))
}
