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

// watchingDisk runs a phase while it measures the disks. A program that failed
// says so only in words, and by the time the error is here its files are gone.
//
// Tests that fail for want of space must not become a verdict or a baseline, so
// a full disk ends those phases. An agent was paid for, and goes on.
func (j *job) watchingDisk(ctx context.Context, run func(*job, context.Context) error) error {
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	judging := j.trial.Phase == domain.PhaseBaseline || j.trial.Phase == domain.PhaseEvaluate
	var noWorkspace, noLibrary error
	measure := func() {
		noWorkspace, noLibrary = cmp.Or(noWorkspace, j.Library.Runtime.CheckSpace()), cmp.Or(noLibrary,
			j.Library.CheckSpace())
		if judging && noWorkspace != nil {
			interrupt(noWorkspace)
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
	switch full := cmp.Or(noWorkspace, noLibrary); {
	case judging && noWorkspace != nil:
		return noWorkspace
	case err != nil && !errors.Is(err, full):
		return errors.Join(full, err)
	}
	return err
}
