package evalstages

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// A test's id can change from run to run: it holds a random parameter, a temporary
// path or an address. Such tests form a family, by the start that their ids share,
// and are compared by number: "test_total[* #2" is the second of its family.
type families []string

func (b baseline) families() families {
	one, other := slices.Sorted(maps.Keys(b.Varying[0])), slices.Sorted(maps.Keys(b.Varying[1]))
	return families{}.with(one, other).with(other, one)
}

// with adds, for each of ids, the longest start that it shares with one of others, which are sorted.
func (f families) with(ids, others []string) families {
	if len(others) == 0 {
		return f
	}
	var found []string
	for _, id := range ids {
		i, _ := slices.BinarySearch(others, id)
		var longest int
		for _, neighbour := range others[max(0, i-1):min(len(others), i+1)] {
			longest = max(longest, suite.SharedStart(id, neighbour))
		}
		found = append(found, stem(id[:longest]))
	}
	return union(f, found)
}

// stem drops what two ids may share by chance, such as the date in a timestamp.
func stem(start string) string {
	if class, name, named := strings.Cut(start, "::"); named {
		if i := strings.IndexAny(name, "[(/"); i >= 0 {
			return class + "::" + name[:i+1]
		}
	}
	return strings.TrimRightFunc(strings.ToValidUTF8(start, ""), func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	})
}

// number renames the families' tests. Those that failed come first, so that a
// further test that passes cannot hide one.
func (f families) number(tests, stable map[string]sdk.Outcome) map[string]sdk.Outcome {
	if len(f) == 0 {
		return tests
	}
	numbered, count := map[string]sdk.Outcome{}, map[string]int{}
	for _, outcome := range []sdk.Outcome{sdk.TestFailed, sdk.TestSkipped, sdk.TestPassed} {
		for _, id := range suite.Having(tests, outcome) {
			if _, known := stable[id]; !known {
				if family, found := f.of(id); found {
					count[family]++
					id = fmt.Sprintf("%s* #%d", family, count[family])
				}
			}
			numbered[id] = outcome
		}
	}
	return numbered
}

// of returns the longest family that an id starts with.
func (f families) of(id string) (string, bool) {
	for n := len(id); n >= 0; n-- {
		if _, found := slices.BinarySearch(f, id[:n]); found {
			return id[:n], true
		}
	}
	return "", false
}

// expect works out from the baseline what a run with the patch is compared with.
func (c *comparison) expect() {
	one, other := c.base.Varying[0], c.base.Varying[1]
	c.before = maps.Clone(c.base.Tests)
	one, other = c.families.number(one, nil), c.families.number(other, nil)
	for _, run := range []map[string]sdk.Outcome{one, other} {
		for id := range run {
			c.before[id] = agreed(one[id], other[id])
		}
	}
	c.expected = suite.Having(c.before, sdk.TestPassed)
}

func (c *comparison) varies(id string) bool {
	_, stable := c.base.Tests[id]
	return !stable
}

// learnFamilies finds the ids that vary although the baseline's two runs agreed on
// them, as a date does. They are missing on both trees now, and others have come.
func (c *comparison) learnFamilies() bool {
	var gone, come []string
	for _, id := range c.unconfirmed {
		if _, ran := c.first.Tests[id]; !ran && !c.varies(id) {
			gone = append(gone, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.first.Tests)) {
		if _, known := c.before[id]; !known {
			come = append(come, id)
		}
	}
	if len(gone) == 0 || len(come) == 0 {
		return false
	}
	for _, id := range gone {
		delete(c.base.Tests, id)
		c.base.Varying[0][id], c.base.Varying[1][id] = sdk.TestPassed, sdk.TestPassed
	}
	c.families = c.families.with(gone, come)
	c.expect()
	c.first.Tests = c.families.number(c.first.Tests, c.base.Tests)
	return true
}
