package stats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"assay/plugins/slow"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

var statsmodels = toolchain.Spec{
	Name: "statsmodels", Conda: []string{"python=3.12.15", "pip=26.2.1"},
	PyPI: []string{"scipy==1.17.1", "statsmodels==0.15.0"},
}

func clustersOf(values [][]float64) []Cluster {
	clusters := make([]Cluster, len(values))
	for i, cluster := range values {
		for _, v := range cluster {
			clusters[i].Add(v)
		}
	}
	return clusters
}

func TestAgainstSciPyAndStatsmodels(t *testing.T) {
	slow.Test(t)
	random := rand.New(rand.NewPCG(1, 2))
	// draw gives clusters of up to size values, with a lean of their own towards the first choice.
	draw := func(count, size int, choices ...float64) (values [][]float64) {
		for range count {
			lean, cluster := random.Float64(), make([]float64, 1+random.IntN(size))
			for i := range cluster {
				cluster[i] = choices[random.IntN(len(choices))]
				if random.Float64() < lean/2 {
					cluster[i] = choices[0]
				}
			}
			values = append(values, cluster)
		}
		return values
	}
	type question struct {
		Method string      `json:"method"`
		Values [][]float64 `json:"values"`
	}
	var questions []question
	var ours [][]float64
	ask := func(method string, values [][]float64, answer ...float64) {
		questions, ours = append(questions, question{method, values}), append(ours, answer)
	}
	pair := func(a, b float64) []float64 { return []float64{a, b} }
	for _, n := range []int{1, 2, 7, 100, 1099} {
		for _, choices := range [][]float64{{0}, {1}, {0, 1}, {1, 1, 1, 0}} {
			values := draw(n, 1, choices...)
			ask("wilson", values, pair(Proportion(clustersOf(values)))...)
		}
		values := draw(n, 1, 0, 1, -1, 1)
		ask("mcnemar", values, SignFlip(clustersOf(values)))
	}
	for _, count := range []int{3, 9, 12, 60} {
		outcomes, differences := draw(count, 20, 1, 0, 0), draw(count, 8, 1, 0, -1, 1.0/3, -0.5)
		ask("variance", outcomes, Variance(clustersOf(outcomes)))
		ask("proportion", outcomes, pair(Proportion(clustersOf(outcomes)))...)
		ask("difference", differences, pair(Difference(clustersOf(differences)))...)
		if count <= 12 {
			ask("sign_flip", differences, SignFlip(clustersOf(differences)))
		}
	}
	p := []float64{0.04, 0.001, 0.3, 0.04, 0.012, 0.9}
	ask("holm", [][]float64{p}, Holm(p)...)
	for _, c := range [][3]int{{5, 2, 1}, {5, 2, 3}, {10, 7, 4}, {200, 150, 100}, {3, 3, 3}} {
		ask("all_of", [][]float64{{float64(c[0]), float64(c[1]), float64(c[2])}}, AllOf(c[0], c[1], c[2]))
	}

	input, err := json.Marshal(questions)
	require.NoError(t, err)
	var stderr bytes.Buffer
	cmd := exec.Command(tooltest.Get(t, statsmodels).Bin("python"), "-I", "testdata/reference.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	var theirs [][]float64
	require.NoError(t, json.Unmarshal(output, &theirs))
	require.Len(t, theirs, len(ours))
	for i, q := range questions {
		require.Len(t, theirs[i], len(ours[i]))
		assert.InDeltaSlice(t, theirs[i], ours[i], 1e-9, "%s over %d clusters", q.Method, len(q.Values))
	}
}

// The shapes are sizes of clusters, like those of real benchmarks.
var shapes = []struct {
	name  string
	sizes []int
}{
	{"100 independent tasks", slices.Repeat([]int{1}, 100)},
	{"30 tasks, 5 repeats", slices.Repeat([]int{5}, 30)},
	{"100 tasks in 9 repositories", []int{11, 12, 18, 6, 6, 10, 15, 13, 9}},
	{
		"177 tasks, 34 in one commit", slices.Concat([]int{34, 18, 6, 4, 4, 4, 3, 3, 3, 3},
			slices.Repeat([]int{2}, 10), slices.Repeat([]int{1}, 75)),
	},
}

// TestCoverage draws experiments whose truth is known. Each cluster has a rate
// of its own, so that its outcomes correlate. go test -v prints the table.
func TestCoverage(t *testing.T) {
	slow.Test(t)
	const draws = 2000
	for _, shape := range shapes {
		for _, rate := range []float64{0.25, 0.5, 0.85} {
			for _, correlation := range []float64{0.05, 0.3} {
				random := rand.New(rand.NewPCG(3, 4))
				own := func(mean float64) float64 {
					weight := 1/correlation - 1
					return distuv.Beta{Alpha: mean * weight, Beta: (1 - mean) * weight, Src: random}.Rand()
				}
				outcome := func(p float64) float64 { return distuv.Bernoulli{P: p, Src: random}.Rand() }
				var covered, naive, differenceCovered, falseFindings, width float64
				count := func(total *float64, happened bool) {
					if happened {
						*total += 100.0 / draws
					}
				}
				for range draws {
					rates, gains, nulls := make([]Cluster, len(shape.sizes)), make([]Cluster,
						len(shape.sizes)), make([]Cluster, len(shape.sizes))
					var single []Cluster
					for i, size := range shape.sizes {
						first, better, alike := own(rate), own(rate+0.1), own(rate)
						for range size {
							y := outcome(first)
							rates[i].Add(y)
							gains[i].Add(outcome(better) - y)
							nulls[i].Add(outcome(alike) - y)
							single = append(single, Cluster{1, y, y})
						}
					}
					low, high := Proportion(rates)
					count(&covered, low <= rate && rate <= high)
					width += (high - low) / draws
					low, high = Proportion(single)
					count(&naive, low <= rate && rate <= high)
					low, high = Difference(gains)
					count(&differenceCovered, low <= 0.1 && 0.1 <= high)
					count(&falseFindings, SignFlip(nulls) <= 0.05)
				}
				line := fmt.Sprintf("%s, rate %.2f, correlation %.2f: rate %.1f %% (unclustered %.1f %%, "+
					"width %.2f), difference %.1f %%, false findings %.1f %%",
					shape.name, rate, correlation, covered, naive, width, differenceCovered, falseFindings)
				t.Log(line)
				assert.Greater(t, min(covered, differenceCovered), 92.0, line)
				assert.Less(t, falseFindings, 6.0, line)
				assert.Less(t, width, 0.5, "an interval can cover by saying nothing: "+line)
			}
		}
	}
}
