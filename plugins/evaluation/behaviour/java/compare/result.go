package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

const (
	// hidden starts the key of what a caller cannot see, or cannot rely on.
	hidden = "~"
	// absent is how a case ends on a version that lacks something which it names.
	absent = "absent"
)

// seen is what a case did on one version.
type seen struct {
	// ended is why there are no values. doubt is why a caller might not make this call.
	ended, doubt string
	targets      []int
	// keys are those of values, the most telling first.
	keys   []string
	values map[string]string
}

// result is a case on both versions.
type result struct {
	// call is the case, which only a driver can read.
	call     string
	old, now seen
	// ignored has the keys that one version lacks, or in which two runs of the old code differ.
	ignored []string
	// differing has the keys that differ.
	differing []string
	// tried is set once it was to be reproduced.
	tried bool
}

func (d *driver) run(ctx context.Context, cases []row) ([]seen, error) {
	answer, err := d.ask(ctx, "run", cases)
	var all []seen
	for _, r := range answer {
		if r[0] == "seen" {
			s := seen{ended: r.at(1), doubt: r.at(2), values: map[string]string{}}
			for target := range strings.SplitSeq(r.at(3), ",") {
				s.targets = append(s.targets, number(target))
			}
			all = append(all, s)
		} else if last := len(all) - 1; last >= 0 {
			all[last].keys, all[last].values[r.at(1)] = append(all[last].keys, r.at(1)), r.at(2)
		}
	}
	if err == nil && len(all) != len(cases) {
		err = fmt.Errorf("the %s code %w", d.name, errEnded)
	}
	return all, err
}

// compare runs cases twice on the base and once on the patched version. It leaves out those that say nothing.
func (c *comparison) compare(ctx context.Context, cases []row) (results []*result, err error) {
	var runs [3][]seen
	for i, d := range []*driver{c.base, c.base, c.patched} {
		if len(cases) == 0 {
			return nil, nil
		} else if runs[i], err = d.run(ctx, cases); err != nil {
			return nil, err
		}
	}
	for i, one := range cases {
		r, again := &result{call: one.at(1), old: runs[0][i], now: runs[2][i]}, runs[1][i]
		if r.old.ended == absent || r.now.ended == absent || r.old.ended != "" && r.now.ended != "" {
			continue
		}
		for _, key := range r.old.keys {
			if now, has := r.now.values[key]; !has || again.values[key] != r.old.values[key] {
				r.ignored = append(r.ignored, key)
			} else if now != r.old.values[key] {
				r.differing = append(r.differing, key)
			}
		}
		for _, key := range r.now.keys {
			if _, has := r.old.values[key]; !has {
				r.ignored = append(r.ignored, key)
			}
		}
		results = append(results, r)
	}
	return results, nil
}

func (r *result) bearsOn(target int) bool {
	return slices.Contains(r.old.targets, target) || slices.Contains(r.now.targets, target)
}

func (r *result) agrees() bool { return r.old.ended == r.now.ended && len(r.differing) == 0 }

// key gives the difference to show: one that a caller sees, if there is one.
func (r *result) key() string {
	at := slices.IndexFunc(r.differing, func(key string) bool { return !strings.HasPrefix(key, hidden) })
	return r.differing[max(at, 0)]
}

var unlinked = lazy.Regexp(`java\.lang\.(NoClassDefFound|NoSuch\w+Error|ClassNotFound|IncompatibleClass|` +
	`AbstractMethod|IllegalAccessError|UnsatisfiedLink)`)

// doubt says why a difference may not matter to a caller. It is "" for one that is worth reproducing.
func (r *result) doubt() string {
	if r.old.ended != r.now.ended {
		return "it reached a limit"
	}
	key := r.key()
	switch {
	case r.old.doubt != "":
		return r.old.doubt
	case strings.HasPrefix(key, hidden):
		return "a caller may not see that"
	case slices.Contains(r.differing, hidden+"asked"):
		return "it asks a stand-in other questions"
	case unlinked().MatchString(r.old.values[key] + r.now.values[key]):
		return "a class could not be linked"
	case key != "outcome" && strings.HasPrefix(r.old.values[key], "threw "):
		return "the old code fails there too"
	}
	return ""
}

// says ends a sentence that starts with the call.
func (r *result) says() string {
	if r.now.ended != "" {
		return " now " + r.now.ended
	} else if r.old.ended != "" {
		return " ends, where the old code " + r.old.ended
	}
	key := r.key()
	was, is := shorten(r.old.values[key]), shorten(r.now.values[key])
	if key == "outcome" {
		verb, rest, _ := strings.Cut(is, " ")
		present := map[string]string{"returned": "returns", "threw": "throws"}[verb]
		return strings.TrimRight(fmt.Sprintf(" %s and now %s %s", was, present, rest), " ")
	}
	return fmt.Sprintf(": %s was %s, and is now %s", strings.TrimPrefix(key, hidden), was, is)
}

// shorten is for values, which the driver spells in ASCII.
func shorten(text string) string {
	const most = 90
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}
