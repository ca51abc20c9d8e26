package pyrefactor

import (
	"cmp"
	"slices"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// keepsOldName reports whether the target's old scope still offers it, or something new, under the old name.
func (t *trial) keepsOldName(home, moved *project.Def) bool {
	old := t.target.Name
	if !home.Binds(old) {
		return false
	}
	holder := home.Lookup(old).Def
	if holder == moved {
		// The old module may import what it lost, since its own code may need it.
		return moved.Name != old || home != moved.Parent && !home.Imports(old)
	}
	return t.heirWas(holder, moved) == nil
}

// heirWas returns what holder, which has the target's old name now, was in the baseline.
// That is nil unless it is another definition, which only got the name because it became free.
func (t *trial) heirWas(holder, moved *project.Def) *project.Def {
	if holder == nil || holder.Name != t.target.Name {
		return nil // The old name is an alias.
	}
	if twin := t.hiddenTwin(); twin != nil && holder.Parent == t.successor(twin.Parent) &&
		isCloser(holder, twin, t.target) && t.isSame(twin, holder) && !uses(holder, moved) {
		return twin
	}
	was := cmp.Or(t.matched()[holder], counterpart(t.before, holder))
	switch {
	case was == nil || was == t.target || !t.isSame(was, holder):
		return nil
	case was.Name != t.target.Name && moved.Name != t.target.Name:
		return was
	case was.Parent == t.target.Parent || uses(holder, moved) || !isCloser(holder, was, t.target):
		return nil // It is a part of the target, or serves as its wrapper or its copy.
	}
	return was
}

func isCloser(d, to, than *project.Def) bool {
	return project.Likeness(to, d) > project.Likeness(than, d)
}

// hiddenTwin returns an earlier definition that the target merely overwrote, as a test with a repeated name does.
// An overload, a part of a property, or a version in a branch belongs to the target and must go with it.
func (t *trial) hiddenTwin() *project.Def {
	scope := t.target.Parent
	for _, d := range slices.Backward(scope.Defs[:slices.Index(scope.Defs, t.target)]) {
		if d.Name != t.target.Name {
			continue
		}
		if slices.Contains(scope.Body.Kids, d.Node) && slices.Contains(scope.Body.Kids, t.target.Node) &&
			d.Accessor() == "" && !d.Decorated("overload") && !namesItselfInHeader(t.target) {
			return d
		}
		break
	}
	return nil
}

func namesItselfInHeader(d *project.Def) bool {
	var found bool
	walkHeader(d, func(n *pyast.Node) { found = found || n.Is(pyast.Name, d.Name) })
	return found
}

// checkUsesOfHeir finds a use that was left on the old name, and so leads to the definition that has it now.
func (t *trial) checkUsesOfHeir(home, moved *project.Def) error {
	if !home.Binds(t.target.Name) {
		return nil
	}
	heir := home.Lookup(t.target.Name).Def
	if heir == moved {
		return nil
	}
	was := t.heirWas(heir, moved)
	for _, caller := range t.callers() {
		now := cmp.Or(t.matched()[caller], counterpart(t.after, caller))
		if caller == t.target {
			now = moved
		}
		if now != nil && countUses(now, heir) > countUses(caller, was) &&
			countUses(now, moved) < countUses(caller, t.target) {
			return reject(reasonStaleReference, "%s in %s still uses the name %s, which is now another definition's.",
				now, now.Path, t.target.Name)
		}
	}
	return nil
}

func countUses(scope, d *project.Def) int {
	var count int
	for _, ref := range scope.Refs {
		if ref.Node.Kind != pyast.Import && ref.Means(d) {
			count++
		}
	}
	return count
}
