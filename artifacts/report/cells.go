package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/artifacts/result"
)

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
			c.index[normalized(name)] = i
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
			key = cmp.Or(normalized(name), key)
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

// booleanWords has the words of spreadsheets in several languages.
var booleanWords = map[string]bool{
	"true": true, "yes": true, "1": true, "wahr": true, "vrai": true, "vero": true, "verdadero": true,
	"verdadeiro": true, "waar": true,
	"false": false, "no": false, "0": false, "falsch": false, "faux": false, "falso": false, "onwaar": false,
	"pass": true, "passed": true, "success": true, "fail": false, "failed": false, "timeout": false, "timedout": false,
}

func (c *cells) flag(names ...string) *bool {
	text := c.text(names...)
	if value, ok := booleanWords[normalized(text)]; ok && text[0] != '-' {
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

// In 2.000 the point may be a thousands separator.
var ambiguous = regexp.MustCompile(`[.,]\d{3}$`)

func (c *cells) count(names ...string) *float64 {
	if ambiguous.MatchString(c.text(names...)) {
		c.fail(names, "a plain count; save it without separators")
	}
	return c.number(names...)
}

func rounded[T int | int64](value *float64) *T {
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
