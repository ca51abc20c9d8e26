package selection

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
	"assay/plugins/suite"
)

var (
	inSources = lazy.Regexp(`(^|/)(src|test|resources|META-INF)/`)
	forPeople = lazy.Regexp(`(^|/)src/(site|changes|conf|media|assembly)/|(^|/)(package|overview)\.html$`)
)

// graph has an edge from each file to those that declare a class which it names.
type graph struct {
	// files are the baseline's, and then the patch's forms of those that it changes.
	files []*file
	// declaring and users give the files that declare a name, and that use it.
	declaring, users map[string][]*file
	// resources are what else the build may compile or put on a class path, and poms its own files.
	resources, poms map[string][]byte
	// serialized are the resources that hold Java objects.
	serialized map[string][]byte
}

func readGraph(tree fs.FS) (*graph, error) {
	g := &graph{resources: map[string][]byte{}, poms: map[string][]byte{}, serialized: map[string][]byte{}}
	return g, fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		isClass := java.IsSource(name) && path.Base(name) != "module-info.java"
		isResource := path.Ext(name) == ".java" ||
			inSources().MatchString(name) && !forPeople().MatchString(name) && !suite.IsDocument(name)
		if err != nil || d.IsDir() || !isClass && !isResource && d.Name() != "pom.xml" {
			return err
		} else if !d.Type().IsRegular() {
			return fmt.Errorf("%s is a link", name)
		}
		text, err := fs.ReadFile(tree, name)
		switch {
		case isClass:
			g.files = append(g.files, readFile(name, string(text)))
		case bytes.HasPrefix(text, []byte("\xac\xed\x00\x05")):
			g.serialized[name] = text
		case isResource:
			g.resources[name] = text
		default:
			g.poms[name] = text
		}
		return err
	})
}

func (g *graph) link() {
	g.declaring, g.users = map[string][]*file{}, map[string][]*file{}
	for _, f := range g.files {
		for _, name := range f.names {
			g.declaring[key(name)] = append(g.declaring[key(name)], f)
		}
	}
	for _, f := range g.files {
		for word := range f.words {
			for _, name := range g.meanings(word) {
				g.users[name] = append(g.users[name], f)
			}
		}
	}
}

// meanings are the classes that a word may stand for. One that no file declares may be
// generated from a class whose name it starts or ends with, as ImmutableCart and CartImpl are.
func (g *graph) meanings(word string) (names []string) {
	if g.declaring[word] != nil {
		return []string{word}
	}
	for i, r := range word {
		if i == 0 && !unicode.IsUpper(r) {
			break
		} else if i > 0 && unicode.IsUpper(r) {
			names = append(names, word[:i], word[i:])
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return g.declaring[name] == nil })
}

// closure returns some files, and all to which next leads from them.
func closure(start []*file, next func(*file) []*file) (all []*file) {
	seen := map[*file]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !seen[f] {
			seen[f], all, queue = true, append(all, f), append(queue, next(f)...)
		}
	}
	return all
}

func (g *graph) usersOf(f *file) (users []*file) {
	for _, name := range f.names {
		users = append(users, g.users[key(name)]...)
	}
	return users
}

func (g *graph) supertypesOf(f *file) (files []*file) {
	for _, name := range f.supertypes {
		files = append(files, g.declaring[name]...)
	}
	return files
}

// testsRunBy are those that a file inherits, and all that it names if it may be a suite.
func (g *graph) testsRunBy(f *file) []*file {
	files := g.supertypesOf(f)
	if f.hasPart("Suite", "suite") {
		for word := range f.words {
			files = append(files, g.declaring[word]...)
		}
	}
	return slices.DeleteFunc(files, func(f *file) bool { return !java.IsTest(f.path) })
}

// deserializers are the files that may make an object of a class which only a resource names.
func (g *graph) deserializers() []*file {
	return slices.DeleteFunc(slices.Clone(g.files), func(f *file) bool {
		return !f.hasPart("readObject", "readUnshared", "eserializ")
	})
}

// naming says which of some texts names a class of the files, if one does.
func naming(all map[string][]byte, files []*file) string {
	simple := map[string]bool{}
	var qualified [][]byte
	for _, f := range files {
		for _, name := range slices.Compact(slices.Clone(f.names)) {
			simple[key(name)] = true
			qualified = append(qualified, []byte(strings.TrimPrefix(f.pkg+"."+name, ".")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		text := all[name]
		// Maven loads a class by its full name. In a binary file, nothing marks where a name ends.
		if path.Base(name) == "pom.xml" || bytes.IndexByte(text, 0) >= 0 {
			if i := slices.IndexFunc(qualified, func(q []byte) bool { return bytes.Contains(text, q) }); i >= 0 {
				return fmt.Sprintf("%s names %s", name, qualified[i])
			}
			continue
		}
		for word := range bytes.FieldsFuncSeq(text, isSeparator) {
			if simple[string(word)] {
				return fmt.Sprintf("%s names %s", name, word)
			}
		}
	}
	return ""
}
