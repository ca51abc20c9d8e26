package copies

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/textfile"
)

var (
	jvmSources  = []string{".java", ".kt", ".scala", ".groovy"}
	packageLine = lazy.Regexp(`(?m)^\s*package\s+([\w.]+)`)
	importLine  = lazy.Regexp(`(?m)^\s*import\s.*`)
	dottedName  = lazy.Regexp(`[\w$]+(?:[./][\w$]+)+`)
	testData    = lazy.Regexp(`(^|/)(resources[^/]*|testdata|fixtures)/`)
)

func (p *Project) indexClass(name string) {
	ext := path.Ext(name)
	if !slices.Contains(jvmSources, ext) || strings.Contains(path.Base(name), "-") {
		return
	}
	match := packageLine().FindSubmatch(textfile.TrimBOM(read(p.files, name)))
	if match == nil {
		return
	}
	class := strings.ReplaceAll(string(match[1]), ".", "/") + "/" + strings.TrimSuffix(path.Base(name), ext)
	if testData().MatchString(sourceRoot(name, class)) {
		return
	}
	p.classes[class] = append(p.classes[class], name)
	if len(p.classes[class]) == 1 {
		p.bySuffix[lastTwo(class)] = append(p.bySuffix[lastTwo(class)], class)
	}
}

func sourceRoot(name, class string) string { return strings.TrimSuffix(name, class+path.Ext(name)) }

var classFolderPrefix = lazy.Regexp(`^(META-INF/versions/\d+|BOOT-INF/classes|WEB-INF/classes)/`)

// topClass returns the top-level class whose code, source or documentation an entry holds.
func topClass(entry string) (string, bool) {
	ext := path.Ext(entry)
	if ext != ".class" && ext != ".html" && !slices.Contains(jvmSources, ext) {
		return "", false
	}
	dir, base := path.Split(classFolderPrefix().ReplaceAllString(strings.TrimSuffix(entry, ext), ""))
	if at := strings.IndexAny(base[min(1, len(base)):], "$."); at >= 0 {
		base = base[:at+1]
	}
	return dir + base, !strings.Contains(base, "-")
}
