package javabuild

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"assay/plugins/lang/java"
)

// source is a Java file that the build should compile.
type source struct {
	path string
	// class is the path of its main class's file, from the root package.
	class string
}

// readSources returns a file of a project if it is Java and declares a class.
func readSources(project *java.Project, name string) []source {
	if path.Ext(name) != ".java" {
		return nil
	}
	f, err := project.Parse(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || len(f.Classes) == 0 && f.Root.FirstBroken() != nil:
		// It must be compiled although it cannot be read here, so its path stands in for its package and class.
		folders := strings.Split("/"+name, "/java/")
		class := path.Base(name)
		if len(folders) > 1 {
			class = strings.Join(folders[1:], "/java/")
		}
		return []source{{name, strings.TrimSuffix(class, ".java") + ".class"}}
	case len(f.Classes) == 0:
		return nil
	}
	class := cmp.Or(f.TopLevel(strings.TrimSuffix(path.Base(name), ".java")), f.Classes[0])
	return []source{{name, strings.ReplaceAll(class.BinaryName, ".", "/") + ".class"}}
}

// compiled reports whether the source's own module has its class. Another module
// may have a copy of the source, as guava's android folder is of its main one.
func (s source) compiled(root *os.Root, classes []string) bool {
	for module := path.Dir(s.path); ; module = path.Dir(module) {
		for _, class := range classes {
			for _, out := range []string{"target", "build"} {
				if strings.HasPrefix(class, path.Join(module, out)+"/") && strings.HasSuffix(class, "/"+s.class) {
					return true
				}
			}
		}
		if module == "." || isModule(root, module) {
			return false
		}
	}
}

func isModule(root *os.Root, dir string) bool {
	entries, _ := fs.ReadDir(root.FS(), dir) // then it is none
	for _, e := range entries {
		if name := e.Name(); name == "pom.xml" || strings.HasSuffix(name, ".gradle") ||
			strings.HasSuffix(name, ".gradle.kts") {
			return true
		}
	}
	return false
}
