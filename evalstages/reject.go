package evalstages

import (
	"context"
	"io"

	"assay/artifacts/result"
)

// Reject is the judgement of an attempt that left no usable patch. Nothing was
// delivered, so nothing was performed; behaviour could not be measured.
//
// No stage runs, but it still names the verdicts that this run's stages cannot make true.
// A rate would otherwise count the rejected patches alone.
func (e *Evaluator) Reject(
	ctx context.Context, task Task, stages []result.Stage, reason, message string,
) (result.Judgement, error) {
	j := result.Judgement{
		Passed: new(false), Performed: new(false), Verified: new(false),
		Evidence: result.EvidenceNone, Reason: &reason, Message: message, Stages: stages,
	}
	s, err := e.prepare(ctx, task, "")
	if err != nil {
		return j, err
	}
	defer s.close()
	findings := make([]finding, len(task.Stages))
	for i, stage := range task.Stages {
		plan, err := s.plan(ctx, stage, io.Discard)
		if err != nil {
			return j, blame(stage, err)
		}
		if findings[i].Stage = (result.Stage{ID: stage.ID, Gate: stage.Gate}); plan.Altered {
			findings[i].neverKnown = []string{"green"}
		}
	}
	// An empty list would say that the others can be true, which only the baseline shows.
	if open := task.Rules.alwaysOpen(findings); len(open) > 0 {
		j.AlwaysOpen = open
	}
	return j, nil
}
