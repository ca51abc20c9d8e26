package evalstages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	"assay/agentrun/sandbox"
	"assay/artifacts/cutlog"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

const (
	maxOutputsBytes = 256 << 10
	maxKeptFiles    = 200
	maxKeptName     = 400
)

var tracer = otel.Tracer("assay/evalstages")

// finding is a stage's result, and how far it checked behaviour.
type finding struct {
	result.Stage
	evidence result.Evidence
	// outputs are whole, for the rules. Those of Stage may have been moved to a file.
	outputs map[string]any
	// neverKnown has what is unknown or false for every patch: "" for the gate itself, or an output's name.
	neverKnown []string
	// changes is nil unless the metric accounts for lines.
	changes        []result.Change
	counterexample *sdk.Counterexample
	advisory       bool
}

func fromVerdict(v sdk.Verdict) finding {
	f := finding{Stage: result.Stage{Status: result.StagePassed, Message: v.Message, Outputs: v.Outputs}}
	f.Inconclusive, f.counterexample = v.Inconclusive, v.Counterexample
	if !v.Passed {
		f.Status, f.Reason = result.StageFailed, new(result.ReasonGateFailed)
	}
	if (!v.Passed || v.Inconclusive) && v.Reason != "" {
		f.Reason = new(fmt.Sprintf("%.64s", v.Reason))
	}
	return f
}

// runStage always returns a finding; with an error, its status says so too.
func (s *session) runStage(ctx context.Context, stage Stage, evalDir string) (finding, error) {
	ctx, span := tracer.Start(ctx, "stage "+stage.ID)
	defer span.End()
	start := time.Now()

	var f finding
	keepDir := filepath.Join(evalDir, stage.ID)
	err := s.withLog(keepDir+".log", func(log io.Writer) (err error) {
		switch {
		case stage.Metric.Suite:
			f, err = s.judgeSuite(ctx, stage, keepDir, log)
		case stage.Metric.Accounts:
			f, err = s.judgeAccounts(ctx, stage, keepDir, log)
		default:
			f, err = s.judge(ctx, stage, keepDir, log)
		}
		if f.counterexample != nil && len(f.counterexample.Script) > sdk.MaxCounterexampleBytes {
			f.counterexample = nil
			fmt.Fprintf(log, "[assay: the counterexample is not kept: it is over %d bytes]\n",
				sdk.MaxCounterexampleBytes)
		}
		if err != nil {
			f = finding{Stage: result.Stage{Status: result.StageError, Message: err.Error()}}
		}
		fmt.Fprintf(log, "\n[assay: %s %s: %s]\n", stage.ID, f.Status, f.Message)
		return err
	})
	if err != nil {
		f.Status, f.Message = result.StageError, err.Error()
		// Not the message, which can quote what the patch's code printed.
		span.SetStatus(codes.Error, "the stage could not do its job")
	}
	f.ID, f.Gate, f.Seconds = stage.ID, stage.Gate, result.Seconds(time.Since(start))
	f.Message, f.outputs, f.advisory = fmt.Sprintf("%.2000s", f.Message), f.Outputs, stage.Advisory
	if data, _ := json.Marshal(f.Outputs); len(data) > maxOutputsBytes {
		// Too large for every page of trials to carry.
		f.Outputs = map[string]any{"movedTo": "eval/" + stage.ID + "/outputs.json"}
		err = errors.Join(err, keep(keepDir, "outputs.json", data))
	}
	span.SetAttributes(attribute.String("assay.stage.status", string(f.Status)))
	return f, err
}

func (s *session) withLog(path string, f func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	log := cutlog.New(file, s.MaxLogBytes)
	return errors.Join(f(log), log.Close(), file.Close())
}

func (s *session) judge(ctx context.Context, stage Stage, keepDir string, log io.Writer) (finding, error) {
	resp, err := s.call(ctx, stage, sdk.Request{Op: sdk.OpEvaluate, TaskKey: s.task.Key}, keepDir, log)
	if errors.Is(err, sandbox.ErrAborted) && stage.Metric.RunsCode && len(s.patched.Changes) > 0 {
		// The module got through the baseline, so the patch's code ended it.
		return fromVerdict(sdk.Verdict{Reason: result.ReasonStageAborted, Message: err.Error()}), nil
	} else if err != nil {
		return finding{}, err
	}
	return fromVerdict(*resp.Verdict), nil
}

// call runs a stage's module once, in a sandbox of its own. The files that it
// keeps go to keepDir, unless that is empty.
func (s *session) call(
	ctx context.Context, stage Stage, req sdk.Request, keepDir string, log io.Writer,
) (sdk.Response, error) {
	box, err := s.Runtime.NewBox()
	if err != nil {
		return sdk.Response{}, err
	}
	defer box.Close()
	if NeedsEnvironment(stage.Metric) {
		box.UseTools(s.task.Environment)
	}
	if len(s.patched.Changes) > 0 {
		box.Cover(s.task.Covers)
	}
	writable := NeedsEnvironment(stage.Metric) && req.Op != sdk.OpPlan
	var release func()
	if req.Workspace, release, err = s.mountTree(ctx, box, writable); err != nil {
		return sdk.Response{}, err
	}
	defer release()
	req.Baseline = box.Mount(s.task.Snapshot.Files(), "/assay/baseline")
	req.PatchFile = box.Mount(s.patch, "/assay/"+result.PatchFile)
	if stage.Metric.ReadsEvents && s.events != "" {
		req.EventsFile = box.Mount(s.events, "/assay/"+result.EventsFile)
	}
	if stage.Metric.ReadsReference && s.reference != nil {
		req.Reference = &sdk.Reference{
			Changes: s.reference.Changes, Dir: box.Mount(s.reference.Dir, "/assay/reference"),
		}
	}
	req.Options, req.Suites, req.Changes = stage.Options, stage.Suites, s.patched.Changes
	outputs, seen, err := box.NewDir("/assay/output")
	if err != nil {
		return sdk.Response{}, err
	}
	req.OutputDir = seen
	s.parsed.show(box, stage.Plugin, &req)

	resp, err := box.Call(ctx, stage.Plugin, req, s.StageTimeout, log)
	if err == nil {
		s.parsed.keep(stage.Plugin, resp)
	}
	if keepDir != "" {
		err = errors.Join(err, s.collect(outputs, keepDir, log))
	}
	return resp, err
}

// collect copies the plain files that a module kept. Project code may have
// written there too, so what is odd or too much is left out, not an error.
func (s *session) collect(from, keepDir string, log io.Writer) error {
	files, room := 0, s.MaxLogBytes
	return filepath.WalkDir(from, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return nil //nolint:nilerr // see above
		}
		files++
		if files > maxKeptFiles {
			fmt.Fprintf(log, "[assay: files past the limit of %d are not kept]\n", maxKeptFiles)
			return fs.SkipAll
		}
		name := strings.TrimPrefix(path, from+"/")
		plain := utf8.ValidString(name) && len(name) <= maxKeptName &&
			!strings.ContainsFunc(name, func(r rune) bool {
				return r == '\\' || unicode.IsControl(r) || unicode.IsSpace(r)
			})
		if info, err := d.Info(); err == nil && plain && info.Size() <= room {
			if data, err := os.ReadFile(path); err == nil {
				room -= info.Size()
				return keep(keepDir, name, data)
			}
		}
		fmt.Fprintf(log, "[assay: %.200q is not kept: it is unreadable, oddly named, or past the limit of %d bytes]\n",
			name, s.MaxLogBytes)
		return nil
	})
}

func keep(dir, name string, data []byte) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
