package pyrefactor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"assay/plugins/lang/python/project"
)

var errNoMove = errors.New("options newFile and newClass name the place where the target already is")

func (t *trial) isMove() bool {
	return cmp.Or(t.NewFile, t.File) != t.File || t.NewClass != t.target.Parent.Qual
}

func (t *trial) destination() string {
	if t.NewClass != "" {
		return fmt.Sprintf("class %s of %s", t.NewClass, cmp.Or(t.NewFile, t.File))
	}
	return cmp.Or(t.NewFile, t.File)
}

// relocate judges every type that gives a function or a class another name, another place, or both.
func (t *trial) relocate() error {
	name, scope := cmp.Or(t.NewName, t.target.Name), t.target.Parent.Qual
	if t.NewFile != "" || t.NewClass != "" {
		scope = t.NewClass
		if !t.isMove() {
			return errNoMove
		}
	}
	if taken, err := t.before.Module(cmp.Or(t.NewFile, t.File)); err == nil && taken.Find(scope).Member(name) != nil {
		return fmt.Errorf("%s already defines %s in the baseline", t.destination(), name)
	}
	if t.NewName == t.target.Name {
		return fmt.Errorf("option newName is the name that %s already has", t.target)
	}
	if _, err := t.optionalModule(t.File); err != nil {
		return err
	}
	module, err := t.optionalModule(cmp.Or(t.NewFile, t.File))
	if err != nil {
		return err
	}
	home, away := t.successor(t.target.Parent), module.Find(scope)
	if t.NewFile == "" && t.NewClass == "" {
		away = home
	}
	moved := away.Member(name)
	if moved == nil || moved.Kind != t.target.Kind {
		return t.whyAbsent(home, name)
	}
	if _, err := t.module(moved.Path); err != nil {
		return err
	}
	if moved.Shadowed() && !t.target.Shadowed() {
		return reject(reasonShadowed, "%s is bound to something else later in %s.", moved, moved.Path)
	}
	same := t.isSame(t.target, moved)
	if left := home.Member(t.target.Name); !same && left != nil && left != moved {
		return reject(reasonNotFound, "%s is still in %s, and %s in %s is other code.", t.target, t.File, moved,
			moved.Path)
	}
	if t.keepsOldName(home, moved) {
		return reject(reasonOldNameRemains, "%s is still defined in %s.", t.target, t.File)
	}
	if !same {
		return reject(reasonBodyChanged, "%s in %s shares only %s of its code with the original %s.", moved,
			moved.Path, percent(project.Likeness(t.target, moved)), t.target)
	}
	if err := t.checkReferences(moved); err != nil {
		return err
	}
	if err := t.checkCallersFollow(moved); err != nil {
		return err
	}
	if err := t.checkUsesOfHeir(home, moved); err != nil {
		return err
	}
	return t.accept(moved, "", "")
}

// optionalModule is nil for a file that does not exist: moving or inlining may empty one.
func (t *trial) optionalModule(path string) (*project.Def, error) {
	m, err := t.after.Module(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, rejectFile(path, err)
	}
	return m, nil
}

// whyAbsent says what became of a target that is not where it was asked to be.
func (t *trial) whyAbsent(home *project.Def, name string) error {
	if home.Member(t.target.Name) != nil {
		return reject(reasonNotFound, "%s is still where it was, and %s has no definition of %s.", t.target,
			t.destination(), name)
	}
	var best *project.Def
	bestShare, original := minKept, t.target.Code(nil)
	size := original.Size()
	for _, module := range t.changedModules() {
		module.Walk(func(d *project.Def) bool {
			if d.Kind == t.target.Kind && t.isNew(d) {
				code := d.Code(nil)
				if share := code.Common(original) / max(size, code.Size(), 1); share > bestShare {
					best, bestShare = d, share
				}
			}
			return true
		})
	}
	switch {
	case best == nil:
		return reject(reasonTargetMissing, "%s is gone, and %s does not define %s.", t.target, t.destination(), name)
	case best.Name != name:
		return reject(reasonWrongName, "%s is now named %s, not %s.", t.target, best.Name, name)
	}
	return reject(reasonWrongDestination, "%s is now %s in %s, which is not the requested place.", t.target, best,
		best.Path)
}
