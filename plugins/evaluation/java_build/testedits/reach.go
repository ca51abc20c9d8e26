package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// reach finds the tests whose trace a patch may change. A base class that names an
// edited helper in one method brings in thousands of tests, and few of them call that method.
//
// It goes by words. A trace gets to a class only from the test's own, or through code that names it.
// So the classes of a changed file are affected, then each member that names one, then
// each that names that member, and so on.
type reach struct {
	patch *patch
	// all is true where words cannot tell.
	all bool
	// words are the names of what is affected, and queue those whose users are still to be read.
	words map[string]bool
	queue []string
	// tests lists by word the unchanged test files that have it, and inProduct has the product's words.
	tests     map[string][]string
	inProduct map[string]bool
	// parts has the files that were read, and whole those of which all is affected.
	parts map[string]*fileParts
	whole map[string]bool
}

func (p *patch) newReach() *reach {
	// A value of the product's changed class needs no name to get to a test. Moved data changes any string.
	r := &reach{
		patch: p, all: p.changesSource || len(p.data) > 0, words: map[string]bool{}, tests: map[string][]string{},
		inProduct: map[string]bool{}, parts: map[string]*fileParts{}, whole: map[string]bool{},
	}
	if r.all {
		return r
	}
	r.index()
	// It is the only way by which a trace follows a string, and the string may be computed.
	r.add("MethodSource")
	for _, file := range p.ChangedFiles() {
		r.all = r.all || p.Unread[file]
		r.addClasses(slices.Concat(p.Before.Classes([]string{file}), p.After.Classes([]string{file})))
	}
	for i := 0; i < len(r.queue) && !r.all && p.ctx.Err() == nil; i++ {
		for _, file := range r.tests[r.queue[i]] {
			r.follow(r.queue[i], file)
		}
	}
	return r
}

// affects reports whether the test may have another trace in the patched tree.
func (r *reach) affects(t *test) bool {
	for c := t.class; c != nil; c = c.Outer {
		if slices.ContainsFunc(c.Lineage(), func(k *java.Class) bool {
			// Changed leaves out a file that is not a source.
			return r.patch.Changed[k.File.Path] || r.whole[k.File.Path] || !java.IsSource(k.File.Path)
		}) {
			return true
		}
	}
	return r.all || slices.ContainsFunc(splitWords(t.Method), func(word string) bool { return r.words[word] })
}

func (r *reach) index() {
	tree := r.patch.Before.Tree
	for _, file := range tree.PathsIn(java.Language{}) {
		isTest := java.IsTest(file)
		if r.patch.Changed[file] || !isTest && !java.IsSource(file) || r.patch.ctx.Err() != nil {
			continue
		}
		text, err := java.Text(tree, file)
		if err != nil {
			continue // No trace can read it either.
		}
		for word := range strings.FieldsFuncSeq(string(text), endsWord) {
			if !isTest {
				r.inProduct[word] = true
			} else if files := r.tests[word]; files == nil || files[len(files)-1] != file {
				r.tests[word] = append(files, file)
			}
		}
	}
}

func (r *reach) add(name string) {
	words := splitWords(name)
	r.all = r.all || len(words) == 0
	for _, word := range words {
		if !r.words[word] {
			r.words[word], r.queue = true, append(r.queue, word)
		}
	}
}

func (r *reach) addClasses(classes []*java.Class) {
	for _, c := range classes {
		r.add(c.Name)
		// The product could then hand a test an object of the class.
		r.all = r.all ||
			c.Outer == nil && slices.ContainsFunc(splitWords(c.Name), func(w string) bool { return r.inProduct[w] })
	}
}

// follow adds what names a word in a file.
func (r *reach) follow(word, file string) {
	if r.whole[file] {
		return
	}
	if r.parts[file] == nil {
		f, err := r.patch.Before.Parse(file)
		if err != nil {
			r.all = true
			return
		}
		r.parts[file] = readParts(f)
	}
	parts := r.parts[file]
	if parts.shared[word] {
		r.whole[file] = true
		r.addClasses(parts.classes)
		return
	}
	for _, name := range parts.members[word] {
		r.add(name)
	}
}

// fileParts says where in a file each word is.
type fileParts struct {
	classes []*java.Class
	// members lists by word the methods and fields that have it, of those that count only where they are named.
	members map[string][]string
	// shared has the words of all else, such as supertypes, constructors and fixtures.
	shared map[string]bool
}

func readParts(f *java.File) *fileParts {
	parts := &fileParts{classes: f.Classes, members: map[string][]string{}, shared: map[string]bool{}}
	named := map[*syntax.Node][]string{}
	// The helpers of one test class have everyday names, which would lead to unrelated code. They count as shared.
	ofTests := slices.ContainsFunc(f.Classes, hasTests)
	for _, c := range f.Classes {
		for _, m := range c.Methods {
			if !runsUnnamed(m) && (!ofTests || isTest(c, m)) {
				named[m.Node] = []string{m.Name}
			}
		}
		for name, field := range c.Fields {
			if !ofTests {
				named[field.Declaration] = append(named[field.Declaration], name)
			}
		}
	}
	var visit func(n *syntax.Node, members []string)
	visit = func(n *syntax.Node, members []string) {
		if members == nil {
			members = named[n]
		}
		switch {
		case java.IsComment(n) || n.Kind == "string_literal":
		case n.Kind == "import_declaration" && java.OfKind(n, "static") == nil && java.OfKind(n, "asterisk") == nil:
			// The code that uses the class repeats the last word.
			words := splitWords(f.Tokens(n))
			for _, word := range words[:max(len(words)-1, 0)] {
				parts.shared[word] = true
			}
		case len(n.Children) == 0:
			for _, word := range splitWords(f.Code(n)) {
				parts.shared[word] = parts.shared[word] || members == nil
				parts.members[word] = append(parts.members[word], members...)
			}
		default:
			for _, child := range n.Children {
				visit(child, members)
			}
		}
	}
	visit(f.Root, nil)
	return parts
}

// runsUnnamed reports whether a trace may enter a method without a call of it.
func runsUnnamed(m *java.Method) bool {
	for name := range m.Class.File.Annotations(m.Node) {
		if name == "Override" || slices.Contains(providingCases, name) {
			return true
		}
	}
	// Whether JUnit 3 runs these two depends on the subclass.
	return m.Name == "setUp" || m.Name == "tearDown" || m.Name == java.Constructor ||
		isFixture(m.Class, m, setUp) || isFixture(m.Class, m, tearDown)
}

func splitWords(text string) []string { return strings.FieldsFunc(text, endsWord) }

func endsWord(c rune) bool {
	return c < 0x80 && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}
