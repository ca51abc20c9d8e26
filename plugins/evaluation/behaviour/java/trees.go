// Package java gives the two halves of the metric behaviour the compiled versions of a Java project.
package java

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"assay/plugins/evaluation/behaviour/java/compare"
	"assay/plugins/evaluation/behaviour/java/explain"
	"assay/plugins/evaluation/behaviour/java/unrecorded"
	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// driverTool is the manifest's name for the tool that runs the classes.
const driverTool = "java-driver"

// Trees compiles each version once, when it is first asked for. It is an [explain.Compiler].
type Trees struct {
	req     sdk.Request
	scratch string
	// One of these is open once a version was asked for.
	recorded   *compiled.Project
	unrecorded *unrecorded.Project

	patched, baseline, reference explain.Classes
	doubt, unread                string
}

// Open compiles nothing yet.
func Open(req sdk.Request) (*Trees, error) {
	scratch, err := os.MkdirTemp("", "assay-classes-")
	return &Trees{req: req, scratch: scratch}, err
}

// Close removes the classes.
func (t *Trees) Close() {
	if t.recorded != nil {
		t.recorded.Close()
	}
	os.RemoveAll(t.scratch)
}

// JDK is the home of the environment's.
func (t *Trees) JDK() string {
	javac, _ := exec.LookPath("javac") // then compiling fails, and says so
	javac, _ = filepath.EvalSymlinks(javac)
	return cmp.Or(os.Getenv("JAVA_HOME"), filepath.Dir(filepath.Dir(javac)))
}

// Unread is known only from a record of the build.
func (t *Trees) Unread() string { return t.unread }

// Patched must be asked for first.
func (t *Trees) Patched(ctx context.Context) (_ explain.Classes, err error) {
	if t.recorded, err = compiled.Open(t.req); errors.Is(err, compiled.ErrNoRecord) {
		if t.unrecorded, err = unrecorded.Open(t.req, t.JDK(), explain.IsTest); err == nil {
			t.baseline, err = t.compile(ctx, "", nil, "baseline")
		}
	}
	if err == nil {
		t.patched, err = t.compile(ctx, t.req.Workspace, t.req.Changes, "workspace")
	}
	if refusal, refused := errors.AsType[*compiled.CompileError](err); refused && refusal.Path != "" {
		_, message, _ := strings.Cut(refusal.Errors[0], "error: ")
		err = &explain.CompileError{Path: refusal.Path, Line: refusal.Line, Message: message}
	}
	return t.patched, err
}

// Baseline has the same debug information as Patched.
func (t *Trees) Baseline(ctx context.Context) (explain.Classes, error) {
	if t.baseline == nil {
		like, _ := t.patched.(*compiled.Tree) // nil if the patch does not compile
		tree, err := t.recorded.Baseline(ctx, like, filepath.Join(t.scratch, "baseline"))
		if err != nil {
			return nil, err
		}
		t.baseline = tree
	}
	return t.baseline, nil
}

// Reference is only for a task that has one.
func (t *Trees) Reference(ctx context.Context) (_ explain.Classes, err error) {
	if t.reference == nil {
		t.reference, err = t.compile(ctx, t.req.Reference.Dir, t.req.Reference.Changes, "reference")
	}
	return t.reference, err
}

func (t *Trees) compile(ctx context.Context, dir string, changes []sdk.Change, name string) (explain.Classes, error) {
	out := filepath.Join(t.scratch, name)
	if t.recorded == nil {
		base, _ := t.baseline.(*unrecorded.Tree) // nil for the baseline itself
		tree, err := t.unrecorded.Compile(ctx, base, dir, changes, out)
		if err != nil {
			return nil, err
		}
		return tree, nil
	}
	tree, err := t.recorded.Compile(ctx, dir, changes, out)
	if err != nil {
		return nil, err
	}
	t.doubt, t.unread = cmp.Or(t.doubt, tree.Doubt()), cmp.Or(t.unread, tree.ProductDoubt())
	return tree, nil
}

// Project is what running needs, once reading has had the classes.
func (t *Trees) Project(ctx context.Context) compare.Project {
	p := compare.Project{
		JDK: t.JDK(), Driver: t.req.Tools[driverTool], Baseline: t.baseline, Patched: t.patched,
		Sources: os.DirFS(t.req.Baseline), IsTest: explain.IsTest, Doubt: t.doubt,
	}
	if t.req.Reference != nil {
		p.Reference = func() (compare.Classes, error) { return t.Reference(ctx) }
	}
	for _, c := range t.req.Changes {
		isData := path.Ext(c.Path) != ".java" && strings.Contains("/"+c.Path, "/src/") && !explain.IsTest(c.Path)
		if isData || buildFile().MatchString(c.Path) {
			p.Doubt = "the classes ran without the change to " + path.Base(c.Path)
		}
	}
	return p
}

var buildFile = lazy.Regexp(`(^|/)pom\.xml$|\.gradle(\.kts)?$`)
