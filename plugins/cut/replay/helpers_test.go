package replay_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/cut/replay"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
)

// files maps a path under src to its text.
type files map[string]string

func (f files) fs() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

// method finds Class.name, the first of its overloads.
func (f files) method(t *testing.T, name string) *java.Method {
	t.Helper()
	class, name, _ := strings.Cut(name, ".")
	project := java.NewProject(lang.NewTree(t.Context(), f.fs(), languages.Of))
	for _, c := range project.Classes(slices.Sorted(maps.Keys(f))) {
		if i := slices.IndexFunc(c.Methods, func(m *java.Method) bool { return m.WrittenName() == name }); i >= 0 &&
			c.Name == class {
			return c.Methods[i]
		}
	}
	require.FailNow(t, "no such method", "%s.%s", class, name)
	return nil
}

// order asks for a refactoring. The commit has only the class and the method that it makes.
func (f files) order(t *testing.T, kind, source, class, made string) replay.Order {
	t.Helper()
	o := replay.Order{Type: kind, Source: f.method(t, source)}
	if made == "" {
		return o
	}
	path := strings.Replace(o.Source.Class.File.Path, o.Source.Class.File.Classes[0].Name+".java", class+".java", 1)
	for name := range f {
		if strings.HasSuffix(name, "/"+class+".java") {
			path = name
		}
	}
	_, folder, _ := strings.Cut(strings.TrimSuffix(path, "/"+class+".java"), "/java/")
	commit := files{path: "package " + strings.ReplaceAll(folder, "/", ".") + "; class " + class + " { " + made + " }"}
	head, _, _ := strings.Cut(made, "(")
	o.Made = commit.method(t, class+"."+head[strings.LastIndex(head, " ")+1:])
	return o
}

func (f files) with(changed map[string]string) files {
	all := maps.Clone(f)
	maps.Copy(all, changed)
	return all
}
