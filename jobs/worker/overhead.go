package worker

import (
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// measureOverhead sets what the platform itself has cost a trial that has ended.
func measureOverhead(r *result.Trial, origin domain.Origin) {
	spent := []*float64{r.BaselineSeconds, r.EvaluateSeconds}
	if !origin.Given() {
		spent = append(spent, r.AgentSeconds, r.ProviderWaitSeconds, r.SelfCheckSeconds)
	}
	overhead := r.FinishedAt.Sub(*r.StartedAt)
	for _, seconds := range spent {
		if seconds != nil {
			overhead -= time.Duration(*seconds * float64(time.Second))
		}
	}
	r.OverheadSeconds = result.Seconds(max(0, overhead))
}

// countSetUp adds the time since a moment to what provisioning and baselines took, which is no overhead.
func (j *job) countSetUp(since time.Time) {
	spent := time.Since(since)
	if before := j.record.BaselineSeconds; before != nil {
		spent += time.Duration(*before * float64(time.Second))
	}
	j.record.BaselineSeconds = result.Seconds(spent)
}
