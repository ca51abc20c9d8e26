package pyrefactor

import (
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// counterpart returns the definition of tree that has d's file and name, or nil.
func counterpart(tree *project.Tree, d *project.Def) *project.Def {
	module, err := tree.Module(d.Path)
	if err != nil {
		return nil
	}
	return d.Counterpart(module)
}

func (t *trial) isNew(d *project.Def) bool { return counterpart(t.before, d) == nil }

// successor returns what a definition of the baseline is now, or nil. The patch may have renamed or moved it.
// The matching parses every changed file, so it is asked last.
func (t *trial) successor(old *project.Def) *project.Def {
	if now := counterpart(t.after, old); now != nil {
		return now
	}
	return t.matched()[old]
}

// matched gives each paired definition of the changed files its other self, in both directions.
func (t *trial) matched() map[*project.Def]*project.Def {
	if t.partner == nil {
		t.partner = map[*project.Def]*project.Def{}
		for _, p := range t.change.Match().Pairs {
			if old, now := t.before.Def(p.Before), t.after.Def(p.After); old != nil && now != nil {
				t.partner[old], t.partner[now] = now, old
			}
		}
	}
	return t.partner
}

// survivor is the successor of a definition that the task does not do away with.
func (t *trial) survivor(old *project.Def) (*project.Def, error) {
	if _, err := t.optionalModule(old.Path); err != nil {
		return nil, err
	}
	d := t.successor(old)
	if d == nil || d.Kind != old.Kind {
		return nil, reject(reasonTargetMissing, "%s is no longer defined in %s.", old, old.Path)
	}
	if _, err := t.module(d.Path); err != nil {
		return nil, err
	}
	if d.Shadowed() && !old.Shadowed() {
		return nil, reject(reasonShadowed, "%s is bound to something else later in %s.", d, d.Path)
	}
	return d, nil
}

// withOtherRenames returns code of the baseline as it reads after the patch's renames of definitions,
// and of the fields of the target's class.
func (t *trial) withOtherRenames(code, now lang.Bag) lang.Bag {
	renamed := lang.Bag{}
	renamed.Add(code, 1)
	follow := func(oldName, newName string) {
		from, to := lang.NameKey(oldName), lang.NameKey(newName)
		if weight := min(renamed[from]-now[from], now[to]-renamed[to]); weight > 0 {
			renamed[from] -= weight
			renamed[to] += weight
		}
	}
	for _, p := range t.change.Match().Pairs {
		if p.Refactoring != "" {
			follow(p.Before.Name, p.After.Name)
		}
	}
	if home := t.successor(t.target.Parent); home != nil {
		for from, to := range lang.RenamedFields(t.target.Parent.FieldValues(), home.FieldValues()) {
			follow(from, to)
		}
	}
	return renamed
}
