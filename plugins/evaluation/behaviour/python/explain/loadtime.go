package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// machineState matches what differs from one installation to the next.
var machineState = lazy.Regexp(`^(os\.(environ|getenv|name|sep|pathsep|linesep|cpu_count|uname)|` +
	`sys\.(platform|version|version_info|hexversion|implementation|maxsize|byteorder|flags)|` +
	`platform|sysconfig|locale|shutil\.which|importlib\.(metadata|util))(\.|$)`)

// dependsOnMachine reports whether loading a unit may give its names other values elsewhere. Running sees only those
// that they get here.
func (u *unit) dependsOnMachine(depth int) bool {
	isSkipped := func(n *pyast.Node) bool {
		_, isDecided := u.decide(n, 0)
		return isDecided || n.Kind == pyast.Lambda || n.Kind == pyast.Hint
	}
	return slices.ContainsFunc(pyast.Nodes(isSkipped, u.node), func(n *pyast.Node) bool {
		at := u.usage().of[n]
		switch {
		case isSkipped(n):
			return false
		case n.Kind == pyast.If, n.Kind == tryStatement, n.Kind == pyast.Ternary, n.Kind == pyast.Boolean:
			return u.kind != function // A function's branches can be run.
		case at == nil || at.store:
			return false
		}
		m := u.denote(n)
		return machineState().MatchString(m.foreign) || m.symbol != nil && depth < maxDepth &&
			slices.ContainsFunc(m.symbol.units, func(by *unit) bool {
				return by != u && (by.kind == variable || by.kind == statement ||
					by.kind == function && at.call() != nil) && by.dependsOnMachine(depth+1)
			})
	})
}

const onlyHere = "what it binds may depend on the machine, and only this one can be tried"

// checkChoices keeps running from settling what only one tree has, if that depends on the machine.
func (c *comparison) checkChoices() {
	for _, u := range slices.Concat(c.now.units(c.changed), c.old.units(c.changed)) {
		if len(c.partners[u]) == 0 && (u.kind == variable || u.kind == statement) && !c.isOpen(u) && !c.settles(u) &&
			u.dependsOnMachine(0) {
			c.doubt(u, onlyHere)
		}
	}
}

// checkReadTimes looks for a setting that a function read on each call, and that is now read once, or the reverse.
func (c *comparison) checkReadTimes(p pair) {
	old, now := c.settingsRead(p.old), c.settingsRead(p.now)
	for _, sides := range [][2]readTimes{{old, now}, {now, old}} {
		for _, id := range sortedKeys(sides[0].onCall) {
			if sides[1].onLoad[id] && !sides[0].onLoad[id] {
				c.suspect(p, "%s is read when the module is loaded in only one of the two", sides[0].onCall[id])
			}
		}
	}
}

// readTimes has the IDs of the settings that a function depends on. onCall leads to their names.
type readTimes struct {
	onCall map[string]string
	onLoad map[string]bool
}

func (c *comparison) settingsRead(f *unit) readTimes {
	type visit struct {
		*unit
		isLoading bool
	}
	times, todo := readTimes{map[string]string{}, map[string]bool{}}, []visit{{f, false}}
	for i := 0; i < len(todo); i++ {
		u := todo[i]
		for _, n := range u.usage().uses {
			if n.hint || n.local || n.store || n.node.Kind == pyast.Import {
				continue
			}
			m, isLoading := u.origin(n), u.isLoading || !n.deferred
			if isSetting := c.isSetting(u.unit, n.node, m); isSetting && isLoading {
				times.onLoad[c.id(m)] = true
			} else if isSetting {
				times.onCall[c.id(m)] = n.node.Text
			}
			next := visit{m.symbol.as(variable), false}
			if callee := m.symbol.as(function); callee != nil && n.call() != nil && (isLoading || c.isAlone(m.symbol)) {
				next = visit{callee, isLoading}
			}
			if next.unit != nil && !slices.Contains(todo, next) {
				todo = append(todo, next)
			}
		}
	}
	return times
}

// origin is what a use stands for. Unlike denote, it stops at the module's own alias, and finds a class's member.
func (u *unit) origin(n *use) meaning {
	m := u.denote(n.node)
	if own := u.module().top().symbols[n.node.Text]; n.node.Kind == pyast.Name && own.isAlias() &&
		m.symbol.as(variable) != nil {
		return meaning{symbol: own}
	} else if !m.known() && n.node.Kind == pyast.Attribute {
		return meaning{symbol: new(resolver).inherited(u.receivers(n.node), n.node.Text)}
	}
	return m
}

// isSetting reports whether what a name stands for may be set or changed once its module is loaded.
func (c *comparison) isSetting(u *unit, n *pyast.Node, m meaning) bool {
	s := m.symbol
	if s == nil {
		return m.foreign != "" && !u.isFixedForeign(n, m) && !isQuiet(m.foreign) ||
			processState[m.foreign] && !strings.HasPrefix(m.foreign, "builtins.")
	}
	v := s.as(variable)
	return s.isSetAgain() || v != nil && v.loggerName() == "" && !c.isAlone(s) && !v.isType(v.value(), 0) &&
		(s.isPublic() || v.module() != u.module() || !v.isFrozen(v.value(), 0))
}
