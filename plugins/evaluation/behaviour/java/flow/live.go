package flow

import (
	"math/big"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// bits is a set of local variables.
type bits = big.Int

// liveAt returns the locals whose values may still be read, at an instruction or after it.
func (c *comparer) liveAt(m *cf.Method, at int) *bits {
	if c.live[m] == nil {
		live := make([]bits, len(m.Code)+1)
		for changed := true; changed; {
			changed = false
			c.spend(len(m.Code) * (1 + len(m.Handlers)/8))
			for i := range slices.Backward(m.Code) {
				if now := liveBefore(m, i, live); now.Cmp(&live[i]) != 0 {
					live[i].Set(now)
					changed = true
				}
			}
		}
		c.live[m] = live
	}
	return &c.live[m][at]
}

func liveBefore(m *cf.Method, at int, live []bits) *bits {
	in, now := &m.Code[at], new(bits)
	if in.Op != cf.Goto && in.Op != cf.Switch && in.Op != cf.Return && in.Op != cf.Throw {
		now.Set(&live[at+1])
	}
	for _, target := range in.Targets {
		now.Or(now, &live[target])
	}
	if in.Op == cf.Store {
		now.SetBit(now, in.Index, 0)
	}
	if in.Op == cf.Load || in.Op == cf.Increment {
		now.SetBit(now, in.Index, 1)
	}
	for _, h := range m.Handlers {
		if h.Start <= at && at < h.End {
			now.Or(now, &live[h.Target])
		}
	}
	return now
}
