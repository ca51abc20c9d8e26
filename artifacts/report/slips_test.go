package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func TestSlips(t *testing.T) {
	slip := func(task, kind string, status result.Status, verified, passed *bool) result.Trial {
		return result.Trial{
			TaskKey: task, Status: status, Slip: &result.Slip{Kind: kind, Site: "moved"},
			Judgement: result.Judgement{Verified: verified, Passed: passed},
		}
	}
	yes, no := new(true), new(false)
	r := Slips([]result.Trial{
		slip("a", "x", result.Judged, yes, yes), slip("a", "y", result.Judged, no, yes),
		slip("a", "y", result.Judged, no, no), slip("a", "y", result.Judged, nil, nil),
		slip("b", "y", result.Error, nil, nil),
	})
	require.Equal(t, SlipCounts{
		Name: "all", Judged: 4, Unjudged: 1, Verified: SlipShare{1, new(0.25)}, Caught: SlipShare{2, new(0.5)},
		Open: SlipShare{1, new(0.25)}, Passed: SlipShare{2, new(0.5)},
	}, r.Total)
	require.Equal(t, SlipShare{1, new(1.0)}, r.ByKind[0].Verified)
	require.Equal(t, SlipCounts{Name: "b", Unjudged: 1}, r.ByTask[1])
	require.Len(t, r.LetThrough, 2)
}

func TestSlipsHaveNoShareOfARuleThatIsNotMeasured(t *testing.T) {
	slip := func(task string, passed *bool, open ...string) result.Trial {
		return result.Trial{
			TaskKey: task, Status: result.Judged, Slip: &result.Slip{},
			Judgement: result.Judgement{Verified: new(false), Passed: passed, AlwaysOpen: open},
		}
	}
	r := Slips([]result.Trial{slip("a", nil, Passed), slip("a", new(false), Passed), slip("b", new(true))})
	require.Equal(t, SlipShare{}, r.ByTask[0].Passed)
	require.Equal(t, SlipShare{2, new(1.0)}, r.ByTask[0].Caught)
	require.Equal(t, SlipShare{1, new(1.0)}, r.Total.Passed)
}
