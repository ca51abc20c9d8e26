// Package library provisions what the catalog declares: tasks, repositories,
// plugins' files and tools. It is the only part of a run that downloads, and
// it needs no database.
package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
	"assay/evalstages"
	"assay/plugins"
	"assay/plugins/glob"
	"assay/plugins/sdk"
)

const listLimit = 5 * time.Minute

// Progress tells a person what is being waited for.
type Progress = func(string)

// Library is safe for concurrent use, and its folder for use by several processes.
type Library struct {
	Catalog *plugins.Catalog
	Tools   toolchain.Store
	Runtime *sandbox.Runtime
	// Env has the server's variables, for the paths of local tools.
	Env map[string]string
	// dir holds the snapshots, and which source gave which.
	dir string

	pluginDirs memo[string]
	taskSets   memo[sdk.TaskSet]
	snapshots  memo[*workspace.Snapshot]
}

// New returns a library over a catalog, in which it marks as broken each
// benchmark whose expressions do not fit its gates.
func New(catalog *plugins.Catalog, tools toolchain.Store, runtime *sandbox.Runtime, dir string) *Library {
	for _, p := range catalog.All() {
		if p.Err == nil && p.Benchmark != nil {
			var gates []string
			for _, stage := range p.Benchmark.Stages {
				if !stage.Capture {
					gates = append(gates, stage.Metric)
				}
			}
			p.Err = Rules(p.Benchmark).Check(gates)
		}
	}
	return &Library{Catalog: catalog, Tools: tools, Runtime: runtime, dir: dir}
}

// Rules returns a benchmark's expressions.
func Rules(b *sdk.Benchmark) evalstages.Rules {
	return evalstages.Rules{Performed: b.Performed, Preserved: b.Preserved, Passed: b.Passed}
}

// Install makes sure that tools are installed.
func (l *Library) Install(ctx context.Context, tools []sdk.Tool, progress Progress) ([]toolchain.Tool, error) {
	var installed []toolchain.Tool
	for _, t := range tools {
		tool, err := l.install(ctx, t, progress)
		if err != nil {
			return nil, err
		}
		installed = append(installed, tool)
	}
	return installed, nil
}

func (l *Library) install(ctx context.Context, t sdk.Tool, progress Progress) (toolchain.Tool, error) {
	if t.Path == "" || (len(t.Conda)+len(t.Maven) > 0 && l.unset(t.Path)) {
		return l.Tools.Ensure(ctx, toolchain.Spec{Name: t.Name, Conda: t.Conda, PyPI: t.PyPI, NPM: t.NPM, Maven: t.Maven}, progress)
	}
	path, err := l.LocalPath(t)
	if err != nil {
		return toolchain.Tool{}, err
	}
	return l.Tools.Adopt(ctx, t.Name, path)
}

// unset reports whether a path names a variable that has no value.
func (l *Library) unset(path string) (unset bool) {
	os.Expand(path, func(name string) string {
		unset = unset || l.Env[name] == ""
		return ""
	})
	return unset
}

// LocalPath finds a tool that is given by its path.
func (l *Library) LocalPath(t sdk.Tool) (path string, err error) {
	if rest, ok := strings.CutPrefix(t.Path, "~/"); ok {
		t.Path = "${HOME}/" + rest
	}
	path = os.Expand(t.Path, func(name string) string {
		if l.Env[name] == "" {
			err = fmt.Errorf("the program %s needs %s; set it to its path, in .env or the environment", t.Name, name)
		}
		return l.Env[name]
	})
	if err == nil && !exists(path) {
		err = fmt.Errorf("the program %s is not at %s", t.Name, path)
	}
	return path, err
}

// Plugin puts a plugin's files and tools where a sandbox can mount them.
func (l *Library) Plugin(ctx context.Context, p *plugins.Plugin, progress Progress) (sandbox.Plugin, error) {
	tools, err := l.Install(ctx, p.Tools, progress)
	if err != nil {
		return sandbox.Plugin{}, err
	}
	dir, err := l.pluginDirs.get(p.Name(), func() (string, error) {
		dir, err := l.Runtime.TempDir("plugin")
		if err != nil {
			return "", err
		}
		return dir, p.CopyTo(dir)
	})
	return sandbox.Plugin{Name: p.Name(), Revision: p.Revision(), Dir: dir, Tools: tools, Builtin: p.Builtin, Exec: p.Exec}, err
}

// Tasks lists a benchmark's tasks, from its manifest or its module.
func (l *Library) Tasks(ctx context.Context, p *plugins.Plugin, progress Progress) (sdk.TaskSet, error) {
	if !p.HasModule() {
		return p.Benchmark.TaskSet, nil
	}
	var data *workspace.Snapshot
	key := p.ID
	if p.Benchmark.Data != nil {
		var err error
		if data, err = l.included(ctx, p, progress); err != nil {
			return sdk.TaskSet{}, err
		}
		key += data.Tree
	}
	return l.taskSets.get(key, func() (sdk.TaskSet, error) {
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
		if data != nil {
			req.DataDir = box.Mount(data.Files(), "/assay/data")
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
	})
}

// Select returns the tasks that match any pattern, in the benchmark's order.
// No pattern selects all. A pattern that matches nothing is an error.
func Select(set sdk.TaskSet, patterns []string) ([]sdk.Task, error) {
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

// ProvisionRequest says what to provision.
type ProvisionRequest struct {
	Tasks   []string `json:"tasks,omitempty" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
	From    string   `json:"from,omitempty" doc:"An absolute path on the server to read instead of downloading: a clone, a folder or an archive."`
	Refresh bool     `json:"refresh,omitempty" doc:"Download again, in place of what was provisioned."`
}

// Provision gets all that the matching tasks of a benchmark need.
func (l *Library) Provision(ctx context.Context, p *plugins.Plugin, req ProvisionRequest, progress Progress) ([]Data, error) {
	from, refresh := req.From, req.Refresh
	if p.Benchmark.Data != nil && (from != "" || refresh) {
		if err := l.provisionBundle(ctx, p, from, progress); err != nil {
			return nil, err
		}
		from, refresh = "", false
	}
	set, err := l.Tasks(ctx, p, progress)
	if err != nil {
		return nil, err
	}
	tasks, err := Select(set, req.Tasks)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range tasks {
		if !slices.Contains(names, t.Repository) {
			names = append(names, t.Repository)
		}
	}
	var all []Data
	tools := p.Benchmark.Environment
	for _, name := range names {
		r := Repository{Benchmark: p, Name: name, Repository: set.Repositories[name]}
		var data Data
		switch {
		case from != "":
			data, err = l.DataFrom(ctx, r, from, len(names) == 1, progress)
		case refresh:
			data, err = l.download(ctx, r, progress)
		default:
			data, err = l.Data(ctx, r, progress)
		}
		if err != nil {
			return nil, err
		}
		all, tools = append(all, data), slices.Concat(tools, r.Environment)
	}
	for _, stage := range p.Benchmark.Stages {
		metric, err := l.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err != nil {
			return nil, err
		}
		tools = slices.Concat(tools, metric.Tools)
	}
	_, err = l.Install(ctx, tools, progress)
	return all, errors.Join(err, l.Runtime.Check(ctx, progress))
}

// memo remembers successes, and computes one value at a time.
type memo[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	// Enough for any one run's neighbours, and flat over a thousand commits.
	const most = 64
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, ok := m.values[key]; ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		if m.values == nil || len(m.values) >= most {
			m.values = map[string]T{}
		}
		m.values[key] = value
	}
	return value, err
}
