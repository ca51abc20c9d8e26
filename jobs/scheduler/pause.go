package scheduler

import (
	"context"
	"fmt"
	"slices"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// A run pauses when the provider has failed a request in so many of its latest trials.
const failedTrials, latestTrials = 3, 5

// pauseIfHopeless pauses a run whose next trials would likely end as this one did.
func pauseIfHopeless(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	if tx.Run.Status.Final() || tx.Run.StopRequested {
		return nil
	}
	why := t.Record.Message
	switch j := t.Record.Judgement; {
	case domain.HasReason(j, result.ReasonProviderFailed), domain.HasReason(j, result.ReasonDiskFull):
	case newlyFailedRequest(t):
		latest, err := tx.LatestEnded(ctx, latestTrials)
		if err != nil {
			return err
		}
		ended := len(latest)
		failed := len(slices.DeleteFunc(latest, func(t *domain.Trial) bool { return !newlyFailedRequest(t) }))
		if failed < failedTrials {
			return nil
		}
		why = fmt.Sprintf("a request failed in %d of its last %d trials. In the last, %s", failed, ended, why)
	default:
		return nil
	}
	tx.Run.Message = fmt.Sprintf("To go on, run assay resume %s. It paused because %s", tx.Run.ID, why)
	tx.SetStatus(domain.RunPaused)
	return nil
}

// newlyFailedRequest leaves out a trial that was resumed and failed again. Those go first, so a few tasks that the
// provider always refuses would keep the run from ever getting further.
func newlyFailedRequest(t *domain.Trial) bool {
	again := func(earlier result.EarlierTry) bool { return earlier.Reason == result.ReasonRequestFailed }
	return domain.HasReason(t.Record.Judgement, result.ReasonRequestFailed) &&
		!slices.ContainsFunc(t.Record.EarlierTries, again)
}
