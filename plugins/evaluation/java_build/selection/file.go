package selection

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

var (
	escape   = lazy.Regexp(`\\\\|\\u+[0-9a-fA-F]{4}`)
	testName = lazy.Regexp(`^Test|(Tests?|TestCase|IT)$`)
	// scanner is a name by which code finds classes that it does not name, or has a framework find them.
	scanner = lazy.Regexp(`^(ClassPath|Reflections|ClassGraph|ClasspathSuite|SelectPackages|selectPackage|` +
		`selectClasspathRoots|getCodeSource|archunit|springframework|arquillian|weld|quarkus|micronaut|cucumber)$`)
	// These are strings by which code reads sources or classes as files.
	testFolder    = lazy.Regexp(`src/test(/java|/?")|"(\./)?src/?"|target/test-classes|java\.class\.path`)
	productFolder = lazy.Regexp(`src/main(/java|/?")|target/classes`)
)

// file is what one Java source declares and names. Comments count for nothing.
type file struct {
	path, pkg string
	// text is kept for tests and their helpers.
	text string
	// names are its top-level classes, and members their named member classes, as in Outer$Inner.
	names, members []string
	// supertypes are the words after extends and implements.
	supertypes []string
	// words are those of its code and of its strings.
	words map[string]bool
	// scans is true if it may use any class, and readsProduct if any but the tests'.
	scans, readsProduct bool
	// loads is true if it loads a class by a name that it is given or computes.
	loads bool
	// abstract is true if its main class is.
	abstract bool
}

func (f *file) stem() string { return strings.TrimSuffix(path.Base(f.path), ".java") }

// isCase is true for a test, and false for a helper of tests.
func (f *file) isCase() bool {
	return java.IsTest(f.path) && (testName().MatchString(f.stem()) || f.words["Test"] || f.words["ParameterizedTest"])
}

// runs is true for a test that a runner can start.
func (f *file) runs() bool { return f.isCase() && !f.abstract }

// isProduct is true also for support of tests that a project ships.
func (f *file) isProduct() bool {
	return !java.IsTest(f.path) || strings.Contains("/"+f.path, "/src/main/")
}

// isService is true if the build writes a service file for it, which the sources then lack.
func (f *file) isService() bool { return f.words["AutoService"] || f.words["MetaInfServices"] }

// hasPart reports whether one of its words holds one of some parts.
func (f *file) hasPart(parts ...string) bool {
	for word := range f.words {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) }) {
			return true
		}
	}
	return false
}

// readFile does not parse, so it is fast, and no size or syntax is beyond it.
func readFile(name, text string) *file {
	f := &file{path: name, words: map[string]bool{}}
	f.names = []string{f.stem()}
	if java.IsTest(name) {
		f.text = text
	}
	var tokens []lang.Token
	for t := range (java.Language{}).Tokens(unescape(text)) {
		if t.Kind != lang.Mark || len(t.Text) == 1 {
			tokens = append(tokens, t)
		}
	}
	at := func(i int) lang.Token {
		if i < 0 || i >= len(tokens) {
			return lang.Token{Kind: lang.Mark}
		}
		return tokens[i]
	}
	// open has an entry for each brace: the binary name of its class, or "".
	var open []string
	declared, inherits := "", false
	for i, t := range tokens {
		switch t.Text {
		case "{":
			open, declared, inherits = append(open, declared), "", false
		case "}":
			open = open[:max(0, len(open)-1)]
		case ";", ")":
			inherits = false
		case "package":
			f.pkg = at(i + 1).Text
		case "extends", "implements":
			inherits = declared != ""
		case "class", "interface", "enum", "record":
			if next := at(i + 1); next.Kind == lang.Word && len(open) == 0 {
				declared, f.names = next.Text, append(f.names, next.Text)
				f.abstract = f.abstract || next.Text == f.stem() &&
					(t.Text == "interface" || at(i-1).Text == "abstract" || at(i-2).Text == "abstract")
			} else if next.Kind == lang.Word && open[len(open)-1] != "" {
				declared = open[len(open)-1] + "$" + next.Text
				f.members = append(f.members, declared)
			}
		}
		for word := range strings.FieldsFuncSeq(t.Text, isSeparator) {
			f.words[word] = true
			if inherits {
				f.supertypes = append(f.supertypes, word)
			}
		}
		switch method := t.Text[strings.LastIndexByte(t.Text, '.')+1:]; {
		case t.Kind == lang.Quoted:
			f.scans = f.scans || testFolder().MatchString(t.Text)
			f.readsProduct = f.readsProduct || productFolder().MatchString(t.Text)
			// In "a\nName", the escape's letter is no part of the name.
			for _, rest := range strings.Split(t.Text, `\`)[1:] {
				if end := strings.IndexFunc(rest, isSeparator); end > 1 {
					f.words[rest[1:end]] = true
				}
			}
		case method == "loadClass", method == "forName" && strings.Contains(strings.ToLower(t.Text), "class"),
			t.Text == "forName" && (at(i-1).Text == ":" || at(i-1).Text == "."),
			t.Text == "java.lang.Class" && at(i+2).Text == "*":
			literal := at(i+2).Kind == lang.Quoted && (at(i+3).Text == ")" || at(i+3).Text == ",")
			f.loads = f.loads || !literal
		}
	}
	for word := range f.words {
		f.scans = f.scans || scanner().MatchString(word)
	}
	return f
}

// unescape reads Unicode escapes, as the compiler does before anything else.
func unescape(text string) string {
	if strings.Contains(text, `\u`) {
		text = escape().ReplaceAllStringFunc(text, func(found string) string {
			if n, err := strconv.ParseUint(strings.TrimLeft(found, `\u`), 16, 16); err == nil {
				return string(rune(n))
			}
			return found
		})
	}
	// A carriage return alone ends a comment too.
	return strings.ReplaceAll(text, "\r", "\n")
}

// isSeparator is true for $ and _ too, which join names in nested and generated classes.
func isSeparator(r rune) bool {
	return r == utf8.RuneError || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// key is the word by which a class is looked for: the first of its name.
func key(name string) string {
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		return word
	}
	return name
}
