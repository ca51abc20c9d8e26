package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
)

// small is the length of printed edits that are not worth shrinking.
const small = 24

// reproduce gives a script that fails on the patched tree, and then passes on the older one. It is nil if there is
// none.
func (c *comparison) reproduce(ctx context.Context, d *difference) (*account.Counterexample, error) {
	d, err := c.shrink(ctx, d)
	if err != nil {
		return nil, err
	}
	for _, script := range []string{cmp.Or(c.plainScript(d), c.testScript(d)), c.replayScript(d)} {
		if script == "" {
			continue
		}
		// In this order, the passing of time cannot be the cause.
		now := newReport()
		g := pytestsuite.Guest{Input: task{Script: script}}
		if err := c.drive(ctx, c.project.patched, g, 2, now); err != nil {
			return nil, err
		}
		// An exception that the case did not raise is the script's own.
		broken := strings.HasPrefix(now.got, "raises") && !strings.HasPrefix(now.got, d.now.Seen["outcome"])
		if now.exit != 1 || broken {
			continue
		}
		passed := true
		for seed := 2; passed && seed < 2+d.seeds(); seed++ {
			old := newReport()
			if err := c.drive(ctx, c.base, g, seed, old); err != nil {
				return nil, err
			}
			passed = old.exit == 0
		}
		if passed {
			return &account.Counterexample{Summary: d.summary(), Script: []byte(script)}, nil
		}
	}
	return nil, nil
}

// seeds is how many hash seeds the old behaviour must hold under. A mere change of order may be that of a set.
func (d *difference) seeds() int {
	if slices.Equal(slices.Sorted(slices.Values([]byte(d.was))), slices.Sorted(slices.Values([]byte(d.is)))) {
		return 6
	}
	return 1
}

// shrink gives the smallest form of a case that still differs in the same place.
func (c *comparison) shrink(ctx context.Context, d *difference) (*difference, error) {
	if d.doubt != plausible || d.now.Seen == nil || len(fmt.Sprint(d.edits)) <= small {
		return d, nil
	}
	calls := []call{{site: d.site, Cases: []variation{{Edits: d.edits}}}}
	reports := map[*tree]*report{}
	for _, t := range slices.DeleteFunc([]*tree{c.base, c.witness, c.project.patched}, func(t *tree) bool {
		return t == nil
	}) {
		rep, err := c.replay(ctx, t, calls, shrinking)
		if err != nil || rep.calls[d.site] == nil {
			return d, err
		}
		reports[t] = rep
	}
	for _, v := range reports[c.base].calls[d.site].Cases {
		r := *d.result
		r.edits, r.old, r.now, r.differs = v.Edits, v.Answer, reports[c.project.patched].answer(d.site, v.Edits), nil
		r.old.Unstable = d.old.Unstable
		if r.old.Accident == "" && c.judge(&r, reports[c.witness].answer(d.site, v.Edits)) &&
			r.differs != nil && r.differs.certain && r.differs.path == d.path {
			return r.differs, nil
		}
	}
	return d, nil
}
