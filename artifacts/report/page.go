package report

import (
	"bytes"
	_ "embed" // for the page
	"encoding/json"
	"html/template"
)

// NumbersFile is the file of a report that has its [Comparison].
const NumbersFile = "comparison.json"

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// HTML returns one page that has no script and loads nothing.
func (c *Comparison) HTML() ([]byte, error) {
	type section struct {
		*Table
		Figure template.HTML
	}
	var sections []section
	figures := c.Figures()
	for _, t := range c.Tables() {
		// A figure escapes its own text.
		sections = append(sections, section{t, template.HTML(figures[t.Name])})
	}
	var out bytes.Buffer
	err := page.Execute(&out, map[string]any{"Runs": c.Runs, "Warnings": c.Warnings, "Sections": sections})
	return out.Bytes(), err
}

// Files returns the whole report, by path. The same rows give the same bytes.
func (c *Comparison) Files() (map[string][]byte, error) {
	html, err := c.HTML()
	if err != nil {
		return nil, err
	}
	numbers, err := json.MarshalIndent(c, "", "  ")
	files := map[string][]byte{"report.html": html, NumbersFile: append(numbers, '\n')}
	for name, svg := range c.Figures() {
		files["figures/"+name+".svg"] = []byte(svg)
	}
	for _, t := range c.Tables() {
		files["tables/"+t.Name+".md"], files["tables/"+t.Name+".tex"] = []byte(t.Markdown()), []byte(t.LaTeX())
	}
	return files, err
}

// FilesOf names the figures and tables that came with a [NumbersFile], or none if it is not one.
func FilesOf(numbers []byte) (names []string) {
	var c Comparison
	if json.Unmarshal(numbers, &c) != nil || c.FormatVersion != FormatVersion {
		return nil
	}
	for _, t := range c.Tables() {
		names = append(names, "figures/"+t.Name+".svg", "tables/"+t.Name+".md", "tables/"+t.Name+".tex")
	}
	return names
}
