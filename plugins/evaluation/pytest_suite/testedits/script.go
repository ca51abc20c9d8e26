package testedits

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"assay/plugins/sdk"
)

// The analysis runs on the project's own Python, whose parser reads all that
// the project can run.
//
//go:embed follow/*.py
var script embed.FS

// scriptSeconds is processor time. By the clock, a busy or suspended machine
// would leave a sound patch's edits out.
const scriptSeconds = 300

// launch takes the script's folder and its limit. At a hard limit the kernel kills.
const launch = `import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[2]),) * 2)
sys.path.append(sys.argv[1])
from follow.main import main
main()`

// errDefeated means that the patch's files crashed the parser or kept it busy.
var errDefeated = errors.New("the patch's files could not be analysed")

// job is what follow/main.py reads.
type job struct {
	Baseline  string     `json:"baseline"`
	Workspace string     `json:"workspace"`
	Theirs    string     `json:"theirs"`
	Output    string     `json:"output"`
	Sources   []string   `json:"sources"`
	Tests     []testFile `json:"tests"`

	// Embedding is the source that holds tests: doctests, or the definitions in Inline.
	Embedding    []string            `json:"embedding"`
	Inline       map[string][]string `json:"inline"`
	RunsDoctests bool                `json:"runsDoctests"`
	Deleted      []string            `json:"deleted"`
	// Documents hold doctests, and Helpers are source that serves tests.
	Documents []string `json:"documents"`
	Helpers   []string `json:"helpers"`
	// ProductData is the changed data that the product may read.
	ProductData []string `json:"productData"`
	// KeepWording leaves out the edits of [Result.Reworded].
	KeepWording bool `json:"keepWording"`
}

type testFile struct {
	Path   string           `json:"path"`
	Status sdk.ChangeStatus `json:"status"`
	Runner bool             `json:"runner"`
}

// findings is what it writes.
type findings struct {
	Accepted, Rejected, Unrestored, Split, Reworded []Edit
	Distrusted, Followed, Harmless                  []string
	DoctestMoves                                    []doctestMove
	TestMoves                                       []testMove
	// Rewritten lists the files under the job's Output.
	Rewritten []string
	IDRenames []idRename
}

func runScript(ctx context.Context, dir string, j job, seconds int, log io.Writer) (findings, error) {
	var found findings
	home := filepath.Join(dir, "script")
	input, err := json.Marshal(j)
	if err := errors.Join(err, os.CopyFS(home, script)); err != nil {
		return found, err
	}
	// Isolated and without site, so that nothing of the project's is imported.
	cmd := exec.CommandContext(ctx, "python", "-I", "-S", "-B", "-X", "utf8", "-c", launch, home, strconv.Itoa(seconds))
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), log
	output, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return found, ctx.Err()
	case errors.As(err, &exit) && !exit.Exited():
		return found, fmt.Errorf("%w: %w", errDefeated, err)
	case err != nil:
		return found, fmt.Errorf("analyse the edits with the benchmark's python: %w", err)
	}
	return found, json.Unmarshal(output, &found)
}
