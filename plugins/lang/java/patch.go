package java

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// Patch is a [lang.Change], seen as Java.
//
// Its counterparts are what the same name binds to on the other side. [lang.Change.Match] follows
// code instead, so there a method that was renamed to make room for another is not that other's old self.
type Patch struct {
	Before, After *Project
	// Changed has the changed files for which [IsSource] holds.
	Changed map[string]bool
	// Unread has those of the files asked for so far that are past a limit, or that the patch gave a syntax error.
	Unread map[string]bool
}

// NewPatch parses nothing yet.
func NewPatch(change *lang.Change) *Patch {
	p := &Patch{
		Before: NewProject(change.Before), After: NewProject(change.After),
		Changed: map[string]bool{}, Unread: map[string]bool{},
	}
	p.Before.patch, p.After.patch = p, p
	for _, f := range change.Files {
		if IsSource(f.Path) {
			p.Changed[f.Path] = true
		}
	}
	return p
}

// breaks reports whether f, which may be nil, has a syntax error that the baseline's version did not have.
// One that was there is syntax that the compiler takes and our grammar does not, and the rest is worth reading.
func (p *Patch) breaks(f *File) bool {
	if f == nil || f.Project == p.Before || !p.Changed[f.Path] || f.Root.FirstBroken() == nil {
		return false
	}
	old := p.Before.File(f.Path)
	return old == nil || old.Root.FirstBroken() == nil
}

// ClassCounterpart returns the class of the same file and name on the other side, or nil.
func (p *Patch) ClassCounterpart(c *Class) *Class {
	other := p.Before
	if c.File.Project == p.Before {
		other = p.After
	}
	for _, k := range other.Classes([]string{c.File.Path}) {
		if k.BinaryName == c.BinaryName {
			return k
		}
	}
	return nil
}

// Counterpart returns the method of the same file, class and signature on the other side, or nil.
func (p *Patch) Counterpart(m *Method) *Method {
	if c := p.ClassCounterpart(m.Class); c != nil {
		if i := slices.IndexFunc(c.Methods, m.SameSignature); i >= 0 {
			return c.Methods[i]
		}
	}
	return nil
}

// IsChanged reports whether the patch adds or removes a method, or changes more of it than white space.
func (p *Patch) IsChanged(m *Method) bool {
	if !p.Changed[m.Class.File.Path] {
		return false
	}
	words := func(m *Method) []string { return strings.Fields(m.Class.File.Code(m.Node)) }
	other := p.Counterpart(m)
	return other == nil || !slices.Equal(words(other), words(m))
}

// AddsClass reports whether a class is only on the patched side.
func (p *Patch) AddsClass(c *Class) bool {
	return c.File.Project == p.After && p.Changed[c.File.Path] && p.ClassCounterpart(c) == nil
}

// AddsMethod reports whether some method of a name is only on the patched side.
func (p *Patch) AddsMethod(name string) bool {
	added := func(m *Method) bool { return m.Name == name && p.Counterpart(m) == nil }
	return slices.ContainsFunc(p.After.Classes(p.ChangedFiles()), func(c *Class) bool {
		return slices.ContainsFunc(c.Methods, added)
	})
}

// ChangedFiles lists Changed in order.
func (p *Patch) ChangedFiles() []string { return slices.Sorted(maps.Keys(p.Changed)) }

// ChangedNames returns the simple names of the classes that the patch adds to a
// file or removes from one, and likewise of the methods, with overloads taken for one.
func (p *Patch) ChangedNames() map[string]bool {
	names := map[string]bool{}
	for _, c := range slices.Concat(p.Before.Classes(p.ChangedFiles()), p.After.Classes(p.ChangedFiles())) {
		other := p.ClassCounterpart(c)
		if other == nil {
			names[c.Name] = true
		}
		for _, m := range c.Methods {
			if other == nil || !slices.ContainsFunc(other.Methods, func(o *Method) bool { return o.Name == m.Name }) {
				names[m.Name] = true
			}
		}
	}
	return names
}
