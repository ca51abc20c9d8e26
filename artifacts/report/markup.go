package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A bracket alone is safe. It takes a parenthesis after it to make a link.
var markdownText = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "~", `\~`, "$", `\$`, "](", `]\(`, "<", "&lt;", "&",
	"&amp;",
)

var latexText = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "_", `\_`, "%", `\%`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"−", "$-$", "–", "--", "…", `\dots{}`,
)

// After \\, LaTeX takes these for its options.
var latexOption = regexp.MustCompile(`^[\[*]`)

// oneLine drops what no markup can hold.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

func escaped(cells []string, escape *strings.Replacer) []string {
	out := make([]string, len(cells))
	for i, cell := range cells {
		out[i] = escape.Replace(oneLine(cell))
	}
	return out
}

// Markdown gives the table in GitHub's dialect.
func (t *Table) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s**\n\n", markdownText.Replace(oneLine(t.Title)))
	for i, row := range append([][]string{t.Header}, t.Rows...) {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(escaped(row, markdownText), " | "))
		if i == 0 {
			b.WriteString("|" + strings.Repeat("---|", t.Labels) + strings.Repeat("--:|", len(row)-t.Labels) + "\n")
		}
	}
	if t.Note != "" {
		fmt.Fprintf(&b, "\n%s\n", markdownText.Replace(t.Note))
	}
	return b.String()
}

// LaTeX gives the table for \input.
func (t *Table) LaTeX() string {
	var b strings.Builder
	b.WriteString("% Needs the packages booktabs and graphicx.\n\\begin{table}\n\\centering\n")
	fmt.Fprintf(&b, "\\caption{%s}\n\\label{tab:%s}\n",
		latexText.Replace(oneLine(strings.TrimSpace(t.Title+". "+t.Note))), t.Name)
	b.WriteString(`\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%` + "\n")
	fmt.Fprintf(&b, "\\begin{tabular}{%s%s}\n\\toprule\n",
		strings.Repeat("l", t.Labels), strings.Repeat("r", len(t.Header)-t.Labels))
	for i, row := range append([][]string{t.Header}, t.Rows...) {
		b.WriteString(latexOption.ReplaceAllString(strings.Join(escaped(row, latexText), " & "), "{$0}") + " \\\\\n")
		if i == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	b.WriteString("\\bottomrule\n\\end{tabular}}\n\\end{table}\n")
	return b.String()
}
