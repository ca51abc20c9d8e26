package detect

import (
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// minUnnamedPart is how many members a new class must take over if the old one
// does not name it, as when it is passed in or chosen by configuration.
const minUnnamedPart = 2

func (d *diff) findExtractedClasses() {
	classes := d.added[project.Class]
	for _, p := range d.pairs {
		if p.before.Kind != project.Class || len(classes) == 0 {
			continue
		}
		named := Collaborators(p.after)
		for _, class := range classes {
			if !d.afford(10 * (len(d.bag(p.before)) + len(d.bag(class)))) {
				return
			}
			// A member that the class now inherits was pulled up.
			moved := len(slices.DeleteFunc(MovedMembers(p.before, p.after, class), func(name string) bool {
				return !p.after.Binds(name) && p.after.Lookup(name).Status != project.Missing
			}))
			related := p.after.Inherits(class) || class.Inherits(p.after)
			if moved > 0 && slices.Contains(named, class) || moved >= minUnnamedPart && !related {
				d.report(lang.ExtractClass, p.before, class)
			}
		}
	}
}

// Collaborators lists the classes that the code of class names, but for its relatives.
func Collaborators(class *project.Def) []*project.Def {
	var out []*project.Def
	seen := map[*project.Def]bool{class: true}
	class.WalkLive(nil, func(scope *project.Def) {
		for _, ref := range scope.Refs {
			other := ref.Resolve().Def
			if other == nil || other.Kind != project.Class || seen[other] {
				continue
			}
			seen[other] = true
			if !class.Inherits(other) && !other.Inherits(class) {
				out = append(out, other)
			}
		}
	})
	return out
}

// MovedMembers names the methods and fields that went, under the same name but
// for leading underscores, from a class to part. A method may stay as a delegate.
func MovedMembers(before, after, part *project.Def) []string {
	var out []string
	for _, method := range before.Defs {
		moved := memberLike(part, method.Name)
		if method.Kind != project.Function || method.Name == "__init__" || moved == nil ||
			project.Likeness(method, moved) < lang.MinMoved {
			continue
		}
		if left := after.Member(method.Name); left == nil ||
			moved.Code(nil).ShareIn(method.Code(nil).Minus(left.Code(nil))) >= minPurity {
			out = append(out, method.Name)
		}
	}
	for _, field := range before.Fields() {
		gone := !after.Binds(field) || after.Member(field) != nil
		if gone && slices.ContainsFunc(spellings(field), part.Binds) {
			out = append(out, field)
		}
	}
	return out
}

func spellings(name string) []string {
	if name[0] == '_' {
		return []string{name, name[1:]}
	}
	return []string{name, "_" + name}
}

func memberLike(class *project.Def, name string) *project.Def {
	for _, spelling := range spellings(name) {
		if member := class.Member(spelling); member != nil {
			return member
		}
	}
	return nil
}
