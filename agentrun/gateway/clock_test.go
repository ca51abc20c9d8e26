package gateway

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOverlappingWaitsStopTheClockOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []string
		c := clock{pause: func() func() {
			events = append(events, "pause")
			return func() { events = append(events, "resume") }
		}}
		var waits sync.WaitGroup
		waits.Go(func() { c.sleep(t.Context(), 2*time.Second) })
		time.Sleep(time.Second)
		waits.Go(func() { c.sleep(t.Context(), 2*time.Second) })
		waits.Wait()
		require.Equal(t, 3*time.Second, c.waited())
		require.Equal(t, []string{"pause", "resume"}, events)
	})
}
