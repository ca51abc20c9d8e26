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
	"slices"
	"strings"
	"sync"

	"go.opentelemetry.io/otel/attribute"

	"assay/artifacts/cutlog"
	"assay/plugins/sdk"
	"assay/plugins/suite"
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
	// Outputs names those that the module gave.
	Outputs []string `json:"outputs,omitempty"`
	Log     string   `json:"log"`

	// The rest is for a suite. Tests are those that both runs had, and Varying
	// those that only one had.
	Tests     map[string]sdk.Outcome               `json:"tests,omitempty"`
	Varying   [baselineRuns]map[string]sdk.Outcome `json:"varying"`
	NotLoaded []string                             `json:"notLoaded,omitempty"`
	Selected  bool                                 `json:"selected,omitempty"`
	// PlantedFails is true if the runner reports a test that was planted to fail.
	PlantedFails bool `json:"plantedFails,omitempty"`
}

func newBaseline() baseline {
	return baseline{
		FormatVersion: baselineVersion, Tests: map[string]sdk.Outcome{},
		Varying: [baselineRuns]map[string]sdk.Outcome{{}, {}},
	}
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
		if err == nil && stage.Metric.Outputs == nil {
			given := slices.AppendSeq(b.Outputs, maps.Keys(plan.Outputs))
			if err := task.Rules.CheckOutputs(stage.ID, stage.Metric.Suite, given); err != nil {
				const hint = "If only a patch brings it out, list the metric's outputs in its plugin.yaml"
				return &StageError{stage.ID, fmt.Errorf("%w. %s", err, hint)}
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return errors.Join(blame(stage, err),
				keep(filepath.Join(outDir, "eval"), stage.ID+".log", []byte(log.String()+b.Log)))
		}
	}
	return nil
}

// measuring has a channel for each baseline that this process is measuring, so that
// trials that run side by side wait for one measurement.
var measuring sync.Map

// baseline returns the baseline for a plan, measuring the units that are not
// cached. A failed one is not cached, and comes back with its log.
func (s *session) baseline(ctx context.Context, stage Stage, plan sdk.Plan) (baseline, error) {
	ctx, span := tracer.Start(ctx, "baseline "+stage.ID)
	defer span.End()
	stage = stage.forBaseline()
	key, units := s.baselineKey(stage), plan.Units
	if plan.Altered {
		key += "\x01"
	}
	byUnit := plan.Selected && (!plan.Together || len(units) == 0)
	if !byUnit {
		units = []string{""}
	}
	if !byUnit && plan.Selected {
		// The first separator keeps one unit together apart from the same unit alone.
		key += "\x00" + strings.Join(plan.Units, "\x00")
	}
	all := newBaseline()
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

	if byUnit {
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
	maps.Copy(tests, b.Varying[0])
	for _, id := range suite.Having(tests, flaky) {
		tests[id] = sdk.TestFailed
	}
	return tests
}

func (b *baseline) merge(other baseline) {
	maps.Copy(b.Tests, other.Tests)
	for run := range b.Varying {
		maps.Copy(b.Varying[run], other.Varying[run])
	}
	b.Outputs, b.NotLoaded = union(b.Outputs, other.Outputs), union(b.NotLoaded, other.NotLoaded)
	b.Selected, b.PlantedFails = b.Selected || other.Selected, b.PlantedFails || other.PlantedFails
	if len(b.Log) < 4*maxBaselineBytes {
		b.Log += other.Log
	}
}

// split gives each unit its tests, and the first one the log.
func (b baseline) split(units []string) map[string]*baseline {
	shares := map[string]*baseline{}
	for _, unit := range units {
		share := newBaseline()
		share.Outputs, share.Selected, share.PlantedFails = b.Outputs, b.Selected, b.PlantedFails
		shares[unit] = &share
	}
	shares[units[0]].Log = b.Log
	shareOf := func(id string) *baseline {
		return cmp.Or(shares[""], shares[suite.GroupOf(id)])
	}
	for id, outcome := range b.Tests {
		if share := shareOf(id); share != nil {
			share.Tests[id] = outcome
		}
	}
	for run, tests := range b.Varying {
		for id, outcome := range tests {
			if share := shareOf(id); share != nil {
				share.Varying[run][id] = outcome
			}
		}
	}
	for _, name := range b.NotLoaded {
		// One that is no unit, such as a folder, may have held any unit's tests.
		for _, share := range shares {
			if own := shareOf(name); own == nil || own == share {
				share.NotLoaded = append(share.NotLoaded, name)
			}
		}
	}
	return shares
}

func (s *session) measure(ctx context.Context, stage Stage, plan sdk.Plan) (baseline, error) {
	b := newBaseline()
	var text bytes.Buffer
	log := cutlog.New(&text, maxBaselineBytes)
	err := s.onBaseline(ctx, func(base *session) error {
		if stage.Metric.Suite {
			s.Progress("running " + stage.ID + " on the untouched repository")
			if err := base.measureSuite(ctx, stage, plan, &b, log); err != nil {
				return err
			}
			return base.probeBaseline(ctx, stage, plan, &b, log)
		}
		resp, err := base.call(ctx, stage, sdk.Request{Op: sdk.OpEvaluate, TaskKey: s.task.Key}, "", log)
		if err == nil {
			b.Outputs = slices.Sorted(maps.Keys(resp.Verdict.Outputs))
		}
		return err
	})
	err = errors.Join(err, log.Close())
	b.Log = text.String()
	return b, err
}

func (s *session) measureSuite(ctx context.Context, stage Stage, plan sdk.Plan, b *baseline, log io.Writer) error {
	for run := range baselineRuns {
		fmt.Fprintf(log, "[assay: baseline run %d of %d]\n", run+1, baselineRuns)
		got, err := s.runSuite(ctx, stage, plan, sdk.Request{}, "", log)
		if err != nil {
			return err
		}
		if !got.Built || !got.Complete {
			return fmt.Errorf("%w: %s", errUntouched, got.Message)
		}
		b.Selected, b.NotLoaded = got.Selected, union(b.NotLoaded, got.NotLoaded)
		b.Outputs = slices.Sorted(maps.Keys(got.Outputs))
		maps.Copy(b.Varying[run], got.Tests)
	}
	for id, first := range b.Varying[0] {
		if second, both := b.Varying[1][id]; both {
			b.Tests[id] = agreed(first, second)
			delete(b.Varying[0], id)
			delete(b.Varying[1], id)
		}
	}
	return nil
}

func agreed(first, second sdk.Outcome) sdk.Outcome {
	if first != second {
		return flaky
	}
	return first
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
