package archive

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"assay/artifacts/result"
)

// The tables are part of the format. Their columns come from the rows and from
// these lists, and not from what this release knows of a record.
var (
	firstColumns = []string{
		"runId", "taskKey", "repeat", "status", "passed", "performed", "preserved", "verified", "reason",
	}
	lastColumns = []string{"run.campaignId", "run.origin", "run.timeoutSeconds", "run.selfCheck"}
	runColumns  = []string{"benchmark", "agent", "model", "setup"}
	statuses    = []string{"judged", "error", "skipped", "stopped"}
	verdicts    = []string{"passed", "performed", "preserved", "verified"}
)

// tables collects the columns and counts of every record, and then writes the two tables.
type tables struct {
	columns map[string]bool
	// counts are by run, and by status or true verdict.
	counts map[string]map[string]int
}

func newTables() *tables { return &tables{map[string]bool{}, map[string]map[string]int{}} }

func (t *tables) add(runID string, record object) {
	for key, value := range record {
		fields, _ := value.(object)
		if key != "provenance" && !slices.Contains(firstColumns, key) {
			t.columns[key] = true
		}
		for field := range fields {
			if key == "provenance" || key == "facets" {
				t.columns[key+"."+field] = true
			}
		}
	}
	if t.counts[runID] == nil {
		t.counts[runID] = map[string]int{}
	}
	status, _ := record["status"].(string)
	t.counts[runID]["planned"]++
	t.counts[runID][status]++
	for _, verdict := range verdicts {
		if record[verdict] == true {
			t.counts[runID][verdict]++
		}
	}
}

// trialLines passes each the lines of a run's trials.jsonl.
type trialLines func(runID string, each func(line []byte) error) error

func (t *tables) writeTrials(w io.Writer, campaignID *string, runs []Run, lines trialLines) error {
	out := result.NewCSVWriter(w, slices.Concat(firstColumns, slices.Sorted(maps.Keys(t.columns)), lastColumns))
	for _, run := range runs {
		// run.json is indented, and a cell must not depend on that.
		facts := result.FactsOf([]byte(gjson.GetBytes(run.Settings, "@ugly").Raw), campaignID)
		write := func(line []byte) error { return out.Write(gjson.GetBytes(line, "record").Raw, facts) }
		if err := lines(run.ID, write); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (t *tables) writeSummary(w io.Writer, runs []Run) error {
	counted := slices.Concat([]string{"planned"}, statuses, verdicts)
	rows := [][]string{slices.Concat([]string{"runId"}, runColumns, counted)}
	for _, run := range runs {
		row := []string{run.ID}
		for _, name := range runColumns {
			row = append(row, result.Guard(gjson.GetBytes(run.Settings, "request."+name).Str))
		}
		for _, name := range counted {
			row = append(row, strconv.Itoa(t.counts[run.ID][name]))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
