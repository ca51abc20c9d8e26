package report

// FormatVersion is the version of a [Comparison].
const FormatVersion = 1

// Comparison is runs side by side. Rates are fractions, and intervals are 95 %.
type Comparison struct {
	FormatVersion int                 `json:"formatVersion"`
	Verdict       string              `json:"verdict" doc:"The verdict that differences, breakdowns and repeats are about."`
	Facets        []string            `json:"facets" nullable:"false" doc:"Every facet that the tasks have."`
	Runs          []ComparedRun       `json:"runs" nullable:"false"`
	Differences   []PairedDifference  `json:"differences" nullable:"false"`
	Warnings      []ComparisonWarning `json:"warnings" nullable:"false"`
}

// ComparedRun is one run's part of a comparison.
type ComparedRun struct {
	ID        string `json:"id" doc:"The run's id or the file's name. A split run has :facet=value after it."`
	Key       string `json:"key" doc:"The letter that stands for it in tables and warnings."`
	Label     string `json:"label"`
	Harness   string `json:"harness" doc:"assay, or other for rows that Assay did not judge."`
	Benchmark string `json:"benchmark"`

	Reported Scores  `json:"reported" doc:"Over all of its trials."`
	Matched  *Scores `json:"matched,omitempty" doc:"Over the tasks that count in every run of its benchmark. Absent if the runs do not differ in those."`

	Sound *SoundScores `json:"sound,omitempty" doc:"Without the tasks that are unsound in any run of its benchmark. Absent if none is."`

	Breakdowns []FacetRate   `json:"breakdowns" nullable:"false"`
	PassAtK    []PassAtK     `json:"passAtK" nullable:"false" doc:"Empty unless tasks were repeated."`
	Reasons    []ReasonCount `json:"reasons" nullable:"false"`
	Totals     []StatedTotal `json:"statedTotals" nullable:"false"`

	Conditions []RunCondition `json:"conditions,omitempty" nullable:"false" doc:"What was sent and served, where known."`
}

// Scores are the numbers for a set of trials.
type Scores struct {
	Trials    TrialTally   `json:"trials"`
	Passed    Rate         `json:"passed"`
	Performed Rate         `json:"performed"`
	Preserved Rate         `json:"preserved"`
	Verified  Rate         `json:"verified"`
	Funnel    []FunnelStep `json:"funnel" nullable:"false"`
	Cost      CostSummary  `json:"cost"`
}

// Rate returns the rate of a verdict.
func (s *Scores) Rate(verdict string) Rate {
	return map[string]Rate{
		Passed: s.Passed, Performed: s.Performed, Preserved: s.Preserved, Verified: s.Verified,
	}[verdict]
}

// TrialTally accounts for every trial. Judged to Unfinished add up to Planned.
type TrialTally struct {
	Tasks         int `json:"tasks"`
	Planned       int `json:"planned"`
	Judged        int `json:"judged"`
	Error         int `json:"error"`
	Skipped       int `json:"skipped"`
	Stopped       int `json:"stopped"`
	Unfinished    int `json:"unfinished"`
	TimedOut      int `json:"timedOut"`
	OverBudget    int `json:"overBudget"`
	Retried       int `json:"retried"`
	NonConformant int `json:"nonConformant" doc:"Their setup did not happen as it was meant. They count in the rates."`
}

// Rate is how often a verdict was true.
type Rate struct {
	Share
	Null      int      `json:"null" doc:"The judged trials for which it is null, whether they count or are left out."`
	Rate      *float64 `json:"rate"`
	Low       *float64 `json:"low"`
	High      *float64 `json:"high"`
	OfPlanned *float64 `json:"ofPlanned" doc:"Yes over all planned trials."`
	Clustering
}

// Clustering says what was taken to be independent.
type Clustering struct {
	Unit     string `json:"unit" doc:"repository (state) or task."`
	Clusters int    `json:"clusters" doc:"How many of that unit there are."`
}

// FunnelStep is how far the judged trials got. Preserved counts only those that were performed too.
type FunnelStep struct {
	Step    string `json:"step" doc:"judged, changed, performed, preserved or verified."`
	Reached int    `json:"reached"`
	Unknown int    `json:"unknown" doc:"They may have reached it, but that was not measured."`
}

// CostSummary is what the trials used, failed ones included.
type CostSummary struct {
	USD               *float64 `json:"usd" doc:"Null unless it is known for every judged trial."`
	Tokens            *float64 `json:"tokens" doc:"Input and output. Null unless they are known for every judged trial."`
	USDPerVerified    *float64 `json:"usdPerVerified"`
	TokensPerVerified *float64 `json:"tokensPerVerified"`
}

// FacetRate is the verdict's rate among the tasks that share a facet's value.
type FacetRate struct {
	Facet   string `json:"facet"`
	Value   string `json:"value" doc:"Empty for the tasks that lack the facet."`
	Planned int    `json:"planned"`
	Rate    Rate   `json:"rate"`
}

// PassAtK is what k trials of a task achieve, as a mean over tasks.
type PassAtK struct {
	K     int     `json:"k"`
	Tasks int     `json:"tasks" doc:"Those of which k trials or more count."`
	Open  int     `json:"open" doc:"Their trials for which the verdict is null. They count as failures."`
	Any   float64 `json:"any" doc:"pass@k: at least one of the k succeeds."`
	All   float64 `json:"all" doc:"all-k-pass: every one does."`
}

// ReasonCount is how many trials ended one way.
type ReasonCount struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
	Trials int    `json:"trials"`
}

// StatedTotal is a total that a file or a paper gives, beside what the rows give.
type StatedTotal struct {
	What     string `json:"what"`
	Source   string `json:"source"`
	Stated   int    `json:"stated"`
	Computed int    `json:"computed"`
}

// PairedDifference compares two runs on the tasks that count in both.
type PairedDifference struct {
	A          string  `json:"a" doc:"A run's id."`
	B          string  `json:"b"`
	Pairs      int     `json:"pairs"`
	RateA      float64 `json:"rateA" doc:"The mean over those tasks of each one's rate."`
	RateB      float64 `json:"rateB"`
	OpenA      int     `json:"openA" doc:"A's trials of those tasks for which the verdict is null. They count as failures."`
	OpenB      int     `json:"openB"`
	Difference float64 `json:"difference" doc:"B less A."`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	P          float64 `json:"p" doc:"Two-sided, from swapping the runs within whole clusters."`
	PAdjusted  float64 `json:"pAdjusted" doc:"By Holm's method, over all differences of this comparison."`
	Clustering
	Gained  int           `json:"gained" doc:"Tasks on which B did better."`
	Lost    int           `json:"lost"`
	Flipped []FlippedTask `json:"flipped" nullable:"false"`
}

// FlippedTask is a task on which two runs differ.
type FlippedTask struct {
	PairKey string `json:"pairKey"`
	YesA    int    `json:"yesA"`
	OfA     int    `json:"ofA"`
	YesB    int    `json:"yesB"`
	OfB     int    `json:"ofB"`
}

// ComparisonWarning is a reason to read the numbers with care.
type ComparisonWarning struct {
	Code    string `json:"code" doc:"A stable code, such as different_evaluator or few_clusters."`
	Message string `json:"message"`
}
