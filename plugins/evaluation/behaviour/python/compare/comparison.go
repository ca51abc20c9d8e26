package compare

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"assay/plugins/evaluation/behaviour/account"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
)

// comparison runs some targets on the tree that they must agree with, and on the patched one.
type comparison struct {
	*project
	// base is the old tree or the reference's. The other, if there is one, is the witness:
	// where the two disagree, the task changes behaviour, and leaves the patch some freedom.
	base, witness *tree
	targets       []account.Target
	// indexes are those of the targets in the explanation.
	indexes []int

	first, second, witnessed, patched *report
}

// purpose is that of a replay.
type purpose int

const (
	plainly purpose = iota
	// withGoals also says which goals the cases meet.
	withGoals
	shrinking
)

// runOlder does all that needs none of the patch's code.
func (c *comparison) runOlder(ctx context.Context) error {
	if err := c.explore(ctx); err != nil {
		return err
	}
	calls := c.again()
	var group errgroup.Group
	group.Go(func() (err error) {
		c.second, err = c.replay(ctx, c.base, calls, withGoals)
		return err
	})
	if c.witness != nil {
		group.Go(func() (err error) {
			c.witnessed, err = c.replay(ctx, c.witness, withoutContrived(calls), plainly)
			return err
		})
	}
	return group.Wait()
}

// again lists the calls to replay. The second run gets what the first saw, and later ones only what was unstable.
func (c *comparison) again() []call {
	var calls []call
	for _, at := range c.first.sites {
		again := call{site: at}
		for _, v := range c.first.calls[at].Cases {
			if c.second == nil {
				again.Cases = append(again.Cases, variation{Edits: v.Edits, Doubt: v.Doubt, Seen: v.Answer.Seen})
			} else if second := c.second.answer(at, v.Edits); second != nil {
				again.Cases = append(again.Cases, variation{Edits: v.Edits, Doubt: v.Doubt, Unstable: second.Unstable})
			}
		}
		if again.Cases != nil {
			calls = append(calls, again)
		}
	}
	return calls
}

// withoutContrived is for the witness, whose code has no points to steer it at.
func withoutContrived(calls []call) []call {
	calls = slices.Clone(calls)
	for i, one := range calls {
		calls[i].Cases = slices.DeleteFunc(
			slices.Clone(one.Cases),
			func(v variation) bool { return v.Doubt == contrived },
		)
	}
	return calls
}

func (c *comparison) replay(ctx context.Context, on *tree, calls []call, why purpose) (*report, error) {
	t := task{Calls: calls, Fields: c.first.fields, Shrink: why == shrinking}
	for _, e := range c.first.entries {
		e.Places = c.places(e, on)
		t.Entries = append(t.Entries, e)
	}
	if why == withGoals && on == c.base {
		t.Targets = c.sides(on, c.project.patched)
	} else if why == withGoals {
		t.Targets = c.sides(on, c.base)
	}
	var tests, imports []string
	for _, one := range calls {
		if one.Test == "" {
			imports = append(imports, one.Entry)
		} else {
			tests = append(tests, one.Test)
		}
	}
	rep := newReport()
	if tests != nil {
		if err := c.drive(ctx, on, pytestsuite.Guest{Input: t, Tests: tests}, 0, rep); err != nil {
			return nil, err
		}
	}
	t.Imports = imports
	if imports == nil {
		return rep, nil
	}
	return rep, c.drive(ctx, on, pytestsuite.Guest{Input: t}, 0, rep)
}

func (c *comparison) sides(here, there *tree) []sides {
	var all []sides
	for _, t := range c.targets {
		s := sides{t.Variable, t.Public, c.place(t, here), c.place(t, there), there.Dir}
		s.Here.Lines, s.There.Lines = here.version(t).Lines, there.version(t).Lines
		s.There.Words = between(here, there).words
		all = append(all, s)
	}
	return all
}

func (c *comparison) place(t account.Target, on *tree) place {
	v := on.version(t)
	return place{
		Path: v.Path, Module: v.Module, Name: v.Name, Line: v.Line,
		Parameters: parametersBetween(c.base.version(t), v), Words: between(c.base, on).words,
	}
}

// places says where a tree may have an entry. One that is no target may have gone with its target, or been renamed.
func (c *comparison) places(e entry, on *tree) []place {
	if e.Target >= 0 {
		return []place{c.place(c.targets[e.Target], on)}
	}
	names, same := between(c.base, on), e.Places[0]
	same.Lines, same.Parameters, same.Words = nil, nil, names.words
	renamed := same
	renamed.Name = names.apply(same.Name)
	moved, target := renamed, on.version(c.targets[e.Serves[0]])
	moved.Path, moved.Module = target.Path, target.Module
	// A nested function may have lost a level around it.
	lifted := moved
	lifted.Name = target.Name + "." + lastPart(moved.Name)
	return []place{renamed, same, moved, lifted}
}

func mark(set map[string]bool, keys []string) {
	for _, key := range keys {
		set[key] = true
	}
}
