package result

import (
	"bufio"
	"cmp"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// MaxCellBytes is the most that a spreadsheet's cell holds. It would spill
	// the rest into cells of their own, where text can be a formula.
	MaxCellBytes = 32767
	// CutMark ends a cell that was longer.
	CutMark = " [cut]"
)

// RunFacts are the settings of a run that its trials' records do not repeat,
// each as JSON. In a CSV file they are the columns run.<name>.
type RunFacts map[string]gjson.Result

// The facts that are fields of a run's request, and all of them.
var (
	requestFacts = []string{"timeoutSeconds", "selfCheck", "retrieval", "sampling", "budget"}
	runFacts     = append([]string{"campaignId", "origin"}, requestFacts...)
)

// FactsOf takes them from a run's frozen settings.
func FactsOf(settings []byte, campaignID *string) RunFacts {
	facts := RunFacts{"origin": gjson.GetBytes(settings, "origin")}
	for _, name := range requestFacts {
		facts[name] = gjson.GetBytes(settings, "request."+name)
	}
	if campaignID != nil {
		facts["campaignId"] = gjson.Result{Type: gjson.String, Str: *campaignID}
	}
	return facts
}

// Columns names every field of [Trial] and [RunFacts], and the given facets.
// An object's fields are columns such as provenance.dataPin. A list, a map or
// anything deeper is one cell of JSON.
func Columns(facets []string) []string {
	var columns []string
	for _, f := range jsonFields(reflect.TypeFor[Trial]()) {
		columns = append(columns, flatten(f.Name, f.Type)...)
		if f.Name == "facets" {
			for _, name := range slices.Sorted(slices.Values(facets)) {
				columns = append(columns, "facets."+name)
			}
		}
	}
	for _, name := range runFacts {
		columns = append(columns, "run."+name)
	}
	return columns
}

func flatten(name string, t reflect.Type) (columns []string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return []string{name}
	}
	for _, f := range jsonFields(t) {
		columns = append(columns, name+"."+f.Name)
	}
	return columns
}

// jsonFields lists a struct's fields under the names that they have in JSON.
func jsonFields(t reflect.Type) (fields []reflect.StructField) {
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case f.Anonymous && name == "":
			fields = append(fields, jsonFields(f.Type)...)
		case f.IsExported() && name != "-":
			f.Name = cmp.Or(name, f.Name)
			fields = append(fields, f)
		}
	}
	return fields
}

// CSVWriter writes a row for each trial. It takes records as JSON and never
// decodes them whole, which would cost more than all the rest.
type CSVWriter struct {
	out   *bufio.Writer
	index map[string]int
	// inner has the columns of each object whose fields are columns.
	inner map[string]map[string]int
	cells []gjson.Result
}

// NewCSVWriter writes the header, which is some or all of [Columns].
func NewCSVWriter(w io.Writer, columns []string) *CSVWriter {
	c := &CSVWriter{
		out: bufio.NewWriterSize(w, 256<<10), index: map[string]int{}, inner: map[string]map[string]int{},
		cells: make([]gjson.Result, len(columns)),
	}
	for i, column := range columns {
		c.cells[i] = gjson.Result{Type: gjson.String, Str: column}
		outer, field, nested := strings.Cut(column, ".")
		if !nested {
			c.index[column] = i
			continue
		}
		if c.inner[outer] == nil {
			c.inner[outer] = map[string]int{}
		}
		c.inner[outer][field] = i
	}
	c.writeRow() //nolint:errcheck // the buffer keeps its error for Write and Flush
	return c
}

// Write takes a [Trial] as JSON. A null is an empty cell.
func (c *CSVWriter) Write(record string, run RunFacts) error {
	clear(c.cells)
	gjson.Parse(record).ForEach(func(key, value gjson.Result) bool {
		if i, ok := c.index[key.Str]; ok {
			c.cells[i] = value
		}
		c.fill(c.inner[key.Str], value)
		return true
	})
	for name, i := range c.inner["run"] {
		c.cells[i] = run[name]
	}
	return c.writeRow()
}

func (c *CSVWriter) fill(index map[string]int, object gjson.Result) {
	if index == nil {
		return
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if i, ok := index[key.Str]; ok {
			c.cells[i] = value
		}
		return true
	})
}

func (c *CSVWriter) writeRow() error {
	row := c.out.AvailableBuffer()
	for i := range c.cells {
		if i > 0 {
			row = append(row, ',')
		}
		switch cell := &c.cells[i]; cell.Type {
		case gjson.Null:
		case gjson.String:
			row = appendText(row, cell.Str)
		case gjson.JSON:
			row = appendText(row, cell.Raw)
		default:
			row = append(row, cell.Raw...)
		}
	}
	_, err := c.out.Write(append(row, '\n'))
	return err
}

// Flush writes what is still held.
func (c *CSVWriter) Flush() error { return c.out.Flush() }

func appendText(row []byte, text string) []byte {
	if text = Guard(text); len(text) > MaxCellBytes {
		text = strings.ToValidUTF8(text[:MaxCellBytes-len(CutMark)], "") + CutMark
	}
	// A spreadsheet may take a semicolon or a tab for a separator too.
	if !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(row, text...)
	}
	// Most of a file passes through this loop, so it has no appends.
	n := len(row)
	row = slices.Grow(row, 2*len(text)+2)[:n+2*len(text)+2]
	row[n], n = '"', n+1
	for _, b := range []byte(text) {
		row[n], row[n+1], n = b, '"', n+1
		if b == '"' {
			n++
		}
	}
	return append(row[:n], '"')
}

// needsGuard reports whether a spreadsheet could take text for a formula, or
// [CellText] take its start for a guard.
func needsGuard(text string) bool {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '\'' || unicode.IsSpace(r) || unicode.IsControl(r)
	})
	first, _ := utf8.DecodeRuneInString(rest)
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// Guard puts an apostrophe before text that could be a formula.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// CellText undoes [Guard].
func CellText(cell string) string {
	if needsGuard(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
