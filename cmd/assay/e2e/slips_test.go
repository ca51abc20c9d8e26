package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestAuditWithSlips(t *testing.T) {
	h := newHome(t)
	h.refused("must be from 1 to 10000", "audit", "toy", "--slips", "0")
	h.refused("needs --slips", "audit", "toy", "--seed", "2")

	doc := parse[struct {
		Items []client.TaskAudit
		Runs  []string
		Slips struct {
			Run         string
			Asked, Seed int
			client.SlipReport
		}
	}](t, h.ok("audit", "toy", "--task", "shop/rename", "--slips", "1", "--seed", "7", "--json"))
	require.True(t, *doc.Items[0].OracleVerified)
	require.Len(t, doc.Runs, 2)
	require.NotContains(t, doc.Runs, doc.Slips.Run)
	require.Equal(t, []int{1, 7}, []int{doc.Slips.Asked, doc.Slips.Seed})
	require.EqualValues(t, 1, doc.Slips.Total.Judged)
	require.Equal(t, "shop/rename", doc.Slips.ByTask[0].Name)
}
