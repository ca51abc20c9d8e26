package library

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"assay/agentrun/workspace"
	"assay/plugins/sdk"
)

// origin is a repository's files, ready to import.
type origin struct {
	dir        string
	matchesPin *bool
	// sha256 is that of the one file that they came from, if they did.
	sha256 string
	// clone is the local one that they came from, if they did.
	clone string
	// include, if set, lists the only paths to take.
	include []string
	// tasksDiffer is true if the tasks that come with the files differ from their pin.
	tasksDiffer bool
}

func (r Repository) localPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Benchmark.Dir, path)
}

// fetch gets a repository from the source that its benchmark names.
func (l *Library) fetch(
	ctx context.Context, r Repository, scratch string, progress Progress, only ...string,
) (origin, error) {
	switch s := r.Source; {
	case s.Git != "":
		if clone := l.cloneWith(ctx, r); clone != "" {
			return readLocal(ctx, s, clone, scratch, progress)
		}
		return l.fetchGit(ctx, r, scratch)
	case s.PyPI != "":
		archive, err := l.Tools.DownloadSdist(ctx, s.PyPI, s.SHA256, scratch, progress)
		if err != nil {
			return origin{}, tryAgain(err)
		}
		return readLocal(ctx, s, archive, scratch, progress, only...)
	case s.URL != "":
		file, err := download(ctx, s.URL, filepath.Join(l.dir, "downloads"), scratch, progress)
		if err != nil {
			return origin{}, err
		}
		return readLocal(ctx, s, file, scratch, progress, only...)
	default:
		return readLocal(ctx, s, r.localPath(s.Path), scratch, progress, only...)
	}
}

// readLocal reads an archive, the pinned commit of a clone, or a folder as it
// is. If only has patterns, no more of an archive is needed than their files,
// and a plain file will do too.
func readLocal(
	ctx context.Context, s sdk.Source, path, scratch string, progress Progress, only ...string,
) (origin, error) {
	info, err := os.Stat(path)
	if err != nil {
		return origin{}, err
	}
	o := origin{dir: filepath.Join(scratch, "files")}
	if !info.IsDir() {
		if o.sha256, err = fileSHA256(path); err != nil {
			return o, err
		}
		if s.SHA256 != "" {
			o.matchesPin = new(o.sha256 == s.SHA256)
		}
		o.dir, err = workspace.Unpack(path, o.dir, only...)
		if errors.Is(err, workspace.ErrNotArchive) && len(only) > 0 {
			o.dir, err = path, nil
		}
		return o, err
	}
	if s.Ref == "" || !workspace.IsClone(path) {
		return origin{dir: path}, nil
	}
	// Never its working tree: that may be a later commit, with the solution in it.
	progress("reading " + s.Ref + " from the clone")
	o.clone = path
	missing, err := workspace.ReadClone(ctx, path, s.Ref, o.dir, scratch)
	o.matchesPin = new(len(missing) == 0)
	if len(missing) > 0 {
		progress(fmt.Sprintf("warning: the clone lacks the content of %d files, such as %s", len(missing), missing[0]))
	}
	return o, err
}

// locate finds a repository at or in the path that the user gave.
func locate(r Repository, from string, only bool) (string, error) {
	if _, err := os.Stat(from); err != nil {
		return "", err
	}
	// toolz, toolz.git, toolz-1.0.0 and toolz-1.0.0.tar.gz, with - and _ alike.
	name := strings.NewReplacer("-", "[-_]", "_", "[-_]").Replace(regexp.QuoteMeta(r.project()))
	named := regexp.MustCompile(`(?i)^` + name + `(-v?[0-9][0-9A-Za-z.]*|\.git|\.zip|\.tar|\.tgz|\.tar\.gz)?$`)
	// A project's own folder often holds a package of the same name.
	if only && (named.MatchString(filepath.Base(from)) || workspace.IsClone(from)) {
		return from, nil
	}
	entries, _ := os.ReadDir(from) // it may be an archive
	var found []string
	for _, e := range entries {
		path := filepath.Join(from, e.Name())
		if !named.MatchString(e.Name()) || exists(filepath.Join(path, "__init__.py")) {
			continue
		}
		if sum, err := fileSHA256(path); err == nil && sum == r.Source.SHA256 {
			return path, nil
		}
		found = append(found, e.Name())
	}
	switch {
	case len(found) == 1:
		return filepath.Join(from, found[0]), nil
	case len(found) > 1:
		return "", fmt.Errorf("%s has several entries for %s (%s); name one, and choose its tasks with --task", from,
			r.Name, strings.Join(found, ", "))
	case only:
		return from, nil
	}
	return "", fmt.Errorf("%s has no entry named after %s; give a folder with one for each repository, or choose "+
		"one repository's tasks with --task", from, r.Name)
}
