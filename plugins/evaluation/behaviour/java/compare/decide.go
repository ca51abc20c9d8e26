package compare

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// decide gives each open target an outcome. Those that more cases could settle or refute stay open.
func (c *comparison) decide(ctx context.Context) error {
	var agreed, hopeless []int
	outcomes := map[int]account.Outcome{}
	for _, target := range c.open {
		results := slices.DeleteFunc(slices.Clone(c.results), func(r *result) bool { return !r.bearsOn(target) })
		differing := slices.DeleteFunc(slices.Clone(results), (*result).agrees)
		switch {
		case len(differing) > 0:
			r := slices.MinFunc(differing, simplestFirst)
			outcomes[target] = unaccounted(fmt.Sprintf("it may differ, but %s: %s%s",
				cmp.Or(r.doubt(), c.Doubt, "that was not reproduced"), c.brief(ctx, r), r.says()))
		case !c.hasCode(target):
			outcomes[target] = unaccounted("what differs in it is no code that runs")
			hopeless = append(hopeless, target)
		case len(results) == 0:
			outcomes[target] = unaccounted("no call of it could be made on both trees" + c.limit(target))
		default:
			agreed = append(agreed, target)
			outcomes[target] = account.Outcome{
				Account: sdk.Compared, Why: fmt.Sprintf("the same in %d calls", len(results)),
			}
		}
	}
	for _, d := range []*driver{c.patched, c.base} {
		open, err := c.judge(ctx, d, agreed)
		if err != nil {
			return err
		}
		for _, r := range open {
			where := fmt.Sprintf("%s:%s of the %s code", path.Base(r.at(2)), r.at(3), d.name)
			outcomes[number(r.at(1))] = unaccounted(r.at(4) + ", at " + where + c.limit(number(r.at(1))))
		}
		agreed = slices.DeleteFunc(agreed, func(target int) bool { return outcomes[target].Account != sdk.Compared })
	}
	c.open = slices.DeleteFunc(c.open, func(target int) bool {
		c.outcomes[target] = outcomes[target]
		return slices.Contains(agreed, target) || slices.Contains(hopeless, target)
	})
	return nil
}

func (c *comparison) limit(target int) string {
	if c.limits[target] == "" {
		return ""
	}
	return "; a call " + c.limits[target]
}

// hasCode reports whether some version has instructions on a target's lines.
func (c *comparison) hasCode(target int) bool {
	return slices.ContainsFunc(named(slices.Concat(c.base.opened, c.patched.opened), "code"), func(r row) bool {
		return number(r.at(1)) == target
	})
}

// judge asks a version what the cases leave open of some targets.
func (c *comparison) judge(ctx context.Context, d *driver, targets []int) ([]row, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	rows := c.targetRows(targets)
	surplus := map[[2]string]int{}
	for i, one := range []*driver{c.base, c.patched} {
		for _, r := range named(one.opened, "site") {
			surplus[[2]string{r.at(1), r.at(2)}] += 1 - 2*i
		}
	}
	for site, n := range surplus {
		if n == 0 {
			rows = append(rows, row{"shared", site[0], site[1]})
		}
	}
	for _, r := range c.results {
		if r.agrees() && slices.ContainsFunc(targets, r.bearsOn) {
			rows = append(rows, append(row{"case", r.call}, r.ignored...))
		}
	}
	answer, err := d.ask(ctx, "judge", rows)
	return named(answer, "open"), err
}

// brief spells a case for a sentence.
func (c *comparison) brief(ctx context.Context, r *result) string {
	if r.call == "" || r.old.ended != "" {
		return "a call"
	}
	answer, _ := c.base.ask(ctx, "program", []row{{"case", r.call}, {"key", ""}}) // the sentence stands without it
	return shorten(cmp.Or(field(answer, "brief", 1), "a call"))
}

func field(rows []row, name string, i int) string {
	if rows = named(rows, name); len(rows) > 0 {
		return rows[0].at(i)
	}
	return ""
}

func simplestFirst(a, b *result) int {
	rank := func(r *result) string {
		return strconv.FormatBool(r.doubt() != "") + strconv.FormatBool(len(r.differing) == 0 || r.key() != "outcome")
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.call), len(b.call)))
}
