package gateway

import (
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	date := func(d time.Duration) []string { return []string{now.Add(d).Format(http.TimeFormat)} }
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"7"}}, 7 * time.Second},
		{http.Header{"Retry-After": {"7"}, "Retry-After-Ms": {"6500"}}, 6500 * time.Millisecond},
		{http.Header{"Retry-After": date(time.Minute)}, time.Minute},
		{http.Header{"Retry-After": date(time.Hour + time.Second), "Date": date(time.Hour)}, time.Second},
		{http.Header{"Retry-After": {"1e300"}}, 365 * 24 * time.Hour},
		{http.Header{"Retry-After": date(-time.Minute)}, 0},
		{http.Header{"Retry-After": {"-1"}}, 0},
		{http.Header{"Retry-After": {"NaN"}}, 0},
		{nil, 0},
	} {
		wait, named := retryAfter(c.header, now)
		require.Equal(t, c.want > 0, named, c.header)
		if named {
			require.Equal(t, c.want, wait, c.header)
		}
	}
}

func TestOverlappingWaitsStopTheClockOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []string
		c := clock{pause: func() func() {
			events = append(events, "pause")
			return func() { events = append(events, "resume") }
		}}
		var waits sync.WaitGroup
		waits.Go(func() { c.stand(t.Context(), 2*time.Second) })
		time.Sleep(time.Second)
		waits.Go(func() { c.stand(t.Context(), 2*time.Second) })
		waits.Wait()
		require.Equal(t, 3*time.Second, c.waited())
		require.Equal(t, []string{"pause", "resume"}, events)
	})
}
