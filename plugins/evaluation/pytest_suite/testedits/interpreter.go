package testedits

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// compiles says of each file whether it does. At the limit on its processor time, the kernel kills it.
const compiles = `import base64, json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
def compiles(data):
    try:
        return bool(compile(base64.b64decode(data), "", "exec"))
    except Exception:
        return False
json.dump([compiles(data) for data in json.load(sys.stdin)], sys.stdout)`

// errInvalid is the error of a file that the project's Python refuses.
var errInvalid = errors.New("not valid in the project's Python")

// markInvalid makes the changed files unreadable that the project's own Python refuses,
// since our parser knows nothing of its version, and lets some errors pass.
func (a *analysis) markInvalid(ctx context.Context) error {
	var files []*lang.File
	var contents [][]byte
	for _, changed := range a.files.Files {
		for _, f := range []*lang.File{changed.Before, changed.After} {
			if f == nil || errors.Is(f.Err, lang.ErrLimit) {
				continue
			}
			data, err := fs.ReadFile(f.Tree.FS, f.Path)
			if patched, setAside := a.patched[f.Path]; setAside && f == changed.After {
				data, err = []byte(patched), nil
			}
			if err == nil {
				files, contents = append(files, f), append(contents, data)
			}
		}
	}
	valid, err := compile(ctx, contents)
	for i := range valid {
		if !valid[i] {
			// Without its text, the error is passed on as it is.
			files[i].Text, files[i].Err = nil, errInvalid
		}
	}
	return err
}

// checkSources refuses source that only Python can read. It could hide a
// function's real successor, and let the tests follow a copy.
func (a *analysis) checkSources() error {
	for _, name := range a.sources {
		for _, tree := range []*source.Tree{a.change.Old, a.change.New} {
			if _, err := tree.Module(name); onlyPythonReads(err) {
				return fmt.Errorf("%w: %q: %w", errUnanalysed, name, err)
			}
		}
	}
	return nil
}

// onlyPythonReads reports whether the error of a changed file is our parser's alone.
func onlyPythonReads(err error) bool {
	var refused *pyast.SyntaxError
	return errors.Is(err, lang.ErrLimit) || errors.As(err, &refused)
}

func compile(ctx context.Context, files [][]byte) (valid []bool, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	input, err := json.Marshal(files)
	if err != nil {
		return nil, err
	}
	// Isolated and without site, so that nothing of the project's is imported.
	cmd := exec.CommandContext(ctx, "python", "-I", "-S", "-B", "-W", "ignore", "-c", compiles)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) && !exit.Exited() {
		return nil, fmt.Errorf("%w: %w", errUnanalysed, err)
	} else if err != nil {
		return nil, fmt.Errorf("analyse the edits with the benchmark's python: %w", err)
	}
	return valid, json.Unmarshal(output, &valid)
}
