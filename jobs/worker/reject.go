package worker

import "context"

// reject judges an attempt that left no usable patch.
func (j *job) reject(ctx context.Context, reason, message string) error {
	task, err := j.task(ctx, j.run.Settings.Stages)
	if err != nil {
		return provisionFailure(err)
	}
	j.record.Judgement, err = j.evaluator(ctx).Reject(ctx, task, j.record.Stages, reason, message)
	return err
}
