package rewrite

import (
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// longUnit is the number of spellings or lines past which a diff takes its short cut.
const longUnit = 2000

var (
	identifier = lazy.Regexp(`^[\pL_][\pL\pN\pM_]*$`)
	// reserved names mean something to the runner. No rename may turn a name into one.
	reserved = lazy.Regexp(
		`^(assert|fail|xfail|skip|pytest|collect_ignore|__test__|setUp|tearDown|setup_|teardown_)`)
)

// names follows imports, references, attributes, mock targets and names in strings.
type names struct {
	*Rewrite
	// offered has the dotted names in the patch's form of the file, and gained the spellings that are new there.
	offered     []string
	gained      []spelling
	ours        []spelling
	occurrences map[*Unit]occurrences
	// looksUpNames is true if the file passes a variable where an attribute's name goes, as in getattr(module, name).
	looksUpNames bool

	successors map[string]string
	// rebound has what imports stand for now, and uses the same for each use of one.
	rebound map[*project.Import]string
	uses    map[*pyast.Node]string
}

func newNames(r *Rewrite) *names {
	n := &names{
		Rewrite: r, occurrences: map[*Unit]occurrences{}, successors: map[string]string{},
		rebound: map[*project.Import]string{}, uses: map[*pyast.Node]string{},
	}
	read := func(f *File) (all []spelling) {
		for _, u := range f.Units {
			n.occurrences[u] = occurrencesIn(u)
			all = append(all, n.occurrences[u].spellings...)
		}
		return all
	}
	var theirs []spelling
	for _, f := range r.homes {
		theirs, n.offered = append(theirs, read(f)...), append(n.offered, f.Paths()...)
	}
	slices.Sort(n.offered)
	n.offered, n.ours = slices.Compact(n.offered), read(r.file)
	n.gained = surplus(theirs, n.ours)
	n.looksUpNames = slices.ContainsFunc(source.Code(r.file.Module.Node), func(call *pyast.Node) bool {
		return nameArgument(call) != nil && nameArgument(call).Kind == pyast.Name
	})
	return n
}

func (n *names) follow(u *Unit) {
	ours, theirs := n.occurrences[u], n.occurrences[n.pairs[u]].spellings
	if lost := surplus(ours.spellings, theirs); len(lost) > 0 {
		// A test that was dropped or cut up follows the rest of its file.
		gained := append(surplus(theirs, ours.spellings), n.gained...)
		for _, h := range source.Diff(n.change, ours.spellings, theirs, longUnit) {
			for i := h.Old.Start; i < h.Old.End; i++ {
				if slices.Contains(lost, ours.spellings[i]) && n.replaced[ours.nodes[i]] == nil {
					n.change.Checkpoint()
					n.followSpelling(u, ours.spellings[i], ours.nodes[i], gained)
				}
			}
		}
	}
	n.markStale(u)
}

func (n *names) followSpelling(u *Unit, old spelling, at *pyast.Node, gained []spelling) {
	find := func(fits func(spelling) bool) string {
		if i := slices.IndexFunc(gained, fits); i >= 0 {
			return gained[i].value
		}
		return ""
	}
	mayBeTarget := func(s spelling) bool { return s.role == mockTarget || s.role == text }
	switch old.role {
	case mockTarget:
		if now := find(func(s spelling) bool {
			return mayBeTarget(s) && strings.Contains(s.value, ".") && n.change.FollowsTarget(old.value, s.value)
		}); now != "" {
			n.putTarget(at, old.value, now)
			n.accept(u, "mock_target")
		} else {
			n.followReference(u, at, old.value)
		}
	case reference:
		n.followReference(u, at, old.value)
		if n.replaced[at] == nil {
			n.followLookup(u, at, old.value)
		}
	case text:
		now := find(func(s spelling) bool { return mayBeTarget(s) && n.change.FollowsText(old.value, s.value, true) })
		if now != "" && n.texts.String(u.FullName, old.value, now, n.looksUpNames) {
			n.putString(at, now)
			n.accept(u, "string")
		}
	default:
		// An attribute of a reference that resolves is followed as part of that.
		if n.change.Old.Resolve(n.file.Path(at)).Exists() {
			return
		}
		if now := find(func(s spelling) bool { return s.role == old.role && n.isRenamed(old, s.value) }); now != "" {
			n.putName(old, at, now)
			n.accept(u, "name")
		}
	}
}

func (n *names) isRenamed(old spelling, now string) bool {
	return (n.change.Renamed(old.value, now) || old.role == keyword && n.change.ParameterRenamed(old.value, now)) &&
		identifier().MatchString(now) && (reserved().MatchString(old.value) || !reserved().MatchString(now))
}

func (n *names) putName(old spelling, at *pyast.Node, now string) {
	n.spellings[at] = [][2]string{{old.value, now}}
	switch {
	case old.role == global:
		// The source may look the name up here, while the other tests still use the old one.
		if !n.file.Binds(now) && !looksLikeTest(now) {
			n.appended = append(n.appended, now+" = "+old.value)
		}
	case at.IsDefinition() || at.Kind == pyast.Keyword:
		n.renamed[at] = now
	default:
		n.replaced[at] = node(at.Kind, now, at.Kids...)
	}
}

func looksLikeTest(name string) bool { return strings.HasPrefix(strings.ToLower(name), "test") }

func (n *names) putString(at *pyast.Node, now string) {
	n.replaced[at], n.spellings[at] = node(at.Kind, now), nil
	had, has := source.DottedName().FindAllString(at.Text, -1), source.DottedName().FindAllString(now, -1)
	for i := range min(len(had), len(has)) {
		n.spellings[at] = append(n.spellings[at], [2]string{had[i], has[i]})
	}
}

func (n *names) putTarget(at *pyast.Node, old, now string) {
	if at.Kind != pyast.Call {
		n.replaced[at] = n.reference(now, n.file.Source(at))
		return
	}
	owner := at.Kids[1]
	if project.Parent(old) != project.Parent(now) {
		n.replaced[owner] = n.reference(project.Parent(now), n.file.Source(owner))
	}
	n.replaced[nameArgument(at)] = node(pyast.String, project.Last(now))
}

// followReference replaces the longest part of a.b.c that has a successor.
func (n *names) followReference(u *Unit, at *pyast.Node, old string) {
	for ; at.Kind == pyast.Attribute; at, old = at.Kids[0], project.Parent(old) {
		now := n.successor(old)
		if now == "" {
			continue
		}
		if project.Parent(now) == project.Parent(old) {
			n.replaced[at] = node(pyast.Attribute, project.Last(now), at.Kids[0])
		} else {
			n.replaced[at] = n.reference(now, n.file.Source(at))
		}
		n.spellings[at] = [][2]string{{project.Last(old), project.Last(now)}}
		n.accept(u, "name")
		return
	}
}

// followLookup follows getattr(module, name) where all the names that the file spells went to one new owner.
func (n *names) followLookup(u *Unit, at *pyast.Node, old string) {
	was := n.change.Old.Resolve(old).Def
	if was == nil || !slices.ContainsFunc(u.nodes, func(call *pyast.Node) bool {
		last := len(call.Kids) - 1
		return call.Callee() == "getattr" && last > 0 && call.Kids[1] == at &&
			(call.Kids[last].Kind != pyast.String || call.Kids[last].Text == "")
	}) {
		return
	}
	members := source.Filter(was.Declarations(), func(d *project.Def) bool {
		return slices.Contains(n.ours, spelling{text, d.Name})
	})
	for _, owner := range n.offered {
		successor := func(d *project.Def) *project.Def { return n.change.New.Resolve(owner + "." + d.Name).Def }
		if len(members) == 0 || slices.ContainsFunc(members, func(d *project.Def) bool {
			return source.PlaceOf(d) == source.PlaceOf(successor(d)) || !n.change.DefBecomes(d, successor(d))
		}) {
			continue
		}
		n.replaced[at] = n.reference(owner, n.file.Source(at))
		if callee := source.SignatureOf(successor(members[0])); callee != nil && callee.NeedsInstance {
			n.replaced[at] = call(n.replaced[at])
		}
		n.accept(u, "name")
		return
	}
}
