package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func (h *home) score(predictions ...string) string {
	h.write("p.jsonl", strings.Join(predictions, "\n"))
	return h.ok("score", "--json", "--benchmark", "toy", "--stages", "pyrefactor", "--predictions",
		filepath.Join(h.dir, "p.jsonl"))
}

func TestAnInexactPredictionAppliesAndSaysHow(t *testing.T) {
	s := newHome(t).serve()
	right := s.read("plugins/benchmarks/toy/rename.patch")
	patches := []string{
		right,
		strings.Replace(right, "@@ -6,4 +6,4 @@", "@@ -16,4 +16,4 @@", 1),
		strings.Replace(right, "total += price", "total = total + price", 1),
		strings.NewReplacer("@@ -1,4 +1,4 @@", "@@ -1 +1 @@",
			"     total = 0\n     for price in prices:\n         total += price\n", "").Replace(right),
		"--- a/shop.py\n+++ b/shop.py\n@@ -30 +30 @@\n-\n+# after which blank line?\n",
	}
	var lines []string
	for _, patch := range patches {
		lines = append(lines, prediction("shop/rename", patch))
	}
	captured := s.artifact(s.shell(rename, "--stages", quick), "diff.patch")
	scored := parse[document](t, s.score(lines...))
	for _, run := range []document{scored, parse[document](t, s.ok("rescore", scored.ID, "--json"))} {
		for i, trial := range run.Trials {
			require.Equal(t, i < 4, *trial.Performed, "%d: %s", i, trial.Message)
		}
		for i, how := range []string{"exact", "offset", "fuzz", "fuzz"} {
			trial := run.Trials[i]
			require.EqualValues(t, how, trial.Applied.How)
			require.Equal(t, patches[i], s.artifact(trial, "submitted.patch"))
			if i > 0 {
				require.Equal(t, captured, s.artifact(trial, "diff.patch"),
					"it is what an agent that made the change would leave")
			}
		}
		require.Equal(t, []string{`Hunk 2 of "shop.py" applied at line 9, with an offset of -10.`},
			run.Trials[1].Applied.Notes)
		refused := run.Trials[4]
		require.Equal(t, "judged false false null false patch_does_not_apply", verdicts(refused))
		require.Contains(t, refused.Message, "ambiguous: it fits at line 6 and at line 7")
		require.Nil(t, refused.Applied)
	}
	path, _ := s.export(scored.ID, "scored.zip")
	s.ok("verify", path)
}

// arms describes each run that a command printed, with its trials.
func arms(t *testing.T, printed string) (ids, described []string) {
	for _, run := range parse[struct{ Items []document }](t, printed).Items {
		text := fmt.Sprint(*run.Model, " x", run.Repeats, ":")
		for _, trial := range run.Trials {
			text += fmt.Sprint(" ", *trial.Model, trial.Repeat, "=", *trial.Performed)
		}
		ids, described = append(ids, run.ID), append(described, text)
	}
	return ids, described
}

func TestEachModelsPredictionsAreARunOfTheirOwn(t *testing.T) {
	h := newHome(t)
	right := h.read("plugins/benchmarks/toy/rename.patch")
	want := []string{"a x2: a1=true a2=true", "b x1: b1=false"}
	_, got := arms(t, h.score(predictionBy("a", "shop/rename", right), predictionBy("b", "shop/rename", ""),
		predictionBy("a", "shop/rename", right)))
	require.Equal(t, want, got)

	// A stored run may mix models, and have its predictions as diff.patch alone.
	s := h.serve()
	mixed := parse[document](t, s.score(predictionBy("a", "shop/rename", right),
		predictionBy("a", "shop/rename", ""), predictionBy("a", "shop/rename", right)))
	_, err := s.database().Exec(t.Context(), `
		UPDATE runs SET settings = settings #- '{request,model}';
		UPDATE trials SET record = jsonb_set(record - 'applied', '{artifacts}',
			jsonb_path_query_array(record, '$.artifacts[*] ? (@.name != "submitted.patch")'));
		UPDATE trials SET record = jsonb_set(record, '{model}', '"b"') WHERE position = 2`)
	require.NoError(t, err)
	ids, got := arms(t, s.ok("rescore", mixed.ID, "--json"))
	require.Equal(t, want, got)
	require.Equal(t, "b", *parse[client.Run](t, s.get("/api/runs/"+ids[1])).Model)

	var many []string
	for i := range 101 {
		many = append(many, predictionBy(fmt.Sprint(i), "shop/rename", ""))
	}
	s.write("p.jsonl", strings.Join(many, "\n"))
	s.refused("model_name_or_path has 101 different values", "score", "--benchmark", "toy", "--predictions",
		filepath.Join(s.dir, "p.jsonl"))
}
