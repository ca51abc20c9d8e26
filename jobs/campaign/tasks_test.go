package campaign

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALargerSampleHoldsASmallerOne(t *testing.T) {
	take := func(n int, seed int64) []string { return sample(strings.Split("abcdefghijkl", ""), n, seed) }
	for n := 1; n < 12; n++ {
		require.Len(t, take(n, 7), n)
		require.Subset(t, take(n+1, 7), take(n, 7))
		require.IsIncreasing(t, take(n, 7))
	}
	require.NotEqual(t, take(4, 7), take(4, 8))
}

func TestASumWithAnUnknownPartIsUnknown(t *testing.T) {
	require.Nil(t, sum(nil))
	require.Nil(t, sum([]*float64{new(1.0), nil}))
	require.Equal(t, 3.0, *sum([]*float64{new(1.0), new(2.0)}))
}
