package explain

import (
	"context"
	"maps"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// checkDeclaration compares all but the bodies of a method that both sides have.
func (c *comparison) checkDeclaration(old, now *cf.Method) {
	report := func(why string) { c.report(now.Ref().String(), c.now.placesOf(now), "%s %s", title(now), why) }
	const free = visible | cf.Private | cf.Final | cf.Varargs | cf.Synchronized
	changed := old.Access ^ now.Access
	isRespelt := old.Generics != now.Generics || !slices.Equal(old.Throws, now.Throws) || changed.Is(cf.Varargs)
	switch {
	case changed&^free != 0:
		report("has other modifiers")
	case effective(old.Annotations) != effective(now.Annotations):
		report("has other annotations")
	case (isNarrower(now.Access, old.Access) || changed.Is(now.Access&cf.Final) || isRespelt) && c.isAPI(&old.Member):
		report("is declared in another way to code outside the project")
	case old.IsVirtual() != now.IsVirtual() && (c.old.isInFamily(old) || c.now.isInFamily(now)):
		report("may now override another method or be overridden, or no longer")
	case changed.Is(cf.Public) && (c.old.isProperty(old) || c.now.isProperty(now)):
		report("may be found by reflection, as a property")
	}
	if changed.Is(visible|cf.Private) && old.IsVirtual() && now.IsVirtual() && c.now.crossesPackages(now) {
		report("may now be overridden from another package, or no longer")
	}
}

func isNarrower(a, b cf.Access) bool {
	return b.Is(cf.Public) && !a.Is(cf.Public) || b.Is(visible) && !a.Is(visible)
}

// isInFamily reports whether a method overrides another, or is overridden.
func (t *tree) isInFamily(m *cf.Method) bool {
	return m.IsVirtual() && (t.isOverridden(m) || t.Missing(m.Class.Name) != "" ||
		slices.ContainsFunc(append([]string{m.Class.Name}, t.subclasses(m.Class.Name)...), func(class string) bool {
			return slices.ContainsFunc(t.Lineage(class), func(super string) bool {
				theirs := t.Class(super).Method(m.Name, m.Descriptor)
				return super != m.Class.Name && theirs != nil && theirs.IsVirtual()
			})
		}))
}

// crossesPackages reports whether a subclass in another package has a method like m.
func (t *tree) crossesPackages(m *cf.Method) bool {
	return slices.ContainsFunc(t.subclasses(m.Class.Name), func(class string) bool {
		return t.loaded[class].Method(m.Name, m.Descriptor) != nil && packageOf(class) != packageOf(m.Class.Name)
	})
}

// isAPI reports whether code outside the project may rely on an old member. None relies on what only the
// reference solution has, unless that takes the place of one that it removes.
func (c *comparison) isAPI(m *cf.Member) bool {
	if !c.old.isExposed(m) {
		return false
	} else if c.baseline == nil {
		return true
	}
	was := c.baseline.old.Class(m.Class.Name)
	if was.Method(m.Name, m.Descriptor) != nil || was.Field(m.Name, m.Descriptor) != nil {
		return true
	}
	return c.referenceRemovesAPI()
}

func (c *comparison) referenceRemovesAPI() bool {
	if slices.Contains(slices.Collect(maps.Values(c.old.changed)), nil) {
		return true // It deletes a file.
	}
	for name, theirs := range c.old.own {
		if was := c.baseline.old.Class(name); was != nil && slices.ContainsFunc(was.Methods, func(m *cf.Method) bool {
			return m.Is(visible) && theirs.Method(m.Name, m.Descriptor) == nil
		}) {
			return true
		}
	}
	return false
}

// checkLone checks what could find a method that only one side has, other than a call of it.
func (c *comparison) checkLone(ctx context.Context, t *tree, m *cf.Method) {
	report := func(why string) { c.report(m.Ref().String(), t.placesOf(m), "%s %s", title(m), why) }
	isInKeptClass := t.other.own[m.Class.Name] != nil
	switch file := t.naming(&m.Member); {
	case m.Is(cf.Native):
		report("is native")
	case slices.Contains(calledByJVM, m.Name) && (isInKeptClass || t.isOld):
		report("is called by the JVM, which finds it by its name")
	case file != "":
		report("is named in " + file)
	case m.IsVirtual() && t.isIntercepted(m.Class):
		report("is in a class whose calls a framework may wrap, as in a transaction")
	case !isInKeptClass:
	case m.Name == cf.Constructor && !m.Is(cf.Private) && !t.isOld:
		report("is new, and may be found by reflection")
	case m.Is(cf.Abstract) && t.isExposed(&m.Member):
		report("is abstract, so classes outside the project may have to change")
	case t.isProperty(m):
		report("may be found by reflection, as a property")
	case m.Name != cf.Constructor && !m.Is(cf.Private):
		c.checkDispatch(ctx, t, m)
	}
}

// checkDispatch compares what each class runs for a method that one side adds to it or to a supertype.
func (c *comparison) checkDispatch(ctx context.Context, t *tree, m *cf.Method) {
	report := func(why string) { c.report(m.Ref().String(), t.placesOf(m), "%s %s", m.Name, why) }
	tried := map[[2]*cf.Method]bool{}
	for _, class := range append([]string{m.Class.Name}, t.subclasses(m.Class.Name)...) {
		ref := cf.Ref{Class: class, Name: m.Name, Descriptor: m.Descriptor}
		old, now := c.old.Method(ref), c.now.Method(ref)
		switch missing := t.Missing(class); {
		case missing != "" && m.IsVirtual():
			report("may override a method of " + dotted(missing) + ", which cannot be read")
			return
		case old == nil || now == nil || old.Ref() == now.Ref() || old.Is(cf.Private|cf.Abstract) || now.Is(cf.Private),
			t.isInPlace(class), tried[[2]*cf.Method{old, now}]:
		case len(old.Code) == 0 || len(now.Code) == 0 || old.Is(cf.Static) != now.Is(cf.Static) ||
			!c.prove(ctx, &move{old: old, now: now}).Equal:
			report("changes which code " + simple(class) + " runs for it, by overriding or no longer")
			return
		default:
			tried[[2]*cf.Method{old, now}] = true
			c.noteUses(&move{old: old, now: now})
			c.used[old], c.used[now] = true, true
		}
	}
}

func (c *comparison) checkAdded(ctx context.Context, added []*cf.Method) {
	for _, m := range added {
		c.checkLone(ctx, c.now, m)
		if p := c.moves[m]; p != nil {
			c.noteUses(p)
		}
	}
}

// checkGone lets a method go if it was moved, if its callers have its code now, or if nothing could call it.
func (c *comparison) checkGone(ctx context.Context, gone []*cf.Method) {
	for _, m := range gone {
		c.checkLone(ctx, c.old, m)
	}
	for _, m := range gone {
		report := func(why string) { c.report(m.Ref().String(), c.old.placesOf(m), "%s %s", title(m), why) }
		inherited := c.now.Method(m.Ref())
		isInherited := inherited != nil && !inherited.Is(cf.Private) && m.Name != cf.Constructor &&
			inherited.Class.Name != m.Class.Name
		switch p := c.moves[m]; {
		case p != nil && !p.result.Equal && (c.called[m] || !c.used[m] || c.isAPI(&m.Member)):
			c.reportBodies(p)
		case isInherited || !c.isAPI(&m.Member):
		case c.old.isOverridden(m):
			report("is gone, and subclasses override it")
		case p != nil && m.Is(cf.Static) && !maps.Equal(c.old.started(m), c.now.started(p.now)):
			report("is moved, so a call from outside the project runs other static initialisers")
		case p != nil && (c.used[p.now] || c.now.isExposed(&p.now.Member)):
		case !c.used[m] || m.Name == cf.Constructor:
			report("is gone, and code outside the project may use it")
		default:
			// Its callers show only the part of it that they use.
			for _, next := range c.successors[m] {
				if next.Is(visible) && !next.Class.Anonymous && c.moves[next] == nil && next.Name != cf.Constructor {
					report("is gone, and was not shown to equal " + next.Name + " for code outside the project")
					break
				}
			}
		}
	}
}
