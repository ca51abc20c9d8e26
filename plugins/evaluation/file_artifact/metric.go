// Package fileartifact is the metric that keeps files of the patched tree as
// artifacts, and passes if all are there.
package fileartifact

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"assay/plugins/sdk"
)

const maxFileBytes = 16 << 20

type options struct {
	Paths   []string `json:"paths"`
	Matches string   `json:"matches"`
	pattern *regexp.Regexp
}

func readOptions(raw sdk.Options) (opts options, err error) {
	if err := raw.Decode(&opts); err != nil {
		return opts, err
	}
	if opts.pattern, err = regexp.Compile(opts.Matches); err != nil {
		return opts, fmt.Errorf("option matches: %w", err)
	}
	if len(opts.Paths) == 0 {
		return opts, errors.New("option paths is empty")
	}
	for _, name := range opts.Paths {
		if !filepath.IsLocal(name) {
			return opts, fmt.Errorf("option paths: %q is outside the repository", name)
		}
	}
	return opts, nil
}

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(raw)
	return err
}

// Run is the metric's module.
func Run(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	// A link that the agent left must not lead out of the tree.
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()

	hashes := map[string]string{}
	v := &sdk.Verdict{
		Passed: true, Message: fmt.Sprintf("Files kept: %d.", len(opts.Paths)),
		Outputs: map[string]any{"sha256": hashes},
	}
	fail := func(reason, format string, args ...any) {
		if v.Passed {
			v.Passed, v.Reason, v.Message = false, reason, fmt.Sprintf(format, args...)
		}
	}
	for _, name := range opts.Paths {
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			fail("file_missing", "%s is not a file in the patched tree.", name)
			continue
		}
		if info.Size() > maxFileBytes {
			fail("file_too_large", "%s is over the limit of %d MiB.", name, maxFileBytes>>20)
			continue
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return sdk.Response{}, err
		}
		if !opts.pattern.Match(data) {
			fail("content_mismatch", "%s does not match %s.", name, opts.pattern)
		}
		hashes[name] = fmt.Sprintf("%x", sha256.Sum256(data))
		kept := filepath.Join(req.OutputDir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o755), os.WriteFile(kept, data, 0o644)); err != nil {
			return sdk.Response{}, err
		}
	}
	return sdk.Response{Verdict: v}, nil
}
