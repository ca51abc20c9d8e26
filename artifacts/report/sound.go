package report

import (
	"slices"

	"assay/artifacts/result"
)

// SoundScores are a compared run's scores without the tasks that are known to be unsound.
type SoundScores struct {
	UnsoundTasks int     `json:"unsoundTasks" doc:"How many of its tasks that leaves out. A task's prompt modes count as one."`
	Reported     Scores  `json:"reported" doc:"Over all of its other trials."`
	Matched      *Scores `json:"matched,omitempty" doc:"Over the sound tasks that count in every run of its benchmark. Absent if the runs do not differ in those."`
}

// SoundRates are a run's rates without the tasks that are known to be unsound.
type SoundRates struct {
	UnsoundTasks int  `json:"unsoundTasks" doc:"How many of its tasks that leaves out. A task's prompt modes count as one."`
	Passed       Rate `json:"passed"`
	Performed    Rate `json:"performed"`
	Preserved    Rate `json:"preserved"`
	Verified     Rate `json:"verified"`
}

// unsoundTasks is a set of pair keys. One trial is enough to put a task in it, since a run that
// is older than the audit, or has another prompt mode, may lack the facet.
type unsoundTasks map[string]bool

func (u unsoundTasks) add(rows []*Row) {
	for _, r := range rows {
		if r.Facets[result.AuditFacet] == result.Unsound {
			u[r.PairKey] = true
		}
	}
}

// dropFrom returns the trials of the other tasks, and how many tasks it dropped.
func (u unsoundTasks) dropFrom(rows []*Row) (sound []*Row, dropped int) {
	tasks, _ := groupBy(where(rows, func(r *Row) bool { return u[r.PairKey] }), byPair)
	return where(rows, func(r *Row) bool { return !u[r.PairKey] }), len(tasks)
}

// scoreSound scores and matches the runs of one benchmark again, if one of its tasks is unsound.
func (c *comparer) scoreSound(arms []*arm) {
	unsound := unsoundTasks{}
	for _, a := range arms {
		unsound.add(a.rows)
	}
	if len(unsound) == 0 {
		return
	}
	soundArms := make([]*arm, len(arms))
	for i, a := range arms {
		rows, dropped := unsound.dropFrom(a.rows)
		a.Sound = &SoundScores{UnsoundTasks: dropped, Reported: score(rows)}
		a.inOneState = a.inOneState || shareOneState(rated(rows, c.Verdict))
		soundArms[i] = &arm{rows: rows, ComparedRun: &ComparedRun{Reported: a.Sound.Reported}}
	}
	c.match(soundArms)
	for i, a := range arms {
		a.Sound.Matched = soundArms[i].Matched
	}
}

// SoundRatesOf rates runs of one benchmark as a comparison would. All are nil if no task is unsound.
func SoundRatesOf(runs []*Run) []*SoundRates {
	all, unsound := make([]*SoundRates, len(runs)), unsoundTasks{}
	for _, run := range runs {
		unsound.add(run.rows())
	}
	if len(unsound) == 0 {
		return all
	}
	leaveOut(runs)
	for i, run := range runs {
		var trials []*Row
		for _, row := range run.Rows {
			n := 1 + row.More
			row.More = 0
			trials = append(trials, slices.Repeat([]*Row{&row}, n)...)
		}
		sound, dropped := unsound.dropFrom(trials)
		s := score(sound)
		all[i] = &SoundRates{dropped, s.Passed, s.Performed, s.Preserved, s.Verified}
	}
	return all
}

func (r *ComparedRun) soundReported() *Scores {
	if r.Sound == nil {
		return nil
	}
	return &r.Sound.Reported
}

func (r *ComparedRun) soundMatched() *Scores { return result.OrZero(r.Sound).Matched }
