package results

import (
	"context"

	"assay/jobs/domain"
)

// Follow passes send a run's events whose id is above after, until the run has
// ended. While it waits, it calls send with none about once a second.
func (r *Reader) Follow(ctx context.Context, runID string, after int64, send func([]domain.Event) error) error {
	const batch = 500
	run, err := r.Store.Run(ctx, runID)
	if err != nil {
		return err
	}
	watcher := r.Store.Watch(run.ID)
	defer watcher.Close()
	for {
		// Trials that are under way when a run pauses go on to their end.
		busy := true
		if run.Status == domain.RunPaused {
			if busy, err = r.Store.Busy(ctx, run.ID); err != nil {
				return err
			}
		}
		wasPaused := run.Status == domain.RunPaused
		// The run first: events that it does not count yet come in the next round.
		if run, err = r.Store.Run(ctx, run.ID); err != nil {
			return err
		}
		events, err := r.Store.Events(ctx, run.ID, after, batch)
		if err != nil {
			return err
		}
		if err := send(events); err != nil {
			return err
		}
		after += int64(len(events))
		switch {
		case after < run.LastEvent && len(events) > 0:
		case run.Status.Final() || (run.Status == domain.RunPaused && !busy):
			return nil
		case run.Status == domain.RunPaused && !wasPaused:
		case !watcher.Wait(ctx):
			return ctx.Err()
		}
	}
}
