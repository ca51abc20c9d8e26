package javabuild

import (
	"archive/zip"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

var pathProperty = lazy.Regexp(
	`<property (?:name="([\w.]+\.path)" value="([^"]*)"|value="([^"]*)" name="([\w.]+\.path)")`)

// classPathOf returns where the JVM behind one of Surefire's reports looked for classes, in order.
func classPathOf(report []byte) string {
	found := map[string]string{}
	for _, m := range pathProperty().FindAllSubmatch(report, 100) {
		found[string(m[1])+string(m[4])] = html.UnescapeString(string(m[2]) + string(m[3]))
	}
	// Where Surefire gives the tests' own, Java's may be Maven's.
	if own := found["surefire.test.class.path"]; own != "" {
		found["java.class.path"] = own
	}
	return strings.Trim(found["jdk.module.path"]+":"+found["java.class.path"], ":")
}

// installedCopy says which of the sources some tests took from a jar that the
// build did not make, such as a release of the project. It is "" if there is none.
func installedCopy(workspace string, classPaths []string, sources []source) string {
	jars := map[string]map[string]bool{}
	holds := func(entry, class string) bool {
		if _, err := os.Stat(filepath.Join(entry, class)); err == nil {
			return true
		}
		if _, read := jars[entry]; !read {
			jars[entry] = classesIn(entry, sources)
		}
		return jars[entry][class]
	}
	for _, classPath := range classPaths {
		entries := filepath.SplitList(classPath)
		for _, s := range sources {
			i := slices.IndexFunc(entries, func(entry string) bool {
				return filepath.IsAbs(entry) && holds(entry, s.class)
			})
			if i < 0 {
				continue
			}
			if inside, ok := strings.CutPrefix(entries[i], workspace+"/"); !ok || !inOutput(inside) {
				return fmt.Sprintf("tests run the copy of %s that is in %s, and not the workspace's.", s.path,
					filepath.Base(entries[i]))
			}
		}
	}
	return ""
}

// classesIn returns those of the sources' classes that a jar holds.
func classesIn(jar string, sources []source) map[string]bool {
	if info, err := os.Stat(jar); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return nil // Java passes over it too.
	}
	defer archive.Close()
	found := map[string]bool{}
	for _, f := range archive.File {
		if slices.ContainsFunc(sources, func(s source) bool { return s.class == f.Name }) {
			found[f.Name] = true
		}
	}
	return found
}
