package testedits

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// Some tests are inside the source: doctests, and Rust's test modules.

var (
	doctest    = lazy.Regexp(`(?m)^[ \t]*(>>>|iex(\(\d+\))?>) .*(\n[ \t]*\S.*)*`)
	rustDoc    = lazy.Regexp("(?m)^[ \t]*//[/!][ \t]*```(?s:.*?)\n[ \t]*//[/!][ \t]*```")
	rustTest   = lazy.Regexp(`^#\[(cfg\(test\)|(\w+::)?test\b)`)
	docsEnd    = lazy.Regexp(`"""|'''`)
	indentMark = lazy.Regexp(`^[ \t]*`)
)

// region is a test inside a file of the source. Its text is less its indentation.
type region struct {
	file         string
	start, end   int
	indent, text string
}

func regions(file, text string) (found []region) {
	var spans [][]int
	switch path.Ext(file) {
	case ".py", ".pyx", ".ex":
		spans = doctest().FindAllStringIndex(text, -1)
		for _, span := range spans {
			if end := docsEnd().FindStringIndex(text[span[0]:span[1]]); end != nil {
				span[1] = span[0] + len(strings.TrimRight(text[span[0]:span[0]+end[0]], " \t\r\n"))
			}
		}
	case ".rs":
		tokens := lex(plain{".rs"}, text)
		for i := 0; i < len(tokens); i++ {
			start := tokens[i].start
			if tokens[i].text == "#" && rustTest().MatchString(text[start:]) {
				for i < len(tokens)-1 && !among(tokens[i].text, "{", ";") {
					i++
				}
				i = closing(tokens, i)
				spans = append(spans, []int{start, tokens[i].end})
			}
		}
		for _, doc := range rustDoc().FindAllStringIndex(text, -1) {
			if !slices.ContainsFunc(spans, func(span []int) bool { return span[0] < doc[1] && doc[0] < span[1] }) {
				spans = append(spans, doc)
			}
		}
	}
	for _, span := range spans {
		whole := text[span[0]:span[1]]
		indent := indentMark().FindString(whole)
		found = append(found, region{
			file, span[0], span[1], indent, strings.ReplaceAll(whole[len(indent):], "\n"+indent, "\n"),
		})
	}
	return found
}

// Inline is the patched source with the baseline's tests inside it.
type Inline struct {
	// Texts has the files that differ from the patch's.
	Texts map[string]string
	// Doubt is as in [Followed].
	Doubt string
	// Lost names the files that lost a test of something that is still there.
	Lost []string
}

// FollowInline puts the baseline's form in the place of each test in the source
// that the patch edited, and takes out those that it added.
func (r *Refactoring) FollowInline(source []File) Inline {
	var old, now []region
	for _, f := range source {
		old, now = append(old, regions(f.Path, f.Old)...), append(now, regions(f.Path, f.New)...)
	}
	old = slices.DeleteFunc(old, func(o region) bool {
		i := slices.IndexFunc(now, func(n region) bool { return n.text == o.text })
		if i >= 0 {
			now = slices.Delete(now, i, i+1)
		}
		return i >= 0
	})
	result := Inline{Texts: map[string]string{}}
	edits := map[string][]edit{}
	for _, o := range old {
		var texts []string
		for _, n := range now {
			texts = append(texts, n.text)
		}
		i := r.Likest(o.text, texts)
		if i < 0 {
			if !slices.ContainsFunc(word().FindAllString(o.text, -1),
				func(w string) bool { return r.gone[w] && r.renamed[w] == "" && r.reshaped[w] }) {
				result.Lost = append(result.Lost, o.file)
			}
			continue
		}
		n := now[i]
		now = slices.Delete(now, i, i+1)
		followed := r.followRegion(o, n)
		if followed.Doubt != "" && result.Doubt == "" {
			result.Doubt = fmt.Sprintf("a test inside %s", n.file)
		}
		if followed.Text != n.text {
			edits[n.file] = append(edits[n.file], edit{
				n.start, n.end, n.indent + strings.ReplaceAll(followed.Text, "\n", "\n"+n.indent),
			})
		}
	}
	for _, n := range now {
		edits[n.file] = append(edits[n.file], edit{n.start, n.end, ""})
	}
	for _, f := range source {
		if len(edits[f.Path]) > 0 {
			result.Texts[f.Path] = apply(f.New, edits[f.Path])
		}
	}
	return result
}

// followRegion hides the marks that start a doctest's lines, so that they read as code.
// That is a fragment, with expected output in it, which no parser takes.
func (r *Refactoring) followRegion(old, now region) Followed {
	// Form feeds and tabs are white space to the lexer.
	hide := strings.NewReplacer("///", "\f\f\f", "//!", "\f\f\t", "```", "\f\t\f", ">>>", "\f\t\t")
	show := strings.NewReplacer("\f\f\f", "///", "\f\f\t", "//!", "\f\t\f", "```", "\f\t\t", ">>>")
	followed := r.follow(File{now.file, hide.Replace(old.text), hide.Replace(now.text)}, plainFor)
	followed.Text = show.Replace(followed.Text)
	return followed
}

// Likest returns the position of the text that has most words in common with one, or -1
// if none shares over a third.
func (r *Refactoring) Likest(to string, texts []string) int {
	words := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(word().FindAllString(r.Today(text), -1))))
	}
	own, best, most := words(to), -1, 1.0/3
	for i, other := range texts {
		theirs := words(other)
		all := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(own, theirs)))))
		if share := 2 * float64(len(own)+len(theirs)-all) / float64(max(len(own)+len(theirs), 1)); share > most {
			best, most = i, share
		}
	}
	return best
}
