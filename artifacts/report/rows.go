// Package report turns per-trial rows into a comparison of runs, and that into
// tables, figures and a page.
//
// Every number is computed here from the rows, whether they come from the
// database, an archive or a CSV file. A total that a file states is only ever
// checked against its rows.
package report

import (
	"cmp"
	"slices"
	"strings"

	"assay/artifacts/result"
)

// The harnesses whose rows a [Run] can hold.
const (
	OurHarness   = "assay"
	OtherHarness = "other"
)

// The four verdicts.
const (
	Passed    = "passed"
	Performed = "performed"
	Preserved = "preserved"
	Verified  = "verified"
)

var verdicts = []string{Passed, Performed, Preserved, Verified}

// Run is the rows of one run or one file.
type Run struct {
	ID, Harness, Benchmark string
	// Name says what was run, such as its agent, model and setup.
	Name string
	Rows []Row
	// Totals are those that its file states, checked against the rows.
	Totals []StatedTotal
	// Notes say what was odd about its file.
	Notes []string
	// Unmeasured are the verdicts that its file has no column for.
	Unmeasured []string

	// gates and overrides are what its trials were judged by.
	gates     []string
	overrides string
}

func (r *Run) rows() []*Row {
	rows := make([]*Row, len(r.Rows))
	for i := range rows {
		rows[i] = &r.Rows[i]
	}
	return rows
}

// Row is what a comparison needs of one trial.
type Row struct {
	TaskKey, PairKey string
	// ClusterKey is empty where the repository state is not known.
	ClusterKey string
	Facets     map[string]string
	Status     result.Status
	Reason     string

	Changed, Passed, Performed, Preserved, Verified *bool
	TimedOut, OverBudget, Retried, NonConformant    bool
	// Uncounted is true if the usage lacks some of the trial's calls.
	Uncounted       bool
	Tokens, CostUSD *float64

	// Worked is true if the agent was started, or the stages were given its patch.
	Worked bool

	// These three are as in [result.Judgement]. The last two matter only if the first is nil.
	AlwaysOpen             []string
	GatesAnswered, NoTests bool

	// More is how many other trials the row stands for. Only [SharesOf] and [SoundRatesOf] take such rows.
	More int

	conditions []condition
	// calls is what its model calls were sent and served with.
	calls result.Conditions
	// leftOut is in the order of verdicts. [leaveOut] sets it.
	leftOut [4]bool
}

func (r *Row) verdict(name string) *bool {
	switch {
	case r.Status != result.Judged:
		return nil
	case name == Passed:
		return r.Passed
	case name == Performed:
		return r.Performed
	case name == Preserved:
		return r.Preserved
	}
	return r.Verified
}

// evaluated reports whether the trial was judged, or ended in an error that the
// agent or its patch may have caused. That one is open until a resume judges it.
func (r *Row) evaluated() bool {
	machine := r.Reason == result.ReasonDiskFull || r.Reason == result.ReasonPlatformError
	return r.Status == result.Judged ||
		(r.Status == result.Error && (r.Reason == result.ReasonStageError || (machine && r.Worked)))
}

// counts reports whether the trial is in the verdict's rates.
func (r *Row) counts(verdict string) bool {
	return r.evaluated() && !r.leftOut[slices.Index(verdicts, verdict)]
}

// Runs gathers trials into their runs, in the order in which those first appear.
type Runs []*Run

// Add adds one trial.
func (runs *Runs) Add(t *result.Trial, facts result.RunFacts) {
	i := len(*runs) - 1
	for i >= 0 && (*runs)[i].ID != t.RunID {
		i--
	}
	if i < 0 {
		pins := facts["sampling"]
		name := strings.Join(strings.Fields(strings.Join([]string{
			t.Agent, result.OrZero(t.Model), pins.Get("host").Str, pins.Get("quantization").Str,
			pins.Get("reasoningEffort").Str, t.SetupID,
		}, " ")), " ")
		i, *runs = len(*runs), append(*runs, &Run{ID: t.RunID, Harness: OurHarness, Benchmark: t.Benchmark, Name: name})
	} else if !strings.Contains((*runs)[i].Name+" ", " "+result.OrZero(t.Model)+" ") && t.Model != nil {
		(*runs)[i].Name = t.Agent + " of several models"
	}
	run := (*runs)[i]
	run.Rows, run.overrides = append(run.Rows, rowOf(t, facts)), t.Provenance.JudgingOverrides()
	for _, stage := range t.Stages {
		if stage.Gate && !slices.Contains(run.gates, stage.ID) {
			run.gates = append(run.gates, stage.ID)
		}
	}
}

func rowOf(t *result.Trial, facts result.RunFacts) Row {
	row := Row{
		TaskKey: t.TaskKey, PairKey: cmp.Or(t.PairKey, t.TaskKey), ClusterKey: t.ClusterKey, Facets: t.Facets,
		Status: t.Status, Reason: result.OrZero(t.Reason), Passed: t.Passed, Performed: t.Performed,
		Preserved: t.Preserved, Verified: t.Verified,
		TimedOut: t.TimedOut, OverBudget: t.OverBudget, Retried: t.Try > 1,
		Uncounted: result.OrZero(t.UncountedCalls) > 0, CostUSD: t.CostUSD,
		NonConformant: t.SetupCompliance != nil && *t.SetupCompliance != result.Conformant,
		AlwaysOpen:    t.AlwaysOpen, GatesAnswered: t.GatesAnswered(), NoTests: t.NoTests(),
		Worked: t.AgentSeconds != nil || t.EvaluateSeconds != nil,
	}
	if t.TokensInput != nil && t.TokensOutput != nil {
		row.Tokens = new(float64(*t.TokensInput + *t.TokensOutput))
	}
	if result.OrZero(t.Reason) == result.ReasonPatchTooLarge {
		row.Changed = new(true)
	} else if patch, ok := t.Artifact(result.PatchFile); ok {
		row.Changed = new(patch.Size > 0)
	}
	if t.Status == result.Judged {
		row.conditions, row.calls = conditionsOf(t, facts), t.Provenance.Conditions
	}
	return row
}

func groupBy[T any](items []T, key func(T) string) (keys []string, groups map[string][]T) {
	groups = map[string][]T{}
	for _, item := range items {
		k := key(item)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], item)
	}
	slices.Sort(keys)
	return keys, groups
}

func byPair(r *Row) string  { return r.PairKey }
func byTask(r *Row) string  { return r.TaskKey }
func byState(r *Row) string { return r.ClusterKey }

func where(rows []*Row, keep func(*Row) bool) []*Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r *Row) bool { return !keep(r) })
}

// rated returns the trials that are in the verdict's rates.
func rated(rows []*Row, verdict string) []*Row {
	return where(rows, func(r *Row) bool { return r.counts(verdict) })
}

func count(rows []*Row, is func(*Row) bool) (n int) {
	for _, r := range rows {
		if is(r) {
			n++
		}
	}
	return n
}

func successes(rows []*Row, verdict string) int {
	return count(rows, func(r *Row) bool { return result.OrZero(r.verdict(verdict)) })
}
