package result

import (
	"encoding/csv"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// fill gives every field under v a value.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != reflect.TypeFor[time.Time](); i++ {
			fill(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case reflect.String:
		v.SetString("text")
	case reflect.Int, reflect.Int64:
		v.SetInt(-3)
	}
}

func written(t testing.TB, trial Trial, facts RunFacts) map[string]string {
	record, err := json.Marshal(trial)
	require.NoError(t, err)
	var text strings.Builder
	w := NewCSVWriter(&text, Columns([]string{"a.b"}))
	require.NoError(t, w.Write(string(record), facts))
	require.NoError(t, w.Flush())
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	row := map[string]string{}
	for i, name := range rows[0] {
		row[name] = rows[1][i]
	}
	return row
}

func TestCSVHasEveryFieldOfTheRecord(t *testing.T) {
	var trial Trial
	fill(reflect.ValueOf(&trial).Elem())
	trial.Facets["a.b"] = "c"
	row := written(t, trial, FactsOf([]byte(`{"origin": "agent", "request": {"timeoutSeconds": 60}}`), new("id")))

	var fields map[string]any
	record, _ := json.Marshal(trial)
	require.NoError(t, json.Unmarshal(record, &fields))
	for name, value := range fields {
		inner, _ := value.(map[string]any)
		for field := range inner {
			require.NotEmpty(t, row[name+"."+field], "%s.%s", name, field)
		}
		require.True(t, len(inner) > 0 || row[name] != "", name)
	}
	require.Subset(t, row, map[string]string{
		"repeat": "-3", "passed": "false", "run.campaignId": "id", "run.timeoutSeconds": "60",
	})
	require.Subset(t, written(t, Trial{}, nil), map[string]string{"passed": "", "costUsd": "", "facets.a.b": ""})
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"=cmd|' /C calc'!A0", "+1", "-1", "@SUM(A1)", "\t=1", " \n=1", "＝1", "'=1", "'quoted'", "a,\"b\";\nc", "",
		strings.Repeat("é", MaxCellBytes) + ",=1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		cell := written(t, Trial{Judgement: Judgement{Message: text}}, nil)["message"]
		require.NotRegexp(t, `^\s*[=+\-@＝]`, cell)
		require.LessOrEqual(t, len(cell), MaxCellBytes)
		// Go's reader turns CRLF into LF.
		whole := strings.ReplaceAll(text, "\r\n", "\n")
		if len(text) < MaxCellBytes {
			require.Equal(t, whole, CellText(cell))
		} else {
			require.True(t, strings.HasPrefix(whole, strings.TrimSuffix(CellText(cell), CutMark)))
		}
	})
}
