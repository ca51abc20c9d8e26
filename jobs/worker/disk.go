package worker

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"assay/jobs/domain"
)

const diskPoll = 100 * time.Millisecond

// watchingDisk runs a phase while it measures the disks. Measuring afterwards would miss
// a full one: a program reports that only as text, and its files are gone by the time it has failed.
//
// Tests that fail for want of space must not become a verdict or a baseline, so
// a full disk ends those phases. An agent was paid for, and goes on.
func (j *job) watchingDisk(ctx context.Context, run func(*job, context.Context) error) error {
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	judging := j.trial.Phase == domain.PhaseBaseline || j.trial.Phase == domain.PhaseEvaluate
	var workspaceFull, libraryFull error
	measure := func() {
		workspaceFull = cmp.Or(workspaceFull, j.Library.Runtime.CheckSpace())
		libraryFull = cmp.Or(libraryFull, j.Library.CheckSpace())
		if judging && workspaceFull != nil {
			interrupt(workspaceFull)
		}
	}
	ended := make(chan struct{})
	var measuring sync.WaitGroup
	measuring.Go(func() {
		for {
			select {
			case <-ended:
				measure()
				return
			case <-time.After(diskPoll):
				measure()
			}
		}
	})
	err := func() error { defer close(ended); return run(j, ctx) }()
	measuring.Wait()
	switch full := cmp.Or(workspaceFull, libraryFull); {
	case judging && workspaceFull != nil:
		return workspaceFull
	case err != nil && !errors.Is(err, full):
		return errors.Join(full, err)
	}
	return err
}
