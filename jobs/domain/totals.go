package domain

import "assay/artifacts/report"

// Counts tallies a run's trials. Passed to Verified count true verdicts.
type Counts struct {
	Planned    int `json:"planned"`
	Queued     int `json:"queued"`
	Active     int `json:"active"`
	Judged     int `json:"judged"`
	Error      int `json:"error"`
	Skipped    int `json:"skipped"`
	Stopped    int `json:"stopped"`
	Passed     int `json:"passed"`
	Performed  int `json:"performed"`
	Preserved  int `json:"preserved"`
	Verified   int `json:"verified"`
	Unmeasured int `json:"unmeasured" doc:"Judged, with verified null."`
	Retried    int `json:"retried" doc:"Had more than one try."`
}

// Totals are what a run's trials add up to.
type Totals struct {
	Counts  Counts        `json:"counts"`
	Rates   report.Shares `json:"rates" doc:"As in a comparison of this run alone, or within a campaign, of all its runs."`
	Unknown UnknownUsage  `json:"unknownUsage"`
}

// UnknownUsage counts the trials, judged or in error, that called a model, and that a run's sums lack.
type UnknownUsage struct {
	Tokens int `json:"tokens" doc:"Those that spentTokens lacks."`
	Cost   int `json:"cost" doc:"Those that spentUsd lacks."`
}

// Typical is the mean use of earlier trials.
type Typical struct {
	Trials  int
	Tokens  *float64
	CostUSD *float64 `db:"cost_usd"`
	Seconds *float64
}
