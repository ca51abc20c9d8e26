package agentrun

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARefundPutsTheTimeLimitOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired, begun := make(chan struct{}), time.Now()
		c, start := newClock(time.Minute, func() { close(expired) })
		start()
		time.Sleep(50 * time.Second)
		c.refund(40 * time.Second)
		<-expired
		require.Equal(t, 100*time.Second, time.Since(begun))
		require.Equal(t, time.Minute, c.stop())
	})
}

func TestTheClockStandsWhileAnyPauseLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := make(chan time.Time, 1)
		c, start := newClock(time.Minute, func() { expired <- time.Now() })
		time.Sleep(time.Hour)
		began := time.Now()
		start()
		time.Sleep(20 * time.Second)
		first, second := c.pause(), c.pause()
		time.Sleep(time.Hour)
		first()
		first()
		time.Sleep(time.Hour)
		second()
		require.Equal(t, 2*time.Hour+time.Minute, (<-expired).Sub(began))
		require.Equal(t, time.Minute, c.stop())
	})
}
