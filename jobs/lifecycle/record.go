package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// A worker stores result.json before it reports [PhaseDone], so it ends its own copy of the record, with these.

// MarkEnded gives a record its final status.
func MarkEnded(r *result.Trial, status result.Status, now time.Time) {
	r.Status, r.FinishedAt = status, new(now.UTC())
}

// MarkCancelled ends a record as stopped or skipped.
func MarkCancelled(r *result.Trial, status result.Status, now time.Time) {
	message := domain.StoppedMessage
	if status == result.Skipped {
		message = "The trial was skipped."
	}
	dropVerdicts(r, nil, message)
	MarkEnded(r, status, now)
}

// MarkError ends a record in error.
func MarkError(r *result.Trial, reason, message string, now time.Time) {
	dropVerdicts(r, &reason, fmt.Sprintf("%.4000s", message))
	MarkEnded(r, result.Error, now)
}

func dropVerdicts(r *result.Trial, reason *string, message string) {
	stages := slices.Clone(r.Stages)
	for i := range stages {
		if stages[i].Status == result.StageRunning {
			stages[i].Status = result.StagePending
		}
	}
	r.Judgement = result.Judgement{Evidence: result.EvidenceNone, Reason: reason, Message: message, Stages: stages}
}

// TryPrefix is where a record's present try stores its files.
func TryPrefix(r *result.Trial) string {
	return artifacts.TryPrefix(r.RunID, r.TaskKey, r.Repeat, r.Try)
}

// Unstarted returns the record of a trial that waits for its agent: who it is, and nothing that a try has measured.
func Unstarted(t result.Trial, settings domain.Settings) result.Trial {
	p := t.Provenance
	return result.Trial{
		FormatVersion: t.FormatVersion, ID: t.ID, RunID: t.RunID, TraceID: t.TraceID,
		TaskKey: t.TaskKey, Repeat: t.Repeat, PairKey: t.PairKey, ClusterKey: t.ClusterKey, Facets: t.Facets,
		Benchmark: t.Benchmark, Agent: t.Agent, Provider: t.Provider, Model: t.Model, SetupID: t.SetupID,
		Try: t.Try, EarlierTries: t.EarlierTries,
		Status: result.Queued, Judgement: unjudged(settings), Artifacts: []result.Artifact{},
		Provenance: result.Provenance{
			AssayVersion: p.AssayVersion, DataPin: p.DataPin, PromptSHA256: p.PromptSHA256,
			Concurrency: p.Concurrency, Overrides: p.Overrides,
			Plugins: map[string]string{}, Toolchain: map[string]string{},
		},
	}
}

func unjudged(settings domain.Settings) result.Judgement {
	j := result.Judgement{Evidence: result.EvidenceNone}
	for _, stage := range settings.Stages {
		j.Stages = append(j.Stages, result.Stage{ID: stage.Metric, Gate: !stage.Capture, Status: result.StagePending})
	}
	return j
}
