package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/artifacts/result"
)

func isOurHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return normalized(cell) == "taskkey" })
}

func ourSeparator(head string) (rune, bool) {
	for line := range strings.Lines(head) {
		for _, separator := range separators {
			if cells := splitLine(line, separator); len(cells) > 1 && isOurHeader(cells) {
				return separator, true
			}
		}
	}
	return 0, false
}

func readOurs(r io.Reader, separator rune) (runs Runs, err error) {
	reader := newCSVReader(r, separator)
	var header []string
	for !isOurHeader(header) {
		if header, err = reader.Read(); err != nil {
			return nil, err
		}
	}
	if err := checkHeader(header); err != nil {
		return nil, err
	}
	c := newCells(header, separator)
	for _, name := range []string{"runId", "status", Passed, Performed, Preserved, Verified} {
		if c.column(normalized(name)) == "" {
			return nil, fmt.Errorf("it lacks the column %s", name)
		}
	}
	lines := map[string]int{}
	for rows := 0; ; rows++ {
		switch c.row, err = reader.Read(); {
		case errors.Is(err, io.EOF):
			return runs, nil
		case err != nil:
			return nil, err
		case rows > MaxRows:
			return nil, fmt.Errorf("it has over %d rows, which is the limit", MaxRows)
		case isBlank(c.row) || slices.Equal(c.row, header):
			continue
		}
		line, _ := reader.FieldPos(0)
		// A spreadsheet may drop the empty cells at a row's end, but a cut file loses these too.
		if last, ok := c.index["try"]; ok && len(c.row) <= last {
			return nil, fmt.Errorf("line %d has %d of %d cells; the file may be cut short", line, len(c.row),
				len(header))
		}
		t, facts := c.trial()
		if c.err != nil {
			return nil, fmt.Errorf("line %d: %w", line, c.err)
		} else if first := lines[t.ID]; first > 0 && t.ID != "" {
			return nil, fmt.Errorf("line %d repeats the trial of line %d", line, first)
		}
		lines[t.ID] = line
		runs.Add(t, facts)
		if len(runs) > MaxRuns {
			return nil, fmt.Errorf("it has over %d runs, which is the limit for one comparison", MaxRuns)
		}
	}
}

// trial reads only what a [Row] is made of. A spreadsheet rewrites dates and long numbers.
func (c *cells) trial() (*result.Trial, result.RunFacts) {
	t := &result.Trial{
		ID: c.text("id"), RunID: c.text("runid"), TaskKey: c.text("taskkey"), PairKey: c.text("pairkey"),
		ClusterKey: c.text("clusterkey"),
		Benchmark:  c.text("benchmark"), Agent: c.text("agent"), Provider: c.optional("provider"),
		Model: c.optional("model"), SetupID: c.text("setup"), Facets: map[string]string{},
		Status: result.Status(c.text("status")), TimedOut: result.OrZero(c.flag("timedout")),
		OverBudget:   result.OrZero(c.flag("overbudget")),
		Try:          result.OrZero(rounded[int](c.number("try"))),
		AgentSeconds: c.number("agentseconds"), EvaluateSeconds: c.number("evaluateseconds"),
		Setup: result.Setup{SetupCompliance: c.optional("setupcompliance")},
		Judgement: result.Judgement{
			Passed: c.flag(Passed), Performed: c.flag(Performed), Preserved: c.flag(Preserved),
			Verified: c.flag(Verified), Reason: c.optional("reason"),
		},
		Usage: result.Usage{
			TokensInput: rounded[int64](c.count("tokensinput")), TokensOutput: rounded[int64](c.count("tokensoutput")),
			UncountedCalls: rounded[int](c.number("uncountedcalls")), CostUSD: c.number("costusd"),
		},
		Provenance: result.Provenance{
			AssayVersion: c.text("provenanceassayversion"), DataPin: c.text("provenancedatapin"),
			DataTree:       c.optional("provenancedatatree"),
			DataMatchesPin: c.flag("provenancedatamatchespin"), Isolation: c.optional("provenanceisolation"),
			TaskFileSHA256: c.optional("provenancetaskfilesha256"),
			Concurrency:    result.OrZero(rounded[int](c.number("provenanceconcurrency"))),
		},
	}
	if number := result.OrZero(c.number("formatversion")); number > result.FormatVersion {
		c.fail([]string{"formatversion"}, "a version that this Assay knows; upgrade Assay")
	}
	if !slices.Contains([]result.Status{
		result.Queued, result.Running, result.Evaluating, result.Judged, result.Error, result.Skipped, result.Stopped,
	}, t.Status) {
		c.fail([]string{"status"}, "a trial's status")
	}
	c.decode("alwaysopen", &t.AlwaysOpen)
	c.decode("stages", &t.Stages)
	c.decode("artifacts", &t.Artifacts)
	c.decode("provenanceplugins", &t.Provenance.Plugins)
	c.decode("provenancetoolchain", &t.Provenance.Toolchain)
	c.decode("provenanceoverrides", &t.Provenance.Overrides)
	c.decode("provenanceservedmodels", &t.Provenance.ServedModels)
	c.decode("provenancesent", &t.Provenance.Sent)
	c.decode("provenancedropped", &t.Provenance.Dropped)
	c.decode("provenanceserved", &t.Provenance.Served)
	t.Provenance.ContextTold = result.OrZero(rounded[int64](c.count("provenancecontexttold")))
	t.Provenance.ContextAvailable = result.OrZero(rounded[int64](c.count("provenancecontextavailable")))
	// The JSON has the values that a spreadsheet made numbers of. A column may be one that the user added.
	var exact map[string]string
	c.decode("facets", &exact)
	for i, column := range c.header {
		if name, ok := facetOf(column); ok && c.at(i) != "" {
			t.Facets[name] = c.at(i)
		}
	}
	maps.Copy(t.Facets, exact)
	return t, result.RunFacts{
		"timeoutSeconds": gjson.Parse(c.text("runtimeoutseconds")), "selfCheck": gjson.Parse(c.text("runselfcheck")),
		"retrieval": gjson.Parse(c.text("runretrieval")), "sampling": gjson.Parse(c.text("runsampling")),
		"budget": gjson.Parse(c.text("runbudget")), "origin": {Type: gjson.String, Str: c.text("runorigin")},
	}
}
