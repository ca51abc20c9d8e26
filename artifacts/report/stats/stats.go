// Package stats holds the statistics of a comparison: intervals and tests for
// outcomes that come in clusters, a correction for many tests, and pass@k.
//
// Trials of one repository state succeed and fail together, and so do the
// repeats of one task. Counting them as independent would claim more certainty
// than there is. docs/results.md gives the methods and their measured coverage.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// upper is the quantile that ends a two-sided 95 % interval.
const upper = 0.975

// Cluster is the values that share a cause: how many, their sum, and the sum
// of their squares.
type Cluster struct{ N, Sum, Squares float64 }

// Add puts a value into the cluster.
func (c *Cluster) Add(value float64) {
	c.N, c.Sum, c.Squares = c.N+1, c.Sum+value, c.Squares+value*value
}

func pool(clusters []Cluster) (all Cluster) {
	for _, c := range clusters {
		all.N, all.Sum, all.Squares = all.N+c.N, all.Sum+c.Sum, all.Squares+c.Squares
	}
	return all
}

// Mean is that of every value in the clusters.
func Mean(clusters []Cluster) float64 {
	all := pool(clusters)
	return all.Sum / all.N
}

// Variance is that of [Mean], from leaving out each of two or more clusters in
// turn. Unlike the plain sandwich estimate, it holds up when one is large.
func Variance(clusters []Cluster) (variance float64) {
	all := pool(clusters)
	for _, c := range clusters {
		shift := (c.Sum - c.N*all.Sum/all.N) / (all.N - c.N)
		variance += shift * shift
	}
	return variance
}

// EffectiveClusters is how many clusters of equal size would be worth these.
func EffectiveClusters(clusters []Cluster) float64 {
	var squares float64
	for _, c := range clusters {
		squares += c.N * c.N
	}
	n := pool(clusters).N
	return n * n / squares
}

func student(clusters []Cluster) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: max(1, EffectiveClusters(clusters)-1)}.Quantile(upper)
}

// Proportion is the 95 % interval for the mean of values that are 0 or 1:
// Wilson's, on as many independent values as the clusters are worth. With one
// value in each cluster it is Wilson's own.
func Proportion(clusters []Cluster) (low, high float64) {
	z, p := distuv.UnitNormal.Quantile(upper), Mean(clusters)
	// They are worth this many if each cluster's values always agree.
	n := EffectiveClusters(clusters)
	if len(clusters) > 1 && p > 0 && p < 1 {
		t := student(clusters)
		n = max(n, min(pool(clusters).N, p*(1-p)/Variance(clusters))*z*z/(t*t))
	}
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, min(p, (centre-half)/(1+z*z/n))), min(1, max(p, (centre+half)/(1+z*z/n)))
}

// Difference is the 95 % interval for the mean of paired differences, each
// between -1 and 1.
func Difference(clusters []Cluster) (low, high float64) {
	if len(clusters) < 2 {
		return -1, 1
	}
	// Agresti and Min's variance for independent pairs is the floor, so that two
	// runs that happen to agree everywhere do not get an interval of no width.
	all := pool(clusters)
	n := all.N + 2
	floor := (all.Squares + 1 - all.Sum*all.Sum/n) / (n * n)
	half := student(clusters) * math.Sqrt(max(floor, Variance(clusters)))
	return max(-1, Mean(clusters)-half), min(1, Mean(clusters)+half)
}

// SignFlip is the two-sided p-value for paired differences having no tendency
// either way, over every way of swapping the two runs within whole clusters.
// With one pair of single trials in each cluster it is McNemar's exact test.
func SignFlip(clusters []Cluster) float64 {
	scale := wholeScale(clusters)
	var observed, total int
	// chance[s] is that of the positive sums adding up to s.
	chance := []float64{1}
	for _, c := range clusters {
		step := int(math.Round(c.Sum * scale))
		if step == 0 {
			continue
		}
		observed += step
		step = max(step, -step)
		total += step
		chance = append(chance, make([]float64, step)...)
		for s := total; s >= step; s-- {
			chance[s] = (chance[s] + chance[s-step]) / 2
		}
		for s := range step {
			chance[s] /= 2
		}
	}
	var tail float64
	for s := 0; total-2*s >= max(observed, -observed); s++ {
		tail += chance[s]
	}
	return min(1, 2*tail)
}

// wholeScale is the smallest factor that makes every cluster's sum whole. Past
// a bound on the work, the sums are rounded instead.
func wholeScale(clusters []Cluster) float64 {
	const steps = 50_000
	var total float64
	for _, c := range clusters {
		total += math.Abs(c.Sum)
	}
	scale := 1.0
	fractional := func(c Cluster) bool { return math.Abs(c.Sum*scale-math.Round(c.Sum*scale)) > 1e-7 }
	for scale < steps && scale*total < steps && slices.ContainsFunc(clusters, fractional) {
		scale++
	}
	return scale
}

// Holm adjusts p-values, so that the chance of any false finding among them
// stays at the level of one test.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}

// AllOf is the chance that k trials, drawn from n without replacement, are all
// among c of them. With c successes it is all-k-pass, and with c failures it
// is one less pass@k.
func AllOf(n, c, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(0, c-i)) / float64(n-i)
	}
	return chance
}
