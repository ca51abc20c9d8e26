package explain

import (
	"context"
	"maps"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

// maxOpenings is how often two bodies are read again, with more of the methods that they call in place.
const maxOpenings = 8

func (c *comparison) checkBodies(ctx context.Context, old, now *cf.Class) {
	for _, m := range now.Methods {
		if twin := c.now.twin(m); twin != nil && m.Name != cf.Initialiser {
			c.checkDeclaration(twin, m)
			if len(m.Code) > 0 && len(twin.Code) > 0 {
				c.checkBody(ctx, twin, m)
			}
		}
	}
	c.checkBody(ctx, initialiser(old), initialiser(now))
}

// initialiser makes an empty one for a class that has none.
func initialiser(class *cf.Class) *cf.Method {
	if m := class.Method(cf.Initialiser, "()V"); m != nil {
		return m
	}
	return &cf.Method{
		Member: cf.Member{Class: class, Access: cf.Static, Name: cf.Initialiser, Descriptor: "()V"},
		Code:   []cf.Instruction{{Op: cf.Return}},
	}
}

func (c *comparison) checkBody(ctx context.Context, old, now *cf.Method) {
	var first, second strings.Builder
	if (linker{tree: c.old, comparison: c}).spell(old, &first, 0) &&
		(linker{tree: c.now, comparison: c}).spell(now, &second, 0) && first.String() == second.String() {
		c.equal[now.Ref()] = true
		return
	}
	p := &move{old: old, now: now}
	c.noteUses(p)
	if p.result = c.prove(ctx, p); !p.result.Equal {
		c.reportBodies(p)
	}
}

// noteUses records the helpers of two methods that stand for each other.
func (c *comparison) noteUses(p *move) {
	olds, news := c.old.reach(p.old)[1:], c.now.reach(p.now)[1:]
	for _, m := range slices.Concat(olds, news) {
		c.used[m] = true
	}
	for _, m := range olds {
		c.successors[m] = append(c.successors[m], news...)
	}
}

// prove tries the ways of reading calls, each of which is sound. If all fail, it returns the plainest one's result.
func (c *comparison) prove(ctx context.Context, p *move) (first flow.Result) {
	for _, byName := range []bool{false, true} {
		a := attempt{byName: byName, opened: map[cf.Ref]bool{}}
		hasMoved := false
		for range maxOpenings {
			result := flow.Compare(ctx, flow.Question{Fields: p.fields, Sides: [2]flow.Side{
				{Program: linker{c.old, c, a}, Method: p.old},
				{Program: linker{c.now, c, a}, Method: p.now, Inputs: p.inputs},
			}})
			if result.Equal {
				maps.Copy(c.called, result.Called)
				c.equal[p.now.Ref()] = true
				return result
			} else if first.Why == "" {
				first = result
			}
			for m := range result.Inlined {
				hasMoved = hasMoved || c.moves[m] != nil
			}
			if !c.openMore(a, result.Blocking) {
				if a.trustsGenerics || !result.MetCast {
					break
				}
				a.trustsGenerics = true
			}
		}
		if !hasMoved {
			break
		}
	}
	return first
}

func (c *comparison) openMore(a attempt, blocking []*cf.Method) bool {
	before := len(a.opened)
	for _, m := range blocking {
		t := c.now
		if c.old.Class(m.Class.Name) == m.Class {
			t = c.old
		}
		if twin := t.twin(m); t.canOpen(m) && (twin == nil || t.other.canOpen(twin)) {
			a.opened[m.Ref()] = true
		}
	}
	return len(a.opened) > before
}

func (c *comparison) reportBodies(p *move) {
	olds, news := c.old.reach(p.old), c.now.reach(p.now)
	var at []place
	for _, m := range news {
		at = append(at, c.now.placesOf(m)...)
	}
	for _, m := range olds {
		at = append(at, c.old.placesOf(m)...)
	}
	f := c.report(p.now.Ref().String(), at, "%s: %s", title(p.now), p.result.Why)
	f.old, f.now = p.old, p.now
	if p.result.Unobservable {
		return
	}
	unseen := c.unseen(p, olds, news)
	if f.isRunnable = unseen == ""; !f.isRunnable {
		f.why += ", and differs in " + unseen
	}
}

// title names a method for a person.
func title(m *cf.Method) string {
	switch m.Name {
	case cf.Constructor:
		return "the constructor of " + simple(m.Class.Name)
	case cf.Initialiser:
		return "the static initialiser of " + simple(m.Class.Name)
	}
	return m.Name
}
