package explain

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

type parameter struct {
	name string
	node *pyast.Node
	// value is the default, or nil.
	value                       *pyast.Node
	stars                       int
	keywordOnly, positionalOnly bool
}

type signature []parameter

func signatureOf(n *pyast.Node) (s signature) {
	keywordOnly := false
	for _, p := range n.Kids[0].Kids {
		name := strings.TrimLeft(p.Text, "*")
		stars := len(p.Text) - len(name)
		switch name {
		case "/":
			for i := range s {
				s[i].positionalOnly = true
			}
		case "":
		default:
			s = append(s, parameter{name: name, node: p, value: p.Default(), stars: stars, keywordOnly: keywordOnly})
		}
		keywordOnly = keywordOnly || stars > 0
	}
	return s
}

// signature leaves out a method's self.
func (u *unit) signature() signature {
	if u.isMethod() {
		return signatureOf(u.node)[1:]
	}
	return signatureOf(u.node)
}

// spelling is equal for functions that are called alike.
func (u *unit) spelling() string {
	if u == nil || u.kind != function {
		return ""
	}
	return fmt.Sprint(u.node.Kids[0].Hash(), u.isMethod())
}

func (s signature) find(name string) *parameter {
	if i := slices.IndexFunc(s, func(p parameter) bool { return p.name == name }); i >= 0 {
		return &s[i]
	}
	return nil
}

func (s signature) starred(stars int) *parameter {
	if i := slices.IndexFunc(s, func(p parameter) bool { return p.stars == stars }); i >= 0 {
		return &s[i]
	}
	return nil
}

func (p parameter) isPositional() bool { return p.stars == 0 && !p.keywordOnly }

func spreads(call *pyast.Node) bool {
	return slices.ContainsFunc(call.Kids, func(n *pyast.Node) bool {
		return n.Kind == pyast.Splat || n.Kind == pyast.DictSplat
	})
}

// bind names the parameter that takes each argument of a call without stars, or says why the call does not fit.
func (s signature) bind(call *pyast.Node) (taken []string, problem string) {
	for i, argument := range call.Kids[1:] {
		var p *parameter
		switch {
		case argument.Kind == pyast.Keyword:
			if p = s.find(argument.Text); p == nil || p.stars > 0 || p.positionalOnly {
				p = s.starred(2)
			}
			problem = "has no parameter " + argument.Text
		case i < len(s) && s[i].isPositional():
			p = &s[i]
		default:
			p, problem = s.starred(1), "takes fewer arguments"
		}
		if p == nil {
			return nil, problem
		}
		if p.stars == 0 && slices.Contains(taken, p.name) {
			return nil, "gets two values for " + p.name
		}
		taken = append(taken, p.name)
	}
	for _, p := range s {
		if p.stars == 0 && p.value == nil && !slices.Contains(taken, p.name) {
			return nil, "needs an argument for " + p.name
		}
	}
	return taken, ""
}

// accepts reports whether every call that fitted an old signature means the same to this one, defaults aside.
func (s signature) accepts(old signature) bool {
	for i, was := range old {
		is := s.find(was.name)
		if was.stars > 0 {
			is = s.starred(was.stars)
		}
		if is == nil || is.stars != was.stars || was.value != nil && is.value == nil ||
			is.positionalOnly && !was.positionalOnly ||
			was.isPositional() && (i >= len(s) || is != &s[i] || !is.isPositional()) {
			return false
		}
	}
	return !slices.ContainsFunc(s, func(p parameter) bool {
		return old.find(p.name) == nil && p.stars == 0 && (p.value == nil || p.isPositional() && old.starred(1) != nil)
	})
}

// matchParameters leads from each new parameter to its old self, or to "".
func matchParameters(p pair) map[string]string {
	old, now, names := signatureOf(p.old.node), signatureOf(p.now.node), map[string]string{}
	// A self is matched with a self, or with a plain parameter in its place.
	switch surplus := len(old) - len(now); {
	case p.old.isMethod() && p.now.isMethod(),
		p.old.usesReceiver() && surplus <= 0 && old.find(now[0].name) == nil:
		names[now[0].name], old, now = old[0].name, old[1:], now[1:]
	case p.old.isMethod() && !p.old.usesReceiver() && now.find(old[0].name) == nil:
		old = old[1:]
	case p.now.isMethod() && !p.now.usesReceiver() && old.find(now[0].name) == nil:
		names[now[0].name], now = "", now[1:]
	}
	lost := slices.DeleteFunc(slices.Clone(old), func(p parameter) bool { return now.find(p.name) != nil })
	fresh := slices.DeleteFunc(slices.Clone(now), func(p parameter) bool { return old.find(p.name) != nil })
	for _, is := range now {
		names[is.name] = is.name
	}
	for i, is := range fresh {
		names[is.name] = ""
		if len(lost) == len(fresh) && lost[i].stars == is.stars {
			names[is.name] = lost[i].name
		}
	}
	return names
}

// keepsNames reports whether two functions have parameters of the same names.
func keepsNames(p pair) bool {
	old, now := p.old.signature(), p.now.signature()
	return len(old) == len(now) &&
		!slices.ContainsFunc(old, func(was parameter) bool { return now.find(was.name) == nil })
}

// parameterNames is as [flow.Code.Parameters], for a function of either tree.
func (c *comparison) parameterNames(u *unit) map[string]string {
	if len(c.partners[u]) == 0 || c.partners[u][0].kind != function {
		return nil
	}
	return c.sharedParameters(c.pairOf(u, c.partners[u][0]), u)
}

func (c *comparison) sharedParameters(p pair, u *unit) map[string]string {
	names := matchParameters(p)
	if u == p.old {
		shared := map[string]string{}
		for _, was := range signatureOf(u.node) {
			shared[was.name] = ""
		}
		for _, name := range names {
			shared[name] = name
		}
		delete(shared, "")
		names = shared
	}
	if flag := c.logFlag(p); flag != "" {
		names[flag] = ""
	}
	return names
}

// checkSignature compares what callers outside the tree depend on. Those inside are compared on their own.
func (c *comparison) checkSignature(p pair) {
	old, now, names := signatureOf(p.old.node), signatureOf(p.now.node), matchParameters(p)
	var order []int
	for _, is := range now {
		was := old.find(names[is.name])
		if was == nil {
			if is.value != nil && !p.now.isPlain(is.value) {
				c.doubt(p.now, "the default of %s may have effects", is.name)
			}
			continue
		}
		if was.isPositional() && is.isPositional() {
			order = append(order, was.node.Start)
		}
		c.checkParameter(p, *was, is)
	}
	if p.now.signature().accepts(p.old.signature()) && p.now.isMethod() == p.old.isMethod() {
		return
	}
	c.finding(p.now).provisional = true
	if c.isWithReference() && p.now.symbol.isInterface() && p.old.name() == p.now.name() &&
		!p.now.signature().accepts(p.old.signature()) && (keepsNames(p) && slices.IsSorted(order) ||
		c.atBaseline(p.old).spelling() == p.old.spelling()) {
		c.suspect(p, "it refuses or misreads calls that the reference solution takes")
	}
	if c.isOpen(p.now) && keepsNames(p) && slices.IsSorted(order) {
		return
	}
	isCalledUnseen := p.now.registers() || p.now.module().isLoaded() && p.now.symbol.isPublic() ||
		p.now.in.class != nil && p.now.name() != "__init__" && len(p.now.in.class.outsideBases()) > 0 &&
			!isPrivate(p.now.name())
	keepsPlaces := len(old) == len(now) &&
		len(order) == len(slices.DeleteFunc(old, func(p parameter) bool { return !p.isPositional() }))
	isOperator := isDunder(p.now.name()) && p.now.name() != "__init__"
	if isCalledUnseen || isOperator && (!keepsPlaces || !slices.IsSorted(order)) {
		c.doubt(p.now, "its parameters changed, and code that was not read may call it")
	} else if !slices.IsSorted(order) && p.now.symbol.isPublic() && len(c.usersOf(p.now.symbol)) == 0 {
		c.suspect(p, "its parameters changed places, and no caller shows that to be meant")
	}
}

// checkParameter compares one with its old self. Running may never leave it out, so it cannot vouch for a public one.
func (c *comparison) checkParameter(p pair, was, is parameter) {
	report := c.leave
	if p.now.symbol.isPublic() {
		report = c.suspect
	}
	switch {
	case was.stars != is.stars:
		report(p, "the parameter %s is of another kind", is.name)
	case was.value == nil:
	case is.value == nil && (p.now.symbol.isPublic() || !p.old.isPlain(was.value)):
		report(p, "%s lost its default", is.name)
	case is.value != nil && !c.equalExpressions(p, was.value, is.value):
		// The tests do call a function of the baseline, and running varies those calls.
		if first := c.atBaseline(p.old); first != nil && signatureOf(first.node).find(was.name) != nil {
			report = c.leave
		}
		report(p, "%s has another default", is.name)
	}
}

// atBaseline returns the baseline's function in the place of one of the older tree, or nil.
func (c *comparison) atBaseline(old *unit) *unit {
	if !c.isWithReference() {
		return old
	}
	for _, u := range c.baseline.module(old.module().path).allUnits() {
		if u.kind == function && u.symbol.key() == old.symbol.key() {
			return u
		}
	}
	return nil
}
