package agentrun

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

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

func TestASecretIsHiddenHoweverTheWritesFall(t *testing.T) {
	const short, long = "s3cret", "s3cret-and-more"
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{short, long, "s3", "s3cret-and", "x", "\xff"})).
			Draw(t, "parts"), "")
		var out bytes.Buffer
		w := NewRedactor(map[string]string{"A": short, "B": long}).Writer(&out)
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 20).Draw(t, "chunk")) {
			_, err := w.Write(chunk)
			require.NoError(t, err)
		}
		require.NoError(t, w.Close())
		require.Equal(t, strings.ReplaceAll(strings.ReplaceAll(text, long, redacted), short, redacted), out.String())
	})
}
