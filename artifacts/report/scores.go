package report

import (
	"cmp"
	"slices"
	"strings"

	"assay/artifacts/report/stats"
	"assay/artifacts/result"
)

// The values of [Clustering.Unit].
const (
	unitRepository = "repository"
	unitTask       = "task"
)

// observation is one value, and what it may have in common with others.
type observation struct {
	cluster, task string
	value         float64
}

// cluster groups observations by repository state. If they are all of one and
// ofOneState is true, the result is to speak of that state alone, and they are
// grouped by task. The repeats of a task are never apart.
func cluster(observations []observation, ofOneState bool) ([]stats.Cluster, Clustering) {
	unit := unitTask
	keys, groups := groupBy(observations, func(o observation) string { return o.task })
	states, wider := groupBy(observations, func(o observation) string { return cmp.Or(o.cluster, "\x00"+o.task) })
	if len(states) < len(keys) && (len(states) > 1 || !ofOneState) {
		unit, keys, groups = unitRepository, states, wider
	}
	clusters := make([]stats.Cluster, len(keys))
	for i, key := range keys {
		for _, o := range groups[key] {
			clusters[i].Add(o.value)
		}
	}
	return clusters, Clustering{unit, len(clusters)}
}

func hasStatus(status result.Status) func(*Row) bool {
	return func(r *Row) bool { return r.Status == status }
}

func rate(rows []*Row, verdict string, ofOneState bool) Rate {
	var observations []observation
	for _, r := range rated(rows, verdict) {
		o := observation{cluster: r.ClusterKey, task: r.PairKey}
		if result.OrZero(r.verdict(verdict)) {
			o.value = 1
		}
		observations = append(observations, o)
	}
	clusters, clustering := cluster(observations, ofOneState)
	r := Rate{Share: share(rows, verdict), Clustering: clustering}
	r.Null = count(rows, func(r *Row) bool { return r.Status == result.Judged && r.verdict(verdict) == nil })
	if r.Of > 0 {
		low, high := stats.Proportion(clusters)
		r.Rate, r.Low, r.High, r.OfPlanned = new(stats.Mean(clusters)), &low, &high,
			new(float64(r.Yes)/float64(len(rows)))
	}
	return r
}

func score(rows []*Row) Scores {
	tasks, _ := groupBy(rows, byTask)
	s := Scores{
		Passed: rate(rows, Passed, true), Performed: rate(rows, Performed, true),
		Preserved: rate(rows, Preserved, true), Verified: rate(rows, Verified, true),
		Funnel: funnel(where(rows, hasStatus(result.Judged))),
		Trials: TrialTally{
			Tasks: len(tasks), Planned: len(rows),
			Judged: count(rows, hasStatus(result.Judged)), Error: count(rows, hasStatus(result.Error)),
			Skipped: count(rows, hasStatus(result.Skipped)), Stopped: count(rows, hasStatus(result.Stopped)),
			Unfinished:    count(rows, func(r *Row) bool { return !r.Status.Final() }),
			TimedOut:      count(rows, func(r *Row) bool { return r.TimedOut }),
			OverBudget:    count(rows, func(r *Row) bool { return r.OverBudget }),
			Retried:       count(rows, func(r *Row) bool { return r.Retried }),
			NonConformant: count(rows, func(r *Row) bool { return r.NonConformant }),
		},
	}
	s.Cost.USD, s.Cost.USDPerVerified = spent(rows, s.Verified.Yes, func(r *Row) *float64 { return r.CostUSD })
	s.Cost.Tokens, s.Cost.TokensPerVerified = spent(rows, s.Verified.Yes, func(r *Row) *float64 { return r.Tokens })
	return s
}

// spent gives no sum that lacks a judged trial, since that would look cheap.
func spent(rows []*Row, verified int, amount func(*Row) *float64) (total, each *float64) {
	for _, r := range rows {
		if amount(r) != nil {
			total = new(result.OrZero(total) + *amount(r))
		} else if r.Status == result.Judged {
			return nil, nil
		}
	}
	if total != nil && verified > 0 {
		each = new(*total / float64(verified))
	}
	return total, each
}

func funnel(judged []*Row) []FunnelStep {
	step := func(name string, reached func(*Row) *bool) FunnelStep {
		return FunnelStep{
			Step: name, Reached: count(judged, func(r *Row) bool { return result.OrZero(reached(r)) }),
			Unknown: count(judged, func(r *Row) bool { return reached(r) == nil }),
		}
	}
	return []FunnelStep{
		{Step: string(result.Judged), Reached: len(judged)},
		step("changed", func(r *Row) *bool { return r.Changed }),
		step(Performed, func(r *Row) *bool { return r.Performed }),
		step(Preserved, func(r *Row) *bool { return result.Both(r.Performed, r.Preserved) }),
		step(Verified, func(r *Row) *bool { return r.Verified }),
	}
}

func breakdowns(rows []*Row, facets []string, verdict string) []FacetRate {
	rates := []FacetRate{}
	_, states := groupBy(rows, byState)
	for _, facet := range facets {
		values, parts := groupBy(rows, func(r *Row) string { return r.Facets[facet] })
		if len(values) == 1 && values[0] == "" {
			continue
		}
		for _, value := range values {
			// If the value selects exactly one repository state, the rate is about that state, and its tasks are the
			// clusters. If its tasks only happen to share a state, they are one cluster.
			part := parts[value]
			state := states[part[0].ClusterKey]
			ofOneState := len(states) == 1 || slices.Equal(part, state)
			rates = append(rates, FacetRate{
				Facet: facet, Value: value, Planned: len(part), Rate: rate(part, verdict, ofOneState),
			})
		}
	}
	return rates
}

// passAtK is for k up to 10, and for the most repeats that a task has.
func passAtK(rows []*Row, verdict string) []PassAtK {
	keys, tasks := groupBy(rated(rows, verdict), byTask)
	most := 0
	for _, trials := range tasks {
		most = max(most, len(trials))
	}
	curve := []PassAtK{}
	for k := 1; k <= most && most > 1; k++ {
		if k > 10 {
			k = most
		}
		point := PassAtK{K: k}
		for _, key := range keys {
			if s := share(tasks[key], verdict); s.Of >= k {
				point.Tasks, point.Open = point.Tasks+1, point.Open+s.Open
				point.Any += 1 - stats.AllOf(s.Of, s.Of-s.Yes, k)
				point.All += stats.AllOf(s.Of, s.Yes, k)
			}
		}
		point.Any, point.All = point.Any/float64(point.Tasks), point.All/float64(point.Tasks)
		curve = append(curve, point)
	}
	return curve
}

func reasons(rows []*Row) []ReasonCount {
	counts := []ReasonCount{}
	keys, groups := groupBy(rows, func(r *Row) string { return string(r.Status) + " " + r.Reason })
	for _, key := range keys {
		status, reason, _ := strings.Cut(key, " ")
		counts = append(counts, ReasonCount{status, reason, len(groups[key])})
	}
	slices.SortStableFunc(counts, func(a, b ReasonCount) int { return b.Trials - a.Trials })
	return counts
}
