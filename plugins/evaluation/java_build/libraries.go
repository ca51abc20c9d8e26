package javabuild

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/suite"
)

// libraryUser says which library of the tests uses one of the project's classes, as Truth
// uses guava's. A test that names only the library then reaches the class, and was not selected.
func libraryUser(workspace string, classPaths, classes []string) string {
	if len(classes) == 0 {
		return ""
	}
	entries := filepath.SplitList(strings.Join(classPaths, ":"))
	for _, jar := range slices.Compact(slices.Sorted(slices.Values(entries))) {
		if !filepath.IsAbs(jar) || strings.HasPrefix(jar, workspace+"/") {
			continue
		}
		if class := usedBy(jar, classes); class != "" {
			return fmt.Sprintf("%s uses %s, so a test that was not selected may reach the change.",
				filepath.Base(jar), strings.ReplaceAll(class, "/", "."))
		}
	}
	return ""
}

// usedBy returns one of the classes that a jar's class files name.
func usedBy(jar string, classes []string) string {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return "" // Java passes over it too.
	}
	defer archive.Close()
	byPackage := map[string][]string{}
	for _, class := range classes {
		byPackage[path.Dir(class)] = append(byPackage[path.Dir(class)], class)
	}
	for _, f := range archive.File {
		if path.Ext(f.Name) != ".class" {
			continue
		}
		content, err := f.Open()
		if err != nil {
			continue // Java cannot load it either.
		}
		data, _ := io.ReadAll(io.LimitReader(content, suite.MaxFileBytes)) // its names come first
		content.Close()
		for pkg, members := range byPackage {
			if pkg != "." && !bytes.Contains(data, []byte(pkg)) {
				continue
			}
			if i := slices.IndexFunc(members, func(c string) bool { return bytes.Contains(data, []byte(c)) }); i >= 0 {
				return members[i]
			}
		}
	}
	return ""
}
