package library

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"assay/plugins"
	"assay/plugins/glob"
	"assay/plugins/sdk"
)

const listLimit = 5 * time.Minute

// Tasks lists a benchmark's tasks, from its manifest or its module.
func (l *Library) Tasks(ctx context.Context, p *plugins.Plugin, progress Progress) (sdk.TaskSet, error) {
	if !p.HasModule() {
		return p.Benchmark.TaskSet, nil
	}
	key, dataDir := p.ID, ""
	if p.Benchmark.Data != nil {
		data, err := l.included(ctx, p, progress)
		if err != nil {
			return sdk.TaskSet{}, err
		}
		key, dataDir = key+data.Tree, data.Files()
	}
	return l.taskSets.get(key, func() (sdk.TaskSet, error) {
		set, err := l.list(ctx, p, dataDir, progress)
		for _, warning := range set.Warnings {
			progress("warning: " + warning)
		}
		if n := len(set.Tasks) - len(available(set.Tasks)); n > 0 {
			progress(fmt.Sprintf("warning: %d of %d tasks are unavailable, and left out of runs; "+
				"assay tasks says why", n, len(set.Tasks)))
		}
		return set, err
	})
}

// list asks a benchmark's module for the tasks in a folder of data, if it has one.
func (l *Library) list(ctx context.Context, p *plugins.Plugin, dataDir string, progress Progress) (sdk.TaskSet, error) {
	ready, err := l.Plugin(ctx, p, progress)
	if err != nil {
		return sdk.TaskSet{}, err
	}
	if err := l.Runtime.Check(ctx, progress); err != nil {
		return sdk.TaskSet{}, err
	}
	box, err := l.Runtime.NewBox()
	if err != nil {
		return sdk.TaskSet{}, err
	}
	defer box.Close()
	req := sdk.Request{Op: sdk.OpTasks}
	if dataDir != "" {
		req.DataDir = box.Mount(dataDir, "/assay/data")
	}
	resp, err := box.Call(ctx, ready, req, listLimit, io.Discard)
	if err != nil {
		return sdk.TaskSet{}, err
	}
	set := *resp.TaskSet
	if set.Repositories == nil {
		set.Repositories = p.Benchmark.Repositories
	}
	if len(set.Tasks) == 0 {
		return set, fmt.Errorf("%s: the module listed no task", p.Name())
	}
	return set, l.Catalog.CheckTasks(p, set)
}

// Select is [Match] for the tasks that can run. A pattern that matches only
// unavailable ones is an error, which gives the reason.
func Select(set sdk.TaskSet, patterns []string) ([]sdk.Task, error) {
	tasks, err := Match(set, patterns)
	if err != nil {
		return nil, err
	}
	usable := available(tasks)
	if len(usable) == len(tasks) {
		return tasks, nil
	}
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	for _, pattern := range patterns {
		matches := func(t sdk.Task) bool { return glob.Match(pattern, t.Key) }
		if !slices.ContainsFunc(usable, matches) {
			t := tasks[slices.IndexFunc(tasks, matches)]
			return nil, fmt.Errorf("the task %s is unavailable: %s", t.Key, t.Unavailable)
		}
	}
	return usable, nil
}

func available(tasks []sdk.Task) []sdk.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t sdk.Task) bool { return t.Unavailable != "" })
}

// Match returns the tasks that match any pattern, in the benchmark's order.
// No pattern selects all. A pattern that matches nothing is an error.
func Match(set sdk.TaskSet, patterns []string) ([]sdk.Task, error) {
	if len(patterns) == 0 {
		return set.Tasks, nil
	}
	known, chosen := map[string]bool{}, map[string]bool{}
	for _, t := range set.Tasks {
		known[t.Key] = true
	}
	for _, pattern := range patterns {
		if known[pattern] {
			chosen[pattern] = true
			continue
		}
		if !glob.Valid(pattern) {
			return nil, fmt.Errorf("%.100q is not a valid pattern", pattern)
		}
		found := false
		for _, t := range set.Tasks {
			if glob.Match(pattern, t.Key) {
				chosen[t.Key], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("%.100q matches no task; valid: %s", pattern, sampleKeys(set.Tasks))
		}
	}
	return slices.DeleteFunc(slices.Clone(set.Tasks), func(t sdk.Task) bool { return !chosen[t.Key] }), nil
}

func sampleKeys(tasks []sdk.Task) string {
	const most = 12
	var keys []string
	for _, t := range tasks[:min(most, len(tasks))] {
		keys = append(keys, t.Key)
	}
	if len(tasks) > most {
		keys = append(keys, fmt.Sprintf("and %d more, which assay tasks lists", len(tasks)-most))
	}
	return strings.Join(keys, ", ")
}
