// Package cut takes one refactoring out of a Java commit that does more. No compiler is asked.
//
// Where it can, it gives the refactoring alone: the developers' extracted method if that has the very code which
// it replaces, or else what package replay makes of the parent's code. Otherwise it takes the declarations that
// the refactoring consists of, whole and as the developers wrote them, and adds those that they need to compile.
package cut

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	refactoringminer "assay/plugins/evaluation/refactoring_miner"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// Module is [Make] for a sandbox.
var Module = languages.Call[sdk.Cut, Result]{Name: "cut", Do: Make}

// Result is a reference solution, or why there is none.
type Result struct {
	// Patch applies to the commit's parent.
	Patch []byte `json:"patch,omitempty"`
	// Impure is set if the patch has whole declarations of the commit. It says why the refactoring could not be redone.
	Impure string `json:"impure,omitempty"`
	// Detour is set if the code did not go into the developers' class. It says where it went, and why.
	Detour string `json:"detour,omitempty"`
	// Refusal says why there is no patch.
	Refusal string `json:"refusal,omitempty"`
}

// Provenance says what the reference solution is.
func (r Result) Provenance() string {
	const is = "The reference solution is "
	switch {
	case r.Refusal != "":
		return is + "the whole commit, because " + r.Refusal + "."
	case r.Impure != "":
		return is + "cut out of its commit in whole declarations, with any other edits to those. " +
			"The refactoring cannot be done alone: " + r.Impure + "."
	case r.Detour != "":
		return is + "the refactoring alone, into " + r.Detour + "."
	}
	return is + "the refactoring alone."
}

// Make takes a refactoring out of a commit. An error means that the trees could not be read.
func Make(change *lang.Change, want sdk.Cut) (Result, error) {
	made, refused := cut(change, want)
	if err := errors.Join(change.Before.Err(), change.After.Err()); err != nil {
		return Result{}, err
	} else if refused != nil {
		return Result{Refusal: refused.Error()}, nil //nolint:nilerr // a refusal is an answer
	}
	return made, nil
}

// declarations takes the refactoring's declarations, and all that they need.
func declarations(change *lang.Change, want sdk.Cut) (*commit, error) {
	c, err := readCommit(change)
	if err != nil {
		return nil, err
	}
	if err := c.start(want); err != nil {
		return nil, err
	}
	c.close()
	return c, nil
}

func cut(change *lang.Change, want sdk.Cut) (Result, error) {
	c, err := declarations(change, want)
	if err != nil {
		return Result{}, err
	}
	imported := c.newLibrary()
	var made Result
	if imported != "" || !c.onlyExtracts() {
		if made, err = c.replay(want); err == nil {
			return made, nil
		}
		made = Result{Impure: err.Error()}
	}
	if imported != "" {
		return Result{}, fmt.Errorf(
			"the refactoring imports %s, which may need the commit's change to the build",
			imported,
		)
	}
	made.Patch, err = c.patch()
	return made, err
}

// start takes the declarations that the refactoring consists of.
func (c *commit) start(want sdk.Cut) error {
	source, err := c.find(before, want.Source, want.Source.File)
	if err != nil {
		return err
	}
	c.source = source
	edited := c.at(after, want.Edited.File, want.Edited.Line)
	if want.Made.Method != "" {
		made, err := c.find(after, want.Made, source.file.path)
		if err != nil {
			return err
		}
		c.made, c.destination = made, made.parent
		c.take(made)
		if want.Type != lang.MoveMethod && want.Type != lang.MoveAndRenameMethod && c.splice(source, made) {
			return nil
		}
	}
	if want.Type == lang.MoveMethod || want.Type == lang.MoveAndRenameMethod {
		c.moved = source
		c.separate(source.parent, c.destination)
		c.separate(c.destination, source.parent)
	} else if edited != nil && edited.changed() {
		c.take(edited)
		// The detector follows a method into a renamed class, so the renaming is part of what it found.
		for class := edited.parent; class.added(); class = class.parent {
			c.take(c.previous[class])
		}
	}
	c.take(source)
	return nil
}

// separate takes the header of a class that the commit stops from extending another.
// A move between the two would otherwise be a pull-up or a push-down.
func (c *commit) separate(heir, base *decl) {
	if heir.inheritsOtherwise() && base != nil && !base.added() &&
		slices.Contains(heir.on[before].class.Lineage(), base.on[before].class) {
		c.take(heir)
	}
}

// find returns the changed declaration that is or holds a method. Of a class that
// the project has twice, it takes the copy whose path starts most like near.
func (c *commit) find(s side, m sdk.Method, near string) (*decl, error) {
	tree, name := c.change.Before, "parent"
	if s == after {
		tree, name = c.change.After, "commit"
	}
	methods, err := refactoringminer.Find(tree, m)
	if err != nil {
		return nil, fmt.Errorf("the method %s of %s cannot be found in the %s", m.Method, m.Class, name)
	}
	var best *decl
	for _, method := range methods {
		d := c.at(s, method.Class.File.Path, method.Node.Child("name").StartLine)
		if d != nil && d.changed() && (best == nil || shared(d.file.path, near) > shared(best.file.path, near)) {
			best = d
		}
	}
	if best == nil {
		return nil, fmt.Errorf("the commit does not change the method %s of %s", m.Method, m.Class)
	}
	return best, nil
}

func shared(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// newLibrary returns a taken import from a package that neither the project
// has nor its parent imports, if the commit changes the build as well.
func (c *commit) newLibrary() string {
	if !slices.ContainsFunc(c.change.Files, func(f lang.FileChange) bool {
		name := path.Base(f.Path)
		return name == "pom.xml" || name == "module-info.java" || strings.Contains(name, "gradle") ||
			strings.HasSuffix(name, ".versions.toml")
	}) {
		return ""
	}
	for _, d := range c.decls {
		if d.kind != importDecl || !d.added() || !d.taken || strings.HasPrefix(d.imported, "java.") {
			continue
		}
		if pkg := packageOf(d.imported); !c.hasPackage(pkg) && !c.parentMentions(pkg+".") {
			return d.imported
		}
	}
	return ""
}

// packageOf goes by the convention that only a class's name starts with a capital.
func packageOf(imported string) string {
	parts := strings.Split(imported, ".")
	n := slices.IndexFunc(parts, func(part string) bool { return part == "*" || isCapitalised(part) })
	if n < 0 {
		n = len(parts) - 1
	}
	return strings.Join(parts[:n], ".")
}

func (c *commit) hasPackage(pkg string) bool {
	folder := "/" + strings.ReplaceAll(pkg, ".", "/")
	return slices.ContainsFunc(c.change.After.Paths(), func(file string) bool {
		return java.IsSource(file) && strings.HasSuffix("/"+path.Dir(file), folder)
	})
}

func (c *commit) parentMentions(text string) bool {
	return slices.ContainsFunc(c.change.Before.PathsIn(java.Language{}), func(name string) bool {
		f := c.change.Before.File(name)
		return f != nil && strings.Contains(string(f.Text), text)
	})
}
