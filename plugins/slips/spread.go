package slips

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Spread gets count slips from the tasks, as evenly over tasks and kinds as they allow. It gets fewer only
// if the tasks have no more. It calls fill, which answers as [Make] does, for as few tasks as it can.
func Spread(
	tasks []string, count int, seed int64, fill func(task string, order Order) ([]Slip, error),
) (map[string][]Slip, error) {
	made, everywhere := map[string][]Slip{}, map[Kind]int{}
	var taken []string
	open := slices.Clone(tasks)
	for len(taken) < count && len(open) > 0 {
		slices.SortFunc(open, func(a, b string) int {
			return cmp.Or(cmp.Compare(len(made[a]), len(made[b])), cmp.Compare(digest(seed, a), digest(seed, b)))
		})
		// By name, the tasks of a repository come together, and can share a checkout.
		round := slices.Sorted(slices.Values(open[:min(count-len(taken), len(open))]))
		for i, task := range round {
			order := Order{
				Count: (count - len(taken)) / (len(round) - i), Seed: digest(seed, task), Taken: taken,
				Here: map[Kind]int{}, Everywhere: everywhere,
			}
			for _, slip := range made[task] {
				order.Here[slip.Kind]++
			}
			more, err := fill(task, order)
			if err != nil {
				return nil, fmt.Errorf("make slips for %s: %w", task, err)
			}
			for _, slip := range more {
				made[task], taken = append(made[task], slip), append(taken, slip.ID)
				everywhere[slip.Kind]++
			}
			if len(more) < order.Count {
				open = slices.DeleteFunc(open, func(other string) bool { return other == task })
			}
		}
	}
	return made, nil
}

// digest stands in for a random number. It is the same on every machine, and with every version of Go.
func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:8])
}
