package predictions_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"assay/jobs/predictions"
)

const (
	one = `{"instance_id": "a", "model_name_or_path": "m", "model_patch": "x\r\n"}`
	two = `{"model_patch": null, "instance_id": " b ", "extra": {"k": 1}}`
)

func TestEveryFormReadsAlike(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(one + "\r\n" + two)
	require.NoError(t, err)
	for text, lines := range map[string][2]int{
		one + "\n" + two + "\n":                         {1, 2},
		"\ufeff" + one + "\r\n\r\n  \r\n" + two:         {1, 4},
		one + "\r" + two:                                {1, 2},
		utf16:                                           {1, 2},
		"[\n" + one + ",\n" + two + "\n]\n":             {2, 3},
		`{"a": ` + one + ",\n" + `"b": ` + two + "}":    {1, 2},
		`{"a": ` + one + `, "b": {"model_patch":null}}`: {1, 1},
	} {
		got, err := predictions.Read(strings.NewReader(text))
		require.NoError(t, err, text)
		require.Equal(t, []predictions.Prediction{
			{Line: lines[0], ID: "a", Model: "m", Patch: []byte("x\r\n")}, {Line: lines[1], ID: "b"},
		}, got, text)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		one + "\n" + one[:30] + "\n" + one:               "line 2: not valid JSON",
		one + "\n\n" + `{"instance_id": "a"`:             "line 3: not valid JSON",
		one + "\n" + `{"instance_id": "a", "patch": ""}`: "line 2: model_patch is missing",
		one + "\n" + `{"model_patch": ""}`:               "line 2: instance_id is missing",
		`{"instance_id": "a", "model_patch": ["x"]}`:     "line 1: model_patch must be text",
		one + "\ndiff --git a b":                         `line 2: expected a JSON object, not "diff --git a b"`,
		"[\n" + one + ",\n7]":                            "line 3: expected a JSON object",
		"[\n" + one:                                      "line 2: not valid JSON",
		`{"z": ` + one + "}":                             `under the key "z"`,
		" \n":                                            "no prediction",
		"[]":                                             "no prediction",
		one + "\n" + `{"a":` + strings.Repeat("[", 1000_000): "line 2: not valid JSON",
	} {
		_, err := predictions.Read(strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
}

func TestPatchBytesSurvive(t *testing.T) {
	read := func(quoted string) string {
		got, err := predictions.Read(strings.NewReader(`{"instance_id": "a", "model_patch": ` + quoted + "}"))
		require.NoError(t, err)
		return string(got[0].Patch)
	}
	require.Equal(t, "caf\xe9 caf\xe9 café 😀 /", read(`"caf`+"\xe9"+` caf\udce9 caf\u00e9 \ud83d\ude00 \/"`))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		quoted, _ := json.Marshal(text)
		require.Equal(t, text, read(string(quoted)))
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		one + "\n" + two, `{"a": ` + one + "}", "\ufeff[" + one + ",\r\n" + two + "]",
		`{"instance_id": "a", "model_patch": "\ud83d\udc80\udcff\u00`, `[[{"a": {`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := predictions.Read(strings.NewReader(text))
		require.True(t, err != nil || len(got) > 0)
		line := 1
		for _, p := range got {
			require.GreaterOrEqual(t, p.Line, line)
			line = p.Line
		}
	})
}

// What a JSON library wrote must come back byte for byte, in each of the three layouts.
func FuzzPatchesSurvive(f *testing.F) {
	f.Add("a/b", "--- a\r\n+++ \"b\"\\\t\x00\u2028 😀 \\u0041")
	f.Fuzz(func(t *testing.T, id, patch string) {
		if id == "" || id != strings.TrimSpace(id) || !utf8.ValidString(id) || !utf8.ValidString(patch) {
			return
		}
		record := map[string]string{"instance_id": id, "model_patch": patch}
		for _, layout := range []any{record, []any{record}, map[string]any{id: record}} {
			data, err := json.MarshalIndent(layout, "", " ")
			require.NoError(t, err)
			got, err := predictions.Read(bytes.NewReader(data))
			require.NoError(t, err)
			require.Len(t, got, 1)
			require.Equal(t, [2]string{id, patch}, [2]string{got[0].ID, string(got[0].Patch)})
		}
	})
}
