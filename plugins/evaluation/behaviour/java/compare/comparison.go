package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
)

// budgets has, for each round, the tries for a target and the milliseconds of processor time for all of them.
// Each version explores in each round. A target that is settled after one takes no part in the next.
var budgets = []struct{ tries, millis int }{{1200, 2000}, {5000, 2000}}

// comparison runs some targets on the version that they must agree with, and on the patched one.
type comparison struct {
	Project
	*machine
	explanation account.Explanation
	// targets and open are indexes into the explanation's targets, and into outcomes.
	targets, open []int
	outcomes      []account.Outcome

	// base has the old code or the reference's. The other, if there is one, is the witness:
	// where the two disagree, the task changes behaviour, and leaves the patch some freedom.
	base, patched, witness *driver
	// fromReference is true if the base is the reference's.
	fromReference bool
	// users are the files that may call a target.
	users   []string
	results []*result
	// limits has, by target, what ended a call that was given up.
	limits map[int]string
}

func (c *comparison) run(ctx context.Context) (err error) {
	defer func() {
		c.base.close()
		c.patched.close()
		c.witness.close()
	}()
	c.targets, c.limits = slices.Clone(c.open), map[int]string{}
	base := old
	if c.fromReference = c.explanation.Targets[c.open[0]].Reference != nil && c.Reference != nil; c.fromReference {
		base = reference
	}
	if c.base, err = c.newDriver(base); err != nil {
		return err
	} else if c.patched, err = c.newDriver(patched); err != nil {
		return err
	} else if err := c.base.start(ctx); err != nil {
		return err
	} else if err := c.patched.start(ctx); err != nil {
		return err
	}
	for round := 0; round < len(budgets) && len(c.open) > 0; round++ {
		for i, d := range []*driver{c.base, c.patched} {
			if err := c.explore(ctx, d, round, 2*round+i); err != nil {
				return err
			} else if err := c.show(ctx); err != nil {
				return err
			}
		}
		if err := c.decide(ctx); err != nil {
			return err
		}
	}
	return nil
}

// explore lets one version find cases, and runs them on both.
func (c *comparison) explore(ctx context.Context, d *driver, round, seed int) error {
	b, share := budgets[round], min(len(c.open), 6)
	rows := slices.Concat(
		[]row{{"budget", strconv.Itoa(seed), strconv.Itoa(b.tries * share), strconv.Itoa(b.millis * (1 + share) / 2)}},
		c.targetRows(c.open), c.entries(), named(c.base.opened, "constant"), named(c.patched.opened, "constant"),
	)
	for _, r := range c.results {
		if r.old.ended == "" && r.now.ended == "" && slices.ContainsFunc(c.open, r.bearsOn) {
			rows = append(rows, row{"case", r.call})
		}
	}
	answer, err := d.ask(ctx, "explore", rows)
	switch {
	case errors.Is(err, errEnded) && d == c.base:
		for _, target := range c.open {
			c.limits[target] = "ends the JVM"
		}
	case errors.Is(err, errEnded):
		// The input is lost with the JVM, and the old code may have been fine with it.
		c.results = append(c.results, &result{now: seen{ended: "ends the JVM", targets: slices.Clone(c.open)}})
	case err != nil:
		return err
	}
	for _, limit := range named(answer, "limit") {
		c.limits[number(limit.at(1))] = limit.at(2)
	}
	results, err := c.compare(ctx, named(answer, "case"))
	fmt.Fprintf(c.log, "[assay: the %s code gave %d cases]\n", d.name, len(results))
	c.results = append(c.results, results...)
	return err
}

func (c *comparison) targetRows(targets []int) (rows []row) {
	for _, target := range targets {
		rows = append(rows, row{"target", strconv.Itoa(target)})
	}
	return rows
}

// entries lists what leads to an open target, and can be called in the same way on both versions.
func (c *comparison) entries() (rows []row) {
	var parameters [2]map[string][]string
	for i, d := range []*driver{c.base, c.patched} {
		parameters[i] = map[string][]string{}
		for _, r := range named(d.opened, "entry") {
			parameters[i][r.at(2)] = []string{}
		}
		for _, r := range named(d.opened, "method") {
			parameters[i][r.at(1)] = strings.Split(r.at(2), ",")
		}
	}
	listed := map[string]bool{}
	for _, r := range named(slices.Concat(c.base.opened, c.patched.opened), "entry") {
		key := r.at(2)
		was, is := parameters[0][key], parameters[1][key]
		isField := !strings.HasSuffix(key, ")")
		if !listed[key] && slices.Contains(c.open, number(r.at(1))) &&
			(isField || was != nil && is != nil && !reordered(was, is)) {
			listed[key], rows = true, append(rows, row{"entry", key})
		}
	}
	return rows
}

// reordered reports whether parameters of one type have changed places. Only the callers can then tell a difference.
func reordered(was, is []string) bool {
	return !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is)))
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}
