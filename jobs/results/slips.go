package results

import (
	"context"
	"math"

	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Slips reports on a run of slips, as far as it has come.
func (r *Reader) Slips(ctx context.Context, runID string) (report.SlipReport, error) {
	if _, err := r.Run(ctx, runID); err != nil {
		return report.SlipReport{}, err
	}
	trials, err := r.Store.Trials(ctx, runID, 0, math.MaxInt32)
	if err != nil {
		return report.SlipReport{}, err
	}
	var records []result.Trial
	for _, t := range trials {
		if t.Record.Slip == nil {
			return report.SlipReport{}, domain.Conflict("the run's patches are not slips")
		}
		records = append(records, t.Record)
	}
	return report.Slips(records), nil
}
