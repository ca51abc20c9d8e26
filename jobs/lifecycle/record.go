package lifecycle

import (
	"fmt"
	"slices"
	"time"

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
