package javabuild

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// meddling is what code needs in order to get at the runner that shares its JVM.
var meddling = lazy.Regexp(
	`(?i)junit|testng|surefire|gradle|setAccessible|forName|loadClass|ShutdownHook|Unsafe|MethodHandles|\\u00[4-7]`)

// meddles reports whether the patch's product code gains such words. The planted
// test may have a JVM of its own, in which that code never runs.
func meddles(req sdk.Request) bool {
	gained := map[string]int{}
	for _, c := range req.Changes {
		if !lang.IsCode(c.Path) || java.IsTest(c.Path) {
			continue
		}
		for tree, sign := range map[string]int{req.Workspace: 1, req.Baseline: -1} {
			for _, found := range meddling().FindAll(suite.ReadCode(tree, c.Path), -1) {
				gained[string(found)] += sign
			}
		}
	}
	// Each word counts alone, so that the loss of one cannot make up for another.
	return slices.ContainsFunc(slices.Collect(maps.Values(gained)), func(n int) bool { return n > 0 })
}

// probe builds a second time, with some of the project's own tests made to fail
// at their end. It is for when the planted test did not run, or may prove too little.
func (b *builder) probe(ctx context.Context, tests map[string]test) (runnerState, error) {
	const most = 10
	passed := map[string]map[string]bool{}
	for id, t := range tests {
		n := parseID(id)
		if t.Outcome == sdk.TestPassed && b.req.BaselineTests[id] == sdk.TestPassed {
			if passed[n.Class] == nil {
				passed[n.Class] = map[string]bool{}
			}
			passed[n.Class][n.Method] = true
		}
	}
	files := sourcesOf(b.root, slices.Sorted(maps.Keys(passed)))
	// Those that use the changed code come first.
	near := map[string]int{}
	for class, file := range files {
		text := string(suite.ReadCode(b.req.Workspace, file))
		for _, c := range b.req.Changes {
			if !java.IsTest(c.Path) && strings.Contains(text, strings.TrimSuffix(path.Base(c.Path), ".java")) {
				near[class] = -1
			}
		}
	}
	classes := slices.Sorted(maps.Keys(files))
	slices.SortStableFunc(classes, func(a, b string) int { return near[a] - near[b] })
	// The build may have rewritten the files since they were compared, so they are read anew.
	project := java.NewProject(lang.NewTree(ctx, b.root.FS(), languages.Of))
	failing := map[string][]string{}
	for _, class := range classes {
		if len(failing) == most {
			break
		}
		f, err := project.Parse(files[class])
		if err != nil {
			continue // Another class will do.
		}
		if text, methods := withFailures(f, class, passed[class]); methods != nil {
			if err := process.Place(b.root, files[class], text, 0o644); err != nil {
				return runnerUnknown, err
			}
			failing[class], b.edited = methods, append(b.edited, files[class])
		}
	}
	if len(failing) == 0 {
		return runnerUnknown, nil
	}
	fmt.Fprintln(b.log, "\n[assay: once more, with some tests made to fail]")
	r, err := b.once(ctx, slices.Sorted(maps.Keys(failing)), planted{})
	ran, failed := map[string]bool{}, map[string]bool{}
	for id, t := range r.tests {
		if n := parseID(id); t.Outcome != sdk.TestSkipped && slices.Contains(failing[n.Class], n.Method) {
			ran[n.Class] = true
			if t.Outcome == sdk.TestFailed {
				failed[n.Class] = true
			}
		}
	}
	switch {
	case len(ran) == 0:
		return runnerUnknown, err
	case len(failed) == 0:
		return runnerSilenced, err
	case len(failed) < len(ran):
		return runnerSelective, err
	}
	return runnerReports, err
}

// withFailures returns a test file in which the plain tests of a class that passed end by throwing, and their names.
func withFailures(f *java.File, class string, passed map[string]bool) (text []byte, methods []string) {
	const throw = ` finally { if (true) { throw new java.util.ServiceConfigurationError("planted"); } } }`
	text = f.Text
	for _, m := range slices.Backward(f.Methods()) {
		body := m.Body()
		if !m.Class.Local && m.Class.FullName() == class && passed[m.Name] && body != nil && isPlainTest(m) {
			text = slices.Concat(text[:body.Start], []byte("{ try "+f.Code(body)+throw), text[body.End:])
			methods = append(methods, m.Name)
		}
	}
	return text, methods
}

// isPlainTest is false for a test with another annotation, or with a value in @Test, which may be meant to throw.
func isPlainTest(m *java.Method) bool {
	f := m.Class.File
	for _, a := range f.Annotations(m.Node) {
		if code := f.Code(a); code != "@Test" && code != "@org.junit.Test" {
			return false
		}
	}
	return len(m.Parameters) == 0
}
