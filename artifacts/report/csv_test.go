package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func csvOf(t testing.TB, trials []*result.Trial) string {
	var text strings.Builder
	w := result.NewCSVWriter(&text, result.Columns([]string{"half"}))
	for _, trial := range trials {
		record, err := json.Marshal(trial)
		require.NoError(t, err)
		require.NoError(t, w.Write(string(record), nil))
	}
	require.NoError(t, w.Flush())
	return text.String()
}

func fromText(t *testing.T, files ...string) Comparison {
	var all Runs
	for i, text := range files {
		runs, err := ReadCSV(fmt.Sprint("file", i, ".csv"), strings.NewReader(text))
		require.NoError(t, err)
		all = append(all, runs...)
	}
	c, err := Compare(all, Options{})
	require.NoError(t, err)
	return c
}

// resaved is a file as a spreadsheet writes it, with its own words for truth.
func resaved(t *testing.T, text string, separator rune, yes, no string) string {
	rows, err := newCSVReader(strings.NewReader(text), ',').ReadAll()
	require.NoError(t, err)
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma, w.UseCRLF = separator, true
	for _, row := range rows {
		for i, cell := range row {
			if word, ok := map[string]string{"true": yes, "false": no}[strings.ToLower(cell)]; ok {
				row[i] = word
			} else if separator == ';' && regexp.MustCompile(`^\d+\.\d+$`).MatchString(cell) {
				row[i] = strings.Replace(cell, ".", ",", 1)
			}
		}
		require.NoError(t, w.Write(append(row, "", "")))
	}
	require.NoError(t, w.WriteAll([][]string{make([]string, 9)}))
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	trials := append(trialsOf("a", "vv b w n ? e", func(_ int, t *result.Trial) {
		t.Message, t.Agent = "two\nlines", "=a"
	}), trialsOf("b", "w v v", nil)...)
	ours := csvOf(t, trials)
	require.Equal(t, compared(t, Options{}, trials), fromText(t, ours))
	for _, clean := range []string{ours, compoundFile(43)} {
		want := fromText(t, clean)
		require.Equal(t, want, fromText(t, resaved(t, clean, ',', "TRUE", "FALSE")))
		require.Equal(t, want, fromText(t, resaved(t, clean, ';', "WAHR", "FALSCH")))
		require.Equal(t, want, fromText(t, resaved(t, clean, '\t', "VRAI", "FAUX")))
		require.Equal(t, want, fromText(t, strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r"))))
		require.Equal(t, want.Runs[0].Reported,
			fromText(t, "sep=;\r\n\r\n"+resaved(t, clean, ';', "1", "0")).Runs[0].Reported)
	}
}

func TestFacetsWhoseNamesAreNotLatinAreDifferentColumns(t *testing.T) {
	c := fromText(t,
		"facets.种类,facets.大小,runId,taskKey,status,passed,performed,preserved,verified,,\nx,y,a,t,judged,1,1,1,1,,\n")
	require.Equal(t, []string{"大小", "种类"}, c.Facets)
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	ours := csvOf(t, trialsOf("a", "v w", nil))
	header, rows, _ := strings.Cut(ours, "\n")
	for want, text := range map[string]string{
		"no rows for single tasks":           "Model,S1,S2\nm,73%,86%\n",
		"it is not text":                     "\x00\x01",
		"a header and no rows":               header,
		"line 4 repeats the trial of line 2": ours + rows,
		"may be cut short":                   header + "\n" + rows[:10],
		"lacks the column verified":          strings.Replace(ours, ",verified,", ",v,", 1),
		`line 2: the column passed has "tr"`: strings.Replace(ours, ",judged,true", ",judged,tr", 1),
		"upgrade Assay":                      strings.Replace(ours, "\n1,", "\n2,", 1),
		`line 3: the column passed has "50"`: "task_id,passed\na,True\nb,50\n",
		`the column "verified" twice`:        strings.Replace(ours, ",evidence,", ",verified,", 1),
		`the column "Task key" twice`:        strings.Replace(ours, ",evidence,", ", Task key,", 1),
		`the column "facets.half" twice`:     strings.Replace(ours, ",evidence,", ",facets.half,", 1),
		`"Passed" twice, as columns 2 and 3`: "task_id,passed,Passed\na,True,False\n",
		`column input_tokens has "NaN"`:      "task_id,passed,input_tokens\na,True,NaN\n",
		"it is empty":                        "\r\n",
		"line 3 has 1 of 2 cells":            "task_id,passed\na,True\nb",
		"line 4 is a task's row below":       "task_id,passed\na,True\nTOTAL,1 passed\nb,True",
		"without separators":                 "task_id;passed;input;output\na;True;2.000;1",
		"a line is over the limit":           header + "\n" + strings.Repeat("x", maxLineBytes+headBytes),
	} {
		_, err := ReadCSV("f.csv", strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
}

// compoundFile is made up in the shape of the study's Java files, with the given number of passes.
func compoundFile(passes int) string {
	text := "#,project,taskId,type,codeSuccessful,compileAndTestResult,refactoringMinerResult,successVerification," +
		"durationSeconds,timedOut,reason\n"
	word := map[bool]string{true: "True", false: "False"}
	for i := range 177 {
		kind := "Extract And Move Method"
		if i == 0 || i > 156 {
			kind = "Move And Rename Method"
		} else if i > 142 {
			kind = "Move And Inline Method"
		}
		text += fmt.Sprintf("%d,p%d,%030x,%s,True,%s,%s,%[5]s,1.5,False,\"first line,\n7,second\"\n", i+1, i%4, i%40,
			kind, word[i < passes], word[i < 105])
	}
	return text + "TOTAL,177 tasks,,, 177/177 (100%),43/177 (24%),105/177 (59%),43/177 (24%),1.5 avg,0 timed out,\n"
}

func TestTheStudysJavaFiles(t *testing.T) {
	c := fromText(t, compoundFile(43),
		csvOf(t, trialsOf("a", "v w", func(_ int, t *result.Trial) { t.Benchmark = "swe-refactor" })))
	r := c.Runs[0]
	require.Equal(t, []string{"file0 (another harness)", "105/177", "43/177"}, []string{
		r.Label, r.Reported.Performed.fraction(), r.Reported.Verified.fraction(),
	})
	require.Equal(t, 177, r.Reported.Trials.Tasks, "an id that was cut is not a repeat")
	require.Equal(t, Clustering{"repository", 40}, r.Reported.Verified.Clustering)
	require.Len(t, r.Totals, 14)
	require.NotContains(t, warnings(c), "total_disagrees")
	require.Contains(t, warnings(c), "other_harness")
	require.Empty(t, c.Differences)

	disagreement := warnings(fromText(t, compoundFile(40)))["total_disagrees"]
	require.Contains(t, disagreement, "for passed, line 356 gives 43, and the rows give 40")
	require.Contains(t, disagreement,
		"Extract And Move Method, the published study (qwen3.6-flash, S1) gives 42, and the rows give 39")
}

// These are made up too, one for each layout that the study's other files have.
var layouts = []string{
	"task_id,passed,duration_seconds\none,True,3\ntwo,False,6.5\nthree,True,\n\nTOTAL,3 tasks,2 passed,1 failed\n",
	"Run ID,r\nStatus,completed\nModel,m\n\n#,Task,Status,Input,Output,Time,Model,Result,Checks\n" +
		"1,one,completed,202.0k,1.3M,1m59s,yes,PASSED,code=yes build=yes ast=-\n" +
		"2,two,terminated,'-,'-,2s,yes,TIMEOUT,code=no\n3,three,completed,1k,1k,2s,yes,PASSED,\nTOT,,,1M,1M,1h,,,\n" +
		"\nSummary,\nTotal runs,3\nPassed,2\nTimed out,1\nSuccess rate,67%\n",
	"# A note\n# Total: 3 | Passed: 2/3 (66.7%)\n\n#,Repo,TaskId,Passed,Duration(s)\n1,a_refactor,one,True,1\n" +
		"2,a_refactor,two,False,1\n3,b_refactor,three,True,1\n\nTOT,,,2/3,\nRATE,,,66.7%,\n",
	"project_or_repo,task_id,status,timed_out,reason\na,one,success,0,\"/a: never closed\na,two,timed_out,1,plain\n" +
		"b,three,success,0,\"/b: never closed\n",
	"#,UniqueId,Project,Type,Status,AST,Compile\n1,one,a,T,completed,True,True\n2,two,a,T,timeout,True,False\n" +
		"3,three,b,T,completed,True,True\n\nSummary,\nTotal tasks,3\nAST pass,3\nBoth pass,2",
}

func TestTheStudysOtherLayouts(t *testing.T) {
	for i, text := range layouts {
		c := fromText(t, text)
		require.Equal(t, "2/3", c.Runs[0].Reported.Passed.fraction(), text)
		require.Len(t, c.Runs[0].Totals, []int{2, 3, 2, 0, 3}[i], text)
		require.NotContains(t, warnings(c), "total_disagrees", text)
	}
	runs, err := ReadCSV("f", strings.NewReader(layouts[1]))
	require.NoError(t, err)
	require.Equal(t, 1_502_000.0, *runs[0].Rows[0].Tokens)
	require.Contains(t, warnings(fromText(t, layouts[3]))["file"], "never closed on line 2, 4")

	ours := csvOf(t, trialsOf("a", "v", func(_ int, t *result.Trial) {
		t.Benchmark, t.TaskKey, t.PairKey = "refactorbench", "one", "one"
	}))
	c := fromText(t, layouts[0], ours, layouts[2])
	require.Equal(t, Passed, c.Verdict)
	require.Nil(t, c.Runs[0].Reported.Verified.Rate)
	require.Len(t, c.Differences, 1, "they are tested against one another, and not against ours")
	require.Equal(t, []any{"file0.csv", "file2.csv", Clustering{"repository", 2}}, []any{
		c.Differences[0].A, c.Differences[0].B, c.Differences[0].Clustering,
	})
}

func FuzzReadCSV(f *testing.F) {
	for _, seed := range append(layouts, csvOf(f, trialsOf("a", "vw e", nil))) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		runs, err := ReadCSV("f.csv", strings.NewReader(text))
		if err != nil {
			return
		}
		c, err := Compare(runs, Options{})
		require.NoError(t, err)
		_, err = c.Files()
		require.NoError(t, err)
	})
}
