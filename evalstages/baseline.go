package evalstages

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"go.opentelemetry.io/otel/attribute"

	"assay/artifacts/cutlog"
	"assay/plugins/sdk"
)

const (
	baselineVersion = 1
	// baselineRuns is two, so that a test that fails every other time shows.
	baselineRuns     = 2
	maxBaselineBytes = 1 << 20
)

// Cache keeps baselines. A key covers everything that a baseline depends on.
type Cache interface {
	// Baseline returns nil if the key is new.
	Baseline(ctx context.Context, key string) ([]byte, error)
	SaveBaseline(ctx context.Context, key string, data []byte) error
}

// baseline is one gate's result on the untouched tree.
type baseline struct {
	FormatVersion int `json:"formatVersion"`
	// Verdict is for a plain metric, and the other fields for a suite.
	Verdict  *sdk.Verdict           `json:"verdict,omitempty"`
	Tests    map[string]sdk.Outcome `json:"tests,omitempty"`
	Selected bool                   `json:"selected,omitempty"`
	Log      string                 `json:"log"`
}

// flaky is the baseline outcome of a test whose runs disagreed.
const flaky sdk.Outcome = "flaky"

// Baseline makes sure that every gate works on the untouched tree. If one does
// not, the error is a [StageError], and its log is under outDir/eval.
func (e *Evaluator) Baseline(ctx context.Context, task Task, outDir string, progress func(string)) error {
	s, err := e.prepare(ctx, task, "")
	if err != nil {
		return err
	}
	defer s.close()
	for _, stage := range task.Stages {
		if !stage.Gate {
			continue
		}
		b, err := s.baseline(ctx, stage, progress)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return errors.Join(&StageError{stage.ID, err}, keep(filepath.Join(outDir, "eval"), stage.ID+".log", []byte(b.Log)))
		}
	}
	return nil
}

// baseline returns the cached baseline, or makes it. A failed one is not
// cached, and comes back with its log.
func (s *session) baseline(ctx context.Context, stage Stage, progress func(string)) (baseline, error) {
	ctx, span := tracer.Start(ctx, "baseline "+stage.ID)
	defer span.End()
	b := baseline{FormatVersion: baselineVersion}
	key := s.baselineKey(stage)
	data, err := s.Cache.Baseline(ctx, key)
	span.SetAttributes(attribute.Bool("assay.baseline.cached", data != nil))
	if err != nil {
		return b, err
	} else if data != nil {
		return b, json.Unmarshal(data, &b)
	}

	var text bytes.Buffer
	log := cutlog.New(&text, maxBaselineBytes)
	err = s.onBaseline(ctx, func(base *session) error {
		if stage.Metric.Suite {
			progress("running " + stage.ID + " on the untouched repository")
			return base.measureSuite(ctx, stage, &b, log)
		}
		resp, err := base.call(ctx, stage, sdk.Request{Op: sdk.OpEvaluate, TaskKey: s.task.Key}, "", log)
		b.Verdict = resp.Verdict
		return err
	})
	err = errors.Join(err, log.Close())
	if b.Log = text.String(); err != nil {
		return b, err
	}
	if data, err = json.Marshal(b); err != nil {
		return b, err
	}
	return b, s.Cache.SaveBaseline(ctx, key, data)
}

func (s *session) measureSuite(ctx context.Context, stage Stage, b *baseline, log io.Writer) error {
	b.Tests = map[string]sdk.Outcome{}
	for run := range baselineRuns {
		fmt.Fprintf(log, "[assay: baseline run %d of %d]\n", run+1, baselineRuns)
		suite, err := s.runSuite(ctx, stage, nil, "", log)
		if err != nil {
			return err
		}
		if !suite.Built || !suite.Complete {
			return fmt.Errorf("the untouched repository does not build or run its tests: %s", suite.Message)
		}
		b.Selected = suite.Selected
		for id, before := range b.Tests {
			if suite.Tests[id] != before {
				b.Tests[id] = flaky
			}
		}
		for id, outcome := range suite.Tests {
			if _, seen := b.Tests[id]; run == 0 {
				b.Tests[id] = outcome
			} else if !seen {
				b.Tests[id] = flaky
			}
		}
	}
	return nil
}

func (s *session) baselineKey(stage Stage) string {
	parts := []any{
		baselineVersion, s.Build, s.task.Snapshot.Tree, stage.Plugin.Name, stage.Plugin.Revision, stage.Options,
		s.Runtime.Isolation(), os.Geteuid(), runtime.GOARCH, runtime.NumCPU(), s.StageTimeout,
	}
	for _, tool := range stage.Plugin.Tools {
		parts = append(parts, tool.Version)
	}
	if NeedsEnvironment(stage.Metric) {
		for _, tool := range s.task.Environment {
			parts = append(parts, tool.Version)
		}
	}
	if !stage.Metric.Suite {
		parts = append(parts, s.task.Key)
	}
	data, _ := json.Marshal(parts) // the options came from JSON
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
