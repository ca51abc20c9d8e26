package evalstages_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/evalstages"
	testcommand "assay/plugins/evaluation/test_command"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(func(name string) (sdk.Module, bool) {
		module, found := map[string]sdk.Module{"suite": scriptedSuite, "test_command": testcommand.Run}[name]
		return module, found
	})
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

// script says how each test ends on each run: one letter a run, the last for
// all later ones. p passes, f fails, s is skipped, - is missing, and o fails
// unless it runs alone. In an id, RUN stands for the side and number of the run, and
// DAY for one text in the baseline's first two runs and another after them.
type script struct {
	Dir               string
	Baseline, Patched map[string]string
	// Undone is for the runs without the distrusted changes. If it is nil, they do not build.
	Undone map[string]string
	// Units is the plan for a patch. The empty patch gets the first of them.
	Units []string
	// Together and Altered are for the plan.
	Together, Altered bool
	// BreaksAt is the run of the untouched tree from which it no longer builds.
	BreaksAt int
	// Says has what the module adds about a patch.
	Says sdk.Suite
	// Killed is the run with the patch, from 1, that ends before any test.
	Killed int
	// Planted is how a planted test ends without the patch and with it. OwnSource is
	// true if the tests notice a broken source.
	Planted   [2]sdk.Outcome
	OwnSource bool
}

// scriptedSuite counts its runs in a folder of the host, so it needs no isolation.
func scriptedSuite(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	data, err := os.ReadFile(req.Options["script"].(string))
	var s script
	if err != nil || json.Unmarshal(data, &s) != nil {
		return sdk.Response{}, err
	}
	side, tests, units := "baseline", s.Baseline, s.Units[:min(1, len(s.Units))]
	if len(req.Changes) > 0 {
		side, tests, units = "patched", s.Patched, s.Units
	}
	if req.Undo != nil {
		side, tests = "undone", s.Undone
	}
	if req.Op == sdk.OpPlan {
		plan := sdk.Plan{Selected: true, Units: units, Together: s.Together, Altered: s.Altered}
		return sdk.Response{Plan: &plan}, nil
	}
	switch planted := s.Planted[min(1, len(req.Changes))]; {
	case req.Probe == sdk.ProbeRunner && planted != "":
		return sdk.Response{
			Suite: &sdk.Suite{Built: true, Complete: true, Tests: map[string]sdk.Outcome{"planted": planted}},
		}, nil
	case req.Probe == sdk.ProbeRunner || (req.Probe == sdk.ProbeSource && s.OwnSource):
		return sdk.Response{Suite: &sdk.Suite{Built: true, Complete: true}}, nil
	}
	asked, _ := os.ReadFile(filepath.Join(s.Dir, "asked"))
	if err := os.WriteFile(filepath.Join(s.Dir, "asked"), fmt.Appendln(asked, req.Only), 0o644); err != nil {
		return sdk.Response{}, err
	}
	before, _ := os.ReadFile(filepath.Join(s.Dir, side))
	run := strings.Count(string(before), "\n")
	suite := &sdk.Suite{
		Built: side == "patched" || s.BreaksAt == 0 || run+1 < s.BreaksAt, Complete: true,
		Tests: map[string]sdk.Outcome{}, Message: "it broke",
	}
	suite.Built = suite.Built && (side != "undone" || tests != nil)
	suite.NotLoaded, suite.Decisive = s.Says.NotLoaded, s.Says.Decisive
	day := "later"
	if side == "baseline" && run < 2 {
		day = "first"
	}
	if side == "patched" && run+1 == s.Killed {
		suite.Complete, tests = false, nil
	} else if side == "patched" {
		suite.Withdrawn, suite.Objection, suite.Unchecked, suite.Distrusted = s.Says.Withdrawn, s.Says.Objection,
			s.Says.Unchecked, s.Says.Distrusted
		suite.Outputs = map[string]any{"file": req.Options["file"], "told": len(req.BaselineTests)}
	}
	for id, runs := range tests {
		unit, _, _ := strings.Cut(id, "::")
		letter := runs[min(run, len(runs)-1)]
		if letter == 'o' && req.Only != nil {
			letter = 'p'
		}
		outcome := map[byte]sdk.Outcome{
			'p': sdk.TestPassed, 'f': sdk.TestFailed, 'o': sdk.TestFailed, 's': sdk.TestSkipped,
		}[letter]
		if suite.Built && outcome != "" && (!req.Plan.Selected || slices.Contains(req.Plan.Units, unit)) {
			suite.Tests[strings.NewReplacer("RUN", fmt.Sprint(side, run), "DAY", day).Replace(id)] = outcome
		}
	}
	return sdk.Response{Suite: suite}, os.WriteFile(filepath.Join(s.Dir, side), fmt.Appendln(before, req.Plan.Units),
		0o644)
}

type memory struct{ sync.Map }

func (m *memory) Baseline(_ context.Context, key string) ([]byte, error) {
	value, _ := m.Load(key)
	data, _ := value.([]byte)
	return data, nil
}

func (m *memory) SaveBaseline(_ context.Context, key string, data []byte) error {
	m.Store(key, data)
	return nil
}

type rig struct {
	*evalstages.Evaluator
	t        *testing.T
	task     evalstages.Task
	dir, out string
}

const edit = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n"

func newRig(t *testing.T, isolation sandbox.Isolation) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir(), out: t.TempDir(), Evaluator: &evalstages.Evaluator{
		Runtime: sandboxtest.Runtime(t, isolation), Cache: &memory{}, StageTimeout: time.Hour,
		MaxLogBytes: 1 << 20, MaxPatchBytes: 1 << 20, Progress: func(string) {},
	}}
	source, stored := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(source, "f"), []byte("old\n"), 0o644))
	require.NoError(t, workspace.Import(t.Context(), source, stored))
	var err error
	r.task.Snapshot, err = workspace.Open(t.Context(), stored)
	require.NoError(t, err)
	return r
}

func suiteRig(t *testing.T, s script) *rig {
	r := newRig(t, sandbox.None)
	s.Dir = r.dir
	data, _ := json.Marshal(s)
	file := filepath.Join(r.dir, "script")
	require.NoError(t, os.WriteFile(file, data, 0o644))
	r.task.Rules.Preserved = "suite"
	r.task.Stages = []evalstages.Stage{{
		ID: "suite", Gate: true, Metric: sdk.Metric{Suite: true, Plans: s.Units != nil},
		Plugin: sandbox.Plugin{Name: "suite", Builtin: true}, Options: sdk.Options{"script": file},
	}}
	return r
}

func (r *rig) evaluate(patch string) (result.Judgement, error) {
	file := filepath.Join(r.dir, "patch")
	require.NoError(r.t, os.WriteFile(file, []byte(patch), 0o644))
	return r.Evaluate(r.t.Context(), r.task, evalstages.Attempt{Patch: file}, r.out, func([]result.Stage) {})
}

func (r *rig) judge(patch string) result.Judgement {
	j, err := r.evaluate(patch)
	require.NoError(r.t, err)
	return j
}

func (r *rig) runs(side string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, side))
	return strings.Join(strings.Fields(string(data)), " ")
}
