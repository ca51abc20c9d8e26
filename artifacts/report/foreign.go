package report

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/artifacts/result"
)

// What the columns of another harness are called, by [normalized] name. These are
// the names in the files of the published study, which differ from one to the next.
var (
	taskColumns      = []string{"taskid", "uniqueid", "task", "instanceid"}
	changedColumns   = []string{"codesuccessful", "codeextracted", "applysucceeded", "apply"}
	performedColumns = []string{"refactoringminerresult", "astverified", "ast"}
	preservedColumns = []string{"compileandtestresult", "compiled", "compile"}
	passedColumns    = []string{"successverification", "passed", "result"}
	verdictColumns   = slices.Concat(passedColumns, performedColumns, []string{"status"})
	facetColumns     = map[string][]string{
		"repository": {"project", "repo", "projectorrepo", "repository"},
		"type":       {"type"}, "mode": {"mode", "promptmode"}, "setup": {"setup"},
		"run": {"pipelinerunid", "runid"}, "model": {"model"},
	}
)

// javaID is a commit with line numbers after it, or the first 30 characters of that.
var javaID = regexp.MustCompile(`^([0-9a-f]{30})([0-9a-f]{10}_[0-9_]+)?$`)

// record is a row of a file, with the line on which it starts.
type record struct {
	line  int
	cells []string
}

// foreignFile is a table of tasks, with perhaps lines about it above and totals below.
type foreignFile struct {
	*cells
	run *Run
	// model is that which the lines above the header name.
	model string
}

func readForeign(name string, r io.Reader) (Runs, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxForeignBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > MaxForeignBytes {
		return nil, fmt.Errorf("it is not Assay's, and over the limit of %d MiB for such a file", MaxForeignBytes>>20)
	}
	text := string(data)
	f := &foreignFile{
		run: &Run{ID: name, Harness: OtherHarness, Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))},
	}
	separator, headerLine := f.findHeader(text)
	if f.cells == nil {
		return nil, errors.New(
			"it has no rows for single tasks: no line names a column for the task, such as taskKey or task_id, " +
				"and one for a verdict, such as passed. A table of totals cannot be recomputed")
	}
	if err := checkHeader(f.header); err != nil {
		return nil, err
	}
	records, err := f.split(text, separator)
	if err != nil {
		return nil, err
	}
	var around []record
	ended := false
	for _, rec := range records {
		if rec.line == headerLine || slices.Equal(rec.cells, f.header) {
			ended = false
			continue
		}
		f.row = rec.cells
		// Below its totals a file has more of them, and no rows until another header.
		ended = rec.line > headerLine && (ended || isTotal(rec.cells[0]))
		if ended || rec.line < headerLine || strings.HasPrefix(rec.cells[0], "#") {
			if _, isVerdict := booleanWords[strings.ToLower(f.text(verdictColumns...))]; ended && isVerdict &&
				len(rec.cells) == len(f.header) && len(f.text(verdictColumns...)) > 1 {
				return nil, fmt.Errorf("line %d is a task's row below the totals; move the totals to the end", rec.line)
			}
			around = append(around, rec)
		} else if len(rec.cells) <= f.index[f.column(verdictColumns...)] {
			return nil, fmt.Errorf("line %d has %d of %d cells, and no verdict; the file may be cut short", rec.line,
				len(rec.cells), len(f.header))
		} else if err := f.addRow(); err != nil {
			return nil, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	if len(f.run.Rows) == 0 {
		return nil, nil
	}
	f.finish()
	f.checkTotals(around)
	return Runs{f.run}, nil
}

func isTotal(first string) bool {
	return slices.Contains([]string{"tot", "total", "totals", "summary", "rate"}, normalized(first))
}

func (f *foreignFile) findHeader(text string) (separator rune, line int) {
	for text := range strings.Lines(text[:min(len(text), headBytes)]) {
		line++
		for _, separator := range separators {
			header := splitLine(text, separator)
			c := newCells(header, separator)
			if c.column(taskColumns...) != "" && c.column(verdictColumns...) != "" {
				f.cells = c
				return separator, line
			}
			if len(header) > 1 && normalized(header[0]) == "model" {
				f.model = header[1]
			}
		}
		if model, ok := strings.CutPrefix(text, "# Model:"); ok {
			f.model = strings.Trim(model, " ,;\t\n")
		}
	}
	return 0, 0
}

// split reads a row whose quote is never closed as its one line. A lenient
// reader would fold the next rows into it, and so lose tasks without a word.
func (f *foreignFile) split(text string, separator rune) (records []record, err error) {
	const maxCellBytes = 1 << 20
	var broken []string
	for line := 1; text != ""; {
		first, _, _ := strings.Cut(text, "\n")
		length := min(len(first)+1, len(text))
		row := strings.Split(first, string(separator))
		if strings.Contains(first, `"`) {
			reader := newCSVReader(strings.NewReader(text[:min(len(text), maxCellBytes)]), separator)
			if row, err = reader.Read(); err == nil {
				length = int(reader.InputOffset())
			} else {
				row = splitLine(first, separator)
			}
			if errors.Is(err, csv.ErrQuote) {
				broken = append(broken, fmt.Sprint(line))
			}
		}
		if !isBlank(row) {
			records = append(records, record{line, row})
		}
		if len(records) > MaxRows {
			return nil, fmt.Errorf("it has over %d rows, which is the limit", MaxRows)
		}
		line, text = line+strings.Count(text[:length], "\n"), text[length:]
	}
	if broken != nil {
		f.note("A quote is never closed on line %s. Each such line was read as one row.", joinFirst(broken, ", ", 3))
	}
	return records, nil
}

func (f *foreignFile) note(format string, args ...any) {
	f.run.Notes = append(f.run.Notes, fmt.Sprintf(format, args...))
}

func (f *foreignFile) addRow() error {
	id := f.text(taskColumns...)
	if id == "" {
		f.fail(taskColumns, "a task")
	}
	row := Row{
		TaskKey: id, PairKey: id, Status: result.Judged, Facets: map[string]string{},
		Changed: f.flag(changedColumns...), Performed: f.flag(performedColumns...),
		Preserved: f.flag(preservedColumns...),
		TimedOut:  result.OrZero(f.flag("timedout", "copilottimedout")),
	}
	// Some files have their checks in one cell, as in "code=yes build=no ast=-".
	checks := map[string]*bool{}
	for check := range strings.FieldsSeq(f.text("checks")) {
		name, text, _ := strings.Cut(check, "=")
		if value, ok := booleanWords[text]; ok {
			checks[name] = &value
		}
	}
	row.Changed = cmp.Or(row.Changed, checks["code"])
	if checks["ast"] != nil {
		row.Performed, row.Preserved = checks["ast"], checks["build"]
	}
	row.Verified = result.Both(row.Performed, row.Preserved)

	switch outcome := normalized(f.text(verdictColumns...)); {
	case f.column(passedColumns...) == "" && f.column(performedColumns...) != "":
		row.Passed = row.Verified
	// The patch may have caused it, so it stays in the rates, as open.
	case outcome == "error":
		row.Reason = outcome
	case outcome == "skipped" || outcome == "stopped" || outcome == "running" || outcome == "queued":
		row.Status = result.Status(outcome)
	default:
		row.Passed = f.flag(verdictColumns...)
	}
	for _, name := range []string{"result", "status"} {
		row.TimedOut = row.TimedOut || slices.Contains([]string{"timeout", "timedout"}, normalized(f.text(name)))
	}
	in, out := f.count("inputtokens", "tokeninput", "input"), f.count("outputtokens", "tokenoutput", "output")
	if in != nil && out != nil {
		row.Tokens = new(*in + *out)
	}
	for facet, columns := range facetColumns {
		// One file's column Model says yes or no.
		if value := f.text(columns...); !isEmpty(value) && value != "yes" && value != "no" {
			row.Facets[facet] = strings.TrimSuffix(value, "_refactor")
		}
	}
	if mode := row.Facets["mode"]; mode != "" {
		row.TaskKey += "/" + mode
	}
	row.ClusterKey = row.Facets["repository"]
	if id := javaID.FindStringSubmatch(id); id != nil {
		row.ClusterKey += "@" + id[1]
	}
	f.run.Rows = append(f.run.Rows, row)
	return f.err
}

// noteUnmeasured finds the verdicts that the file cannot give. A column that is
// there, with empty cells, may be empty because of the patches.
func (f *foreignFile) noteUnmeasured() {
	for verdict, columns := range map[string][]string{Performed: performedColumns, Preserved: preservedColumns} {
		inChecks := slices.ContainsFunc(f.run.Rows, func(r Row) bool { return r.verdict(verdict) != nil })
		if f.column(columns...) == "" && !inChecks {
			f.run.Unmeasured = append(f.run.Unmeasured, verdict, Verified)
		}
	}
	if f.run.Unmeasured != nil && f.column(passedColumns...) == "" && f.column(performedColumns...) != "" {
		f.run.Unmeasured = append(f.run.Unmeasured, Passed)
	}
}

// finish settles what only all rows together show.
func (f *foreignFile) finish() {
	var cut, repeated, contradicted, unplaced int
	seen := map[string]bool{}
	f.run.Benchmark = "refactorbench"
	for i := range f.run.Rows {
		row := &f.run.Rows[i]
		id := javaID.FindStringSubmatch(row.PairKey)
		if id != nil || row.Performed != nil {
			f.run.Benchmark = "swe-refactor"
		}
		if id != nil && id[2] == "" {
			cut++
			row.TaskKey = fmt.Sprintf("%s (row %d of %s)", row.TaskKey, i+1, f.run.ID)
			row.PairKey = row.TaskKey
		} else if seen[row.TaskKey] {
			repeated++
		}
		seen[row.TaskKey] = true
		if row.Passed != nil && row.Verified != nil && *row.Passed != *row.Verified {
			contradicted++
		}
		if row.ClusterKey == "" {
			unplaced++
		}
	}
	f.noteUnmeasured()
	if cut > 0 {
		f.note("In %s the task's id is cut to its commit. Each counts as a task of its own, and cannot be paired.",
			plural(cut, "row"))
	}
	if repeated > 0 {
		f.note("An earlier row's task comes again in %s. These count as repeats; "+
			"split by a facet if they are other runs.", plural(repeated, "row"))
	}
	if contradicted > 0 {
		f.note("In %s, passed is not what the row's own two checks give.", plural(contradicted, "row"))
	}
	if unplaced > 0 {
		f.note("The repository is missing from %s. Tasks there count as independent, which can make intervals "+
			"too narrow.", plural(unplaced, "row"))
	}
}
