package campaign

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/plugins/sdk"
)

// selectTasks gives the task keys for each prompt mode, or under "" if the
// campaign names none. Every mode has the same tasks, in the same order.
func (s *Service) selectTasks(ctx context.Context, req Request) (map[string][]string, error) {
	p, err := s.Planner.PlanTasks(ctx, domain.RunRequest{
		Benchmark: req.Benchmark, Tasks: req.Tasks.Globs, Stages: req.Stages,
	})
	if err != nil {
		return nil, err
	}
	tasks := p.Tasks
	for _, name := range slices.Sorted(maps.Keys(req.Tasks.Facets)) {
		if tasks, err = withFacet(p, tasks, name, req.Tasks.Facets[name]); err != nil {
			return nil, domain.Refuse("tasks", err)
		}
	}
	if len(req.PromptModes) > 0 {
		if tasks, err = withFacet(p, tasks, modeFacet, req.PromptModes); err != nil {
			return nil, domain.Refuse("promptModes", err)
		}
	}

	var pairs []string
	members := map[string]map[string][]string{}
	for _, t := range tasks {
		pair, mode := plan.PairKey(t), ""
		if len(req.PromptModes) > 0 {
			mode = t.Facets[modeFacet]
		}
		if members[pair] == nil {
			pairs, members[pair] = append(pairs, pair), map[string][]string{}
		}
		members[pair][mode] = append(members[pair][mode], t.Key)
	}
	pairs = slices.DeleteFunc(pairs, func(pair string) bool {
		return len(members[pair]) < len(distinct(req.PromptModes))
	})
	if len(pairs) == 0 {
		return nil, domain.Refusef("promptModes", "no chosen task has all of these modes")
	}
	if n := req.Tasks.Sample; n > len(pairs) {
		return nil, domain.Refusef("tasks", "a sample of %d cannot be taken from %d tasks", n, len(pairs))
	} else if n > 0 {
		pairs = sample(pairs, n, req.Tasks.Seed)
	}
	keys := map[string][]string{}
	for _, pair := range pairs {
		for mode, tasks := range members[pair] {
			keys[mode] = append(keys[mode], tasks...)
		}
	}
	return keys, nil
}

// withFacet keeps the tasks that have one of the values. A value that none has is an error.
func withFacet(p *plan.Plan, tasks []sdk.Task, name string, values []string) (kept []sdk.Task, _ error) {
	names, seen := map[string]bool{}, map[string]bool{}
	for _, t := range tasks {
		facets := p.Facets(t)
		for known := range facets {
			names[known] = true
		}
		if value, ok := facets[name]; ok {
			seen[value] = true
			if slices.Contains(values, value) {
				kept = append(kept, t)
			}
		}
	}
	list := func(set map[string]bool) string {
		return cmp.Or(strings.Join(slices.Sorted(maps.Keys(set)), ", "), "none")
	}
	if !names[name] {
		return nil, fmt.Errorf("the chosen tasks have no facet %.100q; valid: %s", name, list(names))
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("the facet %s has no values; give some, or leave it out; valid: %.1000s",
			name, list(seen))
	}
	for _, value := range values {
		if !seen[value] {
			return nil, fmt.Errorf("no chosen task has the %s %.100q; valid: %.1000s", name, value, list(seen))
		}
	}
	return kept, nil
}

// sample ranks by a hash, so that it is the same in every release and a larger
// one contains a smaller. It keeps the keys' order.
func sample(keys []string, n int, seed int64) []string {
	ranks := map[string][]byte{}
	for _, key := range keys {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", seed, key))
		ranks[key] = sum[:]
	}
	last := slices.SortedFunc(maps.Values(ranks), bytes.Compare)[n-1]
	return slices.DeleteFunc(keys, func(key string) bool { return bytes.Compare(ranks[key], last) > 0 })
}
