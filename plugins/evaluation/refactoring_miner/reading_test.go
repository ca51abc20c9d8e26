package refactoringminer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// judgeUndetected judges a patch in which the detector found nothing.
func judgeUndetected(t *testing.T, before, after files, o options) sdk.Verdict {
	t.Helper()
	req := sdk.Request{Baseline: before.write(t), Workspace: after.write(t)}
	for _, path := range []string{shop, money} {
		req.Changes = append(req.Changes, sdk.Change{Path: path})
	}
	change, done, err := languages.Open(t.Context(), req)
	require.NoError(t, err)
	defer done()
	tr := trial{options: o, change: change, baseline: change.Before, patched: change.After}
	tr.targets, err = findTargets(tr.baseline, o)
	require.NoError(t, err)
	v, match, err := tr.judge()
	require.NoError(t, err)
	require.Equal(
		t,
		false,
		tr.outputs(detector{}, match)["typeDetected"],
		"the published rule keeps the detector's word",
	)
	return v
}

func TestTheCodeShowsEachTypeOnItsOwnMethodOnly(t *testing.T) {
	t.Parallel()
	done := map[[2]string]string{
		{"shop.Shop", "total(Map, int[])"}: lang.ExtractMethod, {"shop.Shop.Till", "total"}: lang.ExtractMethod,
		{"shop.Shop", "Shop"}: lang.ExtractMethod, {"shop.Shop", "receipt"}: lang.ExtractAndMoveMethod,
		{"shop.Shop", "round"}: lang.MoveMethod, {"shop.Shop", "cheap"}: lang.MoveAndRenameMethod,
		{"shop.Shop", "sweep"}: lang.InlineMethod, {"shop.Money", "report"}: lang.MoveAndInlineMethod,
		{"shop.Shop", "total(int[])"}: "", {"shop.Shop", "close"}: "", {"shop.Shop", "tax"}: "",
	}
	after := everyType(t)
	for target, want := range done {
		for kind := range types {
			o := options{Type: kind, Class: target[0], Method: target[1]}
			v := judgeUndetected(t, baseline, after, o)
			require.Equal(t, kind == want, v.Passed, "%s on %s: %s", kind, target, v.Message)
			require.False(t, judgeUndetected(t, baseline, baseline, o).Passed, "no change")
		}
	}
}

func TestNearMissesAreNotReadAsPerformed(t *testing.T) {
	t.Parallel()
	var (
		extract = options{Type: lang.ExtractMethod, Class: "shop.Shop", Method: "pause"}
		move    = options{Type: lang.MoveMethod, Class: "shop.Shop", Method: "round"}
		inline  = options{Type: lang.InlineMethod, Class: "shop.Shop", Method: "sweep"}

		paused, round = `log.add("paused");`, between(shop, "static int round", "static boolean")
		sweep         = between(shop, "private void sweep", "void tax")
		swept         = `log.remove("dust"); log.remove("crumbs");`
		copied        = baseline.edit(t, money, "static String currency", round+"static String currency")
	)
	pause := func(body, helper string) files { return baseline.edit(t, shop, paused, body+" } "+helper) }
	const note = "void note(String what) { log.add(what);"
	require.True(t, judgeUndetected(t, baseline, pause(`note("paused");`, note), extract).Passed)
	require.True(t, judgeUndetected(t, baseline, copied.edit(t, shop, round, ""), move).Passed)
	require.True(t, judgeUndetected(t, baseline, baseline.edit(t, shop, sweep, "", "sweep();", swept), inline).Passed)

	for name, c := range map[string]struct {
		options
		after files
	}{
		"helper never called":      {extract, pause("", note)},
		"code stays beside a call": {extract, pause(paused+` note("paused");`, note)},
		"another argument":         {extract, pause(`note("resumed");`, note)},
		"empty helper":             {extract, pause("note();", "void note() {")},
		"helper returns a literal": {extract, pause("log.add(word());", `String word() { return "paused";`)},
		"another object's method":  {extract, pause(`log.note("paused");`, note)},
		"another overload":         {extract, pause(`note("paused");`, "void note(Object o) {} "+note)},
		"called from elsewhere":    {extract, pause("", note).edit(t, shop, "log.clear();", `note("paused");`)},

		"copy":                 {move, copied},
		"deletion":             {move, baseline.edit(t, shop, round, "")},
		"copy and rename":      {move, copied.edit(t, shop, "int round", "int nearest")},
		"copy, new parameters": {move, copied.edit(t, shop, "round(double value", "round(float value")},
		"another body":         {move, copied.edit(t, shop, round, "").edit(t, money, "0.5", "0.25")},
		"pull up":              {move, copied.edit(t, shop, round, "", "class Shop", "class Shop extends Money")},
		"renamed class":        {move, baseline.edit(t, shop, "class Shop", "class Mall", "Shop(", "Mall(")},

		"method stays":     {inline, baseline.edit(t, shop, "sweep();", swept)},
		"call dropped":     {inline, baseline.edit(t, shop, sweep, "", "sweep();", "")},
		"half of the code": {inline, baseline.edit(t, shop, sweep, "", "sweep();", `log.remove("dust");`)},
		"renamed":          {inline, baseline.edit(t, shop, "void sweep", "void tidy", "sweep();", "tidy();")},
		"renamed and kept": {inline, baseline.edit(t, shop, "void sweep", "void tidy", "sweep();", swept)},
		"not the caller":   {inline, baseline.edit(t, shop, sweep, "", "sweep();", "", paused, swept)},
	} {
		v := judgeUndetected(t, baseline, c.after, c.options)
		require.Equal(t, reasonNotFound, v.Reason, "%s: %s", name, v.Message)
	}
}

func TestTheNamedCallerMayReachTheMethodThroughAnother(t *testing.T) {
	t.Parallel()
	before := baseline.edit(t, shop, "log.clear();", "close();")
	sweep := between(shop, "private void sweep", "void tax")
	_, body, _ := strings.Cut(sweep, "sweep()")
	after := before.edit(t, shop, sweep, "", "sweep();", body)
	for caller, want := range map[string]bool{"close()": true, "tax(int)": true, "pause()": false} {
		o := options{Type: lang.InlineMethod, Class: "shop.Shop", Method: "sweep", Caller: caller}
		require.Equal(t, want, judgeUndetected(t, before, after, o).Passed, caller)
	}
}

func TestAHelperThatOnlyReturnsALiteralIsNoExtraction(t *testing.T) {
	t.Parallel()
	o := options{Type: lang.ExtractMethod, Class: "shop.Shop", Method: "pause"}
	for value, want := range map[string]bool{"-1": false, "(size)": false, "Shop.class": false, "-size()": true} {
		before := baseline.edit(t, shop, `log.add("paused");`, "show("+value+");")
		after := baseline.edit(t, shop, `log.add("paused");`, "show(it()); } Object it() { return "+value+";")
		require.Equal(t, want, judgeUndetected(t, before, after, o).Passed, value)
	}
}

func TestAMethodThatWasThereIsNotNewUnderAnotherName(t *testing.T) {
	t.Parallel()
	const code = `log.remove("dust"); log.remove("crumbs");`
	before := baseline.edit(t, shop, `log.add("paused");`, code)
	reused := baseline.edit(t, shop, "void sweep", "void tidy", "sweep();", "tidy();", `log.add("paused");`, "tidy();")
	o := options{Type: lang.ExtractMethod, Class: "shop.Shop", Method: "pause"}
	require.Equal(t, reasonNotFound, judgeUndetected(t, before, reused, o).Reason, "a renamed method")

	round := between(shop, "static int round", "static boolean")
	before = baseline.edit(t, money, "static String currency", round+"static String currency")
	dropped := before.edit(t, shop, round, "").edit(t, money, "class Money", "class Cash")
	o = options{Type: lang.MoveMethod, Class: "shop.Shop", Method: "round"}
	require.Equal(t, reasonNotFound, judgeUndetected(t, before, dropped, o).Reason, "a renamed class")

	dropped = before.edit(t, shop, round, "").edit(t, money, "int round", "int nearest")
	o.Type = lang.MoveAndRenameMethod
	require.Equal(t, reasonNotFound, judgeUndetected(t, before, dropped, o).Reason, "a renamed twin")
}

func TestAnExtractionMayTakeItsObjectOrALibrarysName(t *testing.T) {
	t.Parallel()
	o := options{Type: lang.ExtractAndMoveMethod, Class: "shop.Shop", Method: "close"}
	tree := func(body, helper string) files {
		return files{
			shop:  "package shop; class Shop { int code; Shop other; void close() { " + body + " } }",
			money: "package shop; class Money { " + helper + " }",
		}
	}
	before, helper := tree("System.exit(code);", ""), "static void exit(Shop s) { System.exit(s.code); }"
	require.True(t, judgeUndetected(t, before, tree("Money.exit(this);", helper), o).Passed)
	require.False(t, judgeUndetected(t, before, tree("Money.exit(other);", helper), o).Passed, "another object")
	require.False(
		t,
		judgeUndetected(t, before, tree("Money.exit(this); System.exit(code);", helper), o).Passed,
		"a copy",
	)
}
