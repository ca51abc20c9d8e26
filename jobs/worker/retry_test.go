package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/jobs/store"
)

const day = 24 * time.Hour

var errAway = errors.New("connection refused")

// outage is a service that is away for a time, and takes a millisecond to answer.
type outage struct {
	start    time.Time
	length   time.Duration
	calls    int
	messages []string
}

func (o *outage) call() error {
	o.calls++
	time.Sleep(time.Millisecond)
	if time.Since(o.start) < o.length {
		return errAway
	}
	return nil
}

func (o *outage) ping(context.Context) error { return o.call() }

func (o *outage) progress(text string) { o.messages = append(o.messages, text) }

// requireEnd allows for the one wait that may begin before the time is up.
func (o *outage) requireEnd(t *testing.T, after time.Duration) {
	t.Helper()
	require.WithinRange(t, time.Now(), o.start.Add(after), o.start.Add(after+1002*time.Millisecond))
}

func during(t *testing.T, name string, length time.Duration, f func(*testing.T, *outage)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { f(t, &outage{start: time.Now(), length: length}) })
	})
}

func endingAfter(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// The errors are compared by identity: their text goes into records, and what they wrap decides the blame.
func TestRetry(t *testing.T) {
	during(t, "tries once a second", 10*time.Second, func(t *testing.T, o *outage) {
		require.NoError(t, defaultRetry.Do(t.Context(), o.call))
		require.Equal(t, 11, o.calls)
	})
	during(t, "gives up after two minutes", day, func(t *testing.T, o *outage) {
		require.Same(t, errAway, defaultRetry.Do(t.Context(), o.call))
		o.requireEnd(t, 2*time.Minute)
	})
	during(t, "gives up a commit after an hour", day, func(t *testing.T, o *outage) {
		require.Same(t, errAway, commitRetry.Do(t.Context(), o.call))
		o.requireEnd(t, time.Hour)
	})
	during(t, "tries once even if its context has ended", day, func(t *testing.T, o *outage) {
		require.Same(t, errAway, defaultRetry.Do(endingAfter(t, 0), o.call))
		require.Equal(t, 1, o.calls)
	})
	during(t, "does not repeat what cannot work", day, func(t *testing.T, o *outage) {
		for _, cause := range []error{store.ErrLeaseLost, store.ErrNotFound} {
			err := fmt.Errorf("commit: %w", cause)
			require.Same(t, err, defaultRetry.Do(t.Context(), func() error { return err }))
		}
		require.Zero(t, time.Since(o.start))
	})
}

func TestRetrySave(t *testing.T) {
	during(t, "is silent if all is well", 0, func(t *testing.T, o *outage) {
		require.NoError(t, retrySave(t.Context(), t.Context(), o.progress, o.call))
		require.Equal(t, 1, o.calls)
		require.Empty(t, o.messages)
	})
	during(t, "has no limit, and says so once", 2*time.Hour, func(t *testing.T, o *outage) {
		require.NoError(t, retrySave(t.Context(), t.Context(), o.progress, o.call))
		o.requireEnd(t, 2*time.Hour)
		require.Len(t, o.messages, 1)
	})
	during(t, "waits between tries, whatever the error", time.Minute, func(t *testing.T, o *outage) {
		save := func() error {
			if o.call() != nil {
				return store.ErrNotFound
			}
			return nil
		}
		require.NoError(t, retrySave(t.Context(), t.Context(), o.progress, save))
		require.LessOrEqual(t, o.calls, 62)
	})
	during(t, "ends with the lease", day, func(t *testing.T, o *outage) {
		require.Same(t, errAway, retrySave(endingAfter(t, 30*time.Second), t.Context(), o.progress, o.call))
		o.requireEnd(t, 30*time.Second)
	})
	during(t, "still saves soon after a stop", time.Minute, func(t *testing.T, o *outage) {
		require.NoError(t, retrySave(t.Context(), endingAfter(t, 0), o.progress, o.call))
	})
	during(t, "holds up a stop for two minutes", day, func(t *testing.T, o *outage) {
		require.Same(t, errAway, retrySave(t.Context(), endingAfter(t, 0), o.progress, o.call))
		o.requireEnd(t, 2*time.Minute)
	})
}

func TestRetryRead(t *testing.T) {
	during(t, "has no limit, and says so once", 2*time.Hour, func(t *testing.T, o *outage) {
		reads := 0
		require.NoError(t, retryRead(t.Context(), o.progress, o.ping, func() error { reads++; return o.call() }))
		o.requireEnd(t, 2*time.Hour)
		require.Equal(t, 2, reads)
		require.Len(t, o.messages, 1)
	})
	gone := func() error { return fs.ErrNotExist }
	during(t, "does not wait for a store that answers", 0, func(t *testing.T, o *outage) {
		require.Same(t, fs.ErrNotExist, retryRead(t.Context(), o.progress, o.ping, gone))
		require.Empty(t, o.messages)
	})
	during(t, "ends with its context, and the read's error", day, func(t *testing.T, o *outage) {
		require.Same(t, fs.ErrNotExist, retryRead(endingAfter(t, 5*time.Minute), o.progress, o.ping, gone))
		o.requireEnd(t, 5*time.Minute)
	})
}
