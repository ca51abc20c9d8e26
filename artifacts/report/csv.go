package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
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

// normalized is a column's name without case, spaces or punctuation.
func normalized(name string) string {
	return strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= '0' && r <= '9') {
			return r
		}
		return -1
	}, strings.ToLower(name))
}

func isBlank(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" }
