package library

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
	"assay/jobs/library/copies"
)

// Programs are what an agent has besides the system's.
type Programs struct {
	Environment, Own []toolchain.Tool
	// NoEnvironment is true for an agent that builds nothing.
	NoEnvironment bool
}

// Hiding keeps an agent from reading a release of the project.
type Hiding struct {
	Covers []sandbox.Cover
	// Environment is the agent's, with the settings that the covers need.
	Environment []toolchain.Tool
	// Readable names what had to stay, because one of the programs needs it.
	Readable []string
}

// hider works through the folders that one agent can read.
type hider struct {
	*javac
	Hiding
	repo  Repository
	index func() (*copies.Project, error)
	done  []string
}

// Hide looks in an agent's environment, in its own tools and in the system's folders.
// It searches each once for a repository's state, and keeps what it finds.
func (l *Library) Hide(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, programs Programs, progress Progress,
) (Hiding, error) {
	if l.Runtime.Isolation() == sandbox.None {
		return Hiding{Environment: programs.Environment}, nil
	}
	h := &hider{
		javac: &javac{
			Library: l, snapshot: snapshot, tools: programs.Environment, progress: progress,
			compiled: map[string][][]byte{},
		},
		repo: r, index: sync.OnceValues(func() (*copies.Project, error) { return l.project(r, snapshot) }),
	}
	for _, t := range slices.Concat(programs.Environment, programs.Own) {
		folder := copies.Folder{Dir: t.Dir, Caches: t.Target == sandbox.DependenciesTarget}
		if err := h.hide(ctx, t, folder); err != nil {
			return Hiding{}, err
		}
	}
	h.Environment = programs.Environment
	if len(h.Covers) > 0 && exists(filepath.Join(snapshot.Files(), "gradle/verification-metadata.xml")) {
		h.Environment = withoutChecksums(h.Environment)
	}
	// A benchmark that names no tool builds with the system's programs.
	unused := programs.NoEnvironment || slices.ContainsFunc(programs.Environment, func(t toolchain.Tool) bool {
		return t.Target != sandbox.DependenciesTarget
	})
	system, unseen := l.Runtime.SystemFolders()
	stamp := fmt.Sprint(systemStamp())
	for _, dir := range system {
		folder := copies.Folder{Dir: dir, Unused: unused}
		for _, path := range slices.Concat(unseen, withoutCode) {
			if inside, ok := strings.CutPrefix(path, dir+"/"); ok {
				folder.Skip = append(folder.Skip, inside)
			}
		}
		if err := h.hide(ctx, toolchain.Tool{Name: dir, Dir: dir, Target: dir, Version: stamp}, folder); err != nil {
			return Hiding{}, err
		}
	}
	return h.Hiding, nil
}

func (h *hider) hide(ctx context.Context, t toolchain.Tool, folder copies.Folder) error {
	if slices.Contains(h.done, t.Target) {
		return nil
	}
	h.done = append(h.done, t.Target)
	key := []any{"hide", h.repo.project(), folder, t.Version}
	for _, t := range h.tools {
		key = append(key, t.Version) // they compile the stand-ins
	}
	hidden, dir, err := cached(ctx, h.Library, h.snapshot, key, func(dir string) (copies.Hidden, error) {
		project, err := h.index()
		if err != nil {
			return copies.Hidden{}, err
		}
		hidden, err := project.Hide(ctx, folder, dir, h.compile)
		if err == nil {
			err = h.uncoverNeeded(ctx, t, dir, &hidden)
		}
		return hidden, err
	})
	if err != nil {
		return fmt.Errorf("look for the project in %s: %w", t.Name, err)
	}
	for _, path := range slices.Sorted(maps.Keys(hidden.StandIns)) {
		h.Covers = append(h.Covers, sandbox.Cover{
			Host: filepath.Join(dir, hidden.StandIns[path]), Target: filepath.Join(t.Target, path),
		})
	}
	for _, path := range hidden.Readable {
		h.Readable = append(h.Readable, t.Name+"/"+path)
	}
	return nil
}

// withoutChecksums has Gradle accept a stand-in, whose checksum is not the release's.
func withoutChecksums(tools []toolchain.Tool) []toolchain.Tool {
	const name = "GRADLE_OPTS"
	tools = slices.Clone(tools)
	// Of several tools that set a variable, the first wins.
	if i := max(0, slices.IndexFunc(tools, func(t toolchain.Tool) bool { return t.Env[name] != "" })); i < len(tools) {
		env := map[string]string{}
		maps.Copy(env, tools[i].Env)
		env[name] += " -Dorg.gradle.dependency.verification=off"
		tools[i].Env = env
	}
	return tools
}

var withoutCode = []string{
	"/usr/share/man", "/usr/share/icons", "/usr/share/locale", "/usr/share/fonts", "/usr/share/zoneinfo",
}

// systemStamp changes when a package manager changes the system's folders.
func systemStamp() map[string]int64 {
	stamp := map[string]int64{}
	for _, pattern := range []string{
		"/var/lib/dpkg/status", "/var/lib/rpm/*", "/var/lib/pacman/local", "/lib/apk/db/installed",
		"/usr/lib", "/usr/share", "/usr/share/java", "/usr/lib/node_modules", "/usr/lib*/python*/*-packages",
	} {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				stamp[path] = info.ModTime().UnixNano()
			}
		}
	}
	return stamp
}
