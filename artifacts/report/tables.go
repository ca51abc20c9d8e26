package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Table is one of a comparison's tables, as plain text in cells.
type Table struct {
	// Name is fit to be a file's.
	Name, Title, Note string
	Header            []string
	// Labels is how many of the first columns hold words. The rest hold numbers.
	Labels int
	Rows   [][]string
	// Detail is true for a table that a summary can do without.
	Detail bool
}

func (t *Table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = strings.Join(strings.Fields(fmt.Sprint(cell)), " ")
	}
	t.Rows = append(t.Rows, row)
}

// none stands for what was not measured.
const none = "–"

func percent(p *float64) string {
	if p == nil {
		return none
	}
	return fmt.Sprintf("%.1f", 100**p)
}

func points(d float64) string { return strings.Replace(fmt.Sprintf("%+.1f", 100*d), "-", "−", 1) }

func pValue(p float64) string {
	if p < 0.001 {
		return fmt.Sprintf("%.1e", p)
	}
	return fmt.Sprintf("%.3f", p)
}

func (r Rate) interval() string {
	if r.Rate == nil {
		return none
	}
	return fmt.Sprintf("%s [%s, %s]", percent(r.Rate), percent(r.Low), percent(r.High))
}

// summary has the open verdicts beside the rate that they lower.
func (r Rate) summary() string { return r.interval() + openNote(r.Open) }

func openNote(open int) string {
	if open == 0 {
		return ""
	}
	return fmt.Sprintf(", %d open", open)
}

func (r Rate) fraction() string { return fmt.Sprintf("%d/%d", r.Yes, r.Of) }

func (r Rate) withCounts() string {
	if r.Rate == nil {
		return none
	}
	return r.fraction() + " = " + r.summary()
}

func (d PairedDifference) interval() string {
	return fmt.Sprintf("%s [%s, %s]", points(d.Difference), points(d.Low), points(d.High))
}

func (c Clustering) text() string {
	if c.Clusters == 0 {
		return none
	} else if c.Unit == unitRepository {
		return plural(c.Clusters, "repository state")
	}
	return plural(c.Clusters, c.Unit)
}

func (r *ComparedRun) name() string { return r.Key + ": " + r.Label }

func (c *Comparison) key(id string) string {
	if i := slices.IndexFunc(c.Runs, func(r ComparedRun) bool { return r.ID == id }); i >= 0 {
		return c.Runs[i].Key
	}
	return id
}

func (c *Comparison) versus(d PairedDifference) string { return c.key(d.B) + " − " + c.key(d.A) }

// Tables returns every table that has rows.
func (c *Comparison) Tables() []*Table {
	tables := []*Table{
		c.trialsTable(), c.conditionsTable(),
		c.ratesTable("rates", "Rates, as reported", func(r *ComparedRun) *Scores { return &r.Reported }),
		c.soundTable("sound", "Rates on sound tasks", (*ComparedRun).soundReported),
		c.ratesTable("matched", "Rates on the tasks that all runs share", func(r *ComparedRun) *Scores {
			return r.Matched
		}),
		c.soundTable("sound-matched", "Rates on the sound tasks that all runs share", (*ComparedRun).soundMatched),
		c.funnelTable(), c.differencesTable(), c.repeatsTable(), c.costTable(), c.totalsTable(),
	}
	for _, facet := range c.Facets {
		tables = append(tables, c.facetTable(facet))
	}
	tables = append(tables, c.countsTable(), c.reasonsTable(), c.flipsTable())
	return slices.DeleteFunc(tables, func(t *Table) bool { return t.Rows == nil })
}

func (c *Comparison) trialsTable() *Table {
	t := &Table{
		Name: "trials", Title: "Runs and their trials", Labels: 2,
		Note: "Errors have no verdict. The rates leave them out, unless the agent or its patch may have caused " +
			"them. Timed-out and non-conformant trials are judged like the others.",
		Header: []string{
			"Run", "Benchmark", "Tasks", "Planned", "Judged", "Error", "Skipped", "Stopped", "Unfinished",
			"Timed out", "Over budget", "Retried", "Non-conformant",
		},
	}
	for _, r := range c.Runs {
		n := r.Reported.Trials
		t.add(r.name(), r.Benchmark, n.Tasks, n.Planned, n.Judged, n.Error, n.Skipped, n.Stopped, n.Unfinished,
			n.TimedOut, n.OverBudget, n.Retried, n.NonConformant)
	}
	return t
}

func (c *Comparison) ratesTable(name, title string, scores func(*ComparedRun) *Scores) *Table {
	t := &Table{
		Name: name, Title: title, Labels: 1, Header: []string{
			"Run", "Judged", "Passed", "Performed", "Preserved", "Verified",
		},
		Note: strings.Join(append([]string{
			"Percent of the judged trials, with a 95 % interval that allows for shared repository states " +
				"and repeats. An open verdict counts as a failure.",
		}, slices.Concat(c.leftOut(), c.caveats())...), " "),
	}
	for _, r := range c.Runs {
		if s := scores(&r); s != nil {
			t.add(r.name(), s.Trials.Judged, s.Passed.summary(), s.Performed.summary(), s.Preserved.summary(),
				s.Verified.summary())
		}
	}
	return t
}

func (c *Comparison) soundTable(name, title string, scores func(*ComparedRun) *Scores) *Table {
	t := &Table{
		Name: name, Title: title, Labels: 1,
		Header: []string{"Run", "Unsound tasks left out", "Passed", "Performed", "Preserved", "Verified"},
		Note: strings.Join(append([]string{
			"Trials and percent, with a 95 % interval, without the tasks that an audit found unsound. " +
				"An open verdict counts as a failure, unless it is open for every patch.",
		}, c.caveats()...), " "),
	}
	for _, r := range c.Runs {
		if s := scores(&r); s != nil {
			t.add(r.name(), r.Sound.UnsoundTasks, s.Passed.withCounts(), s.Performed.withCounts(),
				s.Preserved.withCounts(), s.Verified.withCounts())
		}
	}
	return t
}

func (c *Comparison) countsTable() *Table {
	t := &Table{
		Name: "counts", Title: "The counts behind the rates", Labels: 2, Detail: true,
		Note: "The rate is true over true, false and open. The trials of a task that is open for every patch are " +
			"left out.",
		Header: []string{
			"Run", "Verdict", "True", "False", "Open", "Left out", "Percent", "% of planned", "Independent",
		},
	}
	for _, r := range c.Runs {
		for _, verdict := range verdicts {
			v := r.Reported.Rate(verdict)
			t.add(r.name(), verdict, v.Yes, v.Of-v.Yes-v.Open, v.Open, v.LeftOut, percent(v.Rate),
				percent(v.OfPlanned), v.text())
		}
	}
	return t
}

func (s FunnelStep) text(judged int) string {
	switch s.Unknown {
	case 0:
		return fmt.Sprint(s.Reached)
	case judged:
		return none
	}
	return fmt.Sprintf("%d (%d null)", s.Reached, s.Unknown)
}

func (c *Comparison) funnelTable() *Table {
	t := &Table{
		Name: "funnel", Title: "From a change to a verified refactoring", Labels: 1,
		Note: "Numbers of trials. What is lost after performed is refactorings that broke behaviour, or " +
			"left it open.",
		Header: []string{"Run", "Judged", "Changed", "Performed", "Also preserved", "Verified"},
	}
	for _, r := range c.Runs {
		row := []any{r.name()}
		for _, step := range r.Reported.Funnel {
			row = append(row, step.text(r.Reported.Trials.Judged))
		}
		t.add(row...)
	}
	return t
}

func (c *Comparison) differencesTable() *Table {
	t := &Table{
		Name: "differences", Title: "Paired differences in " + c.Verdict, Labels: 1,
		Note: "Percentage points, on the tasks that both runs have, each with a 95 % interval of its own. " +
			"p is from swapping the runs within whole clusters; Holm's p allows for the number of rows here.",
		Header: []string{"Runs", "Tasks", "From", "To", "Difference", "Gained", "Lost", "Independent", "p", "Holm's p"},
	}
	t.Note = strings.Join(append([]string{t.Note}, c.caveats()...), " ")
	for _, d := range c.Differences {
		t.add(c.versus(d), d.Pairs, percent(&d.RateA)+openNote(d.OpenA), percent(&d.RateB)+openNote(d.OpenB),
			d.interval(), d.Gained, d.Lost, d.text(), pValue(d.P), pValue(d.PAdjusted))
	}
	return t
}

func (c *Comparison) flipsTable() *Table {
	t := &Table{
		Name: "flipped", Title: "Tasks that flipped in " + c.Verdict, Labels: 3, Detail: true,
		Note: "Successes of trials, in each run.", Header: []string{"Runs", "Task", "Change", "From", "To"},
	}
	for _, d := range c.Differences {
		versus := c.versus(d)
		for _, f := range d.Flipped {
			change := "lost"
			if f.YesB*f.OfA > f.YesA*f.OfB {
				change = "gained"
			}
			t.add(versus, f.PairKey, change, fmt.Sprintf("%d/%d", f.YesA, f.OfA), fmt.Sprintf("%d/%d", f.YesB, f.OfB))
		}
	}
	return t
}

func (c *Comparison) repeatsTable() *Table {
	t := &Table{
		Name: "repeats", Title: "Repeats, by " + c.Verdict, Labels: 1, Header: []string{
			"Run", "k", "Tasks", "Open trials", "pass@k", "all-k-pass",
		},
		Note: "The chance in percent that at least one, and that all, of k trials of a task succeed, as a mean over " +
			"the tasks that have k.",
	}
	for _, r := range c.Runs {
		for _, p := range r.PassAtK {
			t.add(r.name(), p.K, p.Tasks, p.Open, percent(&p.Any), percent(&p.All))
		}
	}
	return t
}

func (c *Comparison) costTable() *Table {
	t := &Table{
		Name: "cost", Title: "Cost", Labels: 1, Header: []string{
			"Run", "Tokens", "USD", "Verified", "Tokens per verified", "USD per verified",
		},
		Note: "What all trials used, failed ones included, over the number of verified ones. " +
			"A sum that lacks a judged trial is not given.",
	}
	tokens := func(n *float64) string {
		if n == nil {
			return none
		}
		return humanize.Comma(int64(*n + 0.5))
	}
	dollars := func(n *float64) string {
		if n == nil {
			return none
		}
		return fmt.Sprintf("%.4f", *n)
	}
	for _, r := range c.Runs {
		if cost := r.Reported.Cost; cost.Tokens != nil || cost.USD != nil {
			verified := FunnelStep{
				Reached: r.Reported.Verified.Yes, Unknown: r.Reported.Verified.Null,
			}.text(r.Reported.Trials.Judged)
			t.add(r.name(), tokens(cost.Tokens), dollars(cost.USD), verified, tokens(cost.TokensPerVerified),
				dollars(cost.USDPerVerified))
		}
	}
	return t
}

func (c *Comparison) totalsTable() *Table {
	t := &Table{
		Name: "stated-totals", Title: "Stated totals against the rows", Labels: 3,
		Header: []string{"Run", "Total", "Stated by", "Stated", "From the rows", "Agrees"},
	}
	for _, r := range c.Runs {
		for _, s := range r.Totals {
			t.add(r.Key, s.What, s.Source, s.Stated, s.Computed,
				map[bool]string{true: "yes", false: "NO"}[s.Stated == s.Computed])
		}
	}
	return t
}

// facetName has the facet's place in it, since two names may differ only in punctuation.
func (c *Comparison) facetName(facet string) string {
	name := fmt.Sprintf("by-%.40s", normalized(facet))
	if normalized(facet) != facet || len(facet) > 40 {
		name += fmt.Sprint("-", slices.Index(c.Facets, facet)+1)
	}
	return name
}

// facetCell is one run's rate for one value of a facet.
type facetCell struct {
	run int
	FacetRate
}

func (c *Comparison) facetCells(facet string) (values []string, cells map[string][]facetCell) {
	var all []facetCell
	for i, r := range c.Runs {
		for _, b := range r.Breakdowns {
			if b.Facet == facet {
				all = append(all, facetCell{i, b})
			}
		}
	}
	return groupBy(all, func(cell facetCell) string { return cmp.Or(cell.Value, "(none)") })
}

func (c *Comparison) facetTable(facet string) *Table {
	t := &Table{
		Name: c.facetName(facet), Title: fmt.Sprintf("%s, by %s", capital(c.Verdict), facet), Labels: 2,
		Header: []string{capital(facet), "Run", "Planned", capital(c.Verdict), "Percent", "Independent"},
	}
	values, cells := c.facetCells(facet)
	for _, value := range values {
		for _, cell := range cells[value] {
			t.add(value, c.Runs[cell.run].name(), cell.Planned, cell.Rate.fraction(), cell.Rate.summary(),
				cell.Rate.text())
		}
	}
	return t
}

func (c *Comparison) reasonsTable() *Table {
	t := &Table{
		Name: "reasons", Title: "How the trials ended", Labels: 3, Detail: true,
		Header: []string{"Run", "Status", "Reason", "Trials"},
	}
	for _, r := range c.Runs {
		for _, reason := range r.Reasons {
			t.add(r.name(), reason.Status, cmp.Or(reason.Reason, none), reason.Trials)
		}
	}
	return t
}

func capital(word string) string {
	for i := range word {
		if i > 0 {
			return strings.ToUpper(word[:i]) + word[i:]
		}
	}
	return strings.ToUpper(word)
}
