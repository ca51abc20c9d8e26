package library

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/plugins/evaluation/java_build/compiled"
)

// digestAndLink returns a digest of the files under dir. It makes each large one a hard link to an equal file in
// pool, so that the dependencies of a project's many commits are stored once.
func digestAndLink(ctx context.Context, dir, pool string) (string, error) {
	const large = 16 << 10
	if err := os.MkdirAll(pool, 0o755); err != nil {
		return "", err
	}
	digest := sha256.New()
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		link, _ := os.Readlink(path) // empty for anything else
		fmt.Fprintf(digest, "%q %q\n", strings.TrimPrefix(path, dir), link)
		info, err := d.Info()
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		sum, err := fileSHA256(path)
		// A record holds times, and equal dependencies must have one version on every machine.
		if name := strings.TrimPrefix(path, dir+"/"); name != compiled.RecordFile && name != compiled.OutputsFile {
			fmt.Fprintln(digest, sum)
		}
		if err == nil && info.Size() >= large {
			linkToPool(path, filepath.Join(pool, fmt.Sprintf("%s-%o", sum, info.Mode().Perm())))
		}
		return err
	})
	return fmt.Sprintf("%x", digest.Sum(nil)), err
}

// linkToPool makes path and pooled one file. Where links cannot be made, path stays a copy.
func linkToPool(path, pooled string) {
	next := filepath.Join(filepath.Dir(pooled), ".next")
	if errors.Is(os.Link(path, pooled), fs.ErrExist) && os.RemoveAll(next) == nil && os.Link(pooled, next) == nil {
		os.Rename(next, path) //nolint:errcheck // then the copy stays
	}
}
