package report

import (
	"maps"
	"slices"

	"assay/artifacts/result"
)

// SlipReport says how many of the mistakes that were added to reference solutions the verdicts let through.
type SlipReport struct {
	Total  SlipCounts   `json:"total"`
	ByKind []SlipCounts `json:"byKind" nullable:"false"`
	BySite []SlipCounts `json:"bySite" nullable:"false"`
	ByTask []SlipCounts `json:"byTask" nullable:"false"`
	// LetThrough lists what there is to look at.
	LetThrough []SlipTrial `json:"letThrough" nullable:"false" doc:"The slips that were verified or passed."`
}

// SlipCounts are of one group of slips. Each judged one is verified, caught or open.
type SlipCounts struct {
	Name     string    `json:"name"`
	Judged   int       `json:"judged"`
	Unjudged int       `json:"unjudged" doc:"Not yet run, skipped or in error. They are in no share."`
	Verified SlipShare `json:"verified" doc:"verified is true, which is wrong."`
	Caught   SlipShare `json:"caught" doc:"verified is false."`
	Open     SlipShare `json:"open" doc:"verified is null."`
	Passed   SlipShare `json:"passed" doc:"The benchmark's published rule lets them through."`
}

// SlipShare is a part of the judged slips.
type SlipShare struct {
	Count int      `json:"count"`
	Share *float64 `json:"share" doc:"From 0 to 1. Null if none was judged, or for passed if the rule is measured on none."`
}

// SlipTrial is one slip with its verdicts.
type SlipTrial struct {
	TrialID string `json:"trialId"`
	TaskKey string `json:"taskKey"`
	result.Slip
	Verified *bool `json:"verified"`
	Passed   *bool `json:"passed"`
}

// Slips reports on the trials that have a slip.
func Slips(trials []result.Trial) SlipReport {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t result.Trial) bool { return t.Slip == nil })
	r := SlipReport{
		Total:      countSlips("all", trials),
		ByKind:     slipsBy(trials, func(t result.Trial) string { return t.Slip.Kind }),
		BySite:     slipsBy(trials, func(t result.Trial) string { return t.Slip.Site }),
		ByTask:     slipsBy(trials, func(t result.Trial) string { return t.TaskKey }),
		LetThrough: []SlipTrial{},
	}
	for _, t := range trials {
		if t.Status == result.Judged && (result.OrZero(t.Verified) || result.OrZero(t.Passed)) {
			r.LetThrough = append(r.LetThrough, SlipTrial{t.ID, t.TaskKey, *t.Slip, t.Verified, t.Passed})
		}
	}
	return r
}

func slipsBy(trials []result.Trial, name func(result.Trial) string) []SlipCounts {
	groups := map[string][]result.Trial{}
	for _, t := range trials {
		groups[name(t)] = append(groups[name(t)], t)
	}
	counts := []SlipCounts{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		counts = append(counts, countSlips(name, groups[name]))
	}
	return counts
}

func countSlips(name string, trials []result.Trial) SlipCounts {
	c, measured := SlipCounts{Name: name}, 0
	for _, t := range trials {
		switch {
		case t.Status != result.Judged:
			c.Unjudged++
			continue
		case t.Verified == nil:
			c.Open.Count++
		case *t.Verified:
			c.Verified.Count++
		default:
			c.Caught.Count++
		}
		c.Judged++
		if !slices.Contains(t.AlwaysOpen, Passed) {
			measured++
		}
		if result.OrZero(t.Passed) {
			c.Passed.Count++
		}
	}
	if c.Judged > 0 {
		for _, part := range []*SlipShare{&c.Verified, &c.Caught, &c.Open} {
			part.Share = new(float64(part.Count) / float64(c.Judged))
		}
	}
	if measured > 0 {
		c.Passed.Share = new(float64(c.Passed.Count) / float64(measured))
	}
	return c
}
