package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/agentrun/workspace"
	"assay/plugins"
)

// What is known about a repository's commit lies beside its pointer: the change
// that solves it, or why it could not be had.

func (l *Library) beside(r Repository, extension string) string {
	return strings.TrimSuffix(l.dataPath(r), ".json") + extension
}

// keepSolution stores the commit's change, if the repository was read as its parent.
func (l *Library) keepSolution(ctx context.Context, r Repository, scratch string) error {
	commit, parent := strings.CutSuffix(r.Source.Ref, "^")
	if !parent || !exists(filepath.Join(scratch, "git")) {
		return nil
	}
	patch, err := workspace.CommitPatch(ctx, commit, scratch)
	if err != nil {
		return fmt.Errorf("read the change of %s: %w", commit, err)
	}
	return writeAtomically(l.beside(r, ".patch"), patch)
}

// commitPatch returns the change of the commit whose parent the repository is.
func (l *Library) commitPatch(ctx context.Context, r Repository, progress Progress) ([]byte, error) {
	if _, err := l.Data(ctx, r, progress); err != nil {
		return nil, err
	}
	patch, err := os.ReadFile(l.beside(r, ".patch"))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s was not provisioned from git, so its reference solution is not known: %w", r.Pin(),
			fs.ErrNotExist)
	}
	return patch, err
}

// noteMissing records whether the last try found that the commit does not exist.
func (l *Library) noteMissing(r Repository, failed error) error {
	if errors.Is(failed, workspace.ErrNoCommit) {
		return writeAtomically(l.beside(r, ".missing"), []byte(failed.Error()))
	} else if failed == nil {
		return os.RemoveAll(l.beside(r, ".missing"))
	}
	return nil
}

// Missing says why a git repository could not be provisioned, if its commit was
// not found. Each run and each provisioning tries again.
func (l *Library) Missing(r Repository) string {
	if r.Source.Git == "" {
		return ""
	}
	reason, _ := os.ReadFile(l.beside(r, ".missing")) // mostly there is none
	if _, provisioned := l.Stored(r); provisioned {
		return ""
	}
	return string(reason)
}

type clonesFile struct {
	FormatVersion int      `json:"formatVersion"`
	Clones        []string `json:"clones"`
}

func (l *Library) clonesPath(p *plugins.Plugin) string {
	return filepath.Join(l.dir, "sources", p.ID, "clones.json")
}

func (l *Library) clones(p *plugins.Plugin) []string {
	var stored clonesFile
	text, err := os.ReadFile(l.clonesPath(p))
	if err != nil || json.Unmarshal(text, &stored) != nil || stored.FormatVersion != dataVersion {
		return nil
	}
	return stored.Clones
}

// clonesAt returns path if it is a clone, and else the clones directly in it.
func clonesAt(path string) (clones []string) {
	if workspace.IsClone(path) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // it may be a file
	for _, e := range entries {
		if dir := filepath.Join(path, e.Name()); workspace.IsClone(dir) {
			clones = append(clones, dir)
		}
	}
	return clones
}

func (l *Library) rememberClones(p *plugins.Plugin, clones []string, progress Progress) error {
	progress("commits that are in these clones will be read from there: " + strings.Join(clones, ", "))
	older := slices.DeleteFunc(l.clones(p), func(clone string) bool {
		return slices.Contains(clones, clone) || !exists(clone)
	})
	text, err := json.Marshal(clonesFile{dataVersion, slices.Concat(clones, older)})
	if err != nil {
		return err
	}
	return writeAtomically(l.clonesPath(p), text)
}

// cloneWith finds a remembered clone with the repository's commit. A tag would
// not tell whose clone it is.
func (l *Library) cloneWith(ctx context.Context, r Repository) string {
	if !fullCommit.MatchString(r.Source.Ref) {
		return ""
	}
	for _, clone := range l.clones(r.Benchmark) {
		if workspace.HasCommit(ctx, clone, r.Source.Ref) {
			return clone
		}
	}
	return ""
}

var fullCommit = regexp.MustCompile(`^[0-9a-f]{40}\^?$`)
