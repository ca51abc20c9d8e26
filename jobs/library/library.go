// Package library provisions what the catalog declares: tasks, repositories,
// plugins' files and tools. It is the only part of a run that downloads, and
// it needs no database.
package library

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
	"assay/evalstages"
	"assay/plugins"
	"assay/plugins/sdk"
)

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
			p.Err = CheckRules(catalog, p.Benchmark)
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
		tool.Env = t.Env
		installed = append(installed, tool)
	}
	return installed, nil
}

func (l *Library) install(ctx context.Context, t sdk.Tool, progress Progress) (toolchain.Tool, error) {
	if t.Path == "" || (len(t.Conda)+len(t.Maven) > 0 && l.unset(t.Path)) {
		tool, err := l.Tools.Ensure(ctx, toolchain.Spec{
			Name: t.Name, Conda: t.Conda, PyPI: t.PyPI, NPM: t.NPM, Maven: t.Maven,
		}, progress)
		return tool, tryAgain(err)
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
	for i, t := range p.Tools {
		// A tool that is given by its path is kept as it was, under its hash.
		if t.Compile == "" || t.Path != "" && !l.unset(t.Path) {
			continue
		}
		if err := l.Tools.Compile(ctx, tools[i], p.Files, t.Compile, t.Release, progress); err != nil {
			return sandbox.Plugin{}, err
		}
	}
	dir, err := l.pluginDirs.get(p.Name(), func() (string, error) {
		dir, err := l.Runtime.TempDir("plugin")
		if err != nil {
			return "", err
		}
		return dir, p.CopyTo(dir)
	})
	return sandbox.Plugin{
		Name: p.Name(), Revision: p.Revision(), Dir: dir, Tools: tools, Builtin: p.Builtin, Exec: p.Exec,
	}, err
}

// memo remembers successes, and computes one value at a time.
type memo[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	// The limit keeps memory from growing with a benchmark of a thousand commits.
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
