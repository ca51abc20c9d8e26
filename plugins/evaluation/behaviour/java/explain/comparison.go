package explain

import (
	"context"
	"fmt"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// comparison finds where the patched tree may not do what an older one does: the baseline or the reference solution.
type comparison struct {
	old, now *tree
	// baseline is the comparison with that, if this one is with the reference solution.
	baseline *comparison
	// uncompiled says why there are no classes to read, if there are none.
	uncompiled string
	// unread says why equal classes may not make an equal product, if they may not.
	unread string

	findings []*finding
	// equal has the patched methods that were shown to equal older ones.
	equal map[cf.Ref]bool
	// moves has each pair under both its methods.
	moves map[*cf.Method]*move
	// oldFields leads from a patched field to the one that it was before it was renamed or moved.
	oldFields map[*cf.Field]*cf.Field
	// used has the methods of only one side that the methods of both reach. called has those taken by name.
	used, called map[*cf.Method]bool
	// successors leads from a method that is gone to the new ones that its callers use.
	successors map[*cf.Method][]*cf.Method
}

// finding is something that reading does not settle.
type finding struct {
	// key is the same for findings on one thing in both comparisons.
	key, why string
	places   []place
	// file is set in place of those for a finding on all of one.
	file string
	// old and now are set if it is about their bodies. Running them can settle it if isRunnable.
	old, now   *cf.Method
	isRunnable bool
}

func (r *reader) newComparison(old *version, uncompiled string) *comparison {
	c := &comparison{
		old: r.newTree(old), now: r.newTree(r.patched), uncompiled: uncompiled, equal: map[cf.Ref]bool{},
		moves: map[*cf.Method]*move{}, oldFields: map[*cf.Field]*cf.Field{}, used: map[*cf.Method]bool{},
		called: map[*cf.Method]bool{}, successors: map[*cf.Method][]*cf.Method{},
	}
	c.old.other, c.now.other, c.old.isOld, c.unread = c.now, c.old, true, r.compiler.Unread()
	return c
}

func (r *reader) compare(ctx context.Context, old *version, uncompiled string) *comparison {
	c := r.newComparison(old, uncompiled)
	c.run(ctx)
	return c
}

func (c *comparison) report(key string, at []place, format string, args ...any) *finding {
	f := &finding{key: key, places: at, why: fmt.Sprintf(format, args...)}
	c.findings = append(c.findings, f)
	return f
}

func (c *comparison) reportFile(name, why string) { c.report(name, nil, "%s", why).file = name }

func (c *comparison) run(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	var sources []string
	for _, name := range differing(c.old.version, c.now.version) {
		switch {
		case !isCompiled(name):
			c.reportFile(name, "it is not the code of a class, so its effect is not known")
		case c.old.classes == nil || c.now.classes == nil:
			c.reportFile(name, c.uncompiled)
		default:
			sources = append(sources, name)
		}
	}
	if len(sources) == 0 {
		return
	}
	c.load(sources)
	c.pairFields()
	gone, added := c.old.alone(), c.now.alone()
	c.pairMethods(ctx, gone, added)
	for _, class := range c.now.declared() {
		if old := c.old.own[class.Name]; old != nil {
			c.checkClass(old, class)
			c.checkBodies(ctx, old, class)
		}
	}
	c.checkLoneClasses()
	c.checkAdded(ctx, added)
	c.checkGone(ctx, gone)
	for _, name := range sources {
		c.checkAnnotations(name)
		if c.unread != "" {
			c.reportFile(name, c.unread)
		}
	}
}

// load reads the classes of the changed sources, and of those whose meaning they may have changed.
func (c *comparison) load(changed []string) {
	sources := slices.Concat(changed, c.old.classes.Recompiled(), c.now.classes.Recompiled())
	slices.Sort(sources)
	for _, name := range slices.Compact(sources) {
		if IsTest(name) || !isCompiled(name) {
			continue
		}
		for _, t := range []*tree{c.old, c.now} {
			classes, problem := t.load(name)
			if f := t.file(name); len(classes) == 0 && problem == "" && f != nil && slices.Contains(changed, name) {
				problem = "the build does not compile it"
			}
			if problem != "" {
				c.reportFile(name, problem)
			}
			for _, class := range classes {
				t.own[class.Name] = class
			}
		}
	}
}

// alone lists the methods of the source that only this side has. Static initialisers are compared in any case.
func (t *tree) alone() (methods []*cf.Method) {
	for _, class := range t.declared() {
		for _, m := range class.Methods {
			if !m.IsGlue() && m.Name != cf.Initialiser && t.twin(m) == nil {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// renamed leads from the patched tree's names to the older ones.
func (c *comparison) renamed() map[string]string {
	names := map[string]string{}
	name := func(m *cf.Member) string { return dotted(m.Class.Name) + "#" + m.Name }
	for _, p := range c.moves {
		names[name(&p.now.Member)] = name(&p.old.Member)
	}
	for now, old := range c.oldFields {
		names[name(&now.Member)] = name(&old.Member)
	}
	for now, old := range names {
		if now == old {
			delete(names, now)
		}
	}
	return names
}
