package e2e

import (
	"encoding/csv"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// rowsOf reads a CSV file into a map for each row.
func rowsOf(t testing.TB, text string) (rows []map[string]string) {
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, cells := range table[1:] {
		row := map[string]string{}
		for i, name := range table[0] {
			row[name] = cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRunsArchivesAndCSVFilesGiveOneComparison(t *testing.T) {
	h := newHome(t)
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest,
		strings.Replace(h.read(manifest), "      solution:", "      facets: {kind: \"=1+1\"}\n      solution:", 1))
	s := h.serve()
	good := parse[document](t, s.ok(toy("--agent", "oracle", "--repeats", "2")...)).ID
	bad := parse[document](t, s.ok(toy("--agent", "noop", "--timeout", "1m")...)).ID

	all := rowsOf(t, s.get("/api/runs.csv"))
	require.Len(t, all, 3)
	require.Subset(t, all[0], map[string]string{
		"runId": good, "verified": "true", "facets.kind": "'=1+1", "costUsd": "", "provenance.isolation": "bubblewrap",
	})
	require.Subset(t, all[2], map[string]string{
		"runId": bad, "verified": "false", "reason": "no_change", "run.timeoutSeconds": "60",
	})
	require.Equal(t, all[:2], rowsOf(t, s.ok("export", good, "--csv", "-")))

	query := "?by=kind&runs=" + good + "," + bad
	served := s.get("/api/compare" + query)
	c := parse[client.Comparison](t, served)
	require.Equal(t, []int64{2, 2, 0, 1}, []int64{
		c.Runs[0].Reported.Verified.Yes, c.Runs[0].Reported.Verified.Of, c.Runs[1].Reported.Verified.Yes,
		c.Runs[1].Reported.Verified.Of,
	})
	require.Equal(t, []client.FlippedTask{{PairKey: "shop/rename", YesA: 2, OfA: 2, OfB: 1}}, c.Differences[0].Flipped)
	require.Contains(t, served, "different_timeout")

	s.ok("export", good, "--zip", "good.zip")
	s.ok("export", bad, "--csv", "bad.csv")
	require.JSONEq(t, served, s.ok("compare", good, bad, "--by", "kind", "--json"))
	require.JSONEq(t, served, s.ok("compare", "good.zip", "bad.csv", "--by", "kind", "--json"))
	require.Contains(t, s.ok("compare", good, "bad.csv"), "B − A")

	s.ok("report", "good.zip", bad, "--by", "kind")
	page, err := os.ReadFile(filepath.Join(s.cwd, "report/report.html"))
	require.NoError(t, err)
	require.Equal(t, s.get("/api/report.html"+query), string(page))
	require.FileExists(t, filepath.Join(s.cwd, "report/figures/differences.svg"))
	s.ok("report", good)
	require.NoFileExists(t, filepath.Join(s.cwd, "report/tables/differences.tex"), "an earlier report's table is stale")

	s.refused("neither a file nor the id", "compare", "nothing.csv")
	s.refused(`no task has the facet "size"; valid: kind`, "compare", good, "--by", "size")
	s.expect(http.StatusUnprocessableEntity, "GET", "/api/compare?verdict=good&runs="+good, "")
	s.expect(http.StatusNotFound, "GET", "/api/runs.csv?runs=nothing", "")
	s.refused("not found", "export", "nothing", "--csv", "bad.csv")
	require.JSONEq(t, served, s.ok("compare", good, "bad.csv", "--by", "kind", "--json"),
		"a failed export leaves the file as it was")
}
