package refactoringminer

import (
	"fmt"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
)

// The detector pairs statements by their likeness, and loses a short one among others that are alike.
// So where it finds nothing, the code is read. That takes only the very same code for moved.

// readCode describes the task's refactoring, if the code shows it.
func (t *trial) readCode() (string, error) {
	p := java.NewPatch(t.change)
	for _, target := range t.targets {
		for _, m := range methodsIn(p.Before, target.file()) {
			if m.Node.Start != target.Node.Start || m.Body() == nil {
				continue
			}
			var found string
			var err error
			switch types[t.Type].role {
			case roleSource:
				found = t.readExtraction(p, m)
			case roleOriginal:
				found = t.readMove(p, m)
			default:
				found, err = t.readInlining(p, m)
			}
			// A file that was not read may still have the method.
			if err != nil || found != "" && len(p.Unread) == 0 {
				return found, err
			}
		}
	}
	return "", nil
}

// methodsIn leaves out those without a body, and those of classes that are declared in code.
func methodsIn(side *java.Project, files ...string) (all []*java.Method) {
	for _, c := range side.Classes(files) {
		for _, m := range c.Methods {
			if m.Body() != nil {
				all = append(all, m)
			}
		}
	}
	return all
}

func newMethods(p *java.Patch) []*java.Method {
	return slices.DeleteFunc(methodsIn(p.After, p.ChangedFiles()...), func(m *java.Method) bool {
		return m.Name == java.Constructor || p.Counterpart(m) != nil
	})
}

// madeMethods are the new ones, but for those that only have a new name, or whose class has.
func madeMethods(p *java.Patch) []*java.Method {
	lost := slices.DeleteFunc(methodsIn(p.Before, p.ChangedFiles()...), func(m *java.Method) bool {
		return p.Counterpart(m) != nil
	})
	return slices.DeleteFunc(newMethods(p), func(m *java.Method) bool {
		return slices.ContainsFunc(lost, func(old *java.Method) bool {
			renamedClass := p.ClassCounterpart(old.Class) == nil && p.AddsClass(m.Class)
			return (sameClass(old, m) || renamedClass) && java.SameBody(old, m)
		})
	})
}

func sameClass(a, b *java.Method) bool { return a.Class.BinaryName == b.Class.BinaryName }

func (t *trial) readExtraction(p *java.Patch, old *java.Method) string {
	now := p.Counterpart(old)
	if now == nil || now.Body() == nil {
		return ""
	}
	for _, helper := range madeMethods(p) {
		if sameClass(helper, old) == (t.Type == lang.ExtractMethod) && len(java.Extractions(helper, now, old)) > 0 {
			return fmt.Sprintf("%s extracted from %s", method{helper}, method{old})
		}
	}
	return ""
}

func (t *trial) readInlining(p *java.Patch, old *java.Method) (string, error) {
	if !isGone(p, old) {
		return "", nil
	}
	for _, caller := range methodsIn(p.Before, p.ChangedFiles()...) {
		now := p.Counterpart(caller)
		if now == nil || now.Body() == nil || sameClass(caller, old) != (t.Type == lang.InlineMethod) ||
			len(java.Extractions(old, caller, now)) == 0 {
			continue
		}
		if asked, err := t.intoCaller(method{caller}.place()); asked || err != nil {
			return fmt.Sprintf("%s inlined into %s", method{old}, method{caller}), err
		}
	}
	return "", nil
}

func (t *trial) readMove(p *java.Patch, old *java.Method) string {
	// If its class is gone too, that may only have been renamed.
	home := p.ClassCounterpart(old.Class)
	if home == nil || len(java.Parts(old.Body())) == 0 || !isGone(p, old) {
		return ""
	}
	for _, m := range madeMethods(p) {
		inherits := slices.Contains(home.Lineage(), m.Class) || slices.Contains(m.Class.Lineage(), home)
		if !inherits && (m.Name == old.Name) == (t.Type == lang.MoveMethod) &&
			slices.Equal(m.ParameterTypes(), old.ParameterTypes()) && java.SameBody(old, m) {
			return fmt.Sprintf("%s moved to %s", method{old}, method{m})
		}
	}
	return ""
}

// isGone reports whether a method's file no longer has it: in its class under any name, or with a renamed class.
func isGone(p *java.Patch, old *java.Method) bool {
	if p.Counterpart(old) != nil {
		return false
	}
	classStays := p.ClassCounterpart(old.Class) != nil
	return !slices.ContainsFunc(newMethods(p), func(m *java.Method) bool {
		return (sameClass(m, old) || !classStays) && (m.Name == old.Name || java.SameBody(old, m))
	})
}
