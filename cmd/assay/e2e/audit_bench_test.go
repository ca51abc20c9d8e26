package e2e

import (
	"cmp"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// BenchmarkAudit audits RefactorBench, or the tasks that match REFACTORBENCH_TASKS, in a home that has only the data
// and the environments. Its baseline is the part of that time which the trials spent on their own baselines.
func BenchmarkAudit(b *testing.B) {
	tasks := cmp.Or(os.Getenv("REFACTORBENCH_TASKS"), "*")
	var minutes, baselineSeconds float64
	verdicts := map[string][]float64{}
	for b.Loop() {
		// Several of the suites mostly wait, so it takes six at once to keep two cores busy.
		s := dataHome(b, "refactorbench", "REFACTORBENCH", tasks, "concurrency: 6")
		start := time.Now()
		runs := parse[struct{ Runs []string }](b, s.ok("audit", "refactorbench", "--task", tasks, "--json")).Runs
		minutes += time.Since(start).Minutes()
		for _, run := range runs {
			for _, trial := range parse[client.TrialPage](b, s.get("/api/runs/"+run+"/trials?limit=1000")).Items {
				require.Equal(b, client.TrialStatusJudged, trial.Status, "%s: %s", trial.TaskKey, trial.Message)
				baselineSeconds += *trial.BaselineSeconds
				if trial.Agent == "oracle" {
					repository := trial.Facets["repository"]
					verdicts[repository] = append(verdicts[repository], *trial.EvaluateSeconds)
				}
			}
		}
	}
	report(b, minutes/float64(b.N), "min/audit")
	report(b, baselineSeconds/60/float64(b.N), "baseline-min/audit")
	for repository, seconds := range verdicts {
		slices.Sort(seconds)
		report(b, (seconds[(len(seconds)-1)/2]+seconds[len(seconds)/2])/2, repository+"-s/median-verdict")
	}
}
