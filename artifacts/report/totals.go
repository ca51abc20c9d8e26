package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/artifacts/result"
)

var (
	// As in "159/177 (89%)".
	fraction = regexp.MustCompile(`^(\d{1,9})/(\d{1,9})\b`)
	// As in "86 passed".
	counted = regexp.MustCompile(`^(\d{1,9}) (tasks|attempts|passed|timed out)$`)
	// As in "# Total: 100 | Passed: 77/100".
	labelled = regexp.MustCompile(`\b(Total|Passed): (\d{1,9})\b`)
)

// totalNames gives what a word in a file's totals counts.
var totalNames = map[string]string{
	"tasks": "rows", "attempts": "rows", "total": "rows", "totaltasks": "rows", "totalruns": "rows",
	"passed": Passed, "timedout": "timed out", "astpass": Performed, "compilepass": Preserved, "bothpass": Verified,
}

// checkTotals sets what the lines around the table say beside what its rows give.
func (f *foreignFile) checkTotals(around []record) {
	rows := f.run.rows()
	computed := map[string]int{
		"rows":      len(rows),
		"changed":   count(rows, func(r *Row) bool { return result.OrZero(r.Changed) }),
		"timed out": count(rows, func(r *Row) bool { return r.TimedOut }),
	}
	for _, verdict := range verdicts {
		computed[verdict] = successes(rows, verdict)
	}
	columns := map[int]string{}
	for what, names := range map[string][]string{
		"changed": changedColumns, Performed: performedColumns, Preserved: preservedColumns, Passed: passedColumns,
	} {
		if name := f.column(names...); name != "" {
			columns[f.index[name]] = what
		}
	}
	for _, rec := range around {
		state := func(what, number string) {
			stated, err := strconv.Atoi(number)
			again := func(t StatedTotal) bool { return t.What == what && t.Stated == stated }
			if err == nil && what != "" && !slices.ContainsFunc(f.run.Totals, again) {
				f.run.Totals = append(f.run.Totals, StatedTotal{
					what, fmt.Sprint("line ", rec.line), stated, computed[what],
				})
			}
		}
		f.row = rec.cells
		state(totalNames[normalized(f.at(0))], f.at(1))
		for i := range rec.cells {
			if m := fraction.FindStringSubmatch(f.at(i)); m != nil && columns[i] != "" {
				state("rows", m[2])
				state(columns[i], m[1])
			} else if m := counted.FindStringSubmatch(f.at(i)); m != nil {
				state(totalNames[normalized(m[2])], m[1])
			}
			for _, m := range labelled.FindAllStringSubmatch(f.at(i), -1) {
				state(totalNames[normalized(m[1])], m[2])
			}
		}
	}
	f.checkPublished(rows)
}

// checkPublished holds a file of the study's 177 compound tasks against the totals of its paper.
func (f *foreignFile) checkPublished(rows []*Row) {
	const source = "the published study (qwen3.6-flash, S1)"
	if f.column("successverification") == "" || len(rows) != 177 ||
		(f.model != "" && !strings.Contains(f.model, "qwen3.6-flash")) {
		return
	}
	state := func(what string, stated, computed int) {
		f.run.Totals = append(f.run.Totals, StatedTotal{what, source, stated, computed})
	}
	state(Performed, 105, successes(rows, Performed))
	state(Passed, 43, successes(rows, Passed))
	for _, kind := range []struct {
		name         string
		rows, passed int
	}{{"Extract And Move Method", 142, 42}, {"Move And Rename Method", 21, 1}, {"Move And Inline Method", 14, 0}} {
		of := where(rows, func(r *Row) bool { return r.Facets["type"] == kind.name })
		state("rows of "+kind.name, kind.rows, len(of))
		state("passed of "+kind.name, kind.passed, successes(of, Passed))
	}
}
