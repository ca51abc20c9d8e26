package explain

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

// version is the product's files at baseline, with the patch, or with the reference solution.
type version struct {
	baseline *lang.Tree
	// changed has nil for a file that is deleted.
	changed map[string]*lang.File
	// classes is nil if it was not compiled.
	classes Classes

	paths    []string
	mentions map[string][]*lang.File
}

func newVersion(baseline *lang.Tree) *version {
	return &version{baseline: baseline, changed: map[string]*lang.File{}, mentions: map[string][]*lang.File{}}
}

func (v *version) file(name string) *lang.File {
	if f, isChanged := v.changed[name]; isChanged {
		return f
	}
	return v.baseline.File(name)
}

// product lists the files that are neither tests nor documents. A deleted one may be among them.
func (v *version) product() []string {
	if v.paths == nil {
		v.paths = slices.AppendSeq(slices.Clone(v.baseline.Paths()), maps.Keys(v.changed))
		slices.Sort(v.paths)
		v.paths = slices.DeleteFunc(slices.Compact(v.paths), func(name string) bool {
			return strings.HasPrefix(name, ".git/") || IsTest(name) || isDocument(name)
		})
	}
	return v.paths
}

// mentioning lists the product's files that have a word.
func (v *version) mentioning(word string) []*lang.File {
	if _, known := v.mentions[word]; !known {
		v.mentions[word] = nil
		for _, name := range v.product() {
			if f := v.file(name); f != nil && f.Mentions(word) && !ledger.IsBinary(f) {
				v.mentions[word] = append(v.mentions[word], f)
			}
		}
	}
	return v.mentions[word]
}

// differing lists the product's files whose differences between two versions may have an effect.
func differing(a, b *version) []string {
	names := slices.Concat(slices.Collect(maps.Keys(a.changed)), slices.Collect(maps.Keys(b.changed)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		old, now := a.file(name), b.file(name)
		return isDocument(name) || ledger.SameBytes(old, now) || java.IsSource(name) && sameTokens(old, now)
	})
}

// sameTokens takes a file that is not there for an empty one.
func sameTokens(a, b *lang.File) bool {
	isUnread := func(f *lang.File) bool { return f != nil && f.Text == nil && f.Err != nil }
	if isUnread(a) || isUnread(b) {
		return false
	}
	texts := tokens(a)
	isASCII := !strings.ContainsFunc(strings.Join(texts, ""), func(r rune) bool { return r >= utf8.RuneSelf })
	// Texts are decoded, but javac reads other characters from a file that is saved in another encoding.
	return slices.Equal(texts, tokens(b)) && (isASCII || isUTF8(a) == isUTF8(b))
}

func isUTF8(f *lang.File) bool {
	data, err := fs.ReadFile(f.Tree.FS, f.Path)
	return err == nil && utf8.Valid(data)
}

func tokens(f *lang.File) (texts []string) {
	var last lang.Token
	for t := range f.Tokens() {
		// The lexer splits an operator into characters, but a - -b is not a--b.
		if (t.Text == "+" || t.Text == "-") && t.Text == last.Text && t.Offset == last.Offset+1 {
			texts = append(texts, "")
		}
		texts, last = append(texts, t.Text), t
	}
	return texts
}

// IsTest reports whether a file belongs to the tests, and so gets no account. No file of the build does.
func IsTest(name string) bool {
	// A project may ship code for the tests of others. A sample project among the sources is not shipped.
	if before, _, found := strings.Cut("/"+name, "/src/"); found &&
		(strings.HasPrefix("/"+name, before+"/src/main/") || strings.HasSuffix(before, "testlib")) {
		return false
	}
	role := java.Language{}.Role(name)
	return java.IsTest(name) || role == lang.Expected || role == lang.Test && lang.UsualRole(name) != lang.Runner
}

// isCompiled reports whether a file's meaning is in the members of its classes.
func isCompiled(name string) bool {
	base := path.Base(name)
	return java.IsSource(name) && base != "module-info.java" && base != "package-info.java"
}

var (
	// The product's code may read any file that is packed with it.
	packed  = lazy.Regexp(`(^|/)src/[^/]+/(resources|java|webapp)[^/]*/`)
	javadoc = lazy.Regexp(`/(package|overview)\.html$|/doc-files/`)
	site    = lazy.Regexp(`(^|/)src/(site|changes|xdocs|(main|docs)/(asciidoc|javadoc|docbook))/|` +
		`(?i)^(release[-_]?notes|notice)[^/]*\.(txt|html)$`)
)

func isDocument(name string) bool {
	if packed().MatchString(name) || lang.IsCode(name) {
		return javadoc().MatchString(name) && !lang.IsCode(name)
	}
	return ledger.IsForDevelopers(name) || ledger.IsProse(name) || site().MatchString(name) ||
		ledger.IsInManual(name) && lang.UsualRole(name) != lang.Runner
}
