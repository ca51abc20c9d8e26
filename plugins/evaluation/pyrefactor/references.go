package pyrefactor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// builtinMethods are names that an object of unknown class may well have from str, list, dict, set or a file.
var builtinMethods = strings.Fields(`add append clear close copy count decode discard encode endswith extend find flush
	format get index insert items join keys lower pop popitem read readline remove replace reverse send setdefault sort
	split startswith strip update upper values write`)

func eachRef(d *project.Def, visit func(*project.Ref)) {
	d.Walk(func(scope *project.Def) bool {
		for _, ref := range scope.Refs {
			visit(ref)
		}
		return true
	})
}

func (t *trial) ignored(file string) bool {
	return slices.ContainsFunc(t.IgnoreReferences, func(pattern string) bool {
		match, _ := path.Match(pattern, file) // checkValues has refused bad patterns.
		return match
	})
}

// users returns the baseline's modules that mention the target's name.
func (t *trial) users() []*project.Def {
	if t.mentions == nil {
		t.mentions = []*project.Def{t.target.Root()}
		for _, file := range t.before.Mentioning(t.target.Name) {
			if m, err := t.before.Module(file); err == nil && file != t.File && !t.ignored(file) {
				t.mentions = append(t.mentions, m)
			}
		}
		t.unique = t.target.Parent.Kind == project.Class && !slices.Contains(builtinMethods, t.target.Name) &&
			!strings.HasSuffix(t.target.Name, "__")
		for _, m := range t.mentions {
			m.Walk(func(d *project.Def) bool {
				t.unique = t.unique && (d == t.target.Parent || d.Kind == project.Function ||
					!d.Binds(t.target.Name) && !d.Declares(t.target.Name))
				return t.unique
			})
		}
	}
	return t.mentions
}

// mayMean reports whether ref stands for d, a version of the target. On an
// object of unknown class, a method's name counts if nothing else has it.
func (t *trial) mayMean(ref *project.Ref, d *project.Def) bool {
	return ref.Means(d) || t.unique && ref.Name == d.Name && unresolved(ref) && !isOnOtherObject(ref)
}

// callers lists the scopes of the baseline that use the target, other than by importing it.
func (t *trial) callers() []*project.Def {
	var out []*project.Def
	for _, module := range t.users() {
		module.Walk(func(scope *project.Def) bool {
			if slices.ContainsFunc(scope.Refs, func(ref *project.Ref) bool {
				return ref.Node.Kind != pyast.Import && t.mayMean(ref, t.target)
			}) {
				out = append(out, scope)
			}
			return true
		})
	}
	return out
}

// eachMention visits the modules of the workspace that mention a name.
// One that does not load counts against the patch only if the patch touched it.
func (t *trial) eachMention(name string, visit func(*project.Def) error) error {
	changed := map[string]bool{}
	for _, file := range t.changed {
		changed[file] = true
	}
	for _, file := range t.after.Mentioning(name) {
		if t.ignored(file) {
			continue
		}
		module, err := t.after.Module(file)
		if err == nil {
			err = visit(module)
		} else if _, was := t.before.Module(file); changed[file] && was == nil {
			err = rejectFile(file, err)
		} else {
			if !t.after.Spent() {
				t.unsearched = append(t.unsearched, fmt.Sprintf("%s: %v", file, err))
			}
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkReferences looks in the whole workspace for what still relies on the
// target's old name or place. moved is what the target became, if anything.
func (t *trial) checkReferences(moved *project.Def) error {
	used := map[string]bool{t.File: true}
	for _, module := range t.users() {
		eachRef(module, func(ref *project.Ref) {
			used[module.Path] = used[module.Path] || ref.Name == t.target.Name && t.mayMean(ref, t.target)
		})
	}
	for _, module := range t.users() {
		// A file that was renamed is still a user.
		if used[module.Path] && t.change.After.File(module.Path) == nil && t.matched()[module] != nil {
			used[t.matched()[module].Path] = true
		}
	}
	return t.eachMention(t.target.Name, func(module *project.Def) error {
		var found error
		module.Walk(func(scope *project.Def) bool {
			if found == nil {
				found = t.leftover(scope, moved, used[module.Path])
			}
			return found == nil
		})
		return found
	})
}

// leftover checks one scope. used says whether its file used the target before.
func (t *trial) leftover(scope, moved *project.Def, used bool) error {
	old := t.target.Name
	renamed := moved == nil || moved.Name != old
	if renamed && moved != nil && scope.Binds(old) {
		if scope.Lookup(old).Def == moved && !t.wasVariable(scope) {
			return reject(reasonOldNameRemains, "%s keeps %s as an alias of %s.", scope.Path, old, moved)
		}
		if t.Type == lang.RenameMethod && scope.Member(old) != nil && scope.Inherits(moved.Parent) {
			return reject(reasonStaleReference, "%s in %s still overrides the old name.", scope.Member(old), scope.Path)
		}
	}
	// A method's name is too often a keyword or a field as well, as in size=box.size.
	if renamed && moved != nil && scope.Kind == project.Module && t.target.Parent.Kind == project.Module {
		// What had the old name as its key before may keep it.
		was := counterpart(t.before, scope)
		if was != nil &&
			filings(scope.Body, old, moved.Name) > filings(was.Body, old, old)+filings(was.Body, old, moved.Name) {
			return reject(reasonOldNameRemains, "%s makes %s available as %s.", scope.Path, moved, old)
		}
	}
	for _, ref := range scope.Refs {
		if ref.Name == old && (moved == nil || !isAbove(ref, moved.Parent)) &&
			t.dangles(ref, renamed || moved.Parent.Kind != project.Class, used) {
			return reject(reasonStaleReference, "Line %d of %s still refers to the old %s.", ref.Node.Line,
				scope.Path, t.target)
		}
	}
	// After a move the name still exists, and a string may well mean it in its new place.
	if used && scope.Kind == project.Module && (renamed ||
		scope.Path == t.File && t.target.Parent.Kind == project.Module) && scope.Lookup(old).Status == project.Missing {
		if n := nameInString(scope.Body, old, t.target.Parent.Kind == project.Class); n != nil {
			return reject(reasonStaleReference, "Line %d of %s still names %s in a string that is looked up.",
				n.Line, scope.Path, old)
		}
	}
	return nil
}

// wasVariable reports whether the target's name was a variable of scope already,
// as in size = self.size. One that passes a module's function on is an alias.
func (t *trial) wasVariable(scope *project.Def) bool {
	was, name := counterpart(t.before, scope), t.target.Name
	if !was.Binds(name) || was.Imports(name) || was.Member(name) != nil {
		return false
	}
	return scope.Kind == project.Function || scope.Kind == project.Module && t.target.Parent.Kind == project.Class
}

// formerly returns the baseline's use that is written like ref, or nil. It is
// in the same scope, or else in the target, whose code may have gone anywhere.
func (t *trial) formerly(ref *project.Ref) *project.Ref {
	var found *project.Ref
	match := func(was *project.Ref) {
		if found == nil && was.Node.Hash() == ref.Node.Hash() {
			found = was
		}
	}
	if scope := counterpart(t.before, ref.In); scope != nil {
		for _, was := range scope.Refs {
			match(was)
		}
	}
	eachRef(t.target, match)
	return found
}

// isNamesake reports whether ref led to nothing in the baseline either, as a
// built-in function or a library's attribute does. A mixin may still mean the target.
func (t *trial) isNamesake(ref *project.Ref) bool {
	was := t.formerly(ref)
	if was == nil || was.Resolve().Status != project.Missing {
		return false
	}
	for class := was.In; class != nil && was.Node.Kind == pyast.Attribute; class = class.Parent {
		if t.target.Parent.Inherits(class) {
			return false
		}
	}
	return true
}

// dangles reports whether ref lost its meaning. noMethod says that no class has the old name any more.
func (t *trial) dangles(ref *project.Ref, noMethod, used bool) bool {
	switch ref.Resolve().Status {
	case project.Missing:
		// In a file that never used the target, a bare name is a builtin or an older mistake.
		return used && !t.isNamesake(ref) || ref.Node.Kind != pyast.Name && counterpart(t.before, ref.In.Root()) == nil
	case project.Unknown:
		return noMethod && t.unique && !isOnOtherObject(ref) ||
			used && t.target.Parent.Kind == project.Module && t.lostItsFile(ref)
	case project.Foreign:
		return used && t.lostItsFile(ref)
	default:
		return false
	}
}

// lostItsFile reports whether ref, which leads nowhere, is into the target's file, which the patch deleted.
func (t *trial) lostItsFile(ref *project.Ref) bool {
	if counterpart(t.after, t.target.Root()) != nil {
		return false
	}
	was := t.formerly(ref)
	return ref.Node.Kind == pyast.Import || was != nil && was.Means(t.target)
}

// filings counts the places that store what is named value under key: as an
// attribute, an item, an entry of a dictionary or a keyword argument.
func filings(body *pyast.Node, key, value string) int {
	var count int
	body.Walk(func(n *pyast.Node) bool {
		var under, what *pyast.Node
		switch n.Kind {
		case pyast.Keyword:
			under, what = n, n.Kids[0]
		case pyast.Assign, "pair":
			if under, what = n.Kids[0], n.Kids[1]; under.Kind == pyast.Subscript {
				under = under.Kids[1]
			}
		default:
			return true
		}
		if under.Text == key && under.Kind != pyast.Name &&
			(what.Is(pyast.Name, value) || what.Is(pyast.Attribute, value)) {
			count++
		}
		return true
	})
	return count
}

// nameInString finds name where Python treats a string as a name: in __all__, __getattr__, getattr and setattr.
// An object in a local variable is taken to have the name only if that is a class's member.
func nameInString(body *pyast.Node, name string, member bool) *pyast.Node {
	var found *pyast.Node
	body.Walk(func(n *pyast.Node) bool {
		var candidates []*pyast.Node
		switch {
		case (n.Kind == pyast.Assign || n.Kind == pyast.Augment) && n.Kids[0].Is(pyast.Name, "__all__"):
			candidates = n.Kids[1].Kids
		case n.Is(pyast.Func, "__getattr__"):
			n.Walk(func(inner *pyast.Node) bool {
				candidates = append(candidates, inner)
				return true
			})
		case n.Kind == pyast.Call && len(n.Kids) > 2 &&
			(n.Kids[0].Is(pyast.Name, "getattr") || n.Kids[0].Is(pyast.Name, "setattr")):
			if member || !n.Kids[1].Local {
				candidates = n.Kids[2:3]
			}
		}
		if i := slices.IndexFunc(candidates, func(c *pyast.Node) bool { return c.Is(pyast.String, name) }); i >= 0 &&
			found == nil {
			found = candidates[i]
		}
		return found == nil
	})
	return found
}
