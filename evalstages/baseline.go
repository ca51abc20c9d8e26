package evalstages

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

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

// baseline is a gate's result on the untouched tree, or one unit's share of it.
type baseline struct {
	FormatVersion int `json:"formatVersion"`
	// Verdict is for a plain metric, and the next two fields for a suite.
	Verdict  *sdk.Verdict           `json:"verdict,omitempty"`
	Tests    map[string]sdk.Outcome `json:"tests,omitempty"`
	Selected bool                   `json:"selected,omitempty"`
	Log      string                 `json:"log"`
}

// flaky is the baseline outcome of a test whose runs disagreed.
const flaky sdk.Outcome = "flaky"

// Baseline makes sure that every gate works on the untouched tree. If one does
// not, the error is a [StageError], and its log is under outDir/eval.
func (e *Evaluator) Baseline(ctx context.Context, task Task, outDir string) error {
	s, err := e.prepare(ctx, task, "")
	if err != nil {
		return err
	}
	defer s.close()
	for _, stage := range task.Stages {
		if !stage.Gate {
			continue
		}
		var log bytes.Buffer
		var b baseline
		plan, err := s.plan(ctx, stage, &log)
		if err == nil {
			b, err = s.baseline(ctx, stage, plan)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return errors.Join(blame(stage, err), keep(filepath.Join(outDir, "eval"), stage.ID+".log", []byte(log.String()+b.Log)))
		}
	}
	return nil
}

// measuring has a channel for each baseline that this process is at, so that
// trials that run side by side wait for one measurement.
var measuring sync.Map

// baseline returns the baseline for a plan, measuring the units that are not
// cached. A failed one is not cached, and comes back with its log.
func (s *session) baseline(ctx context.Context, stage Stage, plan sdk.Plan) (baseline, error) {
	ctx, span := tracer.Start(ctx, "baseline "+stage.ID)
	defer span.End()
	stage = stage.forBaseline()
	units := plan.Units
	if !plan.Selected {
		units = []string{""}
	}
	key := s.baselineKey(stage)
	all := baseline{Tests: map[string]sdk.Outcome{}}
	var missing []string
	for _, unit := range units {
		data, err := s.Cache.Baseline(ctx, unitKey(key, unit))
		var cached baseline
		if err == nil && data != nil {
			err = json.Unmarshal(data, &cached)
		}
		if err != nil {
			return all, err
		} else if data == nil {
			missing = append(missing, unit)
		}
		all.merge(cached)
	}
	span.SetAttributes(attribute.Bool("assay.baseline.cached", len(missing) == 0))
	if len(missing) == 0 {
		return all, nil
	}

	done := make(chan struct{})
	job := unitKey(key, strings.Join(missing, "\n"))
	if other, busy := measuring.LoadOrStore(job, done); busy {
		select {
		case <-other.(chan struct{}):
			return s.baseline(ctx, stage, plan)
		case <-ctx.Done():
			return all, context.Cause(ctx)
		}
	}
	defer close(done)
	defer measuring.Delete(job)

	if plan.Selected {
		plan.Units = missing
	}
	fresh, err := s.measure(ctx, stage, plan)
	if err != nil {
		return fresh, err
	}
	for unit, share := range fresh.split(missing) {
		data, err := json.Marshal(share)
		if err == nil {
			err = s.Cache.SaveBaseline(ctx, unitKey(key, unit), data)
		}
		if err != nil {
			return all, err
		}
		all.merge(*share)
	}
	return all, nil
}

// forBaseline drops the options that only bear on a patch.
func (s Stage) forBaseline() Stage {
	s.Options = maps.Clone(s.Options)
	for _, name := range s.Metric.TaskOptions {
		delete(s.Options, name)
	}
	return s
}

// outcomes is the tests as a module is told them.
func (b baseline) outcomes() map[string]sdk.Outcome {
	tests := maps.Clone(b.Tests)
	for _, id := range having(tests, flaky) {
		tests[id] = sdk.TestFailed
	}
	return tests
}

func (b *baseline) merge(other baseline) {
	maps.Copy(b.Tests, other.Tests)
	b.Verdict, b.Selected = cmp.Or(b.Verdict, other.Verdict), b.Selected || other.Selected
	if len(b.Log) < 4*maxBaselineBytes {
		b.Log += other.Log
	}
}

// split gives each unit its tests, and the first one the log.
func (b baseline) split(units []string) map[string]*baseline {
	shares := map[string]*baseline{}
	for _, unit := range units {
		shares[unit] = &baseline{FormatVersion: baselineVersion, Verdict: b.Verdict, Selected: b.Selected, Tests: map[string]sdk.Outcome{}}
	}
	shares[units[0]].Log = b.Log
	for id, outcome := range b.Tests {
		unit, _, _ := strings.Cut(id, "::")
		if share := cmp.Or(shares[""], shares[unit]); share != nil {
			share.Tests[id] = outcome
		}
	}
	return shares
}

func (s *session) measure(ctx context.Context, stage Stage, plan sdk.Plan) (b baseline, err error) {
	var text bytes.Buffer
	log := cutlog.New(&text, maxBaselineBytes)
	err = s.onBaseline(ctx, func(base *session) error {
		if stage.Metric.Suite {
			s.Progress("running " + stage.ID + " on the untouched repository")
			return base.measureSuite(ctx, stage, plan, &b, log)
		}
		resp, err := base.call(ctx, stage, sdk.Request{Op: sdk.OpEvaluate, TaskKey: s.task.Key}, "", log)
		b.Verdict = resp.Verdict
		return err
	})
	err = errors.Join(err, log.Close())
	b.Log = text.String()
	return b, err
}

func (s *session) measureSuite(ctx context.Context, stage Stage, plan sdk.Plan, b *baseline, log io.Writer) error {
	b.Tests = map[string]sdk.Outcome{}
	for run := range baselineRuns {
		fmt.Fprintf(log, "[assay: baseline run %d of %d]\n", run+1, baselineRuns)
		suite, err := s.runSuite(ctx, stage, plan, sdk.Request{}, "", log)
		if err != nil {
			return err
		}
		if !suite.Built || !suite.Complete {
			return fmt.Errorf("%w: %s", errUntouched, suite.Message)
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
		s.Runtime.Isolation(), s.Runtime.Limits(), os.Geteuid(), runtime.GOARCH, runtime.NumCPU(), s.StageTimeout,
	}
	for _, tool := range stage.Plugin.Tools {
		parts = append(parts, tool.Version, tool.Env)
	}
	if NeedsEnvironment(stage.Metric) {
		for _, tool := range s.task.Environment {
			parts = append(parts, tool.Version, tool.Env)
		}
	}
	if !stage.Metric.Suite {
		parts = append(parts, s.task.Key)
	}
	data, _ := json.Marshal(parts) // the options came from JSON
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func unitKey(key, unit string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key+unit))) }
