package account

import (
	"slices"
	"strconv"
	"strings"
)

// Spans writes line numbers as in "3-5,9".
func Spans(lines []int) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	var text strings.Builder
	for i, line := range lines {
		follows := i > 0 && lines[i-1] == line-1
		if !follows {
			text.WriteString("," + strconv.Itoa(line))
		} else if i+1 == len(lines) || lines[i+1] != line+1 {
			text.WriteString("-" + strconv.Itoa(line))
		}
	}
	return strings.TrimPrefix(text.String(), ",")
}
