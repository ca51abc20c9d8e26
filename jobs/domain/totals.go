package domain

import "assay/artifacts/report"

// Counts tallies a run's trials. Passed to Verified count true verdicts.
type Counts struct {
	Planned    int
	Queued     int
	Active     int
	Judged     int
	Error      int
	Skipped    int
	Stopped    int
	Passed     int
	Performed  int
	Preserved  int
	Verified   int
	Unmeasured int // Judged, with verified null.
	Retried    int // Had more than one try.
}

// Totals are what a run's trials add up to.
type Totals struct {
	Counts     Counts
	Rates      report.Shares      // As in a comparison of this run alone, or within a campaign, of all its runs.
	SoundRates *report.SoundRates // Nil unless a task of those runs is unsound.
	Unknown    UnknownUsage
}

// UnknownUsage counts the trials, judged or in error, that called a model, and that a run's sums lack.
type UnknownUsage struct {
	Tokens int // Those that SpentTokens lacks.
	Cost   int // Those that SpentUSD lacks.
}

// Typical is the mean use of earlier trials.
type Typical struct {
	Trials  int
	Tokens  *float64
	CostUSD *float64
	Seconds *float64
}
