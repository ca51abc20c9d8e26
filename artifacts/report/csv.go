package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"assay/artifacts/result"
)

// Limits of a CSV file.
const (
	MaxRows     = 1_000_000
	MaxCSVBytes = 8 << 30
	// MaxForeignBytes is for a file from another harness, which is read whole.
	MaxForeignBytes = 64 << 20
	// maxLineBytes is far over the most that one of our rows can have.
	maxLineBytes = 16 << 20
	headBytes    = 64 << 10
)

// ReadCSV reads UTF-8 text that Assay or another harness wrote, also after a
// spreadsheet has saved it again. Rows of another harness get name as their id.
func ReadCSV(name string, r io.Reader) (runs Runs, err error) {
	in := bufio.NewReaderSize(&lineEnds{r: r}, headBytes)
	head, _ := in.Peek(headBytes) // the next read meets the same error
	if len(bytes.TrimSpace(head)) == 0 && len(head) < headBytes {
		_, err = io.Copy(io.Discard, in)
		return nil, fmt.Errorf("%s: %w", name, cmp.Or(err, errors.New("it is empty")))
	} else if bytes.IndexByte(head, 0) >= 0 {
		return nil, fmt.Errorf("%s is not a CSV file: it is not text", name)
	}
	if separator, ok := ourSeparator(string(head)); ok {
		runs, err = readOurs(in, separator)
	} else {
		runs, err = readForeign(name, in)
	}
	if err == nil && len(runs) == 0 {
		err = errors.New("it has a header and no rows")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return runs, nil
}

var separators = []rune{',', ';', '\t', '|'}

// lineEnds turns CR and CRLF into LF, and holds the limits of size.
type lineEnds struct {
	r           io.Reader
	afterCR     bool
	line, total int64
	failed      error
}

func (l *lineEnds) Read(p []byte) (kept int, err error) {
	for kept == 0 && l.failed == nil && len(p) > 0 {
		var n int
		n, l.failed = l.r.Read(p)
		for _, b := range p[:n] {
			skip := b == '\n' && l.afterCR
			l.afterCR, l.line = b == '\r', l.line+1
			if b == '\r' || b == '\n' {
				b, l.line = '\n', 0
			}
			if !skip {
				p[kept], kept = b, kept+1
			}
		}
		l.total += int64(n)
		if l.total > MaxCSVBytes {
			l.failed = fmt.Errorf("it is over the limit of %d GiB", MaxCSVBytes>>30)
		} else if l.line > maxLineBytes {
			l.failed = fmt.Errorf("a line is over the limit of %d MiB", maxLineBytes>>20)
		}
	}
	return kept, l.failed
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord = separator, -1
	return reader
}

func splitLine(line string, separator rune) []string {
	reader := newCSVReader(strings.NewReader(line), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // with lazy quotes, only an empty line fails
	return cells
}

// plain is a column's name without case, spaces or punctuation.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= '0' && r <= '9') {
			return r
		}
		return -1
	}, strings.ToLower(name))
}

func isOurHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return plain(cell) == "taskkey" })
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

// cells reads the cells of one row by their columns' names, and keeps the first error.
type cells struct {
	header []string
	index  map[string]int
	row    []string
	// decimalComma is true if a comma in a number is its point.
	decimalComma bool
	err          error
}

func newCells(header []string, separator rune) *cells {
	c := &cells{header: header, index: map[string]int{}, decimalComma: separator != ','}
	for i, name := range header {
		if _, isFacet := facetOf(name); !isFacet {
			c.index[plain(name)] = i
		}
	}
	return c
}

func facetOf(column string) (string, bool) {
	return strings.CutPrefix(strings.TrimSpace(column), "facets.")
}

// checkHeader refuses two columns of one name, since either could be the one meant.
func checkHeader(header []string) error {
	first := map[string]int{}
	for i, name := range header {
		key := strings.TrimSpace(name)
		if _, isFacet := facetOf(name); !isFacet {
			key = cmp.Or(plain(name), key)
		}
		if first[key] > 0 && key != "" {
			return fmt.Errorf("it has the column %.60q twice, as columns %d and %d; remove or rename one",
				strings.TrimSpace(name), first[key], i+1)
		}
		first[key] = i + 1
	}
	return nil
}

// column returns the first of names that the header has, or "".
func (c *cells) column(names ...string) string {
	for _, name := range names {
		if _, ok := c.index[name]; ok {
			return name
		}
	}
	return ""
}

func (c *cells) at(i int) string {
	if i >= len(c.row) {
		return ""
	}
	return strings.Clone(strings.ToValidUTF8(result.CellText(strings.TrimSpace(c.row[i])), "\ufffd"))
}

func (c *cells) text(names ...string) string {
	if name := c.column(names...); name != "" {
		return c.at(c.index[name])
	}
	return ""
}

func (c *cells) fail(names []string, want string) {
	if c.err == nil {
		name := strings.TrimSpace(c.header[c.index[c.column(names...)]])
		c.err = fmt.Errorf("the column %.60s has %.60q, which is not %s", name, c.text(names...), want)
	}
}

func isEmpty(text string) bool {
	return slices.Contains([]string{"", "-", "null", "none", "n/a", "na"}, strings.ToLower(text))
}

// truths has the words of spreadsheets in several languages.
var truths = map[string]bool{
	"true": true, "yes": true, "1": true, "wahr": true, "vrai": true, "vero": true, "verdadero": true,
	"verdadeiro": true, "waar": true,
	"false": false, "no": false, "0": false, "falsch": false, "faux": false, "falso": false, "onwaar": false,
	"pass": true, "passed": true, "success": true, "fail": false, "failed": false, "timeout": false, "timedout": false,
}

func (c *cells) flag(names ...string) *bool {
	text := c.text(names...)
	if value, ok := truths[plain(text)]; ok && text[0] != '-' {
		return &value
	} else if !isEmpty(text) {
		c.fail(names, "true or false")
	}
	return nil
}

// number also reads 202.0k and 1.3M.
func (c *cells) number(names ...string) *float64 {
	text, scale := c.text(names...), 1.0
	if isEmpty(text) {
		return nil
	}
	if factor, ok := map[byte]float64{'k': 1e3, 'K': 1e3, 'M': 1e6}[text[len(text)-1]]; ok {
		text, scale = text[:len(text)-1], factor
	}
	if c.decimalComma {
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	value *= scale
	if err != nil || math.IsNaN(value) || value < 0 || value > 1e15 {
		c.fail(names, "a count or an amount")
		return nil
	}
	return &value
}

// In 2.000 the point may part thousands.
var ambiguous = regexp.MustCompile(`[.,]\d{3}$`)

func (c *cells) count(names ...string) *float64 {
	if ambiguous.MatchString(c.text(names...)) {
		c.fail(names, "a plain count; save it without separators")
	}
	return c.number(names...)
}

func whole[T int | int64](value *float64) *T {
	if value == nil {
		return nil
	}
	return new(T(math.Round(*value)))
}

func (c *cells) optional(name string) *string {
	if text := c.text(name); text != "" {
		return &text
	}
	return nil
}

func (c *cells) decode(name string, into any) {
	if text := c.text(name); text != "" && !strings.HasSuffix(text, result.CutMark) &&
		json.Unmarshal([]byte(text), into) != nil {
		c.fail([]string{name}, "the JSON that Assay writes there")
	}
}

func isBlank(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" }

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
		if c.column(plain(name)) == "" {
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
		Try:          result.OrZero(whole[int](c.number("try"))),
		AgentSeconds: c.number("agentseconds"), EvaluateSeconds: c.number("evaluateseconds"),
		Setup: result.Setup{SetupCompliance: c.optional("setupcompliance")},
		Judgement: result.Judgement{
			Passed: c.flag(Passed), Performed: c.flag(Performed), Preserved: c.flag(Preserved),
			Verified: c.flag(Verified), Reason: c.optional("reason"),
		},
		Usage: result.Usage{
			TokensInput: whole[int64](c.count("tokensinput")), TokensOutput: whole[int64](c.count("tokensoutput")),
			UncountedCalls: whole[int](c.number("uncountedcalls")), CostUSD: c.number("costusd"),
		},
		Provenance: result.Provenance{
			AssayVersion: c.text("provenanceassayversion"), DataPin: c.text("provenancedatapin"),
			DataTree:       c.optional("provenancedatatree"),
			DataMatchesPin: c.flag("provenancedatamatchespin"), Isolation: c.optional("provenanceisolation"),
			TaskFileSHA256: c.optional("provenancetaskfilesha256"),
			Concurrency:    result.OrZero(whole[int](c.number("provenanceconcurrency"))),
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
	t.Provenance.ContextTold = result.OrZero(whole[int64](c.count("provenancecontexttold")))
	t.Provenance.ContextAvailable = result.OrZero(whole[int64](c.count("provenancecontextavailable")))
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
		"retrieval": gjson.Parse(c.text("runretrieval")),
		"sampling":  gjson.Parse(c.text("runsampling")), "budget": gjson.Parse(c.text("runbudget")), "origin": {
			Type: gjson.String, Str: c.text("runorigin"),
		},
	}
}
