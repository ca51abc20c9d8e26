package pyrefactor

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// checkCallersFollow requires that whatever used the target now uses moved. As long as moved is
// in use, a caller may have been rewritten to do without it, but not to use a copy or the old name.
func (t *trial) checkCallersFollow(moved *project.Def) error {
	var rewritten error
	for _, caller := range t.callers() {
		now := moved.Find(strings.TrimPrefix(strings.TrimPrefix(caller.Qual, t.target.Qual), "."))
		if !caller.Within(t.target) {
			now = t.successor(caller)
		}
		if now == nil || uses(now, moved) || t.usesLeftWithDefinitions(caller, moved) {
			continue
		}
		// What has the caller's name now may be another function.
		if renamed := t.matched()[caller]; renamed != nil && uses(renamed, moved) {
			continue
		}
		rewritten = reject(reasonNotCalled, "%s in %s used %s, and does not use %s.", caller, caller.Path, t.target,
			moved)
		if t.usesStandIn(now, moved) || !hasNewUse(caller, now) {
			return rewritten
		}
	}
	if rewritten != nil &&
		!slices.ContainsFunc(t.changedModules(), func(m *project.Def) bool { return uses(m, moved) }) {
		return rewritten
	}
	return nil
}

// usesLeftWithDefinitions reports whether caller used the target only in the decorators, defaults or
// bases of its definitions, and each of those is gone, or uses moved in its new place.
func (t *trial) usesLeftWithDefinitions(caller, moved *project.Def) bool {
	owners := headers(caller)
	return !slices.ContainsFunc(caller.Refs, func(ref *project.Ref) bool {
		if ref.Node.Kind == pyast.Import || !t.mayMean(ref, t.target) {
			return false
		}
		if owners[ref.Node] == nil {
			return true
		}
		now := t.successor(owners[ref.Node])
		return now != nil && !headerUses(now, moved)
	})
}

// headers gives the definition in scope for each node that is written in it, but outside its body.
func headers(scope *project.Def) map[*pyast.Node]*project.Def {
	owners := map[*pyast.Node]*project.Def{}
	for _, d := range scope.Defs {
		walkHeader(d, func(n *pyast.Node) { owners[n] = d })
	}
	return owners
}

func walkHeader(d *project.Def, visit func(*pyast.Node)) {
	d.Node.Walk(func(n *pyast.Node) bool {
		visit(n)
		return n != d.Body
	})
}

func headerUses(d, used *project.Def) bool {
	inHeader := map[*pyast.Node]bool{}
	walkHeader(d, func(n *pyast.Node) { inHeader[n] = true })
	return slices.ContainsFunc(d.Parent.Refs, func(ref *project.Ref) bool {
		return inHeader[ref.Node] && ref.Means(used)
	})
}

// uses reports whether code in scope, other than an import, uses d.
func uses(scope, d *project.Def) bool {
	var found bool
	eachRef(scope, func(ref *project.Ref) {
		found = found || ref.Node.Kind != pyast.Import && (scope.Within(d) || !ref.In.Within(d)) &&
			(ref.Means(d) || ref.Name == d.Name && unresolved(ref))
	})
	return found
}

// usesStandIn reports whether scope uses something else by the target's old name, or a new copy of it.
func (t *trial) usesStandIn(scope, moved *project.Def) bool {
	var found bool
	seen := map[*project.Def]bool{nil: true, moved: true}
	eachRef(scope, func(ref *project.Ref) {
		if d := ref.Resolve().Def; !found && !seen[d] {
			seen[d] = true
			found = d.Name == t.target.Name ||
				d.Kind == moved.Kind && t.isNew(d) && project.Likeness(t.target, d) >= minKept && !uses(d, moved)
		}
	})
	return found
}

// hasNewUse reports whether now uses a name that was did not.
func hasNewUse(was, now *project.Def) bool {
	names := map[string]bool{}
	eachRef(was, func(ref *project.Ref) { names[ref.Name] = true })
	var found bool
	eachRef(now, func(ref *project.Ref) {
		found = found || !names[ref.Name] && !ref.Node.Local && ref.Node.Kind != pyast.Import
	})
	return found
}
