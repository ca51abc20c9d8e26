package textfile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assay/plugins/textfile"
)

type settings struct {
	Name  string           `json:"name"`
	Count int              `json:"count"`
	On    bool             `json:"on"`
	List  []string         `json:"list"`
	Free  map[string]any   `json:"free"`
	Named map[string]entry `json:"named"`
}

type entry struct {
	A string `json:"a"`
	B string `json:"b"`
}

func TestFilesReadAlikeHoweverSaved(t *testing.T) {
	const clean = "name: |\n  café\n  two\ncount: 3\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, saved := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		utf16, "\n\n---\n" + clean + "\n---\n",
	} {
		text, err := textfile.ReadFS(fstest.MapFS{"f": {Data: []byte(saved)}}, "f")
		require.NoError(t, err)
		var got settings
		require.NoError(t, textfile.DecodeYAML(text, &got))
		require.Equal(t, settings{Name: "café\ntwo\n", Count: 3}, got)
	}
}

func TestTrimBOMLeavesAllOtherBytes(t *testing.T) {
	for _, rest := range []string{"", "caf\xe9\r\n", "\xff\xfea\x00", "a\ufeff"} {
		require.Equal(t, rest, string(textfile.TrimBOM([]byte(rest))))
		require.Equal(t, rest, string(textfile.TrimBOM([]byte("\ufeff"+rest))))
	}
}

func TestDecodeLaysOneFileOverAnother(t *testing.T) {
	got := settings{Count: 1, Named: map[string]entry{"x": {A: "a", B: "b"}}}
	text := "name: 1.10\ncount:\nfree: {n: 2, s: 0x, l: [true]}\nnamed:\n  x: &x {b: c}\n  y: {a: own, <<: *x}\n"
	require.NoError(t, textfile.DecodeYAML([]byte(text), &got))
	require.Equal(t, settings{
		Name: "1.10", Count: 1, Free: map[string]any{"n": 2.0, "s": "0x", "l": []any{true}},
		Named: map[string]entry{"x": {"a", "c"}, "y": {"own", "c"}},
	}, got)
}

func TestDecodeNamesTheCause(t *testing.T) {
	bomb := "free:\n  a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("  a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		"\ntitle: x":            `line 2: unknown key "title"; valid here: count, free, list, name, named, on`,
		"named: {x: {c: 1}}":    `unknown key "named.x.c"; valid here: a, b`,
		"count: 1.5":            `count must be a whole number, not "1.5"`,
		"on: maybe":             "on must be true or false",
		"list: x":               "list must be a list",
		"- a":                   "the file must be a mapping",
		"name: a\nname: b":      "line 2: name is given twice",
		"name: a\n---\nname: b": "a second YAML document",
		"list:\n\t- a":          "line 2: found character that cannot start any token, such as a tab",
		"name: [":               "line 1",
		"free: &a {x: *a}":      "past the limit",
		bomb:                    "past the limit",
	} {
		require.ErrorContains(t, textfile.DecodeYAML([]byte(text), &settings{}), want)
	}
}
