package source

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
)

// Becomes reports whether now is was, or one of its successors.
func (c *Change) Becomes(was, now Target) bool {
	switch {
	case was.Is(now):
		return was.Exists()
	case was.Def == nil || !now.IsKind(was.Def.Kind):
		return false
	case was.Def.Kind == project.Module:
		return c.moduleBecomes(was.Def, now.Def)
	}
	return slices.ContainsFunc(c.successorsWith(was.Def, now.Def), func(d *project.Def) bool {
		return PlaceOf(d) == PlaceOf(now.Def)
	})
}

// DefBecomes is [Change.Becomes] for definitions, which may be nil.
func (c *Change) DefBecomes(was, now *project.Def) bool {
	return c.Becomes(Target{Def: was}, Target{Def: now})
}

func (c *Change) moduleBecomes(old, now *project.Def) bool {
	left := c.New.At(old)
	isCode := func(d *project.Def) bool { return d.Kind != project.Variable }
	switch {
	case c.Old.At(old) == nil || left != nil && slices.ContainsFunc(left.Declarations(), isCode):
		return false
	case slices.ContainsFunc(c.Moves(old.Path), func(m Move) bool { return m.To.Path == now.Path }):
		return true
	case left != nil || !c.IsAdded(now):
		return false
	}
	from, isPackage := strings.CutSuffix(old.Path, "/__init__.py")
	wentAlong := func(m Move) bool { return strings.HasPrefix(m.To.Path, path.Dir(now.Path)+"/") }
	return isPackage && slices.ContainsFunc(c.Old.Modules, func(m *project.Def) bool {
		return strings.HasPrefix(m.Path, from+"/") && slices.ContainsFunc(c.Moves(m.Path), wentAlong)
	}) || len(old.Declarations()) == 0 && c.Likeness(c.Bag(old), c.Bag(now)) >= 0.8
}

// Move is a definition, and a successor of it in another file.
type Move struct{ From, To *project.Def }

// Moves lists the functions, classes and variables that left a file.
func (c *Change) Moves(file string) []Move {
	moves, known := c.moves[file]
	if module := c.Old.Get(Place{File: file}); !known && module != nil {
		for _, d := range Descendants(module) {
			for _, successor := range c.Successors(d) {
				if successor.Path != file {
					moves = append(moves, Move{d, successor})
				}
			}
		}
		c.moves[file] = moves
	}
	return moves
}

// Renamed reports whether any function, class or variable called old is now called now.
func (c *Change) Renamed(old, now string) bool {
	c.Checkpoint()
	return old != now && slices.ContainsFunc(c.Old.named[old], func(d *project.Def) bool {
		return slices.ContainsFunc(c.Successors(d), func(s *project.Def) bool { return s.Name == now })
	})
}

func (c *Change) moduleRenamed(old, now string) bool {
	return slices.ContainsFunc(c.Old.named[old], func(d *project.Def) bool {
		return d.Kind == project.Module &&
			slices.ContainsFunc(c.New.named[now], func(m *project.Def) bool { return c.DefBecomes(d, m) })
	})
}

// ChangesOwner reports whether a member left its class, or a function joined one.
func (c *Change) ChangesOwner(old, now *project.Def) bool {
	if isTopLevel(old) || isTopLevel(now) || old.Parent == nil || now.Parent == nil {
		return isTopLevel(old) != isTopLevel(now)
	}
	return PlaceOf(old.Parent) != PlaceOf(now.Parent) && !c.DefBecomes(c.Old.At(old.Parent), c.New.At(now.Parent))
}

// Follows reports whether the dotted name now is the way to reach what old reached.
func (c *Change) Follows(old, now string) bool {
	was, is := c.Old.Resolve(old), c.New.Resolve(now)
	if !c.Becomes(was, is) {
		return false
	}
	parent := project.Parent(old)
	if owner := c.Old.Resolve(parent); owner.IsKind(project.Class) && was.Def != nil {
		// Two classes may inherit one method, and it is not the same on both.
		return c.Becomes(owner, c.New.Resolve(project.Parent(now))) || c.ChangesOwner(was.Def, is.Def)
	}
	// A package that stops exporting a name breaks its users, wherever the name can still be had.
	if !strings.HasSuffix(c.Old.FileOf(parent), "/__init__.py") || c.New.FileOf(parent) == "" ||
		c.Old.FileOf(old) != "" {
		return true
	}
	exported := slices.ContainsFunc(c.Old.ModuleNamed(parent).Imported(project.Last(old)), func(from string) bool {
		return c.Old.FileOf(topOf(from)) != ""
	})
	return !exported || c.New.ModulePart(now) == parent
}

// FollowsTarget is [Change.Follows] for what a mock replaces, which is a name in the module that uses it.
func (c *Change) FollowsTarget(old, now string) bool {
	for ; old != "" && now != "" && old != now; old, now = project.Parent(old), project.Parent(now) {
		was, is := c.Old.Resolve(old), c.New.Resolve(now)
		if c.Becomes(was, is) && (c.Follows(old, now) && (!was.Is(is) || c.IsBroken(old)) || c.userMoved(old, now)) {
			return true
		}
		if project.Last(old) != project.Last(now) {
			break
		}
	}
	return false
}

// userMoved reports whether code that used a name went to the other module.
func (c *Change) userMoved(old, now string) bool {
	module, to := c.Old.ModulePart(old), c.New.FileOf(c.New.ModulePart(now))
	return module != old && slices.ContainsFunc(c.Moves(c.Old.FileOf(module)), func(m Move) bool {
		return m.To.Path == to && c.mentionsOf(m.From)[topOf(old[len(module)+1:])]
	})
}
