package flow_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/slow"
)

// mutate makes one small edit below the first line.
func mutate(source string, r *rand.Rand) string {
	lines := strings.SplitAfter(source, "\n")
	i := 1 + r.IntN(len(lines)-2)
	j := 1 + r.IntN(len(lines)-2)
	switch r.IntN(8) {
	case 0:
		lines[i], lines[j] = lines[j], lines[i]
	case 1:
		lines[i] = ""
	case 2:
		lines[i] += lines[j]
	case 3:
		lines[i] = strings.Replace(lines[i], "        ", "    ", 1)
	default:
		kinds := [][]string{
			{"a", "b", "x", "y", "None"}, {"and", "or"}, {"if", "if not"}, {"is", "is not"}, {"True", "False", "0"},
			{"break", "continue", "return", "pass"}, {"A", "B"}, {"any", "all"},
		}
		word := regexp.MustCompile(`\w+`)
		lines[i] = word.ReplaceAllStringFunc(lines[i], func(old string) string {
			for _, kind := range kinds {
				if slices.Contains(kind, old) && r.IntN(3) == 0 {
					return kind[r.IntN(len(kind))]
				}
			}
			return old
		})
	}
	return strings.Join(lines, "")
}

// Each side of an equal pair is mutated, and whatever is still called equal must run alike in Python.
func TestPythonAgrees(t *testing.T) {
	slow.Test(t)
	r := rand.New(rand.NewPCG(1, 2))
	var equal, unequal [][2]string
	// The tracing objects cannot stand in for these, and a while loop may not end.
	untraced := regexp.MustCompile(
		`async|while|known|class|super|import|__init__|re\.|contextlib|wraps|keys|extend|` +
			`code\(|open|len\(|with\(|get\(|six`,
	)
	for _, p := range pairs(t) {
		if untraced.MatchString(p.Before + p.After) {
			continue
		}
		if !p.Equal {
			unequal = append(unequal, [2]string{p.Before, p.After})
			continue
		}
		for range 60 {
			sources := [2]string{p.Before, p.After}
			for range 1 + r.IntN(2) {
				side := r.IntN(2)
				if strings.Count(sources[side], "\n") > 1 {
					sources[side] = mutate(sources[side], r)
				}
			}
			before, errBefore := parse(t, sources[0])
			after, errAfter := parse(t, sources[1])
			if errBefore == nil && errAfter == nil && !slices.Contains(equal, sources) &&
				flow.Equal(before, after).Equal {
				equal = append(equal, sources)
			}
		}
	}
	input, err := json.Marshal(slices.Concat(equal, unequal))
	require.NoError(t, err)
	var problems bytes.Buffer
	cmd := exec.CommandContext(t.Context(), tooltest.Get(t, tooltest.Python).Bin("python"), "testdata/trace.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	output, err := cmd.Output()
	require.NoError(t, err, problems.String())
	var differ []bool
	require.NoError(t, json.Unmarshal(output, &differ))

	assert.Greater(t, len(equal), 100)
	for i, sources := range equal {
		assert.False(t, differ[i], "%s\n%s", sources[0], sources[1])
	}
	told := slices.DeleteFunc(differ[len(equal):], func(d bool) bool { return !d })
	assert.Greater(t, len(told), len(unequal)/2, "tracing tells most unequal pairs apart")
	t.Log(len(equal), len(told), len(unequal))
}
