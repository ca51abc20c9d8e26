package report

import (
	"maps"
	"slices"

	"assay/artifacts/result"
)

// Share is the counts behind a verdict's rate, which is Yes over Of.
type Share struct {
	Yes          int `json:"yes"`
	Of           int `json:"of" doc:"The judged trials and those in an error that their work may have caused, less those that are left out."`
	Open         int `json:"open" doc:"Those of them for which it is null. They count against the rate."`
	LeftOut      int `json:"leftOut" doc:"The trials of the tasks on which no patch can make it true."`
	TasksLeftOut int `json:"tasksLeftOut" doc:"How many tasks those are."`
}

// Shares has a [Share] for each verdict.
type Shares struct {
	Passed    Share `json:"passed"`
	Performed Share `json:"performed"`
	Preserved Share `json:"preserved"`
	Verified  Share `json:"verified"`
}

// SharesOf counts the trials of runs that are shown side by side, as a comparison would.
func SharesOf(runs []*Run) []Shares {
	leaveOut(runs)
	all := make([]Shares, len(runs))
	for i, run := range runs {
		rows := run.rows()
		all[i] = Shares{share(rows, Passed), share(rows, Performed), share(rows, Preserved), share(rows, Verified)}
	}
	return all
}

func share(rows []*Row, verdict string) (s Share) {
	tasks := map[string]bool{}
	for _, r := range rows {
		switch value, n := r.verdict(verdict), 1+r.More; {
		case !r.evaluated():
		case !r.counts(verdict):
			s.LeftOut, tasks[r.PairKey] = s.LeftOut+n, true
		case value == nil:
			s.Of, s.Open = s.Of+n, s.Open+n
		case *value:
			s.Of, s.Yes = s.Of+n, s.Yes+n
		default:
			s.Of += n
		}
	}
	s.TasksLeftOut = len(tasks)
	return s
}

// attainability is what one run shows about the tasks on which a verdict can be true, as sets of pair keys.
type attainability struct {
	// alwaysOpen are the tasks on which no patch can make it true, and achieved those on which one did.
	alwaysOpen, achieved map[string]bool
	// decidable are those with a trial whose stages ran, and did not find it always open.
	decidable map[string]bool
	// unmeasured is true if no patch can make it true on any task.
	unmeasured bool
}

func attainabilityOf(run *Run, verdict string) attainability {
	s := attainability{
		alwaysOpen: map[string]bool{}, achieved: map[string]bool{}, decidable: map[string]bool{},
		unmeasured: slices.Contains(run.Unmeasured, verdict),
	}
	needs := []string{verdict}
	if verdict == Verified {
		needs = append(needs, Performed, Preserved)
	}
	rows := where(run.rows(), (*Row).evaluated)
	for _, name := range needs {
		// Every gate gave an answer, so the rule needs one that this run does not have.
		lacksGate := func(r *Row) bool { return r.AlwaysOpen == nil && r.GatesAnswered && r.verdict(name) == nil }
		s.unmeasured = s.unmeasured || (successes(rows, name) == 0 && slices.ContainsFunc(rows, lacksGate))
	}
	for _, r := range rows {
		if r.AlwaysOpen != nil && !r.saysAlwaysOpen(verdict) {
			s.decidable[r.PairKey] = true
		}
		if result.OrZero(r.verdict(verdict)) {
			s.achieved[r.PairKey] = true
		} else if r.saysAlwaysOpen(verdict) {
			s.alwaysOpen[r.PairKey] = true
		}
	}
	maps.DeleteFunc(s.alwaysOpen, func(task string, _ bool) bool { return s.achieved[task] })
	s.unmeasured = s.unmeasured && len(s.achieved) == 0
	if !s.unmeasured {
		s.unmeasured = !slices.ContainsFunc(rows, func(r *Row) bool { return !s.alwaysOpen[r.PairKey] })
	}
	return s
}

func (r *Row) saysAlwaysOpen(verdict string) bool {
	return slices.Contains(r.AlwaysOpen, verdict) || (r.AlwaysOpen == nil && r.NoTests && r.verdict(verdict) == nil)
}

// leaveOut marks the trials that no rate counts: those of a task that is open
// for every patch. One trial that says so is enough, in any of the runs, since
// a patch that is rejected before the stages run cannot say it.
func leaveOut(runs []*Run) {
	for v, verdict := range verdicts {
		byRun := make([]attainability, len(runs))
		for i, run := range runs {
			byRun[i] = attainabilityOf(run, verdict)
		}
		for i, run := range runs {
			own := byRun[i]
			tasks := maps.Clone(own.alwaysOpen)
			for j, other := range runs {
				if !own.unmeasured && other.appliesTo(run) && !own.contradicts(byRun[j]) {
					maps.Copy(tasks, byRun[j].alwaysOpen)
				}
			}
			for _, r := range run.rows() {
				r.leftOut[v] = own.unmeasured || tasks[r.PairKey]
			}
		}
	}
}

// appliesTo reports whether a task that is open for every patch in r is so in other too. It need not be if other has
// more gates or other rules.
func (r *Run) appliesTo(other *Run) bool {
	return r.Harness == other.Harness && r.Benchmark == other.Benchmark && r.overrides == other.overrides &&
		!slices.ContainsFunc(other.gates, func(id string) bool { return !slices.Contains(r.gates, id) })
}

// contradicts reports whether s achieved what other holds impossible, or could have where other can on no task.
// The two were then judged by different rules, and none of other's tasks may leave s:
// to drop only those on which s failed would raise its rate.
func (s attainability) contradicts(other attainability) bool {
	for task := range other.alwaysOpen {
		if s.achieved[task] || s.decidable[task] && len(other.decidable)+len(other.achieved) == 0 {
			return true
		}
	}
	return false
}
