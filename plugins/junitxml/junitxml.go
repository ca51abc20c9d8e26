// Package junitxml reads the XML test reports that JUnit began, as Surefire,
// Gradle, pytest, gotestsum and most other runners write them.
package junitxml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

// The limits of one report.
const (
	MaxBytes = 512 << 20
	MaxDepth = 100

	maxMessage = 300
)

// Case is one run of one test.
type Case struct {
	// Class is the suite's name if the case has no class of its own.
	Class, Name string
	Outcome     sdk.Outcome
	// Message says why it failed, and Type with which exception.
	Message, Type string
}

// Read returns a report's cases. With an error, it returns those that were whole before it.
func Read(r io.Reader) ([]Case, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.Decode(r), MaxBytes+1))
	if err != nil {
		return nil, err
	} else if len(text) > MaxBytes {
		return nil, fmt.Errorf("the report is over the limit of %d MiB", MaxBytes>>20)
	}
	var p parser
	in := xml.NewDecoder(bytes.NewReader(clean(text)))
	for {
		token, err := in.Token()
		if errors.Is(err, io.EOF) && p.rooted {
			return p.cases, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("it is not a JUnit report: it is empty")
		}
		if err == nil {
			err = p.take(token)
		}
		if err != nil {
			return p.cases, err
		}
	}
}

type parser struct {
	cases  []Case
	rooted bool
	// open has the elements around the present token, and suites their suite's name.
	open, suites []string
	current      Case
}

func (p *parser) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		return p.start(t)
	case xml.EndElement:
		if t.Name.Local == "testcase" {
			p.cases = append(p.cases, p.current)
		}
		p.open, p.suites = p.open[:len(p.open)-1], p.suites[:len(p.suites)-1]
	}
	return nil
}

func (p *parser) start(e xml.StartElement) error {
	name, parent, suite := e.Name.Local, "", ""
	if n := len(p.open); n >= MaxDepth {
		return fmt.Errorf("the report is nested over the limit of %d", MaxDepth)
	} else if n > 0 {
		parent, suite = p.open[n-1], p.suites[n-1]
	} else if name != "testsuite" && name != "testsuites" {
		return fmt.Errorf("it is not a JUnit report: its root is <%.50s>", name)
	}
	attr := func(name string) string {
		if i := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
			return e.Attr[i].Value
		}
		return ""
	}
	switch {
	case name == "testsuite":
		suite = attr("name")
	case name == "testcase":
		p.current = Case{Class: cmp.Or(attr("classname"), suite), Name: attr("name"), Outcome: sdk.TestPassed}
		// GoogleTest and CTest say it this way.
		if status := attr("status"); status == "notrun" || status == "disabled" || status == "skipped" {
			p.current.Outcome = sdk.TestSkipped
		}
	case parent != "testcase":
	// Surefire's flakyFailure is a try before the one that passed.
	case name == "failure" || name == "error":
		p.current.Outcome = sdk.TestFailed
		p.current.Message = fmt.Sprintf("%.*s", maxMessage, cmp.Or(attr("message"), attr("type")))
		p.current.Type = fmt.Sprintf("%.*s", maxMessage, attr("type"))
	case name == "skipped" && p.current.Outcome != sdk.TestFailed:
		p.current.Outcome = sdk.TestSkipped
	}
	p.rooted, p.open, p.suites = true, append(p.open, name), append(p.suites, suite)
	return nil
}

var (
	declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*?(?:encoding=["']([^"']+)["'][^>]*)?\?>`)
	reference   = regexp.MustCompile(`&#(x[0-9a-fA-F]{1,8}|[0-9]{1,10});`)
)

// clean makes UTF-8 that XML 1.0 allows. Reports quote what tests print, and
// not every runner keeps control characters out.
func clean(text []byte) []byte {
	if m := declaration.FindSubmatch(text[:min(len(text), 200)]); m != nil {
		text = text[len(m[0]):]
		// UTF-16 has a byte order mark, and is decoded by now.
		if charset, err := htmlindex.Get(string(m[1])); err == nil &&
			!strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
			if decoded, err := charset.NewDecoder().Bytes(text); err == nil {
				text = decoded
			}
		}
	}
	text = bytes.Map(allowed, text)
	return reference.ReplaceAllFunc(text, func(ref []byte) []byte {
		digits, base := string(ref[2:len(ref)-1]), 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseInt(digits, base, 32); err != nil || allowed(rune(n)) != rune(n) {
			return []byte("\ufffd")
		}
		return ref
	})
}

func allowed(r rune) rune {
	if r == '\t' || r == '\n' || r == '\r' || (r >= ' ' && r <= 0xd7ff) || (r >= 0xe000 && r <= 0xfffd) ||
		(r >= 0x10000 && r <= 0x10ffff) {
		return r
	}
	return '\ufffd'
}
