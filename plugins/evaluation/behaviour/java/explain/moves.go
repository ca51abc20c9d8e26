package explain

import (
	"context"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

// How many new methods are tried as the partner of one that is gone, and in how many ways each.
const (
	maxCandidates = 12
	maxMappings   = 8
)

// move is an old method and the patched one that stands for it.
type move struct {
	old, now *cf.Method
	// inputs has, for each of now's, the index of old's that it is. A higher number is for one that is new.
	// It is nil if they are the same.
	inputs []int
	// fields has the new inputs that were fields of old's receiver.
	fields map[int]*cf.Field
	// isCallable is true if a call of one can be taken for a call of the other.
	isCallable bool
	result     flow.Result
}

// shared lists the inputs of one of the methods that the other has too, in the old one's order.
func (p *move) shared(m *cf.Method) []int {
	indexes := []int{}
	for i := range p.old.Inputs() {
		if at := slices.Index(p.inputs, i); at >= 0 && m == p.old {
			indexes = append(indexes, i)
		} else if at >= 0 {
			indexes = append(indexes, at)
		}
	}
	return indexes
}

// pairMethods finds the methods that were moved or renamed: first those that keep their names, then the others.
func (c *comparison) pairMethods(ctx context.Context, gone, added []*cf.Method) {
	c.pairEquals(ctx, gone, added, true)
	// One that keeps its name and its parameters is the same method, even if its body differs or equals another's.
	for _, old := range gone {
		for _, now := range added {
			if c.moves[old] == nil && c.moves[now] == nil && mayPair(old, now) && old.Name == now.Name &&
				old.Descriptor == now.Descriptor {
				c.pairByParameters(ctx, old, now)
			}
		}
	}
	c.pairEquals(ctx, gone, added, false)
}

func (c *comparison) pairEquals(ctx context.Context, gone, added []*cf.Method, keepsName bool) {
	for _, old := range gone {
		var candidates []*cf.Method
		for _, now := range added {
			if c.moves[now] == nil && (old.Name == now.Name) == keepsName && mayPair(old, now) {
				candidates = append(candidates, now)
			}
		}
		distance := func(m *cf.Method) int { return max(len(m.Code)-len(old.Code), len(old.Code)-len(m.Code)) }
		slices.SortStableFunc(candidates, func(a, b *cf.Method) int { return distance(a) - distance(b) })
		if c.moves[old] == nil {
			c.pairEqual(ctx, old, candidates[:min(len(candidates), maxCandidates)])
		}
	}
}

func mayPair(old, now *cf.Method) bool {
	_, before := cf.Signature(old.Descriptor)
	_, after := cf.Signature(now.Descriptor)
	return before == after && len(old.Code) > 0 && len(now.Code) > 0 &&
		old.Name != cf.Constructor && now.Name != cf.Constructor
}

func (c *comparison) pairEqual(ctx context.Context, old *cf.Method, candidates []*cf.Method) {
	for _, now := range candidates {
		for _, p := range c.mappings(old, now) {
			// It is taken for true while it is tried, so that a method may call itself.
			c.moves[old], c.moves[now] = p, p
			if p.result = c.prove(ctx, p); p.result.Equal {
				return
			}
			delete(c.moves, old)
			delete(c.moves, now)
		}
	}
}

// pairByParameters pairs two methods of one descriptor. Their receivers are the same only if their classes allow it.
func (c *comparison) pairByParameters(ctx context.Context, old, now *cf.Method) {
	p := &move{old: old, now: now}
	olds, news := len(old.Inputs()), len(now.Inputs())
	for i := range news {
		p.inputs = append(p.inputs, i+olds-news)
	}
	if !now.Is(cf.Static) && (old.Is(cf.Static) || !c.isSameInput(old, 0, now, 0)) {
		p.inputs[0] = olds
	}
	p.isCallable = p.usesOnlyShared()
	c.moves[old], c.moves[now] = p, p
	p.result = c.prove(ctx, p)
}

// mappings lists ways to take the old inputs for the new. Parameters of one type keep their order.
func (c *comparison) mappings(old, now *cf.Method) (all []*move) {
	olds, news := old.Inputs(), now.Inputs()
	var extend func(inputs []int, fields map[int]*cf.Field)
	extend = func(inputs []int, fields map[int]*cf.Field) {
		at, before := len(inputs), len(all)
		if at == len(news) {
			p := &move{old: old, now: now, inputs: append([]int{}, inputs...), fields: fields}
			p.isCallable = len(fields) == 0 && p.usesOnlyShared()
			all = append(all, p)
			return
		}
		for i := range olds {
			isNext := i == 0 || at == 0 && !now.Is(cf.Static) || !slices.ContainsFunc(inputs[:at], func(n int) bool {
				return n > i && n < len(olds) && olds[n] == olds[i] && (n != inputs[0] || now.Is(cf.Static))
			})
			if len(all) < maxMappings && !slices.Contains(inputs, i) && isNext && c.isSameInput(old, i, now, at) {
				extend(append(inputs[:at:at], i), fields)
			}
		}
		own := slices.Concat(inputs, []int{len(olds) + at})
		for _, f := range old.Class.Fields {
			if len(all) < maxMappings && !old.Is(cf.Static) && !f.Is(cf.Static) && f.Descriptor == news[at] {
				more := map[int]*cf.Field{own[at]: f}
				for n, taken := range fields {
					more[n] = taken
				}
				extend(own, more)
			}
		}
		if len(all) == before && len(all) < maxMappings {
			extend(own, fields)
		}
	}
	extend(nil, nil)
	return all
}

func (c *comparison) isSameInput(old *cf.Method, i int, now *cf.Method, at int) bool {
	before, after := old.Inputs()[i], now.Inputs()[at]
	isReceiver := i == 0 && !old.Is(cf.Static) || at == 0 && !now.Is(cf.Static)
	first, second := strings.TrimSuffix(before[1:], ";"), strings.TrimSuffix(after[1:], ";")
	return before == after || isReceiver && before[0] == 'L' && after[0] == 'L' &&
		(c.now.Extends(first, second) || c.now.Extends(second, first))
}

// usesOnlyShared reports whether neither method reads an input that the other lacks.
func (p *move) usesOnlyShared() bool {
	for _, m := range []*cf.Method{p.old, p.now} {
		slot, shared := 0, p.shared(m)
		for i, typ := range m.Inputs() {
			isRead := slot == 0 && m.Is(cf.Synchronized) && !m.Is(cf.Static) ||
				slices.ContainsFunc(m.Code, func(in cf.Instruction) bool {
					return (in.Op == cf.Load || in.Op == cf.Increment) && in.Index == slot
				})
			if isRead && !slices.Contains(shared, i) {
				return false
			}
			slot += cf.Width(typ)
		}
	}
	return true
}
