// Package workspace makes the trees that agents and metrics work on, and
// turns an agent's tree into a patch and back.
//
// A [Snapshot] is a repository's files at one state, with one commit and no
// other history. [Snapshot.Checkout] gives an agent a copy, [Snapshot.Capture]
// compares that copy with the snapshot, and [Snapshot.Apply] rebuilds it from
// the patch. The .git in an agent's copy is never read again.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot is a repository at one state. It is safe for concurrent use.
type Snapshot struct {
	// Tree is the git tree id of its files.
	Tree string

	dir    string
	git    repo
	commit string
	blobs  map[string]blob
	dirs   map[string]bool
	// names are the keys of blobs, sorted.
	names []string
}

// Import makes a snapshot of the files under source in the new folder dir.
// Ignore rules and attributes play no part, and no .git is taken along. If
// include lists paths, only those are taken.
func Import(ctx context.Context, source, dir string, include ...string) error {
	root, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer root.Close()
	src := folder{root: root}
	var files []file
	err = src.walk(".", func(name string, info fs.FileInfo) (bool, error) {
		// On the way to an included path, or at or below one.
		if len(include) > 0 && !slices.ContainsFunc(include, func(want string) bool {
			return want == "." || strings.HasPrefix(want+"/", name+"/") || strings.HasPrefix(name, want+"/")
		}) {
			return false, nil
		}
		if !storable(name, info) || info.IsDir() {
			return storable(name, info), nil
		}
		f, err := src.describe(name, info)
		files = append(files, f)
		return false, err
	})
	if err != nil {
		return fmt.Errorf("read %s: %w", source, err)
	}
	if len(files) == 0 {
		return fmt.Errorf("%s holds no files", source)
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })

	git, err := initRepo(filepath.Join(dir, "git"))
	if err != nil {
		return err
	}
	if err := src.commit(ctx, git, "", nil, files); err != nil {
		return err
	}
	if err := git.checkout(ctx, "main", filepath.Join(dir, "files")); err != nil {
		return err
	}
	return errors.Join(os.Remove(filepath.Join(git.dir, "index")), os.RemoveAll(filepath.Join(git.dir, "logs")))
}

// Open reads the snapshot that [Import] made in dir.
func Open(ctx context.Context, dir string) (*Snapshot, error) {
	s := &Snapshot{dir: dir, git: repo{dir: filepath.Join(dir, "git")}, dirs: map[string]bool{}}
	ids, err := s.git.output(ctx, "rev-parse", "main", "main^{tree}")
	if err == nil {
		s.commit, s.Tree, _ = strings.Cut(ids, "\n")
		s.blobs, err = s.git.list(ctx, s.Tree)
	}
	if err != nil {
		return nil, fmt.Errorf("open the snapshot in %s: %w", dir, err)
	}
	s.names = slices.Sorted(maps.Keys(s.blobs))
	for name := range s.blobs {
		for dir := path.Dir(name); dir != "." && !s.dirs[dir]; dir = path.Dir(dir) {
			s.dirs[dir] = true
		}
	}
	return s, nil
}

// Files is the folder with the untouched tree. Nothing may write to it.
func (s *Snapshot) Files() string { return filepath.Join(s.dir, "files") }

// Extensions counts the files by their extension, such as ".py".
func (s *Snapshot) Extensions() map[string]int {
	counts := map[string]int{}
	for name := range s.blobs {
		counts[path.Ext(name)]++
	}
	return counts
}

// under lists the files at or below a path.
func (s *Snapshot) under(root string) []string {
	if _, isFile := s.blobs[root]; isFile {
		return []string{root}
	} else if root == "." {
		return s.names
	}
	// '0' is the character after '/'.
	start, _ := slices.BinarySearch(s.names, root+"/")
	end, _ := slices.BinarySearch(s.names, root+"0")
	return s.names[start:end]
}

func within(name, root string) bool { return name == root || strings.HasPrefix(name, root+"/") }

// agentGitConfig lets git see a file that a [Pool] has put back as unchanged.
const agentGitConfig = gitConfig + "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n"

// Checkout makes an agent's workspace in dir: the files, and a .git with the
// one commit, in which git status hides what matches ignore.
func (s *Snapshot) Checkout(ctx context.Context, dir string, ignore []string) error {
	git := repo{dir: filepath.Join(dir, ".git")}
	if err := os.CopyFS(git.dir, os.DirFS(s.git.dir)); err != nil {
		return fmt.Errorf("copy the snapshot: %w", err)
	}
	for name, content := range map[string]string{
		"info/exclude": strings.Join(ignore, "\n") + "\n", "config": agentGitConfig,
	} {
		if err := os.WriteFile(filepath.Join(git.dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return git.checkout(ctx, s.Tree, dir)
}
