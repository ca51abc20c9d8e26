package testcommand

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

var module = map[string]string{
	"go.mod": "module shop", "README.md": "A shop.", "web/app.js": "go()",
	"shop.go":      "package shop\nimport \"shop/tax\"\nfunc Total() { tax.Gross() }",
	"shop_test.go": "package shop\nfunc TestTotal() { Total() }",
	"tax/tax.go":   "package tax\nfunc Gross() { a() }", "tax/tax_test.go": "package tax\nfunc TestGross() { Gross() }",
	"mail/mail.go": "package mail", "mail/mail_test.go": "package mail\nfunc TestSend() {}",
	"unused/unused.go": "package unused", "tax/testdata/in.go": "package in",
}

// planFor applies a patch to module, in which an empty file is a deleted one.
func planFor(t *testing.T, selection map[string]any, patch map[string]string) (plan *sdk.Plan, log string, err error) {
	req := sdk.Request{Op: sdk.OpPlan, Baseline: t.TempDir(), Workspace: t.TempDir()}
	req.Options = sdk.Options{"command": "all"}
	if selection != nil {
		given := map[string]any{"files": []string{"*_test.go"}, "command": "some", "folders": true}
		maps.Copy(given, selection)
		req.Options["select"] = given
	}
	patched := maps.Clone(module)
	maps.Copy(patched, patch)
	for dir, files := range map[string]map[string]string{req.Baseline: module, req.Workspace: patched} {
		for name, text := range files {
			if text != "" {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		c := sdk.Change{Path: name, Status: sdk.Modified}
		if module[name] == "" {
			c.Status = sdk.Added
		} else if patch[name] == "" {
			c.Status = sdk.Deleted
		}
		req.Changes = append(req.Changes, c)
	}
	var out strings.Builder
	resp, err := Run(t.Context(), req, &out)
	return resp.Plan, out.String(), err
}

const newTax = "package tax\nfunc Gross() { b() }"

func TestThePlanHasWhatReachesTheChange(t *testing.T) {
	type object = map[string]any
	tax := map[string]string{"tax/tax.go": newTax}
	for name, c := range map[string]struct {
		selection object
		patch     map[string]string
		want      string
	}{
		"a package and its user": {object{}, tax, ". ./tax"},
		"a new file":             {object{}, map[string]string{"tax/init.go": "package tax"}, ". ./tax"},
		"a deleted file":         {object{}, map[string]string{"mail/mail.go": ""}, "./mail"},
		"files":                  {object{"folders": false}, tax, "./shop_test.go ./tax/tax_test.go"},
		"a budget":               {object{"maxTests": 1}, tax, "./tax"},
		"always":                 {object{"maxTests": 1, "always": []string{"mail/*"}}, tax, "./mail ./tax"},
		"an edited test": {
			object{}, map[string]string{"shop.go": "package shop", "mail/mail_test.go": "package mail"}, ". ./mail",
		},
	} {
		plan, log, err := planFor(t, c.selection, c.patch)
		require.NoError(t, err)
		require.True(t, plan.Selected && plan.Together, "%s: %s", name, log)
		require.Equal(t, c.want, strings.Join(plan.Units, " "), name)
	}
}

func TestInDoubtTheWholeSuiteRuns(t *testing.T) {
	for why, c := range map[string][2]string{
		"README.md is not source":                  {"README.md", "New."},
		"go.mod is not source":                     {"go.mod", "module store"},
		"tax/testdata/in.go is not source":         {"tax/testdata/in.go", "package out"},
		"web/app.js is in a language that Assay":   {"web/app.js", "stop()"},
		"tax/new_test.go is added":                 {"tax/new_test.go", "package tax"},
		"tax/tax_test.go is deleted":               {"tax/tax_test.go", ""},
		"shop.go cannot be read":                   {"shop.go", "package caf\xe9"},
		"no test is seen to use unused/unused.go.": {"unused/unused.go", "package used"},
		"every test may reach the change":          {"mail/mail.go", "package post"},
	} {
		plan, log, err := planFor(t, map[string]any{}, map[string]string{"tax/tax.go": newTax, c[0]: c[1]})
		require.NoError(t, err)
		require.False(t, plan.Selected, why)
		require.Contains(t, log, why)
	}
	plan, log, err := planFor(t, map[string]any{}, nil)
	require.NoError(t, err)
	require.False(t, plan.Selected)
	require.Contains(t, log, "no source has changed")

	plan, log, err = planFor(t, nil, map[string]string{"tax/tax.go": newTax})
	require.NoError(t, err)
	require.Equal(t, &sdk.Plan{}, plan, "without select")
	require.Empty(t, log)
}

func TestABadSelectionIsRefused(t *testing.T) {
	for want, selection := range map[string]map[string]any{
		"matches no file": {"files": []string{"*.spec"}}, "needs files and a command": {"command": " "},
		"not a valid pattern": {"always": []string{"["}}, "unknown field": {"smoke": []string{"a"}},
	} {
		_, _, err := planFor(t, selection, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestUnitsAndIDsReachTheScriptsAsText(t *testing.T) {
	const odd = `$(touch x) ; * "a' -b`
	script := func(name string) string {
		return fmt.Sprintf(`printf '%s'; printf '<%%s>' "$@"; echo '<testsuite name="s"><testcase name="t"/>`+
			`</testsuite>' > $ASSAY_REPORT`, name)
	}
	selected := &sdk.Plan{Selected: true, Units: []string{"./a b", odd}}
	for want, req := range map[string]sdk.Request{
		"all<>":                               {Plan: &sdk.Plan{}},
		"some<./a b><" + odd + ">":            {Plan: selected},
		"again<s::t>":                         {Plan: selected, Only: []string{"s::t"}},
		"again<" + odd + ">all<>":             {Only: []string{odd}},
		"again<s::t>some<./a b><" + odd + ">": {Plan: selected, Only: []string{"s::t", "s::t #2"}},
	} {
		req.Workspace, req.Baseline = t.TempDir(), t.TempDir()
		req.Options = sdk.Options{
			"command": script("all"), "rerun": script("again"),
			"select": map[string]any{"files": []string{"*"}, "command": script("some")},
		}
		var log strings.Builder
		resp, err := Run(t.Context(), req, &log)
		require.NoError(t, err)
		require.True(t, resp.Suite.Complete, resp.Suite.Message)
		const note = "[assay: the script rerun left out some of its tests, so the others run too]\n"
		require.Equal(t, want, strings.Replace(log.String(), note, "", 1))
		require.NoFileExists(t, filepath.Join(req.Workspace, "x"))
	}
}
