package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"assay/deploy/retry"
	"assay/jobs/store"
)

// A job retries while the database or the object store restarts, since paid work depends on it.
var (
	defaultRetry = retry.Policy{Limit: 2 * time.Minute, Transient: retryable}
	// A job that gives up its commit loses all its work.
	commitRetry = retry.Policy{Limit: time.Hour, Transient: retryable}
)

// retryable reports whether a call failed, and another attempt could end otherwise.
func retryable(err error) bool {
	return err != nil && !errors.Is(err, store.ErrLeaseLost) && !errors.Is(err, store.ErrNotFound)
}

// retrySave tries until it works or someone ends the trial. The trial keeps its
// slot meanwhile, so no further agent starts on work that cannot be stored.
// The end of held, the lease, stops it at once. The end of wanted lets the
// present round of retries finish, so that a stop need not lose the evidence.
func retrySave(held, wanted context.Context, progress func(string), save func() error) error {
	err := save()
	if err != nil && held.Err() == nil {
		progress(fmt.Sprintf("the evidence cannot be stored yet, and is kept until it can: %v", err))
	}
	// Every error is waited out. One that ended a round at once would have this loop spin.
	round := retry.Policy{Limit: defaultRetry.Limit}
	for err != nil && held.Err() == nil {
		err = round.Do(held, save)
		if wanted.Err() != nil {
			break
		}
	}
	return err
}

// retryRead repeats a read that failed while the object store was away. Every
// try of every trial would fail alike, so the trial keeps its slot and waits.
func retryRead(ctx context.Context, progress func(string), ping func(context.Context) error, read func() error) error {
	for {
		err := read()
		if err == nil || ctx.Err() != nil || ping(ctx) == nil {
			return err
		}
		progress(fmt.Sprintf("the evidence cannot be read yet, so the trial waits for the object store: %v", err))
		untilBack := retry.Policy{Limit: retry.Forever}
		if untilBack.Do(ctx, func() error { return ping(ctx) }) != nil {
			return err
		}
	}
}
