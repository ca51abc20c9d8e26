package report

import (
	"cmp"
	"slices"

	"assay/artifacts/report/stats"
)

// byPairKey is a run's trials that count in the verdict's rate.
type byPairKey struct {
	keys   []string
	trials map[string][]*Row
}

func (c *comparer) pairable(arms []*arm) []byPairKey {
	all := make([]byPairKey, len(arms))
	for i, a := range arms {
		all[i].keys, all[i].trials = groupBy(rated(a.rows, c.Verdict), byPair)
	}
	return all
}

// shared returns each run's trials of one task, or nil if a run has none. If
// the runs have prompt modes in common, only those count, or a difference
// between modes would pass for one between runs.
func shared(runs []byPairKey, pairKey string) [][]*Row {
	trials := make([][]*Row, len(runs))
	runsWith := map[string]int{}
	for i, run := range runs {
		trials[i] = run.trials[pairKey]
		if trials[i] == nil {
			return nil
		}
		for _, r := range trials[i] {
			if runsWith[r.TaskKey] == i {
				runsWith[r.TaskKey]++
			}
		}
	}
	inAll := func(r *Row) bool { return runsWith[r.TaskKey] == len(runs) }
	if slices.ContainsFunc(trials[0], inAll) {
		for i := range trials {
			trials[i] = where(trials[i], inAll)
		}
	}
	return trials
}

// match scores runs a second time, if different tasks count in them.
// It returns the runs that it scored, and how many tasks they share.
func (c *comparer) match(arms []*arm) ([]*arm, int) {
	// A run with no verdict at all would leave the others nothing.
	arms = slices.DeleteFunc(slices.Clone(arms), func(a *arm) bool { return a.Reported.Rate(c.Verdict).Of == 0 })
	if len(arms) < 2 {
		return nil, 0
	}
	runs := c.pairable(arms)
	matched, tasks := make([][]*Row, len(arms)), 0
	for _, key := range runs[0].keys {
		if trials := shared(runs, key); trials != nil {
			tasks++
			for i := range trials {
				matched[i] = append(matched[i], trials[i]...)
			}
		}
	}
	differ := false
	for i, a := range arms {
		differ = differ || len(matched[i]) != a.Reported.Rate(c.Verdict).Of
	}
	if !differ {
		return nil, 0
	}
	for i, a := range arms {
		a.Matched = new(score(matched[i]))
	}
	return arms, tasks
}

// differences tests the runs against the one at baseline, or each against each if that is -1.
func (c *comparer) differences(arms []*arm, baseline int) {
	if baseline < 0 && len(arms) > maxRunsForAllPairs {
		baseline = 0
		c.warn("baseline_chosen", "There are over %d runs, so each is tested against %s only. "+
			"Name a baseline to choose another.", maxRunsForAllPairs, arms[0].Key)
	}
	runs := c.pairable(arms)
	for i, a := range arms {
		for j, b := range arms {
			if (baseline < 0 && i < j) || (i == baseline && j != i) {
				c.difference(a, b, []byPairKey{runs[i], runs[j]})
			}
		}
	}
}

func (c *comparer) difference(a, b *arm, runs []byPairKey) {
	d := PairedDifference{A: a.ID, B: b.ID, Flipped: []FlippedTask{}}
	var observations []observation
	for _, key := range runs[0].keys {
		trials := shared(runs, key)
		if trials == nil {
			continue
		}
		inA, inB := share(trials[0], c.Verdict), share(trials[1], c.Verdict)
		t := FlippedTask{key, inA.Yes, inA.Of, inB.Yes, inB.Of}
		d.OpenA, d.OpenB = d.OpenA+inA.Open, d.OpenB+inB.Open
		rateA, rateB := float64(t.YesA)/float64(t.OfA), float64(t.YesB)/float64(t.OfB)
		d.RateA, d.RateB = d.RateA+rateA, d.RateB+rateB
		observations = append(observations, observation{
			cmp.Or(trials[0][0].ClusterKey, trials[1][0].ClusterKey), key, rateB - rateA,
		})
		if rateB > rateA {
			d.Gained, d.Flipped = d.Gained+1, append(d.Flipped, t)
		} else if rateB < rateA {
			d.Lost, d.Flipped = d.Lost+1, append(d.Flipped, t)
		}
	}
	d.Pairs = len(observations)
	if d.Pairs == 0 {
		return
	}
	var clusters []stats.Cluster
	clusters, d.Clustering = cluster(observations, true)
	elsewhere := func(o observation) bool { return o.cluster == "" || o.cluster != observations[0].cluster }
	if d.Pairs > 1 && !slices.ContainsFunc(observations, elsewhere) {
		a.inOneState, b.inOneState = true, true
	}
	d.RateA, d.RateB = d.RateA/float64(d.Pairs), d.RateB/float64(d.Pairs)
	d.Difference, d.P = stats.Mean(clusters), stats.SignFlip(clusters)
	d.Low, d.High = stats.Difference(clusters)
	c.Differences = append(c.Differences, d)
}

// adjust corrects for the number of tests, and warns of those that rest on little.
func (c *comparer) adjust() {
	var p []float64
	for _, d := range c.Differences {
		p = append(p, d.P)
	}
	for i, adjusted := range stats.Holm(p) {
		c.Differences[i].PAdjusted = adjusted
	}
	c.warnOfFewClusters()
}
