package main

import (
	"context"
	"fmt"

	"assay/openapi/client"
)

// slipsDocument is the part of an audit that --slips adds.
type slipsDocument struct {
	Run   string `json:"run"`
	Asked int64  `json:"asked"`
	Seed  int64  `json:"seed"`
	client.SlipReport
}

// judgeSlips follows a run of slips to its end. It may return the report so far together with an error.
func judgeSlips(ctx context.Context, s server, benchmark string, req client.SlipsRequest) (*slipsDocument, error) {
	run, err := decode[client.Run](s.StartSlips(ctx, benchmark, req))
	if err != nil {
		return nil, err
	}
	if err := await(ctx, s, run); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	report, err := decode[client.SlipReport](s.GetSlips(ctx, run.ID))
	if err != nil {
		return nil, err
	}
	doc := &slipsDocument{run.ID, req.Count, *req.Seed, report}
	if n := report.Total.Unjudged; n > 0 {
		return doc, fmt.Errorf("%d of %d slips have no verdict; assay runs show %s says why", n, run.Counts.Planned,
			run.ID)
	}
	return doc, nil
}

func (d *slipsDocument) print(out *table) {
	share := func(s client.SlipShare) string {
		if s.Share == nil {
			return "-"
		}
		return fmt.Sprintf("%d (%.1f %%)", s.Count, 100**s.Share)
	}
	group := func(title string, rows []client.SlipCounts) {
		out.line("")
		out.row(title, "SLIPS", "VERIFIED", "CAUGHT", "OPEN", "PASSED")
		for _, r := range rows {
			out.row(r.Name, r.Judged, share(r.Verified), share(r.Caught), share(r.Open), share(r.Passed))
		}
	}
	group("TASK", d.ByTask)
	group("SITE", d.BySite)
	group("KIND", append(d.ByKind, d.Total))
	if len(d.LetThrough) > 0 {
		out.line("\nLet through; assay artifact TRIAL slip.patch shows one:")
		out.row("TRIAL", "TASK", "KIND", "PLACE", "VERIFIED", "PASSED")
		for _, t := range d.LetThrough {
			out.row(t.TrialID, t.TaskKey, t.Kind, fmt.Sprintf("%s:%d", t.Path, t.Line), verdict(t.Verified),
				verdict(t.Passed))
		}
	}
	rule := "passed " + share(d.Total.Passed)
	if d.Total.Passed.Share == nil {
		rule = "was not measured"
	}
	out.line("\nOf %d slips from seed %d, %s were verified, and the published rule %s.", d.Total.Judged, d.Seed,
		share(d.Total.Verified), rule)
	if made := d.Total.Judged + d.Total.Unjudged; made < d.Asked {
		out.line("The tasks allow only %d of the %d slips.", made, d.Asked)
	}
}
