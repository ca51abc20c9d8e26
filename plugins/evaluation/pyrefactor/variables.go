package pyrefactor

import (
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// renameLocal judges Rename Parameter and Rename Variable.
func (t *trial) renameLocal() error {
	kind, has := "parameter", (*project.Def).HasParam
	if t.Type == lang.RenameVariable {
		kind, has = "variable", func(d *project.Def, name string) bool { return slices.Contains(d.Vars, name) }
	}
	if !has(t.target, t.Name) {
		return fmt.Errorf("%s has no %s %s in the baseline", t.target, kind, t.Name)
	}
	if t.target.HasParam(t.NewName) || slices.Contains(t.target.Vars, t.NewName) {
		return fmt.Errorf("%s already uses the name %s in the baseline", t.target, t.NewName)
	}
	now, err := t.survivor(t.target)
	if err != nil {
		return err
	}
	if has(now, t.NewName) && (now.Binds(t.Name) || slices.Contains(now.Vars, t.Name)) {
		// A comprehension's variable of the same name is another variable, and may stay.
		if t.target.Binds(t.Name) && !now.Binds(t.Name) {
			return t.finishLocal(now)
		}
		return reject(reasonOldNameRemains, "%s has %s, but still binds %s too.", t.target, t.NewName, t.Name)
	}
	for _, l := range detect.Locals(t.target, now) {
		if l.Type != t.Type || l.OldName != t.Name {
			continue
		}
		if l.NewName != t.NewName {
			return reject(reasonWrongName, "The %s %s is now named %s, not %s.", kind, t.Name, l.NewName, t.NewName)
		}
		return t.finishLocal(now)
	}
	if has(now, t.NewName) {
		if err := t.finishLocal(now); err != nil {
			return err
		}
	}
	return reject(reasonNotFound, "%s has no %s %s that is used as %s was.", t.target, kind, t.NewName, t.Name)
}

func (t *trial) extractVariable() error {
	if len(t.region) > 1 {
		return fmt.Errorf("option code must be one expression for %s", t.Type)
	}
	now, err := t.survivor(t.target)
	if err != nil {
		return err
	}
	nearest := reject(reasonNotFound, "%s has no new variable that is read where its value used to be written out.",
		t.target)
	for _, l := range detect.Locals(t.target, now) {
		switch {
		case l.Type != lang.ExtractVariable || l.Wrapped:
		case t.region != nil && !t.region.heldBy(l, t.target, now):
			nearest = reject(reasonWrongCode,
				"The new variable %s does not hold the expression of line %d of the original.", l.NewName,
				t.region[0].Line)
		case t.NewName != "" && l.NewName != t.NewName:
			nearest = reject(reasonWrongName, "The extracted variable is named %s, not %s.", l.NewName, t.NewName)
		default:
			if err := t.checkSameBody(now); err != nil {
				return err
			}
			return t.accept(now, "", l.NewName)
		}
	}
	return nearest
}
