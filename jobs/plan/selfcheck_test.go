package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs/domain"
	"assay/plugins/sdk"
)

func TestOnlyASelfCheckWithTheGraderRunsItsStagesInFull(t *testing.T) {
	b := &sdk.Benchmark{Preserved: "build", Stages: []sdk.Stage{
		{Metric: "build", Options: sdk.Options{"select": true, "other": 1}, WithAll: sdk.Options{"select": false}},
	}}
	for _, grader := range []bool{true, false} {
		stages, err := selfCheckStages(b, domain.RunRequest{SelfCheck: &domain.SelfCheck{Grader: grader}})
		require.NoError(t, err)
		require.Equal(t, sdk.Options{"select": !grader, "other": 1}, stages[0].Options)
	}
}
