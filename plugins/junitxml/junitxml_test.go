package junitxml_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assay/plugins/junitxml"
)

const report = `<?xml version="1.1" encoding="UTF-8"?>
<testsuites><testsuite name="Outer" tests="99" failures="0">
  <testcase classname="a.B" name="passes"><system-out><![CDATA[<failure/> Tests run: 1, Failures: 1 ` +
	"\x1b[0m\x00\xff" + `]]></system-out></testcase>
  <testcase classname="a.B" name="fails[a b]">
    <failure message="expected &lt;1&gt; &#27;&#x0;">trace</failure><skipped/></testcase>
  <testcase classname="a.B" name="errs"><error type="java.lang.Error"/><rerunError/></testcase>
  <testcase classname="a.B" name="second try"><flakyFailure><failure/></flakyFailure></testcase>
  <testsuite name="Inner"><testcase name="café"><skipped/></testcase></testsuite>
  <testcase name="off" status="notrun"/>
</testsuite></testsuites>`

func read(text string) (string, error) {
	cases, err := junitxml.Read(strings.NewReader(text))
	return fmt.Sprint(cases), err
}

func TestRead(t *testing.T) {
	const want = "[{a.B passes passed  } {a.B fails[a b] failed expected <1> \ufffd\ufffd } {a.B errs failed " +
		"java.lang.Error java.lang.Error} " +
		"{a.B second try passed  } {Inner café skipped  } {Outer off skipped  }]"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.Replace(report, "UTF-8", "UTF-16", 1))
	require.NoError(t, err)
	for _, text := range []string{
		report, "\ufeff" + strings.ReplaceAll(report, "\n", "\r\n"), utf16,
		strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(report),
	} {
		got, err := read(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestADamagedReportIsAnErrorAndKeepsOnlyWholeCases(t *testing.T) {
	start, _, _ := strings.Cut(report, "<failure message")
	got, err := read(start)
	require.Error(t, err)
	require.Equal(t, "[{a.B passes passed  }]", got)
	for text, want := range map[string]string{
		"": "empty", "<project/>": "root is <project>", strings.Repeat("<testsuite>", 200): "nested",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		report, "", "<testsuite/></testsuite>",
		`<?xml encoding="x"?><testsuite><testcase name="t"/><testcase name="t #2"/><testcase name="t"/></testsuite>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cases, _ := junitxml.Read(strings.NewReader(text))
		for _, c := range cases {
			require.True(t, utf8.ValidString(c.Class+c.Name+c.Message))
		}
	})
}
