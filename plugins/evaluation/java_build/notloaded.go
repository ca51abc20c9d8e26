package javabuild

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

var (
	// wholeClass is what runners report in place of a test when its class cannot start.
	wholeClass = lazy.Regexp(`^(|initializationError|classMethod|executionError|warning|unknown)$`)
	linkage    = lazy.Regexp(`NoClassDefFoundError|ClassNotFoundException|ExceptionInInitializerError|` +
		`LinkageError|UnsatisfiedLinkError|UnsupportedClassVersionError`)
)

// notLoaded names the test classes that could not start, each by its file if that can be found.
func notLoaded(root *os.Root, tests map[string]test) []string {
	byClass := map[[2]string][]test{}
	for _, t := range tests {
		key := [2]string{t.Module, t.Class}
		byClass[key] = append(byClass[key], t)
	}
	var classes []string
	for key, all := range byClass {
		having := func(outcome sdk.Outcome) bool {
			return slices.ContainsFunc(all, func(t test) bool { return t.Outcome == outcome })
		}
		// TestNG fails the set-up method under its own name, and skips the tests.
		if !having(sdk.TestPassed) && slices.ContainsFunc(all, func(t test) bool {
			return t.Outcome == sdk.TestFailed && (having(sdk.TestSkipped) || t.Name == t.Class ||
				wholeClass().MatchString(t.Name) || linkage().MatchString(t.Type))
		}) {
			classes = append(classes, key[1])
		}
	}
	files := sourcesOf(root, classes)
	for i, class := range classes {
		classes[i] = cmp.Or(files[class], class)
	}
	return slices.Compact(slices.Sorted(slices.Values(classes)))
}

// sourcesOf finds the Java files of classes, by their binary names.
func sourcesOf(root *os.Root, classes []string) map[string]string {
	files, byName := map[string]string{}, map[string][]string{}
	outer := func(class string) string {
		name, _, _ := strings.Cut(class, "$")
		return "/" + strings.ReplaceAll(name, ".", "/") + ".java"
	}
	for _, class := range classes {
		byName[path.Base(outer(class))] = append(byName[path.Base(outer(class))], class)
	}
	if len(classes) == 0 {
		return nil
	}
	//nolint:errcheck // the function returns none
	fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
		for _, class := range byName[path.Base(name)] {
			if strings.HasSuffix("/"+name, outer(class)) && !inOutput(name) && files[class] == "" {
				files[class] = name
			}
		}
		return nil
	})
	return files
}

// unloadedReach says which test that did not load at baseline might have noticed the change, if one does.
func unloadedReach(req sdk.Request, code *java.Patch) string {
	if len(req.BaselineNotLoaded) == 0 {
		return ""
	}
	dependents := code.Dependents(java.IsSource)
	// What reads a resource, or what a class with no known file uses, cannot be told from names.
	unknown := slices.ContainsFunc(req.Changes, func(c sdk.Change) bool {
		return path.Ext(c.Path) != ".java" && strings.Contains("/"+c.Path, "/src/main/")
	})
	for _, name := range req.BaselineNotLoaded {
		if slices.Contains(dependents, name) || unknown || path.Ext(name) != ".java" {
			return fmt.Sprintf("%s does not load at baseline, and may use the changed code.", name)
		}
	}
	return ""
}
